//! Sizes past which a query is refused, so that none can exhaust the stack, the memory or the user.

use crate::error::{QueryError, QueryErrorKind};

/// Of a query, or of one library file.
pub const TEXT_BYTES: usize = 256 << 10;
/// Parentheses, calls and negations inside one another, with those of the definitions used.
pub const NESTING: usize = 64;
/// Depth of the tree once definitions are expanded.
pub const DEPTH: usize = 128;
/// Operations of the tree once definitions are expanded.
pub const OPERATIONS: usize = 20_000;
/// Operations built on the way, kept or not.
pub const EFFORT: usize = 2_000_000;
/// Of one definition.
pub const PARAMETERS: usize = 16;
/// The size of any number.
pub const NUMBER: i64 = 1_000_000_000_000;
/// The size of any value that a sum or a product could take.
pub const MAGNITUDE: u64 = 1_000_000_000_000_000_000;
/// `those` and `SomePiece` inside one another. Each multiplies the work by the size of its set.
pub const BINDINGS: usize = 3;
/// Of one `Prev` or `Next`, in plies.
pub const DISTANCE: usize = 32;
/// `Repeat` and `Gap` inside one another.
pub const REPEATS: usize = 3;
/// The size of a plain factor of a number that is not plain.
pub const WEIGHT: i64 = 1_000_000;

pub fn check_size(text: &str) -> Result<(), QueryError> {
    if text.len() > TEXT_BYTES {
        let message = format!("the text is longer than the limit of {} KiB", TEXT_BYTES >> 10);
        return Err(QueryError::new(QueryErrorKind::Limit, message));
    }
    Ok(())
}
