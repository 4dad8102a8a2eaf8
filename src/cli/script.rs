//! This module runs a script of SQL statements and writes their results, for both `plyscan sql` and its interactive
//! shell.
//!
//! The whole script is parsed first. A syntax error, or several queries for a format that holds only one result, is
//! thus reported before any statement runs.

use std::collections::HashSet;

use plyscan_store::output::Format;

use super::args::output::{Output, say_guarded};
use super::error::CommandError;
use super::terminal::warn;
use crate::request::sql_result;
use crate::{Corpus, Result, Session};

/// Runs the statements of `text`, writes the result of each that has one, and returns the number of rows written.
pub fn run_script(session: &Session, corpus: &Corpus, text: &str, output: &Output) -> Result<u64> {
    let statements = session.parse(text)?;
    let (format, options, mut out) = (output.format(), output.options()?, output.destination()?);
    let holds_one = format.is_binary() || (format.holds_one_result() && out.is_file());
    // If the output holds only one result, it gets that of the query, and not the row count of an earlier INSERT.
    let queries = statements.iter().filter(|statement| statement.is_query()).count();
    let last = statements.len() - 1;
    if holds_one && queries > 1 {
        return Err(CommandError::SeveralResults.into());
    }
    let (mut results, mut written, mut warned) = (0, 0, HashSet::new());
    for (index, mut statement) in statements.into_iter().enumerate() {
        let is_wanted = !holds_one || statement.is_query() || (queries == 0 && index == last);
        if output.exact {
            statement.keep_csv_exact();
        }
        let rows = session.run(statement)?;
        if let Some(path) = &output.output {
            session.protected().check(path)?;
        }
        rows.warnings().iter().filter(|&warning| warned.insert(warning.clone())).for_each(warn);
        if !is_wanted || rows.schema().fields().is_empty() {
            continue;
        }
        if results > 0 && format == Format::Table {
            out.text("\n")?;
        }
        written += sql_result(rows, corpus).write_to(&mut out, format, &options)?;
        session.take_late_warnings()?.iter().filter(|&warning| warned.insert(warning.clone())).for_each(warn);
        results += 1;
    }
    // Statements without a result leave a file as it is.
    if results > 0 {
        let guarded_cells = out.guarded_cells();
        out.finish()?;
        say_guarded(guarded_cells);
    }
    Ok(written)
}
