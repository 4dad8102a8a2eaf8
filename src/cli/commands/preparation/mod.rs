//! These modules hold the commands with which a player prepares for a game.

pub mod novelties;
pub mod plans;
pub mod prepare;
pub mod similar;

use arrow::array::RecordBatch;
use plyscan_store::output::Format;
use plyscan_store::scan::ResultSet;

use crate::cli::args::output::Output;
use crate::cli::terminal::say;
use crate::{Corpus, Dossier, Result};

/// Writes a report in the format of the output. HTML is its page, and a table is its summary with these columns of the rows.
/// Any other format but PGN gets the whole rows.
fn write_report(
    report: &Dossier,
    rows: RecordBatch,
    pgn: &str,
    table_columns: &[&str],
    corpus: Corpus,
    output: &Output,
) -> Result<()> {
    let (has_rows, rows) = (rows.num_rows() > 0, ResultSet::from(rows).of_corpus(corpus));
    match output.format() {
        Format::Table => {
            let mut out = output.destination()?;
            out.text(&plyscan_store::output::printable(&report.summary()))?;
            if has_rows {
                out.text("\n")?;
                rows.with_only(table_columns)?.write_to(&mut out, Format::Table, &Default::default())?;
            }
            return out.finish();
        }
        Format::Html => output.put(&report.html()?)?,
        Format::Pgn => output.put(pgn)?,
        _ => drop(output.write(rows)?),
    }
    say(report.summary().trim_end());
    Ok(())
}
