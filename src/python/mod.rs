//! This module defines `plyscan._native`, the extension module that the package's Python code wraps. Users see only
//! that wrapper.
//!
//! `NativeCorpus` is an open corpus, and its queries return a `NativeResult`, which hands rows to Python as Arrow
//! batches. Free functions compile, join and change corpora. The keywords of a call arrive as the JSON of one of the
//! library's requests, so a new option needs no code here. Long work goes through `without_gil` or `in_background`, which
//! release the GIL, respond to Ctrl-C, and turn errors into exceptions.

mod errors;
mod functions;
mod open_corpus;
mod results;
mod waiting;

/// The allocator with which the wheel's `plyscan serve` caps the memory of its SQL processes.
#[global_allocator]
static ALLOCATOR: crate::serve::CappedAllocator<std::alloc::System> =
    crate::serve::CappedAllocator(std::alloc::System);

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use super::errors::{CorpusError, Error, InputError, QueryError, SqlError};
    #[pymodule_export]
    use super::functions::{
        analyse, attach_file, attach_rows, clear_rejects, compact, compile, drop_analysis, drop_column,
        drop_index, edit, index, join, main, paradox, remove, remove_duplicates, rename, subset, upgrade,
    };
    #[pymodule_export]
    use super::{open_corpus::NativeCorpus, results::NativeResult};
}
