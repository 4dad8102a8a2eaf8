//! The physical scan: header predicates, the skip index, replay, and then the columns asked for.
//!
//! It is an operator over a table of work units and not a leaf, so that Ballista can spread it.

use std::fmt;
use std::sync::Arc;

use arrow::array::{ArrayRef, AsArray, RecordBatch, RecordBatchOptions, UInt64Array};
use arrow::compute::SortOptions;
use arrow::datatypes::{DataType, Field, Schema, SchemaRef, UInt64Type};
use datafusion::catalog::TableProvider;
use datafusion::common::stats::Precision;
use datafusion::common::tree_node::TreeNodeRecursion;
use datafusion::common::{DFSchema, Statistics, internal_err};
use datafusion::config::ConfigOptions;
use datafusion::datasource::memory::MemorySourceConfig;
use datafusion::error::Result;
use datafusion::execution::{SendableRecordBatchStream, TaskContext};
use datafusion::logical_expr::Expr as SqlExpr;
use datafusion::physical_expr::expressions::Column;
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

use super::pushdown::{self, GameFilter, Pushed};
use super::table::{Table, TableKind};
use crate::chess::GameId;
use crate::corpus::{Corpus, Unit};
use crate::language::Expr;
use crate::scan::{PlyScan, PlyTableColumn, ScanOptions};

/// What the planner asked of a table. A scan can be made again from it, on any machine.
#[derive(Debug)]
pub struct Request {
    pub table: Table,
    pub projection: Vec<usize>,
    pub filters: Vec<SqlExpr>,
    pub limit: Option<usize>,
}

pub type PlanFilter<'a> = dyn Fn(SqlExpr, &DFSchema) -> Result<Arc<dyn PhysicalExpr>> + 'a;

#[derive(Clone)]
pub struct ScanExec {
    pub request: Arc<Request>,
    scan: Arc<PlyScan>,
    columns: Arc<[PlyTableColumn]>,
    game_filters: Vec<GameFilter>,
    /// From joins and top-k sorts above. They are filled in while the query runs.
    dynamic_filters: Vec<GameFilter>,
    units: Arc<dyn ExecutionPlan>,
    properties: Arc<PlanProperties>,
    metrics: ExecutionPlanMetricsSet,
}

type Batches = Box<dyn Iterator<Item = Result<RecordBatch>> + Send>;

impl ScanExec {
    /// The first game of each unit, dealt out in turn, so that each partition rises.
    pub fn work_units(corpus: &Corpus, partitions: usize) -> Result<Arc<dyn ExecutionPlan>> {
        let schema = Arc::new(Schema::new(vec![Field::new("first_game", DataType::UInt64, false)]));
        let units = corpus.units();
        let partitions = partitions.min(units.len()).max(1);
        let hand = |partition| {
            let firsts = UInt64Array::from_iter_values(
                units.iter().skip(partition).step_by(partitions).map(|unit| unit.id(0).0),
            );
            Ok(vec![RecordBatch::try_new(schema.clone(), vec![Arc::new(firsts)])?])
        };
        Ok(MemorySourceConfig::try_new_exec(
            &(0..partitions).map(hand).collect::<Result<Vec<_>>>()?,
            schema,
            None,
        )?)
    }

    pub fn new(
        request: Request,
        units: Arc<dyn ExecutionPlan>,
        plan_filter: &PlanFilter<'_>,
    ) -> Result<ScanExec> {
        let (kind, table_schema) = (request.table.kind, request.table.schema());
        let query = request.table.expr.clone();
        let mut conjuncts = vec![if kind == TableKind::Games { query.ever() } else { query }];
        let mut game_filters = Vec::new();
        for filter in &request.filters {
            match pushdown::classify(filter, kind) {
                Pushed::Translated(expr) => conjuncts.push(expr),
                Pushed::PerGame
                    if let Some(filter) =
                        GameFilter::new(plan_filter(filter.clone(), &table_schema.clone().try_into()?)?)? =>
                {
                    game_filters.push(filter);
                }
                _ => return internal_err!("the scan cannot apply {filter}"),
            }
        }
        game_filters.sort_by_key(GameFilter::reads_parquet);
        let all_columns = kind.columns();
        Ok(ScanExec {
            scan: Arc::new(PlyScan::new(&Expr::and(conjuncts), ScanOptions::default())),
            properties: properties(kind, Arc::new(table_schema.project(&request.projection)?), &units),
            columns: request.projection.iter().map(|&place| all_columns[place]).collect(),
            request: Arc::new(request),
            game_filters,
            dynamic_filters: Vec::new(),
            units,
            metrics: ExecutionPlanMetricsSet::new(),
        })
    }

    fn scan_unit(&self, unit: Unit, counters: &Counters) -> Result<Batches> {
        let mut games = self.scan.plan.select_by_headers(&unit)?;
        for filter in self.game_filters.iter().chain(&self.dynamic_filters) {
            filter.retain(&unit, &mut games)?;
        }
        let funnel = self.scan.plan.retain_by_moves(&unit, &mut games)?;
        for (counter, games) in
            counters.iter().zip([funnel.after_headers, funnel.after_index, funnel.matched])
        {
            counter.add(games as usize);
        }
        let schema = self.schema();
        let batch = move |rows, arrays: Vec<ArrayRef>| {
            Ok(RecordBatch::try_new_with_options(
                schema.clone(),
                arrays,
                &RecordBatchOptions::new().with_row_count(Some(rows)),
            )?)
        };
        if funnel.matched == 0 {
            return Ok(Box::new(std::iter::empty()));
        } else if self.request.table.kind == TableKind::Plies {
            let stretches = self.scan.stretches(&unit, &games)?;
            let batches = PlyScan::batches(unit, stretches, self.columns.clone())?;
            return Ok(Box::new(
                batches
                    .map(move |next| next.map_err(Into::into).and_then(|(rows, arrays)| batch(rows, arrays))),
            ));
        }
        let rows = self.request.limit.unwrap_or(usize::MAX).min(funnel.matched as usize);
        let places: Vec<usize> = games.iter().take(if self.columns.is_empty() { 0 } else { rows }).collect();
        let arrays = self
            .columns
            .iter()
            .filter_map(|column| column.of_game())
            .map(|column| unit.array(column, &places));
        Ok(Box::new(std::iter::once(batch(rows, arrays.collect::<crate::Result<_>>()?))))
    }
}

type Counters = [Count; 3];

fn properties(kind: TableKind, schema: SchemaRef, units: &Arc<dyn ExecutionPlan>) -> Arc<PlanProperties> {
    let rising = |name: &&str| {
        let column = Column::new_with_schema(name, &schema).ok()?;
        Some(PhysicalSortExpr::new(Arc::new(column), SortOptions { descending: false, nulls_first: false }))
    };
    let order: Vec<_> = kind.order().iter().map_while(rising).collect();
    let partitioning = Partitioning::UnknownPartitioning(units.output_partitioning().partition_count());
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
        vec![&self.units]
    }

    /// Dealing the units out again would lose their order.
    fn benefits_from_input_partitioning(&self) -> Vec<bool> {
        vec![false]
    }

    fn with_new_children(
        self: Arc<Self>,
        mut children: Vec<Arc<dyn ExecutionPlan>>,
    ) -> Result<Arc<dyn ExecutionPlan>> {
        let Some(units) = children.pop() else { return internal_err!("the scan lacks its work units") };
        let properties = properties(self.request.table.kind, self.schema(), &units);
        Ok(Arc::new(ScanExec {
            units,
            properties,
            metrics: ExecutionPlanMetricsSet::new(),
            ..(*self).clone()
        }))
    }

    fn apply_expressions(
        &self,
        visit: &mut dyn FnMut(&Arc<dyn PhysicalExpr>) -> Result<TreeNodeRecursion>,
    ) -> Result<TreeNodeRecursion> {
        apply_expression_roots(
            self.game_filters.iter().chain(&self.dynamic_filters).map(GameFilter::predicate),
            visit,
        )
    }

    /// Takes dynamic filters as hints: the operator that made one still does its own work.
    fn handle_child_pushdown_result(
        &self,
        phase: FilterPushdownPhase,
        offered: ChildPushdownResult,
        _: &ConfigOptions,
    ) -> Result<FilterPushdownPropagation<Arc<dyn ExecutionPlan>>> {
        let propagation =
            FilterPushdownPropagation::with_parent_pushdown_result(vec![
                PushedDown::No;
                offered.parent_filters.len()
            ]);
        if !matches!(phase, FilterPushdownPhase::Post) || self.request.limit.is_some() {
            return Ok(propagation);
        }
        let mut scan = self.clone();
        for offer in offered.parent_filters.into_iter().filter(|offer| offer.filter.expression_id().is_some())
        {
            scan.dynamic_filters.extend(GameFilter::new(offer.filter)?);
        }
        let changed = scan.dynamic_filters.len() > self.dynamic_filters.len();
        Ok(if changed { propagation.with_updated_node(Arc::new(scan) as _) } else { propagation })
    }

    fn statistics_from_inputs(
        &self,
        _: &[Arc<Statistics>],
        args: &StatisticsArgs,
    ) -> Result<Arc<Statistics>> {
        let Request { table, filters, limit, .. } = &*self.request;
        let corpus = &table.catalog.corpus;
        let all = corpus.games() as usize
            + if table.kind == TableKind::Plies { corpus.half_moves() as usize } else { 0 };
        let conditions = filters.len() + usize::from(table.query.is_some());
        // DataFusion's own guess: a condition keeps a fifth.
        let guess = (0..conditions).fold(all, |rows, _| rows.div_ceil(5)).min(limit.unwrap_or(usize::MAX));
        let num_rows = match args.partition() {
            None if conditions == 0 && limit.is_none() && self.dynamic_filters.is_empty() => {
                Precision::Exact(all)
            }
            None => Precision::Inexact(guess),
            Some(_) => Precision::Inexact(guess / self.properties.partitioning.partition_count().max(1)),
        };
        let row_bytes: usize = self
            .schema()
            .fields()
            .iter()
            .map(|field| field.data_type().primitive_width().unwrap_or(32))
            .sum();
        let total_byte_size = num_rows.to_inexact().map(|rows| rows.saturating_mul(row_bytes));
        Ok(Arc::new(Statistics { num_rows, total_byte_size, ..Statistics::new_unknown(&self.schema()) }))
    }

    fn metrics(&self) -> Option<MetricsSet> {
        Some(self.metrics.clone_inner())
    }

    fn execute(&self, partition: usize, context: Arc<TaskContext>) -> Result<SendableRecordBatchStream> {
        let counters = ["games_after_headers", "games_after_skip_index", "games_selected"]
            .map(|name| MetricBuilder::new(&self.metrics).counter(name, partition));
        let output_rows = MetricBuilder::new(&self.metrics).output_rows(partition);
        let scan = Arc::new((self.clone(), counters));
        let firsts = self.units.execute(partition, context)?.map_ok(|units| {
            let firsts =
                units.column(0).as_primitive_opt::<UInt64Type>().map(|firsts| firsts.values().to_vec());
            stream::iter(firsts.unwrap_or_default()).map(Result::<u64>::Ok)
        });
        let units = firsts.try_flatten().and_then(move |first| {
            let scan = scan.clone();
            async move {
                // A scan that finds nothing for a long time can still be cancelled.
                tokio::task::coop::consume_budget().await;
                let (scan, counters) = &*scan;
                Ok(stream::iter(
                    scan.scan_unit(scan.request.table.catalog.corpus.locate(GameId(first))?.0, counters)?,
                ))
            }
        });
        let batches = units.try_flatten().and_then(move |batch| {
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
        let listed = |parts: Vec<String>| (!parts.is_empty()).then(|| parts.join(" and "));
        let shown = |filters: &[GameFilter]| {
            filters.iter().map(|filter| filter.predicate().to_string()).collect::<Vec<_>>()
        };
        let [headers, index, replay] = self.scan.plan.stages();
        let table = &self.request.table;
        let of_moves = |filter: &&SqlExpr| matches!(pushdown::classify(filter, table.kind), Pushed::Translated(expr) if expr.needs_replay());
        let asked = table.query.iter().cloned().chain(
            self.request.filters.iter().filter(of_moves).map(|filter| filter.human_display().to_string()),
        );
        let replays = replay.is_some() || self.scan.filters_plies();
        let facts = [
            ("table", Some(table.kind.name().to_owned())),
            (
                "1_headers",
                listed(
                    headers
                        .into_iter()
                        .chain(shown(&self.game_filters))
                        .chain(shown(&self.dynamic_filters))
                        .collect(),
                ),
            ),
            ("2_skip_index", index),
            ("3_replay", listed(asked.collect()).filter(|_| replays)),
            ("kernel", replay),
            ("limit", self.request.limit.map(|limit| limit.to_string())),
        ];
        let facts = facts.into_iter().filter_map(|(name, value)| Some((name, value?)));
        match format {
            DisplayFormatType::TreeRender => facts
                .into_iter()
                .try_for_each(|(name, value)| writeln!(f, "{name}={}", value.replace('\n', " "))),
            _ => write!(
                f,
                "{}: {}",
                self.name(),
                facts.map(|(name, value)| format!("{name}=[{value}]")).collect::<Vec<_>>().join(", ")
            ),
        }
    }
}

impl fmt::Debug for ScanExec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.fmt_as(DisplayFormatType::Default, f)
    }
}
