//! This module runs a planned query, and hands out its result as an iterator of Arrow batches.
//!
//! The query starts when the first batch is asked for, and runs on background threads. If a sort runs out of memory
//! before any batch is out, the query starts again with shorter batches, so no row is returned twice.

#![warn(missing_docs)]

use std::sync::Arc;

use arrow::array::RecordBatch;
use arrow::datatypes::SchemaRef;
use datafusion::execution::TaskContext;
use datafusion::logical_expr::LogicalPlan;
use datafusion::physical_plan::{ExecutionPlan, execute_stream};
use datafusion::prelude::DataFrame;
use futures::StreamExt;
use plyscan_store::background::{Background, Emitter, Interrupt};

use super::batch_size::{fitting_rows, fitting_slices};
use super::workers::Workers;
use crate::Result;
use crate::errors::{from_datafusion, into_datafusion, is_sort_out_of_memory};

/// A plan that can be run any number of times, and changes nothing.
#[derive(Clone)]
pub(crate) struct PreparedQuery {
    pub frame: Arc<DataFrame>,
    pub threads: usize,
    pub interrupt: Interrupt,
}

/// A sort that has too little memory for its batches is run again with batches that are this many times shorter.
const BATCH_DIVISOR: usize = 8;

impl PreparedQuery {
    /// Builds the physical plan. Its batches have at most `batch_rows` rows, and fewer if the plan shows that its rows
    /// are wide.
    fn physical_plan(
        &self,
        batch_rows: usize,
        workers: &Workers,
    ) -> Result<(Arc<dyn ExecutionPlan>, Arc<TaskContext>)> {
        let (mut state, logical) = DataFrame::clone(&self.frame).into_parts();
        if batch_rows < state.config().batch_size() {
            *state.config_mut() = state.config().clone().with_batch_size(batch_rows);
        }
        let mut plan = workers.wait(state.create_physical_plan(&logical))?;
        let rows = fitting_rows(&plan)?;
        if rows < state.config().batch_size() / 8 {
            *state.config_mut() = state.config().clone().with_batch_size(rows);
            plan = workers.wait(state.create_physical_plan(&logical))?;
        }
        Ok((plan, state.task_ctx()))
    }

    /// Runs the plan, and emits its batches. The width of a computed value is not known until then. So if a sort runs
    /// out of memory before the first row is out, the plan starts again with shorter batches.
    fn run(
        &self,
        mut plan: Arc<dyn ExecutionPlan>,
        mut context: Arc<TaskContext>,
        out: &Emitter<RecordBatch>,
    ) -> Result<()> {
        let mut may_restart = !writes(self.frame.logical_plan());
        loop {
            let batch_rows = context.session_config().batch_size();
            let outcome = execute(plan, context, self.threads, |batch| {
                may_restart = false;
                out.emit(batch)
            });
            match outcome {
                Err(error) if may_restart && batch_rows > 1 && is_sort_out_of_memory(&error) => {
                    (plan, context) =
                        self.physical_plan(batch_rows.div_ceil(BATCH_DIVISOR), &Workers::start(1)?)?;
                }
                outcome => return outcome.map_err(from_datafusion),
            }
        }
    }
}

fn writes(plan: &LogicalPlan) -> bool {
    match plan {
        LogicalPlan::Analyze(analyze) => writes(&analyze.input),
        _ => matches!(plan, LogicalPlan::Dml(_) | LogicalPlan::Copy(_)),
    }
}

/// Runs a plan once. Its error stays DataFusion's, which tells what kind of operator has failed.
fn execute(
    plan: Arc<dyn ExecutionPlan>,
    context: Arc<TaskContext>,
    threads: usize,
    mut emit: impl FnMut(RecordBatch) -> Result<()>,
) -> datafusion::error::Result<()> {
    let workers = Workers::start(threads).map_err(into_datafusion)?;
    let _entered = workers.runtime().enter();
    let mut stream = execute_stream(plan, context)?;
    while let Some(batch) = workers.block_on(stream.next()).map_err(into_datafusion)? {
        fitting_slices(batch?).into_iter().try_for_each(&mut emit).map_err(into_datafusion)?;
    }
    Ok(())
}

/// The result of a statement as Arrow batches, computed as they are asked for. Dropping it ends the
/// statement.
///
/// ```
/// # use plyscan_sql as plyscan;
/// # let (_folder, corpus) = plyscan_store::testing::compile_text("1. e4 e5 1-0", &Default::default());
/// # let session = plyscan::Session::new(&corpus, &Default::default())?;
/// let rows = session.sql("SELECT san FROM plies WHERE ply > 0")?;
/// assert_eq!(rows.schema().field(0).name(), "san");
/// let mut moves = 0;
/// for batch in rows {
///     moves += batch?.num_rows();
/// }
/// assert_eq!(moves, 2);
/// # Ok::<(), plyscan::Error>(())
/// ```
pub struct Rows {
    query: PreparedQuery,
    schema: SchemaRef,
    /// The physical plan and its context. It is `None` once the first batch has been asked for.
    unstarted: Option<(Arc<dyn ExecutionPlan>, Arc<TaskContext>)>,
    batches: Option<Background<RecordBatch>>,
    warnings: Vec<String>,
}

impl Rows {
    pub(crate) fn plan(query: PreparedQuery, workers: &Workers) -> Result<Rows> {
        let (plan, context) = query.physical_plan(usize::MAX, workers)?;
        Ok(Rows {
            query,
            schema: plan.schema(),
            unstarted: Some((plan, context)),
            batches: None,
            warnings: Vec::new(),
        })
    }

    /// Returns the schema that every batch has.
    pub fn schema(&self) -> SchemaRef {
        self.schema.clone()
    }

    /// Returns what the user should know about the statement, such as a player's name that fits several people.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Adds the warnings that the rows do not have yet.
    pub(crate) fn with_warnings(mut self, warnings: impl IntoIterator<Item = String>) -> Rows {
        for warning in warnings {
            if !self.warnings.contains(&warning) {
                self.warnings.push(warning);
            }
        }
        self
    }

    /// Returns a function that runs the query afresh each time that it is called.
    #[doc(hidden)]
    pub fn repeater(&self) -> impl Fn() -> Result<Rows> + Send + Sync + use<> {
        let query = self.query.clone();
        move || {
            let again = query.clone();
            Background::run(&query.interrupt, move || Rows::plan(again, &Workers::start(1)?))
        }
    }

    /// Collects the first column, which must be an `Int64` column of counts or ids.
    #[cfg(feature = "cluster")]
    pub(crate) fn integers(self) -> Result<Vec<u64>> {
        let mut integers = Vec::new();
        for batch in self {
            let column = arrow::array::Int64Array::from(batch?.column(0).to_data());
            integers.extend(column.values().iter().map(|&integer| integer as u64));
        }
        Ok(integers)
    }
}

impl Iterator for Rows {
    type Item = Result<RecordBatch>;

    fn next(&mut self) -> Option<Result<RecordBatch>> {
        if let Some((plan, context)) = self.unstarted.take() {
            let query = self.query.clone();
            match Background::start(&self.query.interrupt, move |out| query.run(plan, context, out)) {
                Ok(batches) => self.batches = Some(batches),
                Err(error) => return Some(Err(error)),
            }
        }
        self.batches.as_mut()?.next()
    }
}
