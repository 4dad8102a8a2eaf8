//! This module defines `play_order(game_id)`, which gives a text that sorts games in the order in which they were
//! played.
//!
//! It is meant for `ORDER BY` and windows. It looks up the date, time and round of each game in the corpus.

use std::sync::Arc;

use arrow::array::{ArrayRef, AsArray, StringArray};
use arrow::datatypes::{DataType, Int64Type};
use plyscan_engine::chess::GameId;
use plyscan_store::corpus::Corpus;

use super::argument_type::ArgumentType;
use super::column_function::{Arguments, ColumnFunction};
use crate::Result;
use crate::catalog::Catalog;

pub fn function(catalog: &Catalog) -> ColumnFunction {
    let corpus = catalog.corpus.clone();
    ColumnFunction::new("play_order(game_id)", &[ArgumentType::Integer], DataType::Utf8, move |args| {
        play_orders(&corpus, args)
    })
    .meaning("A text that sorts games by date, time of day, round and id. NULL if the game has no year")
}

fn play_orders(corpus: &Corpus, args: &Arguments) -> Result<ArrayRef> {
    let given = args.columns[0].as_primitive::<Int64Type>();
    let id_of = |number: Option<i64>| Some(GameId(number?.try_into().ok()?));
    let mut ids: Vec<GameId> = given.iter().filter_map(id_of).collect();
    ids.sort_unstable();
    ids.dedup();
    let mut orders = Vec::with_capacity(ids.len());
    for games in corpus.by_morsel(&ids) {
        let (morsel, indices) = games?;
        orders.extend(morsel.play_orders(&indices)?);
    }
    let text = |number| {
        let order = orders.get(ids.binary_search(&id_of(number)?).ok()?)?;
        order.date.year().map(|_| order.to_string())
    };
    Ok(Arc::new(given.iter().map(text).collect::<StringArray>()))
}
