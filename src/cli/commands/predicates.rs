//! This module implements `plyscan predicates`, which describes the predicates of the query language, including those
//! of `--library`. With `--markdown`, it generates the manual's reference page.

use std::path::PathBuf;

use plyscan_store::output::{Destination, check_extension, reference};

use crate::Result;
use crate::cli::args::options::LibraryFlag;

#[derive(clap::Args)]
pub struct Args {
    /// Describe this one in full
    name: Option<String>,
    /// Print the reference page
    #[arg(long, conflicts_with = "name")]
    markdown: bool,
    /// Write to this file instead of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    library: LibraryFlag,
}

impl Args {
    pub fn run(self) -> Result<()> {
        check_extension(self.output.as_deref(), &["txt", "md"])?;
        let library = self.library.read()?;
        let text = match self.name {
            Some(name) => reference::entry(library.require(&name)?)?,
            None if self.markdown => reference::markdown(library),
            None => reference::listing(library),
        };
        Destination::put(self.output.as_deref(), &text)
    }
}
