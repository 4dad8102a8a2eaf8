//! Defines the native functions that change a corpus, or copy a part of it.
//!
//! Each prepares a [`Change`] and commits it without asking. It returns the number of games affected, and any warnings.

use std::path::PathBuf;

use pyo3::prelude::*;

use super::waiting::in_background;
use crate::{Change, Corpus, Library, Mode, Query, Result};

/// The number of games that a change affected, and its warnings.
type Committed = PyResult<(u64, Vec<String>)>;
/// The text of a query, and the files of its library.
type Filter = (String, Vec<PathBuf>);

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

fn parse((text, libraries): &Filter, warnings: &mut Vec<String>) -> Result<Query> {
    let library = Library::read(libraries)?;
    let query = Query::parse_with(text, &library)?;
    warnings.extend_from_slice(library.warnings());
    warnings.extend(query.warning().map(str::to_owned));
    Ok(query)
}

#[pyfunction]
pub fn upgrade(py: Python<'_>, path: PathBuf) -> Committed {
    commit(py, move |_| Change::upgrade(path))
}

#[pyfunction]
pub fn compact(py: Python<'_>, path: PathBuf) -> Committed {
    commit(py, move |_| Change::compact(path))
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
#[pyo3(signature = (path, filter, output, *, append, overwrite))]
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
