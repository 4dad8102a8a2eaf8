//! Conditions on games and positions.

use shakmaty::{Color, Role};

use super::{Comparison, Glob, HeaderTest, MoveFilter, Op, Set, Tally};
use crate::chess::{Nag, Phase, PieceSet, Planes, Sidecar, State};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Expr {
    Constant(bool),
    Not(Box<Expr>),
    And(Vec<Expr>),
    Or(Vec<Expr>),
    Header(HeaderTest),
    /// The other quantifiers are written with this one.
    Ever(Box<Expr>),
    Count(Box<Expr>, Comparison),
    Time(TimeOp, Vec<Expr>),
    Board(BoardTest),
    Fact(Fact),
}

/// A question about one position and the move that led to it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum BoardTest {
    /// The set has a square.
    Any(Set),
    Compare(Tally, Comparison),
    /// These pieces stand there.
    Pattern(Planes, Completeness),
    Move(MoveFilter),
    Legal(Legal),
}

/// How much of the board a pattern gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Completeness {
    Partial,
    /// It has only pawns, and the board has no other pawn.
    AllPawns,
    Whole,
}

impl Completeness {
    /// The pieces of which the board has no more than the pattern.
    pub fn complete(self) -> PieceSet {
        match self {
            Completeness::Partial => PieceSet::NONE,
            Completeness::AllPawns => PieceSet::role(Role::Pawn),
            Completeness::Whole => PieceSet::OCCUPIED,
        }
    }
}

/// Questions that need the legal moves of the side to move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Legal {
    NoMove,
    CanMate,
    CanDiscoverCheck,
}

/// A question about a ply's place in its game.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Fact {
    ToMove(Color),
    Phase(Phase),
    Ply(Comparison),
    LastPly,
    MoveNumber(Comparison),
    Repetition(usize),
    /// In milliseconds.
    Clock(Color, Comparison),
    Eval(Comparison),
    Comment(Glob),
    Glyph(Nag),
}

impl Fact {
    /// Whether a board that stands alone can answer it.
    pub fn fits_a_board(&self) -> bool {
        match self {
            Fact::ToMove(_) | Fact::Phase(_) => true,
            Fact::Ply(_)
            | Fact::LastPly
            | Fact::MoveNumber(_)
            | Fact::Repetition(_)
            | Fact::Clock(..)
            | Fact::Eval(_)
            | Fact::Comment(_)
            | Fact::Glyph(_) => false,
        }
    }

    /// What it needs beside the moves. It is false in a game without that.
    pub fn sidecar(&self) -> Option<Sidecar> {
        match self {
            Fact::Clock(..) => Some(Sidecar::Clocks),
            Fact::Eval(_) => Some(Sidecar::Evals),
            Fact::Comment(_) | Fact::Glyph(_) => Some(Sidecar::Annotations),
            Fact::ToMove(_)
            | Fact::Phase(_)
            | Fact::Ply(_)
            | Fact::LastPly
            | Fact::MoveNumber(_)
            | Fact::Repetition(_) => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum TimeOp {
    Prev,
    Next,
    Once,
    Later,
    Held(usize),
    Within(usize),
    Until,
    Line,
    /// The operands are the steps, with each `Line` spelled out; these are the steps' lengths.
    Sequence(Vec<usize>),
}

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

    /// The conditions in it, itself included.
    pub fn size(&self) -> usize {
        1 + self.children().iter().map(Expr::size).sum::<usize>()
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

    pub fn children(&self) -> &[Expr] {
        match self {
            Expr::Not(child) | Expr::Ever(child) | Expr::Count(child, _) => std::slice::from_ref(child),
            Expr::And(children) | Expr::Or(children) | Expr::Time(_, children) => children,
            Expr::Constant(_) | Expr::Header(_) | Expr::Board(_) | Expr::Fact(_) => &[],
        }
    }

    pub fn level(&self) -> Level {
        match self {
            Expr::Constant(_) | Expr::Header(_) | Expr::Ever(_) | Expr::Count(..) => Level::Game,
            Expr::Time(..) | Expr::Board(_) | Expr::Fact(_) => Level::Position,
            Expr::Not(_) | Expr::And(_) | Expr::Or(_) => {
                let varies = self.children().iter().any(|child| child.level() == Level::Position);
                if varies { Level::Position } else { Level::Game }
            }
        }
    }

    /// Whether its value at a ply needs the board of no other ply.
    pub fn is_local(&self) -> bool {
        match self {
            Expr::Constant(_) | Expr::Header(_) | Expr::Board(_) | Expr::Fact(_) => true,
            Expr::Ever(_) | Expr::Count(..) | Expr::Time(..) => false,
            Expr::Not(_) | Expr::And(_) | Expr::Or(_) => self.children().iter().all(Expr::is_local),
        }
    }

    /// Whether a board that stands alone can answer it.
    pub fn fits_a_board(&self) -> bool {
        match self {
            Expr::Constant(_) | Expr::Board(_) => true,
            Expr::Fact(fact) => fact.fits_a_board(),
            Expr::Header(_) | Expr::Ever(_) | Expr::Count(..) | Expr::Time(..) => false,
            Expr::Not(_) | Expr::And(_) | Expr::Or(_) => self.children().iter().all(Expr::fits_a_board),
        }
    }

    pub fn needs_replay(&self) -> bool {
        match self {
            Expr::Constant(_) | Expr::Header(_) => false,
            Expr::Ever(_) | Expr::Count(..) | Expr::Time(..) | Expr::Board(_) | Expr::Fact(_) => true,
            Expr::Not(_) | Expr::And(_) | Expr::Or(_) => self.children().iter().any(Expr::needs_replay),
        }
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
            _ => (self.level() == Level::Position).then(|| self.clone()),
        }
    }
}
