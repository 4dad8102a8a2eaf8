//! What the user chooses for a server.

use std::time::Duration;

use super::token::AccessToken;
use crate::compile::Openings;
use crate::sql::SessionOptions;

pub struct ServerSettings {
    /// 0 for any that is free.
    pub port: u16,
    pub token: AccessToken,
    pub time_limit: Duration,
    /// Without a table, positions are named by the tags of their games.
    pub openings: Option<Openings>,
    /// Its threads, library and weights are those of every request, and not only of SQL.
    pub session: SessionOptions,
}
