//! This module defines the conditions on a ply that contain no other expression.
//!
//! A [`Fact`] reads data other than the pieces, such as the side to move or a clock. A [`Legal`] needs the whole state
//! of the position, and [`Completeness`] says how a pattern of pieces is matched.

use shakmaty::{Bitboard, CastlingSide, Color, Role, Square};

use super::{Comparison, Glob};
use crate::chess::{Nag, Phase, PieceSet, Sidecar};

/// How much of the board a pattern of pieces specifies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Completeness {
    /// The board may have other pieces too.
    Partial,
    /// The pattern has only pawns, and the board has no other pawn.
    AllPawns,
    /// The board has no other piece.
    Whole,
}

impl Completeness {
    /// Returns the kinds of piece of which the board may have no more than the pattern has.
    pub fn complete(self) -> PieceSet {
        match self {
            Completeness::Partial => PieceSet::NONE,
            Completeness::AllPawns => PieceSet::role(Role::Pawn),
            Completeness::Whole => PieceSet::OCCUPIED,
        }
    }
}

/// A condition that needs the whole state of a position, and in most cases its legal moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Legal {
    NoMove,
    CanMate,
    CanDiscoverCheck,
    CanTakeEnPassant,
    /// Exactly the rooks on `castling` have the right to castle, and `en_passant` is the square of a legal en passant
    /// capture, or `None` if there is no such capture.
    Rights {
        castling: Bitboard,
        en_passant: Option<Square>,
    },
}

/// A condition on a ply that reads something other than the placement of the pieces.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Fact {
    ToMove(Color),
    CanCastle(Color, CastlingSide),
    Phase(Phase),
    Ply(Comparison),
    LastPly,
    MoveNumber(Comparison),
    /// The position has now occurred at least this many times.
    Repetition(usize),
    /// The side's latest clock reading, in milliseconds, passes the comparison.
    Clock(Color, Comparison),
    /// The evaluation, in centipawns from White's side, passes the comparison.
    Eval(Comparison),
    Comment(Glob),
    Glyph(Nag),
    /// The position is not on the game's main line.
    InVariation,
    /// The ply follows a move, and that is no null move. Only the lowering makes this fact.
    AfterMove,
    /// The condition with this number holds, whose answers the caller supplies. Only a search of lines makes this fact.
    Supplied(usize),
}

impl Fact {
    /// Returns whether a single board, without its game, can answer the fact.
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
            | Fact::Glyph(_)
            | Fact::InVariation
            | Fact::AfterMove
            | Fact::Supplied(_) => false,
        }
    }

    /// Returns the sidecar (optional data beside the moves) that the fact reads. The fact is false in a game that lacks
    /// it.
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
            | Fact::Repetition(_)
            | Fact::InVariation
            | Fact::AfterMove
            | Fact::Supplied(_) => None,
        }
    }
}
