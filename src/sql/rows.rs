//! The result of a statement.

use std::sync::Arc;

use arrow::array::RecordBatch;
use arrow::datatypes::SchemaRef;
use datafusion::execution::TaskContext;
use datafusion::physical_plan::{ExecutionPlan, execute_stream};
use datafusion::prelude::DataFrame;
use futures::StreamExt;

use super::batch_size::{fitting_rows, fitting_slices};
use super::workers::Workers;
use crate::Result;
use crate::background::{Background, Interrupt};

/// A plan that can be run any number of times, and changes nothing.
#[derive(Clone)]
pub(super) struct Recipe {
    pub frame: Arc<DataFrame>,
    pub threads: usize,
    pub interrupt: Interrupt,
    /// What the user should know of how it runs.
    pub notice: Option<String>,
}

/// The result of a statement as Arrow batches, computed as they are asked for. Dropping it ends the
/// statement.
pub struct Rows {
    recipe: Recipe,
    schema: SchemaRef,
    /// Until the first batch is asked for.
    unstarted: Option<(Arc<dyn ExecutionPlan>, Arc<TaskContext>)>,
    batches: Option<Background<RecordBatch>>,
}

impl Rows {
    pub(super) fn plan(recipe: Recipe, workers: &Workers) -> Result<Rows> {
        let (mut state, logical) = DataFrame::clone(&recipe.frame).into_parts();
        let mut plan = workers.wait(state.create_physical_plan(&logical))?;
        let rows = fitting_rows(&plan)?;
        if rows < state.config().batch_size() / 8 {
            *state.config_mut() = state.config().clone().with_batch_size(rows);
            plan = workers.wait(state.create_physical_plan(&logical))?;
        }
        Ok(Rows { recipe, schema: plan.schema(), unstarted: Some((plan, state.task_ctx())), batches: None })
    }

    /// The columns of every batch.
    pub fn schema(&self) -> SchemaRef {
        self.schema.clone()
    }

    pub(crate) fn notice(&self) -> Option<&str> {
        self.recipe.notice.as_deref()
    }

    /// Gives the same rows afresh, as often as it is called.
    #[cfg(feature = "python")]
    pub(crate) fn repeater(&self) -> impl Fn() -> Result<Rows> + Send + Sync + use<> {
        let recipe = self.recipe.clone();
        move || {
            let again = recipe.clone();
            Background::run(&recipe.interrupt, move || Rows::plan(again, &Workers::start(1)?))
        }
    }

    /// The first column, which holds counts or ids.
    #[cfg(feature = "cluster")]
    pub(super) fn integers(self) -> Result<Vec<u64>> {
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
        if let Some((plan, context)) = self.unstarted.take() {
            let threads = self.recipe.threads;
            let started = Background::start(&self.recipe.interrupt, move |out| {
                let workers = Workers::start(threads)?;
                let _entered = workers.runtime().enter();
                let mut stream = workers.wait(async { execute_stream(plan, context) })?;
                while let Some(batch) = workers.wait(async { stream.next().await.transpose() })? {
                    fitting_slices(batch).into_iter().try_for_each(|slice| out.emit(slice))?;
                }
                Ok(())
            });
            match started {
                Ok(batches) => self.batches = Some(batches),
                Err(error) => return Some(Err(error)),
            }
        }
        self.batches.as_mut()?.next()
    }
}
