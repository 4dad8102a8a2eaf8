//! Query text to a typed tree, and the library of predicates.

mod arguments;
mod comparison;
mod cursor;
mod error;
mod expr;
mod flip;
mod glob;
mod header_test;
mod library;
mod limits;
mod move_filter;
mod parser;
mod query;
mod set;
mod signature;
mod value;

pub use comparison::{Comparison, Op};
pub use error::QueryError;
pub use expr::{BoardTest, Expr, Fact, Legal, Level, TimeOp};
pub use glob::Glob;
pub use header_test::{Field, HeaderTest};
pub use library::{Definition, Library, Measured, Yields};
pub use move_filter::MoveFilter;
pub use query::Query;
pub use set::{Direction, Lines, Set, Step, Tally};

#[cfg(test)]
mod tests;
