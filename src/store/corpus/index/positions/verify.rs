//! This module verifies a segment's position index against a plain replay of its games.
//!
//! The replay does not use the builder's sorting or tree walk. Sets of games are compared by a sum of hashes, so
//! batches of games can be replayed in parallel and merged in any order.

use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::quality::FixedState;
use plyscan_engine::chess::{Game, Header, MoveWord};

use super::{Highlights, ListedPosition, MoveTotals, PositionIndex};
use crate::Result;

/// The totals, highlights and games of each move from each indexed position.
#[derive(Default)]
pub struct Audit(HashMap<(ListedPosition, MoveWord), Audited>);

#[derive(Clone, Copy, Default, PartialEq)]
struct Audited {
    totals: MoveTotals,
    highlights: Highlights,
    /// The sum of the hashes of the move's game indices, which stands for that set of games.
    games: u64,
}

fn fingerprint(game: usize) -> u64 {
    FixedState::default().hash_one(game)
}

impl Audit {
    /// Computes what the index should say about these games, the first of which has the index `first` in the segment.
    pub fn from_games(index: PositionIndex<'_>, first: usize, games: &[Game]) -> Result<Audit> {
        let boards: foldhash::HashSet<[u64; 4]> = index.all()?.iter().map(|listed| listed.planes).collect();
        let (mut audit, mut seen) = (Audit::default(), foldhash::HashSet::default());
        for (number, game) in (first..).zip(games) {
            let Header { outcome, date, ratings, .. } = game.header;
            seen.clear();
            for (ply, &word) in game.moves().plies().zip(game.words.iter().chain([&MoveWord::NONE])) {
                if boards.contains(&ply.state.planes.0) && seen.insert(ListedPosition::new(&ply.state)) {
                    let totals = MoveTotals::from_game(outcome, ratings, word != MoveWord::NONE);
                    let highlights = Highlights::from_game(number as u64, date, ratings);
                    audit.add(
                        (ListedPosition::new(&ply.state), word),
                        Audited { totals, highlights, games: fingerprint(number) },
                    );
                }
            }
        }
        Ok(audit)
    }

    fn add(&mut self, key: (ListedPosition, MoveWord), more: Audited) {
        let sums = self.0.entry(key).or_default();
        sums.totals += more.totals;
        sums.highlights += more.highlights;
        sums.games = sums.games.wrapping_add(more.games);
    }

    #[must_use]
    pub fn merged(mut self, other: Audit) -> Audit {
        other.0.into_iter().for_each(|(key, more)| self.add(key, more));
        self
    }

    /// Fails unless the stored index equals this audit, which must cover all games of the segment.
    pub fn confirm(&self, index: PositionIndex<'_>) -> Result<()> {
        let (mut stored, positions) = (Audit::default(), index.all()?);
        for position in positions {
            for reply in index.replies(position)? {
                let mut games = 0u64;
                index.for_each_game(&reply, |game| games = games.wrapping_add(fingerprint(game)))?;
                let key = (ListedPosition { len: 0, offset: 0, ..*position }, reply.word);
                // Values that the index does not store are taken from the replay, so that they compare equal.
                let expected = self.0.get(&key).copied().unwrap_or_default();
                let has_performances = reply.highlights.is_some() && index.has_performances();
                let totals = if has_performances {
                    reply.totals
                } else {
                    reply.totals.with_performances_of(&expected.totals)
                };
                stored.add(
                    key,
                    Audited { totals, highlights: reply.highlights.unwrap_or(expected.highlights), games },
                );
            }
        }
        let is_sorted = positions.is_sorted_by_key(|listed| listed.planes);
        if is_sorted && stored.0 == self.0 { Ok(()) } else { Err(index.damaged()) }
    }
}
