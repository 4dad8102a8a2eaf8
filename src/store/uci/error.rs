//! This module defines the ways in which an engine can fail.

use std::io;
use std::path::Path;

use crate::Error;

#[derive(Debug, thiserror::Error)]
pub enum EngineFault {
    #[error(
        "was not found; install Stockfish (`apt install stockfish`, `brew install stockfish`, or from \
         https://stockfishchess.org/download), or name the engine's file with --engine, as in --engine /usr/games/stockfish"
    )]
    Missing,
    #[error("cannot be started: {0}")]
    CannotStart(io::Error),
    #[error("has crashed or quit ({status}){}", last_words(last_line))]
    Ended { status: String, last_line: String },
    #[error("did not answer `uci` within {0} s, so it may be no UCI engine; --engine-timeout waits longer")]
    NoGreeting(u64),
    #[error("hangs: it made no progress for {0} s; --engine-timeout waits longer")]
    Hangs(u64),
    #[error("does not stop after the number of nodes that it is given")]
    IgnoresLimit,
    #[error("gave the move {0:?}, which is not legal")]
    IllegalMove(String),
    #[error("gave a move without an evaluation")]
    NoScore,
    #[error("did not give its two best moves with their evaluations")]
    NoSecondLine,
    #[error("has no option MultiPV, which puzzles need")]
    NoMultiPv,
    #[error("does not play Chess960; leave those games out with the query `not chess960`")]
    NoChess960,
}

fn last_words(line: &str) -> String {
    if line.is_empty() { String::new() } else { format!("; its last line was {line:?}") }
}

impl EngineFault {
    /// Returns the error of this program.
    pub fn of(self, program: &Path) -> Error {
        Error::Engine(format!("the engine {} {self}", program.display()))
    }
}
