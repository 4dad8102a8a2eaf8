//! This module finds the line and the ply that a row of a search shows.
//!
//! A scan only decides which games match. A [`Witness`] replays the matching games again to find a ply that shows why,
//! so games that do not match never pay for that.

use plyscan_engine::bits::Bits;
use plyscan_engine::chess::{GameId, LineId, Sidecars, TreeNode};
use plyscan_engine::language::{Expr, LineWitness, Number, Op, PlyMeasure, Quantity, Query};

use crate::Result;
use crate::corpus::{Corpus, Morsel};
use crate::scan::run::node_finder::{ListedUnder, NodeFinder};
use crate::scan::{PlyMatcher, PlyRange, Scan, ScanOptions, Selection, Trace};

/// The condition that holds at the plies which show why a game matches.
#[derive(Clone, Debug)]
pub enum ShownBy {
    MainLine(Expr),
    AnyLine(LineWitness),
}

impl ShownBy {
    /// Returns `None` if neither a ply nor a line shows why a game matches the query.
    pub fn from_query(query: &Query) -> Option<ShownBy> {
        let games = query.to_game_expr();
        // All lines pass a query that asks only about headers.
        let all_lines = || LineWitness { condition: Expr::Constant(true), shows_ply: false };
        let of_lines = games
            .line_witness()
            .or_else(|| (query.searches_variations() && !games.needs_replay()).then(all_lines));
        of_lines.map(ShownBy::AnyLine).or_else(|| games.witness().map(ShownBy::MainLine))
    }
}

pub enum Witness {
    /// The rule `pick` chooses one of the plies of the main line at which the condition holds.
    MainLine {
        matcher: Box<PlyMatcher>,
        pick: fn(Trace<'_>) -> Option<usize>,
    },
    AnyLine {
        finder: Box<NodeFinder>,
        shows_ply: bool,
    },
}

impl Witness {
    pub fn new(shown: ShownBy) -> Witness {
        match shown {
            ShownBy::MainLine(plies) => Witness::first_of(plies),
            ShownBy::AnyLine(LineWitness { condition, shows_ply }) => Witness::AnyLine {
                finder: Box::new(NodeFinder::new(&condition, ScanOptions::default())),
                shows_ply,
            },
        }
    }

    fn picking(plies: Expr, pick: fn(Trace<'_>) -> Option<usize>) -> Witness {
        Witness::MainLine { matcher: Box::new(PlyMatcher::new(&[plies], ScanOptions::default())), pick }
    }

    /// Creates a witness that picks the first ply at which `plies` holds.
    fn first_of(plies: Expr) -> Witness {
        Witness::picking(plies, |trace| trace.first())
    }

    /// Creates a witness that picks the start of the longest run of plies at which `plies` holds. The earliest run wins
    /// a tie.
    fn longest_of(plies: Expr) -> Witness {
        Witness::picking(plies, |trace| {
            Some(trace.runs().min_by_key(|run| std::cmp::Reverse(run.len()))?.start)
        })
    }

    /// Creates a witness for the ply that a number of a game is about, such as the ply at which a `Max` is reached.
    /// Returns `None` if the number is about no single ply.
    pub fn from_number(number: &Number) -> Option<Witness> {
        let [(_, quantity)] = &number.terms[..] else { return None };
        match quantity {
            Quantity::OfPlies(PlyMeasure::Longest, plies) => Some(Witness::longest_of(plies.clone())),
            Quantity::OfPlies(PlyMeasure::Count | PlyMeasure::FirstPly, plies) => {
                Some(Witness::first_of(plies.clone()))
            }
            Quantity::Max(inner) => {
                let mut shortfall = inner.clone();
                shortfall.terms.push((-1, quantity.clone()));
                Some(Witness::first_of(shortfall.compared_with_zero(Op::Equal)))
            }
            Quantity::At(other, _) => Some(Witness::first_of(Expr::Fact(other.as_fact()))),
            Quantity::Size(_)
            | Quantity::LegalMoves
            | Quantity::Distance(_)
            | Quantity::Header(_)
            | Quantity::Product(..)
            | Quantity::Probe(..)
            | Quantity::Column(_)
            | Quantity::Fraction(_)
            | Quantity::Arithmetic(..) => None,
        }
    }

    /// Returns the line and the picked ply for each of `games`. The ply is `None` if no single ply shows the match.
    pub fn picked(&self, morsel: &Morsel, games: &Bits) -> Result<Vec<(LineId, Option<usize>)>> {
        match self {
            Witness::MainLine { matcher, pick } => {
                let mut plies = Vec::new();
                matcher.trace_morsel(morsel, games, |_, _, trace| plies.push((LineId::MAIN, pick(trace))))?;
                Ok(plies)
            }
            Witness::AnyLine { finder, shows_ply } => {
                let shown = |node: TreeNode| (node.line, shows_ply.then_some(node.ply));
                Ok(finder
                    .first_nodes(morsel, games)?
                    .into_iter()
                    .map(|node| node.map(shown).unwrap_or_default())
                    .collect())
            }
        }
    }

    /// Returns the plies at which the condition holds, ordered by game, line and ply.
    pub fn ranges(&self, morsel: &Morsel, games: &Bits) -> Result<Vec<PlyRange>> {
        match self {
            Witness::MainLine { matcher, .. } => matcher.ranges(morsel, games),
            Witness::AnyLine { finder, .. } => finder.all_nodes(morsel, games, ListedUnder::MatchingLine),
        }
    }

    /// Does what [`Witness::ranges`] does. But a game can match without such a ply, for example by the other side of an
    /// `or`, and it then gets all plies of its main line.
    pub fn ranges_of_each_game(&self, morsel: &Morsel, games: &Bits) -> Result<Vec<PlyRange>> {
        let (mut ranges, morsel_moves) = (self.ranges(morsel, games)?, morsel.moves(Sidecars::NONE)?);
        let without =
            games.clone().without(&Bits::with_ones(morsel.len(), ranges.iter().map(|range| range.index)));
        if without.any() {
            ranges.extend(
                without.iter().map(|index| PlyRange::on_main_line(index, 0..morsel_moves.positions(index))),
            );
            ranges.sort_by_key(|range| range.index);
        }
        Ok(ranges)
    }
}

impl Corpus {
    /// Returns the plies that show why a game matches, each with its line. There are none if it does not match, or if no
    /// single ply shows it.
    #[doc(hidden)]
    pub fn matching_nodes(&self, id: GameId, query: &Query) -> Result<Vec<TreeNode>> {
        let shown = ShownBy::from_query(query)
            .filter(|shown| !matches!(shown, ShownBy::AnyLine(LineWitness { shows_ply: false, .. })));
        let (Some(shown), Some(morsel)) = (shown, self.locate(id)?) else { return Ok(Vec::new()) };
        let game = Bits::with_ones(morsel.len(), morsel.index_of(id).into_iter());
        let Selection { morsel, games, .. } =
            Scan::new(self, query.to_game_expr()).select_among(game, morsel)?;
        let nodes = |PlyRange { line, plies, .. }| plies.map(move |ply| TreeNode { line, ply });
        Ok(Witness::new(shown).ranges(&morsel, &games)?.into_iter().flat_map(nodes).collect())
    }
}
