//! This module implements `plyscan analyse`, which has an engine evaluate games and stores what it finds.

use std::time::Instant;

use indicatif::HumanDuration;
use plyscan_store::ctrl_c;
use plyscan_store::output::{counted, thousands};

use crate::cli::args::engine::EngineFlags;
use crate::cli::args::options::{CorpusArgs, LibraryFlag};
use crate::cli::terminal::{progress_bar, say, warn};
use crate::{AnalysisJob, AnalysisOptions, AnalysisPlan, Change, Corpus, Result};

#[derive(clap::Args)]
#[command(mut_arg("nodes", |nodes| nodes.help("The nodes to search in each position [default: 100000]")))]
pub struct Args {
    #[command(flatten)]
    corpus: CorpusArgs,
    /// Only the games that match this query
    #[arg(long = "where", value_name = "QUERY")]
    filter: Option<String>,
    #[command(flatten)]
    engine: EngineFlags,
    /// Use the engine's evaluations even where a game has its own, which stay stored
    #[arg(long)]
    replace: bool,
    /// Remove the engine's analysis of these games
    #[arg(long, conflicts_with_all = ["replace", "EngineFlags"])]
    drop: bool,
    #[command(flatten)]
    library: LibraryFlag,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let mut options = AnalysisOptions::default();
        options.filter = self.library.filter(&self.filter)?.unwrap_or_default();
        options.engine = self.engine.options();
        options.replace = self.replace;
        if self.drop {
            let change = Change::drop_analysis(&self.corpus.path, &options.filter)?;
            let what = format!("remove the analysis of {}", counted(change.games(), "game"));
            return self.corpus.confirmation.commit(change, &what);
        }
        ctrl_c::stop_in_good_order();
        let mut job = AnalysisJob::new(&self.corpus.path, &options)?;
        let plan = job.plan().clone();
        announce(&plan, self.replace);
        if plan.games + plan.done_before == 0 {
            say(Corpus::open(&self.corpus.path)?.explain_empty(&options.filter)?);
        }
        if plan.games == 0 {
            return job.run(|_| {});
        }
        // The analysis that would be replaced may have taken hours.
        if plan.redone > 0 {
            self.corpus.confirmation.ask()?;
        }
        let (started, bar) = (Instant::now(), progress_bar(plan.positions));
        let outcome = job.run(|positions| bar.set_position(positions));
        bar.finish_and_clear();
        let games = counted(plan.games, "game");
        say(match outcome {
            Ok(()) => format!("analysed {games} in {}", HumanDuration(started.elapsed())),
            Err(_) => format!(
                "{} of {games} are stored; the same command goes on from there",
                thousands(job.stored())
            ),
        });
        outcome
    }
}

fn announce(plan: &AnalysisPlan, replace: bool) {
    plan.warnings.iter().for_each(warn);
    let AnalysisPlan { engine, .. } = plan;
    if plan.done_before > 0 {
        say(format!("{engine} has already analysed {} as deeply", counted(plan.done_before, "game")));
    }
    if plan.switched > 0 {
        let whose = if replace { "the engine's" } else { "their own" };
        say(format!("this will use {whose} evaluations in {} from now on", counted(plan.switched, "game")));
    }
    if plan.redone > 0 {
        let games = counted(plan.redone, "game");
        let described = |(engine, nodes): &(String, u64)| format!("{engine} at {}", counted(*nodes, "node"));
        let earlier: Vec<String> = plan.replaced.iter().map(described).collect();
        say(format!("this will replace the earlier analysis of {games}, by {}", earlier.join(" or ")));
    }
    if plan.games > 0 {
        say(format!(
            "{engine} will search {} in each of {} of {}; that should take about {}",
            counted(plan.nodes, "node"),
            counted(plan.positions, "position"),
            counted(plan.games, "game"),
            HumanDuration(plan.expected_time),
        ));
    }
}
