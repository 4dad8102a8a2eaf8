//! This module defines the native functions that need no open corpus: those that compile, join and change corpora, the
//! Paradox search, and the command that the wheel installs.
//!
//! Each releases the GIL while it works. One that changes a corpus prepares a [`Change`] and commits it without asking.

use std::ffi::OsString;
use std::path::PathBuf;

use arrow::ipc::reader::StreamReader;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use super::waiting::{from_json, in_background, to_json};
use crate::{AnalysisJob, AnalysisOptions, Change, Corpus, Library, Mode, ParadoxRequest, Query, Result};

#[pyfunction]
pub fn compile(py: Python<'_>, inputs: Vec<PathBuf>, output: PathBuf, options: String) -> PyResult<String> {
    let options = from_json(py, options, &Library::default())?;
    to_json(in_background(py, 0, move || crate::compile(&inputs, output, &options))?)
}

#[pyfunction]
pub fn paradox(py: Python<'_>, fen: String, request: String) -> PyResult<String> {
    let request: ParadoxRequest = from_json(py, request, &Library::default())?;
    in_background(py, 1, move || request.json(&fen))
}

#[pyfunction]
pub fn join(
    py: Python<'_>,
    corpora: Vec<PathBuf>,
    output: PathBuf,
    append: bool,
    overwrite: bool,
    dedupe: bool,
) -> PyResult<()> {
    in_background(py, 0, move || {
        let corpora = corpora.iter().map(Corpus::open).collect::<Result<Vec<_>>>()?;
        let mode = Mode::from_flags(append, overwrite);
        if dedupe {
            Change::join_without_duplicates(&corpora, output, mode)?.commit()
        } else {
            crate::join(&corpora, output, mode).map(drop)
        }
    })
}

/// Runs the `plyscan` command line, and returns its exit status. `launcher` is the command that starts another plyscan.
#[pyfunction]
pub fn main(py: Python<'_>, arguments: Vec<OsString>, launcher: Vec<OsString>) -> u8 {
    py.detach(|| crate::cli::main(arguments, launcher))
}

/// The number of games that a change affected, and its warnings.
type Committed = PyResult<(u64, Vec<String>)>;
/// The text of a query, the files of its library, and the folder of its tablebases.
type Filter = (String, Vec<PathBuf>, Option<PathBuf>);

/// Prepares and commits a change with the GIL released. `prepare` may add warnings to the vector that it is given.
fn commit(
    py: Python<'_>,
    prepare: impl FnOnce(&mut Vec<String>) -> Result<Change> + Send + 'static,
) -> Committed {
    in_background(py, 0, move || {
        let mut warnings = Vec::new();
        let change = prepare(&mut warnings)?;
        warnings.extend_from_slice(change.warnings());
        let games = change.games();
        change.commit()?;
        Ok((games, warnings))
    })
}

fn parse((text, libraries, syzygy): &Filter, warnings: &mut Vec<String>) -> Result<Query> {
    let library = Library::read(libraries)?.with_syzygy(syzygy.as_deref())?;
    let query = Query::parse_with(text, &library)?;
    warnings.extend_from_slice(library.warnings());
    warnings.extend(query.warning().map(str::to_owned));
    Ok(query)
}

fn parse_or_all(filter: Option<Filter>, warnings: &mut Vec<String>) -> Result<Query> {
    filter.map_or(Ok(Query::default()), |filter| parse(&filter, warnings))
}

#[pyfunction]
pub fn upgrade(py: Python<'_>, path: PathBuf) -> Committed {
    commit(py, move |_| Change::upgrade(path))
}

#[pyfunction]
pub fn compact(py: Python<'_>, path: PathBuf) -> Committed {
    commit(py, move |_| Change::compact(path))
}

/// Indexes a condition, or all built-in themes if `filter` is `None`.
#[pyfunction]
pub fn index(py: Python<'_>, path: PathBuf, filter: Option<Filter>) -> Committed {
    commit(py, move |warnings| match filter {
        Some(filter) => Change::index(path, &parse(&filter, warnings)?),
        None => Change::index_themes(path),
    })
}

#[pyfunction]
pub fn drop_index(py: Python<'_>, path: PathBuf, name: String) -> Committed {
    commit(py, move |_| Change::drop_index(path, &name))
}

/// Analyses the games that match, or all games if `filter` is `None`. `options` is the JSON of the other options.
#[pyfunction]
pub fn analyse(
    py: Python<'_>,
    path: PathBuf,
    filter: Option<Filter>,
    options: String,
    threads: usize,
) -> Committed {
    let mut options: AnalysisOptions = from_json(py, options, &Library::default())?;
    in_background(py, threads, move || {
        let mut warnings = Vec::new();
        options.filter = parse_or_all(filter, &mut warnings)?;
        let mut job = AnalysisJob::new(path, &options)?;
        warnings.extend_from_slice(&job.plan().warnings);
        job.run(|_| {})?;
        Ok((job.stored(), warnings))
    })
}

#[pyfunction]
pub fn drop_analysis(py: Python<'_>, path: PathBuf, filter: Option<Filter>) -> Committed {
    commit(py, move |warnings| Change::drop_analysis(path, &parse_or_all(filter, warnings)?))
}

#[pyfunction]
pub fn attach_file(py: Python<'_>, path: PathBuf, file: PathBuf, columns: Option<Vec<String>>) -> Committed {
    commit(py, move |_| Change::attach(path, file, columns.as_deref()))
}

/// `stream` holds the rows in Arrow's IPC stream format.
#[pyfunction]
pub fn attach_rows(
    py: Python<'_>,
    path: PathBuf,
    stream: PyBackedBytes,
    columns: Option<Vec<String>>,
) -> Committed {
    commit(py, move |_| Change::attach_rows(path, StreamReader::try_new(&*stream, None)?, columns.as_deref()))
}

#[pyfunction]
pub fn drop_column(py: Python<'_>, path: PathBuf, name: String) -> Committed {
    commit(py, move |_| Change::drop_column(path, &name))
}

#[pyfunction]
pub fn remove(py: Python<'_>, path: PathBuf, filter: Filter) -> Committed {
    commit(py, move |warnings| Change::remove(path, &parse(&filter, warnings)?))
}

#[pyfunction]
pub fn remove_duplicates(py: Python<'_>, path: PathBuf) -> Committed {
    commit(py, move |_| Change::remove_duplicates(path))
}

#[pyfunction]
pub fn edit(py: Python<'_>, path: PathBuf, filter: Filter, tags: Vec<(String, String)>) -> Committed {
    commit(py, move |warnings| Change::edit(path, &parse(&filter, warnings)?, &tags))
}

#[pyfunction]
pub fn rename(py: Python<'_>, path: PathBuf, names: Vec<(String, String)>) -> Committed {
    commit(py, move |_| Change::rename(path, &names))
}

#[pyfunction]
pub fn clear_rejects(py: Python<'_>, path: PathBuf) -> Committed {
    commit(py, move |_| Change::clear_rejects(path))
}

#[pyfunction]
pub fn subset(
    py: Python<'_>,
    path: PathBuf,
    filter: Filter,
    output: PathBuf,
    append: bool,
    overwrite: bool,
) -> Committed {
    commit(py, move |warnings| {
        let query = parse(&filter, warnings)?;
        Change::subset(&Corpus::open_or_compile(path)?, &query, output, Mode::from_flags(append, overwrite))
    })
}
