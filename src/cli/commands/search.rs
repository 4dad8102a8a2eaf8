//! This module implements `plyscan search`, which lists or counts the games that match a query, or explains the
//! search's stages.
//!
//! A table on a terminal is by default limited to a screenful of rows, and has fewer columns if the terminal is narrow.
//! A file or a pipe is not limited in this way. When nothing matches, the command says why.

use std::sync::Arc;
use std::time::Instant;

use arrow::array::{ArrayRef, AsArray, Int64Array, RecordBatch, StringArray};
use plyscan_engine::chess::Keyword;
use plyscan_store::output::{Destination, Format, counted, thousands, wrapped};
use plyscan_store::scan::ResultSet;

use crate::cli::args::options::{Global, LibraryFlag, MemoryFlag, Remote, Source, warn_of_names};
use crate::cli::args::output::{GameOutput, Output};
use crate::cli::error::CommandError;
use crate::cli::terminal::say;
use crate::request::RequestError;
use crate::{Corpus, Matches, Order, Result, SearchRequest};

/// The number of rows that a terminal shows by default.
pub const SCREENFUL: usize = 20;
/// The least width of a terminal, in characters, that gets all default columns. On a narrower one, they would crowd out
/// the columns of the match.
const WIDE_SCREEN: usize = 160;
/// The default columns on a narrow terminal.
const FEW_COLUMNS: [&str; 11] = [
    "game_id",
    "white",
    "black",
    "result",
    "year",
    "line",
    "ply",
    "san",
    "sort_value",
    "distance",
    "reversed",
];
/// The ids of the flags that list no rows, and so conflict with the flags that shape a listing.
const NOT_LISTING: [&str; 2] = ["count", "explain"];
/// The width, in characters, at which `--explain` wraps an expression in a table.
const EXPRESSION_WIDTH: usize = 60;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: Source,
    /// For example 'gm and InPhase(passed_pawn(white), endgame)'; `plyscan predicates` lists the names
    #[arg(required_unless_present_any = ["sort", "sample", "limit", "count"])]
    query: Option<String>,
    /// Search the variations too, as with AnyLine(...) around the query
    #[arg(long)]
    variations: bool,
    /// Sort by columns, as in '-date,white' (- for descending); or by a number, the greatest first, as in 'Longest(queens_off)'
    #[arg(long, value_name = "ORDER", allow_hyphen_values = true, conflicts_with_all = NOT_LISTING)]
    sort: Option<String>,
    /// The columns, with commas between them: any of games, any of nodes at the match, and fen
    #[arg(long, value_delimiter = ',', value_name = "NAMES", conflicts_with_all = NOT_LISTING)]
    columns: Option<Vec<String>>,
    /// List each ply that matches, and not only a game's first
    #[arg(long, conflicts_with_all = NOT_LISTING)]
    every_ply: bool,
    /// List each position once
    #[arg(long, conflicts_with_all = NOT_LISTING)]
    distinct: bool,
    /// List so many rows, drawn at random
    #[arg(long, value_name = "N", conflicts_with_all = NOT_LISTING)]
    sample: Option<usize>,
    /// The same seed draws the same sample
    #[arg(long, value_name = "N", default_value_t = 0, requires = "sample")]
    seed: u64,
    /// Print just the number of games
    #[arg(long)]
    count: bool,
    /// Show the stages of the search, and how many games pass each
    #[arg(long, conflicts_with = "cluster")]
    explain: bool,
    /// List at most this many rows [default: 20 in a terminal's table, else all]
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    #[command(flatten)]
    output: GameOutput,
    #[command(flatten)]
    remote: Remote,
    #[command(flatten)]
    library: LibraryFlag,
    #[command(flatten)]
    memory: MemoryFlag,
}

impl Args {
    #[cfg_attr(not(feature = "cluster"), allow(unused_variables))]
    pub fn run(self, global: &Global) -> Result<()> {
        let (output, library) = (self.output.resolve(), self.library.read()?);
        let screenful = (output.is_on_screen() && self.sample.is_none()).then_some(SCREENFUL);
        let request = SearchRequest {
            query: self.library.filter(&self.query)?.unwrap_or_default(),
            variations: self.variations,
            sort: self.sort.as_ref().map(|text| Order::parse(text, library)).transpose()?.unwrap_or_default(),
            columns: self.columns.clone(),
            every_ply: self.every_ply,
            distinct: self.distinct,
            sample: self.sample,
            seed: self.seed,
            limit: self.limit.or(screenful),
            memory_limit: self.memory.limit,
        };
        let search = Search { corpus: self.source.open()?, request, output };
        let Search { corpus, request, .. } = &search;
        match &self.remote.cluster {
            None if self.explain => search.explain(),
            None if self.count => search.print_count(request.count(corpus)?),
            None => search.list(request.run(corpus)?, || request.count(corpus)),
            // The cluster finds the ids of the games, and this machine lists them.
            #[cfg(feature = "cluster")]
            Some(url) => {
                let options = global.session_options(&self.library, &self.memory)?;
                let session = global.session(corpus, &options, Some(url))?;
                let query = request.whole_query();
                if self.count {
                    return search.print_count(session.count(&query.game_text())?);
                }
                let ids = session.game_ids(&query.game_text())?;
                let (count, scan) = (ids.len() as u64, plyscan_store::scan::Scan::from_ids(corpus, ids)?);
                search.list(request.list(Matches::new(scan, &query))?, || Ok(count))
            }
            #[cfg(not(feature = "cluster"))]
            Some(_) => Err(CommandError::NoCluster.into()),
        }
    }
}

/// A search, with the output to which its result is printed.
struct Search {
    corpus: Corpus,
    request: SearchRequest,
    output: Output,
}

impl Search {
    fn print_count(&self, games: u64) -> Result<()> {
        let format = self.output.format();
        if format.is_binary() {
            let count: ArrayRef = Arc::new(Int64Array::from(vec![games as i64]));
            self.output.write_batch(RecordBatch::try_from_iter([("games", count)])?)?;
        } else if format.is_of_games() && self.output.output.is_some() {
            return Err(CommandError::CountAsGames(format.name()).into());
        } else {
            self.output.put(&format!("{games}\n"))?;
        }
        if games == 0 {
            say(self.corpus.explain_empty(&self.request.whole_query())?);
        }
        warn_of_names(&self.corpus, Some(&self.request.query))
    }

    /// Writes the matches and, for a terminal's table or a file, says how many games match. `count` counts those games,
    /// and is called only if the listing does not already tell their number.
    fn list(&self, matches: Matches, count: impl Fn() -> Result<u64>) -> Result<()> {
        let Search { corpus, request, output } = self;
        let listed = write_matches(matches, request.columns.is_some(), output)?;
        let is_by_game = !request.every_ply && !request.distinct && request.sample.is_none();
        if output.is_on_screen() || output.output.is_some() {
            let is_whole = is_by_game && request.limit.is_none_or(|limit| listed < limit as u64);
            let all = if is_whole { listed } else { count()? };
            let rest = match is_by_game {
                true if all > listed => format!("; the first {} are listed (--limit N)", thousands(listed)),
                true => String::new(),
                false => format!("; {} listed", counted(listed, "row")),
            };
            say(format!("{} of {} match{rest}", thousands(all), counted(corpus.games(), "game")));
        }
        if listed == 0 && request.limit != Some(0) && request.sample != Some(0) {
            say(corpus.explain_empty(&request.whole_query())?);
        }
        warn_of_names(corpus, Some(&request.query))
    }

    fn explain(&self) -> Result<()> {
        let started = Instant::now();
        let (schema, mut columns, _) = self.request.explain(&self.corpus)?.into_parts();
        let elapsed = started.elapsed();
        if self.output.format() == Format::Table {
            let expressions = &mut columns[schema.index_of("expression")?];
            let texts =
                expressions.as_string::<i32>().iter().map(|text| Some(wrapped(text?, EXPRESSION_WIDTH)));
            *expressions = Arc::new(texts.collect::<StringArray>());
        }
        self.output.write_batch(RecordBatch::try_new(schema, columns)?)?;
        say(format!("searched in {:.1} ms", 1000.0 * elapsed.as_secs_f64()));
        Ok(())
    }
}

/// Writes the rows of a search, and returns their number. `has_own_columns` says whether the user has chosen the columns.
pub fn write_matches(matches: Matches, has_own_columns: bool, output: &Output) -> Result<u64> {
    if has_own_columns && output.format().is_of_games() {
        return Err(RequestError::ColumnsOfGames(output.format().name()).into());
    }
    output.write(if has_own_columns { matches.into() } else { fitted(matches.into(), output)? })
}

/// Keeps fewer of a search's default columns if the output is a table on a narrow terminal. Other rows stay as they are.
pub fn fitted(rows: ResultSet, output: &Output) -> Result<ResultSet> {
    let is_narrow =
        output.is_on_screen() && Destination::screen_width().is_some_and(|width| width < WIDE_SCREEN);
    if is_narrow && rows.search.is_some() { rows.with_only(&FEW_COLUMNS) } else { Ok(rows) }
}
