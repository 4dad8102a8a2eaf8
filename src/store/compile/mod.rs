//! This module compiles files of games, in parallel, into the segments (immutable sets of files) of a corpus.
//!
//! `Reading` parses batches of records on the thread pool. `Collector` then sees the games in input order: it drops
//! duplicates with a [`Deduplicator`], assigns ids, forms groups and fills in the [`Report`]. A [`Transaction`] writes
//! the groups, and commits only if the whole compilation succeeds.

#![warn(missing_docs)]

mod cache;
mod collector;
mod conditions;
mod duplicates;
mod indexer;
mod options;
mod pieces;
mod pipeline;
mod reading;
mod report;

use std::path::Path;

pub use cache::{open_or_compile, source_stamp};
pub(crate) use conditions::{DefinedIndex, IndexProgress, indexes_reading, update as update_indexes};
pub use duplicates::Deduplicator;
pub(crate) use indexer::KernelIndexer;
pub use options::CompileOptions;
pub use report::{Duplicate, Observer, Report};

use crate::Result;
use crate::corpus::{Transaction, WhenLocked};
use crate::input::Inputs;

/// Compiles files of games, folders and archives (`-` is standard input) into the folder `output`, on
/// rayon's current thread pool. After an error, any corpus that was there is as it was.
///
/// [`Report`] has an example.
pub fn compile(
    inputs: &[impl AsRef<Path>],
    output: impl AsRef<Path>,
    options: &CompileOptions,
) -> Result<Report> {
    compile_observed(inputs, output.as_ref(), options, &())
}

/// Compiles like [`compile()`], and reports progress to `observer`.
pub fn compile_observed(
    inputs: &[impl AsRef<Path>],
    output: &Path,
    options: &CompileOptions,
    observer: &dyn Observer,
) -> Result<Report> {
    let inputs = Inputs::find(inputs, options.openings.as_deref())?;
    let reading = reading::Reading::new(options)?;
    let mut transaction = Transaction::begin(output, options.mode, options.lean, WhenLocked::Refuse)?;
    let compiled = pipeline::run(inputs, &mut transaction, options, reading, observer)?;
    conditions::update(&mut transaction, &|_, _| {})?;
    transaction.commit(None)?;
    Ok(compiled.report)
}
