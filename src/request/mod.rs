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
mod search;

use plyscan_engine::error::Invalid;
use plyscan_engine::pgn::Defect;
use plyscan_store::output::thousands;

#[cfg(feature = "sql")]
pub(crate) use self::export::sql_result;
#[cfg(feature = "sql")]
pub use self::export::{ExportRequest, ExportedTable};
pub use self::measures::{KingAttackStudy, ParadoxRequest};
pub use self::predicates::{Predicate, predicates};
pub use self::search::SearchRequest;

/// A reason why a request cannot be run as it was given.
#[derive(Debug, thiserror::Error)]
pub(crate) enum RequestError {
    #[error("{} holds games or positions, so --columns has no meaning for it", .0.to_uppercase())]
    ColumnsOfGames(&'static str),
    #[error("the position is not a legal one")]
    IllegalPosition,
    #[error("--reopen: {0}")]
    Reopen(Defect),
    #[error("the study takes from 1 to {} positions", thousands(*.0 as u64))]
    SampleSize(usize),
}

impl Invalid for RequestError {}
