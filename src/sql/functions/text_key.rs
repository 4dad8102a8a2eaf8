//! This module encodes moves and material signatures as integers, by which DataFusion groups much faster than by text.
//!
//! A rewrite rule groups by the integer, and decodes it once for each group. These functions are not meant for users.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, StringArray, UInt64Array};
use arrow::datatypes::{DataType, UInt64Type};
use plyscan_engine::chess::{MaterialKey, Planes};
use plyscan_engine::cpu::VectorLevel;
use plyscan_store::columns::{Texts, board};

use super::argument_type::ArgumentType::{Bitboard, Board, Text};
use super::column_function::{Arguments, ColumnFunction};
use crate::Result;

/// A pair of functions that encode a grouping key as an integer and decode it.
pub struct TextKey {
    /// The function that computes the integer.
    pub number: ColumnFunction,
    /// The function that turns the integer into the text.
    pub text: ColumnFunction,
}

impl TextKey {
    /// Returns the pair that computes `material_signature` in two steps, by way of a [`MaterialKey`].
    pub fn for_material() -> TextKey {
        TextKey {
            number: ColumnFunction::new("plyscan_material_key(board)", &[Board], DataType::UInt64, |args| {
                Ok(Arc::new(material_keys(args)?))
            }),
            text: ColumnFunction::new("plyscan_signature(key)", &[Bitboard], DataType::Utf8, |args| {
                Ok(material_signatures(args.columns[0].as_primitive()))
            }),
        }
    }

    /// Returns the pair for the text of a move. A move has fewer than eight characters, so its bytes are its integer.
    pub fn for_moves() -> TextKey {
        TextKey {
            number: ColumnFunction::new("plyscan_letters(move)", &[Text], DataType::UInt64, |args| {
                Ok(Arc::new(letters(args.columns[0].as_string())))
            }),
            text: ColumnFunction::new("plyscan_move(letters)", &[Bitboard], DataType::Utf8, |args| {
                let text = |letters: u64| {
                    String::from_utf8_lossy(&letters.to_le_bytes()).trim_end_matches('\0').to_owned()
                };
                let numbers = args.columns[0].as_primitive::<UInt64Type>();
                Ok(Arc::new(numbers.iter().map(|letters| letters.map(text)).collect::<StringArray>()))
            }),
        }
    }
}

/// Returns the [`MaterialKey`] of each board of the first argument.
pub fn material_keys(args: &Arguments) -> Result<UInt64Array> {
    let (boards, mut keys) = (board::read(&args.columns[0])?, Vec::with_capacity(args.columns[0].len()));
    VectorLevel::best().run(
        #[inline(always)]
        || {
            let (mut last_board, mut key) = (Planes::EMPTY, MaterialKey(0));
            for ply in boards {
                // Rows mostly follow a game, in which few moves change the material.
                if !ply.state.planes.differs_by_one_piece_move(&last_board) {
                    key = MaterialKey::from_planes(&ply.state.planes);
                }
                last_board = ply.state.planes;
                keys.push(key.0);
            }
        },
    );
    Ok(UInt64Array::new(keys.into(), args.columns[0].logical_nulls()))
}

pub fn material_signatures(keys: &UInt64Array) -> ArrayRef {
    Texts::default().array(keys.iter(), |key| MaterialKey(key).to_string())
}

/// Packs the first seven bytes of each text into an integer, in little-endian order.
fn letters(texts: &StringArray) -> UInt64Array {
    // The padding lets eight bytes be read from wherever a text starts.
    let padded = [texts.value_data(), &[0; 8]].concat();
    let number = |&[start, end]: &[i32; 2]| {
        let eight = padded[start as usize..].first_chunk().map_or(0, |bytes| u64::from_le_bytes(*bytes));
        eight & !(u64::MAX << (8 * (end - start).min(7)))
    };
    UInt64Array::new(texts.value_offsets().array_windows().map(number).collect(), texts.nulls().cloned())
}
