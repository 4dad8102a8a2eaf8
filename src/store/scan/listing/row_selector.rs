//! This module decides which rows a search has, and in what order, before any of their columns are built.
//!
//! Building columns is expensive, and a sorted or sampled search lists few of its matches. So a [`RowSelector`] works
//! on small records: a [`FoundRow`] within a morsel, and a [`Hit`] for sorting across the corpus.

use std::cmp::Reverse;
use std::sync::{Mutex, PoisonError};

use plyscan_engine::bits::Bits;
use plyscan_engine::chess::Sidecars;
use plyscan_engine::language::{Expr, Number};
use twox_hash::XxHash3_64;

use super::hit::Hit;
use super::shortlist::{Hits, Quota, Shortlist};
use super::witness::{ShownBy, Witness};
use super::{FoundRow, ListedColumn, for_each_state};
use crate::Result;
use crate::background::check_cancelled;
use crate::corpus::Morsel;
use crate::scan::run::header_tester::header_sum;
use crate::scan::{Order, PlyMatcher, PlyRange, Scan, ScanOptions, Selection};

/// Where each ply can give a row, the games of a morsel are taken in groups of about this many plies.
const GROUP_PLIES: usize = 1 << 18;

#[derive(Clone, Copy, Debug)]
pub struct RowSample {
    pub rows: usize,
    pub seed: u64,
}

/// The settings that decide which rows the matching games give, and in what order.
#[derive(Clone, Debug, Default)]
pub struct RowOptions {
    pub order: Order,
    pub every_ply: bool,
    pub distinct: bool,
    pub sample: Option<RowSample>,
}

pub struct RowSelector {
    pub options: RowOptions,
    /// The finder of the ply that a row shows, or `None` if rows show no ply.
    witness: Option<Witness>,
    /// The number by which rows are ranked, if any. It comes with a matcher that computes it, unless the headers alone
    /// give it.
    number: Option<(Number, Option<PlyMatcher>)>,
}

impl RowSelector {
    /// Creates a selector. `shown` holds at the plies that show why a game matches.
    pub fn new(options: RowOptions, shown: Option<ShownBy>) -> RowSelector {
        let number = options.order.ranking.as_ref().map(|ranking| ranking.to_game_number());
        let shown = shown.or(options.every_ply.then_some(ShownBy::MainLine(Expr::Constant(true))));
        let witness = shown.map(Witness::new).or_else(|| Witness::from_number(number.as_ref()?));
        let number = number.map(|number| {
            let matcher = number
                .header_sum()
                .is_none()
                .then(|| PlyMatcher::from_number(&number, ScanOptions::default()));
            (number, matcher)
        });
        RowSelector { options, witness, number }
    }

    /// Returns whether choosing or sorting the rows needs their plies. If not, plies are looked for only in the games
    /// that are listed.
    pub fn needs_plies(&self) -> bool {
        let RowOptions { order, every_ply, distinct, .. } = &self.options;
        *every_ply || *distinct || order.columns.iter().any(|by| by.column.is_of_ply())
    }

    /// Fills in the line and the ply of each row. The rows must be of different games, in ascending order.
    pub fn add_plies(&self, morsel: &Morsel, rows: &mut [FoundRow]) -> Result<()> {
        if let Some(witness) = self.witness.as_ref().filter(|_| !rows.is_empty()) {
            let plies =
                witness.picked(morsel, &Bits::with_ones(morsel.len(), rows.iter().map(|row| row.index)))?;
            rows.iter_mut().zip(plies).for_each(|(row, picked)| (row.line, row.ply) = picked);
        }
        Ok(())
    }

    /// Divides the games into groups whose rows fit in memory together, however long the games are.
    pub fn groups(&self, morsel: &Morsel, games: Bits) -> Result<Vec<Bits>> {
        if !self.options.every_ply || !games.any() {
            return Ok(vec![games]);
        }
        let (trees, has_lines) =
            (morsel.trees(Sidecars::NONE)?, matches!(self.witness, Some(Witness::AnyLine { .. })));
        let (mut groups, mut group, mut plies) = (Vec::new(), Bits::zeros(morsel.len()), 0);
        for index in games.iter() {
            if plies >= GROUP_PLIES {
                groups.push(std::mem::replace(&mut group, Bits::zeros(morsel.len())));
                plies = 0;
            }
            group.set(index, true);
            plies += if has_lines { trees.get(index)?.nodes() } else { trees.moves.positions(index) };
        }
        groups.push(group);
        Ok(groups)
    }

    /// Returns the rows of `games` with their sort values, in corpus order.
    pub fn rows(&self, morsel: &Morsel, games: &Bits) -> Result<Vec<FoundRow>> {
        let mut rows = Vec::new();
        match &self.witness {
            _ if !games.any() => return Ok(rows),
            Some(witness) if self.options.every_ply => {
                for PlyRange { index, line, plies } in witness.ranges_of_each_game(morsel, games)? {
                    rows.extend(plies.map(|ply| FoundRow { index, line, ply: Some(ply), sort_value: None }));
                }
            }
            _ => {
                rows.extend(games.iter().map(FoundRow::of_game));
                if self.needs_plies() {
                    self.add_plies(morsel, &mut rows)?;
                }
            }
        }
        let mut values = vec![None; morsel.len()];
        match &self.number {
            Some((_, Some(matcher))) => {
                matcher.trace_morsel(morsel, games, |index, _, trace| values[index] = trace.number_at(0))?
            }
            Some((number, None)) => {
                let sum = header_sum(&number.header_sum().unwrap_or_default(), morsel)?;
                games.iter().for_each(|index| values[index] = sum(index).map(|sum| sum + number.constant));
            }
            None => {}
        }
        rows.iter_mut().for_each(|row| row.sort_value = values[row.index]);
        Ok(rows)
    }

    /// Returns the [`Hit::hash`] of each row.
    pub fn hashes(&self, morsel: &Morsel, rows: &[FoundRow]) -> Result<Vec<u64>> {
        let seed = self.options.sample.map_or(0, |sample| sample.seed);
        let hash = |numbers: &[u64]| XxHash3_64::oneshot_with_seed(seed, bytemuck::cast_slice(numbers));
        if !self.options.distinct {
            let node = |row: &FoundRow| u64::from(row.line.0) << 32 | row.ply.unwrap_or(0) as u64;
            let place =
                |row: &FoundRow| [morsel.id(row.index).0, if self.options.every_ply { node(row) } else { 0 }];
            return Ok(rows.iter().map(|row| hash(&place(row))).collect());
        }
        let mut hashes = Vec::with_capacity(rows.len());
        for_each_state(morsel, rows, |_, state| {
            let ([a, b, c, d], en_passant) =
                (state.planes.0, state.en_passant().map_or(0, |square| square as u64));
            hashes.push(hash(&[
                a,
                b,
                c,
                d,
                state.castling.0,
                2 * en_passant + u64::from(state.turn.is_white()),
            ]));
        })?;
        Ok(hashes)
    }

    /// Runs the whole scan, and returns its first `limit` rows in the order of the listing. `memory_limit` is in bytes.
    pub fn sorted_hits(&self, scan: &Scan, limit: usize, memory_limit: usize) -> Result<Hits> {
        let RowOptions { order, distinct, sample, .. } = &self.options;
        let quota = Quota { distinct: *distinct, sample: sample.map(|sample| sample.rows), limit };
        let shortlist = Mutex::new(Shortlist::new(quota, memory_limit));
        let sort_columns: Vec<ListedColumn> = order.columns.iter().map(|by| by.column).collect();
        let of_morsel = |Selection { morsel, games, .. }| {
            for games in self.groups(&morsel, games)? {
                let rows = self.rows(&morsel, &games)?;
                for rows in ListedColumn::portions(&sort_columns, &morsel, &rows)? {
                    check_cancelled()?;
                    let mut hits = self.hits(&morsel, rows)?;
                    quota.cut(&mut hits);
                    shortlist.lock().unwrap_or_else(PoisonError::into_inner).add(hits)?;
                }
            }
            Ok(())
        };
        scan.fold(of_morsel, |(), ()| ())?;
        shortlist.into_inner().unwrap_or_else(PoisonError::into_inner).finish()
    }

    fn hits(&self, morsel: &Morsel, rows: &[FoundRow]) -> Result<Vec<Hit>> {
        let (keys, hashes) = (self.options.order.keys(morsel, rows)?, self.hashes(morsel, rows)?);
        let hit = |((row, key), hash): ((&FoundRow, _), _)| Hit {
            number: Reverse(row.sort_value),
            key,
            id: morsel.id(row.index),
            line: row.line,
            ply: row.ply.map(|ply| ply as u16),
            hash,
        };
        Ok(rows.iter().zip(keys).zip(hashes).map(hit).collect())
    }

    /// Gives the value of the column `sort_value`.
    pub fn sort_value(&self, hit: &Hit) -> Option<i64> {
        Some(self.options.order.ranking.as_ref()?.shown_value(hit.number.0?))
    }
}
