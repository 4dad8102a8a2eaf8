//! The ways from one ply to others.

use shakmaty::{Bitboard, Color};

use super::{Comparison, Fact, Op};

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
    /// The operands are a line. As a step of another line, it takes as many plies as its turns do.
    Repeat(Turns),
    /// The operand held at an earlier ply whose board is like this one.
    Echo(Likeness),
    /// The operand holds at this very ply. It is a theme that this side plays, or either side for `None`. Only the
    /// expansion for a worksheet has this.
    Stated(Option<Color>, Beginning),
}

/// Where a theme begins, counted from a ply at which it holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Beginning {
    /// Its first move is `back` plies earlier, and its point comes `ahead` plies later.
    Idea { back: usize, ahead: usize },
    /// It consists of up to so many moves of the piece that has just moved, each within `pause` plies of the next.
    Manoeuvre { moves: usize, pause: usize },
    /// It is the position itself, and the point of its play comes `ahead` plies later.
    Setting { ahead: usize },
}

impl TimeOp {
    /// If it only looks so many plies further on.
    pub fn offset(&self) -> Option<isize> {
        match self {
            TimeOp::Prev => OtherPly::Prev.offset(),
            TimeOp::Next => OtherPly::Next.offset(),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Turns {
    pub least: usize,
    pub most: usize,
}

/// Two boards differ on exactly so many of these squares.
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
    /// How many plies later it is, if that is the same for every ply.
    pub fn offset(self) -> Option<isize> {
        match self {
            OtherPly::Prev => Some(-1),
            OtherPly::Next => Some(1),
            OtherPly::Ply(_) | OtherPly::End => None,
        }
    }

    /// What holds at just that ply of a game, if it has no offset.
    pub fn fact(self) -> Fact {
        match self {
            OtherPly::Ply(ply) => Fact::Ply(Comparison::new(Op::Equal, ply)),
            OtherPly::Prev | OtherPly::Next | OtherPly::End => Fact::LastPly,
        }
    }
}
