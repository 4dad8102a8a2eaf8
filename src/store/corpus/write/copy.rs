//! Copies a segment of version 2 or later without decoding its games, which is much quicker than rewriting it.
//!
//! The copy has the same format version. Parts refer to games by their index in the segment, so new ids change only the
//! column `game_id` of the Parquet files.

use std::path::Path;
use std::sync::Arc;

use arrow::array::Int64Array;
use parquet::arrow::arrow_writer::compute_leaves;
use parquet::column::writer::ColumnCloseResult;

use super::segment_file::SegmentFile;
use crate::Result;
use crate::columns::{GameColumn, from_parquet};
use crate::corpus::format::manifest::{GAMES, PLIES, REJECTS, SegmentEntry, file_path};
use crate::corpus::parquet::parquet_writer;
use crate::corpus::parquet::table_file::TableFile;
use crate::corpus::storage::sink::{Sink, Written};
use crate::corpus::{Reject, Segment};

/// The ways in which a copy differs from the original segment.
#[derive(Clone, Copy)]
pub struct CopyChanges {
    /// Whether the copy gets new ids, which follow those of the corpus that it joins.
    pub renumber: bool,
    pub keep_rejects: bool,
}

pub struct CopyTarget<'a> {
    pub folder: &'a Path,
    pub number: u32,
    pub first_game: u64,
    pub lean: bool,
}

/// Writes the copy, and returns its entry for the manifest. Parts refer to games by index, so even the parts that this
/// release does not know stay valid.
pub fn copy(segment: &Segment, target: &CopyTarget<'_>, keep_rejects: bool) -> Result<SegmentEntry> {
    let (&CopyTarget { folder, number, first_game, lean }, old) = (target, segment.entry());
    let shift = first_game as i64 - old.first_game as i64;
    let mut file = SegmentFile::create(folder, number)?;
    for (name, part) in segment.stored.parts.iter().filter(|(name, _)| !(lean && *name == PLIES)) {
        if !part.is_file {
            file.put_part(name, part.bytes.all()?, part.required)?;
            continue;
        }
        let mut sink = Sink::create(folder.join(file_path(name, number)))?;
        let written = match (name.as_str(), &segment.plies) {
            (GAMES, _) if shift != 0 => renumber(&segment.games, shift, sink)?,
            (PLIES, Some(plies)) if shift != 0 => renumber(plies, shift, sink)?,
            (REJECTS, _) if !keep_rejects => {
                parquet_writer(sink, Reject::schema())?.0.into_inner().map_err(from_parquet)?.finish()?
            }
            _ => sink.put(part.bytes.all::<u8>()?).and_then(|()| sink.finish())?,
        };
        file.add_file(name, written, part.required);
    }
    file.finish(SegmentEntry {
        number,
        first_game,
        end_game: first_game + (old.end_game - old.first_game),
        rejects: if keep_rejects { old.rejects } else { 0 },
        ..old.clone()
    })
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
        let mut ids = factory.create_column_writers(number).map_err(from_parquet)?.swap_remove(0);
        for batch in table.read_ids(number)? {
            let old = batch?.column(0).to_data();
            let new: Int64Array = Int64Array::from(old).unary(|id| id.wrapping_add(shift));
            compute_leaves(schema.field(0), &(Arc::new(new) as _))
                .map_err(from_parquet)?
                .iter()
                .try_for_each(|leaf| ids.write(leaf))
                .map_err(from_parquet)?;
        }
        let mut row_group = file.next_row_group().map_err(from_parquet)?;
        ids.close().map_err(from_parquet)?.append_to_row_group(&mut row_group).map_err(from_parquet)?;
        for column in &group.columns()[1..] {
            let closed = ColumnCloseResult {
                bytes_written: column.compressed_size() as u64,
                rows_written: group.num_rows() as u64,
                metadata: column.clone(),
                bloom_filter: None,
                column_index: None,
                offset_index: None,
            };
            row_group.append_column(&table.file, closed).map_err(from_parquet)?;
        }
        row_group.close().map_err(from_parquet)?;
    }
    file.into_inner().map_err(from_parquet)?.finish()
}
