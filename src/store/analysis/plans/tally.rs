//! This module counts the plans in the games that match a query, and in other games at the same plies.
//!
//! Where very many games match, it takes every so-manyth run of 64 games, so that its time does not grow with them. The
//! sample depends only on the corpus and the query.

use std::cmp::Reverse;

use foldhash::HashMap;
use plyscan_engine::bits::Bits;
use plyscan_engine::chess::{GameId, Keyword, Outcome, Planes, Sidecars};
use plyscan_engine::language::Expr;
use rayon::prelude::*;

use super::plan::{Plan, PlanFinder, PlayedPlan};
use crate::Result;
use crate::analysis::explorer::ResultTotals;
use crate::corpus::{MORSEL_GAMES, MorselId, MoveTotals};
use crate::scan::{PlyMatcher, Scan, ScanOptions, Selection};

/// The number of half-moves after a match in which plans are sought.
pub const PLIES_AHEAD: usize = 20;
/// A sample has at least about this many matches, so none is taken unless twice as many games match.
const SAMPLED_MATCHES: u64 = 50_000;
/// The number of matches is estimated from one run of games in this many.
const ESTIMATE_STEP: usize = 61;
const MOST_OTHER_GAMES: usize = 30_000;

/// The figures of one plan.
#[derive(Clone, Copy)]
pub struct PlanTally {
    /// The number of games with each [`Outcome`].
    outcomes: [u64; 4],
    pub model: ModelGame,
}

#[derive(Clone, Copy)]
pub struct ModelGame {
    pub id: GameId,
    pub played: PlayedPlan,
    /// The half-points of the plan's side, and the sum of both players' ratings.
    merit: (Option<u32>, u64),
}

impl PlanTally {
    pub fn totals(&self) -> MoveTotals {
        MoveTotals::from_outcomes(self.outcomes)
    }

    fn add(&mut self, other: PlanTally) {
        self.outcomes.iter_mut().zip(other.outcomes).for_each(|(sum, games)| *sum += games);
        if (other.model.merit, Reverse(other.model.id)) > (self.model.merit, Reverse(self.model.id)) {
            self.model = other.model;
        }
    }
}

/// The plans of the games that match.
#[derive(Default)]
pub struct Matched {
    pub plans: HashMap<Plan, PlanTally>,
    pub totals: MoveTotals,
    /// The ply and the board at which each game matches, in the order of the corpus.
    starts: Vec<(usize, Planes)>,
    /// The games of the sample that do not match, or do not pass the filter.
    others: Vec<(MorselId, Bits)>,
}

/// The number of other games, and of those among them that have each plan.
#[derive(Default)]
pub struct Elsewhere {
    pub games: u64,
    pub plans: HashMap<Plan, u64>,
}

/// Selects the games that pass a filter, and among them those that match a query.
pub struct Sampler {
    pub filter: Scan,
    pub query: Scan,
    /// The condition at whose first ply a game's plans begin.
    pub start: Expr,
    /// Whether few games match, so that no sample is needed.
    pub has_few_matches: bool,
}

impl Sampler {
    /// Returns the number of runs of games from which one is taken.
    pub fn step(&self) -> Result<usize> {
        if self.has_few_matches || self.query.corpus().games() < 2 * SAMPLED_MATCHES {
            return Ok(1);
        }
        let count = |_, _, matches: Selection| Ok(matches.games.count() as u64);
        let estimate = self.fold(ESTIMATE_STEP, count, |a, b| a + b)? * ESTIMATE_STEP as u64;
        Ok((estimate / SAMPLED_MATCHES).max(1) as usize)
    }

    /// Calls `value` with each morsel's id, the games of the sample, and the matches among those.
    fn fold<T: Default + Send>(
        &self,
        step: usize,
        value: impl Fn(MorselId, Bits, Selection) -> Result<T> + Sync,
        merge: impl Fn(T, T) -> T + Sync,
    ) -> Result<T> {
        let of_morsel = |(number, id): (usize, MorselId)| {
            let morsel = self.filter.corpus().morsel(id)?;
            let runs = (number * MORSEL_GAMES / 64..).take(morsel.len().div_ceil(64));
            let sample = Bits::from_words(
                runs.map(|run| if run % step == 0 { !0 } else { 0 }).collect(),
                morsel.len(),
            );
            let Selection { morsel, games, .. } = self.filter.select_among(sample.clone(), morsel)?;
            value(id, sample, self.query.select_among(games, morsel)?)
        };
        self.filter
            .morsels()
            .into_par_iter()
            .enumerate()
            .map(of_morsel)
            .try_reduce(T::default, |a, b| Ok(merge(a, b)))
    }

    pub fn matched(&self, step: usize) -> Result<Matched> {
        let matcher = PlyMatcher::new(std::slice::from_ref(&self.start), ScanOptions::default());
        let of_morsel = |id, examined: Bits, matches: Selection| {
            let mut matched =
                Matched { others: vec![(id, examined.without(&matches.games))], ..Matched::default() };
            if matches.games.any() {
                matched.add_games(&matches, &matcher)?;
            }
            Ok(matched)
        };
        self.fold(step, of_morsel, Matched::followed_by)
    }

    /// Counts the plans of an even sample of the other games. Each is examined from the ply at which some match begins.
    pub fn elsewhere(&self, matched: &Matched) -> Result<Elsewhere> {
        let all: usize = matched.others.iter().map(|(_, games)| games.count()).sum();
        let (step, mut sample) = (all.div_ceil(MOST_OTHER_GAMES).max(1), Vec::new());
        let mut passed: usize = 0;
        for (id, games) in &matched.others {
            let numbered =
                games.iter().zip(passed..).skip(passed.next_multiple_of(step) - passed).step_by(step);
            let with_start = |(index, number): (usize, usize)| {
                (index, matched.starts[number * matched.starts.len() / all].0)
            };
            sample.push((*id, numbered.map(with_start).collect::<Vec<_>>()));
            passed += games.count();
        }
        let of_morsel = |(id, games): (MorselId, Vec<(usize, usize)>)| {
            let (morsel, mut finder) = (self.filter.corpus().morsel(id)?, PlanFinder::default());
            let (morsel_moves, mut elsewhere) = (morsel.moves(Sidecars::NONE)?, Elsewhere::default());
            for (index, start) in
                games.into_iter().filter(|&(index, start)| start < morsel_moves.positions(index))
            {
                elsewhere.games += 1;
                for played in finder.find(&morsel_moves.get(index)?, start..start + PLIES_AHEAD) {
                    *elsewhere.plans.entry(played.plan).or_default() += 1;
                }
            }
            Ok(elsewhere)
        };
        let sample = sample.into_par_iter().filter(|(_, games)| !games.is_empty());
        sample.map(of_morsel).try_reduce(Elsewhere::default, |mut sum, more| {
            sum.games += more.games;
            more.plans.into_iter().for_each(|(plan, games)| *sum.plans.entry(plan).or_default() += games);
            Ok(sum)
        })
    }
}

impl Matched {
    fn add_games(&mut self, Selection { morsel, games, .. }: &Selection, matcher: &PlyMatcher) -> Result<()> {
        let mut starts = Vec::new();
        matcher.trace_morsel(morsel, games, |index, _, trace| {
            starts.push((index, trace.first().unwrap_or(0)))
        })?;
        let (morsel_moves, results, mut finder) =
            (morsel.moves(Sidecars::NONE)?, ResultTotals::reader(morsel)?, PlanFinder::default());
        for (index, start) in starts {
            let (moves, ResultTotals { totals, highlights }) = (morsel_moves.get(index)?, results(index));
            let outcome =
                Outcome::ALL.iter().map(|&(outcome, _)| outcome).find(|&outcome| totals.count(outcome) > 0);
            let (outcome, mut outcomes) = (outcome.unwrap_or_default(), [0; 4]);
            outcomes[outcome.index()] = 1;
            for &played in finder.find(&moves, start..start + PLIES_AHEAD) {
                let merit = (outcome.half_points(played.plan.side), highlights.top_rating_sum());
                self.add_plan(PlanTally {
                    outcomes,
                    model: ModelGame { id: morsel.id(index), played, merit },
                });
            }
            self.totals += totals;
            self.starts.push((start, moves.planes_at(start)));
        }
        Ok(())
    }

    fn add_plan(&mut self, tally: PlanTally) {
        self.plans.entry(tally.model.played.plan).and_modify(|sum| sum.add(tally)).or_insert(tally);
    }

    fn followed_by(mut self, mut later: Matched) -> Matched {
        if later.plans.len() > self.plans.len() {
            std::mem::swap(&mut self.plans, &mut later.plans);
        }
        later.plans.into_values().for_each(|tally| self.add_plan(tally));
        self.totals += later.totals;
        self.starts.append(&mut later.starts);
        self.others.append(&mut later.others);
        self
    }

    /// Returns the boards of at most about `most` matches, evenly spaced.
    pub fn some_boards(&self, most: usize) -> Vec<Planes> {
        self.starts.iter().step_by(self.starts.len().div_ceil(most).max(1)).map(|&(_, board)| board).collect()
    }
}
