//! This module defines the SQL functions `wdl` and `dtz`, which look boards up in the session's tablebases.

use std::sync::Arc;

use arrow::array::{ArrayRef, Int32Array};
use arrow::datatypes::DataType;
use plyscan_engine::chess::Ply;
use plyscan_engine::tablebases::Metric;

use super::argument_type::ArgumentType::Board;
use super::column_function::{Arguments, ColumnFunction};
use crate::Result;
use crate::catalog::Catalog;
use crate::errors::SqlError;

pub fn all(catalog: &Arc<Catalog>) -> [ColumnFunction; 2] {
    let function = |usage, metric| {
        let catalog = catalog.clone();
        ColumnFunction::new(usage, &[Board], DataType::Int32, move |args| probe(&catalog, metric, args))
    };
    [
        function("wdl(board)", Metric::Wdl).meaning(
            "With --syzygy: 2 if the side to move wins, 0 if it draws, -2 if it loses; NULL without a table",
        ),
        function("dtz(board)", Metric::Dtz).meaning(
            "With --syzygy: the half-moves to the next capture, pawn move or mate, with the sign of wdl",
        ),
    ]
}

fn probe(catalog: &Catalog, metric: Metric, args: &Arguments) -> Result<ArrayRef> {
    let tablebases = catalog.library.tablebases().ok_or(SqlError::NoTablebases(metric))?;
    let answer = |ply: Option<Ply>| ply.map_or(Ok(None), |ply| tablebases.probe(metric, &ply.state));
    Ok(Arc::new(args.boards(0)?.map(answer).collect::<Result<Int32Array>>()?))
}
