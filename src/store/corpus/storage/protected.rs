//! This module keeps a command's output from overwriting its own inputs, or the files of any corpus.
//!
//! Files are compared by identity and not by name, so a link or another spelling of the path is also caught.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use plyscan_engine::error::Invalid;
use same_file::Handle;

use crate::corpus::Manifest;
use crate::corpus::format::manifest::FOLDERS;
use crate::database_files::DatabaseFiles;
use crate::{CorpusErrorKind, Result, urls};

#[derive(Debug, thiserror::Error)]
enum ProtectedFileError {
    #[error("{} is read by this command, and would be lost; write to another file", .0.display())]
    ReplacesInput(PathBuf),
    #[error("{} lies inside the corpus {}; write to another folder", output.display(), corpus.display())]
    InsideCorpus { output: PathBuf, corpus: PathBuf },
}

impl Invalid for ProtectedFileError {}

/// The input files and folders that output must not replace. Clones share one list.
#[derive(Clone, Debug, Default)]
pub struct ProtectedPaths(Arc<Mutex<Vec<PathBuf>>>);

impl ProtectedPaths {
    /// Protects a file, with the others of its database, or a folder. The path `-` means standard input.
    pub fn add(&self, input: impl Into<PathBuf>) {
        let (input, mut paths) = (input.into(), self.0.lock().unwrap_or_else(PoisonError::into_inner));
        paths.extend(DatabaseFiles::of(&input).iter().flat_map(DatabaseFiles::all).map(Path::to_owned));
        paths.push(input);
    }

    /// Fails if writing `output`, which is a file or a folder, would harm an input or a corpus. Links are followed.
    pub fn check(&self, output: &Path) -> Result<()> {
        if output == Path::new("-") {
            return Ok(());
        }
        refuse_url(output)?;
        refuse_inside_corpus(output)?;
        // Opening a pipe could wait for ever, and writing to one harms nothing.
        if !output.is_file() {
            return Ok(());
        }
        let (Ok(handle), real) = (Handle::from_path(output), resolved(output)) else { return Ok(()) };
        let is_harmed = |input: &PathBuf| {
            if input == Path::new("-") {
                Handle::stdin().is_ok_and(|input| input == handle)
            } else if input.is_file() {
                Handle::from_path(input).is_ok_and(|input| input == handle)
            } else {
                input.is_dir() && !Manifest::exists_in(input) && real.starts_with(resolved(input))
            }
        };
        if self.0.lock().unwrap_or_else(PoisonError::into_inner).iter().any(is_harmed) {
            return Err(ProtectedFileError::ReplacesInput(output.to_owned()).into());
        }
        Ok(())
    }
}

pub fn refuse_url(output: &Path) -> Result<()> {
    if urls::is_url(output) {
        return Err(CorpusErrorKind::ReadOnlyUrl.at(&urls::without_secrets(output)));
    }
    Ok(())
}

/// Fails if `output` lies inside a corpus. That means the corpus's own folder and the subfolders that plyscan makes
/// there, but not the user's own subfolders.
pub fn refuse_inside_corpus(output: &Path) -> Result<()> {
    let real = resolved(output);
    for (corpus, below) in real.ancestors().skip(1).zip(real.ancestors()) {
        let name = below.file_name().unwrap_or_default().to_string_lossy();
        let is_ours = name.starts_with(".plyscan") || FOLDERS.contains(&&*name);
        let is_users_folder = below.is_dir() && !is_ours;
        if !is_users_folder && Manifest::exists_in(corpus) {
            return Err(ProtectedFileError::InsideCorpus {
                output: output.to_owned(),
                corpus: corpus.to_owned(),
            }
            .into());
        }
    }
    Ok(())
}

/// Makes a path absolute, and resolves the links in as much of it as exists.
fn resolved(path: &Path) -> PathBuf {
    let absolute = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let real = |existing: &Path| {
        let rest = absolute.strip_prefix(existing).ok()?;
        Some(existing.canonicalize().ok()?.components().chain(rest.components()).collect())
    };
    absolute.ancestors().find_map(real).unwrap_or_else(|| absolute.clone())
}
