//! From a move as it is written to its word, and back to SAN.

use std::hint::select_unpredictable;

use shakmaty::{Bitboard, CastlingSide, Color, File, Position, Rank, Role, Square, attacks};

use super::{MoveParts, MoveWord, PIECES, Planes, Special, State, piece_index};

/// What the text of a move says, before it is held against a position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spelling {
    Move {
        /// Without a letter: a pawn, or whatever stands on a fully given origin.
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

/// Where a piece could come from on an empty board: by piece, whether it captures, and target.
/// A pawn's promotions are left out.
static ORIGINS: [[[u64; 64]; 2]; 12] = {
    let mut origins = [[[0; 64]; 2]; 12];
    let mut index = 0;
    while index < 12 * 64 {
        let (piece, to) = (PIECES[index / 64], Square::ALL[index % 64]);
        let attackers = attacks::attacks(to, piece.role.of(piece.color.other()), Bitboard::EMPTY).0;
        let here = Bitboard::from_square(to).0;
        let pushers = match piece.color {
            Color::White => here >> 8 | (here >> 16 & Bitboard::from_rank(Rank::Second).0),
            Color::Black => here << 8 | (here << 16 & Bitboard::from_rank(Rank::Seventh).0),
        };
        let [quiet, capture] = match piece.role {
            Role::Pawn if here & Bitboard::BACKRANKS.0 != 0 => [0, 0],
            Role::Pawn => [pushers, attackers],
            _ => [attackers, attackers],
        };
        origins[index / 64][0][index % 64] = quiet;
        origins[index / 64][1][index % 64] = capture;
        index += 1;
    }
    origins
};

/// [`Planes::in_check`] without the large tables of sliding attacks, which would miss the cache:
/// few sliders stand on a line with the king, and each is looked at alone.
#[inline(always)]
fn is_checked(planes: &Planes, color: Color) -> bool {
    let Some(king) = planes.pieces(color.king()).first() else { return false };
    let reach = |role: Role| ORIGINS[piece_index(role.of(color))][1][king as usize];
    let steppers = (planes.role(Role::Pawn) & attacks::pawn_attacks(color, king))
        | (planes.role(Role::Knight) & reach(Role::Knight))
        | (planes.role(Role::King) & reach(Role::King));
    let aligned = (steppers | planes.sliders(reach(Role::Bishop), reach(Role::Rook))) & planes.side(!color);
    let attacks_king = |from: Square| (attacks::between(king, from) & planes.occupied()).is_empty();
    // The first is tried without a branch; h8 stands in where there is none.
    let first = aligned.with(Square::H8).first().unwrap_or(king);
    (aligned.contains(first) & attacks_king(first)) || aligned.without(first).into_iter().any(attacks_king)
}

impl State {
    /// Plays the one legal move that fits, if it is no promotion, en passant or castling, and has
    /// no rival. Otherwise nothing changes, and [`State::find`] has the answer. Which piece moves,
    /// and whether it captures, cannot be predicted, so there is no branch on either.
    #[inline(always)]
    pub fn play_plain(&mut self, role: Role, origins: Bitboard, to: Square) -> Option<MoveWord> {
        let (color, planes) = (self.turn, self.planes);
        let (piece, occupied) = (role.of(color), planes.occupied());
        let reach = ORIGINS[piece_index(piece)][usize::from(occupied.contains(to))][to as usize];
        let candidates = planes.pieces(piece) & origins & reach;
        let (first, last) = (candidates.first()?, candidates.last()?);
        let is_clear = |from| (attacks::between(to, from) & occupied).is_empty();
        let from = select_unpredictable(is_clear(first), first, last);
        let has_rival = (is_clear(first) & is_clear(last) & (first != last))
            | candidates.without(first).without(last).any();
        let after = planes.without(from).without(to) ^ Planes::only(piece, Bitboard::from(to).0);
        let untouchable = planes.side(color) | planes.role(Role::King);
        if has_rival | !is_clear(from) | untouchable.contains(to) | is_checked(&after, color) {
            return None;
        }
        let parts = MoveParts { color, role, from, to, captured: planes.role_at(to), special: Special::None };
        self.advance(parts, after);
        Some(parts.word())
    }

    /// The one legal move that fits.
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

    /// Standard algebraic notation of a legal move, with its `+` or `#`.
    pub fn san(&self, word: MoveWord) -> String {
        let Some(parts) = word.parts() else {
            return "--".to_owned();
        };
        let mut text = String::with_capacity(8);
        if let Some(wing) = parts.wing() {
            text.push_str(if wing.is_king_side() { "O-O" } else { "O-O-O" });
        } else {
            self.write_origin(parts, &mut text);
            if parts.captured.is_some() {
                text.push('x');
            }
            text.extend([parts.to.file().char(), parts.to.rank().char()]);
            if let Some(role) = parts.promotion() {
                text.extend(['=', role.upper_char()]);
            }
        }
        let after = self.after(word);
        if after.planes.in_check(after.turn) {
            let mate = after.to_chess().is_some_and(|position| position.is_checkmate());
            text.push(if mate { '#' } else { '+' });
        }
        text
    }

    fn write_origin(&self, parts: MoveParts, text: &mut String) {
        let (file, rank) = (parts.from.file(), parts.from.rank());
        if parts.role == Role::Pawn {
            if parts.captured.is_some() {
                text.push(file.char());
            }
            return;
        }
        text.push(parts.role.upper_char());
        let others = self.moves_to(parts.role, !Bitboard::from(parts.from), parts.to, None);
        let rivals: Bitboard = others.filter_map(|word| Some(word.parts()?.from)).collect();
        let shares_file = (rivals & file).any();
        if rivals.any() && (!shares_file || (rivals & rank).any()) {
            text.push(file.char());
        }
        if shares_file {
            text.push(rank.char());
        }
    }

    /// The legal moves of a `role` from `origins` to `to`, castling aside.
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
                    self.pusher(to)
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

    /// The only square from which a pawn could be pushed to the empty square `to`.
    #[inline]
    fn pusher(&self, to: Square) -> Bitboard {
        let back = self.turn.fold_wb(-8, 8);
        let behind = Bitboard::from(to).shift(back);
        let double = (behind & !self.planes.occupied() & self.turn.relative_rank(Rank::Third)).shift(back);
        behind | double
    }

    #[cold]
    fn castle(&self, wing: CastlingSide) -> Result<MoveWord, MoveError> {
        let legal = self.to_chess().and_then(|position| position.castling_moves(wing).pop());
        legal.map(|m| MoveWord::of(self.turn, m)).ok_or(MoveError::Illegal)
    }

    /// Castling written as the king's move: `e1g1`, or `e1h1` onto the rook.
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
