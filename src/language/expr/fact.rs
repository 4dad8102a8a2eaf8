//! The questions that have no operands.

use shakmaty::{Bitboard, CastlingSide, Color, Role, Square};

use super::{Comparison, Glob};
use crate::chess::{Nag, Phase, PieceSet, Sidecar};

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

/// Questions that need the whole state of a position, and mostly its legal moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Legal {
    NoMove,
    CanMate,
    CanDiscoverCheck,
    CanTakeEnPassant,
    /// These rooks may castle and no other, and this is the square of a legal en passant capture.
    Rights {
        castling: Bitboard,
        en_passant: Option<Square>,
    },
}

/// A question about a ply's place in its game.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Fact {
    ToMove(Color),
    CanCastle(Color, CastlingSide),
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
            Fact::ToMove(_) | Fact::CanCastle(..) | Fact::Phase(_) => true,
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
            | Fact::CanCastle(..)
            | Fact::Phase(_)
            | Fact::Ply(_)
            | Fact::LastPly
            | Fact::MoveNumber(_)
            | Fact::Repetition(_) => None,
        }
    }
}
