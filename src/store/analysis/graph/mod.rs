//! Presents games as a knowledge graph, in the form of tables of nodes and tables of relationships.
//!
//! A [`Relation`] describes one table and produces its Arrow batches through a `RowBuilder`. [`RELATIONS`] lists all
//! the tables, and [`Estimate`] predicts their size.

mod estimate;
mod relation;
mod relations;
mod rows;

pub use estimate::Estimate;
pub use relation::Relation;
pub use relations::RELATIONS;
