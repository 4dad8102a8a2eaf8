//! Conditions on games and positions.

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

    /// The operations in it, itself included.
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

    /// `Ever(self)`. What has one value for the game moves out, so that it is tested before any replay.
    #[must_use]
    pub fn ever(self) -> Expr {
        match self.split_by_level() {
            (of_game, Expr::Constant(true)) => of_game,
            (of_game, of_plies) => Expr::and([of_game, Expr::Ever(Box::new(of_plies))]),
        }
    }

    /// The game has that ply, and this holds there.
    #[must_use]
    pub fn at(self, other: OtherPly) -> Expr {
        match other {
            OtherPly::Prev => Expr::Time(TimeOp::Prev, vec![self]),
            OtherPly::Next => Expr::Time(TimeOp::Next, vec![self]),
            OtherPly::Ply(_) | OtherPly::End => Expr::and([Expr::Fact(other.fact()), self]).ever(),
        }
    }

    /// The conjuncts that have one value for a game, and the others.
    pub fn split_by_level(self) -> (Expr, Expr) {
        let (of_game, of_plies): (Vec<_>, Vec<_>) =
            self.into_conjuncts().into_iter().partition(|part| part.level() == Level::Game);
        (Expr::and(of_game), Expr::and(of_plies))
    }

    /// Its board, with its side to move and any rights.
    pub fn position(state: &State) -> Expr {
        Expr::and([
            Expr::Board(BoardTest::Pattern(state.planes, Completeness::Whole)),
            Expr::Fact(Fact::ToMove(state.turn)),
        ])
    }

    /// The same with its rights too.
    pub fn exact_position(state: &State) -> Expr {
        let rights = Legal::Rights { castling: state.castling, en_passant: state.en_passant() };
        Expr::and([Expr::position(state), Expr::Board(BoardTest::Legal(rights))])
    }

    pub fn any(set: Set) -> Expr {
        Expr::Board(BoardTest::Any(set.simplified()))
    }

    /// `tally op n`. To ask whether a set is empty needs no count.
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

    /// Its operands that are conditions. [`Subtree`] also reaches those inside sets and numbers.
    pub fn children(&self) -> &[Expr] {
        match self {
            Expr::SomePiece(binding) => std::slice::from_ref(&binding.body),
            Expr::Not(child) | Expr::Ever(child) | Expr::Count(child, _) => std::slice::from_ref(child),
            Expr::And(children) | Expr::Or(children) | Expr::Time(_, children) => children,
            Expr::Constant(_) | Expr::Header(_) | Expr::Board(_) | Expr::Fact(_) | Expr::Compare(..) => &[],
        }
    }

    pub fn level(&self) -> Level {
        match self {
            Expr::Constant(_) | Expr::Header(_) | Expr::Ever(_) | Expr::Count(..) => Level::Game,
            Expr::Time(..) | Expr::Board(_) | Expr::Fact(_) => Level::Position,
            Expr::Compare(number, _) => number.level(),
            Expr::Not(_) | Expr::And(_) | Expr::Or(_) | Expr::SomePiece(_) => {
                let varies = self.children().iter().any(|child| child.level() == Level::Position);
                if varies { Level::Position } else { Level::Game }
            }
        }
    }

    /// Whether its value at a ply needs the board of no other ply.
    pub fn is_local(&self) -> bool {
        !Subtree::Condition(self).has(&Subtree::reads_other_plies)
    }

    /// Whether a board that stands alone can answer it.
    pub fn fits_a_board(&self) -> bool {
        Subtree::Condition(self).fits_a_board()
    }

    pub fn needs_replay(&self) -> bool {
        match self {
            Expr::Constant(_) | Expr::Header(_) => false,
            Expr::Ever(_)
            | Expr::Count(..)
            | Expr::Time(..)
            | Expr::Board(_)
            | Expr::Fact(_)
            | Expr::Compare(..)
            | Expr::SomePiece(_) => true,
            Expr::Not(_) | Expr::And(_) | Expr::Or(_) => self.children().iter().any(Expr::needs_replay),
        }
    }

    /// Whether it asks for something of the move that led to this very ply, or for the end that this move made.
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
                    expr @ (Expr::SomePiece(_) | Expr::Time(TimeOp::Line | TimeOp::Stated(..), _)),
                ) => expr.children().last().is_some_and(Expr::is_about_move),
                _ => !tree.reads_other_plies() && tree.any_child(&mut is_about_move),
            }
        }
        is_about_move(Subtree::Condition(self))
    }

    /// For a game that matches, the plies that show why. `None` where no ply does.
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
