//! This module defines the flags of the commands that drive a UCI engine.

use std::num::NonZeroU32;
use std::path::PathBuf;

use crate::EngineOptions;

#[derive(clap::Args)]
pub struct EngineFlags {
    /// The UCI engine [default: stockfish, on the PATH]
    #[arg(long, value_name = "PATH")]
    engine: Option<PathBuf>,
    // Each command has its own default, and so its own help.
    #[arg(long, value_name = "N")]
    nodes: Option<NonZeroU32>,
    /// Give up on an engine that makes no progress for so long [default: 20]
    #[arg(long, value_name = "SECONDS")]
    engine_timeout: Option<NonZeroU32>,
}

impl EngineFlags {
    pub fn options(&self) -> EngineOptions {
        let mut options = EngineOptions::default();
        options.program = self.engine.clone();
        options.nodes = self.nodes;
        options.timeout = self.engine_timeout;
        options
    }
}
