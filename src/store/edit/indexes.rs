//! This module adds, lists and drops the indexes on conditions.
//!
//! A change here only edits the manifest's list of indexes. Its commit then computes or retires their bits, as the commit
//! of any other change does.

#![warn(missing_docs)]

use std::path::Path;

use arrow::array::RecordBatch;
use plyscan_engine::error::Invalid;
use plyscan_engine::language::Query;

use super::change::{Change, SegmentPlan};
use crate::Result;
use crate::columns::TableBuilder;
use crate::compile::DefinedIndex;
use crate::corpus::{ConditionIndex, Corpus, Transaction};

#[derive(Debug, thiserror::Error)]
#[error("the corpus has no index {name:?}; its indexes are {present:?}")]
struct NoSuchIndex {
    name: String,
    present: Vec<String>,
}

impl Invalid for NoSuchIndex {}

impl Change {
    /// Stores which games match a query. Searches then use that by themselves, and later changes keep it up to date. It
    /// replaces an index of the same text, whose definitions may have meant something else.
    ///
    /// ```
    /// # use plyscan_store as plyscan;
    /// use plyscan::{Change, Corpus, Query};
    ///
    /// let folder = tempfile::tempdir()?;
    /// plyscan::compile(&["../../data/sample.pgn"], &folder, &Default::default())?;
    /// Change::index(&folder, &Query::parse("fork")?)?.commit()?;
    /// assert_eq!(Corpus::open(&folder)?.indexes()?.num_rows(), 1);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn index(corpus: impl AsRef<Path>, query: &Query) -> Result<Change> {
        add(corpus.as_ref(), DefinedIndex::of_query(query)?.index)
    }

    /// Stores which games have each built-in theme, for each side. The index has the name `themes`.
    pub fn index_themes(corpus: impl AsRef<Path>) -> Result<Change> {
        add(corpus.as_ref(), DefinedIndex::of_themes()?.index)
    }

    /// Removes the index that [`Corpus::indexes`] lists under this name. White space in the name does not count.
    pub fn drop_index(corpus: impl AsRef<Path>, name: &str) -> Result<Change> {
        let letters = |text: &str| text.replace(char::is_whitespace, "");
        edit_indexes(corpus.as_ref(), |indexes| {
            let Some(found) = indexes.iter().position(|index| letters(&index.name) == letters(name)) else {
                let present = indexes.iter().map(|index| index.name.clone()).collect();
                return Err(NoSuchIndex { name: name.to_owned(), present }.into());
            };
            indexes.remove(found);
            Ok(())
        })
    }
}

fn add(corpus: &Path, index: ConditionIndex) -> Result<Change> {
    edit_indexes(corpus, |indexes| {
        match indexes.iter_mut().find(|earlier| earlier.name == index.name) {
            Some(earlier) => *earlier = index,
            None => indexes.push(index),
        }
        Ok(())
    })
}

fn edit_indexes(folder: &Path, edit: impl FnOnce(&mut Vec<ConditionIndex>) -> Result<()>) -> Result<Change> {
    let (mut transaction, corpus) = Transaction::amend(folder)?;
    let mut indexes = transaction.indexes().to_vec();
    edit(&mut indexes)?;
    let changes_manifest = indexes != transaction.indexes();
    transaction.set_indexes(indexes);
    let steps = corpus.entries().iter().cloned().map(SegmentPlan::Keep).collect();
    Ok(Change { changes_manifest, ..Change::new(transaction, steps, corpus.games()) })
}

impl Corpus {
    /// Returns a row for each index on a condition, with its `name`, the number of `conditions` whose answers it stores,
    /// and its size in `bytes`.
    pub fn indexes(&self) -> Result<RecordBatch> {
        let bytes = |index: &ConditionIndex| {
            let name = index.attachment();
            let files = self.entries().iter().filter_map(|entry| entry.attachments.get(&name));
            files.map(|file| file.len as i64).sum()
        };
        let mut table = TableBuilder::new(&self.manifest().indexes);
        table.text("name", |index| Some(&index.name));
        table.count("conditions", |index| index.keys.len() as i64);
        table.count("bytes", bytes);
        table.finish()
    }
}
