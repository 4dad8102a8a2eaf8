//! This module parses ChessBase's evaluation profile, `[%evp first,last,v0,v1,...]`.
//!
//! This one command holds the evaluations of a whole game, in centipawns and by ply. Its ply numbers may not match
//! those of a game with a set-up position, and the profile is ignored if the two cannot be aligned beyond doubt.

use super::comment;
use crate::chess::{Eval, State};
use crate::pgn::limits;

/// The number that ChessBase writes, with either sign, for a ply without an evaluation.
const NO_VALUE: u32 = 32_767;

/// The contents of one `[%evp]` command.
pub struct Profile {
    /// The ply of the first value.
    first: usize,
    values: Vec<Option<i32>>,
    /// The last ply that the command names.
    last: usize,
}

impl Profile {
    /// Parses the first profile in a comment. Returns `None` if there is none, or if it is malformed.
    pub fn read(comment: &[u8]) -> Option<Profile> {
        let start = memchr::memchr_iter(b'%', comment).find(|&at| comment[at..].starts_with(b"%evp"))?;
        let command = &comment[start + "%evp".len()..];
        let text = str::from_utf8(&command[..memchr::memchr(b']', command)?]).ok()?;
        // Programs that wrap lines may break a number after its sign.
        let text: String = text.split_whitespace().collect();
        let mut fields = text.split(',');
        let mut ply_number = || fields.next()?.parse::<usize>().ok();
        let (first, last) = (ply_number()?, ply_number()?.min(limits::PLIES));
        let values = (first..=last).zip(fields).map(|(_, field)| field.parse().ok()).collect();
        Some(Profile { first, values, last })
    }

    /// Returns the evaluation after each of the `plies` half-moves of a game that begins at `start`. The list is empty
    /// if the profile cannot be aligned with the game.
    pub fn evals(&self, start: &State, plies: usize) -> Vec<Eval> {
        let Some(offset) = self.offset(start, plies) else { return Vec::new() };
        let eval_after = |ply: usize| {
            let value = (*self.values.get((offset + ply).checked_sub(self.first)?)?)?;
            let mate = || comment::chessbase_mate(value, start.turn ^ (ply % 2 == 1));
            (value.unsigned_abs() != NO_VALUE).then(|| mate().unwrap_or(Eval::from_centipawns(value)))
        };
        (1..=plies).map(|ply| eval_after(ply).unwrap_or(Eval::NONE)).collect()
    }

    /// Returns the profile's ply number for the game's first position, or `None` if that is in doubt.
    ///
    /// A game that was analysed from a set-up position counts from there. But one whose first moves were
    /// cut off later keeps the profile of the whole game. Where the profile ends tells the two apart.
    fn offset(&self, start: &State, plies: usize) -> Option<usize> {
        if *start == State::INITIAL {
            return Some(0);
        }
        let cut_off = start.half_moves_played() as usize;
        // A last move that mates may have no value.
        let ends_at = |ply: usize| self.last == ply || self.last + 1 == ply;
        if self.last <= plies && (cut_off <= 1 || self.last < cut_off || ends_at(plies)) {
            Some(0)
        } else {
            ends_at(cut_off + plies).then_some(cut_off)
        }
    }
}
