//! Defines the SQL functions `number` and `numbers`, which evaluate a numeric expression of the query language.
//!
//! The first argument is a board (a position) or a score (the moves of a game). The second is the text of the
//! expression, and may differ from row to row.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, Int64Array, ListArray, new_null_array};
use arrow::compute::{concat, partition};
use arrow::datatypes::{DataType, Int64Type};
use plyscan_engine::chess::Ply;
use plyscan_engine::cpu::VectorLevel;
use plyscan_engine::kernel::{Boards, Evaluator, Program};
use plyscan_engine::language::{Number, Ranking, Subtree};
use plyscan_store::columns::{board, score};
use plyscan_store::scan::{PlyMatcher, ScanOptions, Trace};

use super::argument_type::ArgumentType::{BoardOrScore, Score, Text};
use super::column_function::{Arguments, ColumnFunction};
use crate::Result;
use crate::errors::SqlError;
use crate::session::catalog::Catalog;

/// A function that evaluates one parsed expression on a column of boards or scores.
type Ask = fn(&Catalog, Ranking, &dyn Array) -> Result<ArrayRef>;

pub fn all(catalog: &Arc<Catalog>) -> [ColumnFunction; 2] {
    let function = |usage, meaning, parameters, returns: DataType, ask: Ask| {
        let (own, checking) = (catalog.clone(), catalog.clone());
        let run = ColumnFunction::new(usage, meaning, parameters, returns.clone(), move |a| {
            by_text(&own, a, &returns, ask)
        });
        run.checking(move |text| Ok(Ranking::parse_with(text, &checking.library).map(drop)?))
            .belonging_to(catalog)
    };
    [
        function(
            "number(board or score, 'N')",
            "A number of the language; for a game, its greatest value. NULL if it is unknown",
            &[BoardOrScore, Text],
            DataType::Int64,
            number,
        ),
        function(
            "numbers(score, 'N')",
            "Its value at each ply from 0, as a list",
            &[Score, Text],
            DataType::new_list(DataType::Int64, true),
            numbers,
        ),
    ]
}

/// Splits the rows into runs with the same expression text, and calls `ask` once for each run.
fn by_text(
    catalog: &Catalog,
    Arguments(arguments): &Arguments,
    returns: &DataType,
    ask: Ask,
) -> Result<ArrayRef> {
    let (texts, mut answers) = (arguments[1].as_string::<i32>(), Vec::new());
    for rows in partition(&arguments[1..])?.ranges() {
        answers.push(if texts.is_null(rows.start) || arguments[0].null_count() == arguments[0].len() {
            new_null_array(returns, rows.len())
        } else {
            ask(
                catalog,
                Ranking::parse_with(texts.value(rows.start), &catalog.library)?,
                &arguments[0].slice(rows.start, rows.len()),
            )?
        });
    }
    Ok(concat(&answers.iter().map(AsRef::as_ref).collect::<Vec<_>>())?)
}

fn number(catalog: &Catalog, ranking: Ranking, subjects: &dyn Array) -> Result<ArrayRef> {
    if score::is_score(subjects.data_type()) {
        let values = map_traces(catalog, &ranking.of_games(), subjects, |trace| trace.number_at(0))?;
        return Ok(Arc::new(values.into_iter().map(Option::flatten).collect::<Int64Array>()));
    }
    let number = ranking.of_plies();
    if !Subtree::Number(&number).fits_a_board() {
        return Err(SqlError::NeedsGame("number".to_owned()).into());
    }
    let (program, plies) =
        (Program::for_number(&number, false), board::read(subjects)?.collect::<Vec<Ply>>());
    let (mut evaluator, mut values) = (Evaluator::new(&program, VectorLevel::best()), Vec::new());
    for plies in plies.chunks(Boards::AT_A_TIME) {
        evaluator.run(&mut Boards::new(plies), &[]);
        values.extend_from_slice(&evaluator.numbers()[..plies.len()]);
    }
    Ok(Arc::new(Int64Array::new(values.into(), subjects.logical_nulls())))
}

fn numbers(catalog: &Catalog, ranking: Ranking, scores: &dyn Array) -> Result<ArrayRef> {
    let each = |trace: Trace<'_>| trace.plies().map(|ply| trace.number_at(ply)).collect::<Vec<_>>();
    Ok(Arc::new(ListArray::from_iter_primitive::<Int64Type, _, _>(map_traces(
        catalog,
        &ranking.of_plies(),
        scores,
        each,
    )?)))
}

/// Evaluates `number` at the plies of each game, and returns what `read` takes from those values. A NULL score gives
/// `None`.
fn map_traces<T: Clone>(
    catalog: &Catalog,
    number: &Number,
    scores: &dyn Array,
    read: impl Fn(Trace<'_>) -> T,
) -> Result<Vec<Option<T>>> {
    let column = score::ScoreColumn::read(scores)?;
    let rows: Vec<_> = (0..scores.len()).map(|row| column.get(row)).collect();
    let mut values = vec![None; rows.len()];
    PlyMatcher::of_number(number, ScanOptions::default()).trace_rows(
        &catalog.corpus,
        &rows,
        |row, _, trace| values[row] = Some(read(trace)),
    )?;
    Ok(values)
}
