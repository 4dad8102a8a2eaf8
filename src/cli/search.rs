//! `plyscan search`

use std::io::IsTerminal;
use std::sync::Arc;
use std::time::Instant;

use arrow::array::{ArrayRef, Int64Array, RecordBatch, StringArray};

use super::options::{Global, Output, Remote, Source};
use super::{counted, say};
use crate::Result;
use crate::corpus::Corpus;
use crate::language::Query;
use crate::report::{Destination, Format, thousands};
use crate::scan::{Matches, Plan, ScanOptions};
use crate::sql::TableKind;

/// The rows that a terminal is shown unless more are asked for.
const SCREENFUL: usize = 20;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: Source,
    /// For example 'gm and InPhase(passed_pawn(white), endgame)'; `plyscan predicates` lists the names
    query: String,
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
        let query = global.query(&self.query)?;
        let corpus = self.source.open()?;
        let session =
            self.remote.cluster.is_some().then(|| self.remote.session(&corpus, global)).transpose()?;
        let count =
            || session.as_ref().map_or_else(|| corpus.count(&query), |session| session.count(&self.query));
        if self.explain {
            return self.explain(&corpus, &query);
        } else if self.count {
            return Destination::put(self.output.output.as_deref(), &format!("{}\n", count()?));
        }
        let mut matches = corpus.search(&query);
        if let Some(session) = &session {
            matches = matches.found_to_be(
                session.table(TableKind::Games, Some(&self.query), &["game_id".to_owned()])?.integers()?,
            );
        }
        self.list(&corpus, matches, count)
    }

    fn list(&self, corpus: &Corpus, matches: Matches, count: impl Fn() -> Result<u64>) -> Result<()> {
        let on_screen = self.output.output.is_none()
            && self.output.format() == Format::Table
            && std::io::stdout().is_terminal();
        let limit = self.limit.unwrap_or(if on_screen { SCREENFUL } else { usize::MAX });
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
        let plan = Plan::of_query(query, ScanOptions::default());
        let funnel = plan.count(corpus)?;
        let elapsed = started.elapsed();
        let [headers, index, replay] = plan.stages();
        let replay = replay.map(|kernel| {
            format!(
                "{} in {}: {kernel}",
                counted(funnel.positions, "position"),
                counted(funnel.replayed, "game")
            )
        });
        let stages = ["corpus", "1 headers", "2 skip index", "3 replay"];
        let games = [funnel.games, funnel.after_headers, funnel.after_index, funnel.matched];
        let columns: [(&str, ArrayRef); 3] = [
            ("stage", Arc::new(StringArray::from_iter_values(stages))),
            ("games", Arc::new(Int64Array::from_iter_values(games.map(|games| games as i64)))),
            ("test", Arc::new(StringArray::from_iter([None, headers, index, replay]))),
        ];
        self.output.write_batch(RecordBatch::try_from_iter(columns)?)?;
        say(format!("searched in {:.1} ms", 1000.0 * elapsed.as_secs_f64()));
        Ok(())
    }
}
