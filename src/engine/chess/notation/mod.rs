//! This module resolves a written move against a position.
//!
//! A parser reduces SAN or coordinate notation to a [`Spelling`]. [`State::find`] then returns a move word only if
//! exactly one legal move fits. It works backward from the target square, so it never generates all legal moves.

pub mod move_text;
pub mod san_table;

use shakmaty::{Bitboard, CastlingSide, File, Rank, Role, Square, attacks};

use super::{MoveParts, MoveWord, Planes, Special, State, is_checked};

/// What the text of a move says, before it is checked against a position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spelling {
    Move {
        /// The role that the text names. `None` means a pawn or, if the origin is given in full, whatever piece stands
        /// there.
        role: Option<Role>,
        /// The squares that the written file and rank allow.
        origins: Bitboard,
        to: Square,
        promotion: Option<Role>,
    },
    Castle(CastlingSide),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MoveError {
    Illegal,
    Ambiguous,
}

impl State {
    /// Returns the one legal move that fits the spelling, or an error if none or several do.
    #[inline]
    pub fn find(&self, spelling: Spelling) -> Result<MoveWord, MoveError> {
        let (role, origins, to, promotion) = match spelling {
            Spelling::Move { role, origins, to, promotion } => (role, origins, to, promotion),
            Spelling::Castle(wing) => return self.castle(wing),
        };
        let role = role.or_else(|| self.planes.role_at(origins.single_square()?)).unwrap_or(Role::Pawn);
        let mut legal = self.moves_to(role, origins, to, promotion);
        match (legal.next(), legal.next()) {
            (Some(word), None) => Ok(word),
            (Some(_), Some(_)) => Err(MoveError::Ambiguous),
            (None, _) if role == Role::King && promotion.is_none() => self.castle_by_squares(origins, to),
            (None, _) => Err(MoveError::Illegal),
        }
    }

    /// Returns the legal moves of a `role` from `origins` to `to`, except castling.
    #[inline]
    fn moves_to(
        &self,
        role: Role,
        origins: Bitboard,
        to: Square,
        promotion: Option<Role>,
    ) -> impl Iterator<Item = MoveWord> {
        let color = self.turn;
        let mut captured = self.planes.role_at(to);
        let mut special = promotion.map_or(Special::None, Special::Promotion);
        let mut from = match role {
            Role::Pawn => {
                let diagonal = attacks::pawn_attacks(!color, to) & origins;
                let stays_on_file = (origins & to.file()).any();
                if captured.is_some() {
                    diagonal
                } else if !stays_on_file && self.passed == Some(to) {
                    (captured, special) = (Some(Role::Pawn), Special::EnPassant);
                    diagonal
                } else {
                    self.push_origins(to)
                }
            }
            _ => attacks::attacks(to, role.of(color), self.planes.occupied()),
        };
        let promotes = role == Role::Pawn && Bitboard::BACKRANKS.contains(to);
        let blocked = self.planes.side(color).contains(to) || captured == Some(Role::King);
        if blocked || promotes != promotion.is_some() {
            from = Bitboard::EMPTY;
        }
        (from & origins & self.planes.pieces(role.of(color)))
            .into_iter()
            .map(move |from| MoveParts { color, role, from, to, captured, special }.word())
            .filter(|&word| self.keeps_king_safe(word))
    }

    /// Returns the squares from which a pawn could be pushed to the empty square `to`: the one behind it and, if that
    /// is empty, the origin of a double step.
    #[inline]
    fn push_origins(&self, to: Square) -> Bitboard {
        let back = self.turn.fold_wb(-8, 8);
        let behind = Bitboard::from(to).shift(back);
        let double = (behind & !self.planes.occupied() & self.turn.relative_rank(Rank::Third)).shift(back);
        behind | double
    }

    /// Returns the castling move on this wing if it is legal. This applies the rules of Chess960, which hold in
    /// standard chess too.
    fn castle(&self, wing: CastlingSide) -> Result<MoveWord, MoveError> {
        let color = self.turn;
        let king = self.planes.pieces(color.king()).first().ok_or(MoveError::Illegal)?;
        let rook = self.castling_rook(color, wing).ok_or(MoveError::Illegal)?;
        let path = |from: Square, to: Square| attacks::between(from, to).with(from).with(to);
        let (king_path, rook_path) = (path(king, wing.king_to(color)), path(rook, wing.rook_to(color)));
        let lifted = self.planes.without(king).without(rook);
        let is_attacked = |square: Square| {
            is_checked(&(lifted ^ Planes::only(color.king(), Bitboard::from(square).0)), color)
        };
        if (lifted.occupied() & (king_path | rook_path)).any() || king_path.into_iter().any(is_attacked) {
            return Err(MoveError::Illegal);
        }
        Ok(MoveParts::castling(color, king, rook).word())
    }

    /// Resolves castling that is written as a move of the king: `e1g1`, or `e1h1` onto the rook.
    #[cold]
    fn castle_by_squares(&self, origins: Bitboard, to: Square) -> Result<MoveWord, MoveError> {
        let king = origins.single_square().ok_or(MoveError::Illegal)?;
        let word = self.castle(CastlingSide::from_king_side(to.file() > king.file()))?;
        let fits = |parts: MoveParts| {
            let far = File::distance(king.file(), to.file()) > 1;
            parts.from == king && (parts.to == to || (far && parts.target() == to))
        };
        word.parts().is_some_and(fits).then_some(word).ok_or(MoveError::Illegal)
    }
}
