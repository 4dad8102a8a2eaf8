//! Defines plyscan's scalar and aggregate SQL functions. [`ScalarFunctions`] collects the scalar ones for a session.
//!
//! A [`QueryFunction`] evaluates an expression of the query language, which it holds as a `Question`, on a board (a
//! position) or a score (the moves of a game). Most other functions that users call are a `ColumnFunction`, which wraps
//! a closure over Arrow columns. The rewrite rules put further functions into plans: [`IntegerOperation`],
//! [`OperatorChain`] and [`as_written()`] keep answers right, and [`ReplayOnce`] and [`TextKey`] save work.

mod aggregates;
mod argument_type;
mod as_written;
mod boards;
mod column_function;
mod exact_sum;
mod imported;
mod interval_sum;
mod measures;
mod numbers;
mod operator_chain;
mod operators;
mod play_order;
mod query;
mod question;
mod registry;
mod replay_once;
mod text_key;

pub use self::aggregates::aggregates;
pub use self::as_written::as_written;
pub use self::boards::{SAME_POSITION, board_from_columns, position_hash, same_position};
pub use self::column_function::call_of_columns;
pub use self::operator_chain::OperatorChain;
pub use self::operators::IntegerOperation;
pub use self::query::{LiteralCall, QueryFunction};
pub use self::question::Answer;
pub use self::registry::{ScalarFunctions, help, is_predicate};
pub use self::replay_once::ReplayOnce;
pub use self::text_key::TextKey;
#[cfg(feature = "cluster")]
pub use self::{column_function::ColumnFunction, registry::without_catalog};
