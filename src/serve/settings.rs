//! Defines the settings that the user chooses when starting a server. They do not change while it runs.

use std::sync::Arc;
use std::time::Duration;

use plyscan_sql::SessionOptions;
use plyscan_store::openings::Openings;

use super::launcher::Launcher;
use super::token::AccessToken;

pub struct ServerSettings {
    /// The port to listen on, or 0 for any free port.
    pub port: u16,
    pub token: AccessToken,
    /// The longest time that one request may take.
    pub time_limit: Duration,
    /// The table that names the positions of the explorer.
    pub openings: Arc<Openings>,
    /// The options of SQL sessions. Their threads, library and weights apply to every request, and not only to SQL.
    pub session: SessionOptions,
    /// The memory limit in bytes for the sorts, groupings and joins of all SQL statements together.
    pub sql_memory_limit: usize,
    /// The launcher that starts the processes which run SQL.
    pub launcher: Launcher,
}
