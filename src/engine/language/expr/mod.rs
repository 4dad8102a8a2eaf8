//! This module defines the intermediate representation of a query, in which every definition has been expanded.
//!
//! A condition is an [`Expr`], a set of squares is a [`Set`], and a number is a [`Number`]. Each can contain the
//! others, and [`Subtree`] walks all three. The leaves of a condition ask about a game's header ([`HeaderTest`]), a
//! board and its last move ([`BoardTest`]) or other data of a ply ([`Fact`]), and a [`TimeOp`] relates plies to each
//! other. A [`Symmetry`] mirrors, rotates or shifts a whole expression, and `Display` prints one as query text.
//!
//! This is the only form of a query that the scan and the kernels see.

mod comparison;
mod condition;
mod fact;
mod header_test;
mod implied_moves;
mod lines;
mod move_filter;
mod name_filter;
mod number;
mod predicates;
mod print;
mod set;
mod step;
mod subtree;
mod symmetry;
mod time_op;
mod transform;
mod tree;

pub use self::comparison::{Comparison, Op};
pub use self::condition::Level;
pub use self::fact::{Completeness, Fact, Legal};
pub use self::header_test::{HeaderNumber, HeaderSum, HeaderTest};
pub use self::implied_moves::ImpliedMove;
pub use self::lines::{Horizon, LineWitness};
pub use self::move_filter::{MoveFilter, Paths};
pub use self::name_filter::{Glob, OpeningWords, PlayerTest};
pub use self::print::value::quoted;
pub use self::step::{Direction, Lines, Step};
pub use self::subtree::Subtree;
pub use self::symmetry::Symmetry;
pub use self::time_op::{Beginning, Likeness, OtherPly, RepeatCount, TimeOp};
pub use self::tree::{Binding, BoardTest, Expr, Number, PlyMeasure, Quantity, Set, Tally, Variable};
