//! The types of our functions' arguments, and a plain message when a call does not fit them.

use std::sync::LazyLock;

use arrow::array::ArrayRef;
use arrow::datatypes::{DataType, FieldRef};
use datafusion::logical_expr::{Signature, Volatility};

use super::imported::{bitboards, may_be_board, may_be_score, restored};
use crate::Result;
use crate::columns::{board, score};
use crate::sql::errors::SqlError;

/// A failed coercion reaches the user only as DataFusion's list of Arrow types. So [`coerce`] never
/// fails, and each function calls [`check`] when it is asked for its result's type.
pub static SIGNATURE: LazyLock<Signature> = LazyLock::new(|| Signature::user_defined(Volatility::Immutable));

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArgumentType {
    Board,
    Score,
    BoardOrScore,
    /// Numbers pass too, as their text.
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

/// What fits no parameter is left as it is.
pub fn coerce(parameters: &[ArgumentType], given: &[DataType]) -> Vec<DataType> {
    let coerced = |(index, given): (usize, &DataType)| {
        parameters.get(index).and_then(|parameter| parameter.coerced(given)).unwrap_or_else(|| given.clone())
    };
    given.iter().enumerate().map(coerced).collect()
}

/// The last `optional` parameters may be left out.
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

/// DataFusion compares and prints functions. Each of ours has a method `identity` for that.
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
