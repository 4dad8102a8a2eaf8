//! A move word is sixteen bits that name a move completely.
//!
//! A [`MoveWord`] holds the colour, the role, both squares, any promotion and the captured role. So what a move changes
//! on the board depends on the word alone, and replay is one table lookup and one XOR, with no move generation.
//! [`MoveParts`] is the decoded form.
//!
//! Corpora store these words, so their numbering must not change. Every `u16` can be looked up safely, even one that
//! names no move. In this file, a move is *quiet* if it captures nothing.

use std::fmt;

use bytemuck::{Pod, Zeroable};
use shakmaty::{Bitboard, CastlingSide, Color, Move, Piece, Role, Square};

use super::route::{self, ROUTES, Route, Special};
use crate::chess::Planes;

/// An encoded move. Bits 0 to 11 are the number of its route (role, origin, target and special kind), bit 12 is set for
/// Black, and bits 13 to 15 are the captured role.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pod, Zeroable, serde::Serialize, serde::Deserialize)]
#[repr(transparent)]
pub struct MoveWord(pub u16);

/// A move word decoded into its fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MoveParts {
    pub color: Color,
    pub role: Role,
    pub from: Square,
    /// The target square or, for castling, the rook's square. See [`MoveParts::target`].
    pub to: Square,
    pub captured: Option<Role>,
    pub special: Special,
}

pub(crate) const NULL_MOVE_TEXT: &str = "--";
pub(crate) const BLACK_BIT: u16 = 1 << 12;
pub(crate) const CAPTURE_SHIFT: u32 = 13;

/// The XOR that each word applies to the board. The table has a row for every `u16`, so a lookup cannot fail.
#[allow(long_running_const_eval)]
static DELTAS: [Planes; 1 << 16] = {
    let mut deltas = [Planes::EMPTY; 1 << 16];
    let mut quiet = 0;
    while quiet < MoveWord::QUIET {
        if let Some(parts) = MoveWord(quiet as u16).parts() {
            let delta = parts.quiet_delta();
            let victim = 1 << parts.victim_square() as u32;
            deltas[quiet] = delta;
            let mut role = 1;
            while role <= 5 {
                let captured = Planes::only(Role::ALL[role - 1].of(parts.color.other()), victim);
                deltas[quiet | role << CAPTURE_SHIFT] = delta.xor(captured);
                role += 1;
            }
        }
        quiet += 1;
    }
    deltas
};

/// The castling rights that each move ends, indexed by [`MoveWord::quiet_index`]. The two bytes are masks of the rooks'
/// files on White's back rank and on Black's.
static SPOILED: [[u8; 2]; MoveWord::QUIET] = {
    let mut spoiled = [[0; 2]; _];
    let mut word = 0;
    while word < MoveWord::QUIET {
        if let Some(MoveParts { color, role, from, to, .. }) = MoveWord(word as u16).parts() {
            let home = if matches!(role, Role::King) { Bitboard::from_rank(color.backrank()).0 } else { 0 };
            let squares = home | 1 << from as u32 | 1 << to as u32;
            spoiled[word] = [squares as u8, (squares >> 56) as u8];
        }
        word += 1;
    }
    spoiled
};

/// A hash of each quiet move: the XOR of a fixed random number for each bit of the board that the move changes.
#[allow(long_running_const_eval)]
static HASHES: [u16; MoveWord::QUIET] = {
    let mut hashes = [0; _];
    let mut index = 0;
    while index < 4 * MoveWord::QUIET {
        let (word, plane) = (index / 4, index % 4);
        let mut changed = DELTAS[word].0[plane];
        while changed != 0 {
            let bit = 64 * plane as u64 + changed.trailing_zeros() as u64;
            let mixed = (bit + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            hashes[word] ^= ((mixed ^ mixed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 48) as u16;
            changed &= changed - 1;
        }
        index += 1;
    }
    hashes
};

/// Mirrors a square vertically for Black, which converts between the board and White's view of a route.
#[inline(always)]
const fn relative(color: Color, square: Square) -> Square {
    Square::new(square as u32 ^ if color.is_white() { 0 } else { 56 })
}

impl MoveWord {
    /// The placeholder for the move before a start position. It changes nothing.
    pub const NONE: MoveWord = MoveWord(u16::MAX);

    /// Returns the null move of a side, which only passes the turn. It has no [parts](MoveWord::parts).
    pub const fn null(color: Color) -> MoveWord {
        MoveWord(route::NULL_MOVE | if color.is_white() { 0 } else { BLACK_BIT })
    }

    #[inline(always)]
    pub const fn is_null(self) -> bool {
        self.0 & !BLACK_BIT == route::NULL_MOVE
    }

    /// The number of words that have no captured role. They are the words below this value.
    pub const QUIET: usize = 1 << CAPTURE_SHIFT;

    /// Returns the word without its captured role, as an index into tables of [`MoveWord::QUIET`] entries.
    #[inline(always)]
    pub fn quiet_index(self) -> usize {
        usize::from(self.0) % MoveWord::QUIET
    }

    /// Returns the change that this move makes. An XOR with it plays the move on a board, or takes it back.
    #[inline(always)]
    pub fn delta(self) -> &'static Planes {
        &DELTAS[usize::from(self.0)]
    }

    /// Returns a hash of the change that a quiet move makes. If a sequence of quiet moves restores a board, the XOR of
    /// their hashes is 0.
    #[inline(always)]
    pub fn quiet_hash(self) -> u16 {
        HASHES[self.quiet_index()]
    }

    /// Returns the combined change of these moves. If this were inlined into code for AVX-512, it would become slow
    /// gathers.
    #[inline(never)]
    pub fn total_delta(words: &[MoveWord]) -> Planes {
        words.iter().fold(Planes::EMPTY, |planes, word| planes ^ *word.delta())
    }

    /// Returns the side that moves.
    #[inline(always)]
    pub const fn color(self) -> Color {
        Color::from_white(self.0 & BLACK_BIT == 0)
    }

    #[inline(always)]
    pub const fn is_capture(self) -> bool {
        self.0 >> CAPTURE_SHIFT != 0
    }

    /// Returns the piece that the move captures.
    #[inline(always)]
    pub fn victim(self) -> Option<Piece> {
        let role = Role::ALL.get(usize::from(self.0 >> CAPTURE_SHIFT).wrapping_sub(1))?;
        Some(role.of(!self.color()))
    }

    #[inline(always)]
    pub fn is_castling(self) -> bool {
        route::is_castling(self.0)
    }

    /// Returns twice the number of the captured role, which is 0 without a capture, plus 1 for a move of Black.
    #[inline(always)]
    pub fn capture_and_color(self) -> usize {
        usize::from(self.0 / BLACK_BIT)
    }

    #[inline(always)]
    pub fn is_promotion(self) -> bool {
        route::is_promotion(self.0)
    }

    #[inline(always)]
    pub fn is_double_step(self) -> bool {
        route::is_double_step(self.0)
    }

    /// Turns a quiet move into the same move capturing `role`.
    #[inline(always)]
    #[must_use]
    pub fn taking(self, role: Role) -> MoveWord {
        MoveWord(self.0 | (role as u16) << CAPTURE_SHIFT)
    }

    /// Returns the back-rank squares whose rooks may no longer castle after this move.
    #[inline(always)]
    pub fn lost_castling_rights(self) -> Bitboard {
        let [white, black] = SPOILED[self.quiet_index()];
        Bitboard(u64::from(white) | u64::from(black) << 56)
    }

    /// Returns every quiet move of both sides.
    pub fn quiet_moves() -> impl Iterator<Item = MoveParts> {
        (0..MoveWord::QUIET as u16).map(MoveWord).filter_map(MoveWord::parts)
    }

    /// Returns by how much this move changes the number of knights, bishops, rooks and queens on the board.
    #[inline(always)]
    pub fn officer_change(self) -> isize {
        isize::from(route::is_promotion(self.0)) - isize::from(self.0 >> CAPTURE_SHIFT > Role::Pawn as u16)
    }

    /// Decodes the word. Returns `None` for a word that names no move.
    #[inline(always)]
    pub const fn parts(self) -> Option<MoveParts> {
        let Some(route) = ROUTES[self.0 as usize % route::COUNT] else {
            return None;
        };
        if self.0 >> CAPTURE_SHIFT > Role::Queen as u16 {
            return None;
        }
        // This is a table because a branch on captures cannot be predicted.
        const CAPTURED: [Option<Role>; 8] = {
            use Role::{Bishop, Knight, Pawn, Queen, Rook};
            [None, Some(Pawn), Some(Knight), Some(Bishop), Some(Rook), Some(Queen), None, None]
        };
        let captured = CAPTURED[(self.0 >> CAPTURE_SHIFT) as usize];
        let color = self.color();
        Some(MoveParts {
            color,
            role: route.role,
            from: relative(color, route.from),
            to: relative(color, route.to),
            captured,
            special: route.special,
        })
    }

    /// Encodes a move that shakmaty generated for `color`.
    pub fn from_move(color: Color, m: Move) -> MoveWord {
        MoveParts::from_move(color, m).word()
    }

    /// Writes the move as [`MoveParts`] displays it, and a null move as `--`. Returns `None` for any other word.
    pub fn text(self) -> Option<String> {
        if self.is_null() {
            Some(NULL_MOVE_TEXT.to_owned())
        } else {
            self.parts().map(|parts| parts.to_string())
        }
    }

    /// Reads what [`MoveWord::text`] writes.
    pub fn from_text(color: Color, text: &str) -> Option<MoveWord> {
        if text == NULL_MOVE_TEXT {
            return Some(MoveWord::null(color));
        }
        let square = |bytes: &[u8]| Square::from_ascii(bytes).ok();
        let lettered = |bytes: &'_ [u8]| match bytes.first() {
            Some(&letter @ b'A'..=b'Z') => Some((Role::from_char(letter.into())?, 1)),
            _ => Some((Role::Pawn, 0)),
        };
        let parts = if text.starts_with('O')
            && let Some((_, squares)) = text.split_once(' ')
        {
            let (king, rook) = squares.as_bytes().split_at_checked(2)?;
            MoveParts::castling(color, square(king)?, square(rook)?)
        } else {
            let (role, skip) = lettered(text.as_bytes())?;
            let (from, rest) = text.as_bytes()[skip..].split_at_checked(2)?;
            let (&mark, rest) = rest.split_first()?;
            let (victim, skip) = lettered(rest)?;
            let (to, suffix) = rest[skip..].split_at_checked(2)?;
            let captured = (mark == b'x').then_some(victim);
            let special = match suffix {
                b"" => Special::None,
                b" e.p." => Special::EnPassant,
                &[b'=', letter] => Special::Promotion(Role::from_char(letter.into())?),
                _ => return None,
            };
            MoveParts { color, role, from: square(from)?, to: square(to)?, captured, special }
        };
        Some(parts.word()).filter(|word| word.parts() == Some(parts))
    }
}

impl MoveParts {
    /// Converts a move that shakmaty generated for `color`.
    #[inline]
    pub fn from_move(color: Color, m: Move) -> MoveParts {
        let special = match m {
            Move::EnPassant { .. } => Special::EnPassant,
            Move::Castle { .. } => Special::Castle,
            _ => m.promotion().map_or(Special::None, Special::Promotion),
        };
        let (role, to, captured) = (m.role(), m.to(), m.capture());
        MoveParts { color, role, from: m.from().unwrap_or(to), to, captured, special }
    }

    /// Returns the move in which the king and the rook on these squares castle.
    pub(crate) fn castling(color: Color, king: Square, rook: Square) -> MoveParts {
        MoveParts { color, role: Role::King, from: king, to: rook, captured: None, special: Special::Castle }
    }

    #[inline(always)]
    pub fn word(self) -> MoveWord {
        let (from, to) = (relative(self.color, self.from), relative(self.color, self.to));
        let route = Route { role: self.role, from, to, special: self.special };
        let captured = self.captured.map_or(0, |role| role as u16);
        MoveWord(route.number() | self.color.fold_wb(0, BLACK_BIT) | captured << CAPTURE_SHIFT)
    }

    /// Returns the side on which this move castles, or `None` if it is not castling.
    #[inline(always)]
    pub const fn wing(self) -> Option<CastlingSide> {
        match self.special {
            Special::Castle => Some(CastlingSide::from_king_side(self.to as u32 > self.from as u32)),
            _ => None,
        }
    }

    #[inline(always)]
    pub const fn promotion(self) -> Option<Role> {
        match self.special {
            Special::Promotion(role) => Some(role),
            _ => None,
        }
    }

    /// Returns the square on which the moving piece lands. For castling, that is the king's square on the g- or c-file.
    #[inline(always)]
    pub const fn target(self) -> Square {
        match self.wing() {
            Some(wing) => wing.king_to(self.color),
            None => self.to,
        }
    }

    /// Returns the square on which the captured piece stood. It differs from `to` only for en passant.
    pub const fn victim_square(self) -> Square {
        match self.special {
            Special::EnPassant => Square::ALL[self.to as usize ^ 8],
            _ => self.to,
        }
    }

    const fn quiet_delta(self) -> Planes {
        let arrives = match self.promotion() {
            Some(role) => role,
            None => self.role,
        };
        let delta = Planes::only(self.role.of(self.color), 1 << self.from as u32)
            .xor(Planes::only(arrives.of(self.color), 1 << self.target() as u32));
        match self.wing() {
            Some(wing) => {
                let squares = (1 << self.to as u32) ^ (1 << wing.rook_to(self.color) as u32);
                delta.xor(Planes::only(self.color.rook(), squares))
            }
            None => delta,
        }
    }
}

/// Writes long algebraic notation that leaves nothing out: `Ng1-f3`, `Bb5xNc6`, `e7-e8=Q`, `e5xd6 e.p.`, and `O-O e1h1`
/// with the squares of king and rook.
impl fmt::Display for MoveParts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let letter = |role: Role| ["", "N", "B", "R", "Q", "K"][role as usize - 1];
        let MoveParts { from, to, .. } = self;
        match (self.wing(), self.captured) {
            (Some(CastlingSide::KingSide), _) => write!(f, "O-O {from}{to}"),
            (Some(CastlingSide::QueenSide), _) => write!(f, "O-O-O {from}{to}"),
            (None, Some(victim)) => write!(f, "{}{from}x{}{to}", letter(self.role), letter(victim)),
            (None, None) => write!(f, "{}{from}-{to}", letter(self.role)),
        }?;
        match self.special {
            Special::Promotion(role) => write!(f, "={}", letter(role)),
            Special::EnPassant => f.write_str(" e.p."),
            Special::None | Special::Castle => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn moves() -> impl Iterator<Item = (MoveWord, MoveParts)> {
        (0..=u16::MAX).map(MoveWord).filter_map(|word| Some((word, word.parts()?)))
    }

    #[test]
    fn words_and_their_text_round_trip() {
        for (word, parts) in moves() {
            assert_eq!(parts.word(), word);
            if parts.wing().is_none() || parts.captured.is_none() {
                assert_eq!(MoveWord::from_text(parts.color, &parts.to_string()), Some(word));
            }
        }
        for text in ["", "Ng1-g3", "e2-e5", "e7-e8=P", "O-O e1", "Ng1xKf3", "é2-e4"] {
            assert_eq!(MoveWord::from_text(Color::White, text), None, "{text}");
        }
    }

    /// Stored corpora depend on these numbers.
    #[test]
    fn the_numbering_is_pinned() {
        let listing: String = moves().map(|(word, parts)| format!("{} {parts}\n", word.0)).collect();
        assert_eq!(moves().count(), 47_328);
        assert_eq!(MoveWord::null(Color::Black), MoveWord(0x1000 + 3962));
        assert_eq!(crc32fast::hash(listing.as_bytes()), 1_728_980_978);
        assert_eq!(MoveWord::from_text(Color::White, "a2-a3"), Some(MoveWord(0)));
        assert_eq!(MoveWord::from_text(Color::Black, "a7xb6"), Some(MoveWord(0x3001)));
    }
}
