//! This module defines the traits through which every file of a corpus is read, and implements them for a folder on
//! disk.
//!
//! A [`Storage`] is the place where a corpus lies, and a [`FileHandle`] reads ranges of one of its files. No other code
//! reads the manifest, a segment or a Parquet file from the file system, so a corpus can lie anywhere that has these
//! two traits. A [`Folder`] maps its files, and so lends their bytes without a copy.

use std::fmt::Debug;
use std::fs::{self, File};
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bytes::Bytes;
use memmap2::Mmap;

use super::trash::{self, ReaderLock};
use crate::remote::Address;
use crate::{CorpusErrorKind, Error, Result};

pub const MANIFEST_FILE: &str = "plyscan.json";

/// The place where the files of a corpus lie. The manifest is the only file that is ever replaced.
pub trait Storage: Debug + Send + Sync {
    /// Returns the path by which messages name the corpus.
    fn path(&self) -> &Path;

    /// Returns the address of the corpus if it is remote.
    fn address(&self) -> Option<&Address> {
        None
    }

    /// Reads the manifest as it is now.
    fn read_manifest(&self) -> Result<Vec<u8>>;

    /// Opens the file at the relative path `name`, which has `len` bytes according to the manifest. A file that is
    /// missing or has another length is [`Error::Damaged`], either now or when it is read.
    fn open(&self, name: &Path, len: u64) -> Result<Box<dyn FileHandle>>;
}

/// An open file of a corpus.
pub trait FileHandle: Send + Sync {
    /// Reads a range that lies within the file.
    ///
    /// The caller checks the bytes against their checksums. It may ask for a range again, also on several threads at
    /// once, so an implementation whose reads are expensive should cache them.
    fn read(&self, range: Range<usize>) -> Result<Bytes>;

    /// Returns the whole file if it is mapped. Its parts are then borrowed from the map, and are not read.
    fn mapped(&self) -> Option<&Bytes> {
        None
    }

    /// Discards any cached copy of the file, because some bytes have failed their checksum. Returns whether another read may
    /// give other bytes, and fails if the corpus has been replaced.
    fn discard_copy(&self) -> Result<bool> {
        Ok(false)
    }
}

impl FileHandle for Bytes {
    fn read(&self, range: Range<usize>) -> Result<Bytes> {
        Ok(self.slice(range))
    }

    fn mapped(&self) -> Option<&Bytes> {
        Some(self)
    }
}

/// A file's handle, together with its length and the path by which messages name it.
pub struct OpenFile {
    pub path: PathBuf,
    pub len: usize,
    pub handle: Box<dyn FileHandle>,
}

impl OpenFile {
    pub fn open(storage: &dyn Storage, name: &Path, len: u64) -> Result<Arc<OpenFile>> {
        let handle = storage.open(name, len)?;
        Ok(Arc::new(OpenFile { path: storage.path().join(name), len: len as usize, handle }))
    }

    /// Reads a range that lies within the file, and fails if the handle gives another number of bytes.
    pub fn read(&self, range: Range<usize>) -> Result<Bytes> {
        let bytes = self.handle.read(range.clone())?;
        if bytes.len() != range.len() {
            return Err(Error::at(&self.path)(io::ErrorKind::UnexpectedEof.into()));
        }
        Ok(bytes)
    }

    /// Runs `read`, which reads and checks some bytes. If they are damaged and may have come from a cache, it runs once more.
    pub fn past_cache<T>(&self, read: impl Fn() -> Result<T>) -> Result<T> {
        match read() {
            Err(Error::Damaged { .. }) if self.handle.discard_copy()? => read(),
            result => result,
        }
    }

    #[cold]
    pub fn damaged(&self, what: impl Into<String>) -> Error {
        Error::damaged(&self.path, what)
    }
}

/// A corpus in a folder of the file system.
#[derive(Debug)]
pub struct Folder {
    path: PathBuf,
    /// The absolute form of `path`, which stays valid if the process changes its working directory.
    absolute_path: PathBuf,
    /// The subfolder in which a file is sought if the corpus lacks it.
    fallback: &'static str,
}

impl Folder {
    /// Returns the folder as a reader sees it. A file that a writer retires meanwhile is found in the trash.
    pub fn new(path: &Path) -> Folder {
        Folder::with_fallback(path, trash::FOLDER)
    }

    pub fn with_fallback(path: &Path, fallback: &'static str) -> Folder {
        let absolute_path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        Folder { path: path.to_owned(), absolute_path, fallback }
    }

    pub fn lock_for_reading(&self) -> Option<ReaderLock> {
        ReaderLock::take(&self.absolute_path)
    }
}

impl Storage for Folder {
    fn path(&self) -> &Path {
        &self.path
    }

    fn read_manifest(&self) -> Result<Vec<u8>> {
        fs::read(self.absolute_path.join(MANIFEST_FILE)).map_err(|error| match error.kind() {
            io::ErrorKind::NotFound if !self.absolute_path.exists() => {
                CorpusErrorKind::Missing.at(&self.path)
            }
            io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => {
                CorpusErrorKind::NoManifest.at(&self.path)
            }
            _ => Error::at(&self.path.join(MANIFEST_FILE))(error),
        })
    }

    #[allow(unsafe_code)]
    fn open(&self, name: &Path, len: u64) -> Result<Box<dyn FileHandle>> {
        let path = &self.path.join(name);
        let file = File::open(self.absolute_path.join(name))
            .or_else(|error| File::open(self.absolute_path.join(self.fallback).join(name)).map_err(|_| error))
            .map_err(|error| match error.kind() {
                io::ErrorKind::NotFound => Error::damaged(path, "it is missing"),
                _ => Error::at(path)(error),
            })?;
        let found_len = file.metadata().map_err(Error::at(path))?.len();
        if found_len != len {
            return Err(Error::damaged(path, format!("it has {found_len} bytes instead of {len}")));
        } else if len == 0 {
            return Ok(Box::new(Bytes::new()));
        }
        // SAFETY: a map is sound while nobody changes the file. plyscan writes each file of a corpus
        // once, under another name, and afterwards only renames or unlinks it, which leaves maps intact.
        let map = unsafe { Mmap::map(&file) };
        Ok(Box::new(Bytes::from_owner(map.map_err(Error::at(path))?)))
    }
}
