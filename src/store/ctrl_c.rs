//! This module makes Ctrl-C wait once the command has begun to commit a change.
//!
//! Until then, Ctrl-C ends the process at once, and the corpus stays as it was. From then on the command runs to its
//! end, so its exit status always tells whether the change was made. The library never takes over a signal by itself:
//! only the command asks for this.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, OnceLock};

use signal_hook::consts::SIGINT;

/// This exists if the command has asked to wait, and is set when Ctrl-C comes during a commit or after it.
static CAME_LATE: OnceLock<Arc<AtomicBool>> = OnceLock::new();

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
