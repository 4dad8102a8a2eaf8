//! This module turns a parsed statement into its rows: plans it, carries out what it changes, and chooses where it
//! runs.
//!
//! A statement makes its changes before [`Planner::run`] returns, while the rows of a query are computed as they are
//! read. A statement that would write to a protected file, such as an input of the session, is refused.

use std::path::PathBuf;
use std::sync::Arc;

use arrow::array::RecordBatch;
use datafusion::common::TableReference;
use datafusion::datasource::listing::{ListingTable, ListingTableUrl};
use datafusion::datasource::{MemTable, source_as_provider};
use datafusion::execution::SessionState;
use datafusion::logical_expr::dml::CopyTo;
use datafusion::logical_expr::{Analyze, CreateMemoryTable, DdlStatement, LogicalPlan, WriteOp};
use datafusion::prelude::{DataFrame, SQLOptions, SessionContext};
use plyscan_store::background::{Interrupt, check_cancelled};
use plyscan_store::columns::TableKind;
use plyscan_store::columns::reshape::with_unique_names;
use plyscan_store::corpus::ProtectedPaths;

use super::copy::{self, scan_once};
use super::player_names::note_names;
use super::rows::PreparedQuery;
use super::workers::Workers;
use crate::catalog::Catalog;
use crate::errors::{SqlError, from_datafusion};
use crate::syntax::{limits, merged_columns};
use crate::tables::corpus_table::CorpusTable;
use crate::{Result, Rows, SqlStatement};

/// The choice of where a plan runs, in a session that has a cluster.
#[cfg_attr(not(feature = "cluster"), allow(dead_code))]
pub enum Placement {
    Cluster(Box<SessionState>),
    /// The plan runs on this machine. The text gives the reason, if the plan has any work that a cluster could have
    /// shared.
    Client(Option<String>),
}

pub type ClusterRouter = Arc<dyn Fn(&LogicalPlan) -> Placement + Send + Sync>;

#[derive(Clone)]
pub struct Planner {
    pub context: SessionContext,
    pub catalog: Arc<Catalog>,
    pub threads: usize,
    /// The files that no statement may write to.
    pub protected: ProtectedPaths,
    pub interrupt: Interrupt,
    pub cluster: Option<ClusterRouter>,
    /// Whether to refuse every statement that would change anything.
    pub only_reads: bool,
}

impl Planner {
    pub fn run(&self, mut statement: SqlStatement) -> Result<Rows> {
        if self.only_reads && !statement.is_query() {
            return Err(SqlError::OnlyReads.into());
        }
        // An earlier statement may have failed before it warned of its names.
        self.catalog.take_names();
        // Planning a query is work for one thread.
        let workers = Workers::start(if statement.is_query() { 1 } else { self.threads })?;
        let state = self.context.state();
        let plan_of = |statement| workers.wait(state.statement_to_plan(statement));
        merged_columns::spell_out(&mut statement.0, &plan_of)?;
        let plan = plan_of(statement.0)?;
        if self.only_reads {
            // A query may hold another statement, as `EXPLAIN ANALYZE COPY` does.
            let allowed =
                SQLOptions::new().with_allow_ddl(false).with_allow_dml(false).with_allow_statements(false);
            allowed.verify_plan(&plan).map_err(|_| SqlError::OnlyReads)?;
        }
        limits::check_plan(&plan)?;
        note_names(&plan, &self.catalog).map_err(from_datafusion)?;
        let rows = self.execute(plan, workers)?;
        Ok(rows.with_warnings(self.catalog.take_name_warnings()?))
    }

    fn execute(&self, mut plan: LogicalPlan, workers: Workers) -> Result<Rows> {
        let analyze = if let LogicalPlan::Analyze(analyze) = &plan { Some(analyze) } else { None };
        let effect = analyze.map_or(&plan, |analyze| &analyze.input);
        self.guard_files(effect)?;
        if let LogicalPlan::Copy(copy) = effect {
            return self.copy(copy, analyze, &workers);
        }
        let writes = matches!(effect, LogicalPlan::Dml(_));
        let fills_a_table = matches!(effect, LogicalPlan::Ddl(DdlStatement::CreateMemoryTable(_)));
        let mut warnings = Vec::new();
        if let LogicalPlan::Ddl(statement) = &mut plan {
            self.let_replace_table(statement, &workers);
        }
        match &mut plan {
            LogicalPlan::Ddl(DdlStatement::CreateMemoryTable(create)) => {
                self.compute_table(create, &workers)?
            }
            LogicalPlan::Dml(insert) if matches!(insert.op, WriteOp::Insert(_)) => {
                let rows = self.rows_to_write(&insert.input, &workers)?;
                warnings = rows.warnings().to_vec();
                insert.input = Arc::new(scan_once(rows.schema(), Box::new(rows)).map_err(from_datafusion)?);
            }
            _ => {}
        }
        let frame = workers.wait(self.context.execute_logical_plan(plan))?;
        if writes {
            let counts = self.plan_rows(frame, &workers)?.collect::<Result<_>>()?;
            Ok(self.rows_of_batches(counts, &workers)?.with_warnings(warnings))
        } else if fills_a_table && self.cluster.is_some() {
            let notice = "CREATE TABLE ran on this machine, which holds the table, and not on the cluster";
            let nothing = self.context.read_empty().map_err(from_datafusion)?;
            Ok(self.plan_rows(nothing, &workers)?.with_warnings([notice.to_owned()]))
        } else {
            self.rows(frame, &workers)
        }
    }

    /// Lets a user's table or view take the place of the built-in table `moves` or `nodes`, as those are common names.
    fn let_replace_table(&self, statement: &mut DdlStatement, workers: &Workers) {
        let is_built_in = |name: &TableReference| {
            [TableKind::Moves.name(), TableKind::Nodes.name()].contains(&name.table())
                && workers
                    .wait(self.context.table_provider(name.clone()))
                    .is_ok_and(|table| CorpusTable::source_of(&*table).is_some())
        };
        match statement {
            DdlStatement::CreateView(view) if is_built_in(&view.name) => view.or_replace = true,
            DdlStatement::CreateMemoryTable(table) if is_built_in(&table.name) => {
                (table.or_replace, table.if_not_exists) = (true, false)
            }
            DdlStatement::CreateExternalTable(table) if is_built_in(&table.name) => {
                (table.or_replace, table.if_not_exists) = (true, false)
            }
            _ => {}
        }
    }

    /// Plans the query whose rows a statement writes. It runs as any other, so a sort in it can start again with shorter
    /// batches.
    fn rows_to_write(&self, query: &LogicalPlan, workers: &Workers) -> Result<Rows> {
        // The statement's threads wait for the rows, and must stop when the statement is cancelled.
        let reader = Planner { interrupt: Arc::new(check_cancelled), ..self.clone() };
        reader.rows(DataFrame::new(self.context.state(), query.clone()), workers)
    }

    /// Runs the query of `CREATE TABLE`, and puts its rows in its place. DataFusion drops the table that is replaced
    /// before it reads them, so a query that failed then would lose that table.
    fn compute_table(&self, create: &mut CreateMemoryTable, workers: &Workers) -> Result<()> {
        let exists = self.context.table_exist(create.name.clone()).map_err(from_datafusion)?;
        let columns = create.input.schema().inner();
        // In these cases DataFusion ends the statement without running the query.
        if (exists && !create.or_replace) || create.temporary || with_unique_names(columns) != *columns {
            return Ok(());
        }
        let rows = Planner { cluster: None, ..self.clone() }.rows_to_write(&create.input, workers)?;
        let schema = rows.schema();
        let table = MemTable::try_new(schema, vec![rows.collect::<Result<_>>()?]).map_err(from_datafusion)?;
        let scan = self.context.read_table(Arc::new(table)).map_err(from_datafusion)?;
        create.input = Arc::new(scan.into_unoptimized_plan());
        Ok(())
    }

    fn copy(&self, copy: &CopyTo, analyze: Option<&Analyze>, workers: &Workers) -> Result<Rows> {
        let rows = self.rows_to_write(&copy.input, workers)?;
        let warnings = rows.warnings().to_vec();
        let copied = copy::write(copy.clone(), analyze, rows, self.context.state(), workers)?;
        Ok(self.rows_of_batches(copied.result, workers)?.with_warnings(warnings).with_warnings(copied.notice))
    }

    /// Plans a query, on the cluster if the session has one that can run it.
    pub fn rows(&self, frame: DataFrame, workers: &Workers) -> Result<Rows> {
        match self.cluster.as_ref().map(|route| route(frame.logical_plan())) {
            None => self.plan_rows(frame, workers),
            Some(Placement::Client(notice)) => Ok(self.plan_rows(frame, workers)?.with_warnings(notice)),
            Some(Placement::Cluster(state)) => {
                self.plan_rows(DataFrame::new(*state, frame.into_parts().1), workers)
            }
        }
    }

    /// Returns the result of a statement that has already run.
    fn rows_of_batches(&self, batches: Vec<RecordBatch>, workers: &Workers) -> Result<Rows> {
        self.plan_rows(self.context.read_batches(batches).map_err(from_datafusion)?, workers)
    }

    /// Plans a query to run where the state of its frame says.
    fn plan_rows(&self, frame: DataFrame, workers: &Workers) -> Result<Rows> {
        let (frame, interrupt) = (Arc::new(frame), self.interrupt.clone());
        Rows::plan(PreparedQuery { frame, threads: self.threads, interrupt }, workers)
    }

    /// Protects the files of an external table that the statement creates, and refuses a statement that would write to
    /// a protected file.
    fn guard_files(&self, plan: &LogicalPlan) -> Result<()> {
        match plan {
            LogicalPlan::Ddl(DdlStatement::CreateExternalTable(table)) => {
                for location in &table.locations {
                    self.protected.add(local_path(location));
                    for path in glob::glob(location).into_iter().flatten().flatten() {
                        self.protected.add(path);
                    }
                }
                Ok(())
            }
            LogicalPlan::Copy(copy) => {
                // In a folder DataFusion writes files of new names, so such a name is checked.
                let path = local_path(&copy.output_url);
                self.protected.check(&if path.is_dir() { path.join("new.parquet") } else { path })
            }
            LogicalPlan::Dml(change) => {
                let table = source_as_provider(&change.target).map_err(from_datafusion)?;
                if table.is::<ListingTable>() { Err(SqlError::InsertIntoFiles.into()) } else { Ok(()) }
            }
            _ => Ok(()),
        }
    }
}

/// Converts a location, which is a path or a `file:` URL, to the path that DataFusion will use. That can be another
/// file than the system would open, as DataFusion removes `folder/..` even if there is no such folder.
fn local_path(location: &str) -> PathBuf {
    let url = ListingTableUrl::parse(location).ok().filter(|url| url.get_glob().is_none());
    url.and_then(|url| url.get_url().to_file_path().ok()).unwrap_or_else(|| location.into())
}
