//! This module implements `plyscan repertoire`, which holds games against an opening repertoire. `check` finds where each
//! game left it, and `gaps` finds the replies that it lacks.

use std::path::PathBuf;

use arrow::array::RecordBatch;
use plyscan_store::output::{Destination, Format, counted, thousands};
use plyscan_store::scan::ResultSet;

use super::search::SCREENFUL;
use crate::cli::args::options::{LibraryFlag, Source, warn_of_names};
use crate::cli::args::output::{GameOutput, Output};
use crate::cli::terminal::say;
use crate::{Corpus, Repertoire, RepertoireOptions, Result};

/// The number of lapses, and of positions with several moves, that a summary lists by default.
const LISTED_IN_SUMMARY: usize = 10;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    job: Job,
}

#[derive(clap::Subcommand)]
enum Job {
    /// Find where each game left the repertoire, and who left it
    Check(Check),
    /// List the replies that the repertoire lacks, the likeliest first
    Gaps(Gaps),
}

#[derive(clap::Args)]
struct Inputs {
    #[command(flatten)]
    source: Source,
    /// The repertoire: a file of games with variations, or a corpus
    #[arg(value_name = "FILE")]
    repertoire: PathBuf,
    /// The side whose repertoire it is
    #[arg(long, value_parser = ["white", "black"], ignore_case = true)]
    side: String,
    /// Only the games in which this player has that side
    #[arg(long, value_name = "NAME")]
    player: Option<String>,
    /// Only the games that match this query
    #[arg(long = "where", value_name = "QUERY")]
    filter: Option<String>,
    #[command(flatten)]
    library: LibraryFlag,
}

#[derive(clap::Args)]
struct Check {
    #[command(flatten)]
    inputs: Inputs,
    /// Sum the games up instead of listing them [default on a terminal, unless a format is chosen]
    #[arg(long, conflicts_with = "format")]
    summary: bool,
    /// In the summary, list at most so many lapses and so many positions with several moves
    #[arg(long, value_name = "N", default_value_t = LISTED_IN_SUMMARY)]
    top: usize,
    #[command(flatten)]
    output: GameOutput,
}

#[derive(clap::Args)]
struct Gaps {
    #[command(flatten)]
    inputs: Inputs,
    /// List at most this many gaps [default: 20 in a terminal's table, else all]
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    #[command(flatten)]
    output: Output,
}

impl Args {
    pub fn run(self) -> Result<()> {
        match self.job {
            Job::Check(check) => check.run(),
            Job::Gaps(gaps) => gaps.run(),
        }
    }
}

impl Inputs {
    fn open(&self) -> Result<(Corpus, Repertoire, RepertoireOptions)> {
        let mut options = RepertoireOptions::default();
        options.player = self.player.clone();
        options.filter = self.library.filter(&self.filter)?;
        let repertoire = Repertoire::read(&self.repertoire, &self.side.to_lowercase())?;
        repertoire.warnings().iter().for_each(say);
        let corpus = self.source.open()?;
        warn_of_names(&corpus, options.filter.as_ref())?;
        if let Some(reason) = corpus.why_no_games_for(&repertoire, &options)? {
            say(reason);
        }
        Ok((corpus, repertoire, options))
    }
}

impl Check {
    fn run(self) -> Result<()> {
        let (output, (corpus, repertoire, options)) = (self.output.resolve(), self.inputs.open()?);
        let choices = repertoire.choices()?;
        if !self.summary && (output.format.is_some() || !output.is_on_screen()) {
            let games = output.write(corpus.departure_rows(&repertoire, &options)?)?;
            if games == 0 || output.output.is_some() {
                say(format!("{} with a position of the repertoire", counted(games, "game")));
            }
            return self.say_choices(&choices);
        }
        let summary = corpus.repertoire_summary(&repertoire, &options)?;
        let mut out = output.destination()?;
        let positions = counted(repertoire.positions() as u64, "position");
        out.text(&format!("{} against a book of {positions}\n\n", counted(summary.games, "game")))?;
        write_first(&summary.departures, usize::MAX, &mut out)?;
        if summary.lapses.num_rows() > 0 {
            out.text(&format!("\nWhere {} left the book most often\n\n", self.inputs.side))?;
            write_first(&summary.lapses, self.top, &mut out)?;
        }
        if let Some(cost) = summary.cost {
            let (points, direction) = (cost.abs(), if cost < 0.0 { "more" } else { "fewer" });
            out.text(&format!("\nAll those games made {points:.1} points {direction} than the score of the other games would give.\n"))?;
        }
        if choices.num_rows() > 0 {
            out.text(&format!("\n{}\n\n", self.choices_heading(&choices)))?;
            write_first(&choices, self.top, &mut out)?;
        }
        out.finish()
    }

    fn choices_heading(&self, choices: &RecordBatch) -> String {
        format!(
            "The book gives {} two moves or more in {}",
            self.inputs.side,
            counted(choices.num_rows() as u64, "position")
        )
    }

    /// Names the positions at which the book has several moves of its own side, beside rows that go elsewhere.
    fn say_choices(&self, choices: &RecordBatch) -> Result<()> {
        if choices.num_rows() > 0 {
            say(format!("{}:", self.choices_heading(choices)));
        }
        plyscan_store::output::for_each_row(&choices.slice(0, self.top.min(choices.num_rows())), |cells| {
            say(format!("  {}: {}", cells[0], cells[1]));
            Ok(())
        })?;
        if choices.num_rows() > self.top {
            say(format!("  and {} more (--top N)", thousands((choices.num_rows() - self.top) as u64)));
        }
        Ok(())
    }
}

/// Writes the first rows as a table, and says how many more there are.
fn write_first(rows: &RecordBatch, most: usize, out: &mut Destination) -> Result<()> {
    let listed = most.min(rows.num_rows());
    ResultSet::from(without_position(rows.slice(0, listed))).write_to(
        out,
        Format::Table,
        &Default::default(),
    )?;
    if listed < rows.num_rows() {
        out.text(&format!("and {} more (--top N)\n", thousands((rows.num_rows() - listed) as u64)))?;
    }
    Ok(())
}

/// Drops the column with the position, which would crowd out the line on a screen.
fn without_position(mut rows: RecordBatch) -> RecordBatch {
    if let Some(index) = ["fen", "epd"].into_iter().find_map(|name| rows.schema().index_of(name).ok()) {
        rows.remove_column(index);
    }
    rows
}

impl Gaps {
    fn run(self) -> Result<()> {
        let (corpus, repertoire, options) = self.inputs.open()?;
        let (gaps, is_on_screen) =
            (corpus.repertoire_gaps(&repertoire, &options)?, self.output.is_on_screen());
        let all = gaps.rows.num_rows();
        let listed = self.limit.or(is_on_screen.then_some(SCREENFUL)).map_or(all, |limit| limit.min(all));
        let rows = gaps.rows.slice(0, listed);
        self.output.write_batch(if is_on_screen { without_position(rows) } else { rows })?;
        let rest = if listed < all {
            format!("; the first {} are listed (--limit N)", thousands(listed as u64))
        } else {
            String::new()
        };
        if corpus.why_no_games_for(&repertoire, &options)?.is_some() {
            return Ok(());
        }
        say(format!("coverage {:.1}%, with {}{rest}", 100.0 * gaps.coverage, counted(all as u64, "gap")));
        if gaps.unanswered > 0.0 {
            say(format!(
                "that coverage includes {:.1}% in lines that end with a move of the opponent, without an answer",
                100.0 * gaps.unanswered
            ));
        }
        Ok(())
    }
}
