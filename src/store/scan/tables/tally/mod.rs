//! This module finds the rows of a morsel that are equal in some columns, and keeps the first of them with their count.
//!
//! An aggregate then builds and groups thousands of rows in place of hundreds of thousands. Rows are compared by integer
//! keys (`keys`), and no value is made here: the rows that stay are ordinary rows of the table, in their usual order.
//! The counts always add up to the number of rows, but equal rows may stay apart, so the reader must still group them.

mod games;
mod keys;
mod material_keys;
mod numbering;
mod runs;
mod san_keys;

use std::iter;
use std::sync::Arc;

use arrow::array::{Int64Array, RecordBatch};
use arrow::datatypes::SchemaRef;

pub use self::games::{GameTally, MOST_MORSELS};
pub use self::keys::can_tally;
use self::keys::{MAX_DISTINCT, RowKeys};
use self::runs::Runs;
use crate::Result;
use crate::columns::{Batches, Column, GameColumn};
use crate::corpus::Morsel;
use crate::scan::PlyRange;

/// The number of rows whose keys are made at a time, which is few enough to stay in the cache. A chunk is longer where
/// that keeps a game whole.
const CHUNK_ROWS: usize = 1024;
/// The number of distinct rows from which a tally ends if few rows have been equal.
const TRIAL_DISTINCT: usize = 1 << 14;

/// The rows of `plies` that stand for all those of a morsel.
#[derive(Default)]
pub struct Tally {
    /// The rows, ordered by game and then by ply.
    pub ranges: Vec<PlyRange>,
    /// For each row, this holds the number of rows that it stands for. A row past the end stands only for itself.
    pub counts: Vec<u32>,
}

impl Tally {
    /// Tallies the rows of `ranges`, which are ordered by game and then by ply.
    pub fn new(morsel: &Morsel, columns: &[Column], ranges: &[PlyRange]) -> Result<Tally> {
        let Some(Runs { first_rows, lengths }) = Runs::find(morsel, columns, ranges)? else {
            return Tally::of_rows(morsel, columns, ranges, &mut iter::repeat(1));
        };
        // The rows of different games differ, so there is little to merge.
        if columns.iter().any(|column| column.game_column() == Some(GameColumn::Id)) {
            return Ok(Tally { ranges: first_rows, counts: lengths });
        }
        let mut lengths = lengths.into_iter();
        let mut tally = Tally::of_rows(morsel, columns, &first_rows, &mut lengths)?;
        tally.counts.extend(lengths);
        Ok(tally)
    }

    /// Tallies rows, each of which stands for the next number of `weights`. If it stops early, the remaining rows have no
    /// counts, and their weights are not taken.
    fn of_rows(
        morsel: &Morsel,
        columns: &[Column],
        mut ranges: &[PlyRange],
        weights: &mut impl Iterator<Item = u32>,
    ) -> Result<Tally> {
        let rows = ranges.iter().map(|range| range.plies.len()).sum();
        let mut keys = RowKeys::new(morsel, columns, ranges, rows)?;
        let (mut tally, mut tallied_rows) = (Tally::default(), 0);
        while !ranges.is_empty() && tally.is_worth_continuing(tallied_rows) {
            let chunk;
            (chunk, ranges) = ranges.split_at(chunk_len(ranges));
            let numbers = keys.number_rows(chunk)?;
            tally.add(chunk, numbers, weights);
            tallied_rows += numbers.len();
        }
        tally.ranges.extend_from_slice(ranges);
        Ok(tally)
    }

    fn is_worth_continuing(&self, tallied_rows: usize) -> bool {
        let distinct = self.counts.len();
        distinct < TRIAL_DISTINCT || (distinct < MAX_DISTINCT && 4 * distinct < 3 * tallied_rows)
    }

    /// Counts the rows of a chunk. Equal rows have the same number, and a new row has the next unused one.
    fn add(&mut self, chunk: &[PlyRange], numbers: &[u64], weights: &mut impl Iterator<Item = u32>) {
        let (mut range, mut rows_before) = (0, 0);
        for (row, (&number, weight)) in numbers.iter().zip(weights).enumerate() {
            if let Some(count) = self.counts.get_mut(number as usize) {
                *count += weight;
                continue;
            }
            while row >= rows_before + chunk[range].plies.len() {
                rows_before += chunk[range].plies.len();
                range += 1;
            }
            self.counts.push(weight);
            self.keep(chunk[range].index, chunk[range].plies.start + row - rows_before);
        }
    }

    fn keep(&mut self, index: usize, ply: usize) {
        match self.ranges.last_mut() {
            Some(last) if last.index == index && last.plies.end == ply => last.plies.end += 1,
            _ => self.ranges.push(PlyRange::on_main_line(index, ply..ply + 1)),
        }
    }
}

/// Returns the number of ranges in the next chunk.
fn chunk_len(ranges: &[PlyRange]) -> usize {
    let (mut len, mut rows) = (0, 0);
    while let Some(range) = ranges.get(len)
        && (rows < CHUNK_ROWS || range.index == ranges[len - 1].index)
    {
        rows += range.plies.len();
        len += 1;
    }
    len
}

/// Appends the counts of a tally to the batches of its rows, as the last column of `schema`.
pub fn with_counts(batches: Batches, counts: Vec<u32>, schema: SchemaRef) -> Batches {
    let mut counts = counts.into_iter().map(i64::from).chain(iter::repeat(1));
    Box::new(batches.map(move |batch| {
        let (_, mut arrays, rows) = batch?.into_parts();
        arrays.push(Arc::new(Int64Array::from(counts.by_ref().take(rows).collect::<Vec<_>>())));
        Ok(RecordBatch::try_new(schema.clone(), arrays)?)
    }))
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use arrow::array::AsArray;
    use arrow::datatypes::Int64Type;
    use plyscan_engine::language::Query;
    use plyscan_engine::testing::{random_games, rng};

    use super::*;
    use crate::columns::TableKind;
    use crate::corpus::{Corpus, MORSEL_GAMES};
    use crate::output::for_each_row;
    use crate::scan::{EqualRows, TableScan};
    use crate::testing::{compile_games, without_indexes};

    /// Returns how often each row occurs, and the number of rows that the scan gave.
    fn count(
        corpus: &Corpus,
        kind: TableKind,
        names: &str,
        query: &str,
        equal_rows: EqualRows,
    ) -> (BTreeMap<String, i64>, usize) {
        let columns: Vec<Column> = names.split(',').map(|name| kind.column(name).unwrap()).collect();
        let (width, filter) = (columns.len(), Query::parse(query).unwrap().into_ply_expr());
        let table = TableScan::new(corpus, kind, columns, filter).with_equal_rows(equal_rows);
        let selections = table.scan.morsels().into_iter().map(|morsel| table.scan.select(morsel).unwrap());
        let (mut counts, mut rows) = (BTreeMap::new(), 0);
        for batch in table.batches(selections.collect(), None).unwrap().map(Result::unwrap) {
            let weights =
                batch.columns().get(width).map(|weights| weights.as_primitive::<Int64Type>().values());
            let mut weights = weights.into_iter().flatten();
            for_each_row(&batch, |cells| {
                *counts.entry(cells[..width].join("|")).or_default() += weights.next().unwrap_or(&1);
                Ok(())
            })
            .unwrap();
            rows += batch.num_rows();
        }
        (counts, rows)
    }

    fn check(corpus: &Corpus, kind: TableKind, names: &str, query: &str) {
        let [(plain, all_rows), (tallied, rows)] = [EqualRows::Repeated, EqualRows::Counted]
            .map(|equal_rows| count(corpus, kind, names, query, equal_rows));
        assert!(plain == tallied && rows < all_rows, "{names} where {query}");
    }

    #[test]
    fn a_tally_counts_the_san_of_random_moves_as_they_are_written() {
        let (_folder, corpus) = compile_games(&random_games(&mut rng(11), 600));
        let (_other_folder, unindexed) = without_indexes(&corpus);
        for corpus in [&corpus, &unindexed] {
            for query in ["min_ply(0)", "capture_made or in_check"] {
                check(corpus, TableKind::Plies, "san", query);
            }
        }
    }

    #[test]
    fn a_tally_of_games_spans_morsels() {
        let mut games = random_games(&mut rng(12), 97);
        games.iter_mut().for_each(|game| game.words.truncate(2));
        let mut games: Vec<_> = games.iter().cycle().take(2 * MORSEL_GAMES + 5).cloned().collect();
        for (number, game) in games.iter_mut().enumerate() {
            game.tags.set("White", &format!("Player {}", number % 97 + number / 3000));
        }
        let (_folder, corpus) = compile_games(&games);
        for names in ["white", "white_elo,year", "result,white,black_elo,eco,date"] {
            for query in ["min_ply(0)", "result(W)"] {
                check(&corpus, TableKind::Games, names, query);
            }
        }
    }
}
