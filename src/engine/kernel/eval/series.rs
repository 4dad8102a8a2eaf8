//! This module computes a series for the slots that a calculation is about to load.
//!
//! A [`Series`] is a set or a number for each slot (a position in a batch) that the vector instructions cannot compute
//! from that slot alone, such as a maximum over the game or the number of legal moves. Its values are cached for the
//! batch. A series that looks at other plies is always computed for whole games.

use shakmaty::Bitboard;

use super::batch::Batch;
use super::evaluator::Evaluator;
use super::loads::SeriesValues;
use crate::bits::Bits;
use crate::kernel::Span;
use crate::kernel::ir::instruction::{Formula, SeriesId};
use crate::kernel::ir::program::Series;
use crate::kernel::ops::following::{follow, origins};
use crate::kernel::ops::legal;
use crate::language::PlyMeasure;
use crate::real::Real;

impl Evaluator<'_> {
    /// Computes the series at those of `slots` for which it is not cached yet.
    pub(crate) fn compute_series(&mut self, id: SeriesId, slots: Bits, batch: &mut Batch<'_>) {
        let (series, mut open) = (&self.program.series[id], slots.without(&self.series[id].asked));
        if !open.any() {
            return;
        }
        if !matches!(
            series,
            Series::LegalFrom
                | Series::LegalTo(_)
                | Series::LegalMoves
                | Series::Those(_)
                | Series::Probe(..)
        ) {
            open = self.games_with(&open, batch);
        }
        let SeriesValues { mut asked, mut values } = std::mem::take(&mut self.series[id]);
        values.resize(values.len().max(open.len()), 0);
        self.level.run(
            #[inline(always)]
            || self.fill(series, &open, &mut values, batch),
        );
        asked |= &open;
        self.series[id] = SeriesValues { asked, values };
    }

    /// Writes the values of the series at `slots`, which must be whole games if the series looks at other plies.
    #[inline(always)]
    fn fill(&mut self, series: &Series, slots: &Bits, values: &mut Vec<u64>, batch: &mut Batch<'_>) {
        match series {
            Series::LegalFrom => slots
                .iter()
                .for_each(|slot| values[slot] = legal::origins_of_moves(&batch.positions.state(slot)).0),
            Series::LegalMoves => {
                slots.iter().for_each(|slot| values[slot] = legal::count(&batch.positions.state(slot)) as u64)
            }
            Series::Column(name) => {
                for span in games_of(slots, batch) {
                    let value_at = span.moves.column(*name);
                    for (value, ply) in values[span.slots.clone()].iter_mut().zip(span.plies()) {
                        *value = value_at(ply).0 as u64;
                    }
                }
            }
            Series::Probe(fits, metric, tablebases) => {
                slots.runs_in(0..slots.len()).for_each(|run| values[run].fill(Real::UNKNOWN.0 as u64));
                for slot in self.holds(*fits, slots.clone(), batch).iter() {
                    match tablebases.probe(*metric, &batch.positions.state(slot)) {
                        Ok(Some(answer)) => values[slot] = i64::from(answer) as u64,
                        Ok(None) => {}
                        Err(error) => self.failure = Some(error),
                    }
                }
            }
            Series::LegalTo(movers) => {
                self.store(movers, slots, values, batch);
                for slot in slots.iter() {
                    values[slot] = legal::targets(&batch.positions.state(slot), Bitboard(values[slot])).0;
                }
            }
            Series::Those(bound) => self.for_each_square(bound, slots, values, batch),
            Series::Followed(set) => {
                let pieces = self.at_ply_0(set, slots, batch);
                let is_open: Vec<bool> =
                    batch.positions.spans().iter().map(|span| slots.get(span.slots.start)).collect();
                follow(self.level, batch, |game| is_open[game].then_some(pieces[game]), values);
            }
            Series::Origin => {
                for span in games_of(slots, batch) {
                    origins(span.moves.words, &mut values[span.slots.clone()]);
                }
            }
            Series::Trail(set) => {
                self.store(set, slots, values, batch);
                for span in games_of(slots, batch) {
                    let mut so_far = 0;
                    for squares in &mut values[span.slots.clone()] {
                        so_far |= *squares;
                        *squares = so_far;
                    }
                }
            }
            Series::First(there, value) => {
                let there = self.holds(*there, slots.clone(), batch);
                self.store(value, &there, values, batch);
                for span in games_of(slots, batch) {
                    let first = there.first_in(span.slots.clone()).map_or(0, |slot| values[slot]);
                    values[span.slots.clone()].fill(first);
                }
            }
            Series::Max(known, value) => {
                let known = self.holds(*known, slots.clone(), batch);
                self.store(value, &known, values, batch);
                for span in games_of(slots, batch) {
                    let greatest = greatest(bytemuck::cast_slice(values), &known, span);
                    values[span.slots.clone()].fill(greatest as u64);
                }
            }
            Series::OfPlies(measure, plies) => {
                let holds = self.holds(*plies, slots.clone(), batch);
                for span in games_of(slots, batch) {
                    let number = match measure {
                        PlyMeasure::Count => holds.count_in(span.slots.clone()),
                        PlyMeasure::Longest => {
                            holds.runs_in(span.slots.clone()).map(|run| run.len()).max().unwrap_or(0)
                        }
                        PlyMeasure::FirstPly => {
                            holds.first_in(span.slots.clone()).map_or(0, |slot| span.ply_at(slot))
                        }
                    };
                    values[span.slots.clone()].fill(number as u64);
                }
            }
        }
    }

    /// Returns, for each game of the batch, the set at its first ply. The set is empty for a game that has none of
    /// `slots`.
    pub(crate) fn at_ply_0(&mut self, set: &Formula, slots: &Bits, batch: &mut Batch<'_>) -> Vec<Bitboard> {
        let asked =
            batch.positions.spans().iter().filter(|span| slots.first_in(span.slots.clone()).is_some());
        let starts = Bits::with_ones(slots.len(), asked.map(|span| span.slots.start));
        let mut values = std::mem::take(&mut self.values);
        self.store(set, &starts, &mut values, batch);
        let at_start = |span: &Span<'_>| {
            Bitboard(if starts.get(span.slots.start) { values[span.slots.start] } else { 0 })
        };
        let sets = batch.positions.spans().iter().map(at_start).collect();
        self.values = values;
        sets
    }
}

fn games_of<'a>(slots: &'a Bits, batch: &'a Batch<'_>) -> impl Iterator<Item = &'a Span<'a>> {
    batch.positions.spans().iter().filter(|span| slots.get(span.slots.start))
}

#[inline(always)]
fn greatest(values: &[i64], known: &Bits, span: &Span<'_>) -> i64 {
    let mut greatest = i64::MIN;
    for run in known.runs_in(span.slots.clone()) {
        greatest = values[run].iter().fold(greatest, |greatest, &value| greatest.max(value));
    }
    greatest
}
