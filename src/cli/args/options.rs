//! Defines the groups of arguments that several subcommands share, and turns them into the library's types.
//!
//! [`Global`] has the flags of all commands, [`Source`] names the corpus to read, [`Target`] names the corpus to write,
//! and [`Remote`] names a cluster.

use std::cell::OnceCell;
use std::ffi::OsString;
use std::path::PathBuf;

use clap::Args;
use plyscan_engine::language::{Expr, Library, Query};
use plyscan_engine::measures::power::Weights;
#[cfg(feature = "sql")]
use plyscan_sql::Session;
#[cfg(feature = "sql")]
use plyscan_sql::SessionOptions;
use plyscan_store::compile::open_or_compile;
use plyscan_store::corpus::{Corpus, Mode, Protected};
use plyscan_store::parallel::no_thread;
use plyscan_store::wildcards;

use crate::Result;
use crate::cli::terminal::messages::warn;
use crate::cli::terminal::progress::Progress;

const MAX_THREADS: u64 = 4096;

#[derive(Args)]
#[command(next_help_heading = "Common options")]
pub struct Global {
    /// Threads to use [default: all cores]
    #[arg(long, global = true, value_name = "N")]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=MAX_THREADS))]
    pub threads: Option<u64>,
    /// A file of your own predicates; may be given more than once
    #[arg(long, global = true, value_name = "FILE")]
    library: Vec<PathBuf>,
    /// The constants of Power of Position, in TOML
    #[arg(long, global = true, value_name = "FILE")]
    weights: Option<PathBuf>,
    /// Memory for sorts, groupings and joins, such as 500M or 2G [default: half of what there is]
    #[arg(long, global = true, value_name = "SIZE", value_parser = parse_size)]
    pub memory_limit: Option<usize>,
    #[arg(skip)]
    loaded_library: OnceCell<Library>,
    /// The files that the command reads.
    #[arg(skip)]
    pub protected: Protected,
    /// The command line, whose first word is the program's name.
    #[arg(skip)]
    pub arguments: Vec<OsString>,
    /// The words that start another plyscan. There are none if the running program is plyscan itself.
    #[arg(skip)]
    pub launcher: Vec<OsString>,
}

impl Global {
    /// Sizes rayon's global pool by `--threads`. Without that flag, rayon keeps its default.
    pub fn start_threads(&self) -> Result<()> {
        let Some(threads) = self.threads else { return Ok(()) };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads as usize).build_global();
        pool.map_err(no_thread)
    }

    /// Returns the built-in predicates and those of `--library`. The files are read only once, so that their warnings
    /// are printed once.
    pub fn library(&self) -> Result<&Library> {
        if let Some(library) = self.loaded_library.get() {
            return Ok(library);
        }
        let library = Library::read(&self.library)?;
        library.warnings().iter().for_each(warn);
        Ok(self.loaded_library.get_or_init(|| library))
    }

    pub fn weights(&self) -> Result<Weights> {
        self.weights.as_deref().map_or_else(|| Ok(Weights::default()), Weights::read)
    }

    /// Parses the text of `--where` as a condition on whole games. With `None`, every game passes.
    pub fn games_where(&self, filter: Option<&str>) -> Result<Expr> {
        match filter {
            Some(text) => Ok(self.query(text)?.of_games()),
            None => Ok(Expr::Constant(true)),
        }
    }

    /// Parses a query about games, and prints its warning if it has one.
    pub fn query(&self, text: &str) -> Result<Query> {
        let query = Query::parse_with(text, self.library()?)?;
        if let Some(warning) = query.warning() {
            warn(warning);
        }
        Ok(query)
    }

    #[cfg(feature = "sql")]
    pub fn session_options(&self) -> Result<SessionOptions> {
        Ok(SessionOptions {
            threads: self.threads.and_then(|threads| std::num::NonZeroUsize::new(threads as usize)),
            memory_limit: self.memory_limit,
            library: self.library()?.clone(),
            weights: self.weights()?,
        })
    }

    /// Opens a SQL session on `corpus`. If `cluster` is the URL of a scheduler, the statements run on that cluster.
    #[cfg(feature = "sql")]
    pub fn session(&self, corpus: &Corpus, cluster: Option<&str>) -> Result<Session> {
        let options = self.session_options()?;
        let session = Session::protecting(corpus, &options, self.protected.clone())?;
        session.warnings().iter().for_each(warn);
        match cluster {
            None => Ok(session),
            #[cfg(feature = "cluster")]
            Some(url) => plyscan_sql::cluster::connect(session, url, options.threads.map(usize::from)),
            #[cfg(not(feature = "cluster"))]
            Some(_) => Err(crate::cli::error::CommandError::NoCluster.into()),
        }
    }
}

/// Parses a size into bytes. Every unit is a power of 1,024, so `1K`, `1KB` and `1KiB` are equal.
fn parse_size(text: &str) -> Result<usize, &'static str> {
    match parse_size::Config::new().with_binary().parse_size(text.trim()) {
        Ok(bytes) if bytes > 0 => Ok(usize::try_from(bytes).unwrap_or(usize::MAX)),
        _ => Err("write a size such as 500M or 2G"),
    }
}

#[derive(Args)]
pub struct Source {
    /// A corpus folder; or a PGN file, which is compiled into your cache and reused until it changes
    #[arg(value_name = "CORPUS")]
    pub path: PathBuf,
}

impl Source {
    /// Opens the corpus. A file of games is first compiled into the user's cache, unless it is there already.
    pub fn open(&self) -> Result<Corpus> {
        let progress = Progress::default();
        let (corpus, report) = open_or_compile(&wildcards::expand_one(&self.path)?, &progress)?;
        if let Some(report) = report {
            progress.summarize(&report, &format!("cached {}:", self.path.display()));
        }
        Ok(corpus)
    }
}

#[derive(Args)]
pub struct Remote {
    /// Run on the cluster whose scheduler is here, such as df://localhost:50050
    #[arg(long, value_name = "URL")]
    pub cluster: Option<String>,
}

#[derive(Args)]
pub struct Target {
    /// The corpus folder to write
    #[arg(short, long, value_name = "CORPUS")]
    pub output: PathBuf,
    /// Add to the corpus that is there; its games keep their ids
    #[arg(long)]
    append: bool,
    /// Replace the corpus that is there; other files in the folder stay
    #[arg(long, alias = "force", conflicts_with = "append")]
    overwrite: bool,
}

impl Target {
    pub fn mode(&self) -> Mode {
        Mode::from_flags(self.append, self.overwrite)
    }
}
