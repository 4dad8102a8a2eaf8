//! Runs SQL text and writes its results.

use super::error::CommandError;
use super::output::Output;
use crate::Result;
use crate::corpus::Corpus;
use crate::report::{Format, write_rows};
use crate::sql::Session;

/// Writes the result of each statement that has one, and gives the number of rows.
pub fn run_script(session: &Session, corpus: &Corpus, text: &str, output: &Output) -> Result<u64> {
    let statements = session.script(text)?;
    let (options, mut out) = (output.options(Some(corpus))?, output.destination()?);
    let (mut results, mut written) = (0, 0);
    for rows in statements {
        let mut rows = rows?;
        if rows.schema().fields().is_empty() {
            rows.try_for_each(|batch| batch.map(drop))?;
            continue;
        } else if results > 0 && options.format.is_binary() {
            return Err(CommandError::SeveralResults.into());
        }
        if results > 0 && options.format == Format::Table {
            out.text("\n")?;
        }
        written += write_rows(&rows.schema(), rows, options, &mut out)?;
        results += 1;
    }
    out.finish()?;
    Ok(written)
}
