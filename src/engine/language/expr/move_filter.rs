//! This module defines [`MoveFilter`], a condition on the move that led to a position.
//!
//! A filter is tested in two parts. [`MoveFilter::paths`] gives the pieces and squares that a matching move can have,
//! and [`MoveFilter::passes`] tests the rest. A move matches only if it satisfies both.

use shakmaty::{Bitboard, CastlingSide, Color, File, Piece, Rank, Role, Square};

use crate::chess::{MoveParts, PieceSet, Special};

/// A condition on one move. A field that is `None` accepts any value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MoveFilter {
    Along(Paths),
    /// The move fits this SAN, which is not castling.
    San {
        piece: Piece,
        file: Option<File>,
        rank: Option<Rank>,
        captures: bool,
        to: Square,
        promotion: Option<Role>,
    },
    Capture(Option<Role>),
    Promotion(Option<Role>),
    EnPassant,
    Castling(Color, Option<CastlingSide>),
}

/// The moves of a piece in `mover` from a square in `from` to a square in `to`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Paths {
    pub mover: PieceSet,
    pub from: Bitboard,
    pub to: Bitboard,
}

impl Paths {
    pub const ALL: Paths = Paths { mover: PieceSet::OCCUPIED, from: Bitboard::FULL, to: Bitboard::FULL };

    pub fn contains(self, m: MoveParts) -> bool {
        self.mover.contains(m.role.of(m.color)) && self.from.contains(m.from) && self.to.contains(m.target())
    }
}

impl MoveFilter {
    /// Returns paths that contain every move that matches the filter.
    pub fn paths(self) -> Paths {
        match self {
            MoveFilter::Along(paths) => paths,
            MoveFilter::San { piece, file, rank, to, .. } => Paths {
                mover: PieceSet::piece(piece),
                from: file.map_or(Bitboard::FULL, Bitboard::from)
                    & rank.map_or(Bitboard::FULL, Bitboard::from),
                to: to.into(),
            },
            MoveFilter::Castling(color, _) => Paths { mover: PieceSet::piece(color.king()), ..Paths::ALL },
            MoveFilter::Promotion(_) | MoveFilter::EnPassant => {
                Paths { mover: PieceSet::role(Role::Pawn), ..Paths::ALL }
            }
            MoveFilter::Capture(_) => Paths::ALL,
        }
    }

    /// Returns whether a move matches, given that it is in the filter's [`paths`](MoveFilter::paths).
    pub fn passes(self, m: MoveParts) -> bool {
        fn has<T: PartialEq>(found: Option<T>, wanted: Option<T>) -> bool {
            found.is_some() && (wanted.is_none() || found == wanted)
        }
        match self {
            MoveFilter::Along(_) => true,
            MoveFilter::San { piece, file, captures, promotion, .. } => {
                let is_push = piece.role == Role::Pawn && file.is_none();
                let capture_fits =
                    if captures { m.captured.is_some() } else { !is_push || m.captured.is_none() };
                capture_fits && m.wing().is_none() && (promotion.is_none() || m.promotion() == promotion)
            }
            MoveFilter::Capture(role) => has(m.captured, role),
            MoveFilter::Promotion(role) => has(m.promotion(), role),
            MoveFilter::EnPassant => m.special == Special::EnPassant,
            MoveFilter::Castling(_, wing) => has(m.wing(), wing),
        }
    }
}
