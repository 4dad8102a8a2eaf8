//! This module implements the physical operator that scans `games`, `plies`, `moves` or `nodes`. It takes each morsel (a run
//! of consecutive games) through header predicates, the skip index and replay, and then builds the columns asked for.
//!
//! It is an operator over a table of morsels and not a leaf, as Ballista would run a leaf whole in every task. It
//! reports its number of rows and their order; without that, a join hashes all of `plies`.

use std::fmt;
use std::sync::Arc;

use arrow::array::{ArrayRef, AsArray, RecordBatch, UInt32Array};
use arrow::compute::SortOptions;
use arrow::datatypes::{DataType, Field, Schema, SchemaRef, UInt32Type};
use datafusion::catalog::Session;
use datafusion::common::stats::Precision;
use datafusion::common::tree_node::TreeNodeRecursion;
use datafusion::common::{DFSchema, Statistics, internal_err};
use datafusion::config::ConfigOptions;
use datafusion::datasource::memory::MemorySourceConfig;
use datafusion::error::Result;
use datafusion::execution::{SendableRecordBatchStream, TaskContext};
use datafusion::logical_expr::Expr as SqlExpr;
use datafusion::physical_expr::expressions::Column as PhysicalColumn;
use datafusion::physical_expr::{EquivalenceProperties, PhysicalExpr, PhysicalSortExpr};
use datafusion::physical_plan::execution_plan::{Boundedness, EmissionType};
use datafusion::physical_plan::filter_pushdown::{
    ChildPushdownResult, FilterPushdownPhase, FilterPushdownPropagation, PushedDown,
};
use datafusion::physical_plan::metrics::{Count, ExecutionPlanMetricsSet, MetricBuilder, MetricsSet};
use datafusion::physical_plan::stream::RecordBatchStreamAdapter;
use datafusion::physical_plan::{
    DisplayAs, DisplayFormatType, ExecutionPlan, ExecutionPlanProperties, Partitioning, PlanProperties,
    StatisticsArgs, apply_expression_roots,
};
use futures::{StreamExt, TryStreamExt, stream};
use plyscan_engine::language::Expr;
use plyscan_store::columns::{BATCH_ROWS, Batches, Column, GameColumn, TableKind};
use plyscan_store::corpus::MorselId;
use plyscan_store::scan::{EqualRows, Stages, TableScan};

use crate::catalog::TableSource;
use crate::errors::into_datafusion;
use crate::pushdown::game_filter::SqlGameFilter;
use crate::pushdown::{Pushed, classify, narrowing};

/// The planner's request to a table. A scan can be made again from it, on any machine.
#[derive(Debug)]
pub struct ScanRequest {
    pub source: TableSource,
    /// The indices of the columns to read. The count of a tallied table comes last, if it is read.
    pub projection: Vec<usize>,
    pub filters: Vec<SqlExpr>,
    pub limit: Option<usize>,
}

#[derive(Clone)]
pub struct ScanExec {
    pub request: Arc<ScanRequest>,
    table: TableScan,
    /// The filters of `table` that DataFusion evaluates.
    game_filters: Vec<Arc<SqlGameFilter>>,
    /// Whether some of `game_filters` come from joins and top-k sorts above, which fill them in while the query runs.
    has_dynamic_filters: bool,
    /// The indices of the segments that may hold a matching row.
    segments: Arc<[usize]>,
    /// The input plan, which lists the morsels to scan.
    morsels: Arc<dyn ExecutionPlan>,
    properties: Arc<PlanProperties>,
    metrics: ExecutionPlanMetricsSet,
}

impl ScanExec {
    pub fn new(request: ScanRequest, state: &dyn Session) -> Result<ScanExec> {
        let TableSource { catalog, kind, filter, is_tallied, sample, .. } = &request.source;
        let all_columns = request.source.columns();
        let table_schema = DFSchema::try_from(Column::schema(&all_columns))?;
        let (mut conjuncts, mut game_filters) = (vec![filter.clone()], Vec::new());
        for filter in &request.filters {
            match classify(filter, *kind) {
                Pushed::Translated(expr) => conjuncts.push(expr),
                Pushed::Not => conjuncts.extend(narrowing::implied(filter, *kind, catalog)),
                Pushed::PerGame => {
                    game_filters.push(Arc::new(SqlGameFilter::plan(filter, &table_schema, state)?))
                }
            }
        }
        game_filters.sort_by_key(|filter| filter.reads_parquet());
        let (projection, equal_rows) = match request.projection.split_last() {
            Some((&last, others)) if last == all_columns.len() => (others, EqualRows::Counted),
            _ if *is_tallied => (&request.projection[..], EqualRows::Dropped),
            _ => (&request.projection[..], EqualRows::Repeated),
        };
        let columns = projection.iter().map(|&index| all_columns[index]).collect();
        let mut table = TableScan::new(&catalog.corpus, *kind, columns, Expr::and(conjuncts))
            .with_equal_rows(equal_rows)
            .with_sample(sample.clone());
        for filter in &game_filters {
            table.scan.add_filter(filter.clone());
        }
        let candidates = table.scan.morsels();
        let morsels = table_of_morsels(&candidates, state.config().target_partitions())?;
        let runs = candidates.chunk_by(|a, b| a.segment == b.segment);
        Ok(ScanExec {
            segments: runs.map(|run| run[0].segment as usize).collect(),
            properties: properties(*kind, table.schema(), &morsels),
            request: Arc::new(request),
            table,
            game_filters,
            has_dynamic_filters: false,
            morsels,
            metrics: ExecutionPlanMetricsSet::new(),
        })
    }

    /// Returns a copy of this scan that reads another table of morsels.
    pub fn over(&self, morsels: Arc<dyn ExecutionPlan>) -> ScanExec {
        let properties = properties(self.request.source.kind, self.schema(), &morsels);
        ScanExec { morsels, properties, metrics: ExecutionPlanMetricsSet::new(), ..self.clone() }
    }

    /// Estimates the greatest number of bytes of text that a row holds.
    pub fn widest_row(&self) -> crate::Result<usize> {
        let (columns, mut widest) = (self.table.columns_of_games(), 0);
        let corpus = &self.request.source.catalog.corpus;
        for &segment in self.segments.iter() {
            if columns.iter().any(|column| column.needs_tags()) {
                widest = widest.max(corpus.widest_tags(segment)?);
            } else if columns.iter().any(|column| matches!(column, GameColumn::Player(_))) {
                widest = widest.max(corpus.longest_name(segment)?);
            }
        }
        Ok(widest)
    }

    fn scan_morsels(
        &self,
        morsels: &[MorselId],
        counters: &StageCounters,
        max_rows: usize,
    ) -> crate::Result<Batches> {
        let mut selections = Vec::new();
        for &morsel in morsels {
            let selection = self.table.scan.select(morsel)?;
            counters.after_headers.add(selection.metrics.after_headers as usize);
            counters.after_index.add(selection.metrics.after_index as usize);
            counters.selected.add(selection.metrics.matched as usize);
            selections.push(selection);
        }
        let batches = self.table.batches(selections, self.request.limit)?;
        if max_rows >= BATCH_ROWS {
            return Ok(batches);
        }
        // The session asks for short batches, as it has little memory or will make the rows much wider.
        Ok(Box::new(batches.flat_map(move |batch| match batch {
            Ok(batch) => {
                let slice = |first| Ok(batch.slice(first, max_rows.min(batch.num_rows() - first)));
                (0..batch.num_rows()).step_by(max_rows).map(slice).collect()
            }
            Err(error) => vec![Err(error)],
        })))
    }
}

/// The numbers of games that passed each stage, for `EXPLAIN ANALYZE`.
struct StageCounters {
    after_headers: Count,
    after_index: Count,
    selected: Count,
}

fn properties(kind: TableKind, schema: SchemaRef, morsels: &Arc<dyn ExecutionPlan>) -> Arc<PlanProperties> {
    let ascending = |column: &Column| {
        let column = PhysicalColumn::new_with_schema(column.name(), &schema).ok()?;
        Some(PhysicalSortExpr::new(Arc::new(column), SortOptions { descending: false, nulls_first: false }))
    };
    let order: Vec<_> = kind.order().iter().map_while(ascending).collect();
    let partitioning = Partitioning::UnknownPartitioning(morsels.output_partitioning().partition_count());
    let equivalences = EquivalenceProperties::new_with_orderings(schema, [order]);
    Arc::new(PlanProperties::new(equivalences, partitioning, EmissionType::Incremental, Boundedness::Bounded))
}

impl ExecutionPlan for ScanExec {
    fn name(&self) -> &str {
        "PlyscanExec"
    }

    fn properties(&self) -> &Arc<PlanProperties> {
        &self.properties
    }

    fn children(&self) -> Vec<&Arc<dyn ExecutionPlan>> {
        vec![&self.morsels]
    }

    /// Repartitioning the morsels would lose their order.
    fn benefits_from_input_partitioning(&self) -> Vec<bool> {
        vec![false]
    }

    fn with_new_children(
        self: Arc<Self>,
        mut children: Vec<Arc<dyn ExecutionPlan>>,
    ) -> Result<Arc<dyn ExecutionPlan>> {
        let Some(morsels) = children.pop() else { return internal_err!("the scan lacks its morsels") };
        Ok(Arc::new(self.over(morsels)))
    }

    fn apply_expressions(
        &self,
        visit: &mut dyn FnMut(&Arc<dyn PhysicalExpr>) -> Result<TreeNodeRecursion>,
    ) -> Result<TreeNodeRecursion> {
        apply_expression_roots(self.game_filters.iter().map(|filter| &filter.predicate), visit)
    }

    /// Takes dynamic filters as hints: the operator that made one still does its own work.
    fn handle_child_pushdown_result(
        &self,
        phase: FilterPushdownPhase,
        offered: ChildPushdownResult,
        _: &ConfigOptions,
    ) -> Result<FilterPushdownPropagation<Arc<dyn ExecutionPlan>>> {
        let none_applied = vec![PushedDown::No; offered.parent_filters.len()];
        let propagation = FilterPushdownPropagation::with_parent_pushdown_result(none_applied);
        if !matches!(phase, FilterPushdownPhase::Post) || self.request.limit.is_some() {
            return Ok(propagation);
        }
        let mut scan = self.clone();
        for offer in offered.parent_filters.into_iter().filter(|offer| offer.filter.expression_id().is_some())
        {
            if let Some(filter) = SqlGameFilter::new(offer.filter)?.map(Arc::new) {
                scan.table.scan.add_filter(filter.clone());
                scan.game_filters.push(filter);
                scan.has_dynamic_filters = true;
            }
        }
        let changed = scan.game_filters.len() > self.game_filters.len();
        Ok(if changed { propagation.with_updated_node(Arc::new(scan) as _) } else { propagation })
    }

    fn statistics_from_inputs(
        &self,
        _: &[Arc<Statistics>],
        args: &StatisticsArgs,
    ) -> Result<Arc<Statistics>> {
        let ScanRequest { source, filters, limit, .. } = &*self.request;
        let corpus = &source.catalog.corpus;
        let all = match source.kind {
            TableKind::Games => corpus.games(),
            TableKind::Moves => corpus.half_moves(),
            TableKind::Plies | TableKind::Nodes => corpus.games() + corpus.half_moves(),
        } as usize;
        let conditions = filters.len() + usize::from(source.query.is_some());
        // This follows DataFusion's own guess that a condition keeps a fifth of the rows.
        let guess = (0..conditions).fold(all, |rows, _| rows.div_ceil(5)).min(limit.unwrap_or(usize::MAX));
        // The manifest does not count the nodes of variations.
        let gives_all = source.kind != TableKind::Nodes
            && conditions == 0
            && limit.is_none()
            && !self.has_dynamic_filters
            && source.sample.keeps_all()
            && !source.is_tallied;
        let num_rows = match args.partition() {
            None if gives_all => Precision::Exact(all),
            None => Precision::Inexact(guess),
            Some(_) => Precision::Inexact(guess / self.properties.partitioning.partition_count().max(1)),
        };
        let width = |field: &Arc<Field>| field.data_type().primitive_width().unwrap_or(32);
        let row_bytes: usize = self.schema().fields().iter().map(width).sum();
        let total_byte_size = num_rows.to_inexact().map(|rows| rows.saturating_mul(row_bytes));
        Ok(Arc::new(Statistics { num_rows, total_byte_size, ..Statistics::new_unknown(&self.schema()) }))
    }

    fn metrics(&self) -> Option<MetricsSet> {
        Some(self.metrics.clone_inner())
    }

    fn execute(&self, partition: usize, context: Arc<TaskContext>) -> Result<SendableRecordBatchStream> {
        let counter = |name| MetricBuilder::new(&self.metrics).counter(name, partition);
        let counters = StageCounters {
            after_headers: counter("games_after_headers"),
            after_index: counter("games_after_skip_index"),
            selected: counter("games_selected"),
        };
        let output_rows = MetricBuilder::new(&self.metrics).output_rows(partition);
        let scan = Arc::new((self.clone(), counters));
        let max_rows = context.session_config().batch_size().max(1);
        let morsels = self.morsels.execute(partition, context)?;
        let most = self.table.most_morsels();
        let morsels =
            morsels.map_ok(move |batch| stream::iter(read_morsels(&batch, most)).map(Result::<_>::Ok));
        let morsels = morsels.try_flatten().and_then(move |morsels| {
            let scan = scan.clone();
            async move {
                // A scan that finds nothing for a long time still lets other tasks run.
                tokio::task::coop::consume_budget().await;
                let (scan, counters) = &*scan;
                Ok(stream::iter(scan.scan_morsels(&morsels, counters, max_rows).map_err(into_datafusion)?)
                    .map_err(into_datafusion))
            }
        });
        let batches = morsels.try_flatten().and_then(move |batch| {
            output_rows.add(batch.num_rows());
            async {
                tokio::task::coop::consume_budget().await;
                Ok(batch)
            }
        });
        Ok(Box::pin(RecordBatchStreamAdapter::new(self.schema(), batches)))
    }
}

impl DisplayAs for ScanExec {
    fn fmt_as(&self, format: DisplayFormatType, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Stages { headers, skip_index, kernel } = self.table.scan.plan().stages();
        let by_datafusion = self.game_filters.iter().map(|filter| filter.predicate.to_string());
        let headers: Vec<String> = headers.into_iter().chain(by_datafusion).collect();
        let replayed = self.table.replayed();
        let all_segments = self.request.source.catalog.corpus.entries().len();
        let some_segments = format!("{} of {all_segments}", self.segments.len());
        let facts = [
            ("table", Some(self.request.source.kind.name().to_owned())),
            ("segments", (self.segments.len() < all_segments).then_some(some_segments)),
            ("1_headers", (!headers.is_empty()).then(|| headers.join(" and "))),
            ("2_skip_index", skip_index),
            ("3_replay", replayed.needs_replay().then(|| replayed.to_string())),
            ("kernel", kernel),
            ("rows", self.request.source.is_tallied.then(|| "tallied".to_owned())),
            ("limit", self.request.limit.map(|limit| limit.to_string())),
        ];
        let mut facts = facts.into_iter().filter_map(|(name, value)| Some((name, value?)));
        if matches!(format, DisplayFormatType::TreeRender) {
            return facts.try_for_each(|(name, value)| writeln!(f, "{name}={}", value.replace('\n', " ")));
        }
        let facts: Vec<String> = facts.map(|(name, value)| format!("{name}=[{value}]")).collect();
        write!(f, "{}: {}", self.name(), facts.join(", "))
    }
}

impl fmt::Debug for ScanExec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.fmt_as(DisplayFormatType::Default, f)
    }
}

/// Builds the input of a scan, which is a table with a row for each morsel. The morsels go to the partitions in turn, so
/// each partition keeps their ascending order.
fn table_of_morsels(morsels: &[MorselId], partitions: usize) -> Result<Arc<dyn ExecutionPlan>> {
    let fields = ["segment", "first"].map(|name| Field::new(name, DataType::UInt32, false));
    let schema = Arc::new(Schema::new(fields.to_vec()));
    let partitions = partitions.min(morsels.len()).max(1);
    let partition_batches = |partition| {
        let column = |value: fn(&MorselId) -> u32| -> ArrayRef {
            Arc::new(UInt32Array::from_iter_values(
                morsels.iter().skip(partition).step_by(partitions).map(value),
            ))
        };
        let columns = vec![column(|morsel| morsel.segment), column(|morsel| morsel.first)];
        Ok(vec![RecordBatch::try_new(schema.clone(), columns)?])
    };
    let batches = (0..partitions).map(partition_batches).collect::<Result<Vec<_>>>()?;
    Ok(MemorySourceConfig::try_new_exec(&batches, schema, None)?)
}

/// Returns the morsels that a batch of [`table_of_morsels`] lists, in runs of at most `most` of one segment.
fn read_morsels(batch: &RecordBatch, most: usize) -> Vec<Vec<MorselId>> {
    let column = |index: usize| {
        let values = batch.columns().get(index).and_then(|column| column.as_primitive_opt::<UInt32Type>());
        values.into_iter().flat_map(|values| values.values())
    };
    let morsels: Vec<_> =
        column(0).zip(column(1)).map(|(&segment, &first)| MorselId { segment, first }).collect();
    morsels
        .chunk_by(|a, b| a.segment == b.segment)
        .flat_map(|run| run.chunks(most))
        .map(<[_]>::to_vec)
        .collect()
}
