//! This module reads the files of a corpus that lies on S3 or on a web server.
//!
//! No lock keeps such a corpus from being replaced while it is read. A file that is missing or fails its checksums is
//! therefore reported as damaged only if the manifest is still the one that was first read.

use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use bytes::Bytes;
use twox_hash::XxHash3_128;

use super::files::{FileHandle, MANIFEST_FILE, Storage};
use crate::corpus::Manifest;
use crate::remote::{Address, CachedFile, Failure};
use crate::{CorpusErrorKind, Error, Result};

/// A manifest of this size would list over 100,000 segments.
const LARGEST_MANIFEST: usize = 64 << 20;

#[derive(Clone, Debug)]
pub struct RemoteFolder {
    address: Address,
    /// The hash of the manifest as it was first read.
    first_manifest: Arc<OnceLock<u128>>,
    /// Whether bytes are used that an earlier command has cached.
    reuses_cache: bool,
}

impl RemoteFolder {
    pub fn new(address: &Address) -> RemoteFolder {
        RemoteFolder { address: address.clone(), first_manifest: Arc::default(), reuses_cache: true }
    }

    /// Returns a folder all of whose bytes come from the server.
    pub fn fetched_anew(address: &Address) -> RemoteFolder {
        RemoteFolder { reuses_cache: false, ..RemoteFolder::new(address) }
    }

    fn require_unchanged(&self) -> Result<()> {
        let hash = XxHash3_128::oneshot(&self.read_manifest()?);
        if self.first_manifest.get() != Some(&hash) {
            return Err(CorpusErrorKind::Changed.at(self.path()));
        }
        Ok(())
    }

    /// Fetches the manifest, and fails unless it is sound.
    fn fetch_manifest(&self) -> Result<Vec<u8>> {
        let manifest = self.address.join(MANIFEST_FILE);
        match manifest.read(LARGEST_MANIFEST) {
            // Some web servers answer with a page of their own for a file that they lack.
            Ok(bytes) if !bytes.trim_ascii_start().starts_with(b"<") => {
                Manifest::parse(self.path(), &bytes)?;
                Ok(bytes)
            }
            Ok(_) | Err(Failure::NotFound) => Err(CorpusErrorKind::NotAtUrl.at(self.path())),
            Err(failure) => Err(failure.at(manifest.shown())),
        }
    }
}

impl Storage for RemoteFolder {
    fn path(&self) -> &Path {
        self.address.shown()
    }

    fn address(&self) -> Option<&Address> {
        Some(&self.address)
    }

    fn read_manifest(&self) -> Result<Vec<u8>> {
        let bytes = match self.fetch_manifest() {
            // The bytes may have been garbled on their way.
            Err(Error::Damaged { .. }) => self.fetch_manifest(),
            fetched => fetched,
        }?;
        self.first_manifest.get_or_init(|| XxHash3_128::oneshot(&bytes));
        Ok(bytes)
    }

    fn open(&self, name: &Path, len: u64) -> Result<Box<dyn FileHandle>> {
        let file = CachedFile::new(self.address.join(name), len as usize)?;
        if !self.reuses_cache {
            file.clear();
        }
        Ok(Box::new(RemoteFile { folder: self.clone(), file }))
    }
}

struct RemoteFile {
    folder: RemoteFolder,
    file: CachedFile,
}

impl FileHandle for RemoteFile {
    fn read(&self, range: Range<usize>) -> Result<Bytes> {
        let path = self.file.address().shown();
        let error = match self.file.read(range) {
            Ok(bytes) => return Ok(bytes),
            Err(Failure::NotFound) => Error::damaged(path, "it is missing"),
            Err(Failure::OtherLength) => {
                Error::damaged(path, "it does not have the length that the manifest says")
            }
            // S3 denies a missing file to those who may not list the bucket.
            Err(failure @ Failure::DeniedByS3) => failure.at(path),
            Err(failure) => return Err(failure.at(path)),
        };
        self.folder.require_unchanged()?;
        Err(error)
    }

    fn discard_copy(&self) -> Result<bool> {
        self.file.clear();
        self.folder.require_unchanged()?;
        Ok(true)
    }
}
