//! This module builds and analyses conditions, the [`Expr`] nodes of a query.
//!
//! The constructors normalise as they build: they flatten `and` and `or`, simplify sets, and move tests of the whole
//! game out of `Ever`. The analyses tell the scan what a condition needs, such as a replay of the moves or the boards
//! of other plies.

use super::{
    Binding, BoardTest, Comparison, Completeness, Expr, Fact, Legal, Op, OtherPly, Set, Subtree, Tally,
    TimeOp,
};
use crate::chess::State;

/// Whether an expression has one value for a game, or one at each ply.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    Game,
    Position,
}

impl Expr {
    pub fn and(parts: impl IntoIterator<Item = Expr>) -> Expr {
        let parts = parts.into_iter().flat_map(Expr::into_conjuncts).collect();
        Expr::joined(parts, true, Expr::And)
    }

    pub fn or(parts: impl IntoIterator<Item = Expr>) -> Expr {
        let flat = |part| if let Expr::Or(parts) = part { parts } else { vec![part] };
        Expr::joined(parts.into_iter().flat_map(flat).collect(), false, Expr::Or)
    }

    fn joined(mut parts: Vec<Expr>, neutral: bool, join: fn(Vec<Expr>) -> Expr) -> Expr {
        match parts.len() {
            0 | 1 => parts.pop().unwrap_or(Expr::Constant(neutral)),
            _ => join(parts),
        }
    }

    /// Returns the number of nodes in the expression, including the root.
    pub fn size(&self) -> usize {
        let mut size = 0;
        Subtree::Condition(self).visit(&mut |_| size += 1);
        size
    }

    pub fn into_conjuncts(self) -> Vec<Expr> {
        match self {
            Expr::And(parts) => parts,
            Expr::Constant(true) => Vec::new(),
            only => vec![only],
        }
    }

    #[must_use]
    pub fn negated(self) -> Expr {
        Expr::Not(Box::new(self))
    }

    /// Builds `Ever(self)`. Conjuncts with one value for the game move out, so that they are tested before any replay.
    #[must_use]
    pub fn ever(self) -> Expr {
        match self.split_by_level() {
            (of_game, Expr::Constant(true)) => of_game,
            (of_game, of_plies) => Expr::and([of_game, Expr::Ever(Box::new(of_plies))]),
        }
    }

    /// Builds the condition that the game has the ply `other`, and that `self` holds there.
    #[must_use]
    pub fn at(self, other: OtherPly) -> Expr {
        match other {
            OtherPly::Prev => Expr::Time(TimeOp::Prev, vec![self]),
            OtherPly::Next => Expr::Time(TimeOp::Next, vec![self]),
            OtherPly::Ply(_) | OtherPly::End => Expr::and([Expr::Fact(other.as_fact()), self]).ever(),
        }
    }

    /// Splits the conjuncts into those that have one value for a game, and those that have one at each ply.
    pub fn split_by_level(self) -> (Expr, Expr) {
        let (of_game, of_plies): (Vec<_>, Vec<_>) =
            self.into_conjuncts().into_iter().partition(|part| part.level() == Level::Game);
        (Expr::and(of_game), Expr::and(of_plies))
    }

    /// Returns the condition that holds at the ply after each at which this one does. What is about the whole game stays
    /// apart, so that it is still tested first.
    #[must_use]
    pub fn one_ply_later(self) -> Expr {
        match self.split_by_level() {
            (of_game, Expr::Constant(true)) => of_game,
            (of_game, of_plies) => Expr::and([of_game, Expr::Time(TimeOp::Prev, vec![of_plies])]),
        }
    }

    /// Builds the condition that a position has the board and the side to move of `state`, whatever its rights are.
    pub fn position(state: &State) -> Expr {
        Expr::and([
            Expr::Board(BoardTest::Pattern(state.planes, Completeness::Whole)),
            Expr::Fact(Fact::ToMove(state.turn)),
        ])
    }

    /// Builds the condition that a position has the board, the side to move, the castling rights and the en passant
    /// square of `state`.
    pub fn exact_position(state: &State) -> Expr {
        let rights = Legal::Rights { castling: state.castling, en_passant: state.en_passant() };
        Expr::and([Expr::position(state), Expr::Board(BoardTest::Legal(rights))])
    }

    pub fn any(set: Set) -> Expr {
        Expr::Board(BoardTest::Any(set.simplified()))
    }

    /// Builds the condition `tally op n`. A comparison that only asks whether a set is empty becomes a test without a
    /// count.
    pub fn compare(mut tally: Tally, comparison: Comparison) -> Expr {
        for (_, set) in &mut tally {
            *set = set.simplified();
        }
        tally.retain(|(weight, set)| *weight != 0 && *set != Set::EMPTY);
        if tally.iter().all(|(weight, _)| *weight < 0) && !tally.is_empty() {
            let positive = tally.into_iter().map(|(weight, set)| (-weight, set)).collect();
            return Expr::compare(positive, comparison.negated_operand());
        }
        match (&tally[..], comparison.op, comparison.bound) {
            ([], ..) => Expr::Constant(comparison.holds(0)),
            ([(1, set)], Op::Greater | Op::Unequal, 0) | ([(1, set)], Op::AtLeast, 1) => {
                Expr::any(set.clone())
            }
            ([(1, set)], Op::Equal | Op::AtMost, 0) | ([(1, set)], Op::Less, 1) => {
                Expr::any(set.clone()).negated()
            }
            _ => Expr::Board(BoardTest::Compare(tally, comparison)),
        }
    }

    /// Returns the operands that are conditions. [`Subtree`] also reaches the conditions inside sets and numbers.
    pub fn children(&self) -> &[Expr] {
        match self {
            Expr::SomePiece(binding) => std::slice::from_ref(&binding.body),
            Expr::Not(child) | Expr::Ever(child) | Expr::Count(child, _) | Expr::AnyLine(child) => {
                std::slice::from_ref(child)
            }
            Expr::And(children) | Expr::Or(children) | Expr::Time(_, children) => children,
            Expr::Constant(_) | Expr::Header(_) | Expr::Board(_) | Expr::Fact(_) | Expr::Compare(..) => &[],
        }
    }

    /// Returns the operands of which each must hold at some ply of a game, if not at the same one, for the condition to
    /// hold at any.
    pub fn required_operands(&self) -> &[Expr] {
        match self {
            // A game in which the operand never holds can pass.
            Expr::Count(_, comparison) if comparison.holds(0) => &[],
            Expr::Time(TimeOp::Repeat(turns), _) if turns.least == 0 => &[],
            // If the goal holds at once, the first operand need never hold.
            Expr::Time(TimeOp::Until, operands) => &operands[1..],
            Expr::And(_) | Expr::Ever(_) | Expr::Count(..) | Expr::SomePiece(_) | Expr::Time(..) => {
                self.children()
            }
            Expr::Not(_) | Expr::Or(_) | Expr::AnyLine(_) => &[],
            Expr::Constant(_) | Expr::Header(_) | Expr::Board(_) | Expr::Fact(_) | Expr::Compare(..) => &[],
        }
    }

    pub fn level(&self) -> Level {
        match self {
            Expr::Constant(_) | Expr::Header(_) | Expr::Ever(_) | Expr::Count(..) | Expr::AnyLine(_) => {
                Level::Game
            }
            Expr::Time(..) | Expr::Board(_) | Expr::Fact(_) => Level::Position,
            Expr::Compare(number, _) => number.level(),
            Expr::Not(_) | Expr::And(_) | Expr::Or(_) | Expr::SomePiece(_) => {
                let varies = self.children().iter().any(|child| child.level() == Level::Position);
                if varies { Level::Position } else { Level::Game }
            }
        }
    }

    /// Returns whether the value at a ply needs the board of no other ply.
    pub fn is_local(&self) -> bool {
        !Subtree::Condition(self).has(&Subtree::reads_other_plies)
    }

    /// Returns whether a single board, without its game, can answer the condition.
    pub fn fits_a_board(&self) -> bool {
        Subtree::Condition(self).fits_a_board()
    }

    /// Returns whether the condition needs a game's moves, and not only its header.
    pub fn needs_replay(&self) -> bool {
        match self {
            Expr::Constant(_) | Expr::Header(_) => false,
            Expr::Ever(_)
            | Expr::Count(..)
            | Expr::Time(..)
            | Expr::Board(_)
            | Expr::Fact(_)
            | Expr::Compare(..)
            | Expr::SomePiece(_)
            | Expr::AnyLine(_) => true,
            Expr::Not(_) | Expr::And(_) | Expr::Or(_) => self.children().iter().any(Expr::needs_replay),
        }
    }

    /// Returns whether the condition asks about the move that led to the current ply, or about the mate or stalemate
    /// that this move gave.
    pub fn is_about_move(&self) -> bool {
        fn is_about_move(tree: Subtree<'_>) -> bool {
            match tree {
                Subtree::Set(Set::Moved(_) | Set::Origin)
                | Subtree::Condition(Expr::Board(BoardTest::Move(_) | BoardTest::Legal(Legal::NoMove))) => {
                    true
                }
                // The glyphs from 1 to 9 judge a move, and the later ones a position.
                Subtree::Condition(Expr::Fact(Fact::Glyph(nag))) => (1..=9).contains(&nag.0),
                Subtree::Condition(Expr::Not(_)) => false,
                // These hold at this ply only if their last operand does.
                Subtree::Condition(
                    expr @ (Expr::SomePiece(_) | Expr::Time(TimeOp::Line | TimeOp::ThemeStart(..), _)),
                ) => expr.children().last().is_some_and(Expr::is_about_move),
                _ => !tree.reads_other_plies() && tree.any_child(&mut is_about_move),
            }
        }
        is_about_move(Subtree::Condition(self))
    }

    /// Returns a condition that holds at the plies that show why a game matches, or `None` if no ply of the main line
    /// shows that.
    pub fn witness(&self) -> Option<Expr> {
        match self {
            Expr::Ever(plies) | Expr::Count(plies, _) => Some((**plies).clone()),
            Expr::And(parts) => parts.iter().find_map(Expr::witness),
            Expr::Or(parts) => {
                let shown = parts.iter().filter_map(|part| Some(Expr::and([part.clone(), part.witness()?])));
                Some(Expr::or(shown)).filter(|any| *any != Expr::Constant(false))
            }
            Expr::SomePiece(binding) if self.level() == Level::Game => {
                let body = Expr::and([binding.body.clone(), binding.body.witness()?]);
                Some(Expr::SomePiece(Box::new(Binding { body, ..(**binding).clone() })))
            }
            _ => (self.level() == Level::Position).then(|| self.clone()),
        }
    }
}
