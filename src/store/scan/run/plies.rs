//! This module selects single positions rather than whole games, as the tables `plies` and `nodes` need.
//!
//! An expression is split in two. A [`Scan`] selects the games in which it may hold, and a [`PlyFilter`] then finds the
//! plies of those games at which it does.

use plyscan_engine::chess::Sidecars;
use plyscan_engine::language::Expr;

use super::node_finder::{ListedUnder, NodeFinder};
use super::ply_range::PlyRange;
use crate::Result;
use crate::corpus::Corpus;
use crate::scan::{Plan, PlyMatcher, Scan, ScanOptions, Selection};

/// The part of an expression that differs from ply to ply.
pub struct PlyFilter {
    passing: Passing,
    expr: Expr,
}

enum Passing {
    AllPlies,
    Plies(Box<PlyMatcher>),
    AllNodes,
    Nodes(Box<NodeFinder>),
}

impl PlyFilter {
    /// Divides `expr` into a scan of the games in which it may hold, and the filter for the plies of their main lines.
    pub fn split(corpus: &Corpus, expr: Expr) -> (Scan, PlyFilter) {
        let options = ScanOptions::default();
        let (of_game, expr) = expr.split_by_level();
        let plan =
            Plan::with_indexes(of_game, options, &corpus.manifest().indexes).where_possible(&expr, options);
        let passing = match &expr {
            Expr::Constant(true) => Passing::AllPlies,
            expr => Passing::Plies(Box::new(PlyMatcher::new(std::slice::from_ref(expr), options))),
        };
        (Scan::with_plan(corpus, plan), PlyFilter { passing, expr })
    }

    /// Does what [`PlyFilter::split`] does for the nodes of all lines. A node passes if `expr` holds there in some line.
    pub fn split_for_nodes(corpus: &Corpus, expr: Expr) -> (Scan, PlyFilter) {
        let options = ScanOptions::default();
        let (of_line, of_game): (Vec<_>, Vec<_>) =
            expr.into_conjuncts().into_iter().partition(Expr::differs_by_line);
        let (plan, expr) =
            (Plan::with_indexes(Expr::and(of_game), options, &corpus.manifest().indexes), Expr::and(of_line));
        let plan = plan.where_possible_in_some_line(&expr, options);
        let passing = match &expr {
            Expr::Constant(true) => Passing::AllNodes,
            expr => Passing::Nodes(Box::new(NodeFinder::new(expr, options))),
        };
        (Scan::with_plan(corpus, plan), PlyFilter { passing, expr })
    }

    pub fn expr(&self) -> &Expr {
        &self.expr
    }

    /// Returns the plies of the selected games that pass, ordered by game, line and ply.
    pub fn ranges(&self, Selection { morsel, games, .. }: &Selection) -> Result<Vec<PlyRange>> {
        match &self.passing {
            Passing::AllPlies => {
                let morsel_moves = morsel.moves(Sidecars::NONE)?;
                Ok(games
                    .iter()
                    .map(|index| PlyRange::on_main_line(index, 0..morsel_moves.positions(index)))
                    .collect())
            }
            Passing::Plies(matcher) => matcher.ranges(morsel, games),
            Passing::AllNodes => {
                morsel.may_have_variations()?;
                let (trees, mut ranges) = (morsel.trees(Sidecars::NONE)?, Vec::new());
                for index in games.iter() {
                    let tree = trees.get(index)?;
                    ranges.extend(tree.variations.line_ids().map(|line| PlyRange {
                        index,
                        line,
                        plies: tree.own_plies(line),
                    }));
                }
                Ok(ranges)
            }
            Passing::Nodes(finder) => finder.all_nodes(morsel, games, ListedUnder::Owner),
        }
    }
}
