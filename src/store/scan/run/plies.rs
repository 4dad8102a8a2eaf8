//! This module selects single plies rather than whole games, as the table `plies` needs.
//!
//! An expression is split in two. A [`Scan`] selects the games in which it may hold, and a [`PlyFilter`] then finds the
//! plies of those games at which it does.

use std::ops::Range;

use plyscan_engine::chess::Sidecars;
use plyscan_engine::language::Expr;

use crate::Result;
use crate::corpus::Corpus;
use crate::scan::{Plan, PlyMatcher, Scan, ScanOptions, Selection};

/// A range of consecutive plies of one game.
#[derive(Clone, Debug)]
pub struct PlyRange {
    /// The game's index in its morsel.
    pub index: usize,
    pub plies: Range<usize>,
}

/// The part of an expression that differs from ply to ply.
pub struct PlyFilter {
    /// The compiled `expr`, or `None` if every ply passes.
    matcher: Option<PlyMatcher>,
    expr: Expr,
}

impl PlyFilter {
    /// Divides `expr` into a scan of the games in which it may hold, and the filter for their plies.
    pub fn split(corpus: &Corpus, expr: Expr) -> (Scan, PlyFilter) {
        let options = ScanOptions::default();
        let (of_game, expr) = expr.split_by_level();
        let plan =
            Plan::with_indexes(of_game, options, &corpus.manifest().indexes).where_possible(&expr, options);
        let matcher =
            (expr != Expr::Constant(true)).then(|| PlyMatcher::new(std::slice::from_ref(&expr), options));
        (Scan::with_plan(corpus, plan), PlyFilter { matcher, expr })
    }

    pub fn expr(&self) -> &Expr {
        &self.expr
    }

    /// Returns the plies of the selected games that pass, ordered by game and then by ply.
    pub fn ranges(&self, Selection { morsel, games, .. }: &Selection) -> Result<Vec<PlyRange>> {
        let Some(matcher) = &self.matcher else {
            let morsel_moves = morsel.moves(Sidecars::NONE)?;
            return Ok(games
                .iter()
                .map(|index| PlyRange { index, plies: 0..morsel_moves.positions(index) })
                .collect());
        };
        let mut ranges = Vec::new();
        matcher.trace_morsel(morsel, games, |index, _, trace| {
            ranges.extend(trace.runs().map(|plies| PlyRange { index, plies }));
        })?;
        Ok(ranges)
    }
}
