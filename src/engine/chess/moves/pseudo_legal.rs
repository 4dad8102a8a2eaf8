//! This module generates pseudo-legal moves: those that follow the pieces' rules, whether or not they leave the king
//! attacked.
//!
//! Measures of mobility count such moves for both sides, which a generator of legal moves cannot do for the side that
//! is not to move.

use shakmaty::{Bitboard, CastlingSide, Piece, Rank, Role, Square, attacks};

use crate::chess::board::geometry::forward;
use crate::chess::{MoveParts, Special, Spelling, State};

impl State {
    /// Returns the squares to which a piece of either side could move, except by castling. En passant counts only for
    /// the side to move, and only if some pawn can legally capture that way.
    #[inline(always)]
    pub fn pseudo_legal_targets(&self, piece: Piece, from: Square) -> Bitboard {
        let (color, occupied) = (piece.color, self.planes.occupied());
        let attacked = attacks::attacks(from, piece, occupied);
        if piece.role != Role::Pawn {
            return attacked & !self.planes.side(color);
        }
        let push = forward(color, from.into()) & !occupied;
        let double = forward(color, push & color.relative_rank(Rank::Third)) & !occupied;
        let mut en_passant = Bitboard::EMPTY;
        if color == self.turn
            && self.passed.is_some_and(|square| attacked.contains(square))
            && let Some(square) = self.en_passant()
        {
            en_passant.add(square);
        }
        push | double | en_passant | (attacked & self.planes.side(!color))
    }

    /// Returns the pseudo-legal moves of the side to move. Castling and en passant count only in positions where they
    /// are legal.
    pub fn pseudo_legal_moves(&self) -> Vec<MoveParts> {
        let castlings =
            CastlingSide::ALL.into_iter().filter_map(|wing| self.find(Spelling::Castle(wing)).ok()?.parts());
        let (color, mut moves) = (self.turn, castlings.collect::<Vec<_>>());
        for role in Role::ALL {
            for from in self.planes.pieces(role.of(color)) {
                for to in self.pseudo_legal_targets(role.of(color), from) {
                    let mut add = |captured, special| {
                        moves.push(MoveParts { color, role, from, to, captured, special })
                    };
                    let captured = self.planes.role_at(to);
                    if role == Role::Pawn && Bitboard::BACKRANKS.contains(to) {
                        for &promoted in &Role::ALL[1..5] {
                            add(captured, Special::Promotion(promoted));
                        }
                    } else if role == Role::Pawn && self.passed == Some(to) {
                        add(Some(Role::Pawn), Special::EnPassant);
                    } else {
                        add(captured, Special::None);
                    }
                }
            }
        }
        moves
    }
}
