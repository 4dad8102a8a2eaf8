//! This module defines the package's Python exceptions, and converts the crate's errors into them.
//!
//! A failure of I/O becomes Python's own `OSError`, and a cancellation becomes `KeyboardInterrupt`. Every other
//! exception derives from `plyscan.Error`.

use pyo3::exceptions::{PyException, PyKeyboardInterrupt, PyOSError};
use pyo3::prelude::*;

pyo3::create_exception!(plyscan, Error, PyException, "Any failure of plyscan but one of the file system.");
pyo3::create_exception!(plyscan, QueryError, Error, "A query or a library file is malformed.");
pyo3::create_exception!(plyscan, SqlError, Error, "A SQL statement is malformed, or failed.");
pyo3::create_exception!(plyscan, CorpusError, Error, "A corpus is missing, damaged, too new or in use.");
pyo3::create_exception!(plyscan, InputError, Error, "An input cannot be compiled.");

pub fn exception(error: crate::Error) -> PyErr {
    use crate::Error::{Cancelled, Damaged, Input, Io, Query, Sql};
    let message = error.to_string();
    match error {
        Query(_) => QueryError::new_err(message),
        Sql(_) | crate::Error::MemoryLimit(_) => SqlError::new_err(message),
        crate::Error::Corpus { .. } | Damaged { .. } => CorpusError::new_err(message),
        Input { .. } => InputError::new_err(message),
        Io { path, source } => match source.raw_os_error() {
            Some(code) => PyOSError::new_err((code, source.to_string(), path.into_os_string())),
            // The kind selects the subclass of OSError.
            None => std::io::Error::new(source.kind(), message).into(),
        },
        Cancelled => PyKeyboardInterrupt::new_err(()),
        _ => Error::new_err(message),
    }
}
