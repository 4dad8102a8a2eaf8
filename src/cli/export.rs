//! `plyscan export`

use super::options::{Global, Output, Source};
use super::{counted, say};
use crate::chess::Keyword;
use crate::corpus::{GameColumn, PlyColumn};
use crate::report::Format;
use crate::sql::{Session, TableKind};
use crate::{Error, Result};

#[derive(Clone, Copy, clap::ValueEnum)]
enum Table {
    Games,
    Plies,
}

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: Source,
    table: Table,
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
        self.output.default_to(Format::Parquet);
        let corpus = self.source.open()?;
        let (kind, usual): (_, Vec<&str>) = match self.table {
            Table::Games => (TableKind::Games, GameColumn::all().map(Keyword::name).collect()),
            Table::Plies => (TableKind::Plies, PlyColumn::all().map(Keyword::name).collect()),
        };
        let query = self
            .filter
            .as_deref()
            .filter(|_| kind == TableKind::Games)
            .map(|text| global.query(text))
            .transpose()?;
        let as_pgn = self.output.format() == Format::Pgn;
        let columns: Vec<String> = match &self.columns[..] {
            [] if as_pgn => kind.order().iter().map(|&name| name.to_owned()).collect(),
            [] => usual.into_iter().map(str::to_owned).collect(),
            _ if as_pgn => {
                return Err(Error::Invalid(
                    "PGN holds whole games, so --columns has no meaning for it".to_owned(),
                ));
            }
            chosen => chosen.iter().map(|name| known_column(kind, name)).collect::<Result<_>>()?,
        };
        let rows = match query.filter(|_| as_pgn) {
            // A search knows the ply to mark.
            Some(query) => {
                let matches = corpus.search(&query);
                self.output.write(&matches.schema(), matches, Some(&corpus))?
            }
            None => {
                let rows = Session::new(&corpus, &global.session_options()?)?.table(
                    kind,
                    self.filter.as_deref(),
                    &columns,
                )?;
                self.output.write_typed(&rows.schema(), rows, &corpus)?
            }
        };
        self.output
            .output
            .iter()
            .for_each(|path| say(format!("wrote {} to {}", counted(rows, "row"), path.display())));
        Ok(())
    }
}

fn known_column(kind: TableKind, name: &str) -> Result<String> {
    let known: Vec<String> = kind.columns().into_iter().map(|column| column.field().name().clone()).collect();
    let found = known.iter().find(|known| known.eq_ignore_ascii_case(name.trim())).cloned();
    found.ok_or_else(|| {
        Error::Invalid(format!("{} has no column {name:?}; it has {}", kind.name(), known.join(", ")))
    })
}
