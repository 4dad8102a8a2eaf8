//! This module edits the games of a corpus, and builds corpora from other corpora.
//!
//! Every operation first plans a [`Change`], which holds a `SegmentPlan` for each step: keep a segment, copy it, or
//! write its games again with a `SegmentRewrite`. No game changes until the change is committed, so a caller can first
//! show how many games it affects. An [`AnalysisJob`] is the exception, as it commits while it goes.

mod amend;
mod analyse;
mod attach;
mod change;
#[cfg(test)]
mod index_tests;
mod indexes;
mod join;
mod rename_file;
mod renames;
mod rewrite;
#[cfg(test)]
mod tests;

pub use self::analyse::{AnalysisJob, AnalysisOptions, AnalysisPlan};
pub use self::change::Change;
pub use self::join::join;
pub use self::rename_file::read_pairs;
