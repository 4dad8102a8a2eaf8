//! The native half of the Python package. `plyscan/__init__.py` is the half that users see.

use std::cell::Cell;
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use arrow::array::{RecordBatch, RecordBatchIterator};
use arrow::datatypes::SchemaRef;
use arrow::error::ArrowError;
use arrow::ffi_stream::FFI_ArrowArrayStream;
use pyo3::exceptions::{PyException, PyKeyboardInterrupt, PyOSError};
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use crate::columns::{Batches, Categories};
use crate::compile::{Observer, compile_observed, open_or_compile};
use crate::kernel::VectorLevel;
use crate::measures::power::Weights;
use crate::{CompileOptions, Corpus, Library, Mode, Query, Report, Result, Session, SessionOptions};

pyo3::create_exception!(plyscan, Error, PyException, "Any failure of plyscan but one of the file system.");
pyo3::create_exception!(plyscan, QueryError, Error, "A query or a library file is malformed.");
pyo3::create_exception!(plyscan, SqlError, Error, "A SQL statement is malformed, or failed.");
pyo3::create_exception!(plyscan, CorpusError, Error, "A corpus is missing, damaged, too new or in use.");
pyo3::create_exception!(plyscan, InputError, Error, "An input cannot be compiled.");

fn exception(error: crate::Error) -> PyErr {
    use crate::Error::{Cancelled, Damaged, Input, Invalid, Io, Query, Sql};
    let message = error.to_string();
    match error {
        Query(_) => QueryError::new_err(message),
        Sql(_) => SqlError::new_err(message),
        crate::Error::Corpus { .. } | Damaged { .. } => CorpusError::new_err(message),
        Input { .. } => InputError::new_err(message),
        Io { path, source } => PyOSError::new_err((
            source.raw_os_error().unwrap_or(0),
            source.to_string(),
            path.into_os_string(),
        )),
        Cancelled => PyKeyboardInterrupt::new_err(()),
        Invalid(_) => Error::new_err(message),
    }
}

thread_local! {
    /// Only inside [`released`] is it certain that nobody holds the GIL while waiting for this thread.
    static MAY_ATTACH: Cell<bool> = const { Cell::new(false) };
}

/// Does `work` without the GIL.
fn released<T: Send>(py: Python<'_>, work: impl FnOnce() -> Result<T> + Send) -> PyResult<T> {
    let before = MAY_ATTACH.replace(true);
    let result = py.detach(work);
    MAY_ATTACH.set(before);
    result.map_err(exception)
}

fn check_interrupt() -> Result<()> {
    let interrupted = MAY_ATTACH.get() && Python::attach(|py| py.check_signals().is_err());
    if interrupted { Err(crate::Error::Cancelled) } else { Ok(()) }
}

struct Interruptible;

impl Observer for Interruptible {
    fn progress(&self, _: &Report, _: u64, _: Option<u64>) -> Result<()> {
        check_interrupt()
    }
}

/// The fields of `plyscan.Report`, by name.
#[derive(IntoPyObject)]
struct ReportFields {
    games: u64,
    half_moves: u64,
    rejects: u64,
    duplicates: u64,
    warnings: u64,
    messages: Vec<String>,
}

#[pyfunction]
#[pyo3(signature = (inputs, output, *, append, overwrite, lean, strict, dedupe, openings))]
#[allow(clippy::too_many_arguments)]
fn compile(
    py: Python<'_>,
    inputs: Vec<PathBuf>,
    output: PathBuf,
    append: bool,
    overwrite: bool,
    lean: bool,
    strict: bool,
    dedupe: bool,
    openings: Option<PathBuf>,
) -> PyResult<ReportFields> {
    let mode = Mode::of_flags(append, overwrite);
    let options = CompileOptions { mode, lean, strict, dedupe, openings, ..CompileOptions::default() };
    let Report { games, half_moves, rejects, duplicates, warnings, messages } =
        released(py, || compile_observed(&inputs, &output, &options, &Interruptible))?;
    Ok(ReportFields { games, half_moves, rejects, duplicates, warnings, messages })
}

#[pyfunction]
#[pyo3(signature = (corpora, output, *, append, overwrite))]
fn join(
    py: Python<'_>,
    corpora: Vec<PathBuf>,
    output: PathBuf,
    append: bool,
    overwrite: bool,
) -> PyResult<()> {
    released(py, || {
        let corpora = corpora.iter().map(Corpus::open).collect::<Result<Vec<_>>>()?;
        crate::join(&corpora, output, Mode::of_flags(append, overwrite))?;
        Ok(())
    })
}

/// The `plyscan` command.
#[pyfunction]
fn main(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| crate::cli::main(arguments))
}

#[pyclass(frozen, module = "plyscan._native", name = "Corpus")]
struct NativeCorpus {
    corpus: Corpus,
    session: Session,
}

#[pymethods]
impl NativeCorpus {
    #[new]
    fn new(
        py: Python<'_>,
        path: PathBuf,
        libraries: Vec<PathBuf>,
        weights: Option<PathBuf>,
        threads: Option<std::num::NonZeroUsize>,
        memory_limit: Option<usize>,
    ) -> PyResult<NativeCorpus> {
        released(py, || {
            VectorLevel::check_environment()?;
            let weights = weights.as_deref().map(Weights::read).transpose()?.unwrap_or_default();
            let options =
                SessionOptions { threads, memory_limit, library: Library::read(&libraries)?, weights };
            let (corpus, _) = open_or_compile(&path, &Interruptible)?;
            let mut session = Session::new(&corpus, &options)?;
            session.interrupt_with(check_interrupt);
            Ok(NativeCorpus { corpus, session })
        })
    }

    fn games(&self) -> u64 {
        self.corpus.games()
    }

    fn library_warnings(&self) -> Vec<String> {
        [self.session.library().warnings(), self.session.warnings()].concat()
    }

    fn warning(&self, py: Python<'_>, query: &str) -> PyResult<Option<&'static str>> {
        released(py, || Ok(self.parse(query)?.warning()))
    }

    fn count(&self, py: Python<'_>, query: &str) -> PyResult<u64> {
        released(py, || self.corpus.count(&self.parse(query)?))
    }

    fn search(&self, py: Python<'_>, query: &str, limit: Option<usize>) -> PyResult<Stream> {
        let matches =
            released(py, || Ok(self.corpus.search(&self.parse(query)?).limit(limit.unwrap_or(usize::MAX))))?;
        let categories = Categories::new(&matches.schema());
        Ok(Stream::new(categories.schema(), matches.map(move |batch| categories.apply(&batch?))))
    }

    fn sql(&self, py: Python<'_>, text: &str) -> PyResult<Stream> {
        released(py, || self.session.sql(text)).map(|rows| Stream::new(rows.schema(), rows))
    }

    fn pgn(&self, py: Python<'_>, ids: Vec<u64>) -> PyResult<String> {
        released(py, || self.corpus.pgn(&ids))
    }
}

impl NativeCorpus {
    fn parse(&self, query: &str) -> Result<Query> {
        Ok(Query::parse_with(query, self.session.library())?)
    }
}

/// Batches that can be read once.
#[pyclass(frozen, module = "plyscan._native")]
struct Stream {
    schema: SchemaRef,
    batches: Mutex<Batches>,
}

impl Stream {
    fn new(schema: SchemaRef, batches: impl Iterator<Item = Result<RecordBatch>> + Send + 'static) -> Stream {
        Stream { schema, batches: Mutex::new(Box::new(batches)) }
    }

    fn take(&self) -> Batches {
        std::mem::replace(
            &mut self.batches.lock().unwrap_or_else(PoisonError::into_inner),
            Box::new(std::iter::empty()),
        )
    }
}

#[pymethods]
impl Stream {
    /// Computes every batch now, so that a failure is one of our exceptions and Ctrl-C works.
    fn computed(&self, py: Python<'_>) -> PyResult<Stream> {
        let batches: Vec<_> =
            released(py, || self.take().map(|batch| check_interrupt().and(batch)).collect())?;
        Ok(Stream::new(self.schema.clone(), batches.into_iter().map(Ok)))
    }

    fn columns(&self) -> Vec<String> {
        self.schema.fields().iter().map(|field| field.name().clone()).collect()
    }

    #[pyo3(signature = (requested_schema = None))]
    fn __arrow_c_stream__<'py>(
        &self,
        py: Python<'py>,
        requested_schema: Option<Bound<'py, PyAny>>,
    ) -> PyResult<Bound<'py, PyCapsule>> {
        // The protocol lets a producer keep its own schema.
        drop(requested_schema);
        // The C interface cannot carry a message with a NUL.
        let batches = self.take().map(|batch| {
            batch.map_err(|error| ArrowError::ComputeError(error.to_string().replace('\0', " ")))
        });
        let stream =
            FFI_ArrowArrayStream::new(Box::new(RecordBatchIterator::new(batches, self.schema.clone())));
        PyCapsule::new_with_value(py, stream, c"arrow_array_stream")
    }
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{
        CorpusError, Error, InputError, NativeCorpus, QueryError, SqlError, Stream, compile, join, main,
    };
}
