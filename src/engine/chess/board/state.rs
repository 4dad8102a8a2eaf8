//! This module defines a whole position: the board and the rest of a FEN.
//!
//! Replay updates a [`State`] at every ply, so it is a small `Copy` type that plays a move without checking it.
//! Legality is checked once, when a FEN or a move is read. For anything that needs legal moves, a state converts to
//! shakmaty's [`Chess`].

use std::num::NonZeroU32;

use shakmaty::fen::Fen;
use shakmaty::{
    Bitboard, CastlingMode, CastlingSide, Chess, Color, EnPassantMode, File, Position, PositionError,
    PositionErrorKinds, Role, Setup, Square, attacks,
};

use crate::chess::{MoveParts, MoveWord, Planes, Special};
use crate::error::Invalid;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("bad FEN {fen:?}: {reason}")]
pub struct FenError {
    /// The rejected text, cut to at most 100 bytes.
    fen: String,
    reason: String,
}

impl Invalid for FenError {}

/// A position with its side to move, castling rights, en passant square and move counters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct State {
    pub planes: Planes,
    pub turn: Color,
    /// The rooks that may still castle.
    pub castling: Bitboard,
    /// The square that a pawn has just passed, whether or not it can be taken there.
    pub passed: Option<Square>,
    pub halfmove_clock: u32,
    pub move_number: u32,
}

/// The limit on the move counters of a position that is read. It keeps them within the signed columns that show them,
/// however long the game.
const MAX_COUNTER: u32 = 1_000_000_000;

impl State {
    pub const INITIAL: State = State {
        planes: Planes::INITIAL,
        turn: Color::White,
        castling: Bitboard::CORNERS,
        passed: None,
        halfmove_clock: 0,
        move_number: 1,
    };

    /// Reads a FEN of a legal position. Castling rights and an en passant square that the board
    /// contradicts are dropped.
    pub fn from_fen(text: &str) -> Result<State, FenError> {
        let fields = text.split_whitespace().collect::<Vec<_>>().join(" ");
        let bad = |why: &str| FenError {
            fen: text[..text.floor_char_boundary(100)].to_owned(),
            reason: why.to_owned(),
        };
        let fen = Fen::from_ascii(fields.as_bytes()).map_err(|error| bad(&error.to_string()))?;
        let position = lenient(fen.into_setup()).map_err(|kinds| bad(explain(kinds)))?;
        Ok(State::from_chess(&position))
    }

    pub fn from_chess(position: &Chess) -> State {
        State {
            planes: Planes::from_board(position.board()),
            turn: position.turn(),
            castling: position.castles().castling_rights(),
            passed: position.ep_square(EnPassantMode::Legal),
            halfmove_clock: position.halfmoves().min(MAX_COUNTER),
            move_number: position.fullmoves().get().min(MAX_COUNTER),
        }
    }

    /// Converts the position to shakmaty's type, or returns `None` if it is not legal.
    pub fn to_chess(self) -> Option<Chess> {
        lenient(self.setup(self.passed)).ok()
    }

    /// Calls `visit` with each legal move. Returns `None` if the position is not legal.
    #[inline]
    pub fn for_each_legal_move(self, mut visit: impl FnMut(MoveParts)) -> Option<()> {
        for &legal in &self.to_chess()?.legal_moves() {
            visit(MoveParts::from_move(self.turn, legal));
        }
        Some(())
    }

    pub fn fen(&self) -> String {
        let fen = Fen::try_from_setup(self.setup(self.en_passant()));
        fen.unwrap_or_else(|lossy| lossy.ignore()).to_string()
    }

    /// Returns the first four fields of the FEN.
    pub fn epd(&self) -> String {
        self.fen().split(' ').take(4).collect::<Vec<_>>().join(" ")
    }

    /// Returns the castling field of a FEN, with a file letter for each rook that is not in a corner.
    pub fn castling_text(rooks: Bitboard) -> String {
        let mut text = String::new();
        for color in Color::ALL {
            for rook in (rooks & color.backrank()).into_iter().rev() {
                let letter = match rook.file() {
                    File::H => 'k',
                    File::A => 'q',
                    file => file.char(),
                };
                text.push(color.fold_wb(letter.to_ascii_uppercase(), letter));
            }
        }
        if text.is_empty() { "-".to_owned() } else { text }
    }

    /// Reads what [`State::castling_text`] writes.
    pub fn castling_from_text(text: &str) -> Option<Bitboard> {
        let rook = |letter: char| {
            let file = match letter.to_ascii_lowercase() {
                'k' => File::H,
                'q' => File::A,
                other => File::from_char(other)?,
            };
            Some(Square::from_coords(file, Color::from_white(letter.is_uppercase()).backrank()))
        };
        text.chars().filter(|&letter| letter != '-').map(rook).collect()
    }

    /// Returns the en passant square, but only if a capture on it is legal.
    #[inline]
    pub fn en_passant(&self) -> Option<Square> {
        self.passed.filter(|&square| self.can_capture_en_passant(square))
    }

    fn can_capture_en_passant(&self, to: Square) -> bool {
        let color = self.turn;
        let takers = attacks::pawn_attacks(!color, to) & self.planes.pieces(color.pawn());
        let (role, captured, special) = (Role::Pawn, Some(Role::Pawn), Special::EnPassant);
        let mut captures =
            takers.into_iter().map(|from| MoveParts { color, role, from, to, captured, special });
        captures.any(|capture| self.keeps_king_safe(capture.word()))
    }

    #[inline]
    pub(crate) fn keeps_king_safe(&self, word: MoveWord) -> bool {
        !(self.planes ^ *word.delta()).in_check(self.turn)
    }

    /// Returns whether the two count as one position for the rule of repetition.
    pub fn repeats(&self, other: &State) -> bool {
        // Most boards differ, and comparing them first saves the test for en passant.
        self.planes == other.planes && self.repetition_key() == other.repetition_key()
    }

    /// Returns all that the rule of repetition compares: the board, the side to move, and the rights to castle and to
    /// capture en passant.
    #[inline]
    pub fn repetition_key(&self) -> (Planes, Color, Bitboard, Option<Square>) {
        (self.planes, self.turn, self.castling, self.en_passant())
    }

    /// Returns whether the side to move may play a null move. It may not if it is in check, or if the game is over.
    pub fn can_pass(&self) -> bool {
        self.to_chess().is_some_and(|position| !position.is_check() && !position.legal_moves().is_empty())
    }

    /// Plays a move that is known to be legal.
    #[inline(always)]
    pub fn play(&mut self, word: MoveWord) {
        if word == MoveWord::NONE {
            return;
        }
        self.planes ^= *word.delta();
        self.passed = None;
        self.castling &= !word.lost_castling_rights();
        if word.is_double_step() {
            self.passed = word.parts().map(|parts| Square::new(parts.to as u32 ^ 8));
        }
        self.halfmove_clock = u32::from(!word.resets_clock()) * self.halfmove_clock.saturating_add(1);
        self.move_number = self.move_number.saturating_add(word.color().fold_wb(0, 1));
        self.turn = !word.color();
    }

    #[must_use]
    pub fn after(mut self, word: MoveWord) -> State {
        self.play(word);
        self
    }

    /// Returns the rook with which a side may still castle on a wing.
    #[inline]
    pub fn castling_rook(&self, color: Color, wing: CastlingSide) -> Option<Square> {
        let king = self.planes.pieces(color.king()).first()?;
        (self.castling & color.backrank()).into_iter().find(|&rook| (rook > king) == wing.is_king_side())
    }

    /// Returns whether the position has castling rights that standard chess cannot have.
    pub fn needs_chess960(&self) -> bool {
        let king_is_away = |color: Color| {
            (self.castling & color.backrank()).any()
                && !self.planes.pieces(color.king()).contains(color.fold_wb(Square::E1, Square::E8))
        };
        !self.castling.is_subset(Bitboard::CORNERS) || Color::ALL.into_iter().any(king_is_away)
    }

    /// Returns the number of half-moves since the start of a game, as the position's own move number gives it.
    pub fn half_moves_played(&self) -> u64 {
        u64::from(self.move_number.saturating_sub(1)) * 2 + self.turn.fold_wb(0, 1)
    }

    fn setup(&self, ep_square: Option<Square>) -> Setup {
        Setup {
            board: self.planes.to_board(),
            turn: self.turn,
            castling_rights: self.castling,
            ep_square,
            halfmoves: self.halfmove_clock,
            fullmoves: NonZeroU32::new(self.move_number).unwrap_or(NonZeroU32::MIN),
            ..Setup::empty()
        }
    }
}

/// Validates a setup leniently, because a composed position need not be reachable, only playable.
fn lenient(setup: Setup) -> Result<Chess, PositionErrorKinds> {
    setup
        .position(CastlingMode::Chess960)
        .or_else(PositionError::ignore_invalid_castling_rights)
        .or_else(PositionError::ignore_invalid_ep_square)
        .or_else(PositionError::ignore_impossible_check)
        .or_else(|error| {
            // shakmaty's move list has a fixed size, which a board full of queens would overflow.
            let kinds = error.kinds();
            let position: Chess = error.ignore_too_much_material().map_err(|error| error.kinds())?;
            let most_moves = |color| -> usize {
                let men = position.board().material_side(color);
                men.into_iter()
                    .zip([4, 8, 13, 14, 27, 10])
                    .map(|(count, moves)| usize::from(count) * moves)
                    .sum()
            };
            if Color::ALL.into_iter().all(|color| most_moves(color) <= 190) {
                Ok(position)
            } else {
                Err(kinds)
            }
        })
}

fn explain(kinds: PositionErrorKinds) -> &'static str {
    let reasons = [
        (PositionErrorKinds::MISSING_KING, "a king is missing"),
        (PositionErrorKinds::TOO_MANY_KINGS, "a side has more than one king"),
        (PositionErrorKinds::PAWNS_ON_BACKRANK, "a pawn stands on the first or last rank"),
        (PositionErrorKinds::OPPOSITE_CHECK, "the side that is not to move is in check"),
        (PositionErrorKinds::TOO_MUCH_MATERIAL, "a side has too many pieces"),
    ];
    let found = reasons.into_iter().find(|(kind, _)| kinds.contains(*kind));
    found.map_or("it is not a position of standard chess", |(_, reason)| reason)
}
