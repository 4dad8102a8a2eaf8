//! The tables of the built-in predicates, one file for each topic of the reference.

pub mod binders;
pub mod headers;
pub mod ideas;
pub mod legal;
pub mod lines;
pub mod material;
pub mod moves;
pub mod numbers;
pub mod patterns;
pub mod pawns;
pub mod placement;
pub mod sets;
pub mod symmetries;
pub mod tactics;
pub mod time;
