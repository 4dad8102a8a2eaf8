//! How Python waits for work: without the GIL, and ready for Ctrl-C.
//!
//! Each call has threads of its own. A lasting pool would be dead in a forked child, and hang it.

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use pyo3::exceptions::PyKeyboardInterrupt;
use pyo3::prelude::*;

use super::errors::exception;
use crate::background::{Background, Interrupt, thread_pool};
use crate::{Error, Result};

thread_local! {
    /// Set in a thread that has called us from Python. Any other, such as one of DuckDB's, must not
    /// ask for the GIL: whoever holds it may be waiting for that thread.
    static IS_PYTHONS: Cell<bool> = const { Cell::new(false) };
    /// What a signal handler raised while this thread waited.
    static RAISED: RefCell<Option<PyErr>> = const { RefCell::new(None) };
}

pub fn interrupt() -> Interrupt {
    Arc::new(|| {
        let raised = if IS_PYTHONS.get() { Python::try_attach(|py| py.check_signals().err()) } else { None };
        match raised.flatten() {
            Some(raised) => {
                RAISED.set(Some(raised));
                Err(Error::Cancelled)
            }
            None => Ok(()),
        }
    })
}

/// Another library reports our errors in its own way, so Python is given the Ctrl-C again.
pub fn repeat_interrupt() {
    if RAISED.take().is_some() {
        Python::try_attach(|py| {
            drop(py.import("_thread").and_then(|module| module.call_method0("interrupt_main")))
        });
    }
}

/// For calls that wait in the background by themselves.
pub fn released<T: Send>(py: Python<'_>, work: impl FnOnce() -> Result<T> + Send) -> PyResult<T> {
    IS_PYTHONS.set(true);
    let result = py.detach(work);
    let raised = RAISED.take();
    match (result, raised) {
        (Ok(value), None) => Ok(value),
        (Err(error), None) => Err(exception(error)),
        // Ctrl-C came after a change had begun to commit. The change was made, so the call has succeeded.
        (Ok(value), Some(raised)) if raised.is_instance_of::<PyKeyboardInterrupt>(py) => Ok(value),
        (_, Some(raised)) => Err(raised),
    }
}

/// On so many threads; on all cores, for 0.
pub fn in_background<T: Send + 'static>(
    py: Python<'_>,
    threads: usize,
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> PyResult<T> {
    released(py, || Background::run(&interrupt(), move || thread_pool(threads)?.install(work)))
}
