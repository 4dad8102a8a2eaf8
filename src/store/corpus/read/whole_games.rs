//! Reads many whole games on the thread pool, in order and in bounded memory.

use plyscan_engine::chess::{Game, GameId};

use crate::Result;
use crate::columns::GameColumn;
use crate::corpus::Morsel;
use crate::parallel::{each_or_error, map_in_order};

/// Reads the selected games with their ids. Each selection is a morsel and the ascending indices of games in it.
pub fn whole_games<I>(selections: I) -> impl Iterator<Item = Result<(GameId, Game)>> + Send + use<I>
where
    I: Iterator<Item = Result<(Morsel, Vec<usize>)>> + Send,
{
    let portions = selections.flat_map(|selection| each_or_error(selection.and_then(portions)));
    let read = |portion: Result<(Morsel, Vec<usize>)>| {
        let (morsel, indices) = portion?;
        Ok(morsel.ids(&indices).into_iter().zip(morsel.games(&indices)?).collect())
    };
    map_in_order(portions, 1, read).flat_map(each_or_error)
}

/// Splits a selection into pieces whose tags fit in one batch.
fn portions((morsel, indices): (Morsel, Vec<usize>)) -> Result<Vec<(Morsel, Vec<usize>)>> {
    if indices.is_empty() {
        return Ok(Vec::new());
    }
    let runs = morsel.portions(&[GameColumn::Tags], &indices)?;
    Ok(runs.into_iter().map(|run| (morsel.clone(), indices[run].to_vec())).collect())
}
