//! Each file here is one command of the research measures, or of the knowledge graph.

pub mod graph;
pub mod king_attack;
pub mod paradox;
pub mod power;
