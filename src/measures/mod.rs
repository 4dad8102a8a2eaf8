//! Numbers that describe a position. None of them claims the strength of an engine.

pub mod control_graph;
pub mod king_attack;
pub mod paradox;
pub mod power;
