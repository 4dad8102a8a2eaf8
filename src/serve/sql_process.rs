//! This module defines the server's handle on a child process that runs SQL.
//!
//! Dropping the handle kills the child and waits for its end. A request owns the handle while its statement
//! runs, so no statement outlives its request.

use std::io::{self, BufRead, BufReader};
use std::path::Path;
use std::process::{Child, ChildStdin, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};

use plyscan_store::background::{POLL, check_cancelled};

use super::api_error::ApiError;
use super::memory_cap::OUT_OF_MEMORY_STATUS;
use super::settings::ServerSettings;
use super::sql_child::{CHILD_FLAG, ChildSetup, SqlOutcome, SqlReply, SqlRequest, send};

/// The message for a child that was stopped at the cap on its heap. Nothing is known of what it used the memory for.
const HEAP_IS_FULL: &str = "the query needs more memory than the limit allows; select fewer rows or shorter values, or raise --memory-limit";

pub struct SqlProcess {
    child: Child,
    requests: ChildStdin,
    /// The child's replies. A separate thread reads them from the pipe, so that a request can give up while it waits.
    replies: Receiver<SqlReply>,
    /// The memory limit in bytes for the child's sorts, groupings and joins.
    pub memory_limit: usize,
}

impl SqlProcess {
    /// Starts a child on the corpus in `folder`, and sends it its setup.
    pub fn start(folder: &Path, settings: &ServerSettings, memory_limit: usize) -> io::Result<SqlProcess> {
        let options = &settings.session;
        let setup = ChildSetup {
            threads: options.threads,
            memory_limit,
            library: options.library.source(),
            weights: toml::to_string(&options.weights).map_err(io::Error::other)?,
        };
        let mut command = settings.launcher.command();
        command.arg("serve").arg(format!("--{CHILD_FLAG}"));
        command.args(options.threads.map(|threads| format!("--threads={threads}")));
        let mut child = command.arg("--").arg(folder).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let pipes = child.stdin.take().zip(child.stdout.take());
        let (requests, output) = pipes.ok_or(io::ErrorKind::BrokenPipe)?;
        let (sender, replies) = channel();
        let mut process = SqlProcess { child, requests, replies, memory_limit };
        std::thread::Builder::new().spawn(move || {
            for line in BufReader::new(output).lines().map_while(io::Result::ok) {
                // The last line of a child that has died may be cut short.
                if let Ok(reply) = serde_json::from_str(&line) {
                    let _ = sender.send(reply);
                }
            }
        })?;
        send(&setup, &mut process.requests)?;
        Ok(process)
    }

    pub fn is_running(&mut self) -> bool {
        matches!(self.child.try_wait(), Ok(None))
    }

    /// Sends a statement, and waits until the child replies or ends, or the request is cancelled.
    pub fn ask(&mut self, request: &SqlRequest) -> Result<SqlReply, ApiError> {
        // This fails only if the child has ended, which the loop below reports with the cause.
        let _ = send(request, &mut self.requests);
        loop {
            check_cancelled()?;
            match self.replies.recv_timeout(POLL) {
                Ok(reply) => return Ok(reply),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => break,
            }
        }
        // A child that has closed its output is ending already, and keeps its exit status.
        let _ = self.child.kill();
        let status = self.child.wait().map_err(ApiError::SqlProcess)?;
        if status.code() == Some(OUT_OF_MEMORY_STATUS) {
            Ok(SqlReply { outcome: SqlOutcome::OutOfMemory(HEAP_IS_FULL.to_owned()), is_reusable: false })
        } else {
            Err(ApiError::SqlProcess(io::Error::other(format!("it ended with {status}"))))
        }
    }
}

impl Drop for SqlProcess {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
