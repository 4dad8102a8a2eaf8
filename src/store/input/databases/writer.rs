//! This module puts a game of a database together while it is decoded.
//!
//! Each move is checked as it comes. The tags and the notes are written as PGN for the PGN reader, so they are understood as
//! those of any other game. The main line is written out only if the game has notes, which most games do not. The main line that
//! the reader then finds is held against the one that was decoded, so no text of a comment or a tag can change a game.

use plyscan_engine::chess::{Keyword, MoveWord, Phases, ReadingBoard, SanTable, Spelling, State, Tags};
use plyscan_engine::pgn::{self, Defect, Entry, ReadOptions, Refusal, limits};
use shakmaty::{Bitboard, CastlingSide, Color, Role, Square};

use super::damage::Damage;

/// A move as a database stores it.
#[derive(Clone, Copy)]
pub enum StoredMove {
    /// Castling may also be given as the king's move onto its rook.
    Squares {
        from: Square,
        to: Square,
        promotion: Option<Role>,
    },
    Castle(CastlingSide),
    Null,
}

/// The end of the main line or of a variation, as far as it has been written.
#[derive(Clone, Copy)]
struct LineEnd {
    state: State,
    /// The position before the line's last move, or `None` if it has no move yet.
    before: Option<State>,
}

pub struct GameWriter {
    pub tags: Tags,
    start: State,
    main_line: Vec<MoveWord>,
    /// The position at the end of the main line.
    board: ReadingBoard,
    movetext: Vec<u8>,
    /// The number of moves of the main line that `movetext` has.
    written: usize,
    line: LineEnd,
    /// The lines that the open variations have branched from, the main line first.
    outer: Vec<LineEnd>,
    /// Whether the next move needs its number even if it is Black's.
    needs_number: bool,
    /// If the current variation has had an illegal move, this counts the open variations that have begun since.
    past_illegal_move: Option<usize>,
}

impl GameWriter {
    pub fn new() -> GameWriter {
        GameWriter {
            tags: Tags::with_capacity(16, 256),
            start: State::INITIAL,
            main_line: Vec::with_capacity(128),
            board: ReadingBoard::new(&State::INITIAL),
            movetext: Vec::new(),
            written: 0,
            line: LineEnd { state: State::INITIAL, before: None },
            outer: Vec::new(),
            needs_number: true,
            past_illegal_move: None,
        }
    }

    /// Sets a tag, unless its value is blank.
    pub fn tag(&mut self, name: &str, value: &str) {
        if !value.trim().is_empty() {
            self.tags.set(name, value);
        }
    }

    /// Makes the game start from a position other than the usual one.
    pub fn set_up(&mut self, fen: &str) -> Result<(), Damage> {
        self.tags.set("SetUp", "1");
        self.tags.set("FEN", fen);
        self.start = State::from_fen(fen).map_err(|error| Damage::new(error.to_string()))?;
        (self.line.state, self.board) = (self.start, ReadingBoard::new(&self.start));
        Ok(())
    }

    /// Returns the side to move at the end of the current line.
    #[inline]
    pub fn turn(&self) -> Color {
        if self.outer.is_empty() { self.board.turn() } else { self.line.state.turn }
    }

    /// Returns the kind of piece on a square at the end of the current line.
    #[inline]
    pub fn role_at(&self, square: Square) -> Option<Role> {
        if self.outer.is_empty() {
            self.board.role_at(square)
        } else {
            self.line.state.planes.role_at(square)
        }
    }

    /// Returns whether the current variation has had an illegal move. Its further moves are left out.
    #[inline]
    pub fn is_past_illegal_move(&self) -> bool {
        self.past_illegal_move.is_some()
    }

    /// Adds a move to the current line. An illegal move fails in the main line. In a variation it is written down, so that the
    /// PGN reader warns of it, and gives [`MoveWord::NONE`].
    #[inline(always)]
    pub fn play(&mut self, stored: StoredMove) -> Result<MoveWord, Damage> {
        if let StoredMove::Squares { from, to, promotion: None } = stored
            && self.outer.is_empty()
            && self.main_line.len() < limits::PLIES
            && let Some(role) = self.board.role_at(from)
            && let Some(word) = self.board.play_plain(role, from.into(), to)
        {
            self.main_line.push(word);
            return Ok(word);
        }
        self.play_any(stored)
    }

    /// Plays a move that may be special, illegal or in a variation.
    fn play_any(&mut self, stored: StoredMove) -> Result<MoveWord, Damage> {
        if self.is_past_illegal_move() {
            return Ok(MoveWord::NONE);
        }
        let state = if self.outer.is_empty() { self.board.state() } else { self.line.state };
        let found = match stored {
            StoredMove::Squares { from, to, promotion } => {
                state.find(Spelling::Move { role: None, origins: Bitboard::from(from), to, promotion }).ok()
            }
            StoredMove::Castle(wing) => state.find(Spelling::Castle(wing)).ok(),
            StoredMove::Null => state.can_pass().then(|| MoveWord::null(state.turn)),
        };
        let Some(word) = found else { return self.illegal(stored, &state) };
        if self.movetext.len() > limits::GAME_BYTES {
            return Err(Damage::new(Defect::TooLarge.to_string()));
        } else if !self.outer.is_empty() {
            self.write_move(word);
        } else if self.main_line.len() < limits::PLIES {
            self.board.play(word);
            self.main_line.push(word);
        } else {
            return Err(Damage::new(Defect::TooManyPlies.to_string()));
        }
        Ok(word)
    }

    fn illegal(&mut self, stored: StoredMove, state: &State) -> Result<MoveWord, Damage> {
        let text = match stored {
            StoredMove::Squares { from, to, promotion: None } => format!("{from}-{to}"),
            StoredMove::Squares { from, to, promotion: Some(role) } => {
                format!("{from}-{to}={}", role.upper_char())
            }
            StoredMove::Castle(CastlingSide::KingSide) => "O-O".to_owned(),
            StoredMove::Castle(CastlingSide::QueenSide) => "O-O-O".to_owned(),
            StoredMove::Null => "--".to_owned(),
        };
        let numbered = format!("{}{} {text}", state.move_number, state.turn.fold_wb(".", "..."));
        if self.outer.is_empty() {
            return Err(Damage::new(format!("illegal move {numbered}")));
        }
        self.movetext.extend_from_slice((numbered + " ").as_bytes());
        self.past_illegal_move = Some(0);
        Ok(MoveWord::NONE)
    }

    fn write_move(&mut self, word: MoveWord) {
        let state = self.line.state;
        self.line = LineEnd { state: state.after(word), before: Some(state) };
        if state.turn.is_white() || self.needs_number {
            self.movetext.extend_from_slice(itoa::Buffer::new().format(state.move_number).as_bytes());
            self.movetext.extend_from_slice(if state.turn.is_white() { b". " } else { b"... " });
        }
        self.needs_number = false;
        // Only the text of a variation is kept, so only that needs the signs of check.
        let suffix = if self.outer.is_empty() { None } else { self.line.state.check_suffix() };
        let (letters, len) = SanTable::get().san(&state.planes, word, suffix).unwrap_or_default().letters();
        self.movetext.extend_from_slice(&letters[..len]);
        self.movetext.push(b' ');
    }

    /// Writes the moves of the main line that the text still lacks.
    fn write_main_line(&mut self) {
        while let Some(&word) = self.main_line.get(self.written) {
            self.write_move(word);
            self.written += 1;
        }
    }

    pub fn glyph(&mut self, number: u8) {
        if self.is_past_illegal_move() {
            return;
        }
        self.write_main_line();
        self.movetext.extend_from_slice(format!("${number} ").as_bytes());
    }

    /// Adds a comment on one line, unless it is blank. Its braces become round brackets.
    pub fn comment(&mut self, text: &str) {
        let text = text.trim().replace("\r\n", " ").replace(char::is_control, " ");
        if !text.is_empty() {
            self.write_main_line();
            let text = text.replace('{', "(").replace('}', ")");
            self.movetext.extend_from_slice(format!("{{ {text} }} ").as_bytes());
            self.needs_number = true;
        }
    }

    /// Begins an alternative to the last move of the current line.
    pub fn open_variation(&mut self) -> Result<(), Damage> {
        if let Some(open) = &mut self.past_illegal_move {
            *open += 1;
            return Ok(());
        }
        self.write_main_line();
        let state = self.line.before.ok_or_else(|| Damage::new("a variation follows no move"))?;
        if self.outer.len() == limits::VARIATION_DEPTH {
            return Err(Damage::new(Defect::TooDeep.to_string()));
        }
        self.outer.push(std::mem::replace(&mut self.line, LineEnd { state, before: None }));
        self.movetext.push(b'(');
        self.needs_number = true;
        Ok(())
    }

    /// Returns to the line that the current variation has branched from, and tells whether there was one.
    pub fn close_variation(&mut self) -> bool {
        if let Some(open @ 1..) = self.past_illegal_move.take() {
            self.past_illegal_move = Some(open - 1);
            return true;
        }
        let Some(outer) = self.outer.pop() else { return false };
        if self.movetext.pop_if(|last| *last == b'(').is_none() {
            self.movetext.pop_if(|last| *last == b' ');
            self.movetext.extend_from_slice(b") ");
        }
        (self.line, self.needs_number) = (outer, true);
        true
    }

    /// Parses the game, which has this number in its database. A damaged one is refused with its moves up to the damage, or
    /// with `salvage` is kept up to there.
    pub fn finish(mut self, number: u64, damage: Option<Damage>, salvage: bool) -> Entry {
        while self.close_variation() {}
        if let Some(Damage(reason)) = &damage {
            self.tags.set(pgn::CUT_TAG, reason);
        }
        let has_notes = !self.movetext.is_empty();
        let is_refused = damage.is_some() && (!salvage || self.main_line.is_empty());
        if has_notes || is_refused {
            self.write_main_line();
        }
        let mut text = String::with_capacity(2 * self.tags.bytes() + self.movetext.len());
        self.tags.iter().for_each(|(name, value)| pgn::write_tag(name, value, &mut text));
        let mut text = text.into_bytes();
        let outcome = self.tags.get("Result").and_then(pgn::tagged_outcome).unwrap_or_default();
        for part in [b"\n", &self.movetext[..], outcome.name().as_bytes(), b"\n"] {
            text.extend_from_slice(part);
        }
        let refused = |reason: String| {
            let refusal = Refusal::new(number, Defect::BadRecord(format!("game {number}: {reason}")), &text);
            // A database of which no game can be read is one error, and not many rejects.
            Entry::Refused(Refusal { is_game: false, ..refusal })
        };
        if let Some(Damage(reason)) = damage.clone().filter(|_| is_refused) {
            return refused(reason);
        }
        let mut entries = Vec::with_capacity(1);
        pgn::read_record(&text, number, &ReadOptions::default(), &mut entries);
        match entries.pop().filter(|_| entries.is_empty()) {
            Some(Entry::Accepted { mut game, mut warnings, broken_variations, .. })
                if game.start.as_deref().unwrap_or(&State::INITIAL) == &self.start
                    && (!has_notes || game.words == self.main_line) =>
            {
                if !has_notes {
                    game.phases = Phases::from_moves(&self.start, &self.main_line);
                    game.words = self.main_line;
                }
                warnings
                    .extend(damage.iter().map(|Damage(reason)| format!("the game is cut short: {reason}")));
                Entry::Accepted { game, line: number, warnings, is_cut: damage.is_some(), broken_variations }
            }
            Some(Entry::Refused(refusal)) => refused(refusal.defect.to_string()),
            _ => refused("its tags or comments contradict its moves".to_owned()),
        }
    }
}
