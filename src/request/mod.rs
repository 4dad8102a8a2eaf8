//! This module defines the requests that the front ends share, each beside the code that runs it.
//!
//! A request is a plain struct that serde can fill in. The command, the server and Python only turn their own syntax
//! into a request, and its result into their own medium, so they cannot answer one question in different ways. The
//! requests for compiling, exploring, reporting and writing are the option structs of `plyscan-store`, which runs them.

#![warn(missing_docs)]

#[cfg(feature = "sql")]
mod export;
mod measures;
mod predicates;
#[cfg(feature = "sql")]
mod sampling;
mod search;
#[cfg(feature = "python")]
mod training;

use plyscan_engine::error::Invalid;
use plyscan_engine::pgn::Defect;
use plyscan_store::output::thousands;

#[cfg(feature = "sql")]
pub(crate) use self::export::sql_result;
#[cfg(feature = "sql")]
pub use self::export::{ExportRequest, ExportedTable};
pub use self::measures::{KingAttackStudy, ParadoxRequest};
pub use self::predicates::{Predicate, predicates};
#[cfg(feature = "sql")]
pub use self::sampling::Sampling;
pub use self::search::SearchRequest;
#[cfg(feature = "python")]
pub(crate) use self::training::TrainingRequest;

/// A reason why a request cannot be run as it was given.
#[derive(Debug, thiserror::Error)]
#[cfg_attr(not(feature = "python"), allow(dead_code))]
pub(crate) enum RequestError {
    #[error("{} holds games or positions, so --columns has no meaning for it", .0.to_uppercase())]
    ColumnsOfGames(&'static str),
    #[error("{} holds games or positions, and not moves; export games or plies", .0.to_uppercase())]
    MovesAsGames(&'static str),
    #[error("the table moves has only main lines; export nodes for the variations")]
    MovesOfVariations,
    #[error("the table games has one row for a game, so none can be drawn from it; export plies or moves")]
    DrawFromGames,
    #[error("a split by player needs its parts, as in train=0.9,test=0.1")]
    NoSplit,
    #[error("`split` and `part` go together, and `part` must be one of the names in `split`")]
    NoSuchPart,
    #[error("the history has from 1 to {0} positions")]
    History(u8),
    #[error("the position is not a legal one")]
    IllegalPosition,
    #[error("--reopen: {0}")]
    Reopen(Defect),
    #[error("the study takes from 1 to {} positions", thousands(*.0 as u64))]
    SampleSize(usize),
}

impl Invalid for RequestError {}
