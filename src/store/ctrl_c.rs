//! This module makes Ctrl-C wait once the command has begun to commit a change, or while engines work for it.
//!
//! Until then, Ctrl-C ends the process at once, and the corpus stays as it was. From then on the command runs to its
//! end, so its exit status always tells whether the change was made. The library never takes over a signal by itself:
//! only the command asks for this.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, OnceLock};

use signal_hook::consts::{SIGINT, SIGTERM};

/// The exit status of a process that Ctrl-C has ended, by the convention of shells.
pub const INTERRUPTED: u8 = 130;

/// This exists if the command has asked to wait, and is set when Ctrl-C comes during a commit or after it.
static CAME_LATE: OnceLock<Arc<AtomicBool>> = OnceLock::new();

/// This exists if the command has asked to stop in good order, and is set by the first signal to stop.
static ASKED_TO_STOP: OnceLock<Arc<AtomicBool>> = OnceLock::new();

/// Asks that Ctrl-C be deferred from the next [`begin_commit`] on.
pub fn wait_for_commits() {
    CAME_LATE.get_or_init(Arc::default);
}

/// From now on Ctrl-C is only noted, if [`wait_for_commits`] has been called.
pub fn begin_commit() {
    if let Some(came_late) = CAME_LATE.get() {
        // Without the handler, Ctrl-C acts as a kill, which a commit survives too.
        let _ = signal_hook::flag::register(SIGINT, came_late.clone());
    }
}

/// Returns whether Ctrl-C came after a commit had begun.
pub fn came_late() -> bool {
    CAME_LATE.get().is_some_and(|came_late| came_late.load(SeqCst))
}

/// From now on, Ctrl-C, a request to terminate and the closing of the terminal only make the work of engines fail as
/// cancelled. The command can then end their processes, and keep what they have found. A second Ctrl-C ends it at once.
pub fn stop_in_good_order() {
    let asked = ASKED_TO_STOP.get_or_init(Arc::default);
    // Under `nohup`, which takes the terminal away, a hang-up must stay ignored.
    #[cfg(unix)]
    if std::io::IsTerminal::is_terminal(&std::io::stderr()) {
        let _ = signal_hook::flag::register(signal_hook::consts::SIGHUP, asked.clone());
    }
    for signal in [SIGINT, SIGTERM] {
        let _ = signal_hook::flag::register_conditional_shutdown(signal, INTERRUPTED.into(), asked.clone());
        let _ = signal_hook::flag::register(signal, asked.clone());
    }
}

/// Returns whether a signal has come since [`stop_in_good_order`] was called.
pub fn asks_to_stop() -> bool {
    ASKED_TO_STOP.get().is_some_and(|asked| asked.load(SeqCst))
}
