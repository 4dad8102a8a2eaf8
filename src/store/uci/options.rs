//! This module defines which engine is started, and how long it searches.

#![warn(missing_docs)]

use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::time::Duration;

const DEFAULT_PROGRAM: &str = "stockfish";
const DEFAULT_TIMEOUT_SECONDS: u32 = 20;

/// A UCI engine and its effort. Start from [`Default`] and set the fields that you need.
///
/// ```
/// # use plyscan_store as plyscan;
/// let mut options = plyscan::EngineOptions::default();
/// options.program = Some("/usr/games/stockfish".into());
/// options.nodes = std::num::NonZeroU32::new(1_000_000);
/// ```
#[derive(Clone, Debug, Default, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct EngineOptions {
    /// The engine's program. By default it is `stockfish`, which is sought on the `PATH`.
    pub program: Option<PathBuf>,
    /// The nodes to search in each position. By default they are 100,000 for an analysis, and 400,000 for puzzles.
    pub nodes: Option<NonZeroU32>,
    /// The seconds for which the engine may make no progress. By default they are 20.
    pub timeout: Option<NonZeroU32>,
}

impl EngineOptions {
    pub(super) fn program(&self) -> &Path {
        self.program.as_deref().unwrap_or(Path::new(DEFAULT_PROGRAM))
    }

    pub(super) fn timeout(&self) -> Duration {
        Duration::from_secs(self.timeout.map_or(DEFAULT_TIMEOUT_SECONDS, u32::from).into())
    }

    pub(crate) fn nodes_or(&self, default: u64) -> u64 {
        self.nodes.map_or(default, |nodes| nodes.get().into())
    }
}
