//! The games that reach a position, and what their headers add up to.

use std::ops::AddAssign;

use shakmaty::{ByColor, Color};

use crate::Result;
use crate::chess::{Date, GameMoves, HeaderField, Keyword, Outcome, Sidecars, State};
use crate::corpus::{Corpus, Highlights, Morsel, MorselId, MoveTotals};
use crate::language::Expr;
use crate::scan::{PlyMatcher, Scan, ScanOptions, Selection};

/// Of some games.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ResultTotals {
    pub totals: MoveTotals,
    pub highlights: Highlights,
}

impl ResultTotals {
    /// Of all the games that a scan lets through.
    pub fn of_scan(scan: &Scan) -> Result<ResultTotals> {
        let of_morsel = |Selection { morsel, games, .. }| {
            let mut record = ResultTotals::default();
            if games.any() {
                let of_game = ResultTotals::reader(&morsel)?;
                games.iter().for_each(|index| record += of_game(index));
            }
            Ok(record)
        };
        scan.fold(of_morsel, |mut all, more| {
            all += more;
            all
        })
    }

    /// That of each game of a morsel, by its index.
    pub fn reader(morsel: &Morsel) -> Result<impl Fn(usize) -> ResultTotals> {
        let (outcomes, dates) = (morsel.values(HeaderField::Outcome)?, morsel.values(HeaderField::Date)?);
        let [white, black] = Color::ALL.map(|color| morsel.values(HeaderField::Rating(color)));
        let (ratings, plies) = (ByColor { white: white?, black: black? }, morsel.values(HeaderField::Plies)?);
        Ok(move |index| {
            let outcome = outcomes(index).and_then(|outcome| Outcome::from_index(outcome as usize));
            let ratings = ratings.as_ref().map(|rating| rating(index).map(|rating| rating as i32));
            let date = Date(dates(index).unwrap_or(0) as u32);
            ResultTotals {
                totals: MoveTotals::of_game(outcome.unwrap_or_default(), ratings, plies(index) != Some(0)),
                highlights: Highlights::of_game(morsel.id(index).0, date, ratings),
            }
        })
    }
}

impl AddAssign for ResultTotals {
    #[inline]
    fn add_assign(&mut self, other: ResultTotals) {
        self.totals += other.totals;
        self.highlights += other.highlights;
    }
}

/// Finds a position by replay.
pub struct Seeker<'a> {
    state: &'a State,
    /// The games that pass the filter and have the board.
    pub reaching: Scan,
    tracer: PlyMatcher,
}

/// A game, and the first ply at which it has the position.
pub struct Arrival {
    pub index: usize,
    pub ply: usize,
}

impl<'a> Seeker<'a> {
    pub fn new(corpus: &Corpus, state: &'a State, filter: Expr) -> Seeker<'a> {
        let here = Expr::position(state);
        Seeker {
            state,
            tracer: PlyMatcher::new(std::slice::from_ref(&here), ScanOptions::default()),
            reaching: Scan::of_games(corpus, Expr::and([filter, here.ever()])),
        }
    }

    pub fn arrivals(&self, morsel: MorselId) -> Result<(Morsel, Vec<Arrival>)> {
        let Selection { morsel, games, .. } = self.reaching.select(morsel)?;
        if !games.any() {
            return Ok((morsel, Vec::new()));
        }
        let mut reached = Vec::new();
        self.tracer.trace_morsel(&morsel, &games, |index, _, trace| {
            reached.extend(trace.runs().flatten().map(|ply| (index, ply)));
        })?;
        let (scores, mut arrivals) = (morsel.scores(Sidecars::NONE)?, Vec::new());
        for of_game in reached.chunk_by(|a, b| a.0 == b.0) {
            let index = of_game[0].0;
            let ply = first_with_rights(scores.get(index)?, self.state, of_game.iter().map(|&(_, ply)| ply));
            arrivals.extend(ply.map(|ply| Arrival { index, ply }));
        }
        drop(scores);
        Ok((morsel, arrivals))
    }
}

/// The first of these rising plies, which all have the board of `state`, that has its rights too.
fn first_with_rights(
    score: GameMoves<'_>,
    state: &State,
    plies: impl Iterator<Item = usize> + Clone,
) -> Option<usize> {
    let mut reached = plies.clone().zip(score.states_at(plies));
    reached.find(|(_, reached)| reached.repeats(state)).map(|(ply, _)| ply)
}
