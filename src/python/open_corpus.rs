//! What stands behind `plyscan.Corpus`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use pyo3::prelude::*;

use super::results::NativeResult;
use super::waiting::{in_background, interrupt, released};
use crate::background::{Background, thread_pool};
use crate::columns::{Batches, Categories, batches_or_error};
use crate::corpus::Protected;
use crate::kernel::VectorLevel;
use crate::{Corpus, Library, Query, Ranking, Result, Session, SessionOptions, Weights};

#[pyclass(frozen, module = "plyscan._native", name = "Corpus")]
pub struct NativeCorpus {
    corpus: Corpus,
    session: Session,
    /// 0 for all cores.
    threads: usize,
}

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
            Ok(NativeCorpus { corpus, session, threads: pool_size })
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

    fn search(
        &self,
        py: Python<'_>,
        query: &str,
        limit: Option<usize>,
        sort: Option<String>,
    ) -> PyResult<NativeResult> {
        let (corpus, query, threads) = (self.corpus.clone(), self.parse(py, query)?, self.threads);
        let library = self.session.library().clone();
        let parse = move || Ok(sort.map(|number| Ranking::parse_with(&number, &library)).transpose()?);
        let ranking = released(py, || Background::run(&interrupt(), parse))?;
        let search = move || match &ranking {
            Some(ranking) => corpus.search(&query).sorted_by(ranking),
            None => corpus.search(&query),
        };
        let schema = Categories::new(&search().schema()).schema();
        Ok(NativeResult::new(schema, None, move || {
            let search = search.clone();
            let start = move || {
                Background::start(&interrupt(), move |out| {
                    let mut matches = search().limit(limit.unwrap_or(usize::MAX));
                    let (pool, categories) = (thread_pool(threads)?, Categories::new(&matches.schema()));
                    while let Some(batch) = pool.install(|| matches.next()) {
                        out.emit(categories.apply(&batch?)?)?;
                    }
                    Ok(())
                })
            };
            // DuckDB opens streams that it never reads, so nothing starts before the first batch.
            Ok(Box::new(std::iter::once_with(start).flat_map(batches_or_error)))
        }))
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
    fn parse(&self, py: Python<'_>, query: &str) -> PyResult<Query> {
        let (text, library) = (query.to_owned(), self.session.library().clone());
        released(py, || Background::run(&interrupt(), move || Ok(Query::parse_with(&text, &library)?)))
    }
}
