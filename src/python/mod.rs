//! The native half of the Python package. `plyscan/__init__.py` is the half that users see.

mod errors;
mod functions;
mod keywords;
mod open_corpus;
mod results;
mod upkeep;
mod waiting;

/// The wheel's `plyscan serve` caps the memory of its SQL with this.
#[global_allocator]
static ALLOCATOR: crate::serve::CappedAllocator<std::alloc::System> =
    crate::serve::CappedAllocator(std::alloc::System);

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use super::errors::{CorpusError, Error, InputError, QueryError, SqlError};
    #[pymodule_export]
    use super::functions::{compile, join, main};
    #[pymodule_export]
    use super::upkeep::{clear_rejects, compact, edit, remove, remove_duplicates, rename, subset, upgrade};
    #[pymodule_export]
    use super::{open_corpus::NativeCorpus, results::NativeResult};
}
