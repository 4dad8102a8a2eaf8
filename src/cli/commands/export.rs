//! Implements `plyscan export`, which writes the table `games` or `plies`, by default as Parquet.
//!
//! The rows come from a SQL session, except when filtered games are written as PGN, EPD or a worksheet. Those formats
//! need the matching ply, so their rows come from a search.

use plyscan_engine::chess::Keyword;
use plyscan_engine::language::Query;
use plyscan_store::columns::{Column, PlyColumn, TableKind};
use plyscan_store::output::Format;
use plyscan_store::scan::SearchTerms;

use crate::cli::args::options::{Global, Source};
use crate::cli::args::output::Output;
use crate::cli::error::CommandError;
use crate::cli::terminal::messages::{counted, say};
use crate::{Error, Result};

#[derive(Clone, Copy, clap::ValueEnum)]
enum ExportedTable {
    Games,
    Plies,
}

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: Source,
    table: ExportedTable,
    /// Only the games that match; for plies, the plies at which the query holds
    #[arg(long = "where", value_name = "QUERY")]
    filter: Option<String>,
    /// The columns, with commas between them [default: all of games; the stored ones of plies]
    #[arg(long, value_delimiter = ',', value_name = "NAMES")]
    columns: Vec<String>,
    #[command(flatten)]
    output: Output,
}

impl Args {
    pub fn run(mut self, global: &Global) -> Result<()> {
        self.output.default_to(Format::Parquet)?;
        let corpus = self.source.open()?;
        let (kind, usual) = match self.table {
            ExportedTable::Games => (TableKind::Games, TableKind::Games.columns()),
            ExportedTable::Plies => (TableKind::Plies, PlyColumn::all().map(Column::Ply).collect()),
        };
        let query = match (kind, &self.filter) {
            (TableKind::Games, Some(text)) => Some(global.query(text)?),
            _ => None,
        };
        let as_games = self.output.format().is_of_games();
        let columns = match &self.columns[..] {
            [] if as_games => kind.order().to_vec(),
            [] => usual,
            _ if as_games => return Err(CommandError::ColumnsOfGames(self.output.format().name()).into()),
            chosen => chosen.iter().map(|name| kind.column(name)).collect::<Result<_, _>>()?,
        };
        let rows = match query {
            // A search reports the ply at which each game matches, which the table `games` does not have.
            Some(query) if as_games => self.output.write_matches(corpus.search(&query))?,
            _ => {
                let rows = global.session(&corpus, None)?.table(kind, self.filter.as_deref(), &columns)?;
                let filter = self.filter.as_deref().filter(|_| as_games);
                let query = filter
                    .map(|text| Ok::<_, Error>(Query::parse_with(text, global.library()?)?))
                    .transpose()?;
                let search = SearchTerms { query, ranking: None, every_ply: true };
                self.output.write_typed(&rows.schema(), rows, &corpus, &search)?
            }
        };
        if let Some(path) = &self.output.output {
            say(format!("wrote {} to {}", counted(rows, "row"), path.display()));
        }
        Ok(())
    }
}
