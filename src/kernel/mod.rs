//! From a tree to a bitboard program, and its evaluation on vector units.
//!
//! Positions lie in *slots*, 64 to a block, as four columns of bit planes. A [`Program`] computes
//! square sets block by block, and gives one bit a slot. Quantifiers and time operators then work
//! on those bits.

mod bits;
mod boards;
mod evaluator;
mod facts;
mod lanes;
mod legal;
mod level;
mod lower;
mod positions;
mod program;
mod registers;
mod replay;
mod time;
mod vector;

pub use bits::Bits;
pub use boards::Boards;
pub use evaluator::Evaluator;
pub use level::VectorLevel;
pub use positions::{Positions, Span};
pub use program::Program;
pub use replay::Replay;
