//! This module iterates over the moves of a morsel's selected games, in order and at the least cost per game.
//!
//! The selection is a bitmap, which is processed in groups of 64 games. While the caller works on one group, the moves
//! of the next are prefetched. In a densely selected group, the checksums of all its moves are verified in one call.

use std::ops::Range;

use plyscan_engine::bits::Bits;
use plyscan_engine::chess::{GameMoves, MoveWord};

use crate::Result;
use crate::corpus::MorselMoves;

const CACHE_LINE: usize = 64;
/// A group of 64 games is dense if at least this many are selected. The pages between its selected games are then
/// verified too, all in one call.
const DENSE: u32 = 16;

pub struct MoveReader<'a, 'g> {
    morsel: &'a MorselMoves<'a>,
    /// The selection, as one word of bits for each group of 64 games.
    groups: &'g [u64],
    /// The index of the current group. `remaining` has the bits of its games that are still to be read.
    group: usize,
    remaining: u64,
    /// The most recently verified moves. `offset` is the index of the first of them among the segment's moves.
    moves: &'a [MoveWord],
    offset: usize,
    /// The byte offsets of the next group's cache lines. A few are prefetched with each game of the current group.
    ahead: Vec<usize>,
    prefetched: usize,
    lines_per_game: usize,
}

impl<'a> MorselMoves<'a> {
    pub fn reader<'g>(&'a self, games: &'g Bits) -> MoveReader<'a, 'g> {
        MoveReader {
            morsel: self,
            groups: games.words(),
            group: usize::MAX,
            remaining: 0,
            moves: &[],
            offset: 0,
            ahead: Vec::new(),
            prefetched: 0,
            lines_per_game: 0,
        }
    }

    /// Prefetches this range of the segment's moves into the processor's cache.
    #[inline(always)]
    pub fn prefetch(&self, range: Range<usize>) {
        const WORDS: usize = CACHE_LINE / size_of::<MoveWord>();
        for line in range.start / WORDS..range.end / WORDS {
            self.segment.moves.prefetch(line * CACHE_LINE);
        }
    }
}

impl<'a> MoveReader<'a, '_> {
    /// Returns the index and the moves of the next selected game, without clocks, evaluations or annotations.
    #[inline(always)]
    pub fn next(&mut self) -> Result<Option<(usize, GameMoves<'a>)>> {
        if self.remaining == 0 && !self.start_group()? {
            return Ok(None);
        }
        let (morsel, index) = (self.morsel, 64 * self.group + self.remaining.trailing_zeros() as usize);
        self.remaining &= self.remaining - 1;
        for &line in self.ahead.iter().skip(self.prefetched).take(self.lines_per_game) {
            morsel.segment.moves.prefetch(line);
        }
        self.prefetched += self.lines_per_game;

        let range = morsel.move_range(index..index + 1);
        let checked = self.moves.get(range.start.wrapping_sub(self.offset)..);
        let words = match checked.and_then(|moves| moves.get(..range.len())) {
            Some(words) if !morsel.hides_moves => words,
            _ => &morsel.moves_at(range.clone())?[..range.len()],
        };
        Ok(Some((index, morsel.with_words(index, words))))
    }

    fn group_after(&self, group: usize) -> Option<usize> {
        (group.wrapping_add(1)..self.groups.len()).find(|&later| self.groups[later] != 0)
    }

    /// Returns the range of the segment's moves from a group's first selected game through its last.
    fn selected_span(&self, group: usize) -> Range<usize> {
        let chosen = self.groups[group];
        let games = 64 * group + chosen.trailing_zeros() as usize..64 * group + chosen.ilog2() as usize + 1;
        self.morsel.move_range(games)
    }

    /// Advances to the next group that has a selected game. Returns false if there is none.
    #[inline(always)]
    fn start_group(&mut self) -> Result<bool> {
        let Some(group) = self.group_after(self.group) else { return Ok(false) };
        (self.group, self.remaining) = (group, self.groups[group]);
        if self.morsel.hides_moves {
            return Ok(true);
        }
        if self.remaining.count_ones() >= DENSE {
            let range = self.selected_span(group);
            (self.offset, self.moves) = (range.start, self.morsel.moves_at(range)?);
        }
        self.ahead.clear();
        match self.group_after(group) {
            Some(next) if self.groups[next].count_ones() >= DENSE => {
                self.look_ahead(self.selected_span(next))
            }
            Some(next) => {
                for index in Bits::ones_of(self.groups[next]).map(|bit| 64 * next + bit) {
                    self.look_ahead(self.morsel.move_range(index..index + 1));
                }
            }
            None => {}
        }
        (self.prefetched, self.lines_per_game) =
            (0, self.ahead.len().div_ceil(self.remaining.count_ones() as usize));
        Ok(true)
    }

    /// Queues the cache lines of the pages that hold this range of moves for prefetching.
    #[inline(always)]
    fn look_ahead(&mut self, range: Range<usize>) {
        /// The most cache lines that are queued for one group. More would not stay in the cache.
        const MAX_LINES: usize = 512;
        let bytes = range.start * size_of::<MoveWord>()..range.end * size_of::<MoveWord>();
        let pages = self.morsel.segment.moves.whole_pages(bytes);
        let first = self.ahead.last().map_or(0, |last| last + CACHE_LINE).max(pages.start) / CACHE_LINE;
        let end = (pages.end / CACHE_LINE).min(first + MAX_LINES - self.ahead.len());
        self.ahead.extend((first..end).map(|line| line * CACHE_LINE));
    }
}
