//! This module defines the SQL functions `number` and `numbers`, which evaluate a numeric expression of the query
//! language.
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
use crate::catalog::Catalog;
use crate::errors::SqlError;

/// A function that evaluates one parsed expression on a column of boards or scores.
type Evaluate = fn(&Catalog, Ranking, &dyn Array) -> Result<ArrayRef>;

pub fn all(catalog: &Arc<Catalog>) -> [ColumnFunction; 2] {
    let function = |usage, parameters, returns: DataType, evaluate: Evaluate| {
        let (for_rows, for_check) = (catalog.clone(), catalog.clone());
        ColumnFunction::new(usage, parameters, returns.clone(), move |args| {
            by_text(&for_rows, args, &returns, evaluate)
        })
        .checking(move |text| parse(&for_check, text).map(drop))
    };
    [
        function("number(board or score, 'N')", &[BoardOrScore, Text], DataType::Int64, number)
            .meaning("A number of the language; for a game, its greatest value. NULL if it is unknown"),
        function("numbers(score, 'N')", &[Score, Text], DataType::new_list(DataType::Int64, true), numbers)
            .meaning("Its value at each ply from 0, as a list"),
    ]
}

/// Parses a number, and notes the players that it asks for.
fn parse(catalog: &Catalog, text: &str) -> Result<Ranking> {
    let ranking = Ranking::parse_with(text, &catalog.library)?;
    catalog.note_names(Subtree::Number(&ranking.to_game_number()));
    Ok(ranking)
}

/// Splits the rows into runs with the same expression text, and calls `evaluate` once for each run.
fn by_text(catalog: &Catalog, args: &Arguments, returns: &DataType, evaluate: Evaluate) -> Result<ArrayRef> {
    let (subjects, texts) = (&args.columns[0], args.columns[1].as_string::<i32>());
    let mut answers = Vec::new();
    for rows in partition(&args.columns[1..])?.ranges() {
        answers.push(if texts.is_null(rows.start) || subjects.null_count() == subjects.len() {
            new_null_array(returns, rows.len())
        } else {
            let ranking = parse(catalog, texts.value(rows.start))?;
            evaluate(catalog, ranking, &subjects.slice(rows.start, rows.len()))?
        });
    }
    Ok(concat(&answers.iter().map(AsRef::as_ref).collect::<Vec<_>>())?)
}

fn number(catalog: &Catalog, ranking: Ranking, subjects: &dyn Array) -> Result<ArrayRef> {
    if score::is_score(subjects.data_type()) {
        let values = map_traces(catalog, &ranking.to_game_number(), subjects, |trace| trace.number_at(0))?;
        return Ok(Arc::new(values.into_iter().map(Option::flatten).collect::<Int64Array>()));
    }
    let number = ranking.into_ply_number();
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
    let lists = map_traces(catalog, &ranking.into_ply_number(), scores, each)?;
    Ok(Arc::new(ListArray::from_iter_primitive::<Int64Type, _, _>(lists)))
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
    let matcher = PlyMatcher::from_number(number, ScanOptions::default());
    matcher.trace_rows(&catalog.corpus, &rows, |row, _, trace| values[row] = Some(read(trace)))?;
    Ok(values)
}
