//! This module opens the destination of a command's output: a file, a device, or standard output.
//!
//! A regular file is written as a [`Draft`], and appears whole at [`Destination::finish`] or not at all. Output to a
//! terminal goes through a pager if it is long, and control characters in users' text are escaped. So the writers of
//! the formats need not know where their output goes. [`check_extension`] refuses a name such as `games.xlsx`, so that
//! no file gets contents of another format than its name implies.

use std::fs::File;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::{Path, PathBuf};

use terminal_size::{Height, Width};

use super::draft::Draft;
use super::error::OutputError;
use super::printable;
use super::terminal::colors::ColorDepth;
use super::terminal::pager::Pager;
use super::terminal::spinner::StopsSpinner;
use crate::{Error, Result};

/// The extensions that name a format. Any other extension, such as `.out`, is accepted for every format.
const FORMATS: &str = "csv json jsonl ndjson parquet pq arrow ipc feather pgn svg txt md \
    tsv tab psv xls xlsx xlsm ods numbers html htm xml yaml yml toml tex rtf doc docx odt pdf \
    png jpg jpeg gif webp bmp eps epd fen cbh cbv 2cbh si4 si5 sqlite sqlite3 db duckdb sql \
    orc avro arrows pkl pickle npy npz h5 hdf5 rds rdata dta sav mat \
    zip gz tgz bz2 xz zst zstd lz4 7z rar tar";

/// Returns the extension of a path in lower case.
pub fn extension(path: &Path) -> Option<String> {
    Some(path.extension()?.to_str()?.to_ascii_lowercase())
}

/// Fails if the extension of `path` names a known format and is not among `written`.
pub fn check_extension(path: Option<&Path>, written: &[&str]) -> Result<(), OutputError> {
    let Some((path, found)) = path.and_then(|path| Some((path, extension(path)?))) else { return Ok(()) };
    if written.contains(&found.as_str()) || !FORMATS.split(' ').any(|known| known == found) {
        return Ok(());
    }
    Err(OutputError::OtherFormat { path: path.to_owned(), found, written: written.join(", .") })
}

/// A buffered output stream. If it is dropped without [`Destination::finish`], a regular file stays as it was.
pub struct Destination {
    name: PathBuf,
    writer: BufWriter<Box<dyn Write + Send>>,
    draft: Option<Draft>,
    is_terminal: bool,
    width: Option<usize>,
    guarded_cells: u64,
}

/// Returns the size of the terminal that standard output goes to, or `None` if it goes elsewhere.
fn screen() -> Option<(Width, Height)> {
    terminal_size::terminal_size_of(io::stdout())
}

impl Destination {
    /// Returns the width of the terminal that standard output goes to, or `None` if it goes elsewhere.
    pub fn screen_width() -> Option<usize> {
        screen().map(|(Width(columns), _)| columns.into())
    }

    /// Returns the width of the terminal in columns, or `None` unless this is standard output on a terminal.
    pub fn width(&self) -> Option<usize> {
        self.width
    }

    /// Wraps a writer that is not a terminal. Error messages call it `name`.
    pub fn from_writer(name: &Path, writer: Box<dyn Write + Send>) -> Destination {
        let writer = BufWriter::with_capacity(1 << 16, writer);
        Destination {
            name: name.to_owned(),
            writer,
            draft: None,
            is_terminal: false,
            width: None,
            guarded_cells: 0,
        }
    }

    /// Returns whether the path names a stream that is already open, even if that stream leads to a file.
    pub fn is_stream(path: &Path) -> bool {
        path == Path::new("-")
            || ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc"].iter().any(|name| path.starts_with(name))
    }

    /// Opens a path for writing. `None` and `-` stand for standard output.
    pub fn open(path: Option<&Path>) -> Result<Destination> {
        let Some(path) = path.filter(|path| *path != Path::new("-")) else {
            let writer: Box<dyn Write + Send> = match screen() {
                Some((_, Height(lines))) => Box::new(StopsSpinner(Pager::new(lines.into()))),
                None => Box::new(StopsSpinner(io::stdout())),
            };
            let width = Destination::screen_width();
            return Ok(Destination {
                width,
                is_terminal: io::stdout().is_terminal(),
                ..Destination::from_writer(Path::new("standard output"), writer)
            });
        };
        if path.exists() && (Destination::is_stream(path) || !path.is_file()) {
            let device = File::options().append(true).open(path).map_err(Error::at(path))?;
            let is_terminal = device.is_terminal();
            return Ok(Destination {
                is_terminal,
                ..Destination::from_writer(path, Box::new(StopsSpinner(device)))
            });
        }
        let (draft, file) = Draft::start(path).map_err(Error::at(path))?;
        Ok(Destination { draft: Some(draft), ..Destination::from_writer(path, Box::new(file)) })
    }

    /// Returns whether this is a regular file that will hold only what is written here.
    pub fn is_file(&self) -> bool {
        self.draft.is_some()
    }

    pub fn is_terminal(&self) -> bool {
        self.is_terminal
    }

    /// Writes text that may come from users. On a terminal, its control characters are escaped.
    pub fn text(&mut self, text: &str) -> Result<()> {
        let text = if self.is_terminal { printable(text) } else { text.into() };
        self.styled(&text)
    }

    /// Writes text whose escape sequences are our own.
    pub fn styled(&mut self, text: &str) -> Result<()> {
        self.writer.write_all(text.as_bytes()).map_err(Error::at(&self.name))
    }

    pub(super) fn count_guarded_cells(&mut self, cells: u64) {
        self.guarded_cells += cells;
    }

    /// Returns the number of CSV cells written here that got an apostrophe because they looked like formulas.
    pub fn guarded_cells(&self) -> u64 {
        self.guarded_cells
    }

    /// Returns the colour depth of the terminal, or `None` if the output should have no colour.
    pub fn colors(&self) -> Option<ColorDepth> {
        if self.is_terminal { ColorDepth::from_environment() } else { None }
    }

    /// Flushes the output. A regular file appears under its name only now.
    pub fn finish(self) -> Result<()> {
        Destination::finish_together([self])
    }

    /// Flushes several outputs. No regular file appears under its name until all have been written in full.
    pub fn finish_together(destinations: impl IntoIterator<Item = Destination>) -> Result<()> {
        let mut complete = Vec::new();
        for Destination { name, mut writer, draft, .. } in destinations {
            writer.flush().map_err(Error::at(&name))?;
            drop(writer);
            if let Some(draft) = draft {
                complete.push((draft.complete().map_err(Error::at(&name))?, name));
            }
        }
        for (draft, name) in complete {
            draft.move_to_target().map_err(Error::at(&name))?;
        }
        Ok(())
    }

    /// Opens the destination, writes all of `text`, and finishes it.
    pub fn put(path: Option<&Path>, text: &str) -> Result<()> {
        let mut destination = Destination::open(path)?;
        destination.text(text)?;
        destination.finish()
    }
}

/// The writers of binary formats use this. An error includes the file's name, and only `finish` really flushes.
impl Write for Destination {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer.write(bytes).map_err(|error| io::Error::other(Error::at(&self.name)(error)))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_file_is_replaced_if_a_later_one_cannot_be_written() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("first");
        std::fs::write(&path, "old").unwrap();
        let mut first = Destination::open(Some(&path)).unwrap();
        let mut full = Destination::from_writer(Path::new("second"), Box::new(io::Cursor::new([0u8; 1])));
        first.text("new").unwrap();
        full.text("new").unwrap();
        assert!(Destination::finish_together([first, full]).is_err());
        assert_eq!(std::fs::read_to_string(&path).unwrap(), "old");
        assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    }
}
