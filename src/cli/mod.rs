//! The command line: one file a command.

mod cluster;
mod compile;
mod explore;
mod export;
mod graph;
mod heatmap;
mod info;
mod join;
mod king_attack;
mod options;
mod paradox;
mod power;
mod predicates;
mod progress;
mod search;
mod shell;
mod show;
mod sql;
mod verify;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use self::options::Global;
use crate::report::{Destination, printable};
use crate::{Error, Result};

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
  plyscan search corpus 'master and InPhase(passed_pawn(white), endgame)'
  plyscan sql corpus \"SELECT eco, count(*) FROM search('queens_off') GROUP BY eco\"";

#[derive(Subcommand)]
enum Command {
    /// Compile PGN into a corpus
    Compile(compile::Args),
    /// Find the games that match a query
    Search(search::Args),
    /// Run SQL, or open a shell
    Sql(sql::Args),
    /// Write games or plies to a file
    Export(export::Args),
    /// List the moves played in a position, with their results
    Explore(explore::Args),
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
    /// Start a server of a cluster
    Cluster(cluster::Args),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

pub fn main() -> ExitCode {
    let Cli { command, global } = Cli::parse();
    match global.start_threads().and_then(|()| run(command, &global)) {
        Ok(()) => ExitCode::SUCCESS,
        // The reader has had all that it wanted.
        Err(Error::Io { source, .. }) if source.kind() == io::ErrorKind::BrokenPipe => ExitCode::SUCCESS,
        Err(error) => {
            say(format!("error: {error}"));
            ExitCode::FAILURE
        }
    }
}

fn run(command: Command, global: &Global) -> Result<()> {
    match command {
        Command::Compile(args) => args.run(),
        Command::Search(args) => args.run(global),
        Command::Sql(args) => args.run(global),
        Command::Export(args) => args.run(global),
        Command::Explore(args) => args.run(global),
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
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "plyscan", &mut script);
            Destination::put(None, &String::from_utf8_lossy(&script))
        }
    }
}

/// A line on standard error, which may be closed.
fn say(line: impl AsRef<str>) {
    let _ = writeln!(io::stderr(), "{}", printable(line.as_ref()));
}

/// `1 game`, `2,000 games`.
fn counted(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", crate::report::thousands(number), if number == 1 { "" } else { "s" })
}
