//! This module answers the questions about a corpus that take more than a search.
//!
//! The submodules are the opening explorer, the list of players, novelties, reports on a player or an opening,
//! repertoires, similar positions, typical plans, preparation against an opponent, puzzles,
//! the themes of a game, heatmaps, the knowledge graph, the Power of Position log and the king-attack study. They only read
//! the corpus, and they return data, which the layers above format.

pub mod explorer;
pub mod graph;
pub mod heatmap;
pub mod novelty;
pub mod plans;
pub mod players;
pub mod power_log;
pub mod prepare;
pub mod puzzles;
pub mod repertoire;
pub mod report;
pub mod similar;
mod statistics;
pub mod study;
pub mod themes;
mod why_empty;
