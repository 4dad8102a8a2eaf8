//! Implements `plyscan search`, which lists or counts the games that match a query, or explains the search's stages.
//!
//! A table on a terminal is by default limited to a screenful of rows, and has fewer columns if the terminal is narrow.
//! A file or a pipe is not limited in this way. When nothing matches, the command says why.

use std::sync::Arc;
use std::time::Instant;

use arrow::array::{ArrayRef, Int64Array, RecordBatch, StringArray};
use plyscan_engine::chess::Keyword;
use plyscan_engine::language::{Expr, Query};
use plyscan_store::corpus::Corpus;
use plyscan_store::output::{Destination, Format, thousands, wrapped};
use plyscan_store::scan::{Matches, Order, Scan, Stages};

use crate::Result;
use crate::cli::args::options::{Global, Remote, Source};
use crate::cli::args::output::Output;
use crate::cli::error::CommandError;
use crate::cli::terminal::messages::{counted, say};

/// The number of rows that a terminal shows by default.
pub const SCREENFUL: usize = 20;
/// The least width of a terminal, in characters, that gets all default columns. On a narrower one, they would crowd out
/// the columns of the match.
const WIDE_SCREEN: usize = 160;
/// The default columns on a narrow terminal.
const FEW_COLUMNS: [&str; 7] = ["game_id", "white", "black", "result", "year", "ply", "san"];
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
    /// Sort by columns, as in '-date,white' (- for descending); or by a number, the greatest first, as in 'Longest(queens_off)'
    #[arg(long, value_name = "ORDER", allow_hyphen_values = true, conflicts_with_all = NOT_LISTING)]
    sort: Option<String>,
    /// The columns, with commas between them: any of games, any of plies at the match, and fen
    #[arg(long, value_delimiter = ',', value_name = "NAMES", conflicts_with_all = NOT_LISTING)]
    columns: Vec<String>,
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
    output: Output,
    #[command(flatten)]
    remote: Remote,
}

impl Args {
    pub fn run(self, global: &Global) -> Result<()> {
        let query = global.query(self.query())?;
        let order = self.sort.as_deref().map(|text| Order::parse(text, global.library()?)).transpose()?;
        let corpus = self.source.open()?;
        if self.explain {
            return self.explain(&corpus, &query);
        }
        if let Some(url) = &self.remote.cluster {
            return self.run_on_cluster(&corpus, (&query, order), url, global);
        }
        if self.count {
            return self.print_count(&corpus, &query, corpus.count(&query)?);
        }
        self.list(&query, self.apply_flags(corpus.search(&query), order, global)?, || corpus.count(&query))
    }

    /// Applies the flags that order, sample and select the rows and columns of `matches`.
    fn apply_flags(&self, matches: Matches, order: Option<Order>, global: &Global) -> Result<Matches> {
        let mut matches = matches.ordered_by(order.unwrap_or_default()).memory_limit(global.memory_limit);
        if self.every_ply {
            matches = matches.at_every_ply();
        }
        if self.distinct {
            matches = matches.distinct();
        }
        if let Some(rows) = self.sample {
            matches = matches.sample(rows, self.seed);
        }
        match (&self.columns[..], self.output.format()) {
            ([], _) => fitted(matches, &self.output),
            (_, format) if format.is_of_games() => Err(CommandError::ColumnsOfGames(format.name()).into()),
            (names, _) => matches.with_columns(names),
        }
    }

    fn query(&self) -> &str {
        self.query.as_deref().unwrap_or("1 = 1")
    }

    /// Runs the search on the cluster at `url`. The cluster finds the ids of the games, and this machine lists them.
    #[cfg(feature = "cluster")]
    fn run_on_cluster(
        &self,
        corpus: &Corpus,
        (query, order): (&Query, Option<Order>),
        url: &str,
        global: &Global,
    ) -> Result<()> {
        let session = global.session(corpus, Some(url))?;
        if self.count {
            return self.print_count(corpus, query, session.count(self.query())?);
        }
        let ids = session.game_ids(self.query())?;
        let count = ids.len() as u64;
        self.list(
            query,
            self.apply_flags(Matches::new(Scan::of_ids(corpus, ids)?, query), order, global)?,
            || Ok(count),
        )
    }

    #[cfg(not(feature = "cluster"))]
    fn run_on_cluster(&self, _: &Corpus, _: (&Query, Option<Order>), _: &str, _: &Global) -> Result<()> {
        Err(CommandError::NoCluster.into())
    }

    fn print_count(&self, corpus: &Corpus, query: &Query, games: u64) -> Result<()> {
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
            say(corpus.explain_empty(query)?);
        }
        Ok(())
    }

    /// Writes the matches and, for a terminal's table or a file, says how many games match. `count` counts those games,
    /// and is called only if the listing does not already tell their number.
    fn list(&self, query: &Query, matches: Matches, count: impl Fn() -> Result<u64>) -> Result<()> {
        let (corpus, on_screen) = (matches.corpus().clone(), self.output.is_on_screen());
        let limit =
            self.limit.unwrap_or(if on_screen && self.sample.is_none() { SCREENFUL } else { usize::MAX });
        let listed = self.output.write_matches(matches.limit(limit))?;
        let is_by_game = !self.every_ply && !self.distinct && self.sample.is_none();
        if on_screen || self.output.output.is_some() {
            let all = if is_by_game && listed < limit as u64 { listed } else { count()? };
            let rest = match is_by_game {
                true if all > listed => format!("; the first {} are listed (--limit N)", thousands(listed)),
                true => String::new(),
                false => format!("; {} listed", counted(listed, "row")),
            };
            say(format!("{} of {} match{rest}", thousands(all), counted(corpus.games(), "game")));
        }
        if listed == 0 && limit > 0 && self.sample != Some(0) {
            say(corpus.explain_empty(query)?);
        }
        Ok(())
    }

    fn explain(&self, corpus: &Corpus, query: &Query) -> Result<()> {
        let started = Instant::now();
        let scan = Scan::of_games(corpus, query.of_games());
        let metrics = scan.count()?;
        let elapsed = started.elapsed();
        let Stages { headers, skip_index, kernel } = scan.plan().stages();
        let decided = |expr: &Expr| match (expr, self.output.format()) {
            (Expr::Constant(true), _) => None,
            (_, Format::Table) => Some(wrapped(&expr.to_string(), EXPRESSION_WIDTH)),
            _ => Some(expr.to_string()),
        };
        let expressions = [None, decided(scan.plan().of_headers()), None, decided(scan.plan().of_moves())];
        let replay = kernel.map(|kernel| {
            format!(
                "{} in {}: {kernel}",
                counted(metrics.positions, "position"),
                counted(metrics.replayed, "game")
            )
        });
        let stages = ["corpus", "1 headers", "2 skip index", "3 replay"];
        let games = [corpus.games(), metrics.after_headers, metrics.after_index, metrics.matched];
        let columns: [(&str, ArrayRef); 4] = [
            ("stage", Arc::new(StringArray::from_iter_values(stages))),
            ("games", Arc::new(Int64Array::from_iter_values(games.map(|games| games as i64)))),
            ("test", Arc::new(StringArray::from_iter([None, headers, skip_index, replay]))),
            ("expression", Arc::new(StringArray::from_iter(expressions))),
        ];
        self.output.write_batch(RecordBatch::try_from_iter(columns)?)?;
        say(format!("searched in {:.1} ms", 1000.0 * elapsed.as_secs_f64()));
        Ok(())
    }
}

/// Selects fewer columns if the output is a table on a narrow terminal, and otherwise returns `matches` unchanged.
pub fn fitted(matches: Matches, output: &Output) -> Result<Matches> {
    if !output.is_on_screen() || Destination::screen_width().is_none_or(|width| width >= WIDE_SCREEN) {
        return Ok(matches);
    }
    let sort_value = matches.schema().column_with_name("sort_value").map(|_| "sort_value");
    matches.with_columns(&FEW_COLUMNS.into_iter().chain(sort_value).collect::<Vec<_>>())
}
