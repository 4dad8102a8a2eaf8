//! Decides which rows a search has, and in what order, before any is spelled out.

use std::cmp::Reverse;
use std::sync::Mutex;

use foldhash::HashSet;
use rayon::prelude::*;
use twox_hash::XxHash3_64;

use super::header_tests::header_sum;
use super::listing::FoundRow;
use super::witness::Witness;
use super::{Order, Scan, ScanOptions, Selection, Tracer};
use crate::Result;
use crate::chess::{GameId, Sidecars};
use crate::corpus::Morsel;
use crate::kernel::Bits;
use crate::language::{Expr, Number};

#[derive(Clone, Copy, Debug)]
pub struct RowSample {
    pub rows: usize,
    pub seed: u64,
}

/// Which rows the games that match give.
#[derive(Clone, Debug, Default)]
pub struct Choice {
    pub order: Order,
    pub every_ply: bool,
    pub distinct: bool,
    pub sample: Option<RowSample>,
}

/// A row. Its fields are in the order by which rows are sorted: unknown numbers are last, and equals go by their ids.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Hit {
    pub number: Reverse<Option<i64>>,
    key: Box<[u8]>,
    pub id: GameId,
    /// `None` also while it has not been looked for.
    pub ply: Option<u16>,
    /// A hash of its position if rows are distinct, and else of the row. A sample has the rows with the least.
    lot: u64,
}

pub struct Chooser {
    pub choice: Choice,
    witness: Option<Witness>,
    /// With its tracer, unless the headers give it.
    number: Option<(Number, Option<Tracer>)>,
}

impl Chooser {
    /// `shown` are the plies that show why a game matches.
    pub fn new(choice: Choice, shown: Option<Expr>) -> Chooser {
        let number = choice.order.ranking.as_ref().map(|ranking| ranking.of_games());
        let shown = shown.or(choice.every_ply.then_some(Expr::Constant(true)));
        let witness = shown.map(Witness::first_of).or_else(|| Witness::of_number(number.as_ref()?));
        let number = number.map(|number| {
            let tracer =
                number.header_sum().is_none().then(|| Tracer::of_number(&number, ScanOptions::default()));
            (number, tracer)
        });
        Chooser { choice, witness, number }
    }

    /// Otherwise they are looked for only in the games that are listed.
    pub fn needs_plies(&self) -> bool {
        let Choice { order, every_ply, distinct, .. } = &self.choice;
        *every_ply || *distinct || order.columns.iter().any(|by| by.column.is_of_ply())
    }

    /// For rows of different games that have none yet.
    pub fn add_plies(&self, morsel: &Morsel, rows: &mut [FoundRow]) -> Result<()> {
        if let Some(witness) = self.witness.as_ref().filter(|_| !rows.is_empty()) {
            let plies =
                witness.plies(morsel, &Bits::with_ones(morsel.len(), rows.iter().map(|row| row.index)))?;
            rows.iter_mut().zip(plies).for_each(|(row, ply)| row.ply = ply);
        }
        Ok(())
    }

    /// In the order of the corpus.
    pub fn rows(&self, Selection { morsel, games, .. }: &Selection) -> Result<Vec<FoundRow>> {
        let mut rows = Vec::new();
        match &self.witness {
            _ if !games.any() => return Ok(rows),
            Some(witness) if self.choice.every_ply => {
                witness.for_each_ply(morsel, games, |index, ply| {
                    rows.push(FoundRow { index, ply: Some(ply), sort_value: None })
                })?;
            }
            _ => {
                rows.extend(games.iter().map(|index| FoundRow { index, ply: None, sort_value: None }));
                if self.needs_plies() {
                    self.add_plies(morsel, &mut rows)?;
                }
            }
        }
        let mut values = vec![None; morsel.len()];
        match &self.number {
            Some((_, Some(tracer))) => {
                tracer.trace_morsel(morsel, games, |index, _, trace| values[index] = trace.number_at(0))?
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

    /// For each row, its [`Hit::lot`].
    pub fn lots(&self, morsel: &Morsel, rows: &[FoundRow]) -> Result<Vec<u64>> {
        let seed = self.choice.sample.map_or(0, |sample| sample.seed);
        let hash = |numbers: &[u64]| XxHash3_64::oneshot_with_seed(seed, bytemuck::cast_slice(numbers));
        if !self.choice.distinct {
            let ply = |row: &FoundRow| if self.choice.every_ply { row.ply.unwrap_or(0) as u64 } else { 0 };
            return Ok(rows.iter().map(|row| hash(&[morsel.id(row.index).0, ply(row)])).collect());
        }
        let (scores, mut lots) = (morsel.scores(Sidecars::NONE)?, Vec::with_capacity(rows.len()));
        for of_game in rows.chunk_by(|a, b| a.index == b.index) {
            let score = scores.get(of_game[0].index)?;
            for state in score.states_at(of_game.iter().map(|row| row.ply.unwrap_or(score.telling_ply()))) {
                let ([a, b, c, d], en_passant) =
                    (state.planes.0, state.en_passant().map_or(0, |square| square as u64));
                lots.push(hash(&[
                    a,
                    b,
                    c,
                    d,
                    state.castling.0,
                    2 * en_passant + u64::from(state.turn.is_white()),
                ]));
            }
        }
        Ok(lots)
    }

    /// The first `limit` rows of all.
    pub fn best(&self, scan: &Scan, limit: usize) -> Result<Vec<Hit>> {
        let kept = Mutex::new(Shortlist { choice: &self.choice, limit, hits: Vec::new(), settled: 0 });
        let of_morsel = |selection: Selection| {
            let (rows, morsel) = (self.rows(&selection)?, &selection.morsel);
            if rows.is_empty() {
                return Ok(());
            }
            let (keys, lots) = (self.choice.order.keys(morsel, &rows)?, self.lots(morsel, &rows)?);
            let hit = |((row, key), lot): ((&FoundRow, _), _)| Hit {
                number: Reverse(row.sort_value),
                key,
                id: morsel.id(row.index),
                ply: row.ply.map(|ply| ply as u16),
                lot,
            };
            let mut own = Shortlist {
                choice: &self.choice,
                limit,
                hits: rows.iter().zip(keys).zip(lots).map(hit).collect(),
                settled: 0,
            };
            own.cut();
            kept.lock().unwrap_or_else(std::sync::PoisonError::into_inner).add(own.hits);
            Ok(())
        };
        scan.fold(of_morsel, |(), ()| ())?;
        let mut kept = kept.into_inner().unwrap_or_else(std::sync::PoisonError::into_inner);
        kept.cut();
        kept.hits.par_sort_unstable();
        kept.hits.truncate(limit);
        Ok(kept.hits)
    }
}

/// The rows that may yet be listed.
struct Shortlist<'a> {
    choice: &'a Choice,
    limit: usize,
    hits: Vec<Hit>,
    /// How many were left by the last cut.
    settled: usize,
}

impl Shortlist<'_> {
    fn add(&mut self, more: Vec<Hit>) {
        self.hits.extend(more);
        if self.hits.len() > 2 * self.settled {
            self.cut();
        }
    }

    fn cut(&mut self) {
        if self.choice.distinct {
            self.hits.sort_unstable_by(|a, b| a.lot.cmp(&b.lot).then_with(|| a.cmp(b)));
            self.hits.dedup_by_key(|hit| hit.lot);
        }
        match self.choice.sample {
            Some(RowSample { rows, .. }) if self.hits.len() > rows => {
                self.hits.select_nth_unstable_by_key(rows, |hit| (hit.lot, hit.id, hit.ply));
                self.hits.truncate(rows);
            }
            None if self.hits.len() > self.limit => {
                self.hits.select_nth_unstable(self.limit);
                self.hits.truncate(self.limit);
            }
            _ => {}
        }
        self.settled = self.hits.len();
    }
}

/// Drops the rows whose lots have been seen.
pub fn retain_new(rows: &mut Vec<FoundRow>, lots: Vec<u64>, seen: &mut HashSet<u64>) {
    let mut lots = lots.into_iter();
    rows.retain(|_| lots.next().is_some_and(|lot| seen.insert(lot)));
}
