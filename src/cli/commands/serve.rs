//! This module implements `plyscan serve`, which starts the local web server for a corpus and opens its page in a
//! browser.
//!
//! The server runs SQL in child processes. It starts them through this same subcommand, with a hidden flag.

use std::path::{Path, PathBuf};
use std::time::Duration;

use plyscan_store::openings::Openings;
use plyscan_store::output::{Destination, counted};
use plyscan_store::uci::EnginePool;

use crate::cli::args::options::{Global, LibraryFlag, MemoryFlag, Source, WeightsFlag};
use crate::cli::terminal::{say, warn};
use crate::serve::{
    AccessToken, CHILD_FLAG, DEFAULT_SECONDS, HOW_TO_GET_THE_PAGE, Launcher, LiveCorpus, ServerSettings,
    TOKEN_VARIABLE, WebServer, open_in_browser, run_sql_child,
};
use crate::{EngineOptions, Error, Result};

const DAY_SECONDS: u64 = 24 * 60 * 60;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: Source,
    /// The port to listen on, for this machine alone [default: one that is free]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    #[arg(long, value_name = "T", allow_hyphen_values = true)]
    #[arg(help = format!("The secret that requests must show [default: the variable {TOKEN_VARIABLE}, or a random one]"))]
    token: Option<AccessToken>,
    /// Do not open the page in a browser
    #[arg(long)]
    no_open: bool,
    /// Give up on a request after so long
    #[arg(long, value_name = "SECONDS", default_value_t = DEFAULT_SECONDS)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=DAY_SECONDS))]
    time_limit: u64,
    /// Name positions from your own table, with the columns eco, name and pgn
    #[arg(long, value_name = "FILE")]
    openings: Option<PathBuf>,
    /// Evaluate positions and find puzzles with this UCI engine [default, if no path follows: stockfish]
    #[arg(long, value_name = "PATH")]
    engine: Option<Option<PathBuf>>,
    /// Run SQL for the server that has started this process
    #[arg(long = CHILD_FLAG, hide = true)]
    is_sql_child: bool,
    #[command(flatten)]
    library: LibraryFlag,
    #[command(flatten)]
    weights: WeightsFlag,
    #[command(flatten)]
    memory: MemoryFlag,
}

impl Args {
    pub fn run(self, global: &Global) -> Result<()> {
        if self.is_sql_child {
            return run_sql_child(&self.source.path);
        }
        let launcher =
            Launcher::new(&global.launcher).map_err(Error::at(Path::new("the running program")))?;
        #[cfg(unix)]
        if let Some(token) = &self.token {
            let error = restart_with_hidden_token(&launcher, &global.arguments, token);
            warn(format!("the token stays in the command line ({error}); set {TOKEN_VARIABLE} instead"));
        }
        let mut session = global.session_options(&self.library, &self.memory)?;
        session.weights = self.weights.read()?;
        let settings = ServerSettings {
            port: self.port.unwrap_or(0),
            token: self.token.map_or_else(AccessToken::from_environment, Ok)?,
            time_limit: Duration::from_secs(self.time_limit),
            openings: Openings::read_or_built_in(self.openings.as_deref())?,
            session,
            sql_memory_limit: self.memory.limit.unwrap_or_else(plyscan_store::memory::default_limit),
            engines: self.engine.map(start_engines).transpose()?,
            launcher,
        };
        let source = LiveCorpus::new(&self.source.path, || self.source.open())?;
        let games = source.now()?.corpus.games();
        let server = WebServer::bind(source, settings)?;
        Destination::put(None, &format!("{}\n", server.address()))?;
        say(format!("serving {} at that address; Ctrl-C ends it", counted(games, "game")));
        if let Some(advice) = HOW_TO_GET_THE_PAGE {
            say(advice);
        } else if !self.no_open
            && let Err(error) = open_in_browser(&server.address())
        {
            warn(format!("no browser could be started ({error}); open the address in yours"));
        }
        server.run()
    }
}

fn start_engines(program: Option<PathBuf>) -> Result<EnginePool> {
    let mut options = EngineOptions::default();
    options.program = program;
    EnginePool::start(&options)
}

/// Replaces this process by the same command with the token in its environment, as Unix shows every command line
/// to every user. It returns only if that fails.
#[cfg(unix)]
fn restart_with_hidden_token(
    launcher: &Launcher,
    arguments: &[std::ffi::OsString],
    token: &AccessToken,
) -> std::io::Error {
    use std::os::unix::process::CommandExt;

    let mut command = launcher.command();
    let mut words = arguments.iter().skip(1);
    while let Some(word) = words.next() {
        if word == "--" {
            command.arg(word).args(words.by_ref());
        } else if word == "--token" {
            words.next();
        } else if !word.as_encoded_bytes().starts_with(b"--token=") {
            command.arg(word);
        }
    }
    command.env(TOKEN_VARIABLE, token.as_str()).exec()
}
