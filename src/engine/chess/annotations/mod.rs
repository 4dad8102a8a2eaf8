//! What a game records beside its moves: comments, glyphs, clocks and evaluations, and what follows from them.

pub mod annotation;
pub mod readings;
pub mod time_spent;
pub mod verdict;
