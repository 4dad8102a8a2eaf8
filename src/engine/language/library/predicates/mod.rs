//! This module holds the tables of the built-in predicates, one table for each topic of the reference.

pub mod headers;
pub mod legal;
pub mod material;
pub mod moves;
pub mod operators;
pub mod outside;
pub mod patterns;
pub mod placement;
pub mod sets;
pub mod tactics;
pub mod time;
