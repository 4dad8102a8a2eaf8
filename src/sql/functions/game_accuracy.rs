//! This module defines `acpl(score, side)` and `game_accuracy(score, side)`, which rate a side's play over a whole game.
//!
//! They look up the evaluations of each game in the corpus.

use std::sync::Arc;

use arrow::array::{Float64Array, Int32Array};
use arrow::datatypes::DataType;
use plyscan_engine::chess::{SideEvals, Sidecar};
use plyscan_store::columns::score::ScoreColumn;
use plyscan_store::corpus::Corpus;
use plyscan_store::scan::for_each_stored_game;

use super::argument_type::ArgumentType::{Score, Text};
use super::column_function::{Arguments, ColumnFunction, side};
use crate::Result;
use crate::catalog::Catalog;

pub fn all(catalog: &Catalog) -> [ColumnFunction; 2] {
    let (for_loss, for_accuracy) = (catalog.corpus.clone(), catalog.corpus.clone());
    [
        ColumnFunction::new("acpl(score, side)", &[Score, Text], DataType::Int32, move |args| {
            let losses = figures(&for_loss, args, SideEvals::mean_centipawn_loss)?;
            Ok(Arc::new(losses.into_iter().map(|loss| Some(loss?.round() as i32)).collect::<Int32Array>()))
        })
        .meaning("The average centipawn loss of 'white' or 'black', as on Lichess"),
        ColumnFunction::new("game_accuracy(score, side)", &[Score, Text], DataType::Float64, move |args| {
            Ok(Arc::new(Float64Array::from(figures(&for_accuracy, args, SideEvals::accuracy)?)))
        })
        .meaning("The accuracy of that side in the whole game, from 0 to 100, as on Lichess"),
    ]
}

fn figures(
    corpus: &Corpus,
    args: &Arguments,
    figure: fn(&SideEvals) -> Option<f64>,
) -> Result<Vec<Option<f64>>> {
    let sides = args.texts(1).map(|text| text.map(side).transpose()).collect::<Result<Vec<_>>>()?;
    let scores = ScoreColumn::read(&args.columns[0])?;
    let rows: Vec<_> = (0..sides.len()).map(|row| scores.get(row)).collect();
    let mut values = vec![None; rows.len()];
    for_each_stored_game(corpus, &rows, Sidecar::Evals.into(), |row, moves| {
        values[row] = sides[row].and_then(|side| figure(&SideEvals::new(&moves, side)));
    })?;
    Ok(values)
}
