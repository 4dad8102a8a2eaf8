//! This module translates the piece letters of another language, such as German `KDTLS`, into English.
//!
//! Movetext is translated before it is parsed, so the parser need know only English. Comments are never changed.

use std::ops::Range;
use std::str::FromStr;

use super::spelling::{self, in_word};
use crate::error::Invalid;
use crate::pgn::text::{AsciiText, line_end};

const ENGLISH: [char; 5] = ['K', 'Q', 'R', 'B', 'N'];

/// A language's letters for king, queen, rook, bishop and knight. Each is a capital that lower-case letters may follow,
/// as in `Кр`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PieceLetters([String; 5]);

#[derive(Debug, thiserror::Error)]
#[error(
    "{0:?} are not piece letters: give five different capitals for king, queen, rook, bishop and knight, as in KDTLS"
)]
pub struct BadLetters(String);

impl Invalid for BadLetters {}

impl FromStr for PieceLetters {
    type Err = BadLetters;

    fn from_str(text: &str) -> Result<PieceLetters, BadLetters> {
        let bad = || BadLetters(text.to_owned());
        let cased = if text.contains(char::is_uppercase) { text.to_owned() } else { text.to_uppercase() };
        let mut pieces: Vec<String> = Vec::new();
        for letter in cased.chars().filter(|&letter| letter != ',' && letter != ' ') {
            match pieces.last_mut() {
                Some(piece) if letter.is_lowercase() => piece.push(letter),
                _ if letter.is_alphabetic() && !letter.is_lowercase() => pieces.push(letter.into()),
                _ => return Err(bad()),
            }
        }
        let pieces: [String; 5] = pieces.try_into().map_err(|_| bad())?;
        if (1..pieces.len()).any(|index| pieces[..index].contains(&pieces[index])) {
            return Err(bad());
        }
        Ok(PieceLetters(pieces))
    }
}

impl PieceLetters {
    /// Translates the piece letters in place. A longer letter is padded with spaces, so that no offset changes.
    pub fn respell(&self, movetext: &mut AsciiText<'_>) {
        for LetterMatch { range, english, is_promotion } in self.find(movetext) {
            let bytes = movetext.part_mut(range);
            bytes.fill(b' ');
            bytes[if is_promotion { 0 } else { bytes.len() - 1 }] = english as u8;
        }
    }

    /// Returns a copy of the movetext with English piece letters, and without padding.
    pub fn translated(&self, movetext: &str) -> String {
        let (mut text, mut copied) = (String::with_capacity(movetext.len()), 0);
        for LetterMatch { range, english, .. } in self.find(movetext.as_bytes()) {
            text.push_str(&movetext[copied..range.start]);
            text.push(english);
            copied = range.end;
        }
        text + &movetext[copied..]
    }

    /// Finds the piece letters of the moves, outside comments.
    fn find(&self, text: &[u8]) -> Vec<LetterMatch> {
        let (mut found, mut at) = (Vec::new(), 0);
        while let Some(&byte) = text.get(at) {
            at = match byte {
                b'{' => memchr::memchr(b'}', &text[at..]).map_or(text.len(), |end| at + end),
                b';' => line_end(text, at),
                b'A'..=b'Z' | 0x80.. if let Some(piece) = self.piece_at(text, at) => {
                    let end = piece.range.end;
                    found.push(piece);
                    end
                }
                _ => at + 1,
            };
        }
        found
    }

    fn piece_at(&self, text: &[u8], at: usize) -> Option<LetterMatch> {
        let before = &text[..at];
        self.0.iter().zip(ENGLISH).find_map(|(piece, english)| {
            let after = text[at..].strip_prefix(piece.as_bytes())?;
            let is_promotion =
                spelling::awaits_promotion(before) && !after.first().is_some_and(|&byte| in_word(byte));
            let is_move = !before.last().is_some_and(u8::is_ascii_alphabetic)
                && spelling::follows_piece_letter(&AsciiText::new(&after[..after.len().min(12)]));
            (is_promotion || is_move).then_some(LetterMatch {
                range: at..at + piece.len(),
                english,
                is_promotion,
            })
        })
    }
}

/// One occurrence of a foreign piece letter, and its English equivalent.
struct LetterMatch {
    range: Range<usize>,
    english: char,
    is_promotion: bool,
}
