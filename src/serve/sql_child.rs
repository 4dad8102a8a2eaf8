//! This module implements the child process in which the server's SQL runs, and defines the messages that the two
//! exchange.
//!
//! A statement can allocate without bound, or compute for hours without looking whether it is still wanted.
//! Only a process can be stopped for certain. Each message is a line of JSON: first a [`ChildSetup`], and then
//! requests and replies in turn. The child ends as soon as its standard input closes, whatever it is doing,
//! so it does not outlive a server that is killed.

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::mpsc::{Receiver, channel};

use plyscan_engine::language::LibrarySource;
use plyscan_sql::{Session, SessionOptions, is_out_of_memory};
use plyscan_store::background;
use plyscan_store::parallel::no_thread;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::api_error::ApiError;
use super::limits;
use super::memory_cap::{cap_heap, heap_has_been_large};
use super::table::JsonTable;
use crate::{Corpus, Error, Result};

/// The hidden flag of `plyscan serve` that makes the process such a child.
pub const CHILD_FLAG: &str = "sql-child";

/// The first message to a child, from which it builds its SQL session.
#[derive(Serialize, Deserialize)]
pub struct ChildSetup {
    pub threads: Option<NonZeroUsize>,
    /// The memory limit in bytes for sorts, groupings and joins.
    pub memory_limit: usize,
    pub library: LibrarySource,
    /// The weights of Power of Position as TOML, which preserves the numbers exactly.
    pub weights: String,
}

#[derive(Serialize, Deserialize)]
pub struct SqlRequest {
    pub text: String,
    /// The most rows to return. If it is `None`, a result with too many rows is refused rather than truncated.
    pub limit: Option<usize>,
}

#[derive(Serialize, Deserialize)]
pub struct SqlReply {
    pub outcome: SqlOutcome,
    /// False if the statement has left work running or memory in use, which only the end of the child frees.
    pub is_reusable: bool,
}

#[derive(Serialize, Deserialize)]
pub enum SqlOutcome {
    /// The JSON body of the answer.
    Rows(String),
    /// The message names what needed the memory.
    OutOfMemory(String),
    Failed {
        status: u16,
        message: String,
    },
}

#[derive(Serialize)]
struct SqlAnswer {
    #[serde(flatten)]
    table: JsonTable,
    has_more: bool,
    warnings: Vec<String>,
}

/// Writes a message as one line of JSON, and flushes the pipe.
pub fn send(message: &impl Serialize, pipe: &mut impl Write) -> io::Result<()> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    pipe.write_all(&line)?;
    pipe.flush()
}

/// Answers requests about the corpus in `folder` until the server ends this process.
pub fn run_sql_child(folder: &Path) -> Result<()> {
    let messages = watch_standard_input()?;
    let setup: ChildSetup = receive(&messages)?;
    cap_heap(limits::heap_bytes(setup.memory_limit));
    let session = open_session(folder, &setup);
    loop {
        let request = receive(&messages)?;
        let outcome = match &session {
            Ok(session) => answer(session, &request).map_or_else(|error| failure(&error), SqlOutcome::Rows),
            Err(error) => failure(error),
        };
        let is_reusable = session.is_ok() && background::is_idle() && !heap_has_been_large();
        let reply = SqlReply { outcome, is_reusable };
        send(&reply, &mut io::stdout()).map_err(Error::at(Path::new("standard output")))?;
    }
}

/// Reads lines on a thread of its own, which ends the process when there are no more.
fn watch_standard_input() -> Result<Receiver<String>> {
    let (sender, receiver) = channel();
    let read = move || {
        for line in io::stdin().lines().map_while(io::Result::ok) {
            let _ = sender.send(line);
        }
        signal_hook::low_level::exit(0)
    };
    std::thread::Builder::new().spawn(read).map_err(no_thread)?;
    Ok(receiver)
}

fn receive<T: DeserializeOwned>(messages: &Receiver<String>) -> Result<T> {
    let line = messages.recv().map_err(|_| Error::Cancelled)?;
    serde_json::from_str(&line).map_err(|error| Error::Internal(error.to_string()))
}

fn open_session(folder: &Path, setup: &ChildSetup) -> Result<Session, ApiError> {
    let mut options = SessionOptions::default();
    options.threads = setup.threads;
    options.memory_limit = Some(setup.memory_limit);
    options.weights = toml::from_str(&setup.weights).map_err(|error| Error::Internal(error.to_string()))?;
    options.library = setup.library.open("the server's library")?;
    Ok(Session::confined(&Corpus::open(folder)?, &options)?)
}

fn answer(session: &Session, request: &SqlRequest) -> Result<String, ApiError> {
    let wanted = request.limit.unwrap_or(limits::ROWS);
    let rows = session.sql(&request.text)?;
    let mut warnings = rows.warnings().to_vec();
    let mut table = JsonTable::from_range(&rows.schema(), rows, 0..wanted + 1)?;
    warnings.extend(session.take_late_warnings()?);
    let has_more = table.cut(wanted);
    if has_more && request.limit.is_none() {
        return Err(ApiError::Rows(limits::ROWS));
    }
    Ok(serde_json::to_string(&SqlAnswer { table, has_more, warnings })?)
}

fn failure(error: &ApiError) -> SqlOutcome {
    match error {
        ApiError::Library(error) if is_out_of_memory(error) => SqlOutcome::OutOfMemory(error.to_string()),
        _ => SqlOutcome::Failed { status: error.status().as_u16(), message: error.to_string() },
    }
}
