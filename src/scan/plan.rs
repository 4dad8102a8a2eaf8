//! The stages that decide a game expression, and their run over a corpus.

use std::ops::Add;
use std::sync::Arc;

use rayon::prelude::*;

use super::bounds::Bounds;
use super::header_tests::HeaderTester;
use super::replay_stage::ReplayStage;
use super::sieve::Sieve;
use crate::Result;
use crate::chess::{Game, GameId};
use crate::corpus::{Corpus, Unit};
use crate::kernel::{Bits, VectorLevel};
use crate::language::{Expr, Query};

#[derive(Clone, Copy, Debug)]
pub struct ScanOptions {
    /// Use the skip index, windows of plies and early exit. None of them changes an answer.
    pub skip: bool,
    pub level: VectorLevel,
}

impl Default for ScanOptions {
    fn default() -> ScanOptions {
        ScanOptions { skip: true, level: VectorLevel::best() }
    }
}

/// How many games came through each stage.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Funnel {
    pub games: u64,
    pub after_headers: u64,
    pub after_index: u64,
    pub replayed: u64,
    pub positions: u64,
    pub matched: u64,
}

impl Add for Funnel {
    type Output = Funnel;

    fn add(self, other: Funnel) -> Funnel {
        Funnel {
            games: self.games + other.games,
            after_headers: self.after_headers + other.after_headers,
            after_index: self.after_index + other.after_index,
            replayed: self.replayed + other.replayed,
            positions: self.positions + other.positions,
            matched: self.matched + other.matched,
        }
    }
}

/// Serves one corpus.
pub struct Plan {
    tester: HeaderTester,
    /// The conjuncts that need no moves.
    headers: Sieve,
    /// For the other conjuncts: what a matching game must pass, and what spares it the replay.
    possible: Sieve,
    certain: Sieve,
    replay: Option<ReplayStage>,
}

impl Plan {
    pub fn of_query(query: &Query, options: ScanOptions) -> Plan {
        Plan::new(query.of_games(), options)
    }

    /// Plans a game expression.
    pub fn new(expr: Expr, options: ScanOptions) -> Plan {
        let bounds = Bounds { use_index: options.skip };
        let (of_moves, of_headers): (Vec<_>, Vec<_>) =
            expr.into_conjuncts().into_iter().partition(Expr::needs_replay);
        let of_moves = Expr::and(of_moves);
        Plan {
            tester: HeaderTester::new(options.level),
            headers: bounds.possible(&Expr::and(of_headers)),
            possible: bounds.possible(&of_moves),
            certain: bounds.certain(&of_moves),
            replay: of_moves.needs_replay().then(|| ReplayStage::new(&of_moves, options)),
        }
    }

    /// Plans only what headers and the index can tell: the games in which `expr` may hold at some ply.
    pub fn candidates(expr: &Expr, options: ScanOptions) -> Plan {
        let (of_game, of_plies) = expr.clone().split_by_level();
        let mut plan = Plan::new(of_game, options);
        let possible = Bounds { use_index: options.skip }.possible(&of_plies);
        plan.possible = Sieve::all([plan.possible, possible]);
        plan
    }

    /// The first stage: the games of a unit that pass the header predicates.
    pub fn select_by_headers(&self, unit: &Unit) -> Result<Bits> {
        let mut games = Bits::ones(unit.len());
        self.headers.retain(&self.tester, unit, &mut games).map(|()| games)
    }

    /// The other stages: clears the games whose moves do not match.
    pub fn retain_by_moves(&self, unit: &Unit, games: &mut Bits) -> Result<Funnel> {
        let mut funnel =
            Funnel { games: unit.len() as u64, after_headers: games.count() as u64, ..Funnel::default() };
        self.possible.retain(&self.tester, unit, games)?;
        funnel.after_index = games.count() as u64;
        if let Some(replay) = self.replay.as_ref().filter(|_| funnel.after_index > 0) {
            let certain = self.certain.passing(&self.tester, unit, games)?;
            games.remove(&certain);
            funnel.replayed = games.count() as u64;
            funnel.positions = replay.retain(&self.tester, unit, games)?;
            *games |= &certain;
        }
        funnel.matched = games.count() as u64;
        Ok(funnel)
    }

    pub fn select(&self, unit: &Unit) -> Result<(Bits, Funnel)> {
        let mut games = self.select_by_headers(unit)?;
        let funnel = self.retain_by_moves(unit, &mut games)?;
        Ok((games, funnel))
    }

    /// Runs over a whole corpus, on rayon's current thread pool.
    pub fn count(&self, corpus: &Corpus) -> Result<Funnel> {
        let units = corpus.units();
        let funnels = units.par_iter().with_max_len(4).map(|unit| Ok(self.select(unit)?.1));
        funnels.try_reduce(Funnel::default, |a, b| Ok(a + b))
    }

    /// The whole games that match, in order, as they are asked for.
    pub(crate) fn games(
        self: Arc<Self>,
        corpus: &Corpus,
    ) -> impl Iterator<Item = Result<(GameId, Game)>> + Send + use<> {
        self.games_where(corpus, |_, _| Ok(()))
    }

    /// The same, of those that `narrow` leaves once the header predicates have had their turn.
    pub(crate) fn games_where<F: Fn(&Unit, &mut Bits) -> Result<()> + Send>(
        self: Arc<Self>,
        corpus: &Corpus,
        narrow: F,
    ) -> impl Iterator<Item = Result<(GameId, Game)>> + Send + use<F> {
        let of_unit = move |unit: Unit| -> Result<Vec<_>> {
            let mut games = self.select_by_headers(&unit)?;
            narrow(&unit, &mut games)?;
            self.retain_by_moves(&unit, &mut games)?;
            let places: Vec<usize> = games.iter().collect();
            let games = if places.is_empty() { Vec::new() } else { unit.games(&places)? };
            Ok(places.into_iter().map(|place| unit.id(place)).zip(games).map(Ok).collect())
        };
        corpus
            .units()
            .into_iter()
            .flat_map(move |unit| of_unit(unit).unwrap_or_else(|error| vec![Err(error)]))
    }

    /// What each of the three stages does, if anything.
    pub fn stages(&self) -> [Option<String>; 3] {
        let shown = |sieve: &Sieve| (*sieve != Sieve::ALWAYS).then(|| sieve.to_string());
        [shown(&self.headers), shown(&self.possible), self.replay.as_ref().map(ReplayStage::to_string)]
    }
}

impl Corpus {
    /// The number of games that match, counted on rayon's current thread pool.
    pub fn count(&self, query: &Query) -> Result<u64> {
        Ok(Plan::of_query(query, ScanOptions::default()).count(self)?.matched)
    }
}
