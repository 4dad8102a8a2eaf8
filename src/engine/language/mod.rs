//! This module implements the query language. It turns query text into an [`Expr`], which the scan plans and the
//! kernels evaluate.
//!
//! 1. [`syntax`] reads text into a tree with spans.
//! 2. [`check`] resolves its names and gives it a type. The result is a [`Term`](definition::Term).
//! 3. [`expand`] replaces each call by its definition, down to the primitives of [`library`].
//!
//! A definition goes through the first two steps once: a user's when it is loaded, and a built-in when it is first
//! used. An `Expr` prints as a query that means the same.
//!
//! [`Query`] runs the steps for a condition, and [`Ranking`] runs them for a number to sort by. Both look names up in a
//! [`Library`]. Every step enforces [`limits`], so that no text can exhaust the stack or the memory.

mod advice;
mod argument;
mod arithmetic;
mod board_text;
mod check;
mod definition;
mod diagnostic;
mod expand;
mod expr;
mod library;
mod limits;
mod names;
mod query;
mod ranking;
mod squares;
mod syntax;
mod types;
mod value;

pub use self::board_text::read_board;
pub use self::definition::{Definition, Measured};
pub use self::expr::{
    Beginning, Binding, BoardTest, Comparison, Completeness, Direction, Expr, Fact, Glob, HeaderNumber,
    HeaderSum, HeaderTest, Horizon, ImpliedMove, Legal, Level, Likeness, LineWitness, Lines, MoveFilter,
    Number, Op, OpeningWords, OtherPly, PlayerTest, PlyMeasure, Quantity, RepeatCount, Set, Step, Subtree,
    Tally, TimeOp, Variable, quoted,
};
pub use self::library::{Library, LibrarySource, Topic};
pub use self::query::Query;
pub use self::ranking::Ranking;
pub use self::types::ResultType;

#[cfg(test)]
mod tests;
