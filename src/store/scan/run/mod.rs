//! This module runs a plan over the morsels of a corpus: header tests first, then the indexes, then replay.

pub mod driver;
pub mod found_games;
pub mod game_tester;
pub mod header_tester;
pub mod line_batch;
pub mod line_headers;
pub mod line_matcher;
pub mod line_parts;
pub mod node_finder;
pub mod plies;
pub mod ply_matcher;
pub mod ply_range;
pub mod replay_stage;
pub mod stored_games;
pub mod stored_runs;
