//! Where output goes. A file appears whole or not at all.

use std::fs::File;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::{Path, PathBuf};

use terminal_size::{Height, Width};

use super::colors::ColorDepth;
use super::draft::Draft;
use super::pager::Pager;
use super::printable;
use crate::{Error, Result};

pub struct Destination {
    name: PathBuf,
    writer: BufWriter<Box<dyn Write + Send>>,
    draft: Option<Draft>,
    is_terminal: bool,
    width: Option<usize>,
    guarded_cells: u64,
}

/// The size of the terminal that standard output goes to.
fn screen() -> Option<(Width, Height)> {
    terminal_size::terminal_size_of(io::stdout())
}

impl Destination {
    pub fn screen_width() -> Option<usize> {
        screen().map(|(Width(letters), _)| letters.into())
    }

    /// That of its terminal.
    pub fn width(&self) -> Option<usize> {
        self.width
    }

    /// One that is no terminal. Errors call it `name`.
    pub fn of_writer(name: &Path, writer: Box<dyn Write + Send>) -> Destination {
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

    /// Whether the path names a stream that is open already, even if that leads to a file.
    pub fn is_stream(path: &Path) -> bool {
        path == Path::new("-")
            || ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc"].iter().any(|name| path.starts_with(name))
    }

    /// Standard output for `None` and for `-`.
    pub fn open(path: Option<&Path>) -> Result<Destination> {
        let Some(path) = path.filter(|path| *path != Path::new("-")) else {
            let writer: Box<dyn Write + Send> = match screen() {
                Some((_, Height(lines))) => Box::new(Pager::new(lines.into())),
                None => Box::new(io::stdout()),
            };
            let width = Destination::screen_width();
            return Ok(Destination {
                width,
                is_terminal: io::stdout().is_terminal(),
                ..Destination::of_writer(Path::new("standard output"), writer)
            });
        };
        if path.exists() && (Destination::is_stream(path) || !path.is_file()) {
            let device = File::options().append(true).open(path).map_err(Error::at(path))?;
            let is_terminal = device.is_terminal();
            return Ok(Destination { is_terminal, ..Destination::of_writer(path, Box::new(device)) });
        }
        let (draft, file) = Draft::start(path).map_err(Error::at(path))?;
        Ok(Destination { draft: Some(draft), ..Destination::of_writer(path, Box::new(file)) })
    }

    /// Whether it is a file that will hold just what is written to it.
    pub fn is_file(&self) -> bool {
        self.draft.is_some()
    }

    pub fn is_terminal(&self) -> bool {
        self.is_terminal
    }

    /// Writes users' text. A terminal is not given its control characters.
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

    /// How many of the CSV cells that were written here got an apostrophe before a formula.
    pub fn guarded_cells(&self) -> u64 {
        self.guarded_cells
    }

    /// `None` where no colour is wanted.
    pub fn colors(&self) -> Option<ColorDepth> {
        if self.is_terminal { ColorDepth::from_environment() } else { None }
    }

    pub fn finish(mut self) -> Result<()> {
        self.writer.flush().map_err(Error::at(&self.name))?;
        drop(self.writer);
        self.draft.map_or(Ok(()), |draft| draft.finish().map_err(Error::at(&self.name)))
    }

    /// All of `text` at once.
    pub fn put(path: Option<&Path>, text: &str) -> Result<()> {
        let mut destination = Destination::open(path)?;
        destination.text(text)?;
        destination.finish()
    }
}

/// For the writers of binary formats. An error keeps the file's name.
impl Write for Destination {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer.write(bytes).map_err(|error| io::Error::other(Error::at(&self.name)(error)))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
