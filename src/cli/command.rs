//! This module defines the subcommands, and holds the entry point that the binary and the Python package share.
//!
//! [`main`] parses the command line, checks that no output would overwrite an input, runs the subcommand, and turns its
//! result into an exit status.

use std::ffi::OsString;
use std::io;
use std::path::Path;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use plyscan_engine::cpu::VectorLevel;
use plyscan_engine::measures::paradox::{MAX_DEPTH, MAX_NODES, MAX_TREE_NODES};
use plyscan_store::corpus::MANIFEST_FILE;
use plyscan_store::ctrl_c;
use plyscan_store::output::{Destination, counted, spinner};
use plyscan_store::parallel::no_thread;

use super::args::files;
use super::args::options::{CorpusArgs, Global, Source};
use super::commands::preparation::{novelties, plans, prepare, similar};
use super::commands::upkeep::{analyse, attach, edit, index, rejects};
use super::commands::{
    cluster, compile, explore, graph, heatmap, info, measures, players, predicates, puzzles, repertoire,
    report, search, show,
};
#[cfg(feature = "sql")]
use super::commands::{export, serve, sql};
use super::terminal::say;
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
    #[command(after_help = examples(&[
        "compile games.pgn.zst -o corpus",
        "compile more.pgn -o corpus --append --dedupe",
    ]))]
    Compile(compile::Args),
    /// Find the games that match a query
    #[command(after_help = examples(&[
        "search corpus 'player(Carlsen, white) and year >= 2020 and queen_sacrifice' --sort -date",
        "search corpus back_rank_mate --sample 12 --task 'Find the mate.' -o worksheet.html",
    ]))]
    Search(search::Args),
    /// Explore and search the games on a board in your browser
    #[cfg(feature = "sql")]
    #[command(after_help = examples(&["serve corpus", "serve games.pgn --port 9002 --no-open"]))]
    Serve(serve::Args),
    /// Run SQL, or open a shell
    #[cfg(feature = "sql")]
    #[command(after_help = examples(&["sql corpus 'SELECT eco, count(*) FROM games GROUP BY eco' -o eco.csv"]))]
    Sql(sql::Args),
    /// Write games, plies or moves to a file
    #[cfg(feature = "sql")]
    #[command(after_help = examples(&["export corpus plies --where queens_off -o plies.parquet"]))]
    Export(export::Args),
    #[cfg(not(feature = "sql"))]
    #[command(name = "sql", aliases = ["export", "serve"], hide = true)]
    WithoutSql {
        #[arg(allow_hyphen_values = true)]
        arguments: Vec<OsString>,
    },
    /// List the moves played in a position, with their results
    #[command(after_help = examples(&["explore corpus '1.e4 c5' --depth 4 --where 'white_elo > 2600'"]))]
    Explore(explore::Args),
    /// Check games against a repertoire, or find its gaps
    #[command(after_help = examples(&[
        "repertoire check corpus white.pgn --side white --player 'Magnus Carlsen'",
        "repertoire gaps corpus white.pgn --side white --where 'year >= 2015'",
    ]))]
    Repertoire(repertoire::Args),
    /// Find the games that come nearest to a position
    #[command(after_help = examples(&["similar corpus '1.d4 d5 2.c4 e6 3.Nc3 Nf6 4.cxd5 exd5' --where 'year >= 2015'"]))]
    Similar(similar::Args),
    /// Rank the pawn breaks, routes and exchanges that follow a structure or a position
    #[command(after_help = examples(&["plans corpus 'carlsbad(white)' -o carlsbad.html"]))]
    Plans(plans::Args),
    /// Rank the lines that an opponent is likely to enter and does worst in
    #[command(after_help = examples(&["prepare corpus --against 'Magnus Carlsen' --as white -o lines.pgn"]))]
    Prepare(prepare::Args),
    /// List the new moves in a line
    #[command(after_help = examples(&["novelties corpus '1.e4 e6 2.d4 d5 3.e5' --since 2024"]))]
    Novelties(novelties::Args),
    /// List the players, or the spellings of one name
    #[command(after_help = examples(&["players corpus Carlsen", "players corpus --suggest -o merges.csv"]))]
    Players(players::Args),
    /// Write a report on a player or an opening
    #[command(after_help = examples(&[
        "report corpus --player 'Magnus Carlsen' -o carlsen.html",
        "report corpus --moves '1.e4 c5' -o sicilian.html",
    ]))]
    Report(report::Args),
    /// Have an engine evaluate games, and store what it finds
    #[command(visible_alias = "analyze", after_help = examples(&["analyse corpus --where 'player(Carlsen) and year >= 2024'"]))]
    Analyse(analyse::Args),
    /// Have an engine find the positions that have one winning move
    #[command(after_help = examples(&[
        "puzzles corpus fork --sample 12 -o forks.html",
        "puzzles corpus --player 'Magnus Carlsen' -o missed.pgn",
    ]))]
    Puzzles(puzzles::Args),
    /// Show where pieces stand
    #[command(after_help = examples(&["heatmap corpus N --where carlsbad --svg knights.svg"]))]
    Heatmap(heatmap::Args),
    /// Draw a position of a game
    #[command(after_help = examples(&["show corpus 0 40 --flip -o position.svg"]))]
    Show(show::Args),
    /// Log and draw the Power of Position of games
    #[command(after_help = examples(&["power corpus 0 -o game.jsonl --svg game.svg --ply 30"]))]
    Power(measures::Power),
    /// Export games as a knowledge graph
    #[command(after_help = examples(&["graph corpus --where 'max_ply(50)' -o graph"]))]
    Graph(graph::Args),
    /// Run the study of the king-attack encoder
    #[command(after_help = examples(&["king-attack corpus"]))]
    KingAttack(measures::KingAttack),
    /// Search a position with the Paradox evaluation
    #[command(after_help = format!(
        "Limits: {MAX_DEPTH} plies, and {MAX_NODES} positions ({MAX_TREE_NODES} with --tree).\n\n{}",
        examples(&["paradox '6k1/5ppp/8/8/8/8/8/R3K3 w Q - 0 1' --depth 2"])
    ))]
    Paradox(measures::Paradox),
    /// Describe the predicates of the query language
    #[command(after_help = examples(&["predicates fork"]))]
    Predicates(predicates::Args),
    /// Say what a corpus holds
    #[command(after_help = examples(&["info corpus"]))]
    Info(info::Args),
    /// Check a corpus against its checksums and against itself
    #[command(after_help = examples(&["verify corpus"]))]
    Verify(Source),
    /// Join corpora into one, without their PGN
    #[command(after_help = examples(&["join january february -o year"]))]
    Join(edit::Join),
    /// Make a corpus of the games that match a query
    #[command(after_help = examples(&["subset corpus --where 'max_ply(50)' -o miniatures"]))]
    Subset(edit::Subset),
    /// Remove the games that match a query, or duplicates
    #[command(after_help = examples(&["remove corpus --where 'max_ply(0)'"]))]
    Remove(edit::Remove),
    /// Change tags of the games that match a query
    #[command(after_help = examples(&[
        "edit corpus --where 'tag(Event, \"Wch*\")' --set 'Event=World Championship'",
    ]))]
    Edit(edit::Edit),
    /// Give a player another name
    #[command(after_help = examples(&["rename corpus 'Carlsen,M' 'Carlsen, Magnus'"]))]
    Rename(edit::Rename),
    /// Write the games that were refused as PGN, or clear them
    #[command(after_help = examples(&["rejects corpus --clear -o mend.pgn"]))]
    Rejects(rejects::Args),
    /// Add columns of your own to the table plies
    #[command(after_help = examples(&["attach corpus model.parquet", "attach corpus --drop surprise"]))]
    Attach(attach::Args),
    /// Store the answer of a condition, so that searches for it need no replay
    #[command(after_help = examples(&["index corpus --themes", "index corpus 'Count(passed_pawn(white)) > 10'"]))]
    Index(index::Args),
    /// Merge the small segments that appends leave
    #[command(after_help = examples(&["compact corpus"]))]
    Compact(CorpusArgs),
    /// Rewrite a corpus of an earlier release in the present format
    #[command(after_help = examples(&["upgrade corpus"]))]
    Upgrade(CorpusArgs),
    /// Start a server of a cluster
    #[command(after_help = format!(
        "Ballista has no authentication: whoever can reach a server can read and write its user's files.\n\n{}",
        examples(&["cluster executor --scheduler df://localhost:50050"])
    ))]
    Cluster(cluster::Args),
    /// Print a completion script for a shell
    #[command(after_help = examples(&["completions bash"]))]
    Completions { shell: clap_complete::Shell },
}

/// Formats the end of a subcommand's help. Each line is a command without the leading `plyscan`.
fn examples(lines: &[&str]) -> String {
    let heading = if lines.len() > 1 { "Examples" } else { "Example" };
    format!("{heading}:\n  plyscan {}", lines.join("\n  plyscan "))
}

/// Runs a command line, whose first word is the program's name, and returns the exit status.
///
/// `launcher` is the command that starts another plyscan. It is empty if the running program is plyscan itself.
pub fn main(arguments: Vec<OsString>, launcher: Vec<OsString>) -> u8 {
    let has_expanded_pattern = has_corpora_in_a_row(&arguments);
    let thread = std::thread::Builder::new().name("plyscan".into()).stack_size(STACK_BYTES);
    let result = match thread.spawn(|| parse_and_run(arguments, launcher)) {
        Ok(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
        Err(error) => Err(no_thread(error)),
    };
    let status = match result {
        Ok(status) => status,
        // A closed pipe is no failure: the reader, such as `head`, has all the output that it wants.
        Err(Error::Io { source, .. }) if source.kind() == io::ErrorKind::BrokenPipe => 0,
        Err(error) => {
            say(format!("error: {error}"));
            1
        }
    };
    if status != 0 && has_expanded_pattern {
        say("to read several corpora as one, give their folder, or a pattern in quotes such as 'months/*'");
    }
    status
}

/// Returns whether a command that takes one corpus is given several, as happens when the shell expands a pattern.
fn has_corpora_in_a_row(arguments: &[OsString]) -> bool {
    let is_corpus = |argument: &OsString| Path::new(argument).join(MANIFEST_FILE).is_file();
    let takes_several = arguments.iter().any(|argument| argument == "join" || argument == "compile");
    !takes_several && arguments.windows(2).any(|pair| pair.iter().all(is_corpus))
}

fn parse_and_run(arguments: Vec<OsString>, launcher: Vec<OsString>) -> Result<u8> {
    let parsed = Cli::command()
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
        // A command such as `repertoire` has its arguments in a subcommand of its own.
        let arguments = arguments.subcommand().map_or(arguments, |(_, inner)| inner);
        global.protected = files::check(arguments)?;
    }
    global.arguments = arguments;
    global.launcher = launcher;
    VectorLevel::check_environment()?;
    global.start_threads()?;
    ctrl_c::wait_for_commits();
    spinner::start();
    let outcome = run(command, &global);
    spinner::stop();
    if matches!(outcome, Err(Error::Cancelled)) && ctrl_c::asks_to_stop() {
        return Ok(ctrl_c::INTERRUPTED);
    }
    outcome?;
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
        Command::Explore(args) => args.run(),
        Command::Repertoire(args) => args.run(),
        Command::Similar(args) => args.run(),
        Command::Plans(args) => args.run(),
        Command::Prepare(args) => args.run(),
        Command::Novelties(args) => args.run(),
        Command::Players(args) => args.run(),
        Command::Report(args) => args.run(),
        Command::Analyse(args) => args.run(),
        Command::Puzzles(args) => args.run(),
        Command::Heatmap(args) => args.run(),
        Command::Show(args) => args.run(),
        Command::Power(args) => args.run(),
        Command::Graph(args) => args.run(),
        Command::KingAttack(args) => args.run(),
        Command::Paradox(args) => args.run(),
        Command::Predicates(args) => args.run(),
        Command::Info(args) => args.run(),
        Command::Verify(source) => verify(&source),
        Command::Cluster(args) => args.run(),
        Command::Join(args) => args.run(),
        Command::Subset(args) => args.run(),
        Command::Remove(args) => args.run(),
        Command::Edit(args) => args.run(),
        Command::Rename(args) => args.run(),
        Command::Rejects(args) => args.run(),
        Command::Attach(args) => args.run(),
        Command::Index(args) => args.run(),
        Command::Compact(corpus) => edit::compact(&corpus),
        Command::Upgrade(corpus) => edit::upgrade(&corpus),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "plyscan", &mut script);
            Destination::put(None, &String::from_utf8_lossy(&script))
        }
    }
}

fn verify(source: &Source) -> Result<()> {
    let corpus = source.open()?;
    corpus.verify()?;
    let (games, half_moves) = (counted(corpus.games(), "game"), counted(corpus.half_moves(), "half-move"));
    Destination::put(None, &format!("ok: {games} and {half_moves}\n"))
}
