//! Goes through the scores of chosen games in order, at the least cost for each.

use std::ops::Range;

use super::MorselMoves;
use crate::Result;
use crate::chess::{GameMoves, MoveWord};
use crate::kernel::Bits;

const CACHE_LINE: usize = 64;
/// Where this many of 64 games are chosen, the pages between them are checked too, and all in one go.
const DENSE: u32 = 16;

pub struct MoveReader<'a, 'g> {
    scores: &'a MorselMoves<'a>,
    /// The choice among each 64 games.
    groups: &'g [u64],
    /// The group at hand, and those of its games that are still to come.
    group: usize,
    left: u64,
    /// The moves that have been checked last, and their place among the segment's.
    moves: &'a [MoveWord],
    offset: usize,
    /// The cache lines of the next group, which are asked for a few with each game of this one.
    ahead: Vec<usize>,
    asked: usize,
    lines_a_game: usize,
}

impl<'a> MorselMoves<'a> {
    pub fn reader<'g>(&'a self, games: &'g Bits) -> MoveReader<'a, 'g> {
        MoveReader {
            scores: self,
            groups: games.words(),
            group: usize::MAX,
            left: 0,
            moves: &[],
            offset: 0,
            ahead: Vec::new(),
            asked: 0,
            lines_a_game: 0,
        }
    }

    /// Asks the processor for the moves at this place among the segment's.
    #[inline(always)]
    pub fn prefetch(&self, place: Range<usize>) {
        const WORDS: usize = CACHE_LINE / size_of::<MoveWord>();
        for line in place.start / WORDS..place.end / WORDS {
            self.segment.moves.prefetch(line * CACHE_LINE);
        }
    }
}

impl<'a> MoveReader<'a, '_> {
    /// A game's index, and its score without sidecars.
    #[inline(always)]
    pub fn next(&mut self) -> Result<Option<(usize, GameMoves<'a>)>> {
        if self.left == 0 && !self.start_group()? {
            return Ok(None);
        }
        let (scores, index) = (self.scores, 64 * self.group + self.left.trailing_zeros() as usize);
        self.left &= self.left - 1;
        for &line in self.ahead.iter().skip(self.asked).take(self.lines_a_game) {
            scores.segment.moves.prefetch(line);
        }
        self.asked += self.lines_a_game;

        let place = scores.place_of_moves(index..index + 1);
        let checked = self.moves.get(place.start.wrapping_sub(self.offset)..);
        let words = match checked.and_then(|moves| moves.get(..place.len())) {
            Some(words) if !scores.hides_moves => words,
            _ => &scores.moves_at(place.clone())?[..place.len()],
        };
        Ok(Some((index, scores.with_words(index, words))))
    }

    fn group_after(&self, group: usize) -> Option<usize> {
        (group.wrapping_add(1)..self.groups.len()).find(|&later| self.groups[later] != 0)
    }

    /// From the first chosen game of a group to its last.
    fn hull(&self, group: usize) -> Range<usize> {
        let chosen = self.groups[group];
        let games = 64 * group + chosen.trailing_zeros() as usize..64 * group + chosen.ilog2() as usize + 1;
        self.scores.place_of_moves(games)
    }

    /// False at the end.
    #[inline(always)]
    fn start_group(&mut self) -> Result<bool> {
        let Some(group) = self.group_after(self.group) else { return Ok(false) };
        (self.group, self.left) = (group, self.groups[group]);
        if self.scores.hides_moves {
            return Ok(true);
        }
        if self.left.count_ones() >= DENSE {
            let place = self.hull(group);
            (self.offset, self.moves) = (place.start, self.scores.moves_at(place)?);
        }
        self.ahead.clear();
        match self.group_after(group) {
            Some(next) if self.groups[next].count_ones() >= DENSE => self.look_ahead(self.hull(next)),
            Some(next) => {
                for index in Bits::ones_of(self.groups[next]).map(|bit| 64 * next + bit) {
                    self.look_ahead(self.scores.place_of_moves(index..index + 1));
                }
            }
            None => {}
        }
        (self.asked, self.lines_a_game) = (0, self.ahead.len().div_ceil(self.left.count_ones() as usize));
        Ok(true)
    }

    #[inline(always)]
    fn look_ahead(&mut self, place: Range<usize>) {
        /// More would not stay in the cache.
        const MOST_LINES: usize = 512;
        let bytes = place.start * size_of::<MoveWord>()..place.end * size_of::<MoveWord>();
        let pages = self.scores.segment.moves.whole_pages(bytes);
        let first = self.ahead.last().map_or(0, |last| last + CACHE_LINE).max(pages.start) / CACHE_LINE;
        let end = (pages.end / CACHE_LINE).min(first + MOST_LINES - self.ahead.len());
        self.ahead.extend((first..end).map(|line| line * CACHE_LINE));
    }
}
