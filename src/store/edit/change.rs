//! This module defines [`Change`], a planned edit of a corpus, and commits it.
//!
//! Planning is separate from committing so that a caller can look at the number of games and the warnings first. The
//! writer's lock is held in between, so no other writer can invalidate the plan.

#![warn(missing_docs)]

use std::fmt;

use plyscan_engine::chess::ColumnName;

use super::rewrite::SegmentRewrite;
use crate::Result;
use crate::compile::{Deduplicator, IndexProgress, update_indexes};
use crate::corpus::{CopyChanges, Corpus, SegmentEntry, Transaction};

/// A change to a corpus that is ready, and not yet made. It holds the writer's lock.
///
/// [`commit`](Change::commit) makes all of it or none, even against a kill. Dropping it changes nothing.
/// A [`Corpus`] that is open goes on showing the games as they were.
///
/// ```
/// # use plyscan_store as plyscan;
/// use plyscan::{Change, Corpus, Query};
///
/// let folder = tempfile::tempdir()?;
/// let report = plyscan::compile(&["../../data/sample.pgn"], &folder, &Default::default())?;
///
/// let change = Change::remove(&folder, &Query::parse("result(D)")?)?;
/// let draws = change.games();
/// change.commit()?;
/// assert_eq!(Corpus::open(&folder)?.games(), report.games - draws);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[must_use = "nothing changes before `commit`"]
pub struct Change {
    // This field precedes the transaction so that it is dropped first, and no file is mapped during clean-up.
    pub(super) steps: Vec<SegmentPlan>,
    /// If duplicates are left out, this merges what they know into the games that stay.
    pub(super) deduplicator: Option<Deduplicator>,
    pub(super) transaction: Transaction,
    /// Whether the corpus will have other renames, indexes or attachments than before.
    pub(super) changes_manifest: bool,
    pub(super) games: u64,
    pub(super) warnings: Vec<String>,
    /// The user's columns that get values.
    pub(super) columns: Vec<ColumnName>,
}

/// One step of a change, which supplies the next segments of the new manifest.
pub(super) enum SegmentPlan {
    /// Keeps a segment as it is.
    Keep(SegmentEntry),
    /// Copies a segment of `corpus`, given by its index in the manifest, without decoding its games.
    Copy { corpus: Corpus, segment_index: usize, changes: CopyChanges },
    /// Decodes games, alters them and writes them as new segments.
    Write(SegmentRewrite),
}

impl Change {
    pub(super) fn new(transaction: Transaction, steps: Vec<SegmentPlan>, games: u64) -> Change {
        Change {
            steps,
            deduplicator: None,
            transaction,
            changes_manifest: false,
            games,
            warnings: Vec::new(),
            columns: Vec::new(),
        }
    }

    /// Returns the names of the columns to which [`attach`](Change::attach) gives values.
    pub fn columns(&self) -> Vec<&str> {
        self.columns.iter().map(ColumnName::as_str).collect()
    }

    /// Returns the number of games that the change will remove, alter, rewrite or add.
    pub fn games(&self) -> u64 {
        self.games
    }

    /// Returns warnings about the request, such as a name that no game has.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Returns whether the change leaves every file as it is.
    #[doc(hidden)]
    pub fn is_idle(&self) -> bool {
        !self.changes_manifest
            && !self.steps.is_empty()
            && self.steps.iter().all(|step| matches!(step, SegmentPlan::Keep(_)))
    }

    /// Makes the change, on rayon's current thread pool.
    pub fn commit(self) -> Result<()> {
        self.commit_observed(&|_, _| {})
    }

    /// Makes the change, and reports how far the computing of its indexes on conditions has come.
    #[doc(hidden)]
    pub fn commit_observed(self, progress: IndexProgress<'_>) -> Result<()> {
        if self.is_idle() {
            return Ok(());
        }
        let mut transaction = self.transaction;
        for step in self.steps {
            match step {
                SegmentPlan::Keep(entry) => transaction.keep(entry),
                SegmentPlan::Copy { corpus, segment_index, changes } => {
                    transaction.copy(&*corpus.segment(segment_index)?, changes)?
                }
                SegmentPlan::Write(rewrite) => rewrite.write(&mut transaction)?,
            }
        }
        if let Some(deduplicator) = self.deduplicator {
            deduplicator.finish(&mut transaction)?;
        }
        update_indexes(&mut transaction, progress)?;
        transaction.commit(None)
    }
}

impl fmt::Debug for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Change").field("games", &self.games).finish_non_exhaustive()
    }
}
