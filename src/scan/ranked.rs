//! Lists the games of a scan by a number, the greatest first.

use std::cmp::Reverse;
use std::sync::Arc;

use arrow::array::{Int64Array, RecordBatch};
use arrow::compute::interleave_record_batch;
use arrow::datatypes::{DataType, Field, Schema, SchemaRef};
use rayon::prelude::*;

use super::listing::{Listing, Witness};
use super::{Scan, ScanOptions, Selection, Tracer};
use crate::Result;
use crate::chess::GameId;
use crate::corpus::{Corpus, NoSuchGame};
use crate::language::{Expr, Number, Op, PlyMeasure, Quantity};

/// The rows of a batch. They come from all over the corpus, so a morsel is opened for only a few.
const ROWS: usize = 1 << 15;

/// In the order of the list: unknown numbers are last, and equals go by their ids.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Ranked {
    number: Reverse<Option<i64>>,
    id: GameId,
}

pub fn schema(listing: &Listing) -> SchemaRef {
    let mut fields = listing.schema.fields().to_vec();
    fields.push(Arc::new(Field::new("sort_value", DataType::Int64, true)));
    Arc::new(Schema::new(fields))
}

/// The ply that a number for a game is about, if there is one.
pub fn witness(number: &Number) -> Option<Witness> {
    let [(_, quantity)] = &number.terms[..] else { return None };
    match quantity {
        Quantity::OfPlies(PlyMeasure::Longest, plies) => Some(Witness::longest_of(plies.clone())),
        Quantity::OfPlies(PlyMeasure::Count | PlyMeasure::FirstPly, plies) => {
            Some(Witness::first_of(plies.clone()))
        }
        Quantity::Max(inner) => {
            let mut shortfall = inner.clone();
            shortfall.terms.push((-1, quantity.clone()));
            Some(Witness::first_of(shortfall.compared_with_zero(Op::Equal)))
        }
        Quantity::At(other, _) => Some(Witness::first_of(Expr::Fact(other.fact()))),
        Quantity::Size(_) | Quantity::LegalMoves | Quantity::Product(..) => None,
    }
}

/// The first `limit` rows. `number` has one value for a game.
pub fn batches(
    scan: &Scan,
    number: &Number,
    listing: Arc<Listing>,
    limit: usize,
) -> Result<impl Iterator<Item = Result<RecordBatch>> + use<>> {
    let (games, corpus) = (best(scan, number, limit)?, scan.corpus().clone());
    Ok((0..games.len())
        .step_by(ROWS)
        .map(move |first| batch(&corpus, &listing, &games[first..games.len().min(first + ROWS)])))
}

fn best(scan: &Scan, number: &Number, limit: usize) -> Result<Vec<Ranked>> {
    let tracer = Tracer::of_number(number, ScanOptions::default());
    let cut = |mut games: Vec<Ranked>| {
        if games.len() > limit {
            games.select_nth_unstable(limit);
            games.truncate(limit);
        }
        games
    };
    let of_morsel = |Selection { morsel, games, .. }| {
        let mut ranked = Vec::new();
        tracer.trace_morsel(&morsel, &games, |index, _, trace| {
            ranked.push(Ranked { number: Reverse(trace.number_at(0)), id: morsel.id(index) })
        })?;
        Ok(cut(ranked))
    };
    let mut games = scan.fold(of_morsel, |mut games, more| {
        games.extend(more);
        cut(games)
    })?;
    games.par_sort_unstable();
    Ok(games)
}

fn batch(corpus: &Corpus, listing: &Listing, games: &[Ranked]) -> Result<RecordBatch> {
    let mut by_id: Vec<usize> = (0..games.len()).collect();
    by_id.sort_unstable_by_key(|&row| games[row].id);
    // For each row, the morsel that has it and its place among that morsel's rows.
    let (mut morsels, mut sources, mut rest) = (Vec::new(), vec![(0, 0); games.len()], &by_id[..]);
    while let Some(&row) = rest.first() {
        let morsel = corpus.locate(games[row].id)?.ok_or(NoSuchGame::Removed(games[row].id))?;
        let indices: Vec<usize> = rest.iter().map_while(|&row| morsel.index_of(games[row].id)).collect();
        for (place, &row) in rest.split_off(..indices.len()).unwrap_or_default().iter().enumerate() {
            sources[row] = (morsels.len(), place);
        }
        morsels.push((morsel, indices));
    }
    let parts = morsels
        .par_iter()
        .map(|(morsel, indices)| listing.batch(morsel, indices))
        .collect::<Result<Vec<_>>>()?;
    let mut columns =
        interleave_record_batch(&parts.iter().collect::<Vec<_>>(), &sources)?.columns().to_vec();
    columns.push(Arc::new(games.iter().map(|game| game.number.0).collect::<Int64Array>()));
    Ok(RecordBatch::try_new(schema(listing), columns)?)
}
