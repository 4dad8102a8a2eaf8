//! This module applies the part of a query that asks about positions, such as a theme, to puzzles.
//!
//! In a game, it finds the plies at which the query's ideas begin. A puzzle then belongs to the lesson if its own line
//! shows such an idea, and the solver plays it.

use std::ops::Range;

use plyscan_engine::chess::{GameId, GameMoves};
use plyscan_engine::language::{Expr, Query};

use super::candidates::Reason;
use crate::Result;
use crate::corpus::Corpus;
use crate::scan::{Excerpt, IdeaFinder, PlyMatcher, ScanOptions, SearchTerms};

pub struct Lesson {
    matcher: PlyMatcher,
    terms: SearchTerms,
}

impl Lesson {
    /// `of_plies` has the query's conditions on positions.
    pub fn new(query: &Query, of_plies: Expr) -> Lesson {
        let terms = SearchTerms { query: Some(query.clone()), ..SearchTerms::default() };
        Lesson { matcher: PlyMatcher::new(&[of_plies], ScanOptions::default()), terms }
    }

    /// Returns the ply at which the idea of each match begins, from the match at `first` on, and whether that is a move.
    fn beginnings(
        &self,
        corpus: &Corpus,
        id: GameId,
        moves: GameMoves<'_>,
        first: usize,
    ) -> Result<Vec<(usize, Reason)>> {
        let (ideas, mut matches) = (IdeaFinder::new(&self.terms), Vec::new());
        self.matcher.trace_line(corpus, id, moves, |trace| matches.extend(trace.runs().flatten()))?;
        let beginning = |ply: usize| {
            let found = ideas.as_ref().map(|ideas| ideas.find(corpus, id, moves, ply)).transpose()?;
            Ok(match found.flatten() {
                Some(excerpt @ Excerpt { diagram, .. }) if excerpt.is_of_moves() => (diagram, Reason::Idea),
                _ => (ply, Reason::Swing),
            })
        };
        matches.into_iter().filter(|&ply| ply >= first).map(beginning).collect()
    }

    /// Returns the plies of a game that may be puzzles of this lesson, in ascending order.
    pub fn candidates(
        &self,
        corpus: &Corpus,
        id: GameId,
        moves: GameMoves<'_>,
    ) -> Result<Vec<(usize, Reason)>> {
        let mut candidates = self.beginnings(corpus, id, moves, 0)?;
        candidates.sort();
        candidates.dedup_by_key(|(ply, _)| *ply);
        Ok(candidates)
    }

    /// Returns whether a line shows the lesson. `solution` has the plies from which the moves of its solution are played.
    /// A condition on the position alone must hold in the puzzle's own position.
    pub fn is_shown(
        &self,
        corpus: &Corpus,
        id: GameId,
        line: GameMoves<'_>,
        solution: Range<usize>,
    ) -> Result<bool> {
        let is_solvers = |&(ply, reason): &(usize, Reason)| match reason {
            Reason::Idea => solution.clone().step_by(2).any(|own_turn| own_turn == ply),
            Reason::Swing | Reason::Missed => ply == solution.start,
        };
        Ok(self.beginnings(corpus, id, line, solution.start)?.iter().any(is_solvers))
    }
}
