//! Questions about the move that led to a position.

use shakmaty::{Bitboard, CastlingSide, Role};

use crate::chess::{MoveParts, PieceSet, Special};

/// A move passes if it meets every field. `None` asks nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MoveFilter {
    pub mover: PieceSet,
    pub from: Bitboard,
    pub to: Bitboard,
    /// What was taken, with the empty square for a move that takes nothing.
    pub captured: PieceSet,
    pub promotes: bool,
    pub promotion: Option<Role>,
    pub castles: Option<bool>,
    pub wing: Option<CastlingSide>,
    pub en_passant: bool,
}

impl MoveFilter {
    pub const ANY: MoveFilter = MoveFilter {
        mover: PieceSet::OCCUPIED,
        from: Bitboard::FULL,
        to: Bitboard::FULL,
        captured: PieceSet::ALL,
        promotes: false,
        promotion: None,
        castles: None,
        wing: None,
        en_passant: false,
    };

    /// Whether the move passes in everything but what it takes.
    pub fn passes_route(&self, m: MoveParts) -> bool {
        self.mover.contains(m.role.of(m.color))
            && self.from.contains(m.from)
            && self.to.contains(m.target())
            && (!self.promotes || m.promotion().is_some())
            && self.promotion.is_none_or(|role| m.promotion() == Some(role))
            && self.castles.is_none_or(|castles| m.wing().is_some() == castles)
            && self.wing.is_none_or(|wing| m.wing() == Some(wing))
            && (!self.en_passant || m.special == Special::EnPassant)
    }

    pub fn passes_capture(&self, m: MoveParts) -> bool {
        m.captured.map_or(self.captured.has_empty_square(), |role| self.captured.contains(role.of(!m.color)))
    }
}
