//! This module derives the [`PruningPredicate`]s that bound an expression, so that headers and indexes can decide games
//! without replay.
//!
//! For each game, `certain(e)` implies that `e` holds at every ply, and `e` at any ply implies
//! `possible(e)`. `NEVER` and `ALWAYS` are therefore always right, and only cost speed. A feature
//! of the index may be set for a game that lacks it, so it may only be *required* in `possible`.
//! `not` exchanges the two bounds, and thus also turns that into its absence in `certain`.

use plyscan_engine::chess::{HeaderField, HomePawns, PIECES, Phase, PieceSet, Planes, Sidecar};
use plyscan_engine::language::{
    BoardTest, Comparison, Completeness, Expr, Fact, HeaderTest, ImpliedMove, Legal, Level, Number, Quantity,
    Set, Tally, TimeOp,
};
use shakmaty::{Bitboard, Piece, Role};

use super::index_keys::{PositionKey, SmallMaterial};
use super::pruning::PruningPredicate;
use super::stored::StoredConditions;
use crate::corpus::Feature;

/// The most pairs of piece and square that are worth looking up. With more than this, nearly every game has one of
/// them.
const MAX_ALTERNATIVES: usize = 40;

#[derive(Clone, Copy)]
pub struct Bounds<'a> {
    /// Whether the bounds may use the indexes. Otherwise they use only the expression's own header tests.
    pub use_index: bool,
    pub stored: &'a StoredConditions,
}

impl Bounds<'_> {
    /// Returns a necessary condition: in a game that fails it, `expr` is false at every ply.
    pub fn possible(self, expr: &Expr) -> PruningPredicate {
        let stored = self
            .stored
            .implied_by(expr)
            .into_iter()
            .map(|bits| PruningPredicate::Stored { bits, otherwise: true });
        let by_parts = PruningPredicate::all(stored.chain([self.possible_by_parts(expr)]));
        match SmallMaterial::implied_by(expr).filter(|_| self.use_index) {
            Some(material) if SmallMaterial::from_expr(expr).is_some() => {
                PruningPredicate::Had(material, Box::new(by_parts))
            }
            Some(material) => PruningPredicate::all([
                PruningPredicate::Had(material, Box::new(PruningPredicate::ALWAYS)),
                by_parts,
            ]),
            None => by_parts,
        }
    }

    fn possible_by_parts(self, expr: &Expr) -> PruningPredicate {
        let all = |parts: &[Expr]| PruningPredicate::all(parts.iter().map(|part| self.possible(part)));
        match expr {
            _ if self.use_index
                && let Some(position) = PositionKey::from_expr(expr) =>
            {
                PruningPredicate::Reached(position, Box::new(pattern(&position.planes, Completeness::Whole)))
            }
            Expr::Constant(value) => PruningPredicate::Constant(*value),
            Expr::Header(test) => PruningPredicate::Header(test.clone()),
            Expr::Not(inner) => self.certain(inner).negated(),
            Expr::Or(parts) => PruningPredicate::any(parts.iter().map(|part| self.possible(part))),
            Expr::And(_) | Expr::Time(TimeOp::Line, _) if self.use_index => {
                let moves = expr.implied_moves().into_values().map(played);
                PruningPredicate::all(moves.chain([all(expr.children())]))
            }
            Expr::And(_) | Expr::Ever(_) | Expr::Count(..) | Expr::SomePiece(_) | Expr::Time(..) => {
                all(expr.required_operands())
            }
            // The indexes know only main lines.
            Expr::AnyLine(inner) => {
                PruningPredicate::any([PruningPredicate::Has(Sidecar::Variations), self.possible(inner)])
            }
            Expr::Board(test) if self.use_index => board_test(test),
            Expr::Fact(fact) if self.use_index => reached(fact),
            Expr::Compare(number, _) if self.use_index => self.known_somewhere(number),
            Expr::Board(_) | Expr::Fact(_) | Expr::Compare(..) => PruningPredicate::ALWAYS,
        }
    }

    /// Returns a necessary condition for a number to be known at some ply, which needs each of its terms to be.
    fn known_somewhere(self, number: &Number) -> PruningPredicate {
        PruningPredicate::all(number.terms.iter().map(|(_, quantity)| match quantity {
            Quantity::Column(name) => PruningPredicate::HasColumn(*name),
            Quantity::Probe(_, tablebases) => self.possible(&Expr::fits_tablebases(tablebases)),
            Quantity::At(_, inner) | Quantity::Max(inner) => self.known_somewhere(inner),
            Quantity::Product(a, b) | Quantity::Arithmetic(_, a, b) => {
                PruningPredicate::all([self.known_somewhere(a), self.known_somewhere(b)])
            }
            Quantity::Size(_)
            | Quantity::LegalMoves
            | Quantity::Distance(_)
            | Quantity::Header(_)
            | Quantity::OfPlies(..)
            | Quantity::Fraction(_) => PruningPredicate::ALWAYS,
        }))
    }

    /// Returns a sufficient condition: in a game that passes it, `expr` is true at every ply.
    pub fn certain(self, expr: &Expr) -> PruningPredicate {
        match expr {
            Expr::Constant(_) | Expr::Header(_) => self.possible(expr),
            Expr::Count(..) | Expr::Compare(..) | Expr::SomePiece(_) | Expr::AnyLine(_)
                if expr.level() == Level::Game
                    && let Some(bits) = self.stored.answering(expr) =>
            {
                PruningPredicate::Stored { bits, otherwise: false }
            }
            Expr::Not(inner) => self.possible(inner).negated(),
            Expr::And(parts) => PruningPredicate::all(parts.iter().map(|part| self.certain(part))),
            Expr::Or(parts) => PruningPredicate::any(parts.iter().map(|part| self.certain(part))),
            Expr::Ever(inner) => self.certain_at_some_ply(inner),
            Expr::AnyLine(inner) => self.certain(inner),
            // Where the operand cannot hold, the count is 0.
            Expr::Count(inner, comparison) if comparison.holds(0) => self.possible(inner).negated(),
            // One of these kinds of piece never ran out.
            Expr::Board(BoardTest::Any(Set::Pieces(kinds))) if self.use_index => PruningPredicate::any(
                kinds.pieces().map(|piece| feature(Feature::AtMost(piece, 0)).negated()),
            ),
            _ => PruningPredicate::NEVER,
        }
    }

    /// Returns a condition that a game passes only if `expr` is true at one of its plies at least.
    fn certain_at_some_ply(self, expr: &Expr) -> PruningPredicate {
        match expr {
            _ if let Some(bits) = self.stored.answering(expr) => {
                PruningPredicate::Stored { bits, otherwise: false }
            }
            Expr::And(parts) if parts.iter().any(|part| part.level() == Level::Game) => {
                let (of_game, of_plies) = expr.clone().split_by_level();
                PruningPredicate::all([self.certain(&of_game), self.certain_at_some_ply(&of_plies)])
            }
            _ if self.use_index
                && let Some(position) = PositionKey::from_expr(expr) =>
            {
                PruningPredicate::Reached(position, Box::new(PruningPredicate::NEVER))
            }
            _ if self.use_index
                && let Some(material) = SmallMaterial::from_expr(expr) =>
            {
                PruningPredicate::Had(material, Box::new(PruningPredicate::NEVER))
            }
            Expr::Or(parts) => PruningPredicate::any(parts.iter().map(|part| self.certain_at_some_ply(part))),
            // Every game has ply 0.
            _ => self.certain(expr),
        }
    }
}

/// Requires a feature if the skip index has a column for it, and otherwise passes every game.
fn feature(feature: Feature) -> PruningPredicate {
    if feature.column().is_some() { PruningPredicate::Feature(feature) } else { PruningPredicate::ALWAYS }
}

/// Returns a necessary condition for `fact` to hold at some ply.
fn reached(fact: &Fact) -> PruningPredicate {
    match fact {
        _ if let Some(sidecar) = fact.sidecar() => PruningPredicate::Has(sidecar),
        Fact::InVariation => PruningPredicate::NEVER,
        Fact::Phase(Phase::Middlegame) => {
            PruningPredicate::Header(HeaderTest::known(HeaderField::MiddlegamePly))
        }
        Fact::Phase(Phase::Endgame) => PruningPredicate::Header(HeaderTest::known(HeaderField::EndgamePly)),
        Fact::Ply(comparison) if *comparison.hull().start() > 0 => PruningPredicate::Header(
            HeaderTest::Within(HeaderField::Plies, *comparison.hull().start()..=i64::MAX),
        ),
        _ => PruningPredicate::ALWAYS,
    }
}

fn board_test(test: &BoardTest) -> PruningPredicate {
    match test {
        BoardTest::Any(set) => nonempty(set),
        BoardTest::Compare(tally, comparison) => counted(tally, *comparison),
        BoardTest::Move(filter) => played(ImpliedMove::from_filter(*filter)),
        BoardTest::Legal(Legal::NoMove) => PruningPredicate::EndsStuck,
        BoardTest::Legal(_) => PruningPredicate::ALWAYS,
        BoardTest::Pattern(planes, completeness) => pattern(planes, *completeness),
    }
}

fn pattern(planes: &Planes, completeness: Completeness) -> PruningPredicate {
    let mut needs = Vec::new();
    for piece in PIECES {
        let squares = planes.pieces(piece);
        needs.extend(squares.into_iter().map(|square| feature(Feature::Stood(piece, square))));
        needs.extend(Feature::at_least(piece, squares.count()).map(feature));
        if completeness.complete().contains(piece) {
            needs.push(feature(Feature::AtMost(piece, squares.count())));
        }
    }
    if completeness != Completeness::Partial {
        needs.push(PruningPredicate::HomePawns(HomePawns::from_planes(planes)));
    }
    PruningPredicate::all(needs)
}

/// Returns a necessary condition for `set` to have a square at some ply. A step or a slide from no square reaches none,
/// and an intersection needs each of its parts.
fn nonempty(set: &Set) -> PruningPredicate {
    match set {
        Set::Or(parts) => PruningPredicate::any(parts.iter().map(nonempty)),
        Set::Step(_, inner) | Set::At(_, inner) | Set::Trail(inner) => nonempty(inner),
        Set::Those(binding) => nonempty(&binding.over),
        Set::Slide(_, sets) => nonempty(&sets[0]),
        Set::Attacks(sets) => nonempty(&Set::and([Set::Pieces(PieceSet::OCCUPIED), sets[0].clone()])),
        Set::And(parts) => {
            let squares =
                parts.iter().filter_map(Set::constant).fold(Bitboard::FULL, |all, squares| all & squares);
            PruningPredicate::all(parts.iter().map(|part| {
                if let Set::Pieces(kinds) = part { stood(*kinds, squares) } else { nonempty(part) }
            }))
        }
        _ => PruningPredicate::ALWAYS,
    }
}

/// Returns a necessary condition for one of these pieces to stand on one of these squares at some ply.
fn stood(kinds: PieceSet, squares: Bitboard) -> PruningPredicate {
    if kinds.has_empty_square() || kinds.pieces().count() * squares.count() > MAX_ALTERNATIVES {
        return PruningPredicate::ALWAYS;
    }
    let reachable =
        |piece: Piece| if piece.role == Role::Pawn { squares & !Bitboard::BACKRANKS } else { squares };
    PruningPredicate::any(kinds.pieces().flat_map(|piece| {
        reachable(piece).into_iter().map(move |square| feature(Feature::Stood(piece, square)))
    }))
}

/// Returns a necessary condition for a weighted sum of counts to pass `comparison`. With positive weights no term
/// exceeds the sum, and a positive sum needs a positive term.
fn counted(tally: &Tally, comparison: Comparison) -> PruningPredicate {
    if tally.iter().any(|(weight, _)| *weight <= 0) {
        return PruningPredicate::ALWAYS;
    }
    let (least, most) = comparison.hull().into_inner();
    let mut needs = Vec::new();
    for (weight, set) in tally {
        if let (Set::Pieces(kinds), Ok(most)) = (set, usize::try_from(most / weight)) {
            needs.extend(kinds.pieces().map(|piece| feature(Feature::AtMost(piece, most))));
        }
    }
    if least > 0 {
        needs.push(PruningPredicate::any(tally.iter().map(|(_, set)| nonempty(set))));
    }
    if let [(1, Set::Pieces(kinds))] = tally[..]
        && let Some(piece) = kinds.pieces().find(|&piece| PieceSet::piece(piece) == kinds)
        && let Some(surplus) = Feature::at_least(piece, usize::try_from(least).unwrap_or(0))
    {
        needs.push(feature(surplus));
    }
    PruningPredicate::all(needs)
}

/// Returns a necessary condition for a move to be played: the piece stood on its origin before the move, and on its
/// target after it. Before a capture, the victim's side had more of that piece than a standard game starts with, or
/// else it has fewer afterwards.
fn played(ImpliedMove { paths, victims }: ImpliedMove) -> PruningPredicate {
    // A pawn that reaches the last rank arrives as another piece.
    let may_promote = (paths.mover & PieceSet::role(Role::Pawn)) != PieceSet::NONE
        && (paths.to & Bitboard::BACKRANKS).any();
    let arrived = if may_promote { PruningPredicate::ALWAYS } else { stood(paths.mover, paths.to) };
    let lost = |piece: Piece| {
        let at_start = Planes::INITIAL.pieces(piece).count();
        PruningPredicate::any([Feature::AtMost(piece, at_start - 1), Feature::Surplus(piece)].map(feature))
    };
    let captured = victims.map(|victims| PruningPredicate::any(victims.pieces().map(lost)));
    PruningPredicate::all([stood(paths.mover, paths.from), arrived].into_iter().chain(captured))
}
