//! This module implements `plyscan export`, which writes the table `games`, `plies` or `nodes`, by default as Parquet.

use plyscan_store::output::{Format, counted};

use crate::cli::args::options::{Global, LibraryFlag, MemoryFlag, Source, warn_of_names};
use crate::cli::args::output::GameOutput;
use crate::cli::terminal::say;
use crate::{ExportRequest, ExportedTable, Result};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: Source,
    table: ExportedTable,
    /// Only the games that match; for plies, the plies at which the query holds
    #[arg(long = "where", value_name = "QUERY")]
    filter: Option<String>,
    /// Let the query match in any line; for plies, also write the positions of the variations
    #[arg(long)]
    variations: bool,
    /// The columns, with commas between them [default: all of games; the stored and attached ones of plies]
    #[arg(long, value_delimiter = ',', value_name = "NAMES")]
    columns: Option<Vec<String>>,
    #[command(flatten)]
    output: GameOutput,
    #[command(flatten)]
    library: LibraryFlag,
    #[command(flatten)]
    memory: MemoryFlag,
}

impl Args {
    pub fn run(self, global: &Global) -> Result<()> {
        let mut output = self.output.resolve();
        output.default_to(Format::Parquet)?;
        let corpus = self.source.open()?;
        // The session parses the query too, but prints no warnings.
        let query = match self.table {
            ExportedTable::Games => self.library.filter(&self.filter)?,
            ExportedTable::Plies | ExportedTable::Nodes => self.library.ply_filter(&self.filter)?,
        };
        warn_of_names(&corpus, query.as_ref())?;
        let session = global.session(&corpus, &global.session_options(&self.library, &self.memory)?, None)?;
        let request = ExportRequest {
            table: self.table,
            filter: self.filter,
            variations: self.variations,
            columns: self.columns,
        };
        let rows = output.write(request.rows(&corpus, &session, output.format())?)?;
        if let Some(path) = &output.output {
            say(format!("wrote {} to {}", counted(rows, "row"), path.display()));
        }
        Ok(())
    }
}
