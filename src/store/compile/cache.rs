//! This module lets a file of games stand where a corpus is expected, by compiling it into the user's cache folder.
//!
//! Each file, or each database of several files, has one cached corpus, named by a hash of its absolute path. That corpus is
//! reused only while its stamp matches the file's size and times and the version of the reader.

use std::io;
use std::path::Path;

use plyscan_engine::error::Invalid;
use serde::{Deserialize, Serialize};
use twox_hash::XxHash3_128;

use super::reading::Reading;
use super::{CompileOptions, Observer, Report, pipeline};
use crate::cache_folder::cache_folder;
use crate::corpus::{Corpus, CorpusErrorKind, Mode, Transaction, WhenLocked};
use crate::database_files::DatabaseFiles;
use crate::input::Inputs;
use crate::{Error, Result, wildcards};

/// Opens the corpus at `path`. If `path` is a file of games, it is first compiled into the cache, unless the cache is
/// up to date.
///
/// The report is `Some` if the file was compiled now, and every time for a table that drew a warning.
pub fn open_or_compile(path: &Path, observer: &dyn Observer) -> Result<(Corpus, Option<Report>)> {
    if wildcards::is_pattern(path)
        && let Some(union) = Corpus::open_union(path)?
    {
        return Ok((union, None));
    }
    let path = &wildcards::expand_one(path)?;
    let Some(metadata) = path.metadata().ok().filter(|metadata| !metadata.is_dir()) else {
        return Ok((Corpus::open(path)?, None));
    };
    if !metadata.is_file() {
        return Err(CorpusErrorKind::Pipe.at(path));
    }
    let main = DatabaseFiles::of(path).map_or(path.to_owned(), |database| database.main().to_owned());
    let absolute = main.canonicalize().map_err(Error::at(path))?;
    let folder = cache_folder()
        .ok_or(NoCacheFolder)?
        .join(format!("{:032x}", XxHash3_128::oneshot(absolute.as_os_str().as_encoded_bytes())));
    let report_file = folder.with_extension("json");
    let stamp = source_stamp(path).map_err(Error::at(path))?;
    let current =
        || Corpus::open(&folder).ok().filter(|corpus| corpus.manifest().source.as_ref() == Some(&stamp));
    if let Some(corpus) = current() {
        return Ok((corpus, SavedReport::read(&report_file)));
    }
    let begin = || Transaction::begin(&folder, Mode::Overwrite, true, WhenLocked::Wait);
    // Only plyscan writes to this folder, so it can be deleted if it cannot be read.
    let mut transaction =
        begin().or_else(|error| std::fs::remove_dir_all(&folder).map_or(Err(error), |()| begin()))?;
    // Another process may have compiled the file while this one waited for the lock.
    if let Some(corpus) = current() {
        return Ok((corpus, SavedReport::read(&report_file)));
    }
    let (inputs, options) = (Inputs::find(&[path], None)?, &CompileOptions::default());
    let compiled = pipeline::run(inputs, &mut transaction, options, Reading::new(options)?, observer)?;
    SavedReport::write(&compiled, &report_file)?;
    transaction.commit(Some(stamp))?;
    Ok((Corpus::open(&folder)?, Some(compiled.report)))
}

/// The report on a table that drew a warning. A column that was not understood bears on every later answer.
#[derive(Serialize, Deserialize)]
struct SavedReport {
    games: u64,
    half_moves: u64,
    rejects: u64,
    warnings: u64,
    messages: Vec<String>,
}

impl SavedReport {
    /// Saves the report if it is about a table and has warnings. Otherwise deletes any report that was saved before.
    fn write(compiled: &pipeline::Compiled, path: &Path) -> Result<()> {
        let Report { games, half_moves, rejects, warnings, messages, .. } = compiled.report.clone();
        if compiled.has_table && warnings > 0 {
            let saved = SavedReport { games, half_moves, rejects, warnings, messages };
            let write = || std::fs::write(path, serde_json::to_vec(&saved)?);
            write().map_err(Error::at(path))
        } else if path.exists() {
            std::fs::remove_file(path).map_err(Error::at(path))
        } else {
            Ok(())
        }
    }

    fn read(path: &Path) -> Option<Report> {
        let SavedReport { games, half_moves, rejects, warnings, messages } =
            serde_json::from_slice(&std::fs::read(path).ok()?).ok()?;
        Some(Report { games, half_moves, rejects, warnings, messages, ..Report::default() })
    }
}

#[derive(Debug, thiserror::Error)]
#[error("there is no cache folder to compile the file into; set PLYSCAN_CACHE")]
struct NoCacheFolder;

impl Invalid for NoCacheFolder {}

/// Returns a text that changes whenever the file, any other file of its database, or the program that reads them does.
pub fn source_stamp(path: &Path) -> io::Result<String> {
    match DatabaseFiles::of(path) {
        Some(database) => Ok(database.all().map(file_stamp).collect::<io::Result<Vec<_>>>()?.join("\n")),
        None => file_stamp(path),
    }
}

fn file_stamp(path: &Path) -> io::Result<String> {
    let (path, metadata) = (path.canonicalize()?, path.metadata()?);
    // A copy can keep the modification time (mtime), but not the status change time (ctime).
    #[cfg(unix)]
    let changed = {
        use std::os::unix::fs::MetadataExt;
        (metadata.ctime(), metadata.ctime_nsec())
    };
    #[cfg(not(unix))]
    let changed = metadata.created().ok();
    Ok(format!(
        "{} {} {:?} {changed:?} {}",
        path.display(),
        metadata.len(),
        metadata.modified().ok(),
        env!("PLYSCAN_READER")
    ))
}
