//! This module holds numbers that describe a position. None of them claims the strength of an engine.
//!
//! [`power::ControlField`] scores how much of the board each side controls, and [`control_graph::ControlGraph`] treats
//! that control as a graph. [`king_attack::KingAttack`] turns the attack on one king into feature vectors.
//! [`paradox::search()`] is a small alpha-beta search with an evaluation of its own.

pub mod control_graph;
pub mod king_attack;
pub mod paradox;
pub mod power;
