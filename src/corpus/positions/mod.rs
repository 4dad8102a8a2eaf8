//! The position index: for each board that many games of a segment reach early, every game that
//! reaches it, the move that each made there, and those moves' totals.
//!
//! Games that begin alike are neighbours in the index's order of games, so the games of a move are a
//! few runs of that order, one for each way to the position.

mod build;
mod highlights;
mod listed;
mod read;
mod totals;
mod verify;

pub use self::build::{OpeningLines, PositionParts};
pub use self::highlights::Highlights;
pub use self::listed::ListedPosition;
pub use self::read::{PositionIndex, Visit};
pub use self::totals::MoveTotals;
pub use self::verify::Audit;
