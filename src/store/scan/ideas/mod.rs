//! This module finds where the idea that a search has found begins in a game, so that a diagram can start before it.
//!
//! A query matches at one ply, which may be the end of a combination or its middle. The query is expanded once more,
//! with the statements of its themes kept, and is then followed down to the parts that hold in the game. None of this
//! takes part in the search, and so it cannot change which games match.
//!
//! [`IdeaFinder`] is the entry point. [`Walk`] descends the expression, asks [`Truth`] at which plies each part holds,
//! and returns an [`Excerpt`].

mod excerpt;
mod lines;
mod truth;
mod walk;

use plyscan_engine::chess::{GameId, GameMoves};
use plyscan_engine::language::{Expr, Query, Ranking};

pub use self::excerpt::Excerpt;
use self::truth::{MatcherCache, Truth};
use self::walk::Walk;
use crate::Result;
use crate::corpus::Corpus;

/// The terms that a search asked for. The default stands for rows that no query of the language chose.
#[derive(Clone, Default)]
pub struct SearchTerms {
    pub query: Option<Query>,
    pub ranking: Option<Ranking>,
    pub every_ply: bool,
}

/// Finds the excerpt to show for each game of a search. A finder caches by segment number, so it must be used with one
/// corpus only.
pub struct IdeaFinder {
    /// The condition that the rows are about, with the statements of its themes.
    condition: Expr,
    matchers: MatcherCache,
}

impl IdeaFinder {
    /// Creates a finder, or returns `None` if the search has no query. As in a listing, the number that sorts the rows
    /// matters only if the query has no ply to show.
    pub fn new(terms: &SearchTerms) -> Option<IdeaFinder> {
        let query = terms.query.as_ref()?;
        let of_ranking =
            terms.ranking.as_ref().filter(|_| query.to_game_expr().within_one_line().witness().is_none());
        let condition =
            of_ranking.and_then(Ranking::measured_plies_with_ideas).unwrap_or_else(|| query.with_ideas());
        Some(IdeaFinder { condition: condition.within_one_line(), matchers: MatcherCache::default() })
    }

    /// Returns the excerpt to show for a row, given the moves of its line and its ply `listed`. Returns `None` if the
    /// search is about no ply of this line.
    pub fn find(
        &self,
        corpus: &Corpus,
        id: GameId,
        moves: GameMoves<'_>,
        listed: usize,
    ) -> Result<Option<Excerpt>> {
        let truth = Truth::new(&self.matchers, corpus, id, moves);
        Walk { truth: &truth, game: moves }.somewhere(&self.condition, listed)
    }
}
