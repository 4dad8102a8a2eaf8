//! `plyscan serve`

use std::path::PathBuf;
use std::time::Duration;

use super::messages::{counted, say, warn};
use super::options::{Global, Source};
use crate::Result;
use crate::compile::Openings;
use crate::report::Destination;
use crate::serve::{AccessToken, HOW_TO_GET_IT, LiveCorpus, SECONDS, ServerSettings, WebServer};

const DAY_SECONDS: u64 = 24 * 60 * 60;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: Source,
    /// The port to listen on, for this machine alone [default: one that is free]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// The secret that every request must show [default: a random one]
    #[arg(long, value_name = "T", allow_hyphen_values = true)]
    token: Option<AccessToken>,
    /// Do not open the page in a browser
    #[arg(long)]
    no_open: bool,
    /// Give up on a request after so long
    #[arg(long, value_name = "SECONDS", default_value_t = SECONDS)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=DAY_SECONDS))]
    time_limit: u64,
    /// Name positions from a table with the columns eco, name and pgn [default: from the games' Opening tags]
    #[arg(long, value_name = "FILE")]
    openings: Option<PathBuf>,
}

impl Args {
    pub fn run(self, global: &Global) -> Result<()> {
        let settings = ServerSettings {
            port: self.port.unwrap_or(0),
            token: self.token.unwrap_or_else(AccessToken::random),
            time_limit: Duration::from_secs(self.time_limit),
            openings: self.openings.as_deref().map(Openings::read).transpose()?,
            session: global.session_options()?,
        };
        let source = LiveCorpus::new(&self.source.path, || self.source.open())?;
        let games = source.now()?.corpus.games();
        let server = WebServer::bind(source, settings)?;
        Destination::put(None, &format!("{}\n", server.address()))?;
        say(format!("serving {} at that address; Ctrl-C ends it", counted(games, "game")));
        if let Some(advice) = HOW_TO_GET_IT {
            say(advice);
        } else if !self.no_open
            && let Err(error) = open::that_detached(server.address())
        {
            warn(format!("no browser could be started ({error}); open the address in yours"));
        }
        server.run()
    }
}
