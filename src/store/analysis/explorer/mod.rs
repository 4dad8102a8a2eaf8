//! The opening explorer finds which moves were played in a position, and how they scored.
//!
//! Positions are equal as in the rule of repetition, so transpositions count. A game counts once for a position, with
//! the first move that it made there. The position index and replay give the same figures.
//!
//! [`branches`], [`TopGames`] and [`trend()`] each aggregate the games of one position through the same driver.
//! [`Tree`] follows the moves to a greater depth, with a [`MoveCounter`] for each whole level, and [`ExplorerRows`] turns
//! a tree into Arrow batches.

mod aggregate;
mod as_game;
mod frontier;
mod games;
mod in_variations;
mod overview;
mod position_finder;
mod replies;
mod table;
#[cfg(test)]
mod tests;
mod totals;
mod tree;
mod trend;

use std::path::PathBuf;
use std::sync::Arc;

use arrow::array::RecordBatch;
use arrow::compute::concat_batches;
use plyscan_engine::chess::{MoveWord, State};
use plyscan_engine::error::Invalid;
use plyscan_engine::language::{Expr, Fact, LineWitness, Query};
use plyscan_engine::pgn;
use shakmaty::CastlingMode;

use self::as_game::tree_as_game;
pub use self::frontier::MoveCounter;
pub use self::games::{GameOrder, GameSummary, TopGames};
pub use self::overview::{ListLengths, Overview};
pub use self::position_finder::PositionFinder;
pub use self::replies::{OpeningLabels, branches};
use self::table::ExplorerRows;
pub use self::totals::ResultTotals;
pub use self::tree::{ExploredLine, LineNames, Tree, TreeLimits};
pub use self::trend::{Interval, trend};
use crate::Result;
use crate::corpus::Corpus;
use crate::openings::Openings;
use crate::scan::{Matches, Order, ResultSet, Scan, ShownBy};

const MAX_DEPTH: usize = 60;

/// How to [explore](Corpus::explore) a position. Start from [`Default`] and set the fields that you need.
///
/// ```
/// # use plyscan_store as plyscan;
/// # let (_folder, corpus) = plyscan::testing::compile_text("1. e4 c5 2. Nf3 *", &Default::default());
/// let mut options = plyscan::ExploreOptions::default();
/// options.depth = 2;
/// assert_eq!(corpus.explore("1.e4", &options)?.num_rows(), 2);
/// # Ok::<(), plyscan::Error>(())
/// ```
#[derive(Clone, Debug, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
#[warn(missing_docs)]
pub struct ExploreOptions {
    /// The position that the moves start from, if it is not the usual one. Without its castling field, it has every
    /// right that the board allows.
    pub fen: Option<String>,
    /// A query that restricts the explorer to the games that match it. It is deserialised from the text of `where`.
    #[serde(rename = "where", deserialize_with = "crate::deserialize::query")]
    pub filter: Option<Query>,
    /// Count the moves of variations too, and apply the filter to any line. A game then counts once for each move that one
    /// of its lines first makes in a position.
    pub variations: bool,
    /// How many half-moves to follow, from 1 to 60.
    pub depth: usize,
    /// Moves of fewer games are left out. Without it, every first move is listed, and a later one needs 1% of the games.
    pub min_games: Option<u64>,
    /// Name each line after its last named position, by the built-in table of openings.
    pub names: bool,
    /// Name each line from this table of openings instead.
    pub openings: Option<PathBuf>,
    /// List so many of the [highest-rated games](Corpus::top_games) instead of the moves.
    pub top: Option<usize>,
    /// The memory limit for the lines, in bytes. Exceeding it is an error. The default is half of the memory.
    pub memory_limit: Option<usize>,
}

impl Default for ExploreOptions {
    fn default() -> ExploreOptions {
        ExploreOptions {
            fen: None,
            filter: None,
            variations: false,
            depth: 1,
            min_games: None,
            names: false,
            openings: None,
            top: None,
            memory_limit: None,
        }
    }
}

#[derive(Debug, thiserror::Error)]
#[error("the depth is from 1 to {MAX_DEPTH} half-moves")]
struct BadDepth;

impl Invalid for BadDepth {}

/// Returns the position after `moves`, played from `fen` or from the usual start.
pub fn position(fen: Option<&str>, moves: &str) -> Result<State> {
    let (start, line) = parse_start_and_moves(fen, moves)?;
    Ok(line.into_iter().fold(start, State::after))
}

/// Parses `fen` and `moves`, and returns the starting position and the moves.
pub fn parse_start_and_moves(fen: Option<&str>, moves: &str) -> Result<(State, Vec<MoveWord>)> {
    // A FEN without a castling field gets all rights. Parsing then drops the rights that the board contradicts.
    let whole = |fen: &str| match fen.split_whitespace().collect::<Vec<_>>()[..] {
        [board] => format!("{board} w KQkq"),
        [board, turn] => format!("{board} {turn} KQkq"),
        _ => fen.to_owned(),
    };
    let start = fen.map_or(Ok(State::INITIAL), |fen| State::from_fen(&whole(fen)))?;
    Ok((start, pgn::read_line(moves, &start)?))
}

impl ExploreOptions {
    #[doc(hidden)]
    pub fn games(&self) -> Expr {
        self.query().to_game_expr()
    }

    /// Returns the filter as it selects the games.
    #[doc(hidden)]
    pub fn query(&self) -> Query {
        let query = self.filter.clone().unwrap_or_default();
        if self.variations { query.in_any_line() } else { query }
    }
}

impl Corpus {
    /// Returns a row for each move that follows the position after `moves`, such as `1.e4 c5`, however the position
    /// arose. Positions are equal as in the rule of repetition. A game counts once, with the first move that it made
    /// from there.
    ///
    /// With a depth, each move has the figures of the position before it, whichever line led there.
    pub fn explore(&self, moves: &str, options: &ExploreOptions) -> Result<RecordBatch> {
        let rows = self.explorer_rows(moves, options)?;
        Ok(concat_batches(&rows.schema, &rows.batches()?.collect::<Result<Vec<_>>>()?)?)
    }

    /// Returns the rows of [`explore`](Corpus::explore), which are built only as they are read.
    #[doc(hidden)]
    pub fn explorer_rows(&self, moves: &str, options: &ExploreOptions) -> Result<ResultSet> {
        if let Some(games) = options.top {
            return Ok(self.top_games(moves, options)?.limit(games).into());
        }
        let ExploreOptions { depth, min_games, memory_limit, .. } = *options;
        if !(1..=MAX_DEPTH).contains(&depth) {
            return Err(BadDepth.into());
        }
        let (start, line) = parse_start_and_moves(options.fen.as_deref(), moves)?;
        let state = line.iter().copied().fold(start, State::after);
        let names = if options.names || options.openings.is_some() {
            Some(LineNames::new(Openings::read_or_built_in(options.openings.as_deref())?, &start, &line))
        } else {
            None
        };
        let min_share = if min_games.is_some() { 0.0 } else { 0.01 };
        let limits = TreeLimits { depth, min_games: min_games.unwrap_or(1), min_share, memory_limit };
        let rows = ExplorerRows {
            tree: Arc::new(Tree::grow(
                MoveCounter::new(self, options.games()).with_variations(options.variations),
                &state,
                limits,
            )?),
            names,
            has_lines: depth > 1,
            castling_mode: CastlingMode::from_chess960(state.needs_chess960()),
        };
        let (tree, names) = (rows.tree.clone(), rows.names.clone());
        let as_game = move || tree_as_game(start, &line, tree.clone().into_lines(names.clone()));
        let mut result = ResultSet::new(rows.schema()?, move || Ok(rows.batches()));
        result.tree = Some(Arc::new(as_game));
        Ok(result)
    }

    /// Says why [`explore`](Corpus::explore) has no rows, if the filter is the cause or if variations have the position.
    #[doc(hidden)]
    pub fn why_no_moves(&self, moves: &str, options: &ExploreOptions) -> Result<Option<String>> {
        let of_filter =
            options.filter.as_ref().map(|_| self.why_empty(&options.query())).transpose()?.flatten();
        if of_filter.is_some() || options.variations {
            return Ok(of_filter);
        }
        let here = Expr::exact_position(&position(options.fen.as_deref(), moves)?);
        let continued = Expr::and([here, Expr::Fact(Fact::LastPly).negated()]).ever();
        let games = Expr::and([options.games(), continued]);
        if Scan::new(self, games.clone()).finds_any()? { Ok(None) } else { self.hint_at_variations(games) }
    }

    /// Returns how often each move was played in the position after `moves`, year by year or month by month. Of the
    /// options, it takes `fen` and `filter`.
    ///
    /// The columns are `period`, `san`, `games`, `white_wins`, `draws` and `black_wins`. A game is left out if its date
    /// is too incomplete to give its period.
    pub fn trend(&self, moves: &str, options: &ExploreOptions, by: Interval) -> Result<RecordBatch> {
        let state = position(options.fen.as_deref(), moves)?;
        trend::table(&trend(self, &state, options.games(), by)?, &state)
    }

    /// Returns the games that reach the position after `moves`, ordered by the sum of their players' ratings. An
    /// unknown rating counts as 0.
    pub fn top_games(&self, moves: &str, options: &ExploreOptions) -> Result<Matches> {
        let here = Expr::exact_position(&position(options.fen.as_deref(), moves)?);
        let (reaches, shown) = if options.variations {
            (here.clone().any_line(), ShownBy::AnyLine(LineWitness { condition: here, shows_ply: true }))
        } else {
            (here.clone().ever(), ShownBy::MainLine(here))
        };
        Ok(Matches::showing(Scan::new(self, Expr::and([options.games(), reaches])), Some(shown))
            .ordered_by(Order::by_rating_sum())
            .memory_limit(options.memory_limit))
    }
}
