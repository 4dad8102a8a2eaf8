//! This module implements `plyscan plans`, which ranks what each side does after a condition, and draws it.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use plyscan_store::output::{Destination, check_extension, extension};

use super::write_report;
use crate::cli::args::options::{LibraryFlag, Source};
use crate::cli::args::output::{Output, report_format_parser};
use crate::cli::terminal::warn;
use crate::{PlanOptions, Result};

const TABLE_COLUMNS: [&str; 9] =
    ["side", "kind", "plan", "games", "share", "score", "times_commoner", "game_id", "ply"];

#[derive(clap::Args)]
#[command(mut_arg("format", |format| format.value_parser(report_format_parser("The model games"))))]
pub struct Args {
    #[command(flatten)]
    source: Source,
    /// A structure or any condition, such as 'carlsbad(white)'; or a position, as a FEN or as moves
    query: String,
    /// Only the games that match this query
    #[arg(long = "where", value_name = "QUERY")]
    filter: Option<String>,
    /// List so many plans of each kind and side [default: 5]
    #[arg(long, value_name = "N")]
    top: Option<NonZeroUsize>,
    /// Also draw the plans as arrows in this file; an output file that ends in .svg does the same
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    library: LibraryFlag,
}

impl Args {
    pub fn run(mut self) -> Result<()> {
        check_extension(self.svg.as_deref(), &["svg"])?;
        let mut options = PlanOptions::default();
        options.set_subject(&self.query, self.library.read()?)?;
        options.query.warning().into_iter().for_each(warn);
        options.filter = self.library.filter(&self.filter)?;
        options.top = self.top;
        let corpus = self.source.open()?;
        let plans = corpus.plans(&options)?;
        let named_svg = self.output.output.take_if(|path| extension(path).as_deref() == Some("svg"));
        for path in self.svg.iter().chain(&named_svg) {
            Destination::put(Some(path), &plans.svg())?;
        }
        write_report(&plans.report, plans.rows, &plans.pgn, &TABLE_COLUMNS, corpus, &self.output)
    }
}
