//! Finds the inputs, unpacks them by their content, and cuts them into chunks.

use std::fs::File;
use std::io::{self, BufReader, Cursor, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use walkdir::WalkDir;

use crate::pgn::{Chunk, Splitter};
use crate::{Error, Result};

/// Archives within archives.
const MAX_LAYERS: usize = 4;
const ZIP: &[u8] = b"PK\x03\x04";
const EMPTY_ZIP: &[u8] = b"PK\x05\x06";

pub struct Inputs {
    paths: Vec<PathBuf>,
    /// Files in folders whose names are not those of PGN.
    pub passed_over: Vec<PathBuf>,
    pub total_bytes: Option<u64>,
    pub read_bytes: Arc<AtomicU64>,
}

/// What the reader hands on, in input order.
pub enum InputEvent {
    Chunk(Arc<str>, Chunk),
    /// A file ends; `blank` if it held nothing but white space.
    End {
        name: Arc<str>,
        blank: bool,
    },
    /// A member of an archive whose name is not that of PGN.
    PassedOver(String),
}

fn is_pgn_name(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let packed = [".zst", ".zstd", ".gz", ".bz2", ".txt"].iter().find_map(|suffix| name.strip_suffix(suffix));
    !name.starts_with('.') && (packed.unwrap_or(&name).ends_with(".pgn") || name.ends_with(".zip"))
}

impl Inputs {
    pub fn find(named: &[impl AsRef<Path>]) -> Result<Inputs> {
        let mut inputs = Inputs {
            paths: Vec::new(),
            passed_over: Vec::new(),
            total_bytes: Some(0),
            read_bytes: Arc::default(),
        };
        for path in named.iter().map(AsRef::as_ref) {
            if !path.is_dir() {
                inputs.add(path.to_owned())?;
                continue;
            }
            let before = inputs.paths.len();
            let visible = |entry: &walkdir::DirEntry| {
                entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.')
            };
            for entry in
                WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter().filter_entry(visible)
            {
                let entry = entry.map_err(|error| Error::input(path.display(), error))?;
                match entry.file_type().is_file() {
                    true if is_pgn_name(entry.path()) => inputs.add(entry.into_path())?,
                    true => inputs.passed_over.push(entry.into_path()),
                    false => {}
                }
            }
            if inputs.paths.len() == before {
                return Err(Error::input(
                    path.display(),
                    "the folder holds no .pgn, .pgn.zst, .pgn.gz, .pgn.bz2 or .zip file",
                ));
            }
        }
        Ok(inputs)
    }

    fn add(&mut self, path: PathBuf) -> Result<()> {
        let metadata =
            (path != Path::new("-")).then(|| path.metadata()).transpose().map_err(Error::at(&path))?;
        let len = metadata.filter(|metadata| metadata.is_file()).map(|metadata| metadata.len());
        self.total_bytes = self.total_bytes.zip(len).map(|(total, len)| total + len);
        self.paths.push(path);
        Ok(())
    }

    /// Hands each event to `emit`, until that fails.
    pub fn read(self, chunk_bytes: usize, emit: &mut dyn FnMut(InputEvent) -> Result<()>) -> Result<()> {
        let mut reader = Unpacker { chunk_bytes, emit };
        for path in &self.paths {
            if path == Path::new("-") {
                reader.stream("standard input", &mut Counted(io::stdin().lock(), &self.read_bytes), 0)?;
                continue;
            }
            let name = path.to_string_lossy();
            let mut file = File::open(path).map_err(Error::at(path))?;
            let mut magic = [0; 4];
            let is_zip = path.is_file() && {
                let is_zip = file.read_exact(&mut magic).is_ok() && magic == ZIP;
                file.rewind().map_err(Error::at(path))?;
                is_zip
            };
            let mut file = Counted(file, &self.read_bytes);
            if is_zip { reader.archive(&name, file, 0) } else { reader.stream(&name, &mut file, 0) }?;
        }
        Ok(())
    }
}

struct Unpacker<'a> {
    chunk_bytes: usize,
    emit: &'a mut dyn FnMut(InputEvent) -> Result<()>,
}

impl Unpacker<'_> {
    fn stream(&mut self, name: &str, input: &mut dyn Read, layers: usize) -> Result<()> {
        let failed = |error: io::Error| match error.kind() {
            io::ErrorKind::UnexpectedEof => Error::input(name, format!("the archive is truncated ({error})")),
            _ if layers > 0 => Error::input(name, format!("the archive is damaged or truncated ({error})")),
            _ => Error::input(name, error),
        };
        if layers > MAX_LAYERS {
            return Err(Error::input(name, format!("archives are nested more than {MAX_LAYERS} deep")));
        }
        let mut head = Vec::new();
        input.take(512).read_to_end(&mut head).map_err(failed)?;
        let mut whole = Cursor::new(&head).chain(input);
        match head[..] {
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
                let mut decoder = zstd::Decoder::new(whole).map_err(failed)?;
                decoder.window_log_max(if usize::BITS < 64 { 30 } else { 31 }).map_err(failed)?;
                self.stream(name, &mut decoder, layers + 1)
            }
            [0x1f, 0x8b, ..] => self.stream(name, &mut flate2::read::MultiGzDecoder::new(whole), layers + 1),
            [b'B', b'Z', b'h', b'1'..=b'9', ..] => {
                self.stream(name, &mut bzip2::read::MultiBzDecoder::new(whole), layers + 1)
            }
            _ if head.starts_with(ZIP) || head.starts_with(EMPTY_ZIP) => {
                // The index of a zip file is at its end.
                let mut spool = tempfile::tempfile().map_err(failed)?;
                io::copy(&mut whole, &mut spool).map_err(failed)?;
                self.archive(name, spool, layers)
            }
            _ => match foreign_format(&head) {
                Some(what) => Err(Error::input(name, what)),
                None => self.text(name.into(), crate::encoding::decoded(whole).map_err(failed)?, &failed),
            },
        }
    }

    fn archive(&mut self, name: &str, file: impl Read + Seek, layers: usize) -> Result<()> {
        let unreadable = |error| {
            Error::input(
                name,
                format!("the zip archive is damaged, truncated or of an unsupported kind ({error})"),
            )
        };
        let mut archive = zip::ZipArchive::new(BufReader::new(file)).map_err(unreadable)?;
        let files = archive.file_names().filter(|member| !member.ends_with('/')).count();
        let mut members = 0;
        for index in 0..archive.len() {
            let member = archive.name_for_index(index).unwrap_or_default().to_owned();
            if member.ends_with('/') || member.starts_with("__MACOSX/") {
                continue;
            } else if files == 1 || is_pgn_name(Path::new(&member)) {
                self.stream(
                    &format!("{name}/{member}"),
                    &mut archive.by_index(index).map_err(unreadable)?,
                    layers + 1,
                )?;
                members += 1;
            } else {
                (self.emit)(InputEvent::PassedOver(format!("{name}/{member}")))?;
            }
        }
        if members == 0 { Err(Error::input(name, "the zip archive holds no .pgn file")) } else { Ok(()) }
    }

    fn text(&mut self, name: Arc<str>, input: impl Read, failed: &dyn Fn(io::Error) -> Error) -> Result<()> {
        let mut splitter = Splitter::new(input, self.chunk_bytes);
        let mut blank = true;
        while let Some(chunk) = splitter.next_chunk().map_err(failed)? {
            blank = blank && chunk.is_blank();
            (self.emit)(InputEvent::Chunk(name.clone(), chunk))?;
        }
        (self.emit)(InputEvent::End { name, blank })
    }
}

/// Says what a file is, if its first bytes show that it cannot be read.
fn foreign_format(head: &[u8]) -> Option<&'static str> {
    const KNOWN: [(&[u8], &str); 8] = [
        (
            b"\xfd7zXZ\0",
            "this is an xz archive; unpack it, or pipe it in: xzcat FILE | plyscan compile - ...",
        ),
        (b"7z\xbc\xaf", "this is a 7z archive; unpack it first"),
        (b"Rar!\x1a", "this is a RAR archive; unpack it first"),
        (b"%PDF-", "this is a PDF file, not PGN"),
        (b"PAR1", "this is a Parquet file, not PGN"),
        (b"\x89PNG", "this is a PNG image, not PGN"),
        (b"Scid.s", "this is a Scid database, not PGN; export it as PGN first"),
        (b"{\\rtf", "this is rich text, not PGN; save it as plain text"),
    ];
    let is_tar = head.get(257..262) == Some(b"ustar");
    KNOWN
        .iter()
        .find(|(magic, _)| head.starts_with(magic))
        .map(|&(_, what)| what)
        .or(is_tar.then_some("this is a tar archive; unpack it first"))
}

/// Counts the bytes that are read, for the progress bar.
struct Counted<'a, R>(R, &'a AtomicU64);

impl<R: Read> Read for Counted<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.0.read(buffer)?;
        self.1.fetch_add(len as u64, Relaxed);
        Ok(len)
    }
}

impl<R: Seek> Seek for Counted<'_, R> {
    fn seek(&mut self, to: io::SeekFrom) -> io::Result<u64> {
        self.0.seek(to)
    }
}
