//! What a query asks, with every definition expanded.

mod comparison;
mod condition;
mod flip;
mod glob;
mod header_test;
mod move_filter;
mod print;
mod print_set;
mod set;

pub use self::comparison::{Comparison, Op};
pub use self::condition::{BoardTest, Completeness, Expr, Fact, Legal, Level, TimeOp};
pub use self::flip::Flip;
pub use self::glob::Glob;
pub use self::header_test::HeaderTest;
pub use self::move_filter::{MoveFilter, Paths};
#[cfg(feature = "sql")]
pub use self::print::quoted;
pub use self::set::{Direction, Lines, Set, Step, Tally};
