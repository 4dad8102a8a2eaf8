//! The types of our functions' arguments, and a plain message when a call does not fit them.

use std::sync::LazyLock;

use arrow::datatypes::DataType;
use datafusion::common::plan_err;
use datafusion::error::Result;
use datafusion::logical_expr::{Signature, Volatility};

use crate::corpus::{board, score};
use crate::sql::errors::USAGE;

/// Every function checks its own arguments, with [`coerce`].
pub static SIGNATURE: LazyLock<Signature> = LazyLock::new(|| Signature::user_defined(Volatility::Immutable));

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Parameter {
    Board,
    Score,
    /// Numbers pass too, as their text.
    Text,
    Integer,
    Number,
    Bitboard,
}

impl Parameter {
    fn coerced(self, given: &DataType) -> Option<DataType> {
        let plain = if let DataType::Dictionary(_, values) = given { values } else { given };
        let (fits, wanted) = match self {
            Parameter::Board => (*given == board::TYPE, board::TYPE),
            Parameter::Score if score::is_score(given) => return Some(given.clone()),
            Parameter::Score => (false, score::data_type()),
            Parameter::Text => (plain.is_string() || plain.is_numeric(), DataType::Utf8),
            Parameter::Integer => (plain.is_integer(), DataType::Int64),
            Parameter::Number => (plain.is_numeric(), DataType::Float64),
            Parameter::Bitboard => (plain.is_integer(), DataType::UInt64),
        };
        (fits || given.is_null()).then_some(wanted)
    }
}

/// The first `required` parameters must be given.
pub fn coerce(
    usage: &str,
    parameters: &[Parameter],
    required: usize,
    given: &[DataType],
) -> Result<Vec<DataType>> {
    let coerced: Option<Vec<_>> =
        parameters.iter().zip(given).map(|(parameter, given)| parameter.coerced(given)).collect();
    match coerced {
        Some(types) if (required..=parameters.len()).contains(&given.len()) => Ok(types),
        _ => plan_err!("{USAGE}{}\n", usage.replace('"', "'")),
    }
}

/// DataFusion compares functions, and within a session the name says which one it is.
macro_rules! identified_by_name {
    ($function:ty) => {
        impl PartialEq for $function {
            fn eq(&self, other: &Self) -> bool {
                self.name() == other.name()
            }
        }

        impl Eq for $function {}

        impl std::hash::Hash for $function {
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                self.name().hash(state);
            }
        }

        impl std::fmt::Debug for $function {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(self.name())
            }
        }
    };
}

pub(super) use identified_by_name;
