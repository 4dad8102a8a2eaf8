//! This module copies a segment of version 2 or later without decoding its games, which is much quicker than rewriting
//! it.
//!
//! The copy has the same format version. Parts refer to games by their index in the segment, so new ids change only the
//! column `game_id` of the Parquet files.

use std::path::Path;
use std::sync::Arc;

use arrow::array::{AsArray, Int64Array};
use arrow::datatypes::Int64Type;
use parquet::arrow::arrow_writer::compute_leaves;
use parquet::column::writer::ColumnCloseResult;

use super::segment_file::SegmentFile;
use crate::columns::GameColumn;
use crate::corpus::format::manifest::{GAMES, PLIES, REJECTS, SEGMENT, SegmentEntry, file_path};
use crate::corpus::parquet::table_file::TableFile;
use crate::corpus::parquet::{append_row_group, finish_table, parquet_writer};
use crate::corpus::storage::sink::{Sink, Written};
use crate::corpus::{Reject, Segment};
use crate::{Error, Result};

/// The ways in which a copy differs from the original segment.
#[derive(Clone, Copy)]
pub struct CopyChanges {
    /// Whether the copy gets new ids, which follow those of the corpus that it joins.
    pub renumber: bool,
    pub keep_rejects: bool,
}

/// Writes the copy into `folder`, without its attachments. `entry` gives the copy's number, ids and count of rejects,
/// and is returned with its files. Parts refer to games by index, so even those that this release does not know stay
/// valid.
pub fn copy(segment: &Segment, folder: &Path, entry: SegmentEntry, lean: bool) -> Result<SegmentEntry> {
    let (number, old) = (entry.number, segment.entry());
    let shift = entry.first_game as i64 - old.first_game as i64;
    let mut file = SegmentFile::create(folder, SEGMENT, number)?;
    for (name, part) in segment.stored.parts.iter().filter(|(name, _)| !(lean && *name == PLIES)) {
        if !part.is_file {
            file.put_part(name, part.bytes.all()?, part.required)?;
            continue;
        }
        let mut sink = Sink::create(folder.join(file_path(name, number)))?;
        let written = match (name.as_str(), &segment.plies) {
            (GAMES, _) if shift != 0 => renumber(&segment.games, shift, sink)?,
            (PLIES, Some(plies)) if shift != 0 => renumber(plies, shift, sink)?,
            (REJECTS, _) if entry.rejects < old.rejects => {
                finish_table(parquet_writer(sink, Reject::schema())?.0)?
            }
            _ => {
                part.bytes.pieces().try_for_each(|piece| sink.put(&piece?))?;
                sink.finish()?
            }
        };
        file.add_file(name, written, part.required);
    }
    file.finish(entry)
}

/// Copies a Parquet file, and adds `shift` to `game_id`, its first column. The other columns are copied without
/// decoding.
fn renumber(table: &TableFile, shift: i64, sink: Sink) -> Result<Written> {
    let schema = table.schema()?;
    if table.require(&GameColumn::Id.field())? != 0 {
        return Err(table.file.damaged("game_id is not its first column"));
    }
    let (mut file, factory) = parquet_writer(sink, schema.clone())?;
    for (number, group) in table.metadata()?.metadata().row_groups().iter().enumerate() {
        let old_ids = table.read_ids(number)?.collect::<Result<Vec<_>>>()?;
        let appended = append_row_group(&mut file, |row_group| {
            let mut ids = factory.create_column_writers(number)?.swap_remove(0);
            for batch in old_ids {
                let new: Int64Array =
                    batch.column(0).as_primitive::<Int64Type>().unary(|id| id.wrapping_add(shift));
                compute_leaves(schema.field(0), &(Arc::new(new) as _))?
                    .iter()
                    .try_for_each(|leaf| ids.write(leaf))?;
            }
            ids.close()?.append_to_row_group(row_group)?;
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
            Ok(())
        });
        // The error is `Invalid` only if the writer has refused the metadata in the original's footer.
        appended.map_err(
            |error| if let Error::Invalid(what) = error { table.file.damaged(what) } else { error },
        )?;
    }
    finish_table(file)
}
