//! Adds up the headers of games, and finds the games that reach a position by replaying them.
//!
//! [`ResultTotals`] holds the figures that the explorer shows for a move. [`PositionSeeker`] is the fallback for a
//! board that the position index does not list. It first matches the board, and then compares the castling and en
//! passant rights only at the plies that matched.

use std::ops::AddAssign;

use plyscan_engine::chess::{Date, GameMoves, HeaderField, Keyword, Outcome, Sidecars, State};
use plyscan_engine::language::Expr;
use shakmaty::{ByColor, Color};

use crate::Result;
use crate::corpus::{Corpus, Highlights, Morsel, MorselId, MoveTotals};
use crate::scan::{PlyMatcher, Scan, ScanOptions, Selection};

/// The results and ratings of a set of games, with its top game and its latest date.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ResultTotals {
    pub totals: MoveTotals,
    pub highlights: Highlights,
}

impl ResultTotals {
    /// Adds up all the games that a scan selects.
    pub fn from_scan(scan: &Scan) -> Result<ResultTotals> {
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

    /// Returns a function that gives the totals of a single game from its index in the morsel.
    pub fn reader(morsel: &Morsel) -> Result<impl Fn(usize) -> ResultTotals> {
        let (outcomes, dates) = (morsel.values(HeaderField::Outcome)?, morsel.values(HeaderField::Date)?);
        let [white, black] = Color::ALL.map(|color| morsel.values(HeaderField::Rating(color)));
        let (ratings, plies) = (ByColor { white: white?, black: black? }, morsel.values(HeaderField::Plies)?);
        Ok(move |index| {
            let outcome = outcomes(index).and_then(|outcome| Outcome::from_index(outcome as usize));
            let ratings = ratings.as_ref().map(|rating| rating(index).map(|rating| rating as i32));
            let date = Date(dates(index).unwrap_or(0) as u32);
            ResultTotals {
                totals: MoveTotals::from_game(outcome.unwrap_or_default(), ratings, plies(index) != Some(0)),
                highlights: Highlights::from_game(morsel.id(index).0, date, ratings),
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
pub struct PositionSeeker<'a> {
    state: &'a State,
    /// The games that pass the filter and have the board.
    pub reaching: Scan,
    matcher: PlyMatcher,
}

/// A game, by its index in the morsel, and the first ply at which it has the position.
pub struct Arrival {
    pub index: usize,
    pub ply: usize,
}

impl<'a> PositionSeeker<'a> {
    pub fn new(corpus: &Corpus, state: &'a State, filter: Expr) -> PositionSeeker<'a> {
        let here = Expr::position(state);
        PositionSeeker {
            state,
            matcher: PlyMatcher::new(std::slice::from_ref(&here), ScanOptions::default()),
            reaching: Scan::new(corpus, Expr::and([filter, here.ever()])),
        }
    }

    /// Opens a morsel, and returns it with those of its games that pass the filter and reach the position.
    pub fn arrivals(&self, morsel: MorselId) -> Result<(Morsel, Vec<Arrival>)> {
        let Selection { morsel, games, .. } = self.reaching.select(morsel)?;
        if !games.any() {
            return Ok((morsel, Vec::new()));
        }
        let mut reached = Vec::new();
        self.matcher.trace_morsel(&morsel, &games, |index, _, trace| {
            reached.extend(trace.runs().flatten().map(|ply| (index, ply)));
        })?;
        let (morsel_moves, mut arrivals) = (morsel.moves(Sidecars::NONE)?, Vec::new());
        for of_game in reached.chunk_by(|a, b| a.0 == b.0) {
            let index = of_game[0].0;
            let ply =
                first_with_rights(morsel_moves.get(index)?, self.state, of_game.iter().map(|&(_, ply)| ply));
            arrivals.extend(ply.map(|ply| Arrival { index, ply }));
        }
        drop(morsel_moves);
        Ok((morsel, arrivals))
    }
}

/// Returns the first of `plies` at which the game also has the castling and en passant rights of `state`. The plies
/// must be ascending, and must all have the board of `state`.
fn first_with_rights(
    game_moves: GameMoves<'_>,
    state: &State,
    plies: impl Iterator<Item = usize> + Clone,
) -> Option<usize> {
    let mut reached = plies.clone().zip(game_moves.states_at(plies));
    reached.find(|(_, reached)| reached.repeats(state)).map(|(ply, _)| ply)
}
