//! This module builds Arrow batches of the tables `plies`, `moves` and `nodes` for ranges of plies in one morsel.
//!
//! The tables are not stored, so their columns are rebuilt by replaying the move words. Columns that come from `games` are
//! read once for each game and repeated for its rows. A batch is cut both by its number of rows and by the bytes that
//! it repeats.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::sync::Arc;

use arrow::array::{ArrayRef, RecordBatch, RecordBatchOptions, UInt32Array, UInt32Builder};
use arrow::compute::{concat, take};
use arrow::datatypes::SchemaRef;
use plyscan_engine::chess::{
    GameTree, LineCursor, LineId, Sidecar, Sidecars, Tags, VariationNotes, Variations,
};
use plyscan_engine::cpu::VectorLevel;
use shakmaty::Color;

use super::column_builder::{ClockRules, ColumnBuilder, looks_before_move, moves_for, sidecars_for, span};
use crate::Result;
use crate::columns::{BATCH_BYTES, BATCH_ROWS, Column, PlyRows, Texts, row_bytes};
use crate::corpus::Morsel;
use crate::scan::PlyRange;

/// An iterator over the rows of some ranges of one morsel, a batch at a time.
pub struct PlyBatches {
    morsel: Morsel,
    /// The ranges that are in no batch yet, ordered by game, line and ply.
    ranges: VecDeque<PlyRange>,
    /// The indices in the morsel of the ranges' games, in ascending order.
    indices: Vec<usize>,
    /// By the index in the morsel, this holds each of those games' offset in `indices` and in `game_columns`.
    offsets: Vec<usize>,
    columns: Arc<[Column]>,
    schema: SchemaRef,
    /// For each column that repeats one of `games`, this holds its values at `indices`, and `None` for the other
    /// columns. A column about the mover has all of White's values, followed by all of Black's.
    game_columns: Vec<Option<ArrayRef>>,
    /// The tags of the games with clocks, by rising index, if `time_spent` is asked for.
    timed: Vec<(usize, Tags)>,
    /// The variations of the games that have a range outside their main line, by rising index.
    branched: Vec<BranchedGame>,
    /// For each column, this holds the texts that its builder keeps from batch to batch.
    texts: Vec<Texts>,
}

struct BranchedGame {
    index: usize,
    variations: Variations,
    notes: Vec<VariationNotes>,
}

impl Iterator for PlyBatches {
    type Item = Result<RecordBatch>;

    fn next(&mut self) -> Option<Result<RecordBatch>> {
        let (mut taken, mut rows, mut bytes) = (0, 0, 0);
        let repeats_games = self.game_columns.iter().any(Option::is_some);
        while rows < BATCH_ROWS
            && bytes < BATCH_BYTES
            && let Some(range) = self.ranges.get(taken)
        {
            let mut len = range.plies.len();
            if repeats_games {
                let width = self.width(range.index);
                len = len.min(BATCH_BYTES.div_ceil(width.max(1)));
                bytes += len * width;
                self.split(taken, len);
            }
            rows += len;
            taken += 1;
        }
        let taken: Vec<PlyRange> = self.ranges.drain(..taken).collect();
        (rows > 0).then(|| self.batch(&taken, rows))
    }
}

impl PlyBatches {
    pub fn new(
        morsel: Morsel,
        ranges: VecDeque<PlyRange>,
        columns: Arc<[Column]>,
        schema: SchemaRef,
    ) -> Result<PlyBatches> {
        let mut indices: Vec<usize> = ranges.iter().map(|range| range.index).collect();
        indices.dedup();
        let mut offsets = vec![0; morsel.len()];
        indices.iter().enumerate().for_each(|(offset, &index)| offsets[index] = offset);
        let values = |&column: &Column| -> Result<Option<ArrayRef>> {
            let Column::Mover(column) = column else {
                return column.game_column().map(|column| morsel.array(column, &indices)).transpose();
            };
            let [white, black] =
                Color::ALL.map(|color| morsel.array(column.game_column_for(color), &indices));
            Ok(Some(concat(&[&white?, &black?])?))
        };
        let game_columns = columns.iter().map(values).collect::<Result<_>>()?;
        let branched = branched_games(&morsel, &ranges, sidecars_for(&columns))?;
        let timed = if columns.contains(&Column::TimeSpent) {
            timed_games(&morsel, &indices, &branched)?
        } else {
            Vec::new()
        };
        let texts = columns.iter().map(|_| Texts::default()).collect();
        Ok(PlyBatches {
            morsel,
            ranges,
            indices,
            offsets,
            columns,
            schema,
            game_columns,
            timed,
            branched,
            texts,
        })
    }

    /// Returns the number of bytes that each row of the game at `index` repeats from `games`.
    fn width(&self, index: usize) -> usize {
        let widest = |values: &ArrayRef| {
            let offsets = (self.offsets[index]..values.len()).step_by(self.indices.len());
            offsets.map(|offset| row_bytes(values, offset)).max()
        };
        self.game_columns.iter().flatten().filter_map(widest).sum()
    }

    /// Cuts one of the waiting ranges after `len` plies. The rest, if there is any, becomes the next range.
    fn split(&mut self, offset: usize, len: usize) {
        let PlyRange { index, line, plies } = self.ranges[offset].clone();
        if plies.len() > len {
            self.ranges[offset].plies.end = plies.start + len;
            self.ranges.insert(offset + 1, PlyRange { index, line, plies: plies.start + len..plies.end });
        }
    }

    fn batch(&mut self, ranges: &[PlyRange], rows: usize) -> Result<RecordBatch> {
        let mut builders: Vec<_> =
            self.columns.iter().map(|&column| ColumnBuilder::new(column, rows)).collect();
        if builders.iter().any(Option::is_some) {
            VectorLevel::best().run(
                #[inline(always)]
                || self.replay(ranges, &mut builders),
            )?;
        }
        let mut games = Vec::new();
        if self.game_columns.iter().any(Option::is_some) {
            for range in ranges {
                let game = self.offsets[range.index];
                games.resize(games.len() + range.plies.len(), game as u32);
            }
        }
        let games = UInt32Array::from(games);
        let has_mover = self.columns.iter().any(|column| matches!(column, Column::Mover(_)));
        let movers = if has_mover { self.movers(ranges)? } else { UInt32Array::new_null(0) };
        let mut arrays: Vec<ArrayRef> = Vec::new();
        for (offset, builder) in builders.into_iter().enumerate() {
            let rows = if matches!(self.columns[offset], Column::Mover(_)) { &movers } else { &games };
            arrays.extend(builder.map(|builder| builder.finish(&mut self.texts[offset])).transpose()?);
            arrays.extend(
                self.game_columns[offset].as_ref().map(|values| take(values, rows, None)).transpose()?,
            );
        }
        let options = RecordBatchOptions::new().with_row_count(Some(rows));
        Ok(RecordBatch::try_new_with_options(self.schema.clone(), arrays, &options)?)
    }

    /// Returns, for each row, the offset of its mover's value in an array of `game_columns`. It is NULL at ply 0, which has
    /// no mover.
    fn movers(&self, ranges: &[PlyRange]) -> Result<UInt32Array> {
        let (morsel_moves, mut offsets) = (self.morsel.moves(Sidecars::NONE)?, UInt32Builder::new());
        for PlyRange { index, plies, .. } in ranges {
            let (moves, of_white) = (morsel_moves.get(*index)?, self.offsets[*index]);
            let offset = |ply| moves.turn_at(ply).fold_wb(of_white + self.indices.len(), of_white) as u32;
            offsets.extend(plies.clone().map(|ply| (ply > 0).then(|| offset(ply))));
        }
        Ok(offsets.finish())
    }

    #[inline(always)]
    fn replay(&self, ranges: &[PlyRange], builders: &mut [Option<ColumnBuilder>]) -> Result<()> {
        let morsel_moves = moves_for(&self.morsel, &self.columns)?;
        let (mut buffer, mut earlier_buffer, mut earlier) = (Vec::new(), Vec::new(), Vec::new());
        let looks_before = self.columns.iter().copied().any(looks_before_move);
        for of_game in ranges.chunk_by(|a, b| a.index == b.index) {
            let index = of_game[0].index;
            let (id, main) = (self.morsel.id(index), morsel_moves.get(index)?);
            let timed = self.timed.binary_search_by_key(&index, |&(index, _)| index);
            let tags = timed.ok().map(|found| &self.timed[found].1);
            let clock_rules = ClockRules { tags, elapsed: morsel_moves.elapsed(index)? };
            let (on_main_line, in_variations) = PlyRange::split_off_variations(of_game);
            if !on_main_line.is_empty() {
                let mut rows = PlyRows::new(id, main, span(on_main_line), &mut buffer);
                if looks_before {
                    let shifted = |range: &PlyRange| {
                        PlyRange::on_main_line(index, range.plies.start - 1..range.plies.end - 1)
                    };
                    earlier.clear();
                    earlier.extend(on_main_line.iter().map(shifted));
                }
                let mut earlier_rows =
                    looks_before.then(|| PlyRows::new(id, main, span(&earlier), &mut earlier_buffer));
                for (builder, &column) in builders.iter_mut().zip(self.columns.iter()) {
                    let Some(builder) = builder else { continue };
                    let (rows, ranges) = match &mut earlier_rows {
                        Some(earlier_rows) if looks_before_move(column) => (earlier_rows, &earlier[..]),
                        _ => (&mut rows, on_main_line),
                    };
                    builder.append(rows, ranges, clock_rules, &Variations::NONE);
                }
            }
            if let Ok(found) = self.branched.binary_search_by_key(&index, |game| game.index) {
                let BranchedGame { variations, notes, .. } = &self.branched[found];
                let tree = GameTree {
                    main,
                    elapsed: clock_rules.elapsed,
                    variations: Cow::Borrowed(variations),
                    notes: Cow::Borrowed(notes),
                };
                self.replay_variations(&tree, in_variations, tags, builders);
            }
        }
        Ok(())
    }

    /// Appends the rows of ranges that lie in the variations of one game. Unless a column needs the whole line, each
    /// is replayed from just before its first row.
    fn replay_variations(
        &self,
        tree: &GameTree<'_>,
        ranges: &[PlyRange],
        tags: Option<&Tags>,
        builders: &mut [Option<ColumnBuilder>],
    ) {
        /// A row reads the move that leads to it, and the evaluation after the move before that.
        const PLIES_BEFORE_ROW: usize = 2;
        let needs_whole_line = self.columns.iter().any(|column| match column {
            Column::Move(column) => column.follows_pieces(),
            _ => *column == Column::TimeSpent,
        });
        let (mut cursor, mut buffer, mut shifted) = (LineCursor::new(tree), Vec::new(), Vec::new());
        for of_line in ranges.chunk_by(|a, b| a.line == b.line) {
            let PlyRange { index, line, ref plies } = of_line[0];
            let first_ply = if needs_whole_line { 0 } else { plies.start.saturating_sub(PLIES_BEFORE_ROW) };
            shifted.clear();
            shifted.extend(of_line.iter().map(|range| PlyRange {
                index,
                line,
                plies: range.plies.start - first_ply..range.plies.end - first_ply,
            }));
            cursor.go_to(line);
            let elapsed = if needs_whole_line { cursor.elapsed().to_vec() } else { Vec::new() };
            let mut rows = PlyRows::new(
                self.morsel.id(index),
                cursor.moves_from(first_ply),
                span(&shifted),
                &mut buffer,
            );
            for builder in builders.iter_mut().flatten() {
                builder.append(&mut rows, &shifted, ClockRules { tags, elapsed: &elapsed }, &tree.variations);
            }
        }
    }
}

/// Reads the variations of the games that have a range in one, with these sidecars.
fn branched_games(
    morsel: &Morsel,
    ranges: &VecDeque<PlyRange>,
    sidecars: Sidecars,
) -> Result<Vec<BranchedGame>> {
    let mut indices: Vec<usize> =
        ranges.iter().filter(|range| range.line != LineId::MAIN).map(|range| range.index).collect();
    indices.dedup();
    if indices.is_empty() {
        return Ok(Vec::new());
    }
    let trees = morsel.trees(sidecars)?;
    let read = |index| {
        let GameTree { variations, notes, .. } = trees.get(index)?;
        Ok(BranchedGame { index, variations: variations.into_owned(), notes: notes.into_owned() })
    };
    indices.into_iter().map(read).collect()
}

/// Returns the index and the tags of each of these games that has clocks, or may have some in a variation.
fn timed_games(morsel: &Morsel, indices: &[usize], branched: &[BranchedGame]) -> Result<Vec<(usize, Tags)>> {
    let (morsel_moves, mut timed) = (morsel.moves(Sidecar::Clocks.into())?, Vec::new());
    for &index in indices {
        if !morsel_moves.get(index)?.clocks.is_empty()
            || branched.binary_search_by_key(&index, |game| game.index).is_ok()
        {
            timed.push(index);
        }
    }
    Ok(timed.iter().copied().zip(morsel.tags(&timed)?).collect())
}
