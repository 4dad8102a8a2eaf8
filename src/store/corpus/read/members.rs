//! This module finds the corpora that a folder or a pattern names together, on disk or on S3, and reads their manifests.
//!
//! A corpus that has lost its manifest or cannot be read is an error, so that its games are not missed in silence.

use std::fs::DirEntry;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashSet;
use rayon::prelude::*;

use crate::background::thread_pool;
use crate::corpus::Manifest;
use crate::corpus::format::manifest::{SCAN, SEGMENT};
use crate::corpus::storage::files::{Folder, MANIFEST_FILE, Storage};
use crate::corpus::storage::if_found;
use crate::corpus::storage::remote_folder::RemoteFolder;
use crate::remote::{Address, Failure, Listed};
use crate::{CorpusErrorKind, Error, Result, wildcards};

/// The number of remote manifests that are asked for at once.
const REQUESTS_AT_ONCE: usize = 16;

/// A corpus whose manifest has been read.
pub struct Found {
    pub storage: Arc<dyn Storage>,
    pub manifest: Manifest,
}

impl Found {
    pub fn read(storage: impl Storage + 'static) -> Result<Found> {
        Ok(Found { manifest: Manifest::read_from(&storage)?, storage: Arc::new(storage) })
    }
}

/// Returns the corpora on disk that `path` names together, in the order of their names. There are none if `path` is one
/// corpus, or names no corpus at all.
pub fn on_disk(path: &Path) -> Result<Vec<Found>> {
    let candidates = candidates(path)?;
    if candidates.is_empty() {
        return Ok(Vec::new());
    }
    let read = |folder: &PathBuf| match Found::read(Folder::new(folder)) {
        Err(_) if !is_or_was_corpus(folder)? => Ok(None),
        Err(Error::Corpus { kind: CorpusErrorKind::NoManifest, .. }) => {
            Err(CorpusErrorKind::Incomplete.at(folder))
        }
        found => found.map(Some),
    };
    candidates.par_iter().map(read).collect::<Vec<_>>().into_iter().filter_map(Result::transpose).collect()
}

/// Returns the folders of the corpora that [`on_disk`] finds.
pub fn member_folders(path: &Path) -> Result<Vec<PathBuf>> {
    let keep = |folder: PathBuf| Ok(is_or_was_corpus(&folder)?.then_some(folder));
    candidates(path)?.into_iter().map(keep).filter_map(Result::transpose).collect()
}

/// Returns all that a pattern matches, or all that is visible in a folder which is no corpus, in the order of the names.
fn candidates(path: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    if wildcards::is_pattern(path) {
        paths = wildcards::matching(path)?;
    } else if !is_or_was_corpus(path)? {
        for entry in if_found(path.read_dir()).map_err(Error::at(path))?.into_iter().flatten() {
            let entry = entry.map_err(Error::at(path))?;
            if !entry.file_name().as_encoded_bytes().starts_with(b".") {
                paths.push(entry.path());
            }
        }
    }
    // Only the administrator may look into this folder, which Linux puts at the top of a disk.
    paths.retain(|path| !path.ends_with("lost+found"));
    paths.sort();
    // A link such as `latest` must not count a corpus twice.
    if paths.par_iter().any(|path| path.is_symlink()) {
        let target = |path: &PathBuf| path.canonicalize().unwrap_or_else(|_| path.clone());
        let mut seen: HashSet<PathBuf> = paths.iter().filter(|path| !path.is_symlink()).map(target).collect();
        paths.retain(|path| !path.is_symlink() || seen.insert(target(path)));
    }
    Ok(paths)
}

fn is_or_was_corpus(folder: &Path) -> Result<bool> {
    if if_found(folder.join(MANIFEST_FILE).metadata()).map_err(Error::at(folder))?.is_some() {
        return Ok(true);
    } else if folder.is_symlink() && !folder.exists() {
        let error = io::Error::new(io::ErrorKind::NotFound, "this link leads nowhere; mend it, or remove it");
        return Err(Error::at(folder)(error));
    }
    let is_segment = |entry: DirEntry| entry.path().extension().is_some_and(|kind| kind == SEGMENT);
    Ok(folder.join(SCAN).read_dir().into_iter().flatten().flatten().any(is_segment))
}

/// Returns the corpora on S3 that a pattern or a folder names, in the order of their names.
pub fn on_s3(address: &Address) -> Result<Vec<Found>> {
    let pattern = if address.is_pattern() { address.clone() } else { address.join("*") };
    let folders = match pattern.expand(Listed::Folders) {
        Err(Error::Io { source, .. }) if source.kind() == io::ErrorKind::NotFound => {
            return Err(Failure::NoBucket.at(address.shown()));
        }
        folders => folders?,
    };
    let read = |folder: &Address| match Found::read(RemoteFolder::new(folder)) {
        Err(Error::Corpus { kind: CorpusErrorKind::NotAtUrl, .. }) => {
            if has_segments(folder)? {
                Err(CorpusErrorKind::Incomplete.at(folder.shown()))
            } else {
                Ok(None)
            }
        }
        found => found.map(Some),
    };
    let found: Result<Vec<_>> =
        thread_pool(REQUESTS_AT_ONCE)?.install(|| folders.par_iter().map(read).collect());
    Ok(found?.into_iter().flatten().collect())
}

fn has_segments(folder: &Address) -> Result<bool> {
    let listing = folder.join(SCAN).list().map_err(|failure: Failure| failure.at(folder.shown()))?;
    Ok(listing.files.iter().any(|name| Path::new(name).extension().is_some_and(|kind| kind == SEGMENT)))
}

/// Returns whether a corpus at `folder` is, or would be, one of those that the folder or pattern `union` names.
pub fn would_be_member(union: &Path, folder: &Path) -> bool {
    let (Ok(union), Ok(folder)) = (std::path::absolute(union), std::path::absolute(folder)) else {
        return false;
    };
    if wildcards::is_pattern(&union) {
        wildcards::matches(&union, &folder)
    } else {
        folder.parent() == Some(&union)
    }
}

/// Fails if `path` names a union, which cannot be changed.
pub fn refuse_union(path: &Path) -> Result<()> {
    let is_corpus = |folder: &PathBuf| is_or_was_corpus(folder).unwrap_or(false);
    if candidates(path).unwrap_or_default().iter().any(is_corpus) {
        return Err(CorpusErrorKind::Union.at(path));
    }
    Ok(())
}
