//! This module defines the SQL functions for numeric measures of a position: Power of Position, the control graph, the
//! king-attack encoder and the Paradox evaluation.
//!
//! [`plyscan_engine::measures`] computes the values, and this module only converts between them and Arrow columns.

use std::sync::Arc;

use arrow::array::{
    ArrayRef, FixedSizeListArray, Float64Array, ListBuilder, StringArray, StringBuilder, StructArray,
};
use arrow::datatypes::{DataType, Field, Fields};
use plyscan_engine::chess::Ply;
use plyscan_engine::measures::control_graph::ControlGraph;
use plyscan_engine::measures::king_attack::{
    D4_LEN, DEFAULT_EIGENSPACES, KingAttack, MAX_EIGENSPACES, RAYS_LEN,
};
use plyscan_engine::measures::paradox::{self, Constants};
use plyscan_engine::measures::power::{ControlField, TERMS, Weights};
use shakmaty::{Bitboard, Chess, Color, Square};

use super::argument_type::ArgumentType::{Board, Integer, Text};
use super::column_function::{Arguments, ColumnFunction, side};
use crate::Result;
use crate::errors::SqlError;

/// Returns the functions that depend on the weights of Power of Position.
pub fn power_functions(weights: Weights) -> Vec<ColumnFunction> {
    use DataType::{Float64, Struct, Utf8};
    let power = move |measure: fn(&ControlField<'_>, Color) -> f64| {
        move |args: &Arguments| -> Result<ArrayRef> {
            Ok(Arc::new(Float64Array::from(map_sides(args, &weights, measure)?)))
        }
    };
    let (basic, expanded) =
        (power(|field, side| field.basic(side)), power(|field, side| field.expanded(side)));
    let lists_of_squares = DataType::new_list(DataType::new_list(Utf8, true), true);
    vec![
        ColumnFunction::new("pop_basic(board, side)", &[Board, Text], Float64, basic)
            .meaning("The basic Power of Position"),
        ColumnFunction::new("pop(board, side)", &[Board, Text], Float64, expanded)
            .meaning("The expanded Power of Position"),
        ColumnFunction::new("pop_terms(board, side)", &[Board, Text], Struct(term_fields()), move |args| {
            terms(args, &weights)
        })
        .meaning("A struct with each factor's part of pop"),
        ColumnFunction::new("control_pagerank(board)", &[Board], vector_type(64), move |args| {
            vectors(args, 64, &|ply, out| out.extend(graph(ply, &weights).page_rank()))
        })
        .meaning("PageRank of the control graph, for a1 to h8"),
        ColumnFunction::new("control_center(board)", &[Board], Utf8, move |args| centers(args, &weights))
            .meaning("The square of the highest PageRank"),
        ColumnFunction::new("control_communities(board)", &[Board], lists_of_squares, move |args| {
            communities(args, &weights)
        })
        .meaning("The communities of the control graph, as lists of squares"),
    ]
}

/// Returns the functions that need no weights, and so are the same in every session.
pub fn unweighted_functions() -> Vec<ColumnFunction> {
    let (laplacian_type, attack_type) =
        (vector_type(DEFAULT_EIGENSPACES), vector_type(DEFAULT_EIGENSPACES + D4_LEN + RAYS_LEN));
    vec![
        ColumnFunction::new("king_laplacian(board[, k])", &[Board, Integer], laplacian_type, king_laplacian)
            .sized(|k| Ok(vector_type(eigenspaces(Some(k))?)))
            .meaning("The king's projections on k eigenspaces"),
        ColumnFunction::new("king_d4(board)", &[Board], vector_type(D4_LEN), |args| {
            vectors(args, D4_LEN, &|ply, out| out.extend(attack(ply).d4().as_flattened()))
        })
        .meaning("The enemy's attack counts, projected on the five irreps"),
        ColumnFunction::new("king_rays(board)", &[Board], vector_type(RAYS_LEN), |args| {
            vectors(args, RAYS_LEN, &|ply, out| out.extend(attack(ply).rays()))
        })
        .meaning("What checks the king, and from where"),
        ColumnFunction::new("king_attack(board[, k])", &[Board, Integer], attack_type, king_attack)
            .sized(|k| Ok(vector_type(eigenspaces(Some(k))? + D4_LEN + RAYS_LEN)))
            .meaning("The three king channels, one after another"),
        ColumnFunction::new("paradox_score(board)", &[Board], DataType::Float64, |args| {
            map_legal_positions(args, |position| paradox::evaluate(position, &Constants::default()))
        })
        .meaning("The static Paradox score, from White's side"),
        ColumnFunction::new("position_entropy(board)", &[Board], DataType::Float64, |args| {
            map_legal_positions(args, paradox::entropy)
        })
        .meaning("ln(2 + legal moves + attacked pieces)"),
    ]
}

fn terms(args: &Arguments, weights: &Weights) -> Result<ArrayRef> {
    let rows = map_sides(args, weights, |field, side| field.terms(side))?;
    let column = |term: usize| -> ArrayRef {
        Arc::new(rows.iter().map(|terms| Some((*terms)?[term])).collect::<Float64Array>())
    };
    let (columns, nulls) = ((0..TERMS.len()).map(column), rows.iter().map(Option::is_some));
    Ok(Arc::new(StructArray::try_new(term_fields(), columns.collect(), Some(nulls.collect()))?))
}

fn graph(ply: &Ply, weights: &Weights) -> ControlGraph {
    ControlGraph::from_field(&ControlField::new(&ply.state, weights))
}

fn centers(args: &Arguments, weights: &Weights) -> Result<ArrayRef> {
    args.map_boards::<_, StringArray>(|ply| {
        let ranked = Square::ALL.into_iter().zip(graph(ply, weights).page_rank());
        ranked.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(square, _)| square.to_string()).unwrap_or_default()
    })
}

fn communities(args: &Arguments, weights: &Weights) -> Result<ArrayRef> {
    let mut lists = ListBuilder::new(ListBuilder::new(StringBuilder::new()));
    let names = |squares: Bitboard| Some(squares.into_iter().map(|square| Some(square.to_string())));
    for ply in args.boards(0)? {
        lists.append_option(ply.map(|ply| graph(&ply, weights).communities().into_iter().map(names)));
    }
    Ok(Arc::new(lists.finish()))
}

fn attack(ply: &Ply) -> KingAttack {
    KingAttack { planes: ply.state.planes, defender: ply.state.turn }
}

fn king_laplacian(args: &Arguments) -> Result<ArrayRef> {
    let count = eigenspaces(args.integers(1, None).next().flatten())?;
    vectors(args, count, &|ply, out| out.extend(attack(ply).laplacian(count)))
}

fn king_attack(args: &Arguments) -> Result<ArrayRef> {
    let count = eigenspaces(args.integers(1, None).next().flatten())?;
    vectors(args, count + D4_LEN + RAYS_LEN, &|ply, out| {
        out.extend(attack(ply).laplacian(count));
        out.extend(attack(ply).d4().as_flattened());
        out.extend(attack(ply).rays());
    })
}

fn term_fields() -> Fields {
    TERMS.iter().map(|&name| Field::new(name, DataType::Float64, true)).collect()
}

/// Computes a value for each board, for the side that the second argument names.
fn map_sides<T>(
    args: &Arguments,
    weights: &Weights,
    value: fn(&ControlField<'_>, Color) -> T,
) -> Result<Vec<Option<T>>> {
    let row_value = |(ply, side): (Ply, Color)| value(&ControlField::new(&ply.state, weights), side);
    Ok(args.boards_with(side)?.into_iter().map(|row| row.map(row_value)).collect())
}

/// Computes a value for each board. It is NULL for a board that is no legal position, as Parquet from another program
/// may hold.
fn map_legal_positions(args: &Arguments, value: fn(&Chess) -> f64) -> Result<ArrayRef> {
    Ok(Arc::new(args.boards(0)?.map(|ply| Some(value(&ply?.state.to_chess()?))).collect::<Float64Array>()))
}

fn eigenspaces(k: Option<i64>) -> Result<usize> {
    let count = k.map_or(Some(DEFAULT_EIGENSPACES), |k| {
        usize::try_from(k).ok().filter(|k| (1..=MAX_EIGENSPACES).contains(k))
    });
    count.ok_or_else(|| SqlError::Eigenspaces(MAX_EIGENSPACES).into())
}

fn vector_type(len: usize) -> DataType {
    DataType::new_fixed_size_list(DataType::Float64, len as i32, true)
}

/// Builds a column with a list of `len` floats for each board. `append` must add exactly `len` values.
fn vectors(args: &Arguments, len: usize, append: &dyn Fn(&Ply, &mut Vec<f64>)) -> Result<ArrayRef> {
    let mut values = Vec::with_capacity(len * args.columns[0].len());
    for ply in args.boards(0)? {
        match ply {
            Some(ply) => append(&ply, &mut values),
            None => values.resize(values.len() + len, 0.0),
        }
    }
    let item = Arc::new(Field::new_list_field(DataType::Float64, true));
    let values = Arc::new(Float64Array::from(values));
    Ok(Arc::new(FixedSizeListArray::try_new(item, len as i32, values, args.columns[0].logical_nulls())?))
}
