//! Questions about a corpus that are more than a search.

pub mod dossier;
mod emptiness;
pub mod explorer;
pub mod graph;
pub mod heatmap;
pub mod novelty;
pub mod players;
pub mod power_log;
pub mod statistics;
pub mod study;
pub mod themes;
pub mod verdicts;
