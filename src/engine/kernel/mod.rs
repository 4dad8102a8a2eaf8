//! This module compiles a query's expression tree to a bitboard program, and evaluates that with SIMD instructions.
//!
//! Positions are evaluated in batches. A *slot* is the index of a position in its batch, and a *block* is 64
//! consecutive slots, stored as four columns of bit planes. A [`Program`] computes sets of squares block by block, and
//! its tests give one bit for each slot. Quantifiers and time operators then work on those [`Bits`](crate::bits::Bits).
//!
//! `Lowering` builds the [`Program`], with an `Assembler` for its instructions. An [`Evaluator`] runs the program on a
//! batch of [`Positions`], which is a [`Replay`] of games or a list of unrelated [`Boards`]. It walks the nodes of
//! logic itself, and hands each calculation to `Registers`, which runs the vector code at some [`VectorLevel`](crate::cpu::VectorLevel).
//!
//! A set or a number may depend on other plies. The kernels load a value at a fixed distance directly from the planes
//! and moves of the neighbouring slots. Any other such value is a `Series`, which is computed for each slot beforehand.
//!
//! A condition that reads little of the board gets a `View`, which is the up to four numbers that it reads, and a
//! program of its own. That program runs only at the plies that change the view.
//!
//! Every choice between two ways to compute the same thing goes by the estimates in [`cost`].

pub mod cost;
mod eval;
mod ir;
mod lower;
mod ops;
mod replay;
mod simd;
mod view;

pub use eval::evaluator::Evaluator;
pub use ir::program::{GameTest, Program};
pub use replay::boards::Boards;
pub use replay::checking::CheckFinder;
pub use replay::positions::{Positions, Span};
pub use replay::{Bookmark, Replay};
pub use simd::words::for_each_material_change;
pub use view::counter::{CountedPlies, ViewCounter};

/// The version of the kernels' answers. Raise it with any change that gives some expression another answer, such as the
/// mending of a fault. A search then ignores the indexes on conditions that earlier kernels have computed.
pub const VERSION: u32 = 1;
