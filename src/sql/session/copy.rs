//! This module runs `COPY ... TO` so that its files appear whole or not at all, and its CSV starts no formula.
//!
//! The query runs as any other, on the cluster if there is one. DataFusion then encodes its rows on this
//! machine, into files that get their names only after the last row has been written.

use std::borrow::Cow;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, PoisonError};

use arrow::array::{ArrayRef, AsArray, LargeStringArray, RecordBatch};
use arrow::compute::cast;
use arrow::datatypes::{DataType, Field, Schema, SchemaRef};
use datafusion::datasource::provider_as_source;
use datafusion::error::Result as DataFusionResult;
use datafusion::execution::object_store::{DefaultObjectStoreRegistry, ObjectStoreUrl};
use datafusion::execution::runtime_env::RuntimeEnvBuilder;
use datafusion::execution::{SessionState, SessionStateBuilder};
use datafusion::logical_expr::dml::CopyTo;
use datafusion::logical_expr::{Analyze, LogicalPlan, LogicalPlanBuilder};
use datafusion::prelude::DataFrame;
use plyscan_store::columns::Batches;
use plyscan_store::columns::reshape::{reshaped, with_unique_names, without_dictionaries};
use plyscan_store::output::guarded_cells_text;
use plyscan_store::table::guard_formulas;

use super::staged_files::StagedFiles;
use super::workers::Workers;
use crate::errors::{SqlError, from_datafusion};
use crate::tables::provider::table_of_batches;
use crate::{Result, Rows};

/// The option of `COPY` that keeps the text of a CSV file as it is. Users write `exact`, and DataFusion adds the prefix
/// `format.`.
pub const EXACT_OPTION: &str = "format.exact";

/// The outcome of a `COPY` statement.
pub struct Copied {
    /// The number of rows, or the report of `EXPLAIN ANALYZE`.
    pub result: Vec<RecordBatch>,
    /// A message that says how many cells were guarded against formulas, or `None` if no cell was changed.
    pub notice: Option<String>,
}

/// Writes `rows`, which are the result of the input of `copy`, to the files that `copy` names. `analyze` is the
/// `EXPLAIN ANALYZE` around the statement, if there is one.
pub fn write(
    mut copy: CopyTo,
    analyze: Option<&Analyze>,
    rows: Rows,
    state: SessionState,
    workers: &Workers,
) -> Result<Copied> {
    let is_exact = match copy.options.remove(EXACT_OPTION) {
        Some(value) => value.parse().map_err(|_| SqlError::ExactOption)?,
        None => false,
    };
    let guard =
        Arc::new(FormulaGuard { partition_columns: copy.partition_by.clone(), changed_cells: 0.into() });
    let schema = with_unique_names(&rows.schema());
    let input = if copy.file_type.get_ext() == "csv" && !is_exact {
        let (schema, guard) = (guard.schema(&without_dictionaries(&schema)), guard.clone());
        scan_once(schema.clone(), Box::new(rows.map(move |batch| guard.batch(&reshaped(&batch?, &schema)?))))
    } else {
        scan_once(schema.clone(), Box::new(rows.map(move |batch| reshaped(&batch?, &schema))))
    };
    copy.input = Arc::new(input.map_err(from_datafusion)?);
    let mut plan = LogicalPlan::Copy(copy);
    if let Some(analyze) = analyze {
        plan = LogicalPlan::Analyze(Analyze { input: Arc::new(plan), ..analyze.clone() });
    }

    let files = StagedFiles::default();
    let state = writing_to(&files, state).map_err(from_datafusion)?;
    let result = workers.wait(DataFrame::new(state, plan).collect())?;
    files.publish()?;
    Ok(Copied { result, notice: guard.notice() })
}

/// Returns a plan that reads these batches. It can run only once.
pub fn scan_once(schema: SchemaRef, batches: Batches) -> DataFusionResult<LogicalPlan> {
    let unread = Mutex::new(Some(batches));
    let table = table_of_batches(schema, move || {
        let batches = unread.lock().unwrap_or_else(PoisonError::into_inner).take();
        Box::new(batches.into_iter().flatten())
    })?;
    LogicalPlanBuilder::scan("rows", provider_as_source(table), None)?.build()
}

/// Returns a copy of the session that writes to `files` instead of the file system.
fn writing_to(files: &StagedFiles, state: SessionState) -> DataFusionResult<SessionState> {
    let environment = RuntimeEnvBuilder::from_runtime_env(state.runtime_env())
        .with_object_store_registry(Arc::new(DefaultObjectStoreRegistry::new()))
        .build_arc()?;
    environment.register_object_store(ObjectStoreUrl::local_filesystem().as_ref(), Arc::new(files.clone()));
    // Several partitions would let the rows overtake one another.
    let config = state.config().clone().with_round_robin_repartition(false);
    // The copy shares its tables with the session, and a new default catalog would replace them all.
    let config = config.with_create_default_catalog_and_schema(false);
    let builder = SessionStateBuilder::new_from_existing(state);
    Ok(builder.with_config(config).with_runtime_env(environment).build())
}

/// Applies [`guard_formulas`] to the headings and the text of a CSV file.
struct FormulaGuard {
    /// The columns of `PARTITIONED BY`. They name folders, so the guard leaves them as they are.
    partition_columns: Vec<String>,
    changed_cells: AtomicU64,
}

impl FormulaGuard {
    fn schema(&self, schema: &Schema) -> SchemaRef {
        let guarded = |field: &Field| {
            if self.partition_columns.contains(field.name()) {
                return field.clone();
            }
            field.clone().with_name(self.cell(field.name()))
        };
        Arc::new(Schema::new(schema.fields().iter().map(|field| guarded(field)).collect::<Vec<_>>()))
    }

    fn batch(&self, batch: &RecordBatch) -> Result<RecordBatch> {
        let mut columns = batch.columns().to_vec();
        for (column, field) in columns.iter_mut().zip(batch.schema_ref().fields()) {
            if field.data_type().is_string() && !self.partition_columns.contains(field.name()) {
                *column = self.texts(column)?;
            }
        }
        Ok(RecordBatch::try_new(batch.schema(), columns)?)
    }

    fn texts(&self, column: &ArrayRef) -> Result<ArrayRef> {
        let texts = cast(column, &DataType::LargeUtf8)?;
        let guarded: LargeStringArray =
            texts.as_string::<i64>().iter().map(|text| text.map(|text| self.cell(text))).collect();
        Ok(cast(&guarded, column.data_type())?)
    }

    fn cell<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let guarded = guard_formulas(text);
        if matches!(guarded, Cow::Owned(_)) {
            self.changed_cells.fetch_add(1, Relaxed);
        }
        guarded
    }

    fn notice(&self) -> Option<String> {
        let cells = self.changed_cells.load(Relaxed);
        if cells == 0 {
            return None;
        }
        Some(format!("{}; --exact or OPTIONS (exact true) turns that off", guarded_cells_text(cells)))
    }
}
