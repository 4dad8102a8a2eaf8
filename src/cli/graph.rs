//! `plyscan graph`

use std::path::PathBuf;
use std::sync::Arc;

use indicatif::DecimalBytes;

use super::options::{Global, Source};
use super::{counted, say};
use crate::analysis::graph::RELATIONS;
use crate::corpus::Corpus;
use crate::measures::power::Weights;
use crate::report::{graph_files, thousands};
use crate::scan::Plan;
use crate::{Error, Result};

/// A larger export needs `--yes`.
const HUGE_BYTES: u64 = 2_000_000_000;
/// The games from which the size is estimated.
const SAMPLED_GAMES: usize = 16;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: Source,
    /// Only the games that match this query
    #[arg(long = "where", value_name = "QUERY")]
    filter: Option<String>,
    /// A new or empty folder
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Write it even if it is larger than 2 GB
    #[arg(long)]
    yes: bool,
}

impl Args {
    pub fn run(self, global: &Global) -> Result<()> {
        let (corpus, folder) = (self.source.open()?, &self.output);
        if folder.read_dir().is_ok_and(|mut entries| entries.next().is_some()) {
            return Err(Error::Invalid(format!("{} is not empty; choose another folder", folder.display())));
        }
        let (plan, weights) = (global.plan(self.filter.as_deref())?, global.weights()?);
        let (games, rows, bytes) = estimate(&corpus, &plan, &weights)?;
        say(format!(
            "{}: about {} rows and {} of CSV",
            counted(games, "game"),
            thousands(rows),
            DecimalBytes(bytes)
        ));
        if bytes > HUGE_BYTES && !self.yes {
            return Err(Error::Invalid(
                "that is a huge export; narrow it with --where, or confirm it with --yes".to_owned(),
            ));
        }
        for path in ["nodes", "relationships"].map(|name| folder.join(name)) {
            std::fs::create_dir_all(&path).map_err(Error::at(&path))?;
        }
        let mut written = 0;
        for relation in &RELATIONS {
            written +=
                graph_files::write(relation, relation.batches(plan.clone().games(&corpus), weights), folder)?;
        }
        say(format!("wrote {} to {}", counted(written, "row"), folder.display()));
        Ok(())
    }
}

/// The games; and rows and bytes, from those of the first few, by their share of the positions.
fn estimate(corpus: &Corpus, plan: &Arc<Plan>, weights: &Weights) -> Result<(u64, u64, u64)> {
    let (mut games, mut positions) = (0, 0);
    for unit in corpus.units() {
        let (selected, scores) = (plan.select(&unit)?.0, unit.scores(false)?);
        games += selected.count() as u64;
        positions += selected.iter().map(|place| scores.positions(place)).sum::<usize>();
    }
    let sample = plan.clone().games(corpus).take(SAMPLED_GAMES).collect::<Result<Vec<_>>>()?;
    let scale = positions as f64
        / sample.iter().map(|(_, game)| game.score().positions()).sum::<usize>().max(1) as f64;
    let (mut rows, mut bytes) = (0.0, 0.0);
    for relation in &RELATIONS {
        let (batch, scale) =
            (relation.batch(&sample, weights)?, if relation.is_of_games() { scale } else { 1.0 });
        rows += scale * batch.num_rows() as f64;
        bytes += scale * graph_files::csv_bytes(relation, &batch)? as f64;
    }
    Ok((games, rows as u64, bytes as u64))
}
