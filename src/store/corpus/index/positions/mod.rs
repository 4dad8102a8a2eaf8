//! This module builds and reads the position index, which answers questions about common opening positions without
//! replay.
//!
//! For each board that many games of a segment reach early, the index lists every game that reaches it, the move that
//! each game made there, and the totals of those moves. It keeps the games in an order in which games that begin alike
//! are neighbours, so the games of a move are a few runs of that order, one for each way to reach the position.
//!
//! [`OpeningLines`] builds the index, [`PositionIndex`] reads it, and [`Audit`] verifies it. A [`ListedPosition`]
//! points to its moves, each of which has [`MoveTotals`] and may have [`Highlights`].

mod build;
mod read;
mod totals;
mod verify;

pub use self::build::{OpeningLines, PositionParts};
pub use self::read::{ListedPosition, PositionIndex, Visit};
pub use self::totals::{Highlights, MoveTotals};
pub use self::verify::Audit;
