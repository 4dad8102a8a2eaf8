//! This module defines a board that is optimized for resolving the moves of a PGN.
//!
//! Reading a game spends much of its time on finding which piece a SAN move means. [`ReadingBoard`] keeps both
//! bitboards and a mailbox array, and resolves and plays an ordinary move with few branches. For any other move, the
//! caller builds a [`State`] and asks [`State::find`].

use std::hint::select_unpredictable;

use shakmaty::{Bitboard, ByColor, Color, Piece, Role, Square};

use super::reach::{Threats, any_is_clear, is_clear, origins};
use crate::chess::{MoveParts, MoveWord, PIECES, Planes, Special, State};

/// A position that is updated move by move while a game is read.
pub struct ReadingBoard {
    /// The pieces of both sides, indexed by `Role as usize`. Index 0 is a dummy from which a non-capture removes its
    /// "victim", so that no branch is needed.
    roles: [Bitboard; 7],
    /// The pieces of the side to move. `theirs` holds those of the other side.
    ours: Bitboard,
    theirs: Bitboard,
    on_square: [Option<Role>; 64],
    turn: Color,
    /// The start position. The castling rights, the en passant square and the move number are derived from it and from
    /// the next three fields.
    start: State,
    /// The squares that any move has left or entered.
    touched: Bitboard,
    last_move: MoveWord,
    moves: u32,
}

impl ReadingBoard {
    pub fn new(start: &State) -> ReadingBoard {
        let mut board = ReadingBoard {
            roles: [Bitboard::EMPTY; 7],
            ours: start.planes.side(start.turn),
            theirs: start.planes.side(!start.turn),
            on_square: [None; 64],
            turn: start.turn,
            start: *start,
            touched: Bitboard::EMPTY,
            last_move: MoveWord::NONE,
            moves: 0,
        };
        for role in Role::ALL {
            board.roles[role as usize] = start.planes.role(role);
            start.planes.role(role).for_each(|square| board.on_square[square as usize] = Some(role));
        }
        board
    }

    #[inline]
    pub fn turn(&self) -> Color {
        self.turn
    }

    #[inline]
    pub fn role_at(&self, square: Square) -> Option<Role> {
        self.on_square[square as usize]
    }

    pub fn move_number(&self) -> u32 {
        self.start.move_number.saturating_add((self.moves + self.start.turn.fold_wb(0, 1)) / 2)
    }

    /// Builds the current position. Its half-move clock is always 0, as the board does not track it.
    pub fn state(&self) -> State {
        let sides = ByColor::new_with(|color| if color == self.turn { self.ours } else { self.theirs });
        let only =
            |piece: Piece| Planes::only(piece, (self.roles[piece.role as usize] & *sides.get(piece.color)).0);
        let mut castling = self.start.castling & !self.touched;
        for color in Color::ALL {
            if (self.start.planes.pieces(color.king()) & self.touched).any() {
                castling &= !Bitboard::from(color.backrank());
            }
        }
        State {
            planes: PIECES.into_iter().map(only).fold(Planes::EMPTY, Planes::xor),
            turn: self.turn,
            castling,
            passed: self.start.after(self.last_move).passed,
            halfmove_clock: 0,
            move_number: self.move_number(),
        }
    }

    /// Plays the one legal move of a `role` from a square of `allowed` to `to`, and returns it.
    ///
    /// Returns `None` and changes nothing if the move is illegal, is a promotion, en passant or castling, or if a
    /// second piece also has a clear way to `to`. Then [`State::find`] has the answer. Which piece moves, and whether
    /// it captures, cannot be predicted, so there is no branch on either.
    #[inline(always)]
    pub fn play_plain(&mut self, role: Role, allowed: Bitboard, to: Square) -> Option<MoveWord> {
        let (color, occupied, captured) = (self.turn, self.ours | self.theirs, self.on_square[to as usize]);
        let reach = origins(role.of(color), captured.is_some(), to);
        let candidates = self.roles[role as usize] & self.ours & allowed & reach;
        let mut from = candidates.first()?;
        if candidates.more_than_one() {
            from = candidates
                .into_iter()
                .filter(|&from| is_clear(from, to, occupied))
                .collect::<Bitboard>()
                .single_square()?;
        }
        let kings = self.roles[Role::King as usize];
        if !is_clear(from, to, occupied) | (self.ours | kings).contains(to) {
            return None;
        }
        let king = select_unpredictable(role == Role::King, to, (kings & self.ours).first()?);
        if any_is_clear(self.aligned_with(king).without(to), king, occupied.without(from).with(to)) {
            return None;
        }
        let word = MoveParts { color, role, from, to, captured, special: Special::None }.word();
        self.take(captured, to);
        self.shift(role, from, role, to);
        self.end_move(word);
        Some(word)
    }

    /// Returns the opponent's pieces that would attack our king on the square `king` if nothing stood between.
    #[inline(always)]
    fn aligned_with(&self, king: Square) -> Bitboard {
        let [_, pawns, knights, bishops, rooks, queens, kings] = self.roles;
        let threats = Threats::to(king, self.turn);
        let steppers = (pawns & threats.pawn) | (knights & threats.knight) | (kings & threats.king);
        (steppers | ((bishops | queens) & threats.diagonal) | ((rooks | queens) & threats.straight))
            & self.theirs
    }

    /// Plays a null move, or any move that is known to be legal.
    pub fn play(&mut self, word: MoveWord) {
        let Some(parts) = word.parts() else { return self.end_move(word) };
        if let Some(wing) = parts.wing() {
            // In Chess960 the king may land where the rook stood, or the reverse, so the rook is lifted first.
            self.lift(Role::Rook, parts.to);
            self.shift(Role::King, parts.from, Role::King, parts.target());
            self.put(Role::Rook, wing.rook_to(parts.color));
        } else {
            self.take(parts.captured, parts.victim_square());
            self.shift(parts.role, parts.from, parts.promotion().unwrap_or(parts.role), parts.to);
        }
        self.end_move(word);
    }

    #[inline(always)]
    fn take(&mut self, captured: Option<Role>, square: Square) {
        self.roles[captured.map_or(0, |role| role as usize)].discard(square);
        self.theirs.discard(square);
        self.on_square[square as usize] = None;
    }

    #[inline(always)]
    fn shift(&mut self, leaves: Role, from: Square, arrives: Role, to: Square) {
        self.lift(leaves, from);
        self.put(arrives, to);
    }

    #[inline(always)]
    fn lift(&mut self, role: Role, square: Square) {
        self.roles[role as usize].toggle(square);
        self.ours.toggle(square);
        self.touched.add(square);
        self.on_square[square as usize] = None;
    }

    #[inline(always)]
    fn put(&mut self, role: Role, square: Square) {
        self.roles[role as usize].toggle(square);
        self.ours.toggle(square);
        self.touched.add(square);
        self.on_square[square as usize] = Some(role);
    }

    #[inline(always)]
    fn end_move(&mut self, word: MoveWord) {
        (self.ours, self.theirs, self.turn) = (self.theirs, self.ours, !self.turn);
        self.last_move = word;
        self.moves += 1;
    }
}
