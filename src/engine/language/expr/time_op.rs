//! This module defines the temporal operators, which relate a ply to other plies of its game.
//!
//! A [`TimeOp`] combines conditions, and an [`OtherPly`] names the ply at which a set or a number is read.

use shakmaty::{Bitboard, Color};

use super::{Comparison, Fact, Op};

/// A temporal operator. Its operands are the conditions in `Expr::Time`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum TimeOp {
    Prev,
    Next,
    /// The operand holds at this ply or an earlier one.
    Once,
    /// The operand holds at a later ply.
    Later,
    /// The operand holds at each of this many plies, which end at this ply.
    Held(usize),
    /// The operand holds at one of this many plies before this ply.
    Within(usize),
    /// The second operand holds now or later, and the first at each ply until then.
    Until,
    /// The operands hold at consecutive plies, the last one at this ply.
    Line,
    /// The steps hold in order, not necessarily at consecutive plies. The operands are the conditions of all steps,
    /// with each `Line` flattened, and the numbers say how many belong to each step.
    Sequence(Vec<usize>),
    /// The operands form a line that is repeated. As a step of another line, it takes as many plies as its repetitions
    /// do.
    Repeat(RepeatCount),
    /// The operand held at an earlier ply whose board is like this one.
    Echo(Likeness),
    /// The operand holds at this ply, and is a theme that the given side plays, or either side for `None`. This changes
    /// no answer, and is emitted only when a query is expanded for a worksheet, whose diagram goes before the theme.
    ThemeStart(Option<Color>, Beginning),
}

/// Where a theme begins, counted from a ply at which it holds. Its point is the move that completes it, such as the
/// capture after a fork.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Beginning {
    /// The theme's first move is `back` plies earlier, and its point comes `ahead` plies later.
    Idea { back: usize, ahead: usize },
    /// The theme consists of up to `moves` moves of the piece that has just moved, each within `pause` plies of the
    /// next.
    Manoeuvre { moves: usize, pause: usize },
    /// The theme is the position itself, and the point of its play comes `ahead` plies later.
    Setting { ahead: usize },
}

impl TimeOp {
    /// Returns the offset in plies of `Prev` or `Next`, and `None` for any other operator.
    pub fn offset(&self) -> Option<isize> {
        match self {
            TimeOp::Prev => OtherPly::Prev.offset(),
            TimeOp::Next => OtherPly::Next.offset(),
            _ => None,
        }
    }
}

/// The least and the greatest number of repetitions of a `Repeat`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RepeatCount {
    pub least: usize,
    pub most: usize,
}

/// How alike two boards must be for an `Echo`: they differ on exactly `differences` squares of `area`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Likeness {
    pub differences: usize,
    pub area: Bitboard,
}

/// Another ply, at which a set or a number is taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum OtherPly {
    Prev,
    Next,
    Ply(i64),
    End,
}

impl OtherPly {
    /// Returns the offset from the current ply, or `None` for a fixed ply of the game.
    pub fn offset(self) -> Option<isize> {
        match self {
            OtherPly::Prev => Some(-1),
            OtherPly::Next => Some(1),
            OtherPly::Ply(_) | OtherPly::End => None,
        }
    }

    /// Returns the condition that holds only at this fixed ply of a game, such as "this is the last ply". Do not call
    /// it for `Prev` and `Next`, which have an [`offset`](OtherPly::offset) instead.
    pub fn as_fact(self) -> Fact {
        match self {
            OtherPly::Ply(ply) => Fact::Ply(Comparison::new(Op::Equal, ply)),
            OtherPly::Prev | OtherPly::Next | OtherPly::End => Fact::LastPly,
        }
    }
}
