//! Games as a knowledge graph: tables of nodes and of relationships.

mod estimate;
mod relation;
mod relations;
mod rows;

pub use estimate::Estimate;
pub use relation::Relation;
pub use relations::RELATIONS;
