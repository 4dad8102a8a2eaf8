//! The scalar functions.

mod argument_type;
mod as_written;
mod boards;
mod column_function;
mod measures;
mod numbers;
mod query;
mod question;
mod registry;
mod replay_once;
mod sized;
mod text_key;

pub use self::as_written::as_written;
pub use self::boards::{SAME_POSITION, board_from_columns, position_hash, same_position};
pub use self::column_function::call_of_columns;
pub use self::query::{LiteralCall, QueryFunction};
pub use self::question::Answer;
pub use self::registry::{ScalarFunctions, help, is_predicate};
pub use self::replay_once::ReplayOnce;
pub use self::sized::bound_sizes;
pub use self::text_key::TextKey;
#[cfg(feature = "cluster")]
pub use self::{column_function::ColumnFunction, registry::without_catalog};
