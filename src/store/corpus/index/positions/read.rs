//! This module looks up positions in a segment's position index, and decodes the moves and games that it lists for
//! them.
//!
//! A board that is listed at all is listed with every game of the segment that reaches it. A board that is not listed
//! may still occur, and the caller must then replay the games. The layout of a [`ListedPosition`] is part of the stored
//! format. The records are sorted by board, so a board is found by binary search.

use bytemuck::{Pod, Zeroable};
use plyscan_engine::chess::{MoveWord, Planes, State};
use plyscan_engine::error::Error;

use super::{Highlights, MoveTotals};
use crate::Result;
use crate::columns::board::Rights;
use crate::corpus::format::codec::take;
use crate::corpus::format::part::Part;
use crate::corpus::format::records::PackedGame;
use crate::corpus::{MORSEL_GAMES, Segment};

/// The flag that is added to a reply's stored move word if highlights follow its totals.
pub(super) const HAS_HIGHLIGHTS: u64 = 1 << 16;

#[derive(Clone, Copy)]
pub struct PositionIndex<'a> {
    segment: &'a Segment,
}

/// A move that was played from a listed position. Its word is [`MoveWord::NONE`] for the games that ended there.
pub struct Reply<'a> {
    pub word: MoveWord,
    pub totals: MoveTotals,
    /// This is `None` if the writer stored no highlights, as for a move with few games.
    pub highlights: Option<Highlights>,
    /// The move's games, as encoded runs of the index's order of games.
    runs: &'a [u8],
}

/// A game that reached a position, and the move that it made the first time.
#[derive(Clone, Copy)]
pub struct Visit {
    /// The game's index in its morsel.
    pub index: u16,
    pub word: MoveWord,
}

impl Segment {
    /// Returns the position index, which lists nothing if the segment was written without one.
    pub fn position_index(&self) -> PositionIndex<'_> {
        PositionIndex { segment: self }
    }
}

impl<'a> PositionIndex<'a> {
    /// Whether the totals of a reply that has highlights also have the performances. Version 2 lacks them.
    pub fn has_performances(self) -> bool {
        self.segment.entry().version >= 3
    }

    pub fn all(self) -> Result<&'a [ListedPosition]> {
        self.segment.part(Part::Positions).all()
    }

    /// Returns every position with this board that a game of the segment reaches. An empty result means that the board
    /// is not indexed, and not that no game reaches it.
    pub fn with_board(self, planes: &Planes) -> Result<&'a [ListedPosition]> {
        const BYTES: usize = size_of::<ListedPosition>();
        let part = self.segment.part(Part::Positions);
        let (count, board_at) = (part.size() / BYTES, |index: usize| {
            part.values::<ListedPosition>(index * BYTES, 1).map(|listed| listed[0].planes)
        });
        // This does not use `partition_point`, which needs a slice and so a checksum test of every page.
        let (mut first, mut end) = (0, count);
        while first < end {
            let middle = first.midpoint(end);
            if board_at(middle)? < planes.0 {
                first = middle + 1;
            } else {
                end = middle;
            }
        }
        while end < count && board_at(end)? == planes.0 {
            end += 1;
        }
        part.values(first * BYTES, end - first)
    }

    pub fn replies(self, position: &ListedPosition) -> Result<Vec<Reply<'a>>> {
        let mut bytes =
            self.segment.part(Part::Replies).values(position.offset as usize, position.len as usize)?;
        let reply = |bytes: &mut &'a [u8]| {
            let (marked, mut totals) = (take(bytes)?, MoveTotals::decode(bytes)?);
            let word = MoveWord((marked & !HAS_HIGHLIGHTS).try_into().ok()?);
            let highlights =
                if marked & HAS_HIGHLIGHTS == 0 { None } else { Some(Highlights::decode(bytes)?) };
            if highlights.and_then(|stored| stored.top_game()) >= Some(self.segment.entry().games.into()) {
                return None;
            }
            if highlights.is_some() && self.has_performances() {
                totals.decode_performances(bytes)?;
            }
            let len = take(bytes)? as usize;
            Some(Reply { word, totals, highlights, runs: bytes.split_off(..len)? })
        };
        let mut replies = Vec::new();
        while !bytes.is_empty() {
            replies.push(reply(&mut bytes).ok_or_else(|| self.damaged())?);
        }
        Ok(replies)
    }

    /// Returns the visits to these positions, as one unordered list for each morsel of the segment.
    pub fn visits(self, positions: impl Iterator<Item = &'a ListedPosition>) -> Result<Vec<Vec<Visit>>> {
        let morsels = (self.segment.entry().games as usize).div_ceil(MORSEL_GAMES);
        let mut visits = vec![Vec::new(); morsels];
        for position in positions {
            let replies = self.replies(position)?;
            let games: usize = replies.iter().map(|reply| reply.totals.games() as usize).sum();
            visits.iter_mut().for_each(|list| list.reserve((2 * games / morsels).min(MORSEL_GAMES)));
            for reply in replies {
                self.for_each_game(&reply, |game| {
                    visits[game / MORSEL_GAMES]
                        .push(Visit { index: (game % MORSEL_GAMES) as u16, word: reply.word });
                })?;
            }
        }
        Ok(visits)
    }

    /// Calls `visit` with the index in the segment of each game that played this reply.
    #[inline]
    pub fn for_each_game(self, reply: &Reply<'_>, mut visit: impl FnMut(usize)) -> Result<()> {
        let (order, mut runs, mut end) = (self.segment.part(Part::GamesByOpening), reply.runs, 0usize);
        let games = self.segment.entry().games as usize;
        while !runs.is_empty() {
            let (gap, len) = take(&mut runs).zip(take(&mut runs)).ok_or_else(|| self.damaged())?;
            let first = end.saturating_add(gap as usize);
            for game in
                order.values::<PackedGame>(first.saturating_mul(size_of::<PackedGame>()), len as usize)?
            {
                if game.index() >= games {
                    return Err(self.damaged());
                }
                visit(game.index());
            }
            end = first.saturating_add(len as usize);
        }
        Ok(())
    }

    pub(super) fn damaged(self) -> Error {
        self.segment.part(Part::Positions).damaged("its position index does not fit its games")
    }
}

/// A position in the index. If a board is listed at all, it is listed with every value of [`Rights`] that it has in any
/// game of the segment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(C)]
pub struct ListedPosition {
    pub(super) planes: [u64; 4],
    pub(super) rights: Rights,
    /// The length in bytes of the position's replies, which begin at `offset` in the part `positions.replies`.
    pub(super) len: u32,
    pub(super) offset: u64,
}

impl ListedPosition {
    /// Returns a position without replies. Two of these are equal if their positions are by the rule of repetition.
    pub fn new(state: &State) -> ListedPosition {
        ListedPosition { planes: state.planes.0, rights: Rights::from_state(state), len: 0, offset: 0 }
    }

    /// Returns the position, with the move counters of the start of a game.
    pub fn state(&self) -> State {
        self.rights.state(Planes(self.planes))
    }
}
