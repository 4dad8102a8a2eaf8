//! This module provides [`Session`], the blocking interface through which SQL is run on a corpus.
//!
//! A session configures DataFusion and registers plyscan's tables and functions. Parsing, planning and execution run on
//! background threads, so that the waiting caller can be interrupted.

#![warn(missing_docs)]

mod batch_size;
pub mod copy;
mod memory;
pub mod planner;
mod player_names;
pub mod register;
pub mod rows;
mod spill;
mod staged_files;
pub mod workers;

use std::num::NonZeroUsize;
use std::sync::Arc;

use datafusion::config::SpillCompression;
use datafusion::execution::SessionStateBuilder;
use datafusion::execution::object_store::ObjectStoreUrl;
use datafusion::prelude::{DataFrame, SessionConfig, SessionContext, ident};
use plyscan_engine::language::Library;
use plyscan_engine::measures::power::Weights;
use plyscan_store::background::{Background, Interrupt};
use plyscan_store::columns::{Column, TableKind};
use plyscan_store::corpus::{Corpus, ProtectedPaths};
use plyscan_store::memory::default_limit;
use plyscan_store::scan::RowSample;

use self::planner::Planner;
use self::workers::Workers;
use super::catalog::{Catalog, TableSource};
use super::errors::{from_datafusion, no_statement};
use super::tables::corpus_table::CorpusTable;
use super::tables::doubtful_headings::DoubtfulHeadings;
use super::tables::{read_plies, table_functions};
use super::{Rows, SqlStatement, functions};
use crate::Result;

/// The settings of a [`Session`]. Start from [`Default`] and set the fields that you need.
///
/// ```
/// # use plyscan_sql as plyscan;
/// let mut options = plyscan::SessionOptions::default();
/// options.memory_limit = Some(512 << 20);
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct SessionOptions {
    /// The number of threads that a statement uses. `None` means one for each core.
    pub threads: Option<NonZeroUsize>,
    /// The memory limit in bytes. Past it, sorts and groupings spill to disk, and a join fails. `None` means half of
    /// the memory that the process may use.
    pub memory_limit: Option<usize>,
    /// The definitions that queries may use. Each condition among them is also a SQL function.
    pub library: Library,
    /// The weights that the functions of Power of Position use.
    pub weights: Weights,
}

/// Runs SQL on a corpus. Its calls block, so do not make them from an async task.
///
/// ```
/// # use plyscan_sql as plyscan;
/// # let (_folder, corpus) = plyscan_store::testing::compile_text("1. e4 e5 1-0", &Default::default());
/// let session = plyscan::Session::new(&corpus, &Default::default())?;
/// session.sql("CREATE VIEW wins AS SELECT * FROM games WHERE result = '1-0'")?;
/// let batches = session.sql("SELECT game_id FROM wins")?.collect::<Result<Vec<_>, _>>()?;
/// assert_eq!(batches[0].num_rows(), 1);
/// # Ok::<(), plyscan::Error>(())
/// ```
pub struct Session {
    pub(super) planner: Planner,
    pub(super) doubtful_headings: DoubtfulHeadings,
    catalog: Arc<Catalog>,
    warnings: Vec<String>,
}

impl Session {
    /// Opens a session with the tables and functions that `docs/sql.md` lists.
    pub fn new(corpus: &Corpus, options: &SessionOptions) -> Result<Session> {
        Session::protecting(corpus, options, ProtectedPaths::default())
    }

    /// Opens a session in which no statement may write to the `protected` files. The session adds the files that its
    /// statements read.
    #[doc(hidden)]
    pub fn protecting(
        corpus: &Corpus,
        options: &SessionOptions,
        protected: ProtectedPaths,
    ) -> Result<Session> {
        let threads =
            options.threads.or_else(|| std::thread::available_parallelism().ok()).map_or(1, usize::from);
        let limit = options.memory_limit.unwrap_or_else(default_limit);
        let config = SessionConfig::new()
            .with_target_partitions(threads)
            .with_information_schema(true)
            .with_batch_size(memory::batch_rows(limit / threads))
            // The temporary folder is often small, or itself in memory.
            .with_spill_compression(SpillCompression::Zstd)
            .with_sort_spill_reservation_bytes((limit / threads / 8).min(10 << 20));
        let builder = SessionStateBuilder::new()
            .with_config(register::without_unsound_rules(config))
            .with_runtime_env(memory::environment(limit).map_err(from_datafusion)?)
            .with_default_features();
        let catalog = Arc::new(Catalog::new(corpus.clone(), options.library.clone(), options.weights));
        let (state, warnings) = register::functions(&catalog, &protected, builder)?;
        let context = SessionContext::new_with_state(state);
        register::tables(&catalog, &context).map_err(from_datafusion)?;
        let planner = Planner {
            context,
            catalog: catalog.clone(),
            threads,
            protected,
            interrupt: Arc::new(|| Ok(())),
            cluster: None,
            only_reads: false,
        };
        Ok(Session { planner, doubtful_headings: DoubtfulHeadings::default(), catalog, warnings })
    }

    /// Opens a session for a server. Its statements change nothing, and read no file but those of the corpus.
    #[doc(hidden)]
    pub fn confined(corpus: &Corpus, options: &SessionOptions) -> Result<Session> {
        let mut session = Session::new(corpus, options)?;
        session.planner.only_reads = true;
        let context = &session.planner.context;
        context.register_udtf(read_plies::NAME, Arc::new(read_plies::refusal()));
        // DataFusion reaches files only through this object store, so a statement that slipped through would find
        // none.
        context
            .deregister_object_store(ObjectStoreUrl::local_filesystem().as_ref())
            .map_err(from_datafusion)?;
        Ok(session)
    }

    /// Returns a warning for each definition of the library that replaces one of plyscan's SQL functions. The warnings
    /// for definitions that replace a predicate are in [`Library::warnings`].
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Returns the warnings that have arisen while rows were read, since the last statement began or this was last called.
    /// They are about players' names that a statement computes from its rows. [`Rows::warnings`] has all others.
    pub fn take_late_warnings(&self) -> Result<Vec<String>> {
        self.planner.catalog.take_name_warnings()
    }

    /// Runs one statement, or several with `;` between them, and gives the rows of the last.
    pub fn sql(&self, text: &str) -> Result<Rows> {
        let mut statements = self.parse(text)?;
        let last = statements.pop().ok_or_else(no_statement)?;
        let mut warnings = Vec::new();
        for statement in statements {
            let mut rows = self.run(statement)?;
            warnings.extend_from_slice(rows.warnings());
            rows.try_for_each(|batch| batch.map(drop))?;
            warnings.extend(self.take_late_warnings()?);
        }
        Ok(self.run(last)?.with_warnings(warnings))
    }

    /// Parses a text into its statements, and fails if it has none.
    #[doc(hidden)]
    pub fn parse(&self, text: &str) -> Result<Vec<SqlStatement>> {
        let owned = text.to_owned();
        let statements = Background::run(&self.planner.interrupt, move || SqlStatement::parse_all(&owned))?;
        self.doubtful_headings.check(text)?;
        Ok(statements)
    }

    /// Runs a statement. Its changes are made at once, but the rows of a query are computed when they are read.
    #[doc(hidden)]
    pub fn run(&self, statement: SqlStatement) -> Result<Rows> {
        let planner = self.planner.clone();
        Background::run(&self.planner.interrupt, move || planner.run(statement))
    }

    /// Returns some columns of the rows that match a query, in the order of the corpus.
    #[doc(hidden)]
    pub fn table(
        &self,
        kind: TableKind,
        query: Option<&str>,
        columns: &[Column],
        sample: RowSample,
    ) -> Result<Rows> {
        let training_columns =
            columns.iter().copied().filter(|column| matches!(column, Column::Training(_))).collect();
        let source =
            TableSource { sample, training_columns, ..TableSource::new(&self.catalog, kind, query)? };
        let order = kind.order().iter().map(|column| ident(column.name()).sort(true, false)).collect();
        let columns = columns.iter().map(|column| ident(column.name()));
        self.read(source, |rows| rows.sort(order)?.select(columns))
    }

    /// Returns the ids of the games that match a query, in ascending order.
    #[cfg(feature = "cluster")]
    #[doc(hidden)]
    pub fn game_ids(&self, query: &str) -> Result<Vec<plyscan_engine::chess::GameId>> {
        let ids = self
            .table(TableKind::Games, Some(query), TableKind::Games.order(), RowSample::default())?
            .integers()?;
        Ok(ids.into_iter().map(plyscan_engine::chess::GameId).collect())
    }

    /// Returns the number of games that match a query.
    #[cfg(feature = "cluster")]
    #[doc(hidden)]
    pub fn count(&self, query: &str) -> Result<u64> {
        let count = datafusion::functions_aggregate::count::count_all();
        let source = TableSource::new(&self.catalog, TableKind::Games, Some(query))?;
        let rows = self.read(source, |games| games.aggregate(Vec::new(), vec![count]))?;
        Ok(rows.integers()?.into_iter().sum())
    }

    /// Runs the plan that `build` makes of the rows of a table.
    fn read(
        &self,
        source: TableSource,
        build: impl FnOnce(DataFrame) -> datafusion::error::Result<DataFrame>,
    ) -> Result<Rows> {
        let planner = self.planner.clone();
        let frame = planner
            .context
            .read_table(CorpusTable::from_source(source))
            .and_then(build)
            .map_err(from_datafusion)?;
        Background::run(&self.planner.interrupt, move || planner.rows(frame, &Workers::start(1)?))
    }

    #[doc(hidden)]
    pub fn protected(&self) -> &ProtectedPaths {
        &self.planner.protected
    }

    #[doc(hidden)]
    pub fn library(&self) -> &Library {
        &self.catalog.library
    }

    /// Sets the callback that is polled while a call waits. An error from it ends the call.
    #[doc(hidden)]
    pub fn interrupt_with(&mut self, interrupt: Interrupt) {
        self.planner.interrupt = interrupt;
    }

    /// Returns the usage and meaning of each of plyscan's own functions.
    #[doc(hidden)]
    pub fn function_help(&self) -> Vec<(String, String)> {
        functions::help(&self.catalog).into_iter().chain(table_functions::help()).collect()
    }

    /// Returns the names of all functions, including DataFusion's.
    #[doc(hidden)]
    pub fn function_names(&self) -> Vec<String> {
        let state = self.planner.context.state();
        let mut names: Vec<String> = state.scalar_functions().keys().cloned().collect();
        names.extend(state.aggregate_functions().keys().cloned());
        names.extend(state.window_functions().keys().cloned());
        names.extend(state.table_functions().keys().cloned());
        names
    }
}
