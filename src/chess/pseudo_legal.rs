//! Moves that follow the pieces' rules, whether or not they leave the king attacked.

use shakmaty::{Bitboard, CastlingSide, Piece, Rank, Role, Square, attacks};

use super::geometry::forward;
use super::{MoveParts, Special, Spelling, State};

impl State {
    /// Where a piece of either side could move, castling aside.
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

    /// Those of the side to move. Castling and en passant count only where they are legal.
    pub fn pseudo_legal_moves(&self) -> Vec<MoveParts> {
        let castlings =
            CastlingSide::ALL.into_iter().filter_map(|wing| self.find(Spelling::Castle(wing)).ok()?.parts());
        let (color, mut moves) = (self.turn, castlings.collect::<Vec<_>>());
        for role in Role::ALL {
            for from in self.planes.pieces(role.of(color)) {
                for to in self.pseudo_legal_targets(role.of(color), from) {
                    let plain = MoveParts {
                        color,
                        role,
                        from,
                        to,
                        captured: self.planes.role_at(to),
                        special: Special::None,
                    };
                    if role == Role::Pawn && Bitboard::BACKRANKS.contains(to) {
                        moves.extend(
                            Role::ALL[1..5]
                                .iter()
                                .map(|&new| MoveParts { special: Special::Promotion(new), ..plain }),
                        );
                    } else if role == Role::Pawn && self.passed == Some(to) {
                        moves.push(MoveParts {
                            captured: Some(Role::Pawn),
                            special: Special::EnPassant,
                            ..plain
                        });
                    } else {
                        moves.push(plain);
                    }
                }
            }
        }
        moves
    }
}
