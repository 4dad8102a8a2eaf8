//! This module selects the games whose plans are sought, and the ply at which those begin.

use plyscan_engine::chess::{DistanceTarget, Planes};
use plyscan_engine::error::Invalid;
use plyscan_engine::language::{BoardTest, Completeness, Expr, Number, Op, Quantity, Query};

use super::tally::Sampler;
use crate::Result;
use crate::analysis::similar::nearest_games;
use crate::scan::{Scan, ShownBy};

/// The plans of a board are sought in this many of the nearest games, unless more have the board itself.
const NEAREST_GAMES: usize = 300;
/// A game that comes no nearer than this says nothing about a board.
pub const GREATEST_DISTANCE: i32 = 15;
/// No game may be more than about twice as far as the farthest of this many nearest games. Otherwise unrelated games would
/// outnumber the few that have the board.
const CLOSEST_GAMES: usize = 5;

#[derive(Debug, thiserror::Error)]
#[error("plans are sought in main lines, so the query cannot have AnyLine")]
struct HasVariations;

impl Invalid for HasVariations {}

/// Takes each game of `filter` that matches the query, from the ply at which a search shows it.
pub fn of_query(filter: Scan, query: &Query) -> Result<Sampler> {
    let start = match ShownBy::from_query(query) {
        Some(ShownBy::MainLine(condition)) => condition,
        Some(ShownBy::AnyLine(_)) => return Err(HasVariations.into()),
        None => Expr::Constant(true),
    };
    Ok(Sampler {
        query: Scan::new(filter.corpus(), query.to_game_expr()),
        filter,
        start,
        has_few_matches: false,
    })
}

/// Takes the games of `filter` that come nearest to a board, each from its nearest ply. Also returns their greatest distance.
pub fn of_board(filter: Scan, board: Planes) -> Result<(Sampler, i32)> {
    let target = DistanceTarget { board, either_colour: false };
    let mut nearest = nearest_games(&filter, &target, NEAREST_GAMES)?;
    let mut distances: Vec<i32> = nearest.iter().map(|&(_, distance)| distance).collect();
    distances.sort_unstable();
    let closest = distances.iter().take(CLOSEST_GAMES).next_back().copied().unwrap_or(0);
    nearest.retain(|&(_, distance)| distance <= GREATEST_DISTANCE.min(2 * closest + 1));
    let farthest = nearest.iter().map(|&(_, distance)| distance).max().unwrap_or(0);
    if nearest.len() == NEAREST_GAMES && farthest == 0 {
        let start = Expr::Board(BoardTest::Pattern(board, Completeness::Whole));
        let query = Scan::new(filter.corpus(), start.clone().ever());
        return Ok((Sampler { query, filter, start, has_few_matches: false }, 0));
    }
    // The distance is least where it cancels the greatest value of its negative.
    let mut excess = Number::from(Quantity::Distance(target));
    excess.terms.push((1, Quantity::Max(excess.clone().negated())));
    let query = Scan::from_ids(filter.corpus(), nearest.into_iter().map(|(id, _)| id).collect())?;
    Ok((
        Sampler { query, filter, start: excess.compared_with_zero(Op::Equal), has_few_matches: true },
        farthest,
    ))
}
