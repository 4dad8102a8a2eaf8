//! Joins corpora that were compiled apart, without their PGN.

use std::path::Path;
use std::sync::Arc;

use arrow::array::Int64Array;
use parquet::arrow::arrow_writer::compute_leaves;
use parquet::column::writer::ColumnCloseResult;
use rayon::prelude::*;

use super::manifest::{Part, SegmentEntry};
use super::parquet::parquet_writer;
use super::segment_writer::seal;
use super::sink::{Sink, Written};
use super::table_file::TableFile;
use super::{Corpus, Mode, Segment, Transaction, WhenLocked};
use crate::background::check_cancelled;
use crate::{Error, Result};

/// Copies the games of `corpora`, in order, into the corpus `output`. Ids count on from one to the next.
/// The result is lean if any of them is.
pub fn join(corpora: &[Corpus], output: impl AsRef<Path>, mode: Mode) -> Result<Corpus> {
    let output = output.as_ref();
    let lean = corpora.iter().any(|corpus| corpus.manifest().lean);
    let mut transaction = Transaction::begin(output, mode, lean, WhenLocked::Refuse)?;
    for segment in corpora.iter().flat_map(Corpus::segments) {
        let entry = SegmentEntry {
            number: transaction.take_number(),
            first_game: transaction.next_game().0,
            ..segment.entry().clone()
        };
        let copied = copy(segment, entry, &transaction.staging(), transaction.is_lean())?;
        check_cancelled()?;
        transaction.add_segment(copied);
    }
    transaction.commit(None)?;
    Corpus::open(output)
}

fn copy(segment: &Segment, entry: SegmentEntry, folder: &Path, lean: bool) -> Result<SegmentEntry> {
    let shift = entry.first_game as i64 - segment.entry().first_game as i64;
    let parts: Vec<_> = segment.files().filter(|&(part, _)| !(lean && part == Part::Plies)).collect();
    let files = parts.into_par_iter().map(|(part, file)| {
        let mut sink = Sink::create(folder.join(part.path(entry.number)))?;
        let written = match (part, &segment.plies) {
            (Part::Games, _) if shift != 0 => renumber(&segment.games, shift, sink)?,
            (Part::Plies, Some(plies)) if shift != 0 => renumber(plies, shift, sink)?,
            _ => sink.put(file.all::<u8>()?).and_then(|()| sink.finish())?,
        };
        Ok::<_, Error>((part, written))
    });
    let files = files.collect::<Result<_>>()?;
    seal(folder, entry, &files)
}

/// Rewrites `game_id`, the first column. The others are copied as they are encoded.
fn renumber(table: &TableFile, shift: i64, sink: Sink) -> Result<Written> {
    let schema = table.schema();
    let (mut file, factory) = parquet_writer(sink, schema.clone())?;
    for (number, group) in table.metadata()?.metadata().row_groups().iter().enumerate() {
        let mut ids = factory.create_column_writers(number)?.swap_remove(0);
        for batch in table.read_ids(number)? {
            let old = batch?.column(0).to_data();
            let new: Int64Array = Int64Array::from(old).unary(|id| id.wrapping_add(shift));
            compute_leaves(schema.field(0), &(Arc::new(new) as _))?
                .iter()
                .try_for_each(|leaf| ids.write(leaf))?;
        }
        let mut row_group = file.next_row_group()?;
        ids.close()?.append_to_row_group(&mut row_group)?;
        for column in &group.columns()[1..] {
            let closed = ColumnCloseResult {
                bytes_written: column.compressed_size() as u64,
                rows_written: group.num_rows() as u64,
                metadata: column.clone(),
                bloom_filter: None,
                column_index: None,
                offset_index: None,
            };
            row_group.append_column(&table.file, closed)?;
        }
        row_group.close()?;
    }
    file.into_inner()?.finish()
}
