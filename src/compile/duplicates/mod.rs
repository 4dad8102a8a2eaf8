//! Finds the copies of a game, and keeps one of them without losing what the others knew.
//!
//! The first copy stays, under its id. A later copy goes only if the first can take all that it has:
//! its result, tags, clocks, evaluations and notes. If both have notes, clocks or evaluations and
//! those differ, or if it is in doubt whether they are one game, both stay. `compile`, `join` and
//! `remove` all use [`Deduplicator`].

mod fingerprint;
mod index;
mod merge;
mod pending;
#[cfg(test)]
mod tests;

use self::index::DuplicateIndex;
use self::pending::PendingCopies;
use crate::Result;
use crate::chess::{Game, GameId};
use crate::corpus::{Corpus, Transaction};

pub struct Deduplicator {
    index: DuplicateIndex,
    copies: PendingCopies,
}

impl Deduplicator {
    /// Starts without any game.
    pub fn new(transaction: &Transaction) -> Deduplicator {
        Deduplicator { index: DuplicateIndex::default(), copies: PendingCopies::new(&transaction.staging()) }
    }

    /// Starts with the games of the corpus that the transaction adds to. Those all stay.
    pub fn with_present_games(transaction: &Transaction) -> Result<Deduplicator> {
        let mut deduplicator = Deduplicator::new(transaction);
        if transaction.next_game().0 > 0 {
            for game in Corpus::open(transaction.folder())?.all_games() {
                let (id, game) = game?;
                deduplicator.index.add(id, &game);
            }
        }
        Ok(deduplicator)
    }

    /// Returns the id of the game that this one repeats, and notes what that game must take from it.
    /// If it repeats none, it stays under `id`.
    pub fn find_or_add(&mut self, id: GameId, game: &Game) -> Result<Option<GameId>> {
        let Some(twin) = self.index.find_or_add(id, game) else { return Ok(None) };
        if twin.may_gain {
            self.copies.push(twin.id, game)?;
        }
        Ok(Some(twin.id))
    }

    /// Gives the games that stay what their copies knew, and returns how many gained anything. The
    /// transaction must list all its segments by now. Those with such a game are written again.
    pub fn finish(self, transaction: &mut Transaction) -> Result<u64> {
        drop(self.index);
        self.copies.merge_into(transaction)
    }
}
