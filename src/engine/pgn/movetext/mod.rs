//! This module parses the movetext of one game, and plays its main line.
//!
//! A fast loop handles runs of ordinary SAN and move numbers, and a general loop handles everything else. Both play
//! only legal moves, and a word that may be a move but cannot be played is a [`Defect`]. The variations of a main line are
//! recorded as text. The same reader then plays each of them, from one bracket to the next.

pub mod annotations;
pub mod commands;
pub mod comment;
pub mod engine_comment;
pub mod letters;
pub mod profile;
pub mod readings;
pub mod spelling;
#[cfg(test)]
mod spelling_tests;
pub mod words;

use std::ops::Range;

use shakmaty::Role;

use self::annotations::AnnotationCollector;
use self::commands::Decimals;
use self::comment::CommentEnd;
use self::spelling::{PlainMove, in_word};
use self::words::has_game_words;
use super::text::{AsciiText, blank_prefix, count_lines, line_end};
use super::{Defect, limits};
use crate::chess::{
    AnnotationKind, MoveError, MoveWord, Nag, Outcome, ReadingBoard, Spelling, State, after_comments,
};
use crate::cpu::VectorLevel;
use crate::dispatch;
use crate::encoding::decode;

/// The main line of a game, and the result that closes it.
pub struct MainLine {
    pub words: Vec<MoveWord>,
    pub annotations: AnnotationCollector,
    pub outcome: Option<Outcome>,
}

/// A parser for one game's movetext, with the position that it has reached.
pub struct MovetextReader<'a> {
    text: &'a [u8],
    /// The current offset in the text. After an error, it is the offset of the defect.
    pub at: usize,
    start: State,
    board: ReadingBoard,
    level: VectorLevel,
    line: MainLine,
    /// Whether the Result tag says `0-0`, so that a final `0-0` is not castling.
    double_forfeit: bool,
    /// The last move number in the text, minus the position's move number at that point.
    number_offset: i64,
    /// Whether a comment since the last move number held a second `{`, and so may have swallowed moves.
    after_nested_comment: bool,
    /// The state of a second attempt, which skips brackets that close nothing. It is `None` on the first attempt.
    stray_closer: Option<StrayCloser>,
    /// Whether the text is that of a variation, so that the reader stops at each round bracket.
    is_variation: bool,
    /// The most moves that may be played.
    most_moves: usize,
    /// The offset after each move, if those are recorded.
    move_ends: Option<Vec<usize>>,
}

/// The bracket at which the reader of a variation has stopped. The end of the text counts as a closing one.
#[derive(PartialEq, Eq)]
pub enum VariationStop {
    Opens,
    Closes,
}

/// A closing bracket that has no opening one. If the opening bracket was lost, the moves before it are a variation and
/// would be played out of turn. So the game is trusted only if all its move numbers fit.
struct StrayCloser {
    bracket: char,
    first_number_offset: Option<i64>,
}

/// Plays the moves of `text`, such as `1.e4 c5 2.Nf3`, from `start`, and returns them.
pub fn read_line(text: &str, start: &State) -> Result<Vec<MoveWord>, Defect> {
    let text = AsciiText::new(text.as_bytes());
    let mut reader = MovetextReader::new(&text, *start, false, Decimals::Two);
    reader.run()?;
    Ok(reader.finish().words)
}

impl<'a> MovetextReader<'a> {
    /// Creates a reader. `text` must have been converted by [`AsciiText`].
    pub fn new(text: &'a [u8], start: State, double_forfeit: bool, decimals: Decimals) -> MovetextReader<'a> {
        let words = Vec::with_capacity((text.len() / 5).min(256));
        let line = MainLine { words, annotations: AnnotationCollector::new(decimals), outcome: None };
        MovetextReader {
            text,
            at: 0,
            start,
            board: ReadingBoard::new(&start),
            level: VectorLevel::best(),
            line,
            double_forfeit,
            number_offset: 0,
            after_nested_comment: false,
            stray_closer: None,
            is_variation: false,
            most_moves: limits::PLIES,
            move_ends: None,
        }
    }

    /// Makes the reader play a variation that begins at the offset `at`.
    pub fn for_variation(self, at: usize, records_move_ends: bool) -> MovetextReader<'a> {
        MovetextReader { at, is_variation: true, move_ends: records_move_ends.then(Vec::new), ..self }
    }

    /// Reads a variation up to its next round bracket. It may have `most_moves` moves in all.
    pub fn run_variation(&mut self, most_moves: usize) -> Result<VariationStop, Defect> {
        self.most_moves = most_moves;
        if self.line.words.is_empty() {
            self.check_first_number()?;
        }
        loop {
            self.run()?;
            match self.text.get(self.at) {
                Some(b'(') => return Ok(VariationStop::Opens),
                Some(b')') | None => return Ok(VariationStop::Closes),
                // A result within a variation ends nothing.
                Some(_) if self.line.outcome.take().is_some() => {}
                Some(_) => return Err(Defect::GarbledMove(self.quote(&self.text[self.at..]))),
            }
        }
    }

    /// Fails if a variation begins with the number of the move after the one that it replaces. Its first move could be legal
    /// for either side, and would then be misread.
    fn check_first_number(&self) -> Result<(), Defect> {
        let rest = self.text[self.at..].trim_ascii_start();
        let Some((number, len)) = move_number(rest) else { return Ok(()) };
        let (written_move, current) = (rest[len..].trim_ascii_start(), i64::from(self.board.move_number()));
        let is_for_black = is_for_black(rest, len);
        let is_next = if self.board.turn().is_white() {
            is_for_black && number == current
        } else {
            !is_for_black && number == current + 1
        };
        if !is_next {
            return Ok(());
        }
        let written = &rest[..rest.len() - written_move.len() + self.word_len(written_move)];
        Err(Defect::OtherSide(decode(written).into_owned()))
    }

    /// Moves on past the word that could not be played, unless `is_past_word` says that this has been done, and past any
    /// notes after it. Returns whether a variation opens there, which is then an alternative to that word.
    pub fn skip_to_alternative(&mut self, is_past_word: bool) -> bool {
        if !is_past_word {
            self.at += self.word_len(&self.text[self.at..]);
        }
        loop {
            let rest = &self.text[self.at..];
            self.at += match rest.first() {
                Some(b'(') => return true,
                Some(b'{') if let CommentEnd::Closed { len, .. } = comment::extent(rest) => len,
                Some(b'$') => 1 + rest[1..].iter().take_while(|byte| byte.is_ascii_digit()).count(),
                Some(byte) if byte.is_ascii_whitespace() => 1,
                _ => return false,
            };
        }
    }

    /// Moves on to the bracket that closes the current variation.
    pub fn skip_to_closer(&mut self) {
        self.at = closer(self.text, self.at).unwrap_or(self.text.len());
    }

    pub fn words(&self) -> &[MoveWord] {
        &self.line.words
    }

    pub fn take_move_ends(&mut self) -> Vec<usize> {
        self.move_ends.take().unwrap_or_default()
    }

    /// Makes the reader skip brackets that close nothing. `bracket` is the one at which the first attempt failed.
    pub fn ignoring_stray_closers(self, bracket: char) -> MovetextReader<'a> {
        MovetextReader { stray_closer: Some(StrayCloser { bracket, first_number_offset: None }), ..self }
    }

    pub fn finish(mut self) -> MainLine {
        self.line.annotations.fill(&self.start, self.line.words.len());
        self.line
    }

    /// Reads up to the end of the result, or of the text.
    pub fn run(&mut self) -> Result<(), Defect> {
        while !self.line.annotations.is_past_limit() {
            // Dispatching on the SIMD level also enables the processor's instructions for finding and counting bits.
            if !self.after_nested_comment && self.stray_closer.is_none() && self.move_ends.is_none() {
                dispatch!(self.level, _ => self.plain_moves());
            }
            let rest = &self.text[self.at..];
            let Some(&byte) = rest.first() else { break };
            match byte {
                b'a'..=b'h' | b'N' | b'B' | b'R' | b'Q' | b'K' => {
                    if let Some((spelling, len)) = spelling::piece_move(rest)
                        && spelling::ends_move(&rest[len..])
                        && let Ok(word) = self.board.state().find(spelling)
                    {
                        self.play(word, len)?;
                    } else if !self.unusual_word(rest)? {
                        break;
                    }
                }
                b'O' if let Some((spelling, len)) = spelling::castling(rest)
                    && spelling::ends_move(&rest[len..])
                    && let Ok(word) = self.board.state().find(spelling) =>
                {
                    self.play(word, len)?
                }
                b'+' | b'-' | b'=' if let Some(len) = self.assessment_len(rest) => self.glyph(len),
                b' ' | b'\n' | b'.' | b'+' => self.at += 1,
                b'1'..=b'9' if self.plain_move_number(rest)? => {}
                b'{' => self.comment(rest)?,
                b'(' if self.is_variation && after_comments(&rest[1..]).starts_with(b")") => {
                    self.variation()?
                }
                b'(' | b')' if self.is_variation => return Ok(()),
                b'(' => self.variation()?,
                b')' | b'}' if self.stray_closer.is_some() => self.at += 1,
                b')' | b'}' => return Err(Defect::StrayCloser(byte.into())),
                b';' => {
                    let end = line_end(self.text, self.at);
                    self.mark(AnnotationKind::LineComment, self.at + 1..end);
                    self.at = end;
                }
                b'%' if self.at == 0 || self.text[self.at - 1] == b'\n' => {
                    self.at = line_end(self.text, self.at)
                }
                b'$' => self.glyph(1 + rest[1..].iter().take_while(|byte| byte.is_ascii_digit()).count()),
                b'!' | b'?' => self.glyph(1 + usize::from(matches!(rest.get(1), Some(b'!' | b'?')))),
                b'[' => self.bracket(rest)?,
                b'-' | b'<' if let Some(len) = spelling::null_move(rest) => self.play_null_move(len)?,
                b'-' if rest.starts_with(b"--") && rest.get(2).is_some_and(|&byte| in_word(byte)) => {
                    return Err(Defect::GarbledMove(self.quote(rest)));
                }
                b'-' => self.at += rest.iter().take_while(|&&byte| byte == b'-').count(),
                _ if in_word(byte) || byte == b'*' => {
                    if !self.unusual_word(rest)? {
                        break;
                    }
                }
                _ => self.at += 1,
            }
        }
        if self.line.outcome.is_some() {
            self.comments_after_result();
        }
        if self.line.annotations.is_past_limit() { Err(Defect::TooManyAnnotations) } else { Ok(()) }
    }

    /// Plays moves for as long as the text has only ordinary SAN and move numbers, as most movetext does.
    #[inline(always)]
    fn plain_moves(&mut self) {
        let (text, mut at) = (self.text, self.at);
        // This holds the offset of the last move number, and the position's own move number there.
        let mut numbered = None;
        while self.line.words.len() < self.most_moves {
            let (mut start, mut bytes) = (at, spelling::eight_bytes(text, at));
            if matches!(bytes as u8, b'1'..=b'9')
                && let Some(len) = spelling::plain_number(bytes)
            {
                numbered = Some((at, self.board.move_number()));
                start += len;
                bytes = spelling::eight_bytes(text, start);
            }
            let Some(PlainMove { role, origins, to, len }) = spelling::plain_move(bytes) else { break };
            let Some(word) = self.board.play_plain(role, origins, to) else { break };
            self.line.words.push(word);
            at = start + len;
        }
        self.at = at;
        if let Some((at, own)) = numbered
            && let Some((written, _)) = move_number(&text[at..])
        {
            self.number_offset = written - i64::from(own);
        }
    }

    fn play(&mut self, word: MoveWord, len: usize) -> Result<(), Defect> {
        if self.line.words.len() >= self.most_moves {
            return Err(Defect::TooManyPlies);
        }
        self.line.words.push(word);
        self.board.play(word);
        self.move_ends.iter_mut().for_each(|ends| ends.push(self.at + len));
        self.at += len + usize::from(self.text.get(self.at + len) == Some(&b' '));
        Ok(())
    }

    fn play_null_move(&mut self, len: usize) -> Result<(), Defect> {
        if !self.board.state().can_pass() {
            return Err(Defect::NullMove(self.quote(&self.text[self.at..])));
        }
        self.play(MoveWord::null(self.board.turn()), len)
    }

    /// Skips a move number and its dots, and returns whether `rest` begins with one. It fails if the number shows that
    /// a nested comment or a stray bracket has hidden part of the game.
    #[inline]
    fn plain_move_number(&mut self, rest: &[u8]) -> Result<bool, Defect> {
        let Some((number, len)) = move_number(rest) else {
            return Ok(false);
        };
        let number_offset = number - i64::from(self.board.move_number());
        if std::mem::take(&mut self.after_nested_comment) && number_offset != self.number_offset {
            return Err(Defect::OpenComment);
        }
        if let Some(stray) = &mut self.stray_closer
            && (*stray.first_number_offset.get_or_insert(number_offset) != number_offset
                || is_for_black(rest, len) != self.board.turn().is_black())
        {
            return Err(Defect::StrayCloser(stray.bracket));
        }
        self.number_offset = number_offset;
        self.at += len;
        Ok(true)
    }

    /// Handles a word that is not a legal move in a usual spelling. Returns false if the word ends the game.
    fn unusual_word(&mut self, rest: &[u8]) -> Result<bool, Defect> {
        if let Some((outcome, len)) = spelling::outcome(rest).or_else(|| self.forfeit(rest)) {
            self.line.outcome = Some(outcome);
            self.at += len;
            return Ok(false);
        }
        if let Some(len) = spelling::null_move(rest) {
            return self.play_null_move(len).map(|()| true);
        }
        let whole =
            |read: Option<(Spelling, usize)>| read.filter(|&(_, len)| spelling::ends_move(&rest[len..]));
        let usual = whole(spelling::castling(rest)).or_else(|| whole(spelling::piece_move(rest)));
        // A capital B is a bishop. A lower-case b is a pawn if that move is legal, and otherwise a bishop.
        let may_be_miscased = (usual.is_none() && !self.may_be_foreign(rest)) || rest[0] == b'b';
        let miscased: &[bool] = if may_be_miscased { &[true, false] } else { &[] };
        let mut error = None;
        for (spelling, len) in usual
            .into_iter()
            .chain(miscased.iter().filter_map(|&letter| whole(spelling::miscased_move(rest, letter))))
        {
            match self.board.state().find(spelling) {
                Ok(word) => return self.play(word, len).map(|()| true),
                Err(found) => error = error.or(Some(found)),
            }
        }
        let digits = rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
        let word_len = rest.iter().take_while(|&&byte| in_word(byte)).count();
        let is_last = blank_prefix(&rest[word_len..]) == rest.len() - word_len;
        match (error, spelling::remark(rest)) {
            _ if spelling::has_foreign_promotion(rest) => {
                return Err(Defect::ForeignLetter(self.quote(rest)));
            }
            (Some(MoveError::Illegal), _) => return Err(Defect::IllegalMove(self.quote(rest))),
            (Some(MoveError::Ambiguous), _) => return Err(Defect::AmbiguousMove(self.quote(rest))),
            (None, Some(len)) if !(is_last && rest[0] == b'N') => self.glyph(len),
            _ if digits > 0 && (digits == word_len || spelling::is_move(&rest[digits..])) => {
                self.at += digits + usize::from(rest.get(digits) == Some(&b')') && !self.is_variation);
            }
            _ if let Some(len) = self.introduction_len(rest) => {
                self.mark(AnnotationKind::Comment, self.at..self.at + len);
                self.at += len;
            }
            _ if self.is_prose(rest) => return Ok(false),
            _ if spelling::has_foreign_letter(rest) => return Err(Defect::ForeignLetter(self.quote(rest))),
            _ if is_last => return Err(Defect::CutInMove(self.quote(rest))),
            _ => return Err(Defect::GarbledMove(self.quote(rest))),
        }
        Ok(true)
    }

    /// Returns whether the word may start with a foreign piece letter. `Cxd4` is a knight's move in French. It is taken
    /// as a pawn's only once a knight or a queen has moved, and so shown that the letters are English.
    fn may_be_foreign(&self, rest: &[u8]) -> bool {
        let shows_english = |word: &MoveWord| {
            word.parts().is_some_and(|parts| matches!(parts.role, Role::Knight | Role::Queen))
        };
        spelling::has_foreign_letter(rest) && rest[0] != b'E' && !self.line.words.iter().any(shows_english)
    }

    /// Parses `0-0` as a double forfeit, if it is the last word of a game that has that Result tag or no moves.
    fn forfeit(&self, rest: &[u8]) -> Option<(Outcome, usize)> {
        let after = rest.strip_prefix(b"0-0")?;
        let no_game = self.line.words.is_empty() && self.board.state().planes == State::INITIAL.planes;
        let ends_line = after[..line_end(after, 0)].trim_ascii().is_empty();
        ((self.double_forfeit || no_game) && ends_line && !has_game_words(after))
            .then_some((Outcome::Unknown, 3))
    }

    /// Returns the length of the words with which a variation begins, as in `(Better is 1... c5)`. They are taken for a
    /// comment only if the right move number follows them, which shows that they hide no move.
    fn introduction_len(&self, rest: &[u8]) -> Option<usize> {
        if !self.is_variation || !self.line.words.is_empty() {
            return None;
        }
        let len = rest.iter().position(|byte| byte.is_ascii_digit() || b"(){};$".contains(byte))?;
        let (words, numbered) = rest.split_at(len);
        let (number, number_len) = move_number(numbered)?;
        let is_right = number == i64::from(self.board.move_number())
            && is_for_black(numbered, number_len) == self.board.turn().is_black();
        (is_right && words.last().is_some_and(|&byte| !in_word(byte)) && !has_game_words(words))
            .then_some(len)
    }

    /// Returns whether `rest` is prose in a paragraph of its own, after a game that lacks its result.
    fn is_prose(&self, rest: &[u8]) -> bool {
        let gap = self.text[..self.at].iter().rev().take_while(|&&byte| !in_word(byte) && byte != b'.');
        let first_word = rest.iter().take_while(|byte| byte.is_ascii_alphabetic() || **byte >= 0x80).count();
        gap.filter(|&&byte| byte == b'\n').count() > 1 && first_word > 3 && !has_game_words(rest)
    }

    fn comment(&mut self, rest: &[u8]) -> Result<(), Defect> {
        let CommentEnd::Closed { len, nested } = comment::extent(rest) else {
            return Err(Defect::OpenComment);
        };
        self.after_nested_comment |= nested;
        self.line.annotations.comment(
            self.text,
            self.at + 1..self.at + len - 1,
            self.line.words.len(),
            self.board.turn(),
        );
        self.at += len + usize::from(rest.get(len) == Some(&b' '));
        Ok(())
    }

    /// Handles a command or a diagram mark in square brackets that stands outside a comment.
    fn bracket(&mut self, rest: &[u8]) -> Result<(), Defect> {
        let line = &rest[..line_end(&rest[..rest.len().min(256)], 0)];
        let len = memchr::memchr(b']', line).ok_or(Defect::CutInTag)? + 1;
        if rest[1] != b'%' && has_game_words(&rest[..len]) {
            return Err(Defect::GarbledMove(self.quote(rest)));
        }
        self.line.annotations.commands(&rest[..len], self.line.words.len(), self.board.turn());
        self.at += len;
        Ok(())
    }

    fn mark(&mut self, kind: AnnotationKind, text: Range<usize>) {
        self.line.annotations.mark(self.line.words.len(), kind, text);
    }

    /// Skips `len` bytes, and records them if they are a glyph.
    fn glyph(&mut self, len: usize) {
        let is_glyph = str::from_utf8(&self.text[self.at..self.at + len]).ok().and_then(Nag::read).is_some();
        if is_glyph {
            // A sign outside ASCII was respelled with a space after it.
            let end = self.at + len + usize::from(self.text.get(self.at + len) == Some(&b' '));
            self.mark(AnnotationKind::Glyph, self.at..end);
        }
        self.at += len;
    }

    /// Returns the length of an assessment such as `+-` or `=` that stands alone at the start of `rest`.
    fn assessment_len(&self, rest: &[u8]) -> Option<usize> {
        let len = rest.iter().take(4).take_while(|byte| matches!(byte, b'+' | b'-' | b'=' | b'/')).count();
        let stands_alone = self.text[..self.at].last().is_some_and(u8::is_ascii_whitespace)
            && rest.get(len).is_none_or(|&byte| !in_word(byte));
        (stands_alone && str::from_utf8(&rest[..len]).ok().and_then(Nag::read).is_some()).then_some(len)
    }

    /// Reads the comments that follow the result in the same paragraph. They belong to the game's last position.
    fn comments_after_result(&mut self) {
        while !self.line.annotations.is_past_limit() {
            let rest = &self.text[self.at..];
            let gap = blank_prefix(rest);
            if rest.get(gap) != Some(&b'{') || count_lines(&rest[..gap]) > 1 {
                return;
            }
            self.at += gap;
            if self.comment(&rest[gap..]).is_err() {
                return;
            }
        }
    }

    /// Skips a variation with all that is nested in it, and records its text.
    fn variation(&mut self) -> Result<(), Defect> {
        let at = closer(self.text, self.at + 1)?;
        self.mark(AnnotationKind::Variation, self.at + 1..at);
        self.at = at + 1;
        Ok(())
    }

    /// Returns the length of the first word of `rest`, as far as a message quotes it.
    fn word_len(&self, rest: &[u8]) -> usize {
        let ends_word =
            |byte: &u8| byte.is_ascii_whitespace() || (self.is_variation && b"(){;".contains(byte));
        rest.iter().take(24).take_while(|byte| !ends_word(byte)).count()
    }

    /// Formats the first word of `rest` with the current move number, for an error message.
    pub fn quote(&self, rest: &[u8]) -> String {
        let len = self.word_len(rest);
        format!(
            "{}{} {}",
            self.board.move_number(),
            self.board.turn().fold_wb(".", "..."),
            decode(&rest[..len])
        )
    }
}

/// Returns the offset of the bracket that closes a variation, given an offset within it and outside all that is nested in it.
fn closer(text: &[u8], mut at: usize) -> Result<usize, Defect> {
    let mut depth = 1;
    loop {
        match text.get(at).ok_or(Defect::OpenVariation)? {
            b'(' if depth == limits::VARIATION_DEPTH => return Err(Defect::TooDeep),
            b'(' => depth += 1,
            b')' if depth == 1 => return Ok(at),
            b')' => depth -= 1,
            b';' => at = line_end(text, at),
            b'%' if text[..at].ends_with(b"\n") => at = line_end(text, at),
            b'{' => match comment::extent(&text[at..]) {
                CommentEnd::Closed { len, .. } => at += len - 1,
                _ => return Err(Defect::OpenComment),
            },
            _ => {}
        }
        at += 1;
    }
}

/// Returns the number at the start of `text` if dots follow it, and the length of the number with its dots.
#[inline(always)]
fn move_number(text: &[u8]) -> Option<(i64, usize)> {
    let (mut number, mut len) =
        (i64::from(text.first().filter(|byte| matches!(byte, b'1'..=b'9'))? - b'0'), 1);
    while len < 10
        && let Some(digit @ b'0'..=b'9') = text.get(len)
    {
        (number, len) = (number * 10 + i64::from(digit - b'0'), len + 1);
    }
    (text.get(len) == Some(&b'.'))
        .then(|| (number, len + if text[len..].starts_with(b"...") { 3 } else { 1 }))
}

/// Returns whether the move number in the first `len` bytes of `text` has the further dots that mark a move of Black.
fn is_for_black(text: &[u8], len: usize) -> bool {
    text[..len].ends_with(b"...") || text[len..].trim_ascii_start().starts_with(b".")
}

/// The user's options that affect how PGN is parsed.
#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    /// The piece letters that the input uses, or `None` for English.
    pub letters: Option<letters::PieceLetters>,
    /// Whether to keep a game up to its first move that cannot be played, instead of refusing it.
    pub salvage: bool,
}
