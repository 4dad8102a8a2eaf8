//! This module defines the SQL functions `number` and `numbers`, which evaluate a numeric expression of the query
//! language, and `distance`, which is one such number.
//!
//! The first argument is a board (a position) or a score (the moves of a game). The second is the text of the
//! expression, and may differ from row to row. The result has integers, or floats if a literal text has fractions.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, Float64Array, Int64Array, ListArray, new_null_array};
use arrow::buffer::OffsetBuffer;
use arrow::compute::kernels::numeric::neg;
use arrow::compute::{concat, partition};
use arrow::datatypes::{DataType, Field};
use plyscan_engine::chess::{DistanceTarget, Ply};
use plyscan_engine::cpu::VectorLevel;
use plyscan_engine::kernel::{Boards, Evaluator, Program};
use plyscan_engine::language::{Number, Quantity, Ranking, Subtree, read_board};
use plyscan_engine::real::Real;
use plyscan_store::columns::{board, score};
use plyscan_store::scan::{PlyMatcher, ScanOptions, Trace};

use super::argument_type::ArgumentType::{BoardOrScore, Score, Text};
use super::column_function::{Arguments, ColumnFunction};
use crate::Result;
use crate::catalog::Catalog;
use crate::errors::SqlError;

type Parse = fn(&Catalog, &str) -> Result<Ranking>;
/// A function that evaluates one parsed expression on a column of boards or scores.
type Evaluate = fn(&Catalog, Ranking, &dyn Array) -> Result<ArrayRef>;

pub fn all(catalog: &Arc<Catalog>) -> [ColumnFunction; 3] {
    let function = |usage, parameters, returns: fn(DataType) -> DataType, evaluate: Evaluate| {
        let (for_rows, for_check) = (catalog.clone(), catalog.clone());
        ColumnFunction::new(usage, parameters, returns(DataType::Int64), move |args| {
            by_text(&for_rows, args, parse, evaluate)
        })
        .typed_by_text(move |text| {
            Ok(returns(if parse(&for_check, text)?.is_real() { DataType::Float64 } else { DataType::Int64 }))
        })
    };
    let for_distance = catalog.clone();
    [
        function("number(board or score, 'N')", &[BoardOrScore, Text], |each| each, number)
            .meaning("A number of the language; for a game, its greatest value. NULL if it is unknown"),
        function("numbers(score, 'N')", &[Score, Text], |each| DataType::new_list(each, true), numbers)
            .meaning("Its value at each ply from 0, as a list"),
        ColumnFunction::new("distance(board or score, 'FEN')", &[BoardOrScore, Text], DataType::Int64, move |args| {
            by_text(&for_distance, args, nearness, distance)
        })
        .meaning("How far the board is from a FEN, or from the board after some moves; for a game, the least distance"),
    ]
}

/// Parses a number, and notes the players that it asks for.
fn parse(catalog: &Catalog, text: &str) -> Result<Ranking> {
    let ranking = Ranking::parse_with(text, &catalog.library)?;
    catalog.note_names(Subtree::Number(&ranking.to_game_number()));
    Ok(ranking)
}

/// Returns the negative of the distance from a board, whose greatest value in a game is that of its nearest ply.
fn nearness(_: &Catalog, board: &str) -> Result<Ranking> {
    let target = DistanceTarget { board: read_board(board)?, either_colour: false };
    Ok(Ranking::least_first(Quantity::Distance(target).into()))
}

fn distance(catalog: &Catalog, nearness: Ranking, subjects: &dyn Array) -> Result<ArrayRef> {
    Ok(neg(&number(catalog, nearness, subjects)?)?)
}

/// Splits the rows into runs with the same expression text, and calls `evaluate` once for each run.
fn by_text(catalog: &Catalog, args: &Arguments, parse: Parse, evaluate: Evaluate) -> Result<ArrayRef> {
    let (subjects, texts) = (&args.columns[0], args.columns[1].as_string::<i32>());
    let mut answers = Vec::new();
    for rows in partition(&args.columns[1..])?.ranges() {
        answers.push(if texts.is_null(rows.start) || subjects.null_count() == subjects.len() {
            new_null_array(&args.returns, rows.len())
        } else {
            let ranking = parse(catalog, texts.value(rows.start))?;
            let values = evaluate(catalog, ranking, &subjects.slice(rows.start, rows.len()))?;
            if *values.data_type() != args.returns {
                return Err(SqlError::FractionsNeedLiteral(texts.value(rows.start).to_owned()).into());
            }
            values
        });
    }
    Ok(concat(&answers.iter().map(AsRef::as_ref).collect::<Vec<_>>())?)
}

fn number(catalog: &Catalog, ranking: Ranking, subjects: &dyn Array) -> Result<ArrayRef> {
    if score::is_score(subjects.data_type()) {
        let values = map_traces(catalog, &ranking.to_game_number(), subjects, |trace| trace.number_at(0))?;
        return Ok(array(values.into_iter().map(Option::flatten), ranking.is_real()));
    }
    let number = ranking.into_ply_number();
    if !Subtree::Number(&number).fits_a_board() {
        return Err(SqlError::NeedsGame("number".to_owned()).into());
    }
    let (program, plies) =
        (Program::for_number(&number, false), board::read(subjects)?.collect::<Vec<Ply>>());
    let (mut evaluator, mut values) = (Evaluator::new(&program, VectorLevel::best()), Vec::new());
    for plies in plies.chunks(Boards::AT_A_TIME) {
        let is_known = evaluator.run(&mut Boards::new(plies), &[]).swap_remove(0);
        values.extend((0..plies.len()).map(|slot| is_known.get(slot).then(|| evaluator.numbers()[slot])));
    }
    evaluator.check()?;
    let of_boards =
        values.into_iter().enumerate().map(|(row, value)| value.filter(|_| subjects.is_valid(row)));
    Ok(array(of_boards, number.is_real()))
}

/// Makes a column of the values that the kernels give for a number.
fn array(values: impl Iterator<Item = Option<i64>>, is_real: bool) -> ArrayRef {
    if is_real {
        Arc::new(values.map(|value| Real(value?).known()).collect::<Float64Array>())
    } else {
        Arc::new(values.collect::<Int64Array>())
    }
}

fn numbers(catalog: &Catalog, ranking: Ranking, scores: &dyn Array) -> Result<ArrayRef> {
    let each = |trace: Trace<'_>| trace.plies().map(|ply| trace.number_at(ply)).collect::<Vec<_>>();
    let number = ranking.into_ply_number();
    let lists = map_traces(catalog, &number, scores, each)?;
    let offsets = OffsetBuffer::from_lengths(lists.iter().map(|list| list.as_ref().map_or(0, Vec::len)));
    let nulls = lists.iter().map(Option::is_some).collect();
    let values = array(lists.into_iter().flatten().flatten(), number.is_real());
    let field = Field::new_list_field(values.data_type().clone(), true);
    Ok(Arc::new(ListArray::try_new(field.into(), offsets, values, Some(nulls))?))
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
