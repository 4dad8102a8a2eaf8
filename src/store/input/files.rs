//! This module expands the paths that the user named into a list of files, and reads those in order.
//!
//! Folders are searched recursively and in the order of names, so the same inputs give their games in the same order.
//! Hidden files and the files that belong to a corpus are skipped. The path `-` is standard input, and a URL is
//! streamed from its server.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use foldhash::HashSet;
use walkdir::WalkDir;

use super::unpack::format::{EXAMPLES, ExpectedContent};
use super::unpack::readers::Counted;
use super::unpack::{Emit, UnpackOptions, Unpacker};
use crate::corpus::MANIFEST_FILE;
use crate::database_files::{DatabaseFiles, DatabaseFormat};
use crate::remote::{Address, Download, Listed};
use crate::{Error, Result, wildcards};

enum Input {
    File(PathBuf, ExpectedContent),
    Database(DatabaseFiles),
    /// A remote file, with its download if that has begun.
    Remote(Address, Option<Box<Download>>),
}

pub struct Inputs {
    files: Vec<Input>,
    /// The main file of each database, which is read once however many of its files are named.
    databases: HashSet<PathBuf>,
    /// The files in folders that were skipped, because their names are not those of files of games.
    pub passed_over: Vec<PathBuf>,
    /// The size of all files together, or `None` if an input, such as a pipe, has no size.
    pub total_bytes: Option<u64>,
    pub read_bytes: Arc<AtomicU64>,
}

impl Inputs {
    /// Lists the files that `named` stands for. `besides` is a file that the run reads for another purpose, and that is
    /// not taken for a table of games if it lies in one of the folders.
    pub fn find(named: &[impl AsRef<Path>], besides: Option<&Path>) -> Result<Inputs> {
        let mut inputs = Inputs {
            files: Vec::new(),
            databases: HashSet::default(),
            passed_over: Vec::new(),
            total_bytes: Some(0),
            read_bytes: Arc::default(),
        };
        for path in wildcards::expand_all(named)? {
            if let Some(address) = Address::parse(&path)? {
                inputs.add_remote(address)?;
            } else if path.is_dir() {
                inputs.add_folder(&path, besides)?;
            } else if let Some(database) = DatabaseFiles::of(&path) {
                inputs.add_database(database)?;
            } else {
                inputs.add(path, ExpectedContent::Games)?;
            }
        }
        Ok(inputs)
    }

    fn add_folder(&mut self, folder: &Path, besides: Option<&Path>) -> Result<()> {
        let (before, mut has_database) = (self.files.len(), false);
        // A corpus has Parquet files and JSON of its own.
        let is_corpus = folder.join(MANIFEST_FILE).is_file();
        let visible = |entry: &walkdir::DirEntry| {
            entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.')
        };
        let mut corpus = is_corpus.then(|| folder.to_owned());
        for entry in
            WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter().filter_entry(visible)
        {
            let entry = entry.map_err(|error| Error::input(folder.display(), error))?;
            let path = entry.path();
            let is_in_corpus = corpus.as_ref().is_some_and(|corpus| path.starts_with(corpus));
            if entry.file_type().is_dir() && !is_in_corpus && path.join(MANIFEST_FILE).is_file() {
                corpus = Some(path.to_owned());
            }
            if !entry.file_type().is_file() {
                continue;
            }
            if let Some(database) = DatabaseFiles::of(path) {
                has_database = true;
                self.add_database(database)?;
                continue;
            }
            let is_besides =
                || besides.is_some_and(|other| same_file::is_same_file(path, other).unwrap_or(false));
            match ExpectedContent::from_name(&entry.file_name().to_string_lossy()) {
                Some(ExpectedContent::Maybe) if is_in_corpus || is_besides() => {}
                Some(expected) => self.add(entry.into_path(), expected)?,
                None if is_in_corpus => {}
                None => self.passed_over.push(entry.into_path()),
            }
        }
        if self.files.len() > before || has_database {
            return Ok(());
        }
        let reason = if is_corpus {
            "this is a corpus; `plyscan join` copies the games of corpora".to_owned()
        } else {
            format!("the folder holds no {EXAMPLES} file, nor an archive")
        };
        Err(Error::input(folder.display(), reason))
    }

    fn add(&mut self, path: PathBuf, expected: ExpectedContent) -> Result<()> {
        let metadata =
            (path != Path::new("-")).then(|| path.metadata()).transpose().map_err(Error::at(&path))?;
        let len = metadata.filter(|metadata| metadata.is_file()).map(|metadata| metadata.len());
        self.total_bytes = self.total_bytes.zip(len).map(|(total, len)| total + len);
        self.files.push(Input::File(path, expected));
        Ok(())
    }

    fn add_remote(&mut self, address: Address) -> Result<()> {
        let files = if address.is_pattern() { address.expand(Listed::Files)? } else { vec![address.clone()] };
        if files.is_empty() {
            return Err(Error::input(address.shown().display(), "no file has such a name"));
        }
        for file in files {
            if DatabaseFormat::of(file.shown()).is_some() {
                let reason =
                    "a database has several files; download them all, or give the URL of an archive of them";
                return Err(Error::input(file.shown().display(), reason));
            }
            // Only the first input is asked for at once, which tells its length. A later one would wait too long.
            let download = match self.files.is_empty().then(|| Download::start(&file)).transpose() {
                Err(Error::Io { source, .. })
                    if source.kind() == io::ErrorKind::NotFound && file.is_folder() =>
                {
                    let reason = "this is a folder; give a pattern such as '*.pgn' in it, or copy a corpus with `plyscan join`";
                    return Err(Error::input(file.shown().display(), reason));
                }
                started => started?,
            };
            self.total_bytes = download.as_ref().and_then(Download::file_len);
            self.files.push(Input::Remote(file, download.map(Box::new)));
        }
        Ok(())
    }

    fn add_database(&mut self, database: DatabaseFiles) -> Result<()> {
        if self.databases.insert(database.main().canonicalize().map_err(Error::at(database.main()))?) {
            // The progress is that of the index and the moves.
            let len: u64 =
                database.all().take(2).flat_map(Path::metadata).map(|metadata| metadata.len()).sum();
            self.total_bytes = self.total_bytes.map(|total| total + len);
            self.files.push(Input::Database(database));
        }
        Ok(())
    }

    /// Reads the files in order, and passes each event to `emit`. Stops at the first error.
    pub fn read(self, options: UnpackOptions, emit: Emit<'_>) -> Result<()> {
        let mut unpacker = Unpacker::new(options, emit);
        for input in self.files {
            let (path, expected) = match input {
                Input::File(path, expected) => (path, expected),
                Input::Database(database) => {
                    unpacker.read_database(&database, &self.read_bytes)?;
                    continue;
                }
                Input::Remote(address, download) => {
                    let mut download =
                        download.map_or_else(|| Download::start(&address), |started| Ok(*started))?;
                    let mut input = Counted::new(&mut download, &self.read_bytes);
                    let name = address.shown().to_string_lossy();
                    let read = unpacker.read_stream(&name, ExpectedContent::Games, &mut input);
                    download.check().and(read)?;
                    continue;
                }
            };
            if path == Path::new("-") {
                let mut input = Counted::new(io::stdin().lock(), &self.read_bytes);
                unpacker.read_stream("standard input", expected, &mut input)?;
                continue;
            }
            let name = path.to_string_lossy();
            let mut file = Counted::new(File::open(&path).map_err(Error::at(&path))?, &self.read_bytes);
            if path.is_file() {
                unpacker.read_file(&name, expected, file)?;
            } else {
                unpacker.read_stream(&name, expected, &mut file)?;
            }
        }
        Ok(())
    }
}
