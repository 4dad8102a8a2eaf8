//! Defines the native functions behind `plyscan.compile`, `plyscan.join` and the command that the wheel installs.
//!
//! None of them needs an open corpus, and each releases the GIL while it works.

use std::ffi::OsString;
use std::path::PathBuf;

use pyo3::prelude::*;

use super::waiting::in_background;
use crate::{Change, CompileOptions, Corpus, Mode, Report, Result};

/// The fields of `plyscan.Report`, by name.
#[derive(IntoPyObject)]
pub struct ReportFields {
    games: u64,
    half_moves: u64,
    rejects: u64,
    duplicates: u64,
    warnings: u64,
    messages: Vec<String>,
    skipped: Vec<DuplicateFields>,
    cut: u64,
    completed: u64,
    renamed: u64,
}

#[derive(IntoPyObject)]
struct DuplicateFields {
    file: String,
    line: u64,
    game_id: u64,
}

/// The keyword arguments of `plyscan.compile`, which arrive as a dictionary.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct CompileKeywords {
    append: bool,
    overwrite: bool,
    lean: bool,
    annotations: bool,
    strict: bool,
    dedupe: bool,
    list_duplicates: bool,
    openings: Option<PathBuf>,
    salvage: bool,
    encoding: Option<String>,
    piece_letters: Option<String>,
    columns: Vec<(String, String)>,
}

#[pyfunction]
pub fn compile(
    py: Python<'_>,
    inputs: Vec<PathBuf>,
    output: PathBuf,
    keywords: CompileKeywords,
) -> PyResult<ReportFields> {
    let options = CompileOptions {
        mode: Mode::from_flags(keywords.append, keywords.overwrite),
        lean: keywords.lean,
        annotations: keywords.annotations,
        strict: keywords.strict,
        dedupe: keywords.dedupe,
        list_duplicates: keywords.list_duplicates,
        openings: keywords.openings,
        salvage: keywords.salvage,
        encoding: keywords.encoding,
        piece_letters: keywords.piece_letters,
        columns: keywords.columns,
        ..CompileOptions::default()
    };
    let Report {
        games,
        half_moves,
        rejects,
        duplicates,
        warnings,
        messages,
        skipped,
        cut,
        completed,
        renamed,
    } = in_background(py, 0, move || crate::compile(&inputs, output, &options))?;
    let skipped = skipped
        .into_iter()
        .map(|game| DuplicateFields { file: game.file.to_string(), line: game.line, game_id: game.game_id })
        .collect();
    Ok(ReportFields {
        games,
        half_moves,
        rejects,
        duplicates,
        warnings,
        messages,
        skipped,
        cut,
        completed,
        renamed,
    })
}

#[pyfunction]
#[pyo3(signature = (corpora, output, *, append, overwrite, dedupe))]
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
