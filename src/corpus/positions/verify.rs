//! Holds the position index against a plain replay of the games.

use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::quality::FixedState;

use super::{ListedPosition, MoveTotals, PositionIndex};
use crate::Result;
use crate::chess::{Game, MoveWord};

/// For each move from a position: its totals, and a sum of hashes that stands for its games.
#[derive(Default, PartialEq)]
pub struct Audit(HashMap<(ListedPosition, MoveWord), (MoveTotals, u64)>);

fn fingerprint(game: usize) -> u64 {
    FixedState::default().hash_one(game)
}

impl Audit {
    /// What the index should say of these games, the first of which has the index `first` in the segment.
    pub fn of_games(index: PositionIndex<'_>, first: usize, games: &[Game]) -> Result<Audit> {
        let boards: foldhash::HashSet<[u64; 4]> = index.all()?.iter().map(|listed| listed.planes).collect();
        let (mut audit, mut seen) = (Audit::default(), foldhash::HashSet::default());
        for (number, game) in (first..).zip(games) {
            seen.clear();
            for (ply, &word) in game.score().plies().zip(game.words.iter().chain([&MoveWord::NONE])) {
                if boards.contains(&ply.state.planes.0) && seen.insert(ListedPosition::new(&ply.state)) {
                    let totals = MoveTotals::of_game(game.header.outcome, game.header.ratings);
                    audit.add((ListedPosition::new(&ply.state), word), totals, fingerprint(number));
                }
            }
        }
        Ok(audit)
    }

    fn add(&mut self, key: (ListedPosition, MoveWord), totals: MoveTotals, games: u64) {
        let sums = self.0.entry(key).or_default();
        sums.0 += totals;
        sums.1 = sums.1.wrapping_add(games);
    }

    #[must_use]
    pub fn merged(mut self, other: Audit) -> Audit {
        other.0.into_iter().for_each(|(key, (totals, games))| self.add(key, totals, games));
        self
    }

    /// For the audit of all the segment's games.
    pub fn confirm(&self, index: PositionIndex<'_>) -> Result<()> {
        let (mut stored, positions) = (Audit::default(), index.all()?);
        for position in positions {
            for reply in index.replies(position)? {
                let mut games = 0u64;
                index.for_each_game(&reply, |game| games = games.wrapping_add(fingerprint(game)))?;
                stored.add(
                    (ListedPosition { len: 0, offset: 0, ..*position }, reply.word),
                    reply.totals,
                    games,
                );
            }
        }
        let is_sorted = positions.is_sorted_by_key(|listed| listed.planes);
        if is_sorted && stored == *self { Ok(()) } else { Err(index.damaged()) }
    }
}
