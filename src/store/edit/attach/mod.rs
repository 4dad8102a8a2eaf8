//! This module adds the user's own columns to a corpus, and drops them.
//!
//! `source` checks the table and turns its cells into numbers. The rows may come in any order, so `rows` sorts them by
//! morsel, in a temporary file. Each morsel's rows are then merged into the attachments of its segment.

#![warn(missing_docs)]

mod error;
mod rows;
mod source;

use std::path::Path;

use arrow::array::RecordBatchReader;
use plyscan_engine::chess::{ColumnName, ColumnValues, Sidecars};
use plyscan_engine::language::{Quantity, Subtree};
use plyscan_engine::real::Real;

use self::error::AttachError;
use self::rows::{RowsByMorsel, SortedRows};
use self::source::NumberTable;
use super::change::{Change, SegmentPlan};
use crate::Result;
use crate::background::check_cancelled;
use crate::columns::UserColumn;
use crate::compile::indexes_reading;
use crate::corpus::{AttachedChange, ConditionIndex, Morsel, Transaction, column_attachment};

/// The most columns that a user can attach to one corpus.
const MOST_COLUMNS: usize = 64;

impl Change {
    /// Adds the columns of a Parquet or CSV file to the table `plies`. The file has `game_id`, `ply` and columns of numbers,
    /// of which `columns` may choose some. In a column that the corpus already has, only the given plies change.
    ///
    /// ```
    /// # use plyscan_store as plyscan;
    /// # let (folder, corpus) = plyscan::testing::compile_text("1. e4 e5 *", &Default::default());
    /// # let (path, file) = (corpus.path(), folder.path().join("model.csv"));
    /// use plyscan::{Change, Corpus, Query};
    ///
    /// std::fs::write(&file, "game_id,ply,surprise\n0,1,0.95\n0,2,0.1\n")?;
    /// Change::attach(path, &file, None)?.commit()?;
    /// assert_eq!(Corpus::open(path)?.count(&Query::parse("column(surprise) > 0.9")?)?, 1);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn attach(
        corpus: impl AsRef<Path>,
        file: impl AsRef<Path>,
        columns: Option<&[String]>,
    ) -> Result<Change> {
        attach(corpus.as_ref(), NumberTable::read(file.as_ref(), columns)?)
    }

    /// Does what [`attach`](Change::attach) does, with Arrow batches in place of a file.
    pub fn attach_rows(
        corpus: impl AsRef<Path>,
        rows: impl RecordBatchReader,
        columns: Option<&[String]>,
    ) -> Result<Change> {
        let schema = rows.schema();
        attach(
            corpus.as_ref(),
            NumberTable::new("the table", &schema, rows.map(|batch| Ok(batch?)), columns)?,
        )
    }

    /// Removes a column that [`attach`](Change::attach) has added.
    pub fn drop_column(corpus: impl AsRef<Path>, name: &str) -> Result<Change> {
        let (mut transaction, corpus) = Transaction::amend(corpus.as_ref())?;
        let name = corpus.user_column(name)?.name;
        if let Some(index) = indexes_on(&transaction, &[name])?.first() {
            return Err(AttachError::Indexed { column: name, index: index.name.clone() }.into());
        }
        transaction.remove_column(name);
        let mut entries = corpus.entries().to_vec();
        entries.iter_mut().for_each(|entry| _ = entry.attachments.remove(&column_attachment(name)));
        let steps = entries.into_iter().map(SegmentPlan::Keep).collect();
        Ok(Change { changes_manifest: true, ..Change::new(transaction, steps, corpus.games()) })
    }
}

fn indexes_on(transaction: &Transaction, names: &[ColumnName]) -> Result<Vec<ConditionIndex>> {
    let reads =
        |tree: Subtree<'_>| matches!(tree, Subtree::Quantity(Quantity::Column(name)) if names.contains(name));
    indexes_reading(transaction.indexes(), &reads)
}

/// Lists these columns in the corpus that a transaction writes, beside those that it has.
pub(super) fn adopt_columns(transaction: &mut Transaction, columns: &[UserColumn]) -> Result<()> {
    columns.iter().for_each(|&column| transaction.add_column(column));
    if transaction.columns().len() > MOST_COLUMNS {
        return Err(AttachError::TooManyColumns(MOST_COLUMNS).into());
    }
    Ok(())
}

fn attach(folder: &Path, mut table: NumberTable<'_>) -> Result<Change> {
    let (mut transaction, corpus) = Transaction::amend(folder)?;
    adopt_columns(&mut transaction, &table.columns)?;
    let names: Vec<ColumnName> = table.columns.iter().map(|column| column.name).collect();
    let outdated = indexes_on(&transaction, &names)?;
    let mut rows = RowsByMorsel::new(&corpus, names.len(), &transaction.staging())?;
    while let Some(batch) = table.next_batch()? {
        check_cancelled()?;
        rows.add(&batch, |fault| table.error(fault))?;
    }
    if table.rows == 0 {
        return Err(table.error(AttachError::NoRows));
    }

    let (mut entries, mut games) = (corpus.entries().to_vec(), 0);
    for (segment_index, entry) in entries.iter_mut().enumerate() {
        let morsels = rows.morsels_of(entry);
        if morsels.is_empty() {
            continue;
        }
        let (segment, staging) = (corpus.segment(segment_index)?, transaction.staging());
        let begin = |&name| AttachedChange::new(&segment, &column_attachment(name), &staging);
        let mut changes: Vec<_> = names.iter().map(begin).collect::<Result<_>>()?;
        for morsel in morsels {
            check_cancelled()?;
            let sorted = rows.take(&morsel)?;
            if let Some((index, ply)) = sorted.repeated() {
                return Err(table.error(AttachError::Repeated { game: morsel.id(index), ply }));
            }
            games += merge(&morsel, &sorted, &mut changes)?;
        }
        for (&name, change) in names.iter().zip(changes) {
            transaction.attach_chunks(entry, &column_attachment(name), change.finish()?)?;
        }
        outdated.iter().for_each(|index| _ = entry.attachments.remove(&index.attachment()));
    }
    let had = names.iter().filter(|name| corpus.user_column(name.as_str()).is_ok());
    let warning =
        |name| format!("the corpus has the column {name} already; the plies without a row keep their values");
    let (warnings, steps) =
        (had.map(warning).collect(), entries.into_iter().map(SegmentPlan::Keep).collect());
    Ok(Change { warnings, columns: names, changes_manifest: true, ..Change::new(transaction, steps, games) })
}

/// Writes the rows of a morsel into the changes of their columns, and returns the number of their games.
fn merge(
    morsel: &Morsel,
    rows: &SortedRows,
    changes: &mut [AttachedChange<'_, ColumnValues>],
) -> Result<u64> {
    let (morsel_moves, mut games) = (morsel.moves(Sidecars::NONE)?, 0);
    for of_game in rows.places.chunk_by(|a, b| a.index == b.index) {
        let index = usize::from(of_game[0].index);
        for (column, change) in changes.iter_mut().enumerate() {
            change.change((morsel.range().start + index) as u32, |old| {
                let mut values = old.map_or(Vec::new(), |ColumnValues(values)| values);
                values.resize(morsel_moves.positions(index), Real::UNKNOWN);
                of_game.iter().for_each(|place| values[usize::from(place.ply)] = rows.value(place, column));
                values.iter().any(|&value| value != Real::UNKNOWN).then_some(ColumnValues(values))
            })?;
        }
        games += 1;
    }
    Ok(games)
}
