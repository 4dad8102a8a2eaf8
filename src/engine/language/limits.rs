//! This module sets the limits past which a query is refused.
//!
//! Queries may come from untrusted users, and a short text can expand to exponentially many operations. The limits
//! bound the stack, the memory and the time that a query takes, and keep its arithmetic from overflowing.

use crate::error::{QueryError, QueryErrorKind};

/// The greatest length of a query or of one library file, in bytes.
pub const TEXT_BYTES: usize = 256 << 10;
/// The greatest nesting of parentheses, calls and negations, including those of the definitions that are used.
pub const NESTING: usize = 64;
/// The greatest depth of the tree once definitions are expanded.
pub const DEPTH: usize = 128;
/// The greatest number of operations in the tree once definitions are expanded.
pub const OPERATIONS: usize = 20_000;
/// The greatest number of operations that an expansion may build, including those that it discards.
pub const EFFORT: usize = 2_000_000;
/// The greatest number of parameters of one definition.
pub const PARAMETERS: usize = 16;
/// The greatest absolute value of a constant.
pub const NUMBER: i64 = 1_000_000_000_000;
/// The greatest absolute value that a sum or a product may be able to reach.
pub const MAGNITUDE: u64 = 1_000_000_000_000_000_000;
/// The greatest nesting of `those` and `SomePiece`. Each level multiplies the work by the size of its set.
pub const BINDINGS: usize = 3;
/// The greatest distance of one `Prev` or `Next`, in plies.
pub const DISTANCE: usize = 32;
/// The greatest nesting of `Repeat` and `Gap`.
pub const REPEATS: usize = 3;
/// The greatest absolute value of a constant factor of a number that is not constant.
pub const WEIGHT: i64 = 1_000_000;

pub fn check_size(text: &str) -> Result<(), QueryError> {
    if text.len() > TEXT_BYTES {
        let message = format!("the text is longer than the limit of {} KiB", TEXT_BYTES >> 10);
        return Err(QueryError::new(QueryErrorKind::Limit, message));
    }
    Ok(())
}
