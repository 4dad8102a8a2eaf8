//! What the user chooses for a server.

use std::sync::Arc;
use std::time::Duration;

use super::launcher::Launcher;
use super::token::AccessToken;
use crate::openings::Openings;
use crate::sql::SessionOptions;

pub struct ServerSettings {
    /// 0 for any that is free.
    pub port: u16,
    pub token: AccessToken,
    pub time_limit: Duration,
    /// The table that names the positions of the explorer.
    pub openings: Arc<Openings>,
    /// Its threads, library and weights are those of every request, and not only of SQL.
    pub session: SessionOptions,
    /// In bytes, for the sorts, groupings and joins of all statements together.
    pub sql_memory_limit: usize,
    /// Starts the processes that run SQL.
    pub launcher: Launcher,
}
