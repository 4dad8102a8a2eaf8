//! Looks positions up in the index of a segment.

use super::{Highlights, ListedPosition, MoveTotals};
use crate::Result;
use crate::chess::{MoveWord, Planes};
use crate::corpus::codec::take;
use crate::corpus::part::Part;
use crate::corpus::records::PackedGame;
use crate::corpus::{MORSEL_GAMES, Segment};
use crate::error::Error;

/// Is added to a reply's move word.
pub(super) const HAS_HIGHLIGHTS: u64 = 1 << 16;

#[derive(Clone, Copy)]
pub struct PositionIndex<'a> {
    segment: &'a Segment,
}

/// A move from a listed position; [`MoveWord::NONE`] for the games that ended there.
pub struct Reply<'a> {
    pub word: MoveWord,
    pub totals: MoveTotals,
    /// Where the writer has stored them.
    pub highlights: Option<Highlights>,
    runs: &'a [u8],
}

/// A game that reached a position, and the move that it made the first time.
#[derive(Clone, Copy)]
pub struct Visit {
    /// In its morsel.
    pub index: u16,
    pub word: MoveWord,
}

impl Segment {
    /// It lists nothing if the segment has none.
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

    /// Every position with this board that any game reaches; or none, and then the index cannot tell.
    pub fn with_board(self, planes: &Planes) -> Result<&'a [ListedPosition]> {
        const BYTES: usize = size_of::<ListedPosition>();
        let part = self.segment.part(Part::Positions);
        let (count, board_at) = (part.size() / BYTES, |place: usize| {
            part.values::<ListedPosition>(place * BYTES, 1).map(|listed| listed[0].planes)
        });
        // Not `partition_point`, for which every page would have to be checked first.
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

    /// For each morsel of the segment, its games' visits to these positions, in no order.
    pub fn visits(self, positions: impl Iterator<Item = &'a ListedPosition>) -> Result<Vec<Vec<Visit>>> {
        let mut visits = vec![Vec::new(); (self.segment.entry().games as usize).div_ceil(MORSEL_GAMES)];
        for position in positions {
            for reply in self.replies(position)? {
                self.for_each_game(&reply, |game| {
                    visits[game / MORSEL_GAMES]
                        .push(Visit { index: (game % MORSEL_GAMES) as u16, word: reply.word });
                })?;
            }
        }
        Ok(visits)
    }

    /// By their indices in the segment.
    pub fn for_each_game(self, reply: &Reply<'_>, mut visit: impl FnMut(usize)) -> Result<()> {
        let (order, mut runs, mut end) = (self.segment.part(Part::GamesByOpening), reply.runs, 0usize);
        while !runs.is_empty() {
            let (gap, len) = take(&mut runs).zip(take(&mut runs)).ok_or_else(|| self.damaged())?;
            let first = end.saturating_add(gap as usize);
            for game in
                order.values::<PackedGame>(first.saturating_mul(size_of::<PackedGame>()), len as usize)?
            {
                if game.index() >= self.segment.entry().games as usize {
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
