//! This module answers at which plies of one game a part of a query holds. The answers come from the same kernels as
//! the search's, so the two agree.

use std::cell::RefCell;
use std::rc::Rc;

use foldhash::HashMap;
use plyscan_engine::bits::Bits;
use plyscan_engine::chess::{GameId, GameMoves};
use plyscan_engine::language::Expr;

use crate::Result;
use crate::corpus::Corpus;
use crate::scan::plan::options::ScanOptions;
use crate::scan::run::ply_matcher::PlyMatcher;

/// The compiled parts of a query. A part is compiled when it is first asked about, and then serves every game.
#[derive(Default)]
pub struct MatcherCache(RefCell<HashMap<Expr, PlyMatcher>>);

/// Evaluates conditions on one game, and caches the result of each.
pub struct Truth<'a> {
    matchers: &'a MatcherCache,
    corpus: &'a Corpus,
    id: GameId,
    moves: GameMoves<'a>,
    known: RefCell<HashMap<Expr, Rc<Bits>>>,
}

impl<'a> Truth<'a> {
    pub fn new(
        matchers: &'a MatcherCache,
        corpus: &'a Corpus,
        id: GameId,
        moves: GameMoves<'a>,
    ) -> Truth<'a> {
        Truth { matchers, corpus, id, moves, known: RefCell::default() }
    }

    /// Returns a bit for each ply of the game, which is set where `condition` holds.
    pub fn plies(&self, condition: &Expr) -> Result<Rc<Bits>> {
        if let Some(plies) = self.known.borrow().get(condition) {
            return Ok(plies.clone());
        }
        let mut matchers = self.matchers.0.borrow_mut();
        let matcher = matchers
            .entry(condition.clone())
            .or_insert_with(|| PlyMatcher::new(std::slice::from_ref(condition), ScanOptions::default()));
        let mut plies = Bits::zeros(self.moves.positions());
        matcher.trace_line(self.corpus, self.id, self.moves, |trace| {
            trace.runs().for_each(|run| plies.fill(run));
        })?;
        let plies = Rc::new(plies);
        self.known.borrow_mut().insert(condition.clone(), plies.clone());
        Ok(plies)
    }

    /// Returns whether `condition` holds at `ply`. The answer is false past the end of the game.
    pub fn holds(&self, condition: &Expr, ply: usize) -> Result<bool> {
        Ok(ply < self.moves.positions() && self.plies(condition)?.get(ply))
    }
}
