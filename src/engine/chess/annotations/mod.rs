//! These modules hold the comments, glyphs, clocks and evaluations of a game, and derive the time and the quality of
//! each move from them.

pub mod annotation;
pub mod attached;
pub mod game_accuracy;
pub mod readings;
pub mod time_spent;
pub mod verdict;
