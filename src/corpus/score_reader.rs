//! Goes through the scores of chosen games in order, at the least cost for each.

use std::iter::Enumerate;
use std::ops::Range;

use super::Scores;
use crate::Result;
use crate::chess::{MoveWord, Score};
use crate::kernel::Bits;

const CACHE_LINE: usize = 64;
/// How far before the game at hand the moves are asked for, in bytes.
const LEAST_AHEAD: usize = 12 << 10;
const MOST_AHEAD: usize = 40 << 10;
/// Games that lie further apart leave most pages unread.
const MOST_LINES_A_GAME: usize = 48;

pub struct ScoreReader<'a, 'g> {
    scores: &'a Scores<'a>,
    /// The choice among each 64 games.
    groups: Enumerate<std::slice::Iter<'g, u64>>,
    /// The index of the current group's first game, and those of its games that are still to come.
    first: usize,
    left: u64,
    /// From the group's first chosen game to its last, and their place among the segment's moves.
    moves: &'a [MoveWord],
    offset: usize,
    /// A page is read whole for its checksum, so the bytes between the games are fetched too.
    lines_a_game: usize,
    fetched: usize,
}

impl<'a> Scores<'a> {
    pub fn reader<'g>(&'a self, games: &'g Bits) -> ScoreReader<'a, 'g> {
        let bytes = self.place_of_moves(0..games.len()).len() * size_of::<MoveWord>();
        let mut lines_a_game = bytes.div_ceil(CACHE_LINE * games.count().max(1));
        if self.hides_moves {
            lines_a_game = 0;
        } else if lines_a_game > MOST_LINES_A_GAME {
            lines_a_game = 0;
            // Fetches the first moves of all at once; replay would wait for each in turn.
            for offset in games.iter().map(|index| self.first_byte(index)) {
                self.segment.moves.preload(offset);
                self.segment.moves.preload(offset + CACHE_LINE);
            }
        }
        let groups = games.words().iter().enumerate();
        ScoreReader {
            scores: self,
            groups,
            first: 0,
            left: 0,
            moves: &[],
            offset: 0,
            lines_a_game,
            fetched: 0,
        }
    }

    /// Asks the processor for the moves at this place among the segment's.
    #[inline(always)]
    pub fn prefetch(&self, place: Range<usize>) {
        for word in place.step_by(CACHE_LINE / size_of::<MoveWord>()) {
            self.segment.moves.prefetch(word * size_of::<MoveWord>());
        }
    }

    #[inline(always)]
    fn first_byte(&self, index: usize) -> usize {
        self.offsets[index] as usize * size_of::<MoveWord>()
    }
}

impl<'a> ScoreReader<'a, '_> {
    /// A game's index, and its score without sidecars.
    #[inline(always)]
    pub fn next(&mut self) -> Result<Option<(usize, Score<'a>)>> {
        if self.left == 0 && !self.start_group()? {
            return Ok(None);
        }
        let (scores, index) = (self.scores, self.first + self.left.trailing_zeros() as usize);
        self.left &= self.left - 1;
        self.prefetch(scores.first_byte(index));
        let first =
            if scores.hides_moves { 0 } else { (scores.offsets[index] as usize).wrapping_sub(self.offset) };
        let words = self.moves.get(first..).and_then(|moves| moves.get(..scores.positions(index) - 1));
        let words = words.ok_or_else(|| scores.out_of_order())?;
        Ok(Some((index, scores.with_words(index, words))))
    }

    /// False at the end.
    #[inline(always)]
    fn start_group(&mut self) -> Result<bool> {
        let Some((group, &chosen)) = self.groups.find(|(_, chosen)| **chosen != 0) else { return Ok(false) };
        (self.first, self.left) = (group * 64, chosen);
        let games = self.first + chosen.trailing_zeros() as usize..self.first + chosen.ilog2() as usize + 1;
        let place = self.scores.place_of_moves(games);
        (self.offset, self.moves) = (place.start, self.scores.moves_at(place)?);
        Ok(true)
    }

    #[inline(always)]
    fn prefetch(&mut self, at_hand: usize) {
        let first = self.fetched.max(at_hand + LEAST_AHEAD).min(at_hand + MOST_AHEAD);
        self.fetched = first + self.lines_a_game * CACHE_LINE;
        for line in (first..self.fetched).step_by(CACHE_LINE) {
            self.scores.segment.moves.prefetch(line);
        }
    }
}
