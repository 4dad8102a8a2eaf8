//! A SQL session over a corpus, with a blocking interface.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::time::Duration;

use arrow::array::RecordBatch;
use arrow::datatypes::SchemaRef;
use datafusion::execution::memory_pool::FairSpillPool;
use datafusion::execution::runtime_env::RuntimeEnvBuilder;
use datafusion::execution::{SendableRecordBatchStream, SessionState, SessionStateBuilder};
use datafusion::logical_expr::LogicalPlan;
use datafusion::prelude::{DataFrame, SessionConfig, SessionContext, ident};
use datafusion::sql::parser::{DFParser, Statement};
use datafusion::sql::sqlparser::dialect::GenericDialect;
use datafusion::sql::sqlparser::tokenizer::{Token, Tokenizer};
use futures::StreamExt;
use tokio::runtime::Runtime;

use super::catalog::Catalog;
use super::config::without_unsound_rules;
use super::errors::{from_engine, no_statement};
use super::register;
use super::source::TableSource;
use super::table::CorpusTable;
use crate::Result;
use crate::columns::{Column, TableKind};
use crate::corpus::Corpus;
use crate::language::Library;
use crate::measures::power::Weights;
use crate::parallel::NoThread;

/// How to set up a [`Session`]. Start from [`Default`] and set the fields that you need.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct SessionOptions {
    /// All cores, if `None`.
    pub threads: Option<NonZeroUsize>,
    /// In bytes. Past it, sorts and groupings spill to disk, and a join fails.
    pub memory_limit: Option<usize>,
    /// Definitions for queries to use. Each is also a SQL function.
    pub library: Library,
    /// For the functions of Power of Position.
    pub weights: Weights,
}

/// Asked several times a second while a statement runs. An error ends the statement.
type Interrupt = Arc<dyn Fn() -> Result<()> + Send + Sync>;

/// Gives the state in which a plan runs, if that is on a cluster.
type ClusterRouter = Box<dyn Fn(&LogicalPlan) -> Option<SessionState> + Send + Sync>;

/// Runs SQL on a corpus. Its calls block, so do not make them from an async task.
///
/// The crate's front page has an example.
pub struct Session {
    pub(super) context: SessionContext,
    catalog: Arc<Catalog>,
    driver: Driver,
    warnings: Vec<String>,
    pub(super) remote: ClusterRouter,
}

#[derive(Clone)]
struct Driver {
    runtime: Arc<Runtime>,
    interrupt: Interrupt,
}

impl Driver {
    fn wait<T>(&self, work: impl Future<Output = datafusion::error::Result<T>>) -> Result<T> {
        self.runtime.block_on(async {
            let mut work = std::pin::pin!(work);
            loop {
                (self.interrupt)()?;
                if let Ok(done) = tokio::time::timeout(Duration::from_millis(50), &mut work).await {
                    return done.map_err(from_engine);
                }
            }
        })
    }
}

impl Session {
    /// A session with the tables and functions that `docs/sql.md` lists.
    pub fn new(corpus: &Corpus, options: &SessionOptions) -> Result<Session> {
        let threads =
            options.threads.or_else(|| std::thread::available_parallelism().ok()).map_or(1, usize::from);
        let runtime = start_runtime(threads)?;
        let mut config = SessionConfig::new().with_target_partitions(threads).with_information_schema(true);
        let mut environment = RuntimeEnvBuilder::new();
        if let Some(limit) = options.memory_limit {
            environment = environment.with_memory_pool(Arc::new(FairSpillPool::new(limit)));
            config = config.with_sort_spill_reservation_bytes((limit / threads / 8).min(10 << 20));
        }
        let environment = environment.build_arc().map_err(from_engine)?;
        let builder = SessionStateBuilder::new()
            .with_config(without_unsound_rules(config))
            .with_runtime_env(environment)
            .with_default_features();
        let catalog = Arc::new(Catalog {
            corpus: corpus.clone(),
            library: options.library.clone(),
            weights: options.weights,
        });
        let (state, warnings) = register::functions(&catalog, builder)?;
        let context = SessionContext::new_with_state(state);
        register::tables(&catalog, &context)?;
        Ok(Session {
            context,
            catalog,
            warnings,
            remote: Box::new(|_| None),
            driver: Driver { runtime: Arc::new(runtime), interrupt: Arc::new(|| Ok(())) },
        })
    }

    /// A line for each definition of the library that takes the place of one of plyscan's SQL
    /// functions. Those that replace a predicate are in [`Library::warnings`].
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Runs one statement, or several with `;` between them, and gives the rows of the last.
    pub fn sql(&self, text: &str) -> Result<Rows> {
        let mut results = self.script(text)?;
        loop {
            let mut rows = results.next().ok_or_else(no_statement)??;
            if results.len() == 0 {
                return Ok(rows);
            }
            rows.try_for_each(|batch| batch.map(drop))?;
        }
    }

    /// Starts each statement when its result is asked for.
    pub(crate) fn script(&self, text: &str) -> Result<impl ExactSizeIterator<Item = Result<Rows>>> {
        let statements = DFParser::parse_sql(text.trim_start_matches('\u{feff}')).map_err(from_engine)?;
        if statements.is_empty() {
            return Err(no_statement());
        }
        Ok(statements.into_iter().map(|statement| self.run(statement)))
    }

    fn run(&self, statement: Statement) -> Result<Rows> {
        self.rows(self.driver.wait(async {
            let plan = self.context.state().statement_to_plan(statement).await?;
            self.context.execute_logical_plan(plan).await
        })?)
    }

    /// Some columns of the rows that match a query, in the order of the corpus.
    pub(crate) fn table(&self, kind: TableKind, query: Option<&str>, columns: &[Column]) -> Result<Rows> {
        let table = CorpusTable::provider(TableSource::new(self.catalog.clone(), kind, query)?);
        let order = kind.order().iter().map(|column| ident(column.name()).sort(true, false)).collect();
        let frame = self
            .context
            .read_table(table)
            .and_then(|frame| frame.sort(order)?.select(columns.iter().map(|column| ident(column.name()))));
        self.rows(frame.map_err(from_engine)?)
    }

    /// The games that match a query, in order.
    #[cfg(feature = "cluster")]
    pub(crate) fn game_ids(&self, query: &str) -> Result<Vec<crate::chess::GameId>> {
        let ids = self.table(TableKind::Games, Some(query), TableKind::Games.order())?.integers()?;
        Ok(ids.into_iter().map(crate::chess::GameId).collect())
    }

    /// The number of games that match a query.
    #[cfg(feature = "cluster")]
    pub(crate) fn count(&self, query: &str) -> Result<u64> {
        let table =
            CorpusTable::provider(TableSource::new(self.catalog.clone(), TableKind::Games, Some(query))?);
        let frame = self.context.read_table(table).and_then(|frame| {
            frame.aggregate(Vec::new(), vec![datafusion::functions_aggregate::count::count_all()])
        });
        Ok(self.rows(frame.map_err(from_engine)?)?.integers()?.into_iter().sum())
    }

    fn rows(&self, frame: DataFrame) -> Result<Rows> {
        let (local, plan) = frame.into_parts();
        let stream =
            self.driver.wait(DataFrame::new((self.remote)(&plan).unwrap_or(local), plan).execute_stream())?;
        Ok(Rows { schema: stream.schema(), stream: Some(stream), driver: self.driver.clone() })
    }

    /// Whether the text ends in a `;` that is outside quotes and comments.
    pub(crate) fn ends_statement(text: &str) -> bool {
        let tokens = Tokenizer::new(&GenericDialect, text).tokenize().unwrap_or_default();
        tokens.iter().rfind(|token| !matches!(token, Token::Whitespace(_))) == Some(&Token::SemiColon)
    }

    pub(crate) fn library(&self) -> &Library {
        &self.catalog.library
    }

    pub(crate) fn interrupt_with(&mut self, check: impl Fn() -> Result<()> + Send + Sync + 'static) {
        self.driver.interrupt = Arc::new(check);
    }

    /// The usage and meaning of each of plyscan's own functions.
    pub(crate) fn function_help(&self) -> Vec<(String, String)> {
        super::functions::help(&self.catalog).into_iter().chain(super::table_functions::help()).collect()
    }

    /// The names of all functions, DataFusion's too.
    pub(crate) fn function_names(&self) -> Vec<String> {
        let state = self.context.state();
        let names = state
            .scalar_functions()
            .keys()
            .chain(state.aggregate_functions().keys())
            .chain(state.window_functions().keys());
        names.chain(state.table_functions().keys()).cloned().collect()
    }
}

pub(super) fn start_runtime(threads: usize) -> Result<Runtime> {
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .worker_threads(threads)
        .thread_stack_size(8 << 20)
        .enable_all()
        .build();
    Ok(runtime.map_err(NoThread::because)?)
}

/// The result of a statement as Arrow batches, computed as they are asked for. Dropping it ends the
/// statement.
pub struct Rows {
    schema: SchemaRef,
    stream: Option<SendableRecordBatchStream>,
    driver: Driver,
}

impl Rows {
    /// The columns of every batch.
    pub fn schema(&self) -> SchemaRef {
        self.schema.clone()
    }

    /// The first column, which holds counts or ids.
    #[cfg(feature = "cluster")]
    fn integers(self) -> Result<Vec<u64>> {
        use arrow::array::AsArray;
        use arrow::datatypes::Int64Type;

        let mut integers = Vec::new();
        for batch in self {
            integers.extend(
                batch?.column(0).as_primitive::<Int64Type>().values().iter().map(|&integer| integer as u64),
            );
        }
        Ok(integers)
    }
}

impl Iterator for Rows {
    type Item = Result<RecordBatch>;

    fn next(&mut self) -> Option<Result<RecordBatch>> {
        let stream = self.stream.as_mut()?;
        let next = self.driver.wait(async { stream.next().await.transpose() }).transpose();
        if !matches!(next, Some(Ok(_))) {
            self.stream = None;
        }
        next
    }
}
