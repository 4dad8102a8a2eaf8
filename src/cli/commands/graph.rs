//! This module implements `plyscan graph`, which exports games as a knowledge graph: CSV files of nodes and
//! relationships.
//!
//! An export can be far larger than its corpus, so the command estimates the size before it writes anything.

use std::path::{Path, PathBuf};

use indicatif::DecimalBytes;
use plyscan_store::analysis::graph::{Estimate, GRAPH_TABLES};
use plyscan_store::output::{Destination, counted, graph_files, thousands};
use plyscan_store::scan::Scan;

use crate::cli::args::options::{LibraryFlag, Source, WeightsFlag, warn_of_names};
use crate::cli::args::output::say_guarded;
use crate::cli::error::CommandError;
use crate::cli::terminal::say;
use crate::{Error, Result};

/// The largest estimated size of an export that is written without `--yes`.
const HUGE_BYTES: u64 = 2_000_000_000;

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
    /// In CSV, keep text that a spreadsheet would take for a formula as it is
    #[arg(long)]
    exact: bool,
    #[command(flatten)]
    library: LibraryFlag,
    #[command(flatten)]
    weights: WeightsFlag,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let (corpus, folder) = (self.source.open()?, &self.output);
        if holds_files(folder) {
            return Err(CommandError::FolderNotEmpty(folder.clone()).into());
        }
        let filter = self.library.filter(&self.filter)?;
        warn_of_names(&corpus, filter.as_ref())?;
        let scan = Scan::new(&corpus, filter.unwrap_or_default().to_game_expr());
        let weights = self.weights.read()?;
        let Estimate { games, rows, bytes } = Estimate::from_scan(&scan, &weights, graph_files::csv_bytes)?;
        let (games, size) = (counted(games, "game"), DecimalBytes(bytes));
        say(format!("{games}: about {} rows and {size} of CSV", thousands(rows)));
        if bytes > HUGE_BYTES && !self.yes {
            return Err(CommandError::HugeExport.into());
        }
        for path in ["nodes", "relationships"].map(|name| folder.join(name)) {
            std::fs::create_dir_all(&path).map_err(Error::at(&path))?;
        }
        let (mut rows, mut guarded_cells) = (0, 0);
        let mut files = Vec::new();
        for table in &GRAPH_TABLES {
            let (written, pair) =
                graph_files::write(table, table.batches(scan.clone(), weights), folder, self.exact)?;
            rows += written.rows;
            guarded_cells += written.guarded_cells;
            files.extend(pair);
        }
        Destination::finish_together(files)?;
        say_guarded(guarded_cells);
        say(format!("wrote {} to {}", counted(rows, "row"), folder.display()));
        Ok(())
    }
}

/// Returns whether there is anything but empty folders in a folder. An export that has failed leaves such folders.
fn holds_files(folder: &Path) -> bool {
    let mut entries = folder.read_dir().into_iter().flatten().flatten();
    entries.any(|entry| !entry.file_type().is_ok_and(|kind| kind.is_dir()) || holds_files(&entry.path()))
}
