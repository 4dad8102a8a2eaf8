//! This module runs a program on batch after batch of positions, and supplies what its instructions load.

pub mod batch;
pub mod binders;
pub mod evaluator;
pub mod facts;
pub mod loads;
pub mod series;
