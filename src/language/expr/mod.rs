//! What a query asks, with every definition expanded.

mod binding;
mod comparison;
mod condition;
mod fact;
mod glob;
mod header_number;
mod header_test;
mod move_filter;
mod name_filter;
mod number;
mod print;
mod print_number;
mod print_set;
mod print_terms;
mod set;
mod step;
mod subtree;
mod symmetry;
mod time_op;
mod tree;
mod twin;

pub use self::comparison::{Comparison, Op};
pub use self::condition::Level;
pub use self::fact::{Completeness, Fact, Legal};
pub use self::glob::Glob;
pub use self::header_number::{HeaderNumber, HeaderSum};
pub use self::header_test::HeaderTest;
pub use self::move_filter::{MoveFilter, Paths};
pub use self::name_filter::{OpeningWords, PlayerTest};
pub use self::print::quoted;
pub use self::step::{Direction, Lines, Step};
pub use self::subtree::Subtree;
pub use self::symmetry::Symmetry;
pub use self::time_op::{Beginning, Likeness, OtherPly, TimeOp, Turns};
pub use self::tree::{Binding, BoardTest, Expr, Number, PlyMeasure, Quantity, Set, Tally, Variable};
