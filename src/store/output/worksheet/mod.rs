//! Makes a worksheet: diagrams to solve, and their answers.

pub mod exercise;
pub mod sheet;
