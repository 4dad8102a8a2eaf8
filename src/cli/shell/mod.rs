//! This module runs the interactive SQL shell's read loop, with line editing, history and Tab completion.
//!
//! Each complete input goes to [`Shell`], which executes it. Ctrl-C cancels the running statement, and neither that nor
//! a failed statement ends the shell.

pub mod commands;

use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use arrow::array::AsArray;
use plyscan_sql::{Session, SqlStatement};
use plyscan_store::background::Interrupt;
use plyscan_store::corpus::Corpus;
use plyscan_store::output::{counted, spinner};
use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::highlight::Highlighter;
use rustyline::hint::Hinter;
use rustyline::history::FileHistory;
use rustyline::validate::{ValidationContext, ValidationResult, Validator};
use rustyline::{CompletionType, Config, Context, Editor, Helper};

use self::commands::{HELP, Shell};
use super::args::output::Output;
use super::error::CommandError;
use super::terminal::say;
use crate::{Error, Result};

const KEYWORDS: &str = "SELECT FROM WHERE GROUP ORDER HAVING LIMIT JOIN USING DISTINCT EXPLAIN ANALYZE \
    BETWEEN CREATE VIEW WITH DESC FILTER";

/// Reads and executes input until the user quits.
pub fn run(mut session: Session, corpus: &Corpus, output: Output) -> Result<()> {
    let terminal = CommandError::Terminal;
    let config = Config::builder()
        .auto_add_history(true)
        .completion_type(CompletionType::List)
        .max_history_size(1000)
        .map_err(terminal)?;
    let mut editor = Editor::<EditorHelper, FileHistory>::with_config(config.build()).map_err(terminal)?;
    editor.set_helper(Some(EditorHelper::from_session(&session)?));
    let history = history_file();
    // A history that cannot be read or written is no reason to stop.
    if let Some(path) = &history {
        let _ = editor.load_history(path);
    }

    let interrupted = Arc::new(AtomicBool::new(false));
    signal_hook::flag::register(signal_hook::consts::SIGINT, interrupted.clone())
        .map_err(|error| terminal(error.into()))?;
    let flag = interrupted.clone();
    let interrupt: Interrupt =
        Arc::new(move || if flag.load(Relaxed) { Err(Error::Cancelled) } else { Ok(()) });
    session.interrupt_with(interrupt.clone());

    say(format!(
        "plyscan {}, {}. Type .help for help.",
        env!("CARGO_PKG_VERSION"),
        counted(corpus.games(), "game")
    ));
    let mut shell = Shell { session, corpus, output, next_file: None, interrupt };
    loop {
        spinner::stop();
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
        spinner::start();
        let words: Vec<&str> = line.trim().trim_end_matches(';').split_whitespace().collect();
        let done = match words[..] {
            [] => Ok(()),
            [".quit" | ".exit" | "\\q" | "quit" | "exit"] => return Ok(()),
            [first, ..] if is_command(first) => shell.command(&words, line.trim()[first.len()..].trim()),
            _ => shell.sql(&line),
        };
        match done {
            // The user has left the pager.
            Err(Error::Io { source, .. }) if source.kind() == ErrorKind::BrokenPipe => {}
            Err(error) => say(format!("error: {error}")),
            Ok(()) => {}
        }
    }
}

/// Returns whether `line` is a command of the shell, such as `.tables`, rather than SQL.
fn is_command(line: &str) -> bool {
    line.starts_with(['.', '\\']) || matches!(line, "help" | "quit" | "exit")
}

/// Returns the path of the history file, or `None` if its folder cannot be found or created.
fn history_file() -> Option<PathBuf> {
    let folder = dirs::state_dir().or_else(dirs::data_local_dir)?.join("plyscan");
    std::fs::create_dir_all(&folder).ok().map(|()| folder.join("history"))
}

/// The line editor's helper. It holds the names that Tab completes, and decides when an input is complete.
struct EditorHelper(BTreeSet<String>);

impl EditorHelper {
    fn from_session(session: &Session) -> Result<EditorHelper> {
        let mut words: BTreeSet<String> = session.function_names().into_iter().collect();
        let commands = HELP.split_whitespace().filter(|word| word.starts_with('.'));
        words.extend(KEYWORDS.split(' ').chain(commands).map(str::to_owned));
        words.extend(session.library().definitions().map(|definition| definition.name().to_owned()));
        for batch in session.sql(
            "SELECT table_name, column_name FROM information_schema.columns WHERE table_schema = 'public'",
        )? {
            for names in batch?.columns().iter().filter_map(|names| names.as_string_opt::<i32>()) {
                words.extend(names.iter().flatten().map(str::to_owned));
            }
        }
        Ok(EditorHelper(words))
    }
}

impl Completer for EditorHelper {
    type Candidate = String;

    fn complete(&self, line: &str, end: usize, _: &Context<'_>) -> rustyline::Result<(usize, Vec<String>)> {
        let before = &line[..end];
        let start = if before.starts_with('.') && !before.contains(' ') {
            0
        } else {
            before.trim_end_matches(|letter: char| letter.is_ascii_alphanumeric() || letter == '_').len()
        };
        let typed = &before[start..];
        let starting = |fold: fn(&str) -> String| -> Vec<String> {
            self.0.iter().filter(|word| fold(word).starts_with(&fold(typed))).cloned().collect()
        };
        let exact = starting(str::to_owned);
        Ok((start, if exact.is_empty() { starting(str::to_lowercase) } else { exact }))
    }
}

impl Validator for EditorHelper {
    fn validate(&self, context: &mut ValidationContext<'_>) -> rustyline::Result<ValidationResult> {
        let input = context.input().trim();
        let complete = input.is_empty() || is_command(input) || SqlStatement::is_complete(input);
        Ok(if complete { ValidationResult::Valid(None) } else { ValidationResult::Incomplete })
    }
}

impl Hinter for EditorHelper {
    type Hint = String;
}

impl Highlighter for EditorHelper {}

impl Helper for EditorHelper {}
