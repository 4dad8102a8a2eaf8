//! This module runs work for Python with the GIL released, and cancels it when a signal handler raises, as on Ctrl-C.
//!
//! Each call starts threads of its own. The threads of a long-lived pool would not exist in a forked child, which would
//! hang waiting for them. Requests come from Python as JSON, and results that are not rows go back as JSON.

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use plyscan_store::background::{Background, Interrupt, thread_pool};
use pyo3::exceptions::PyKeyboardInterrupt;
use pyo3::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::errors::exception;
use crate::{Error, Library, Result, read_request};

thread_local! {
    /// Whether Python has called into this module on this thread. Any other thread, such as one of DuckDB's, must not
    /// ask for the GIL: whoever holds it may be waiting for that thread.
    static IS_PYTHON_THREAD: Cell<bool> = const { Cell::new(false) };
    /// The exception that a signal handler raised while this thread waited.
    static RAISED: RefCell<Option<PyErr>> = const { RefCell::new(None) };
}

/// Returns the check that a waiting thread polls. It runs Python's signal handlers, and if one raises, it stores the
/// exception and fails with [`Error::Cancelled`].
pub fn interrupt() -> Interrupt {
    Arc::new(|| {
        let raised =
            if IS_PYTHON_THREAD.get() { Python::try_attach(|py| py.check_signals().err()) } else { None };
        match raised.flatten() {
            Some(raised) => {
                RAISED.set(Some(raised));
                Err(Error::Cancelled)
            }
            None => Ok(()),
        }
    })
}

/// Signals Ctrl-C to Python again if a signal handler has raised. A library that reads an Arrow stream reports the
/// stream's errors in its own way, so the interrupt would otherwise be lost.
pub fn repeat_interrupt() {
    if RAISED.take().is_some() {
        Python::try_attach(|py| {
            drop(py.import("_thread").and_then(|module| module.call_method0("interrupt_main")))
        });
    }
}

/// Runs `work` on this thread with the GIL released, and converts its error. It suits work that already waits in the
/// background and polls [`interrupt`] by itself.
pub fn without_gil<T: Send>(py: Python<'_>, work: impl FnOnce() -> Result<T> + Send) -> PyResult<T> {
    IS_PYTHON_THREAD.set(true);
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

/// Runs `work` on a new pool of `threads` threads, or of all cores for 0, while this thread waits for it or for Ctrl-C.
pub fn in_background<T: Send + 'static>(
    py: Python<'_>,
    threads: usize,
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> PyResult<T> {
    without_gil(py, || Background::run(&interrupt(), move || thread_pool(threads)?.install(work)))
}

/// Reads a request from the JSON of a call's keywords. Parsing a query may take long, and needs a deep stack, so it
/// runs in the background.
pub fn from_json<T: DeserializeOwned + Send + 'static>(
    py: Python<'_>,
    json: String,
    library: &Library,
) -> PyResult<T> {
    let library = library.clone();
    let read =
        move || read_request(&library, || serde_json::from_str(&json).and_then(serde_json::from_value));
    without_gil(py, || Background::run(&interrupt(), read))
}

pub fn to_json(result: impl Serialize) -> PyResult<String> {
    serde_json::to_string(&result).map_err(|error| exception(Error::Internal(error.to_string())))
}
