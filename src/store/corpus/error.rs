//! Defines the error for a game that a corpus does not have.

use plyscan_engine::chess::GameId;
use plyscan_engine::error::Invalid;

#[derive(Debug, thiserror::Error)]
pub enum NoSuchGame {
    #[error("there is no game {id}: the corpus has had {next_game} games, numbered from 0")]
    Past { id: GameId, next_game: u64 },
    #[error("there is no game {0}: it has been removed")]
    Removed(GameId),
}

impl Invalid for NoSuchGame {}
