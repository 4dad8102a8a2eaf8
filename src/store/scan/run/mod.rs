//! This module runs a plan over the morsels of a corpus: header tests first, then the indexes, then replay.

pub mod driver;
pub mod found_games;
pub mod header_tester;
pub mod plies;
pub mod ply_matcher;
pub mod replay_stage;
pub mod stored_runs;
