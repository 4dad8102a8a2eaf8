//! Defines the SQL functions for numeric measures of a position: Power of Position, the control graph, the king-attack
//! encoder and the Paradox evaluation.
//!
//! [`plyscan_engine::measures`] computes the values, and this module only converts between them and Arrow columns.

use std::sync::Arc;

use arrow::array::{
    ArrayRef, FixedSizeListArray, Float64Array, ListBuilder, StringArray, StringBuilder, StructArray,
};
use arrow::datatypes::{DataType, Field, Fields};
use plyscan_engine::chess::{Keyword, Ply};
use plyscan_engine::measures::control_graph::ControlGraph;
use plyscan_engine::measures::king_attack::{
    D4_LEN, DEFAULT_EIGENSPACES, KingAttack, MAX_EIGENSPACES, RAYS_LEN,
};
use plyscan_engine::measures::paradox;
use plyscan_engine::measures::paradox::Constants;
use plyscan_engine::measures::power::{ControlField, TERMS, Weights};
use shakmaty::{Chess, Color, Square};

use super::argument_type::ArgumentType::{Board, Integer, Text};
use super::column_function::{Arguments, ColumnFunction};
use crate::Result;
use crate::errors::SqlError;

/// Returns the functions that depend on the weights of Power of Position.
pub fn power_functions(weights: Weights) -> Vec<ColumnFunction> {
    use DataType::{Float64, Utf8};
    let graph = move |ply: &Ply| ControlGraph::from_field(&ControlField::new(&ply.state, &weights));
    let score = move |score: fn(&ControlField<'_>, Color) -> f64| {
        move |a: &Arguments| -> Result<ArrayRef> {
            Ok(Arc::new(Float64Array::from(map_sides(a, &weights, score)?)))
        }
    };
    vec![
        ColumnFunction::new(
            "pop_basic(board, side)",
            "The basic Power of Position",
            &[Board, Text],
            Float64,
            score(|field, side| field.basic(side)),
        ),
        ColumnFunction::new(
            "pop(board, side)",
            "The expanded Power of Position",
            &[Board, Text],
            Float64,
            score(|field, side| field.expanded(side)),
        ),
        ColumnFunction::new(
            "pop_terms(board, side)",
            "A struct with each factor's part of pop",
            &[Board, Text],
            DataType::Struct(term_fields()),
            move |a| {
                let rows = map_sides(a, &weights, |field, side| field.terms(side))?;
                let term = |term: usize| {
                    Arc::new(rows.iter().map(|terms| Some((*terms)?[term])).collect::<Float64Array>())
                        as ArrayRef
                };
                let nulls = rows.iter().map(Option::is_some).collect();
                Ok(Arc::new(StructArray::try_new(
                    term_fields(),
                    (0..TERMS.len()).map(term).collect(),
                    Some(nulls),
                )?))
            },
        ),
        ColumnFunction::new(
            "control_pagerank(board)",
            "PageRank of the control graph, for a1 to h8",
            &[Board],
            vector_type(64),
            move |a| vectors(a, 64, |ply, out| out.extend(graph(ply).page_rank())),
        ),
        ColumnFunction::new(
            "control_center(board)",
            "The square of the highest PageRank",
            &[Board],
            Utf8,
            move |a| {
                a.map_boards::<_, StringArray>(|ply| {
                    let ranked = Square::ALL.into_iter().zip(graph(ply).page_rank());
                    ranked
                        .max_by(|a, b| a.1.total_cmp(&b.1))
                        .map(|(square, _)| square.to_string())
                        .unwrap_or_default()
                })
            },
        ),
        ColumnFunction::new(
            "control_communities(board)",
            "The communities of the control graph, as lists of squares",
            &[Board],
            DataType::new_list(DataType::new_list(Utf8, true), true),
            move |a| {
                let mut lists = ListBuilder::new(ListBuilder::new(StringBuilder::new()));
                let names = |squares: shakmaty::Bitboard| {
                    Some(squares.into_iter().map(|square| Some(square.to_string())))
                };
                for ply in a.boards(0)? {
                    lists.append_option(ply.map(|ply| graph(&ply).communities().into_iter().map(names)));
                }
                Ok(Arc::new(lists.finish()))
            },
        ),
    ]
}

/// Returns the functions that need no weights, and so are the same in every session.
pub fn others() -> Vec<ColumnFunction> {
    let attack = |ply: &Ply| KingAttack { planes: ply.state.planes, defender: ply.state.turn };
    let count_of = |a: &Arguments| eigenspaces(a.integers(1, None).next().flatten());
    vec![
        ColumnFunction::sized(
            "king_laplacian(board[, k])",
            "The king's projections on k eigenspaces",
            &[Board, Integer],
            |k| Ok(vector_type(eigenspaces(k)?)),
            move |a| {
                let count = count_of(a)?;
                vectors(a, count, |ply, out| out.extend(attack(ply).laplacian(count)))
            },
        ),
        ColumnFunction::new(
            "king_d4(board)",
            "The enemy's attack counts, projected on the five irreps",
            &[Board],
            vector_type(D4_LEN),
            move |a| vectors(a, D4_LEN, |ply, out| out.extend(attack(ply).d4().as_flattened())),
        ),
        ColumnFunction::new(
            "king_rays(board)",
            "What checks the king, and from where",
            &[Board],
            vector_type(RAYS_LEN),
            move |a| vectors(a, RAYS_LEN, |ply, out| out.extend(attack(ply).rays())),
        ),
        ColumnFunction::sized(
            "king_attack(board[, k])",
            "The three king channels, one after another",
            &[Board, Integer],
            |k| Ok(vector_type(eigenspaces(k)? + D4_LEN + RAYS_LEN)),
            move |a| {
                let count = count_of(a)?;
                vectors(a, count + D4_LEN + RAYS_LEN, |ply, out| {
                    out.extend(
                        attack(ply)
                            .laplacian(count)
                            .iter()
                            .chain(attack(ply).d4().as_flattened())
                            .chain(&attack(ply).rays()),
                    );
                })
            },
        ),
        ColumnFunction::new(
            "paradox_score(board)",
            "The static Paradox score, from White's side",
            &[Board],
            DataType::Float64,
            |a| map_legal_positions(a, |position| paradox::evaluate(position, &Constants::default())),
        ),
        ColumnFunction::new(
            "position_entropy(board)",
            "ln(2 + legal moves + attacked pieces)",
            &[Board],
            DataType::Float64,
            |a| map_legal_positions(a, paradox::entropy),
        ),
    ]
}

fn term_fields() -> Fields {
    TERMS.iter().map(|&name| Field::new(name, DataType::Float64, true)).collect()
}

/// Computes a value for each board, for the side that the second argument names.
fn map_sides<T>(
    a: &Arguments,
    weights: &Weights,
    value: fn(&ControlField<'_>, Color) -> T,
) -> Result<Vec<Option<T>>> {
    let side = |text: &str| Color::from_name(text).ok_or_else(|| SqlError::NotASide(text.to_owned()).into());
    Ok(a.boards_with(side)?
        .into_iter()
        .map(|row| row.map(|(ply, side)| value(&ControlField::new(&ply.state, weights), side)))
        .collect())
}

/// Computes a value for each board. It is NULL for a board that is no legal position, as Parquet from another program
/// may hold.
fn map_legal_positions(a: &Arguments, value: fn(&Chess) -> f64) -> Result<ArrayRef> {
    Ok(Arc::new(a.boards(0)?.map(|ply| Some(value(&ply?.state.to_chess()?))).collect::<Float64Array>()))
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
fn vectors(a: &Arguments, len: usize, append: impl Fn(&Ply, &mut Vec<f64>)) -> Result<ArrayRef> {
    let mut values = Vec::with_capacity(len * a.0[0].len());
    for ply in a.boards(0)? {
        match ply {
            Some(ply) => append(&ply, &mut values),
            None => values.resize(values.len() + len, 0.0),
        }
    }
    let item = Arc::new(Field::new_list_field(DataType::Float64, true));
    Ok(Arc::new(FixedSizeListArray::try_new(
        item,
        len as i32,
        Arc::new(Float64Array::from(values)),
        a.0[0].logical_nulls(),
    )?))
}
