//! This module finds the moves of a position together with its top games and its latest games, in one pass.

use plyscan_engine::chess::{MoveWord, State};
use plyscan_engine::language::Expr;

use super::aggregate::aggregate;
use super::games::{GameOrder, GameSummary, TopGames};
use super::replies::{ByReply, listed};
use super::totals::ResultTotals;
use crate::Result;
use crate::corpus::Corpus;

pub struct Overview {
    /// The moves, the most frequent first.
    pub branches: Vec<(MoveWord, ResultTotals)>,
    pub top_games: Vec<GameSummary>,
    pub latest_games: Vec<GameSummary>,
}

/// The most games in each list of an [`Overview`].
#[derive(Clone, Copy)]
pub struct ListLengths {
    pub top_games: usize,
    pub latest_games: usize,
}

impl Overview {
    pub fn find(corpus: &Corpus, state: &State, filter: Expr, lengths: ListLengths) -> Result<Overview> {
        let top = TopGames { order: GameOrder::Rating, reply: None, count: lengths.top_games };
        let latest = TopGames { order: GameOrder::Date, reply: None, count: lengths.latest_games };
        let (by_move, (by_rating, by_date)) =
            aggregate(corpus, state, filter, &(ByReply(corpus), (top, latest)))?;
        Ok(Overview {
            branches: listed(by_move),
            top_games: top.summaries(corpus, state, by_rating)?,
            latest_games: latest.summaries(corpus, state, by_date)?,
        })
    }
}
