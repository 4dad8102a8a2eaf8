//! This module implements `plyscan sql`, which runs SQL from an argument, a file or standard input. If no SQL is given
//! and standard input is a terminal, it opens the interactive shell.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use plyscan_engine::encoding::read_text_file;

use crate::Result;
use crate::cli::args::options::{Global, LibraryFlag, MemoryFlag, Remote, Source, WeightsFlag};
use crate::cli::args::output::GameOutput;
use crate::cli::script::run_script;
use crate::cli::shell;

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
    /// A CSV or Parquet file of yours as a table; may be given more than once. For CSV without a heading, name the
    /// columns too: "teams(name,team)=FILE"
    #[arg(long = "table", value_name = "NAME=FILE", value_parser = named_file)]
    tables: Vec<(String, PathBuf)>,
    #[command(flatten)]
    output: GameOutput,
    #[command(flatten)]
    remote: Remote,
    #[command(flatten)]
    library: LibraryFlag,
    #[command(flatten)]
    weights: WeightsFlag,
    #[command(flatten)]
    memory: MemoryFlag,
}

/// Refuses a mistyped flag that would otherwise be taken for SQL. SQL may begin with a `--` comment, but then it has
/// more than one line.
fn not_a_flag(text: &str) -> Result<String, String> {
    if text.starts_with('-') && !text.contains('\n') {
        Err("there is no such option".to_owned())
    } else {
        Ok(text.to_owned())
    }
}

/// Parses `NAME=FILE`. If only a file is given, the table is named after the file's stem.
fn named_file(text: &str) -> Result<(String, PathBuf), &'static str> {
    let named_after_file = || Some((Path::new(text).file_stem()?.to_str()?, text));
    let (name, path) = text.split_once('=').or_else(named_after_file).ok_or("write NAME=FILE")?;
    Ok((name.to_owned(), path.into()))
}

impl Args {
    pub fn run(self, global: &Global) -> Result<()> {
        let (corpus, output) = (self.source.open()?, self.output.resolve());
        let mut options = global.session_options(&self.library, &self.memory)?;
        options.weights = self.weights.read()?;
        let session = global.session(&corpus, &options, self.remote.cluster.as_deref())?;
        self.tables.iter().try_for_each(|(name, path)| session.add_file(name, path))?;
        // The files of a table are known only now, as its path may be a folder or a pattern.
        if let Some(path) = &output.output {
            session.protected().check(path)?;
        }
        let text = match (self.sql, self.file) {
            (Some(text), _) => text,
            (_, Some(path)) => read_text_file(&path)?,
            _ if std::io::stdin().is_terminal() => return shell::run(session, &corpus, output),
            _ => read_text_file(Path::new("-"))?,
        };
        run_script(&session, &corpus, &text, &output).map(drop)
    }
}
