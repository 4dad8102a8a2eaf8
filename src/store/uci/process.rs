//! This module runs an engine's process, and exchanges commands and replies with it.
//!
//! A thread of its own does all the writing and reading, so that the caller can give up on an engine that has stopped doing
//! either. Dropping the process kills it, on Unix with all that it has started. If plyscan itself is killed, the engine
//! sees the end of its input and quits.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::Duration;

use super::error::EngineFault;
use super::options::EngineOptions;
use super::reply::Reply;
use crate::background::{POLL, check_cancelled};
use crate::parallel::no_thread;
use crate::{Error, Result, ctrl_c};

/// A longer line is read in pieces of this size.
const LINE_BYTES: u64 = 1 << 16;
/// An engine reports its nodes only after each iteration, so it may stay silent for one more second for so many nodes.
const NODES_IN_A_SILENT_SECOND: u64 = 100_000;
/// An engine that searches fewer nodes than this in a second counts as hanging.
const SLOWEST_NODES_PER_SECOND: u64 = 100;
/// An engine may search this many nodes past twice its limit.
const EXTRA_NODES: u64 = 1_000_000;
/// The number of polls for which an engine that has closed its output is given time to exit.
const EXIT_POLLS: usize = 6;

/// Commands for the engine, and the reply that they ask for.
pub struct Request {
    pub commands: String,
    /// The word that begins the last line of the reply.
    pub last_word: &'static str,
    /// The nodes and the principal variations of a search. Both are 0 for any other request.
    pub nodes: u64,
    pub variations: usize,
}

impl Request {
    pub fn new(commands: String, last_word: &'static str) -> Request {
        Request { commands, last_word, nodes: 0, variations: 0 }
    }
}

pub struct EngineProcess {
    program: PathBuf,
    timeout: Duration,
    child: Child,
    requests: Sender<Request>,
    /// A reply is an error if the engine's output ended before its last line.
    replies: Receiver<Result<Reply, Reply>>,
    /// The nodes that the engine has reported for the current request.
    searched: Arc<AtomicU64>,
    /// This is set once the engine's pool wants no more answers.
    is_closed: Arc<AtomicBool>,
}

impl EngineProcess {
    pub fn start(options: &EngineOptions, is_closed: Arc<AtomicBool>) -> Result<EngineProcess> {
        let program = options.program();
        let (child, input, output) = spawn(program).map_err(|error| match error.kind() {
            io::ErrorKind::NotFound if !program.is_absolute() || !program.exists() => {
                EngineFault::Missing.of(program)
            }
            _ => EngineFault::CannotStart(error).of(program),
        })?;
        let ((requests, requested), (answered, replies)) = (channel(), channel());
        let (program, timeout, searched) =
            (program.to_owned(), options.timeout(), Arc::<AtomicU64>::default());
        let process = EngineProcess {
            program,
            timeout,
            child,
            requests,
            replies,
            searched: searched.clone(),
            is_closed,
        };
        let talk = move || {
            let (mut input, mut output) = (input, BufReader::new(output));
            for request in requested {
                let _ = answered.send(exchange(&request, &mut input, &mut output, &searched));
            }
        };
        std::thread::Builder::new().name("plyscan-uci".into()).spawn(talk).map_err(no_thread)?;
        Ok(process)
    }

    pub fn error(&self, fault: EngineFault) -> Error {
        fault.of(&self.program)
    }

    /// Sends a request and waits for its reply. After an error, the process must be dropped.
    pub fn ask(&mut self, request: Request) -> Result<Reply> {
        let Request { last_word, nodes, .. } = request;
        let longest_silence = self.timeout + Duration::from_secs(nodes / NODES_IN_A_SILENT_SECOND);
        self.searched.store(0, Relaxed);
        let _ = self.requests.send(request);
        // Polls are counted instead of the time, which would go on while plyscan is suspended.
        let (mut waited, mut last_progress, mut searched) = (Duration::ZERO, Duration::ZERO, 0);
        loop {
            check_cancelled()?;
            if self.is_closed.load(Relaxed) || ctrl_c::asks_to_stop() {
                return Err(Error::Cancelled);
            }
            match self.replies.recv_timeout(POLL) {
                Ok(Ok(reply)) => return Ok(reply),
                Ok(Err(reply)) => return Err(self.ended(reply.last_line)),
                Err(RecvTimeoutError::Disconnected) => return Err(self.ended(String::new())),
                Err(RecvTimeoutError::Timeout) => waited += POLL,
            }
            if self.searched.load(Relaxed) > searched {
                (searched, last_progress) = (self.searched.load(Relaxed), waited);
            }
            if searched > 2 * nodes + EXTRA_NODES {
                return Err(self.error(EngineFault::IgnoresLimit));
            }
            let earned = Duration::from_secs(searched / SLOWEST_NODES_PER_SECOND);
            if waited > longest_silence + earned.min(last_progress) {
                let fault = if last_word == "uciok" { EngineFault::NoGreeting } else { EngineFault::Hangs };
                return Err(self.error(fault(longest_silence.as_secs())));
            }
        }
    }

    fn ended(&mut self, last_line: String) -> Error {
        let exit = (0..EXIT_POLLS).find_map(|_| {
            std::thread::sleep(POLL);
            self.child.try_wait().ok()?
        });
        let status = exit.map_or("it closed its output".to_owned(), |status| status.to_string());
        self.error(EngineFault::Ended { status, last_line })
    }
}

/// Starts the program, and returns it with its input and with one pipe for its output and its errors.
fn spawn(program: &Path) -> io::Result<(Child, impl Write + Send + use<>, io::PipeReader)> {
    let (output, written) = io::pipe()?;
    let mut command = Command::new(program);
    command.stdin(Stdio::piped()).stdout(written.try_clone()?).stderr(written);
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    let mut child = command.spawn()?;
    let input = child.stdin.take().ok_or(io::ErrorKind::BrokenPipe)?;
    Ok((child, input, output))
}

#[allow(clippy::result_large_err)]
fn exchange(
    request: &Request,
    input: &mut impl Write,
    output: &mut impl BufRead,
    searched: &AtomicU64,
) -> Result<Reply, Reply> {
    // An engine that no longer reads may still have said why.
    let _ = input.write_all(request.commands.as_bytes());
    let (mut reply, mut bytes) = (Reply::expecting(request.variations), Vec::new());
    while output.take(LINE_BYTES).read_until(b'\n', &mut bytes).is_ok_and(|len| len > 0) {
        let line = String::from_utf8_lossy(&bytes);
        reply.read(&line);
        searched.store(reply.nodes, Relaxed);
        if line.split_whitespace().next() == Some(request.last_word) {
            return Ok(reply);
        }
        bytes.clear();
    }
    Err(reply)
}

impl Drop for EngineProcess {
    fn drop(&mut self) {
        #[cfg(unix)]
        {
            use rustix::process::{Pid, Signal, kill_process_group};
            let _ = kill_process_group(Pid::from_child(&self.child), Signal::KILL);
        }
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
