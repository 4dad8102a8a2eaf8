//! From a tree to a bitboard program, and its evaluation on vector units.
//!
//! Positions lie in *slots*, 64 to a block, as four columns of bit planes. A [`Program`] computes
//! square sets block by block, and gives one bit a slot. Quantifiers and time operators then work
//! on those bits.
//!
//! What a set or a number needs from other plies, the kernels [load](supplies): at a fixed distance straight from the
//! planes and moves, and else from a [series] that is worked out first.
//!
//! A condition that reads little of the board gets a [view](view::View) and a program of its own, which
//! runs only at the plies that [change](changes) the view.

mod assembler;
mod attacking;
mod batch;
mod bits;
mod boards;
mod bound;
mod changes;
mod checking;
mod echo;
mod evaluator;
mod facts;
mod finish;
mod following;
mod instruction;
mod lanes;
mod legal;
mod level;
mod lines;
mod lower;
mod lower_numbers;
mod lower_sets;
mod mating;
mod planes;
mod positions;
mod prefetch;
mod program;
mod registers;
mod repetition;
mod replay;
mod series;
mod supplies;
mod time;
mod vector;
mod view;
mod view_counter;
mod words;

pub use bits::Bits;
pub use boards::Boards;
pub use checking::CheckFinder;
pub use evaluator::Evaluator;
pub use level::VectorLevel;
pub use positions::{Positions, Span};
pub use prefetch::prefetch;
pub use program::Program;
pub use replay::{Bookmark, Replay};
pub use view_counter::{CountedPlies, ViewCounter};
