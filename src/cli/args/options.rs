//! This module defines the groups of arguments that several subcommands share, and turns them into the library's types.
//!
//! [`Global`] has the one flag of all commands. A command takes each other group only if it has a use for it, so no
//! flag is accepted and then ignored.

use std::cell::OnceCell;
use std::ffi::OsString;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use plyscan_engine::language::{Library, Query};
use plyscan_engine::measures::power::Weights;
#[cfg(feature = "sql")]
use plyscan_sql::{Session, SessionOptions};
use plyscan_store::compile::open_or_compile;
use plyscan_store::corpus::{Corpus, Mode, ProtectedPaths};
use plyscan_store::edit::Change;
use plyscan_store::output::{counted, spinner};
use plyscan_store::parallel::no_thread;

use crate::cli::error::CommandError;
use crate::cli::terminal::{Progress, commit_with_progress, say, warn};
use crate::{Error, Result};

const MAX_THREADS: u64 = 4096;

#[derive(Args)]
#[command(next_help_heading = "Common options")]
pub struct Global {
    /// Threads to use [default: all cores]
    #[arg(long, global = true, value_name = "N")]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=MAX_THREADS))]
    pub threads: Option<u64>,
    /// The files that the command reads.
    #[arg(skip)]
    pub protected: ProtectedPaths,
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

    #[cfg(feature = "sql")]
    pub fn session_options(&self, library: &LibraryFlag, memory: &MemoryFlag) -> Result<SessionOptions> {
        let mut options = SessionOptions::default();
        options.threads = self.threads.and_then(|threads| std::num::NonZeroUsize::new(threads as usize));
        options.memory_limit = memory.limit;
        options.library = library.read()?.clone();
        Ok(options)
    }

    /// Opens a SQL session on `corpus`. If `cluster` is the URL of a scheduler, the statements run on that cluster.
    #[cfg(feature = "sql")]
    pub fn session(
        &self,
        corpus: &Corpus,
        options: &SessionOptions,
        cluster: Option<&str>,
    ) -> Result<Session> {
        let session = Session::protecting(corpus, options, self.protected.clone())?;
        session.warnings().iter().for_each(warn);
        match cluster {
            None => Ok(session),
            #[cfg(feature = "cluster")]
            Some(url) => plyscan_sql::cluster::connect(session, url, options.threads.map(usize::from)),
            #[cfg(not(feature = "cluster"))]
            Some(_) => Err(CommandError::NoCluster.into()),
        }
    }
}

#[derive(Args)]
pub struct LibraryFlag {
    /// A file of your own predicates; may be given more than once
    #[arg(long = "library", value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The folder of Syzygy tablebases, for wdl and dtz
    #[arg(long, value_name = "FOLDER")]
    syzygy: Option<PathBuf>,
    #[arg(skip)]
    library: OnceCell<Library>,
}

impl LibraryFlag {
    /// Returns the built-in predicates and those of the files. The files are read only once, so that their warnings are
    /// printed once.
    pub fn read(&self) -> Result<&Library> {
        if let Some(library) = self.library.get() {
            return Ok(library);
        }
        let library = Library::read(&self.files)?.with_syzygy(self.syzygy.as_deref())?;
        library.warnings().iter().for_each(warn);
        Ok(self.library.get_or_init(|| library))
    }

    /// Parses a query about games, and prints its warning if it has one.
    pub fn query(&self, text: &str) -> Result<Query> {
        let query = Query::parse_with(text, self.read()?)?;
        query.warning().into_iter().for_each(warn);
        Ok(query)
    }

    /// Does what [`query`](LibraryFlag::query) does, for an argument that may be left out.
    pub fn filter(&self, text: &Option<String>) -> Result<Option<Query>> {
        text.as_deref().map(|text| self.query(text)).transpose()
    }

    /// Parses a condition on plies that may be left out. The warning of a query about games does not apply to it.
    pub fn ply_filter(&self, text: &Option<String>) -> Result<Option<Query>> {
        let library = self.read()?;
        Ok(text.as_deref().map(|text| Query::parse_with(text, library)).transpose()?)
    }
}

#[derive(Args)]
pub struct WeightsFlag {
    /// The constants of Power of Position, in TOML
    #[arg(long, value_name = "FILE")]
    weights: Option<PathBuf>,
}

impl WeightsFlag {
    pub fn read(&self) -> Result<Weights> {
        self.weights.as_deref().map_or_else(|| Ok(Weights::default()), Weights::read)
    }
}

#[derive(Args)]
pub struct MemoryFlag {
    /// Memory for sorts, groupings and joins, such as 500M or 2G [default: half of what there is]
    #[arg(id = "memory_limit", long = "memory-limit", value_name = "SIZE", value_parser = parse_size)]
    pub limit: Option<usize>,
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
    /// A corpus folder or its URL; several, as their folder or a pattern in quotes; or a file of games, which is compiled into your cache
    #[arg(value_name = "CORPUS")]
    pub path: PathBuf,
}

impl Source {
    /// Opens the corpus. A file of games is first compiled into the user's cache, unless it is there already.
    pub fn open(&self) -> Result<Corpus> {
        let progress = Progress::default();
        let (corpus, report) = open_or_compile(&self.path, &progress)?;
        if let Some(report) = report {
            progress.summarize(&report, &format!("cached {}:", self.path.display()));
        }
        Ok(corpus)
    }
}

/// Prints the warnings about the players' names in a query.
pub fn warn_of_names(corpus: &Corpus, query: Option<&Query>) -> Result<()> {
    if let Some(query) = query {
        corpus.name_warnings(query)?.iter().for_each(warn);
    }
    Ok(())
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
    #[arg(long, conflicts_with = "append")]
    overwrite: bool,
}

impl Target {
    /// Returns the mode, and warns if it discards what no input can restore.
    pub fn announced_mode(&self) -> Mode {
        if self.overwrite
            && let Ok(corpus) = Corpus::open(&self.output)
            && corpus.union_size().is_none()
        {
            let analysed = corpus.analysed_games().map_or(0, |games| games.by_engine.values().sum());
            if analysed > 0 {
                warn(format!("--overwrite discards the engine's analysis of {}", counted(analysed, "game")));
            }
            for column in corpus.user_columns() {
                warn(format!("--overwrite discards the attached column {}", column.name));
            }
        }
        Mode::from_flags(self.append, self.overwrite)
    }
}

// The user is asked only if standard input is a terminal and `--yes` is absent, so a script never waits for an answer.
#[derive(Args)]
pub struct Confirmation {
    /// Do not ask on a terminal
    #[arg(short, long)]
    yes: bool,
}

/// A corpus that a command changes in place.
#[derive(Args)]
pub struct CorpusArgs {
    /// The corpus folder
    #[arg(value_name = "CORPUS")]
    pub path: PathBuf,
    #[command(flatten)]
    pub confirmation: Confirmation,
}

impl Confirmation {
    /// Announces `change`, asks for confirmation where that is needed, and commits it. `what` completes the sentence
    /// "this will ...", as in "remove 3 games".
    pub fn commit(&self, change: Change, what: &str) -> Result<()> {
        change.warnings().iter().for_each(warn);
        if change.is_idle() {
            say(format!("nothing to do: this would {what}"));
            return Ok(());
        }
        say(format!("this will {what}"));
        self.ask()?;
        commit_with_progress(change)?;
        say("done");
        Ok(())
    }

    /// Asks whether to go on, where that is needed, and fails if the user declines.
    pub fn ask(&self) -> Result<()> {
        if !self.yes && io::stdin().is_terminal() && !agrees()? {
            return Err(CommandError::Declined.into());
        }
        Ok(())
    }
}

fn agrees() -> Result<bool> {
    spinner::stop();
    let mut answer = String::new();
    let asked = write!(io::stderr(), "go on? [y/N] ").and_then(|()| io::stdin().read_line(&mut answer));
    asked.map_err(Error::at(Path::new("the terminal")))?;
    Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
}
