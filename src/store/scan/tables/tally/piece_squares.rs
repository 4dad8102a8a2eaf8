//! This module follows the squares of each kind of piece through a game.
//!
//! The keys of SAN need one kind of piece at each move. Here that is one load, and a move needs no large table, where the
//! planes of a board would have to be combined and fetched.

use plyscan_engine::chess::{MoveParts, MoveWord, PIECES, Planes};
use shakmaty::{Bitboard, Color, Piece, Role, Square};

/// A move other than castling, a promotion or en passant, without its capture.
#[derive(Clone, Copy)]
pub struct PlainMove {
    /// The [`slot`] of the moving piece.
    mover: u8,
    pub from: Square,
    pub to: Square,
}

impl PlainMove {
    pub fn new(parts: MoveParts) -> PlainMove {
        PlainMove { mover: slot(parts.role.of(parts.color)) as u8, from: parts.from, to: parts.to }
    }
}

/// Returns the index of a kind of piece among the sets. Indices 0 and 1 stand for no piece.
#[inline(always)]
fn slot(piece: Piece) -> usize {
    2 * piece.role as usize + piece.color.fold_wb(1, 0)
}

pub struct PieceSquares {
    /// The squares of each kind of piece, by its [`slot`].
    sets: [Bitboard; 16],
    occupied: Bitboard,
}

impl PieceSquares {
    #[inline(always)]
    pub fn new(board: &Planes) -> PieceSquares {
        let mut sets = [Bitboard::EMPTY; _];
        for piece in PIECES {
            sets[slot(piece)] = board.pieces(piece);
        }
        PieceSquares { sets, occupied: board.occupied() }
    }

    #[inline(always)]
    pub fn occupied(&self) -> Bitboard {
        self.occupied
    }

    /// Returns the squares of the pieces that have the mover's role and colour.
    #[inline(always)]
    pub fn like_mover(&self, played: PlainMove) -> Bitboard {
        self.sets[usize::from(played.mover) % 16]
    }

    #[inline(always)]
    pub fn king_of_mover(&self, played: PlainMove) -> Bitboard {
        self.sets[slot(Color::Black.king()) + usize::from(played.mover) % 2]
    }

    /// Plays a plain move. `word` tells what it captures.
    #[inline(always)]
    pub fn play(&mut self, played: PlainMove, word: MoveWord) {
        let (from, to) = (Bitboard::from(played.from), Bitboard::from(played.to));
        self.sets[usize::from(played.mover) % 16] ^= from | to;
        // The victim is Black's if the mover is White, and a quiet move takes from the set of no piece.
        self.sets[word.capture_and_color()] ^= to;
        self.occupied = (self.occupied ^ from) | to;
    }

    /// Plays castling, a promotion or en passant.
    #[inline(always)]
    pub fn play_special(&mut self, word: MoveWord) {
        let Some(parts) = word.parts() else { return };
        let mut toggle = |role: Role, color: Color, square: Square| {
            self.sets[slot(role.of(color))].toggle(square);
            self.occupied.toggle(square);
        };
        toggle(parts.role, parts.color, parts.from);
        toggle(parts.promotion().unwrap_or(parts.role), parts.color, parts.target());
        if let Some(wing) = parts.wing() {
            toggle(Role::Rook, parts.color, parts.to);
            toggle(Role::Rook, parts.color, wing.rook_to(parts.color));
        } else if let Some(victim) = parts.captured {
            toggle(victim, !parts.color, parts.victim_square());
        }
    }
}
