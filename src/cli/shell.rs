//! The interactive SQL shell.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Instant;

use arrow::array::AsArray;
use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::history::FileHistory;
use rustyline::validate::{ValidationContext, ValidationResult, Validator};
use rustyline::{CompletionType, Config, Context, Editor, Helper, highlight::Highlighter, hint::Hinter};

use super::messages::{counted, say};
use super::output::Output;
use super::script::run_script;
use crate::chess::Keyword;
use crate::corpus::Corpus;
use crate::error::Invalid;
use crate::report::{Destination, Format};
use crate::sql::{Session, SqlStatement};
use crate::{Error, Result};

const HELP: &str = "\
End a statement with ; and press Enter. Tab completes names. Ctrl-C cancels a query.
  .tables            the tables
  .schema TABLE      the columns of one
  .functions [TEXT]  plyscan's functions, or those that mention TEXT
  .format FORMAT     table, csv, json or pgn
  .quit              leave; so does Ctrl-D
";

const KEYWORDS: &str = "SELECT FROM WHERE GROUP ORDER HAVING LIMIT JOIN USING DISTINCT EXPLAIN ANALYZE \
    BETWEEN CREATE VIEW WITH DESC FILTER";

#[derive(Debug, thiserror::Error)]
enum ShellError {
    #[error("the terminal cannot be read: {0}")]
    Terminal(ReadlineError),
    #[error("{0:?} is not a format")]
    NotAFormat(String),
    #[error("there is no such command; .help lists them")]
    NoSuchCommand,
}

impl Invalid for ShellError {}

pub fn run(mut session: Session, corpus: &Corpus, mut output: Output) -> Result<()> {
    let terminal = ShellError::Terminal;
    let config = Config::builder()
        .auto_add_history(true)
        .completion_type(CompletionType::List)
        .max_history_size(1000)
        .map_err(terminal)?;
    let mut editor = Editor::<Words, FileHistory>::with_config(config.build()).map_err(terminal)?;
    editor.set_helper(Some(Words::of(&session)?));
    let history = history_file();
    // A history that cannot be read or written is no reason to stop.
    if let Some(path) = &history {
        let _ = editor.load_history(path);
    }

    let interrupted = Arc::new(AtomicBool::new(false));
    signal_hook::flag::register(signal_hook::consts::SIGINT, interrupted.clone())
        .map_err(|error| terminal(error.into()))?;
    let flag = interrupted.clone();
    session.interrupt_with(Arc::new(move || if flag.load(Relaxed) { Err(Error::Cancelled) } else { Ok(()) }));

    say(format!(
        "plyscan {}, {}. Type .help for help.",
        env!("CARGO_PKG_VERSION"),
        counted(corpus.games(), "game")
    ));
    loop {
        let line = match editor.readline("plyscan> ") {
            Ok(line) => line,
            Err(ReadlineError::Interrupted) => continue,
            Err(ReadlineError::Eof) => return Ok(()),
            Err(error) => return Err(terminal(error).into()),
        };
        if let Some(path) = &history {
            let _ = editor.append_history(path);
        }
        interrupted.store(false, Relaxed);
        let words: Vec<&str> = line.trim().trim_end_matches(';').split_whitespace().collect();
        let done = match words[..] {
            [] => Ok(()),
            [".quit" | ".exit" | "\\q" | "quit" | "exit"] => return Ok(()),
            [first, ..] if is_command(first) => command(&words, &session, corpus, &mut output),
            _ => timed(&session, corpus, &line, &output),
        };
        if let Err(error) = done {
            say(format!("error: {error}"));
        }
    }
}

fn is_command(line: &str) -> bool {
    line.starts_with(['.', '\\']) || matches!(line, "help" | "quit" | "exit")
}

fn timed(session: &Session, corpus: &Corpus, text: &str, output: &Output) -> Result<()> {
    let started = Instant::now();
    let rows = run_script(session, corpus, text, output)?;
    say(format!("({} in {:.3} s)", counted(rows, "row"), started.elapsed().as_secs_f64()));
    Ok(())
}

fn command(words: &[&str], session: &Session, corpus: &Corpus, output: &mut Output) -> Result<()> {
    let show = |sql: &str| run_script(session, corpus, sql, output).map(drop);
    match words {
        [".help" | "help" | "\\?"] => Destination::put(None, HELP),
        [".tables" | "\\d"] => {
            show("SELECT table_name FROM information_schema.tables WHERE table_schema = 'public' ORDER BY 1")
        }
        [".schema" | "\\d", table] => show(&format!("DESCRIBE \"{}\"", table.replace('"', "\"\""))),
        [".functions", wanted @ ..] => {
            let lines = session
                .function_help()
                .into_iter()
                .map(|(usage, meaning)| format!("{usage:<44} {meaning}\n"));
            Destination::put(
                None,
                &lines.filter(|line| wanted.iter().all(|text| line.contains(text))).collect::<String>(),
            )
        }
        [".format", name] => {
            output.format =
                Some(Format::from_name(name).ok_or_else(|| ShellError::NotAFormat((*name).to_owned()))?);
            Ok(())
        }
        _ => Err(ShellError::NoSuchCommand.into()),
    }
}

fn history_file() -> Option<PathBuf> {
    let folder = dirs::state_dir().or_else(dirs::data_local_dir)?.join("plyscan");
    std::fs::create_dir_all(&folder).ok().map(|()| folder.join("history"))
}

/// The names that Tab completes.
struct Words(BTreeSet<String>);

impl Words {
    fn of(session: &Session) -> Result<Words> {
        let mut words: BTreeSet<String> = session.function_names().into_iter().collect();
        words.extend(
            KEYWORDS
                .split(' ')
                .chain(HELP.split_whitespace().filter(|word| word.starts_with('.')))
                .map(str::to_owned),
        );
        words.extend(session.library().definitions().map(|definition| definition.name().to_owned()));
        for batch in session.sql(
            "SELECT table_name, column_name FROM information_schema.columns WHERE table_schema = 'public'",
        )? {
            let batch = batch?;
            words.extend(
                batch
                    .columns()
                    .iter()
                    .filter_map(|names| names.as_string_opt::<i32>())
                    .flatten()
                    .flatten()
                    .map(str::to_owned),
            );
        }
        Ok(Words(words))
    }
}

impl Completer for Words {
    type Candidate = String;

    fn complete(&self, line: &str, end: usize, _: &Context<'_>) -> rustyline::Result<(usize, Vec<String>)> {
        let before = &line[..end];
        let start = if before.starts_with('.') && !before.contains(' ') {
            0
        } else {
            before.trim_end_matches(|letter: char| letter.is_ascii_alphanumeric() || letter == '_').len()
        };
        let typed = &before[start..];
        let exact: Vec<String> = self.0.iter().filter(|word| word.starts_with(typed)).cloned().collect();
        let any_case = || {
            self.0
                .iter()
                .filter(|word| word.to_lowercase().starts_with(&typed.to_lowercase()))
                .cloned()
                .collect()
        };
        Ok((start, if exact.is_empty() { any_case() } else { exact }))
    }
}

impl Validator for Words {
    fn validate(&self, context: &mut ValidationContext<'_>) -> rustyline::Result<ValidationResult> {
        let input = context.input().trim();
        let complete = input.is_empty() || is_command(input) || SqlStatement::is_complete(input);
        Ok(if complete { ValidationResult::Valid(None) } else { ValidationResult::Incomplete })
    }
}

impl Hinter for Words {
    type Hint = String;
}

impl Highlighter for Words {}

impl Helper for Words {}
