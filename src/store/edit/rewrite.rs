//! This module reads games from a corpus, alters them, and writes them as new segments of the same or another corpus.
//!
//! Segments are immutable, so this is how any stored game is changed. The games are streamed, and keep their order
//! and their attached data.

use std::ops::Range;
use std::sync::Arc;

use plyscan_engine::chess::{Game, GameId, Renames};
use plyscan_engine::pgn::TagChanges;

use crate::Result;
use crate::compile::KernelIndexer;
use crate::corpus::{Corpus, Transaction};
use crate::scan::Scan;

type WholeGames = Box<dyn Iterator<Item = Result<(GameId, Game)>>>;

pub struct SegmentRewrite {
    /// The corpus that the games come from.
    pub corpus: Corpus,
    pub games: Originals,
    pub alteration: Arc<Alteration>,
    pub numbering: Numbering,
}

/// The games that a rewrite reads.
pub enum Originals {
    /// All games and rejects of the segments at these indices in the manifest.
    Segments(Range<usize>),
    /// The games that a search matches, without any rejects.
    Matches(Scan),
}

/// What a rewrite does to the games or rejects. Every list of ids must be ascending.
pub enum Alteration {
    None,
    Remove(Vec<GameId>),
    Retag(Vec<GameId>, TagChanges),
    /// Leaves out the games in `skipped`, and renames players in the others.
    Rename {
        renames: Renames,
        skipped: Vec<GameId>,
    },
    ClearRejects,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Numbering {
    KeepIds,
    /// Gives the games the next free ids of the target corpus.
    NewIds,
}

impl Alteration {
    /// Returns the altered game, or `None` if the game is left out.
    fn apply(&self, id: GameId, mut game: Game) -> Result<Option<Game>> {
        match self {
            Alteration::Remove(ids) if ids.binary_search(&id).is_ok() => return Ok(None),
            Alteration::Retag(ids, changes) if ids.binary_search(&id).is_ok() => changes.apply(&mut game)?,
            Alteration::Rename { skipped, .. } if skipped.binary_search(&id).is_ok() => return Ok(None),
            Alteration::Rename { renames, .. } => _ = renames.apply(&mut game),
            Alteration::None | Alteration::Remove(_) | Alteration::Retag(..) | Alteration::ClearRejects => {}
        }
        Ok(Some(game))
    }
}

impl SegmentRewrite {
    pub fn write(self, transaction: &mut Transaction) -> Result<()> {
        let entries = self.corpus.entries();
        let (games, originals, with_rejects): (WholeGames, _, _) = match self.games {
            Originals::Matches(scan) => (Box::new(scan.games()), entries, 0..0),
            Originals::Segments(indices) => {
                let clears_rejects = matches!(*self.alteration, Alteration::ClearRejects);
                let with_rejects = if clears_rejects { 0..0 } else { indices.clone() };
                (Box::new(self.corpus.games_of(indices.clone())), &entries[indices], with_rejects)
            }
        };
        let rejects = with_rejects.flat_map(|segment_index| self.corpus.rejects_of(segment_index));
        let mut next_game = transaction.next_game();
        let altered = games.map(|game| {
            let (old_id, game) = game?;
            let Some(game) = self.alteration.apply(old_id, game)? else { return Ok(None) };
            let id = if self.numbering == Numbering::KeepIds { old_id } else { next_game };
            next_game.0 += 1;
            Ok(Some((id, game)))
        });
        let kept = altered.filter_map(Result::transpose);
        transaction.rewrite(originals, Arc::new(KernelIndexer), kept, rejects)
    }
}
