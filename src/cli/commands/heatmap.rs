//! This module implements `plyscan heatmap`, which counts how often the given pieces stand on each square. It writes
//! the counts as a board in text, as rows, or as an SVG picture.

use std::path::PathBuf;

use plyscan_store::output::{Destination, Format, check_extension, extension, heatmap};

use crate::Result;
use crate::cli::args::options::{LibraryFlag, Source, warn_of_names};
use crate::cli::args::output::Output;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: Source,
    /// FEN letters: N for White's knights, nb for Black's minor pieces
    pieces: String,
    /// Only the positions at which this holds
    #[arg(long = "where", value_name = "P")]
    filter: Option<String>,
    /// Count the positions of the variations too
    #[arg(long)]
    variations: bool,
    /// Also draw it in this file; an output file that ends in .svg does the same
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
        let filter = self.library.ply_filter(&self.filter)?;
        let corpus = self.source.open()?;
        warn_of_names(&corpus, filter.as_ref())?;
        let filter = if self.variations { Some(filter.unwrap_or_default().in_any_line()) } else { filter };
        let map = corpus.heatmap(&self.pieces, filter.as_ref())?;

        let title = self
            .filter
            .map_or_else(|| self.pieces.clone(), |filter| format!("{} where {filter}", self.pieces));
        let named_svg = self.output.output.take_if(|path| extension(path).as_deref() == Some("svg"));
        for path in self.svg.iter().chain(&named_svg) {
            Destination::put(Some(path), &heatmap::svg(&map, &title))?;
        }
        if self.output.format() != Format::Table {
            return self.output.write_batch(map.table()?);
        }
        let mut out = self.output.destination()?;
        out.styled(&heatmap::text(&map, &title, out.colors()))?;
        out.finish()
    }
}
