//! Writes games of one corpus as new segments of the same, or of another.

use std::ops::Range;
use std::sync::Arc;

use crate::Result;
use crate::chess::{Game, GameId, Renames};
use crate::corpus::{Corpus, Transaction};
use crate::pgn::TagChanges;
use crate::scan::Scan;

type WholeGames = Box<dyn Iterator<Item = Result<(GameId, Game)>>>;

pub struct SegmentRewrite {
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
    /// Leaves out these games, and renames players in the others.
    Rename {
        renames: Renames,
        skipped: Vec<GameId>,
    },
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
            Alteration::Rename { skipped, .. } if skipped.binary_search(&id).is_ok() => return Ok(None),
            Alteration::Rename { renames, .. } => _ = renames.apply(&mut game),
            Alteration::None | Alteration::Remove(_) | Alteration::Retag(..) | Alteration::ClearRejects => {}
        }
        Ok(Some(game))
    }
}

impl SegmentRewrite {
    pub fn write(self, transaction: &mut Transaction) -> Result<()> {
        let (games, reject_batches): (WholeGames, _) = match self.games {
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
        let mut next_game = transaction.next_game();
        let altered = games.map(|game| {
            let (old_id, game) = game?;
            let Some(game) = self.alteration.apply(old_id, game)? else { return Ok(None) };
            let id = if self.numbering == Numbering::KeepIds { old_id } else { next_game };
            next_game.0 += 1;
            Ok(Some((id, game)))
        });
        transaction.write_games(altered.filter_map(Result::transpose), reject_batches.into_iter().flatten())
    }
}
