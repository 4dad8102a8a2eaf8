//! Defines the subcommands, and holds the entry point that the binary and the Python package share.
//!
//! [`main`] parses the command line, checks that no output would overwrite an input, runs the subcommand, and turns its
//! result into an exit status.

use std::ffi::OsString;
use std::io;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use plyscan_engine::cpu::VectorLevel;
use plyscan_store::ctrl_c;
use plyscan_store::output::Destination;
use plyscan_store::parallel::no_thread;

use super::args::confirm::CorpusArgs;
use super::args::files;
use super::args::options::Global;
use super::commands::{
    cluster, compile, edit, explore, heatmap, info, join, players, predicates, rejects, report, search, show,
    verify,
};
#[cfg(feature = "sql")]
use super::commands::{export, serve, sql};
use super::measures::{graph, king_attack, paradox, power};
use super::terminal::help;
use super::terminal::messages::say;
use crate::{Error, Result};

/// The stack size of the thread that runs the command, which equals that of a main thread on Linux. Windows gives a
/// main thread 1 MB, which is too little for deeply nested SQL.
const STACK_BYTES: usize = 8 << 20;

/// A columnar query engine for chess games.
#[derive(Parser)]
#[command(name = "plyscan", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    global: Global,
}

const EXAMPLES: &str = "\
Examples:
  plyscan compile games.pgn.zst -o corpus
  plyscan serve corpus
  plyscan search corpus 'master and InPhase(passed_pawn(white), endgame)'
  plyscan sql corpus \"SELECT eco, count(*) FROM search('queens_off') GROUP BY eco\"";

#[derive(Subcommand)]
enum Command {
    /// Compile games into a corpus
    Compile(compile::Args),
    /// Find the games that match a query
    Search(search::Args),
    /// Explore and search the games on a board in your browser
    #[cfg(feature = "sql")]
    Serve(serve::Args),
    /// Run SQL, or open a shell
    #[cfg(feature = "sql")]
    Sql(sql::Args),
    /// Write games or plies to a file
    #[cfg(feature = "sql")]
    Export(export::Args),
    #[cfg(not(feature = "sql"))]
    #[command(name = "sql", aliases = ["export", "serve"], hide = true)]
    WithoutSql {
        #[arg(allow_hyphen_values = true)]
        arguments: Vec<OsString>,
    },
    /// List the moves played in a position, with their results
    Explore(explore::Args),
    /// List the players, or the spellings of one name
    Players(players::Args),
    /// Write a report on a player or an opening
    Report(report::Args),
    /// Show where pieces stand
    Heatmap(heatmap::Args),
    /// Draw a position of a game
    Show(show::Args),
    /// Log and draw the Power of Position of games
    Power(power::Args),
    /// Export games as a knowledge graph
    Graph(graph::Args),
    /// Run the study of the king-attack encoder
    KingAttack(king_attack::Args),
    /// Search a position with the Paradox evaluation
    Paradox(paradox::Args),
    /// Describe the predicates of the query language
    Predicates(predicates::Args),
    /// Say what a corpus holds
    Info(info::Args),
    /// Check a corpus against its checksums and against itself
    Verify(verify::Args),
    /// Join corpora into one, without their PGN
    Join(join::Args),
    /// Make a corpus of the games that match a query
    Subset(edit::Subset),
    /// Remove the games that match a query, or duplicates
    Remove(edit::Remove),
    /// Change tags of the games that match a query
    Edit(edit::Edit),
    /// Give a player another name
    Rename(edit::Rename),
    /// Write the games that were refused as PGN, or clear them
    Rejects(rejects::Args),
    /// Merge the small segments that appends leave
    Compact(CorpusArgs),
    /// Rewrite a corpus of an earlier release in the present format
    Upgrade(CorpusArgs),
    /// Start a server of a cluster
    Cluster(cluster::Args),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

/// Runs a command line, whose first word is the program's name, and returns the exit status.
///
/// `launcher` is the command that starts another plyscan. It is empty if the running program is plyscan itself.
pub fn main(arguments: Vec<OsString>, launcher: Vec<OsString>) -> u8 {
    let thread = std::thread::Builder::new().name("plyscan".into()).stack_size(STACK_BYTES);
    let result = match thread.spawn(|| parse_and_run(arguments, launcher)) {
        Ok(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
        Err(error) => Err(no_thread(error)),
    };
    match result {
        Ok(status) => status,
        // A closed pipe is no failure: the reader, such as `head`, has all the output that it wants.
        Err(Error::Io { source, .. }) if source.kind() == io::ErrorKind::BrokenPipe => 0,
        Err(error) => {
            say(format!("error: {error}"));
            1
        }
    }
}

fn parse_and_run(arguments: Vec<OsString>, launcher: Vec<OsString>) -> Result<u8> {
    let parsed = help::tailored(Cli::command(), &arguments)
        .try_get_matches_from(&arguments)
        .and_then(|matches| Ok((Cli::from_arg_matches(&matches)?, matches)));
    let (Cli { command, mut global }, matches) = match parsed {
        Ok(parsed) => parsed,
        // Clap also returns the help and the version as errors, with the exit code 0.
        Err(message) => {
            let _ = message.print();
            return Ok(message.exit_code() as u8);
        }
    };
    if let Some((_, arguments)) = matches.subcommand() {
        global.protected = files::check(arguments)?;
    }
    global.arguments = arguments;
    global.launcher = launcher;
    VectorLevel::check_environment()?;
    global.start_threads()?;
    ctrl_c::wait_for_commits();
    run(command, &global)?;
    if ctrl_c::came_late() {
        say("Ctrl-C came too late to stop the change, which has been made");
    }
    Ok(0)
}

fn run(command: Command, global: &Global) -> Result<()> {
    match command {
        Command::Compile(args) => args.run(),
        Command::Search(args) => args.run(global),
        #[cfg(feature = "sql")]
        Command::Serve(args) => args.run(global),
        #[cfg(feature = "sql")]
        Command::Sql(args) => args.run(global),
        #[cfg(feature = "sql")]
        Command::Export(args) => args.run(global),
        #[cfg(not(feature = "sql"))]
        Command::WithoutSql { .. } => Err(super::error::CommandError::NoSql.into()),
        Command::Explore(args) => args.run(global),
        Command::Players(args) => args.run(),
        Command::Report(args) => args.run(global),
        Command::Heatmap(args) => args.run(global),
        Command::Show(args) => args.run(),
        Command::Power(args) => args.run(global),
        Command::Graph(args) => args.run(global),
        Command::KingAttack(args) => args.run(),
        Command::Paradox(args) => args.run(),
        Command::Predicates(args) => args.run(global),
        Command::Info(args) => args.run(),
        Command::Verify(args) => args.run(),
        Command::Cluster(args) => args.run(global),
        Command::Join(args) => args.run(),
        Command::Subset(args) => args.run(global),
        Command::Remove(args) => args.run(global),
        Command::Edit(args) => args.run(global),
        Command::Rename(args) => args.run(),
        Command::Rejects(args) => args.run(),
        Command::Compact(corpus) => edit::compact(&corpus),
        Command::Upgrade(corpus) => edit::upgrade(&corpus),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "plyscan", &mut script);
            Destination::put(None, &String::from_utf8_lossy(&script))
        }
    }
}
