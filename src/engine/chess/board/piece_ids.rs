//! This module gives each piece an identity that lasts through a game.
//!
//! A piece is known by its kind and square in the start position, and keeps that identity when it moves or promotes. So
//! output can tell one knight from the other.

use std::fmt;

use shakmaty::{Piece, Square};

use crate::chess::{MoveWord, Planes};

/// The identity of a piece: its kind and its square in the start position. It displays as `wN_g1`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PieceId {
    pub piece: Piece,
    pub start: Square,
}

impl fmt::Display for PieceId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}_{}", self.piece.color.char(), self.piece.role.upper_char(), self.start)
    }
}

/// The identity of the piece on each square of the current position.
#[derive(Clone, Copy)]
pub struct PieceIds([Option<PieceId>; 64]);

impl PieceIds {
    pub fn new(start: &Planes) -> PieceIds {
        PieceIds(Square::ALL.map(|square| Some(PieceId { piece: start.piece_at(square)?, start: square })))
    }

    pub fn at(&self, square: Square) -> Option<PieceId> {
        self.0[square as usize]
    }

    /// Returns the identity of the piece on a square as text, which is empty for an empty square.
    pub fn name_at(&self, square: Square) -> String {
        self.at(square).map(|id| id.to_string()).unwrap_or_default()
    }

    pub fn play(&mut self, word: MoveWord) {
        let Some(parts) = word.parts() else { return };
        let mover = self.0[parts.from as usize].take();
        // This is the captured piece, if any, or the rook that castles.
        let other = self.0[parts.victim_square() as usize].take();
        if let Some(wing) = parts.wing() {
            self.0[wing.rook_to(parts.color) as usize] = other;
        }
        self.0[parts.target() as usize] = mover;
    }
}

/// A table that gives, for each square, the start square of the last piece that stood on it.
///
/// This is the quicker form of [`PieceIds`], which is updated at every ply of a replay. It never clears a vacated
/// square, so only the entries of occupied squares are meaningful.
pub struct Origins([Square; 64]);

impl Origins {
    pub const AT_START: Origins = Origins(Square::ALL);

    /// Returns the start square of the piece that a move captures, or `None` if it captures nothing. Call this before
    /// [`Origins::play`].
    #[inline(always)]
    pub fn victim_origin(&self, word: MoveWord) -> Option<Square> {
        // Captures come at random, so a branch would be mispredicted.
        std::hint::select_unpredictable(word.is_capture(), Some(self.0[word.victim_square() as usize]), None)
    }

    /// Plays a move, and returns the start square of the piece that moves.
    #[inline(always)]
    pub fn play(&mut self, word: MoveWord) -> Square {
        let [from, to] = word.ends();
        let origin = self.0[from as usize];
        if word.is_castling()
            && let Some(parts) = word.parts()
            && let Some(wing) = parts.wing()
        {
            self.0[wing.rook_to(parts.color) as usize] = self.0[parts.to as usize];
        }
        self.0[to as usize] = origin;
        origin
    }
}
