//! This module defines [`NativeCorpus`], the native object behind `plyscan.Corpus`: an open corpus with its SQL
//! session.
//!
//! Its methods read a request from JSON, and call the library with the GIL released. A search returns a lazy
//! [`NativeResult`], which scans the corpus only when its rows are read.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use arrow::ipc::reader::StreamReader;
use plyscan_engine::cpu::VectorLevel;
use plyscan_store::analysis::players::{name_warning, parse_name};
use plyscan_store::analysis::puzzles::{PuzzleSearch, puzzle_rows};
use plyscan_store::background::{Background, thread_pool};
use plyscan_store::columns::batches_or_error;
use plyscan_store::corpus::ProtectedPaths;
use plyscan_store::output::Format;
use plyscan_store::scan::ResultSet;
use pyo3::prelude::*;
use serde::de::DeserializeOwned;

use super::results::NativeResult;
use super::waiting::{from_json, in_background, interrupt, to_json, without_gil};
use crate::request::{TrainingRequest, sql_result};
use crate::{
    Corpus, Dossier, ExploreOptions, ExportRequest, KingAttackStudy, Library, PlanOptions, Preparation,
    PrepareOptions, Query, Repertoire, RepertoireOptions, Result, SearchRequest, Session, SessionOptions,
    Weights,
};

/// The summary of a report, its HTML page, and its tables by name.
type ReportParts = (String, String, Vec<(&'static str, NativeResult)>);
/// The rows of a check against a repertoire; its departures, lapses and choices; its cost; and the warnings.
type CheckParts = (NativeResult, [NativeResult; 3], Option<f64>, Vec<String>);
/// The number of rows in a file, and of CSV cells that were escaped so that a spreadsheet does not run them as formulas.
type Written = PyResult<(u64, u64)>;

#[pyclass(frozen, module = "plyscan._native", name = "Corpus")]
pub struct NativeCorpus {
    corpus: Corpus,
    session: Session,
    /// The number of threads for a query. With 0, it uses all cores.
    threads: usize,
    memory_limit: Option<usize>,
    weights: Weights,
}

// Python aligns its objects to 16 bytes.
const _: () = assert!(align_of::<NativeCorpus>() <= 16);

#[pymethods]
impl NativeCorpus {
    #[new]
    fn new(
        py: Python<'_>,
        path: PathBuf,
        libraries: Vec<PathBuf>,
        weights: Option<PathBuf>,
        syzygy: Option<PathBuf>,
        threads: Option<NonZeroUsize>,
        memory_limit: Option<usize>,
    ) -> PyResult<NativeCorpus> {
        let pool_size = threads.map_or(0, usize::from);
        in_background(py, pool_size, move || {
            VectorLevel::check_environment()?;
            let protected = ProtectedPaths::default();
            libraries.iter().chain(&weights).chain([&path]).for_each(|file| protected.add(file));
            let weights = weights.as_deref().map(Weights::read).transpose()?.unwrap_or_default();
            let mut options = SessionOptions::default();
            options.threads = threads;
            options.memory_limit = memory_limit;
            options.library = Library::read(&libraries)?.with_syzygy(syzygy.as_deref())?;
            options.weights = weights;
            let corpus = Corpus::open_or_compile(&path)?;
            let mut session = Session::protecting(&corpus, &options, protected)?;
            session.interrupt_with(interrupt());
            Ok(NativeCorpus { corpus, session, threads: pool_size, memory_limit, weights })
        })
    }

    fn games(&self) -> u64 {
        self.corpus.games()
    }

    fn library_warnings(&self) -> Vec<String> {
        [self.session.library().warnings(), self.session.warnings()].concat()
    }

    /// Returns the warnings of a query about games or, if `of_games` is false, of a condition on plies.
    fn warnings(&self, py: Python<'_>, query: &str, of_games: bool) -> PyResult<Vec<String>> {
        let query = self.parse(py, query)?;
        let advice = query.warning().filter(|_| of_games).map(str::to_owned);
        let of_names = self.run_single_threaded(py, move |corpus| corpus.name_warnings(&query))?;
        Ok(advice.into_iter().chain(of_names).collect())
    }

    fn count(&self, py: Python<'_>, request: String) -> PyResult<u64> {
        let request: SearchRequest = self.request(py, request)?;
        self.run(py, move |corpus| request.count(corpus))
    }

    fn explain(&self, py: Python<'_>, request: String) -> PyResult<NativeResult> {
        let request: SearchRequest = self.request(py, request)?;
        self.run(py, move |corpus| request.explain(corpus)).map(NativeResult::from_batch)
    }

    fn search(&self, py: Python<'_>, request: String) -> PyResult<NativeResult> {
        let request = SearchRequest { memory_limit: self.memory_limit, ..self.request(py, request)? };
        let rows = ResultSet::from(without_gil(py, || request.run(&self.corpus))?);
        Ok(NativeResult(self.pooled(rows.with_categories())))
    }

    fn why_empty(&self, py: Python<'_>, request: String) -> PyResult<Option<String>> {
        let request: SearchRequest = self.request(py, request)?;
        self.run(py, move |corpus| corpus.why_empty(&request.whole_query()))
    }

    fn players(&self, py: Python<'_>, name: Option<String>, suggest: bool) -> PyResult<NativeResult> {
        let list = if suggest { Corpus::suggested_merges } else { Corpus::players };
        self.run(py, move |corpus| list(corpus, name.as_deref())).map(NativeResult::from_batch)
    }

    fn indexes(&self, py: Python<'_>) -> PyResult<NativeResult> {
        self.run(py, Corpus::indexes).map(NativeResult::from_batch)
    }

    fn why_no_player(&self, py: Python<'_>, name: String) -> PyResult<Option<String>> {
        self.run(py, move |corpus| corpus.why_no_player(&name))
    }

    fn name_warning(&self, py: Python<'_>, name: String) -> PyResult<Option<String>> {
        self.run_single_threaded(py, move |corpus| name_warning(corpus, &parse_name(&name)?))
    }

    fn explore(&self, py: Python<'_>, moves: String, options: String) -> PyResult<NativeResult> {
        let mut options: ExploreOptions = self.request(py, options)?;
        options.memory_limit = self.memory_limit;
        let rows = self.run(py, move |corpus| corpus.explorer_rows(&moves, &options))?;
        Ok(NativeResult(self.pooled(rows.with_categories())))
    }

    fn why_no_moves(&self, py: Python<'_>, moves: String, options: String) -> PyResult<Option<String>> {
        let options = self.request(py, options)?;
        self.run(py, move |corpus| corpus.why_no_moves(&moves, &options))
    }

    fn check_repertoire(
        &self,
        py: Python<'_>,
        path: PathBuf,
        side: String,
        options: String,
    ) -> PyResult<CheckParts> {
        let options = self.request(py, options)?;
        let (rows, summary, choices, warnings) = self.run(py, move |corpus| {
            let (repertoire, warnings) = read_repertoire(corpus, &path, &side, &options)?;
            let summary = corpus.repertoire_summary(&repertoire, &options)?;
            Ok((corpus.departure_rows(&repertoire, &options)?, summary, repertoire.choices()?, warnings))
        })?;
        let tables = [summary.departures, summary.lapses, choices].map(NativeResult::from_batch);
        Ok((NativeResult(self.pooled(rows)), tables, summary.cost, warnings))
    }

    /// Returns the gaps, the coverage, its unanswered part, and the warnings.
    fn repertoire_gaps(
        &self,
        py: Python<'_>,
        path: PathBuf,
        side: String,
        options: String,
    ) -> PyResult<(NativeResult, f64, f64, Vec<String>)> {
        let options = self.request(py, options)?;
        self.run(py, move |corpus| {
            let (repertoire, warnings) = read_repertoire(corpus, &path, &side, &options)?;
            let gaps = corpus.repertoire_gaps(&repertoire, &options)?;
            Ok((NativeResult::from_batch(gaps.rows), gaps.coverage, gaps.unanswered, warnings))
        })
    }

    fn trend(&self, py: Python<'_>, moves: String, options: String, by: String) -> PyResult<NativeResult> {
        let (options, by) = (self.request(py, options)?, self.request(py, by)?);
        self.run(py, move |corpus| corpus.trend(&moves, &options, by)).map(NativeResult::from_batch)
    }

    fn report(&self, py: Python<'_>, options: String) -> PyResult<ReportParts> {
        let options = self.request(py, options)?;
        self.run(py, move |corpus| report_parts(&corpus.report(&options)?))
    }

    fn similar(&self, py: Python<'_>, position: String, options: String) -> PyResult<NativeResult> {
        let options = self.request(py, options)?;
        let rows = self.run(py, move |corpus| corpus.similar(&position, &options).map(ResultSet::from))?;
        Ok(NativeResult(self.pooled(rows.with_categories())))
    }

    /// Returns the rows, the report, the PGN and the picture.
    fn plans(
        &self,
        py: Python<'_>,
        subject: &str,
        options: String,
    ) -> PyResult<(NativeResult, ReportParts, String, String)> {
        let mut options: PlanOptions = self.request(py, options)?;
        without_gil(py, || options.set_subject(subject, self.session.library()))?;
        self.run(py, move |corpus| {
            let plans = corpus.plans(&options)?;
            let svg = plans.svg();
            Ok((NativeResult::from_batch(plans.rows), report_parts(&plans.report)?, plans.pgn, svg))
        })
    }

    /// Returns the rows, the report, the PGN and the warnings.
    fn prepare(
        &self,
        py: Python<'_>,
        options: String,
        repertoire: Option<PathBuf>,
    ) -> PyResult<(NativeResult, ReportParts, String, Vec<String>)> {
        let options: PrepareOptions = self.request(py, options)?;
        self.run(py, move |corpus| {
            let repertoire = repertoire.map(|path| Repertoire::read(path, &options.side)).transpose()?;
            let Preparation { rows, report, pgn, .. } = corpus.prepare(&options, repertoire.as_ref())?;
            let warnings = repertoire.iter().flat_map(Repertoire::warnings).cloned().collect();
            Ok((NativeResult::from_batch(rows), report_parts(&report)?, pgn, warnings))
        })
    }

    fn novelties(&self, py: Python<'_>, moves: String, options: String) -> PyResult<NativeResult> {
        let options = self.request(py, options)?;
        self.run(py, move |corpus| corpus.novelties(&moves, &options)).map(NativeResult::from_batch)
    }

    fn why_no_novelties(&self, py: Python<'_>, moves: String, options: String) -> PyResult<String> {
        let options = self.request(py, options)?;
        self.run(py, move |corpus| corpus.why_no_novelties(&moves, &options))
    }

    /// Returns the puzzles and the warnings.
    fn puzzles(&self, py: Python<'_>, options: String) -> PyResult<(NativeResult, Vec<String>)> {
        let options = self.request(py, options)?;
        self.run(py, move |corpus| {
            let (search, mut puzzles) = (PuzzleSearch::new(corpus, &options)?, Vec::new());
            search.run(&mut puzzles, |_, _| {})?;
            Ok((NativeResult(puzzle_rows(puzzles, &options)?), search.warnings().to_vec()))
        })
    }

    fn heatmap(&self, py: Python<'_>, pieces: String, request: String) -> PyResult<NativeResult> {
        let request: SearchRequest = self.request(py, request)?;
        self.run(py, move |corpus| corpus.heatmap(&pieces, Some(&request.whole_query()))?.table())
            .map(NativeResult::from_batch)
    }

    fn king_attack(&self, py: Python<'_>, sample: usize, seed: u64) -> PyResult<(String, NativeResult)> {
        self.run(py, move |corpus| {
            let study = KingAttackStudy::run(corpus, sample, seed)?;
            let rows = study.rows()?;
            Ok((study.summary(), NativeResult(ResultSet::from_batches(rows[0].schema(), rows))))
        })
    }

    fn verify(&self, py: Python<'_>) -> PyResult<()> {
        self.run(py, Corpus::verify)
    }

    fn predicates(&self) -> PyResult<String> {
        to_json(crate::predicates(self.session.library()))
    }

    fn themes(&self, py: Python<'_>, game_id: u64) -> PyResult<String> {
        to_json(self.run_single_threaded(py, move |corpus| corpus.themes(game_id))?)
    }

    fn diagram(&self, py: Python<'_>, game_id: u64, line: u32, ply: i64, flip: bool) -> PyResult<String> {
        self.run_single_threaded(py, move |corpus| corpus.diagram_in_line(game_id, line, ply, flip))
    }

    fn power_log(&self, py: Python<'_>, game_id: u64) -> PyResult<String> {
        let weights = self.weights;
        self.run_single_threaded(py, move |corpus| corpus.power_log(game_id, &weights))
    }

    fn power_chart(&self, py: Python<'_>, game_id: u64, ply: i64) -> PyResult<String> {
        let weights = self.weights;
        self.run_single_threaded(py, move |corpus| corpus.power_chart(game_id, ply, &weights))
    }

    fn pgn(&self, py: Python<'_>, ids: Vec<u64>) -> PyResult<String> {
        self.run_single_threaded(py, move |corpus| corpus.pgn(&ids))
    }

    fn add_file(&self, py: Python<'_>, name: &str, path: PathBuf) -> PyResult<()> {
        without_gil(py, || self.session.add_file(name, path))
    }

    /// Registers a table for SQL. `stream` holds its rows in Arrow's IPC stream format.
    fn add_table(&self, py: Python<'_>, name: &str, stream: &[u8]) -> PyResult<()> {
        without_gil(py, || {
            let batches = StreamReader::try_new(stream, None)?;
            self.session.add_table(name, batches.schema(), batches.collect::<Result<_, _>>()?)
        })
    }

    /// Returns the rows of the last statement, and the warnings of all.
    fn sql(&self, py: Python<'_>, text: &str) -> PyResult<(NativeResult, Vec<String>)> {
        let rows = without_gil(py, || self.session.sql(text))?;
        let warnings = rows.warnings().to_vec();
        Ok((NativeResult(sql_result(rows, &self.corpus)), warnings))
    }

    fn take_late_warnings(&self, py: Python<'_>) -> PyResult<Vec<String>> {
        without_gil(py, || self.session.take_late_warnings())
    }

    fn write(&self, py: Python<'_>, result: &NativeResult, path: PathBuf, options: String) -> Written {
        let mut rows = result.0.clone();
        rows.corpus = Some(self.corpus.clone());
        let format = without_gil(py, || Format::for_file(&path, Format::Table))?;
        self.write_file(py, &rows, &path, format, options)
    }

    fn export(&self, py: Python<'_>, request: String, path: PathBuf, options: String) -> Written {
        let request: ExportRequest = self.request(py, request)?;
        let format = without_gil(py, || Format::for_file(&path, Format::Parquet))?;
        let (mut all_rows, mut all_guarded) = (0, 0);
        for part in without_gil(py, || request.parts(&self.corpus, &self.session, format))? {
            let file = part.path(&path);
            let (rows, guarded) =
                self.write_file(py, &self.pooled(part.rows), &file, format, options.clone())?;
            (all_rows, all_guarded) = (all_rows + rows, all_guarded + guarded);
        }
        Ok((all_rows, all_guarded))
    }

    fn training_rows(&self, py: Python<'_>, request: String) -> PyResult<NativeResult> {
        let request: TrainingRequest = self.request(py, request)?;
        Ok(NativeResult(without_gil(py, || request.rows(&self.corpus, &self.session))?))
    }
}

/// Reads a repertoire, and returns it with the warnings about it and about the games that are held against it.
fn read_repertoire(
    corpus: &Corpus,
    path: &Path,
    side: &str,
    options: &RepertoireOptions,
) -> Result<(Repertoire, Vec<String>)> {
    let repertoire = Repertoire::read(path, side)?;
    let warnings =
        repertoire.warnings().iter().cloned().chain(corpus.why_no_games_for(&repertoire, options)?).collect();
    Ok((repertoire, warnings))
}

impl NativeCorpus {
    fn request<T: DeserializeOwned + Send + 'static>(&self, py: Python<'_>, json: String) -> PyResult<T> {
        from_json(py, json, self.session.library())
    }

    /// Runs `work` on the threads that the corpus was opened with.
    fn run<T: Send + 'static>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&Corpus) -> Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let corpus = self.corpus.clone();
        in_background(py, self.threads, move || work(&corpus))
    }

    /// Runs `work` on one thread. It suits work that takes less time than starting more threads would.
    fn run_single_threaded<T: Send + 'static>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&Corpus) -> Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let corpus = self.corpus.clone();
        in_background(py, 1, move || work(&corpus))
    }

    /// Returns the same rows, computed in the background on the corpus's threads each time that they are read.
    fn pooled(&self, rows: ResultSet) -> ResultSet {
        let threads = self.threads;
        rows.converted(rows.schema.clone(), move |mut batches| {
            let start = move || {
                Background::start(&interrupt(), move |out| {
                    let pool = thread_pool(threads)?;
                    while let Some(batch) = pool.install(|| batches.next()) {
                        out.emit(batch?)?;
                    }
                    Ok(())
                })
            };
            // DuckDB opens streams that it never reads, so nothing starts before the first batch.
            Box::new(std::iter::once_with(start).flat_map(batches_or_error))
        })
    }

    fn write_file(
        &self,
        py: Python<'_>,
        rows: &ResultSet,
        path: &Path,
        format: Format,
        options: String,
    ) -> Written {
        let options = self.request(py, options)?;
        without_gil(py, || {
            self.session.protected().check(path)?;
            let written = rows.write_file(path, format, &options)?;
            Ok((written.rows, written.guarded_cells))
        })
    }

    fn parse(&self, py: Python<'_>, query: &str) -> PyResult<Query> {
        let (text, library) = (query.to_owned(), self.session.library().clone());
        without_gil(py, || Background::run(&interrupt(), move || Ok(Query::parse_with(&text, &library)?)))
    }
}

fn report_parts(report: &Dossier) -> Result<ReportParts> {
    let tables = report.tables().map(|(name, rows)| (name, NativeResult::from_batch(rows.clone())));
    Ok((report.summary(), report.html()?, tables.collect()))
}
