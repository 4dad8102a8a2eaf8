//! `plyscan search`

use std::io::IsTerminal;
use std::sync::Arc;
use std::time::Instant;

use arrow::array::{ArrayRef, Int64Array, RecordBatch, StringArray};

use super::error::CommandError;
use super::messages::{counted, say};
use super::options::{Global, Remote, Source};
use super::output::Output;
use crate::Result;
use crate::corpus::Corpus;
use crate::language::{Expr, Query, Ranking};
use crate::report::{Format, thousands, wrapped};
use crate::scan::{Matches, Scan, Stages};

/// The rows that a terminal is shown unless more are asked for.
const SCREENFUL: usize = 20;
const EXPRESSION_WIDTH: usize = 60;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: Source,
    /// For example 'gm and InPhase(passed_pawn(white), endgame)'; `plyscan predicates` lists the names
    #[arg(required_unless_present = "sort")]
    query: Option<String>,
    /// List the games by a number, the greatest first, such as 'Longest(queens_off)' or '-FirstPly(checkmate)'
    #[arg(long, value_name = "NUMBER", allow_hyphen_values = true, conflicts_with_all = ["count", "explain"])]
    sort: Option<String>,
    /// Print just the number of games
    #[arg(long)]
    count: bool,
    /// Show the stages of the search, and how many games pass each
    #[arg(long, conflicts_with = "cluster")]
    explain: bool,
    /// List at most this many games [default: 20 in a terminal's table, else all]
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
        let library = global.library()?;
        let ranking = self.sort.as_deref().map(|number| Ranking::parse_with(number, library)).transpose()?;
        let corpus = self.source.open()?;
        if self.explain {
            return self.explain(&corpus, &query);
        }
        if let Some(url) = &self.remote.cluster {
            return self.run_on_cluster(&corpus, (&query, ranking), url, global);
        }
        if self.count {
            return self.print_count(corpus.count(&query)?);
        }
        self.list(&corpus, corpus.search(&query), ranking, || corpus.count(&query))
    }

    fn query(&self) -> &str {
        self.query.as_deref().unwrap_or("1 = 1")
    }

    /// The cluster finds the games, and this machine lists them.
    #[cfg(feature = "cluster")]
    fn run_on_cluster(
        &self,
        corpus: &Corpus,
        (query, ranking): (&Query, Option<Ranking>),
        url: &str,
        global: &Global,
    ) -> Result<()> {
        let session = global.session(corpus, Some(url))?;
        if self.count {
            return self.print_count(session.count(self.query())?);
        }
        let ids = session.game_ids(self.query())?;
        let count = ids.len() as u64;
        self.list(corpus, Matches::new(Scan::of_ids(corpus, ids), query), ranking, || Ok(count))
    }

    #[cfg(not(feature = "cluster"))]
    fn run_on_cluster(&self, _: &Corpus, _: (&Query, Option<Ranking>), _: &str, _: &Global) -> Result<()> {
        Err(CommandError::NoCluster.into())
    }

    fn print_count(&self, games: u64) -> Result<()> {
        if self.output.format().is_binary() {
            let count: ArrayRef = Arc::new(Int64Array::from(vec![games as i64]));
            return self.output.write_batch(RecordBatch::try_from_iter([("games", count)])?);
        } else if self.output.format() == Format::Pgn && self.output.output.is_some() {
            return Err(CommandError::CountAsPgn.into());
        }
        self.output.put(&format!("{games}\n"))
    }

    fn list(
        &self,
        corpus: &Corpus,
        mut matches: Matches,
        ranking: Option<Ranking>,
        count: impl Fn() -> Result<u64>,
    ) -> Result<()> {
        let on_screen = self.output.output.is_none()
            && self.output.format() == Format::Table
            && std::io::stdout().is_terminal();
        let limit = self.limit.unwrap_or(if on_screen { SCREENFUL } else { usize::MAX });
        if let Some(ranking) = &ranking {
            matches = matches.sorted_by(ranking);
        }
        let matches = matches.limit(limit);
        let listed = self.output.write_typed(&matches.schema(), matches, corpus)?;
        if on_screen || self.output.output.is_some() {
            let all = if listed < limit as u64 { listed } else { count()? };
            let rest = if all > listed {
                format!("; the first {} are listed (--limit N)", thousands(listed))
            } else {
                String::new()
            };
            say(format!("{} of {} match{rest}", thousands(all), counted(corpus.games(), "game")));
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
