//! `plyscan sql`

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use super::options::{Global, Output, Remote, Source};
use super::shell;
use crate::corpus::Corpus;
use crate::pgn::read_text_file;
use crate::report::{Format, write_rows};
use crate::sql::Session;
use crate::{Error, Result};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: Source,
    /// One statement, or several with ; between them. Without it or a file: a shell
    #[arg(allow_hyphen_values = true, value_parser = not_a_flag)]
    sql: Option<String>,
    /// Read the SQL from a file
    #[arg(short, long, value_name = "FILE", conflicts_with = "sql")]
    file: Option<PathBuf>,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    remote: Remote,
}

/// SQL may begin with a `--` comment, but then it has more than one line.
fn not_a_flag(text: &str) -> Result<String, String> {
    if text.starts_with('-') && !text.contains('\n') {
        Err("there is no such option".to_owned())
    } else {
        Ok(text.to_owned())
    }
}

impl Args {
    pub fn run(self, global: &Global) -> Result<()> {
        let corpus = self.source.open()?;
        let session = self.remote.session(&corpus, global)?;
        let text = match (self.sql, self.file) {
            (Some(text), _) => text,
            (_, Some(path)) => read_text_file(&path)?,
            _ if std::io::stdin().is_terminal() => return shell::run(session, &corpus, self.output),
            _ => read_text_file(Path::new("-"))?,
        };
        run_script(&session, &corpus, &text, &self.output).map(drop)
    }
}

/// Writes the result of each statement that has one, and gives the number of rows.
pub fn run_script(session: &Session, corpus: &Corpus, text: &str, output: &Output) -> Result<u64> {
    let statements = session.script(text)?;
    if statements.len() == 0 {
        return Err(Error::Sql("there is no SQL statement to run".to_owned()));
    }
    let (layout, mut out) = (output.layout(Some(corpus))?, output.destination()?);
    let (mut results, mut written) = (0, 0);
    for rows in statements {
        let mut rows = rows?;
        if rows.schema().fields().is_empty() {
            rows.try_for_each(|batch| batch.map(drop))?;
            continue;
        } else if results > 0 && layout.format.is_binary() {
            return Err(Error::Invalid(
                "a file of this format holds one result, and the SQL gives several".to_owned(),
            ));
        }
        out.text(if results > 0 && layout.format == Format::Table { "\n" } else { "" })?;
        written += write_rows(&rows.schema(), rows, layout, &mut out)?;
        results += 1;
    }
    out.finish().map(|()| written)
}
