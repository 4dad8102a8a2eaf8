//! This module finds the stored games that SQL's values `score` came from, as those hold only an id and the moves.

use plyscan_engine::chess::{GameId, GameMoves, Sidecars};
use plyscan_engine::error::Invalid;

use crate::Result;
use crate::corpus::{Corpus, Morsel};

#[derive(Debug, thiserror::Error)]
#[error(
    "the score of game {0} is from another corpus; a query that asks about headers, notes or variations \
     needs the corpus that the score came from"
)]
struct ForeignScore(GameId);

impl Invalid for ForeignScore {}

pub struct FoundRow {
    pub row: usize,
    /// The index of the row's game in its morsel.
    pub index: usize,
}

/// Calls `visit` for each morsel that has games of `rows`, with those in ascending order. Fails unless the corpus has
/// exactly each row's moves under its id.
pub fn by_morsel(
    corpus: &Corpus,
    rows: &[Option<(GameId, GameMoves<'_>)>],
    mut visit: impl FnMut(&Morsel, &[FoundRow]) -> Result<()>,
) -> Result<()> {
    let mut by_id: Vec<(GameId, usize)> =
        rows.iter().enumerate().filter_map(|(row, game)| Some((game.as_ref()?.0, row))).collect();
    by_id.sort_unstable();
    let mut rest = &by_id[..];
    while let Some(&(next, _)) = rest.first() {
        let morsel = corpus.locate(next)?.ok_or(ForeignScore(next))?;
        let (here, later) = rest.split_at(rest.partition_point(|&(id, _)| id <= morsel.id(morsel.len() - 1)));
        let (morsel_moves, mut found) = (morsel.moves(Sidecars::NONE)?, Vec::with_capacity(here.len()));
        for &(id, row) in here {
            let index = morsel.index_of(id).ok_or(ForeignScore(id))?;
            let stored = morsel_moves.get(index)?;
            if !rows[row].is_some_and(|(_, given)| given.start == stored.start && given.words == stored.words)
            {
                return Err(ForeignScore(id).into());
            }
            found.push(FoundRow { row, index });
        }
        visit(&morsel, &found)?;
        rest = later;
    }
    Ok(())
}

/// Calls `visit` with the index of each row that is not `None`, and with its game as it is stored, with these sidecars.
pub fn for_each_stored_game(
    corpus: &Corpus,
    rows: &[Option<(GameId, GameMoves<'_>)>],
    sidecars: Sidecars,
    mut visit: impl FnMut(usize, GameMoves<'_>),
) -> Result<()> {
    by_morsel(corpus, rows, |morsel, here| {
        let morsel_moves = morsel.moves(sidecars)?;
        for found in here {
            visit(found.row, morsel_moves.get(found.index)?);
        }
        Ok(())
    })
}
