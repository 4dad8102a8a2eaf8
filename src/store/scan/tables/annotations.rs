//! Builds the rows of the table `annotations` for the games that a scan selects.
//!
//! Annotations are stored in chunks of consecutive games. Only the chunks that have a selected game are decoded.

use arrow::array::RecordBatch;
use plyscan_engine::chess::Sidecar;

use crate::Result;
use crate::columns::{Batches, annotations};
use crate::corpus::Morsel;
use crate::parallel::{each_or_error, map_in_order};
use crate::scan::{Scan, Selection};

impl Scan {
    /// Returns the annotations in the order of the games, and within a game in the order in which they were written. A
    /// batch comes from one stored chunk, so it is small.
    pub fn annotations(self) -> Batches {
        let chunks = self.map(games_by_chunk).flat_map(each_or_error);
        Box::new(map_in_order(chunks, 2, |chunk| {
            chunk.and_then(|(morsel, indices)| batch(&morsel, &indices))
        }))
    }
}

/// Groups the indices of the selected games by the stored chunk that may have their annotations.
fn games_by_chunk(Selection { morsel, games, .. }: Selection) -> Result<Vec<(Morsel, Vec<usize>)>> {
    let runs = morsel.may_have(Sidecar::Annotations)?.into_iter();
    let selected = runs.map(|run| run.filter(|&index| games.get(index)).collect::<Vec<_>>());
    Ok(selected.filter(|indices| !indices.is_empty()).map(|indices| (morsel.clone(), indices)).collect())
}

fn batch(morsel: &Morsel, indices: &[usize]) -> Result<RecordBatch> {
    let (morsel_moves, mut rows) = (morsel.scores(Sidecar::Annotations.into())?, Vec::new());
    for &index in indices {
        let shown =
            morsel_moves.get(index)?.annotations.iter().filter(|annotation| annotation.kind.name().is_some());
        rows.extend(shown.map(|annotation| (morsel.id(index), annotation)));
    }
    annotations::batch(&rows)
}
