//! Writes games of one corpus as new segments of the same, or of another.

use std::ops::Range;
use std::sync::Arc;

use super::renames::Renames;
use crate::Result;
use crate::chess::{Game, GameId};
use crate::corpus::{Corpus, Grouper, Reject, Transaction};
use crate::pgn::TagChanges;
use crate::scan::Scan;

pub struct Transcription {
    pub games: Originals,
    pub alteration: Arc<Alteration>,
    pub numbering: Numbering,
}

pub enum Originals {
    /// With their rejects.
    Segments(Corpus, Range<usize>),
    Matches(Scan),
}

/// Lists of ids rise.
pub enum Alteration {
    None,
    Remove(Vec<GameId>),
    Retag(Vec<GameId>, TagChanges),
    Rename(Renames),
    ClearRejects,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Numbering {
    KeepIds,
    CountOn,
}

impl Alteration {
    fn apply(&self, id: GameId, mut game: Game) -> Result<Option<Game>> {
        match self {
            Alteration::Remove(ids) if ids.binary_search(&id).is_ok() => return Ok(None),
            Alteration::Retag(ids, changes) if ids.binary_search(&id).is_ok() => changes.apply(&mut game)?,
            Alteration::Rename(renames) => renames.apply(&mut game),
            Alteration::None | Alteration::Remove(_) | Alteration::Retag(..) | Alteration::ClearRejects => {}
        }
        Ok(Some(game))
    }
}

impl Transcription {
    pub fn write(self, transaction: &mut Transaction) -> Result<()> {
        let (mut games, reject_batches): (Box<dyn Iterator<Item = _>>, _) = match self.games {
            Originals::Matches(scan) => (Box::new(scan.games()), None),
            Originals::Segments(corpus, places) => {
                let games = corpus.games_of(places.clone());
                let keeps_rejects = !matches!(*self.alteration, Alteration::ClearRejects);
                (
                    Box::new(games),
                    keeps_rejects.then(|| places.flat_map(move |place| corpus.rejects_of(place))),
                )
            }
        };
        let mut reject_batches = reject_batches.into_iter().flatten();
        let (mut groups, mut next_game) = (Grouper::default(), transaction.next_game());
        transaction.write(|| {
            while !groups.has_full_group() {
                if let Some((id, game)) = games.next().transpose()? {
                    let Some(game) = self.alteration.apply(id, game)? else { continue };
                    groups.add_game(if self.numbering == Numbering::KeepIds { id } else { next_game }, game);
                    next_game.0 += 1;
                } else if let Some(batch) = reject_batches.next() {
                    Reject::read(&batch?).into_iter().for_each(|reject| groups.add_reject(reject));
                } else {
                    break;
                }
            }
            Ok(groups.next_group())
        })
    }
}
