//! This module shows on a terminal that a long command is still at work, and how many games it has scanned.
//!
//! The spinner appears only after two seconds, and only if standard error is a terminal. A process has one terminal, so
//! it has one spinner. Whatever else writes to the terminal must [`stop`] it first, which clears its line.

use std::io::{self, IsTerminal};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Mutex, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use indicatif::ProgressBar;

use crate::scan::games_scanned;
use crate::wording::counted;

const DELAY: Duration = Duration::from_secs(2);
const TICK: Duration = Duration::from_millis(100);

/// The thread that draws the spinner, and the sender whose drop ends that thread.
static RUNNING: Mutex<Option<(Sender<()>, JoinHandle<()>)>> = Mutex::new(None);

/// Shows the spinner from two seconds on, unless it is stopped before.
pub fn start() {
    stop();
    if !io::stderr().is_terminal() {
        return;
    }
    let ((sender, stopped), started, scanned_before) = (mpsc::channel(), Instant::now(), games_scanned());
    let draw = move || {
        let (spinner, mut wait) = (ProgressBar::new_spinner(), DELAY);
        while stopped.recv_timeout(wait) == Err(RecvTimeoutError::Timeout) {
            let (seconds, games) = (started.elapsed().as_secs(), games_scanned() - scanned_before);
            let scanned =
                if games > 0 { format!(", {} scanned", counted(games, "game")) } else { String::new() };
            spinner.set_message(format!("{seconds} s{scanned}"));
            spinner.tick();
            wait = TICK;
        }
        if wait == TICK {
            spinner.finish_and_clear();
        }
    };
    // The work goes on without a spinner if no thread can be started.
    if let Ok(thread) = thread::Builder::new().spawn(draw) {
        *RUNNING.lock().unwrap_or_else(PoisonError::into_inner) = Some((sender, thread));
    }
}

/// Clears the spinner, and returns whether it had been started.
pub fn stop() -> bool {
    let Some((sender, thread)) = RUNNING.lock().unwrap_or_else(PoisonError::into_inner).take() else {
        return false;
    };
    drop(sender);
    let _ = thread.join();
    true
}

/// A stream that stops the spinner before it writes, as its text may go to the same terminal.
pub struct StopsSpinner<W>(pub W);

impl<W: io::Write> io::Write for StopsSpinner<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        stop();
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        stop();
        self.0.flush()
    }
}
