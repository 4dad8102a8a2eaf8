//! Defines [`NativeCorpus`], the native object behind `plyscan.Corpus`: an open corpus with its SQL session.
//!
//! Its methods convert their arguments and call the library with the GIL released. A search returns a lazy
//! [`NativeResult`], which scans the corpus only when its rows are read.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use arrow::ipc::reader::StreamReader;
use plyscan_engine::cpu::VectorLevel;
use plyscan_store::background::{Background, thread_pool};
use plyscan_store::columns::{Batches, Categories, batches_or_error};
use plyscan_store::corpus::Protected;
use pyo3::prelude::*;

use super::keywords::{DossierFields, ExploreKeywords, SearchKeywords, WriteKeywords};
use super::results::NativeResult;
use super::waiting::{in_background, interrupt, released};
use crate::{
    Corpus, DossierOptions, ExploreOptions, Library, Matches, Order, Query, Result, Session, SessionOptions,
    Weights, WriteOptions,
};

#[pyclass(frozen, module = "plyscan._native", name = "Corpus")]
pub struct NativeCorpus {
    corpus: Corpus,
    session: Session,
    /// The number of threads for a query. With 0, it uses all cores.
    threads: usize,
    memory_limit: Option<usize>,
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
        threads: Option<NonZeroUsize>,
        memory_limit: Option<usize>,
    ) -> PyResult<NativeCorpus> {
        let pool_size = threads.map_or(0, usize::from);
        in_background(py, pool_size, move || {
            VectorLevel::check_environment()?;
            let protected = Protected::default();
            libraries.iter().chain(&weights).chain([&path]).for_each(|file| protected.add(file));
            let weights = weights.as_deref().map(Weights::read).transpose()?.unwrap_or_default();
            let options =
                SessionOptions { threads, memory_limit, library: Library::read(&libraries)?, weights };
            let corpus = Corpus::open_or_compile(&path)?;
            let mut session = Session::protecting(&corpus, &options, protected)?;
            session.interrupt_with(interrupt());
            Ok(NativeCorpus { corpus, session, threads: pool_size, memory_limit })
        })
    }

    fn games(&self) -> u64 {
        self.corpus.games()
    }

    fn library_warnings(&self) -> Vec<String> {
        [self.session.library().warnings(), self.session.warnings()].concat()
    }

    fn warning(&self, py: Python<'_>, query: &str) -> PyResult<Option<&'static str>> {
        Ok(self.parse(py, query)?.warning())
    }

    fn count(&self, py: Python<'_>, query: &str) -> PyResult<u64> {
        let (corpus, query) = (self.corpus.clone(), self.parse(py, query)?);
        in_background(py, self.threads, move || corpus.count(&query))
    }

    fn why_empty(&self, py: Python<'_>, query: &str) -> PyResult<Option<String>> {
        let (corpus, query) = (self.corpus.clone(), self.parse(py, query)?);
        in_background(py, self.threads, move || corpus.why_empty(&query))
    }

    fn search(&self, py: Python<'_>, query: &str, keywords: SearchKeywords) -> PyResult<NativeResult> {
        let (mut matches, library) = (
            self.corpus.search(&self.parse(py, query)?).memory_limit(self.memory_limit),
            self.session.library().clone(),
        );
        let SearchKeywords { limit, sort, columns, every_ply, distinct, sample, seed } = keywords;
        let choose = move || {
            matches = matches
                .ordered_by(sort.map(|text| Order::parse(&text, &library)).transpose()?.unwrap_or_default());
            if every_ply {
                matches = matches.at_every_ply();
            }
            if distinct {
                matches = matches.distinct();
            }
            if let Some(rows) = sample {
                matches = matches.sample(rows, seed);
            }
            if let Some(names) = columns {
                matches = matches.with_columns(&names)?;
            }
            Ok(matches.limit(limit.unwrap_or(usize::MAX)))
        };
        Ok(self.listed(released(py, || Background::run(&interrupt(), choose))?))
    }

    fn players(&self, py: Python<'_>, name: Option<String>, suggest: bool) -> PyResult<NativeResult> {
        let corpus = self.corpus.clone();
        let list = if suggest { Corpus::suggested_merges } else { Corpus::players };
        in_background(py, self.threads, move || list(&corpus, name.as_deref())).map(NativeResult::of_batch)
    }

    fn explore(&self, py: Python<'_>, moves: String, keywords: ExploreKeywords) -> PyResult<NativeResult> {
        let ExploreKeywords { fen, filter, depth, min_games, names, openings, top } = keywords;
        let filter = filter.map(|text| self.parse(py, &text)).transpose()?;
        let (corpus, options) = (
            self.corpus.clone(),
            ExploreOptions {
                fen,
                filter,
                depth,
                min_games,
                names,
                openings,
                memory_limit: self.memory_limit,
            },
        );
        match top {
            Some(games) => {
                Ok(self
                    .listed(in_background(py, 1, move || corpus.top_games(&moves, &options))?.limit(games)))
            }
            None => {
                let rows = in_background(py, self.threads, move || corpus.explorer_rows(&moves, &options))?;
                Ok(NativeResult::new(released(py, || rows.schema())?, None, move || Ok(rows.batches())))
            }
        }
    }

    fn report(
        &self,
        py: Python<'_>,
        player: Option<String>,
        moves: Option<String>,
        filter: Option<&str>,
    ) -> PyResult<DossierFields> {
        let options =
            DossierOptions { player, moves, filter: filter.map(|text| self.parse(py, text)).transpose()? };
        let corpus = self.corpus.clone();
        in_background(py, self.threads, move || {
            let dossier = corpus.report(&options)?;
            let tables =
                dossier.tables().map(|(name, rows)| (name, NativeResult::of_batch(rows.clone()))).collect();
            Ok(DossierFields { summary: dossier.summary(), html: dossier.html()?, tables })
        })
    }

    fn diagram(&self, py: Python<'_>, game_id: u64, ply: i64, flip: bool) -> PyResult<String> {
        let corpus = self.corpus.clone();
        in_background(py, 1, move || corpus.diagram(game_id, ply, flip))
    }

    fn add_file(&self, py: Python<'_>, name: &str, path: PathBuf) -> PyResult<()> {
        released(py, || self.session.add_file(name, path))
    }

    /// Registers a table for SQL. `stream` holds its rows in Arrow's IPC stream format.
    fn add_table(&self, py: Python<'_>, name: &str, stream: &[u8]) -> PyResult<()> {
        released(py, || {
            let batches = StreamReader::try_new(stream, None)?;
            self.session.add_table(name, batches.schema(), batches.collect::<Result<_, _>>()?)
        })
    }

    /// Writes `result` to a file. It returns the number of rows, and the number of CSV cells that were escaped so that
    /// a spreadsheet does not run them as formulas.
    fn write(
        &self,
        py: Python<'_>,
        result: &NativeResult,
        path: PathBuf,
        keywords: WriteKeywords,
    ) -> PyResult<(u64, u64)> {
        let WriteKeywords { mark, from_match, before, exact, title, task, answer_plies } = keywords;
        released(py, || {
            self.session.protected().check(&path)?;
            let written = self.corpus.write(
                result.listing()?,
                &path,
                WriteOptions { mark, from_match, before, exact, title, task, answer_plies },
            )?;
            Ok((written.rows, written.guarded_cells))
        })
    }

    fn sql(&self, py: Python<'_>, text: &str) -> PyResult<NativeResult> {
        let rows = released(py, || self.session.sql(text))?;
        let (schema, again) = (rows.schema(), rows.repeater());
        Ok(NativeResult::new(schema, Some(Box::new(rows)), move || -> Result<Batches> {
            Ok(Box::new(again()?))
        }))
    }

    fn pgn(&self, py: Python<'_>, ids: Vec<u64>) -> PyResult<String> {
        let corpus = self.corpus.clone();
        in_background(py, 1, move || corpus.pgn(&ids))
    }
}

impl NativeCorpus {
    /// Wraps a search as a result that runs the search again, in the background, each time that it is read.
    fn listed(&self, search: Matches) -> NativeResult {
        let (schema, terms, threads) =
            (Categories::new(&search.schema()).schema(), search.terms(), self.threads);
        let result = NativeResult::new(schema, None, move || {
            let mut matches = search.again();
            let start = move || {
                Background::start(&interrupt(), move |out| {
                    let (pool, categories) = (thread_pool(threads)?, Categories::new(&matches.schema()));
                    while let Some(batch) = pool.install(|| matches.next()) {
                        out.emit(categories.apply(&batch?)?)?;
                    }
                    Ok(())
                })
            };
            // DuckDB opens streams that it never reads, so nothing starts before the first batch.
            Ok(Box::new(std::iter::once_with(start).flat_map(batches_or_error)))
        });
        result.of_search(terms)
    }

    fn parse(&self, py: Python<'_>, query: &str) -> PyResult<Query> {
        let (text, library) = (query.to_owned(), self.session.library().clone());
        released(py, || Background::run(&interrupt(), move || Ok(Query::parse_with(&text, &library)?)))
    }
}
