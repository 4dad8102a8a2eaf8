//! This module lets tests inject faults at named points of the code. A release build has none of this.
//!
//! `PLYSCAN_FAULT=kill:3` ends the process, as a kill would, at the third point that it passes, and
//! `fail:3` makes that point an I/O error. `kill:journal` does so at the first point of that name.
//! `interrupt:3` sends the process the signal of Ctrl-C there.

use std::io;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

/// The exit status of a process that a fault has killed.
const KILLED: i32 = 99;

/// Marks a point at which a test can inject a fault, and carries out that fault if `PLYSCAN_FAULT` selects it.
pub fn point(name: &str) -> io::Result<()> {
    static PASSED: AtomicUsize = AtomicUsize::new(0);
    if !cfg!(debug_assertions) {
        return Ok(());
    }
    let Ok(fault) = std::env::var("PLYSCAN_FAULT") else { return Ok(()) };
    let number = PASSED.fetch_add(1, Relaxed) + 1;
    match fault.split_once(':') {
        Some((_, selector)) if selector != name && selector.parse() != Ok(number) => Ok(()),
        Some(("kill", _)) => {
            eprintln!("killed at the fault point {name}");
            std::process::exit(KILLED)
        }
        Some(("interrupt", _)) => signal_hook::low_level::raise(signal_hook::consts::SIGINT),
        _ => Err(io::Error::other(format!("failed at the fault point {name}"))),
    }
}
