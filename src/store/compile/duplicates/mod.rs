//! This module finds the copies of a game, and keeps one of them without losing data that only the others have.
//!
//! The first copy, the original, stays under its id. A later copy is dropped only if the original can take all its
//! data: its result, tags, clocks, evaluations, notes and attached data. If both have notes, clocks, evaluations or columns and those differ,
//! or if it is in doubt whether they are one game, both stay.
//!
//! `compile`, `join` and `remove` all use [`Deduplicator`]. Its [`DuplicateIndex`] finds originals by comparing a
//! `Fingerprint` of each game, and [`PendingCopies`] holds the dropped copies until they are merged at the end.

mod fingerprint;
mod index;
mod merge;
mod pending;
#[cfg(test)]
mod tests;

use plyscan_engine::chess::{Game, GameId};

use self::index::DuplicateIndex;
use self::pending::PendingCopies;
use crate::Result;
use crate::corpus::{Corpus, Transaction};

/// Detects duplicates among the games of a transaction, and merges them into their originals.
pub struct Deduplicator {
    index: DuplicateIndex,
    copies: PendingCopies,
}

impl Deduplicator {
    /// Starts without any game.
    pub fn new(transaction: &Transaction) -> Deduplicator {
        Deduplicator { index: DuplicateIndex::default(), copies: PendingCopies::new(&transaction.staging()) }
    }

    /// Starts with the games of the corpus that the transaction adds to. All of them stay, even if some are duplicates.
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

    /// Returns the id of the game that `game` duplicates, and saves the copy for merging. If it duplicates none, it is
    /// indexed under `id` and the result is `None`.
    pub fn find_or_add(&mut self, id: GameId, game: &Game) -> Result<Option<GameId>> {
        let Some(original) = self.index.find_or_add(id, game) else { return Ok(None) };
        if original.may_gain {
            self.copies.push(original.id, game)?;
        }
        Ok(Some(original.id))
    }

    /// Merges the dropped copies into their originals, and returns the number of games that changed. The transaction
    /// must list all its segments by now. Each segment with a changed game is written again.
    pub fn finish(self, transaction: &mut Transaction) -> Result<u64> {
        drop(self.index);
        self.copies.merge_into(transaction)
    }
}
