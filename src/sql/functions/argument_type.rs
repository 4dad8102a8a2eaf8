//! This module coerces and checks the arguments of plyscan's SQL functions.
//!
//! The functions do this themselves, so that a call with wrong arguments gets a message that shows the function's
//! usage.

use std::sync::LazyLock;

use arrow::array::ArrayRef;
use arrow::datatypes::{DataType, FieldRef};
use datafusion::logical_expr::{Signature, Volatility};
use plyscan_store::columns::{board, score};

use super::imported::{bitboards, may_be_board, may_be_score, restored};
use crate::Result;
use crate::errors::SqlError;

/// The signature of every function that coerces its own arguments.
///
/// A failed coercion reaches the user only as DataFusion's list of Arrow types. So [`coerce`] never fails, and each
/// function calls [`check`] when it is asked for its result's type.
pub static SIGNATURE: LazyLock<Signature> = LazyLock::new(|| Signature::user_defined(Volatility::Immutable));

/// The type of a parameter. A `Board` is one position, and a `Score` is the moves of one game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArgumentType {
    Board,
    Score,
    BoardOrScore,
    /// A string. A number is accepted too, and is converted to its text.
    Text,
    Integer,
    Number,
    Bitboard,
}

impl ArgumentType {
    /// Finishes the coercion of a column, where a cast of DataFusion's would fail.
    pub fn prepared(self, column: ArrayRef) -> Result<ArrayRef> {
        match self {
            ArgumentType::Board | ArgumentType::Score | ArgumentType::BoardOrScore => restored(column),
            ArgumentType::Bitboard => Ok(bitboards(&column)?),
            ArgumentType::Text | ArgumentType::Integer | ArgumentType::Number => Ok(column),
        }
    }

    /// Returns the type to which DataFusion should cast an argument, or `None` if the argument does not fit.
    fn coerced(self, given: &DataType) -> Option<DataType> {
        let plain = if let DataType::Dictionary(_, values) = given { values } else { given };
        let (fits, wanted) = match self {
            ArgumentType::Score | ArgumentType::BoardOrScore if may_be_score(given) => {
                return Some(given.clone());
            }
            ArgumentType::Board | ArgumentType::BoardOrScore if may_be_board(given) => {
                return Some(given.clone());
            }
            ArgumentType::Board | ArgumentType::BoardOrScore => (false, board::TYPE),
            ArgumentType::Score => (false, score::data_type()),
            ArgumentType::Text => (plain.is_string() || plain.is_numeric(), DataType::Utf8),
            ArgumentType::Integer => (plain.is_integer(), DataType::Int64),
            ArgumentType::Number => (plain.is_numeric(), DataType::Float64),
            ArgumentType::Bitboard if plain.is_signed_integer() => (true, DataType::Int64),
            // `pawns - 1` is a decimal, as it could be negative.
            ArgumentType::Bitboard => {
                (plain.is_integer() || matches!(plain, DataType::Decimal128(_, 0)), DataType::UInt64)
            }
        };
        (fits || given.is_null()).then_some(wanted)
    }
}

/// Returns the type to which DataFusion should cast each argument. An argument that does not fit its parameter keeps
/// its type.
pub fn coerce(parameters: &[ArgumentType], given: &[DataType]) -> Vec<DataType> {
    let coerced = |(index, given): (usize, &DataType)| {
        parameters.get(index).and_then(|parameter| parameter.coerced(given)).unwrap_or_else(|| given.clone())
    };
    given.iter().enumerate().map(coerced).collect()
}

/// Fails with the function's usage unless the arguments fit the parameters. The last `optional` parameters may be left
/// out.
pub fn check(usage: &str, parameters: &[ArgumentType], optional: usize, given: &[FieldRef]) -> Result<()> {
    let fits =
        |(parameter, given): (&ArgumentType, &FieldRef)| parameter.coerced(given.data_type()).is_some();
    if (parameters.len() - optional..=parameters.len()).contains(&given.len())
        && parameters.iter().zip(given).all(fits)
    {
        return Ok(());
    }
    Err(SqlError::WrongArguments { usage: usage.replace('"', "'") }.into())
}

/// Implements `Eq`, `Hash` and `Debug`, which DataFusion requires of a function, through the type's method `identity`.
macro_rules! compared_by_identity {
    ($function:ty) => {
        impl PartialEq for $function {
            fn eq(&self, other: &Self) -> bool {
                self.identity() == other.identity()
            }
        }

        impl Eq for $function {}

        impl std::hash::Hash for $function {
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                self.identity().hash(state);
            }
        }

        impl std::fmt::Debug for $function {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                self.identity().fmt(f)
            }
        }
    };
}

pub(super) use compared_by_identity;
