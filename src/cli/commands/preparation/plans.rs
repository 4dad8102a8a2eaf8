//! This module implements `plyscan plans`, which ranks what each side does after a condition, and draws it.

use std::path::PathBuf;

use plyscan_store::output::{Destination, check_extension, extension};

use super::write_report;
use crate::cli::args::options::{LibraryFlag, Source};
use crate::cli::args::output::{Output, report_format_parser};
use crate::{PlanOptions, Result};

const TABLE_COLUMNS: [&str; 9] =
    ["side", "kind", "plan", "games", "share", "score", "times_commoner", "game_id", "ply"];

#[derive(clap::Args)]
#[command(mut_arg("format", |format| format.value_parser(report_format_parser("The model games"))))]
pub struct Args {
    #[command(flatten)]
    source: Source,
    /// A structure, a position or any condition, such as 'carlsbad(white)' or 'position("1.e4 e6 2.d4 d5 3.e5")'
    query: String,
    /// Only the games that match this query
    #[arg(long = "where", value_name = "QUERY")]
    filter: Option<String>,
    /// List so many breaks, routes and exchanges of each side [default: 5]
    #[arg(long, value_name = "N")]
    top: Option<usize>,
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
        options.query = self.library.query(&self.query)?;
        options.filter = self.library.filter(&self.filter)?;
        options.top = self.top;
        let corpus = self.source.open()?;
        let plans = corpus.plans(&options)?;
        let named_svg = self.output.output.take_if(|path| extension(path).as_deref() == Some("svg"));
        for path in self.svg.iter().chain(&named_svg) {
            Destination::put(Some(path), &plans.svg())?;
        }
        write_report(&plans.report, plans.rows, &TABLE_COLUMNS, corpus, &self.output)
    }
}
