//! What is played in a position, and how it scores.

mod games;
mod labels;
mod least;
mod names;
mod replies;
mod summing;
mod table;
#[cfg(test)]
mod tests;
mod tree;
mod trend;
mod visits;

use std::path::PathBuf;

use arrow::array::RecordBatch;

pub use self::games::{GameBrief, Leaders, Precedence};
pub use self::labels::OpeningLabels;
pub use self::replies::branches;
pub use self::tree::{ExploredLine, Growth, tree};
pub use self::trend::{Interval, TrendPoint, trend};
pub use self::visits::TrackRecord;
use crate::chess::{MoveWord, State};
use crate::compile::Openings;
use crate::corpus::Corpus;
use crate::error::Invalid;
use crate::language::{Expr, Query, Ranking};
use crate::scan::{Matches, Scan};
use crate::{Result, pgn};

const MOST_DEPTH: usize = 60;

/// How to [explore](Corpus::explore) a position. Start from [`Default`] and set the fields that you need.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ExploreOptions {
    /// The position that the moves start from, if it is not the usual one. Without its castling field, it has every
    /// right that the board allows.
    pub fen: Option<String>,
    /// Only the games that match.
    pub filter: Option<Query>,
    /// How many half-moves to follow, from 1 to 60.
    pub depth: usize,
    /// Moves of fewer games are left out. Without it, every first move is listed, and a later one needs 1% of the games.
    pub min_games: Option<u64>,
    /// Name each line after the Opening tags of its games.
    pub names: bool,
    /// Name each line from this table of openings instead.
    pub openings: Option<PathBuf>,
}

impl Default for ExploreOptions {
    fn default() -> ExploreOptions {
        ExploreOptions { fen: None, filter: None, depth: 1, min_games: None, names: false, openings: None }
    }
}

#[derive(Debug, thiserror::Error)]
#[error("the depth is from 1 to {MOST_DEPTH} half-moves")]
struct BadDepth;

impl Invalid for BadDepth {}

/// The position after `moves`, played from `fen` or from the usual start.
pub fn position(fen: Option<&str>, moves: &str) -> Result<State> {
    let (start, line) = way_to(fen, moves)?;
    Ok(line.into_iter().fold(start, State::after))
}

/// The position that the moves start from, and those.
pub fn way_to(fen: Option<&str>, moves: &str) -> Result<(State, Vec<MoveWord>)> {
    // Rights that the board contradicts are dropped.
    let whole = |fen: &str| match fen.split_whitespace().collect::<Vec<_>>()[..] {
        [board] => format!("{board} w KQkq"),
        [board, turn] => format!("{board} {turn} KQkq"),
        _ => fen.to_owned(),
    };
    let start = fen.map_or(Ok(State::INITIAL), |fen| State::from_fen(&whole(fen)))?;
    Ok((start, pgn::read_line(moves, &start)?))
}

impl ExploreOptions {
    pub(crate) fn games(&self) -> Expr {
        self.filter.as_ref().map_or(Expr::Constant(true), Query::of_games)
    }
}

impl Corpus {
    /// A row for each move that follows the position after `moves`, such as `1.e4 c5`, however the position arose.
    /// Positions are the same as in the rule of repetition. A game counts once, with the first move that it made from there.
    pub fn explore(&self, moves: &str, options: &ExploreOptions) -> Result<RecordBatch> {
        let ExploreOptions { depth, min_games, .. } = *options;
        if !(1..=MOST_DEPTH).contains(&depth) {
            return Err(BadDepth.into());
        }
        let state = position(options.fen.as_deref(), moves)?;
        let openings = options.openings.as_deref().map(Openings::read).transpose()?;
        let by_tags = options.names && openings.is_none();
        let mut branches = if depth == 1 && !by_tags {
            branches(self, &state, options.games())?
        } else {
            let least_share = if min_games.is_some() { 0.0 } else { 0.01 };
            tree(
                self,
                &state,
                options.games(),
                Growth { depth, least_games: min_games.unwrap_or(1), least_share, by_tags },
            )?
        };
        branches.retain(|branch| branch.record.totals.games() as u64 >= min_games.unwrap_or(0));
        if let Some(openings) = &openings {
            name_by_table(&state, &mut branches, openings);
        }
        table::batch(
            &state,
            &branches,
            table::OptionalColumns { lines: depth > 1, names: by_tags || openings.is_some() },
        )
    }

    /// The games that reach the position after `moves`, by the sum of their players' ratings.
    pub fn top_games(&self, moves: &str, options: &ExploreOptions) -> Result<Matches> {
        let here = Expr::exact_position(&position(options.fen.as_deref(), moves)?);
        let scan = Scan::of_games(self, Expr::and([options.games(), here.clone().ever()]));
        Ok(Matches::showing(scan, Some(here)).sorted_by(&Ranking::parse("white_elo + black_elo")?))
    }
}

/// After the last position on its way that the table knows.
fn name_by_table(state: &State, branches: &mut [ExploredLine], openings: &Openings) {
    for branch in branches {
        let mut state = *state;
        let later = branch.line.iter().map(|&word| {
            state.play(word);
            state
        });
        branch.opening =
            later.filter_map(|state| openings.of_position(&state)).last().map(|(_, name)| name.clone());
    }
}
