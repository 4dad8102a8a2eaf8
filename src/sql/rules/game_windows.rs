//! This module computes the windows that are partitioned by game as the rows of `plies` go by.
//!
//! A scan gives the rows of a game together and in one partition, so such a window needs no repartitioning and no sort of
//! the whole table. DataFusion can be told only of partitions by hash or by range, on which a join would then rely. So
//! [`GameWindows`] replaces its operator by [`GameWindowExec`], which also evaluates a function on a whole game at once
//! and not row by row. The rule is a physical one, so a cluster keeps DataFusion's operator.

use std::fmt;
use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, RecordBatch, UInt32Array};
use arrow::compute::{SortColumn, concat, concat_batches, lexsort_to_indices, take, take_record_batch};
use arrow::datatypes::{Int64Type, SchemaRef};
use datafusion::common::tree_node::{Transformed, TreeNode, TreeNodeRecursion};
use datafusion::common::utils::evaluate_partition_ranges;
use datafusion::common::{Statistics, internal_err};
use datafusion::config::ConfigOptions;
use datafusion::error::Result;
use datafusion::execution::{SendableRecordBatchStream, TaskContext};
use datafusion::physical_expr::expressions::Column as PhysicalColumn;
use datafusion::physical_expr::{EquivalenceProperties, PhysicalExpr, PhysicalSortExpr};
use datafusion::physical_optimizer::PhysicalOptimizerRule;
use datafusion::physical_plan::filter::FilterExec;
use datafusion::physical_plan::projection::ProjectionExec;
use datafusion::physical_plan::stream::RecordBatchStreamAdapter;
use datafusion::physical_plan::windows::{BoundedWindowAggExec, WindowAggExec};
use datafusion::physical_plan::{
    ChildStats, DisplayAs, DisplayFormatType, ExecutionPlan, ExecutionPlanProperties, PlanProperties,
    StatisticsArgs, WindowExpr, apply_expression_roots,
};
use futures::{TryStreamExt, stream};
use plyscan_store::columns::{Column, PlyColumn, TableKind};

use crate::errors::into_datafusion;
use crate::tables::scan_exec::ScanExec;

/// The most bytes of text in a row whose game is held in memory whole. Wider rows are left to DataFusion, which can spill.
const MAX_ROW_BYTES: usize = 1024;

/// The rule that puts a [`GameWindowExec`] into a plan. It must run before DataFusion adds repartitions and sorts.
#[derive(Debug)]
pub struct GameWindows;

impl PhysicalOptimizerRule for GameWindows {
    fn name(&self) -> &str {
        "game_windows"
    }

    fn schema_check(&self) -> bool {
        true
    }

    fn optimize(
        &self,
        plan: Arc<dyn ExecutionPlan>,
        config: &ConfigOptions,
    ) -> Result<Arc<dyn ExecutionPlan>> {
        let replace = |node: Arc<dyn ExecutionPlan>| {
            let (windows, input) = if let Some(exec) = node.downcast_ref::<BoundedWindowAggExec>() {
                (exec.window_expr(), exec.input())
            } else if let Some(exec) = node.downcast_ref::<WindowAggExec>() {
                (exec.window_expr(), exec.input())
            } else {
                return Ok(Transformed::no(node));
            };
            let Some(game_id) = game_id_column(input, config)? else { return Ok(Transformed::no(node)) };
            let is_by_game = |window: &Arc<dyn WindowExpr>| {
                window.partition_by().iter().any(|key| is_column(key, game_id))
            };
            if !windows.iter().all(is_by_game) {
                return Ok(Transformed::no(node));
            }
            let exec = GameWindowExec::new(input.clone(), windows.to_vec(), game_id, node.schema())?;
            Ok(Transformed::yes(Arc::new(exec) as Arc<dyn ExecutionPlan>))
        };
        Ok(plan.transform_up(replace)?.data)
    }
}

fn is_column(expr: &Arc<dyn PhysicalExpr>, index: usize) -> bool {
    expr.downcast_ref::<PhysicalColumn>().is_some_and(|column| column.index() == index)
}

/// Returns the index of the column `game_id`, if the plan is sure to give the rows of each game together.
fn game_id_column(plan: &Arc<dyn ExecutionPlan>, config: &ConfigOptions) -> Result<Option<usize>> {
    if let Some(scan) = plan.downcast_ref::<ScanExec>() {
        let fits = matches!(scan.request.source.kind, TableKind::Plies | TableKind::Moves)
            && scan.widest_row().map_err(into_datafusion)? <= MAX_ROW_BYTES;
        return Ok(scan.schema().index_of(Column::Ply(PlyColumn::GameId).name()).ok().filter(|_| fits));
    }
    if let Some(windows) = plan.downcast_ref::<GameWindowExec>() {
        return Ok(Some(windows.game_id));
    }
    // DataFusion deals out the batches for a filter or a projection that has too few partitions, which would split games.
    if plan.output_partitioning().partition_count() < config.execution.target_partitions {
        return Ok(None);
    }
    if let Some(filter) = plan.downcast_ref::<FilterExec>().filter(|filter| filter.projection().is_none()) {
        return game_id_column(filter.input(), config);
    }
    let Some(projection) = plan.downcast_ref::<ProjectionExec>() else { return Ok(None) };
    let below = game_id_column(projection.input(), config)?;
    Ok(below.and_then(|index| projection.expr().iter().position(|column| is_column(&column.expr, index))))
}

/// An operator that appends the values of window functions to its input, whose rows it keeps in their order.
#[derive(Clone, Debug)]
struct GameWindowExec {
    input: Arc<dyn ExecutionPlan>,
    windows: Vec<Window>,
    /// The index of the column `game_id`, by which the input ascends.
    game_id: usize,
    properties: Arc<PlanProperties>,
}

impl GameWindowExec {
    fn new(
        input: Arc<dyn ExecutionPlan>,
        functions: Vec<Arc<dyn WindowExpr>>,
        game_id: usize,
        schema: SchemaRef,
    ) -> Result<GameWindowExec> {
        let known = input.equivalence_properties();
        let windows =
            functions.into_iter().map(|function| Window::new(function, known)).collect::<Result<_>>()?;
        let properties = PlanProperties::new(
            EquivalenceProperties::new(schema).extend(known.clone())?,
            input.output_partitioning().clone(),
            input.pipeline_behavior(),
            input.boundedness(),
        );
        Ok(GameWindowExec { input, windows, game_id, properties: Arc::new(properties) })
    }

    /// Appends the values of the functions to a batch of whole games.
    fn evaluate(&self, games: RecordBatch) -> Result<RecordBatch> {
        let mut columns = games.columns().to_vec();
        for window in &self.windows {
            columns.push(window.evaluate(&games)?);
        }
        Ok(RecordBatch::try_new(self.schema(), columns)?)
    }
}

/// A window function, with the order in which it needs its rows.
#[derive(Clone, Debug)]
struct Window {
    function: Arc<dyn WindowExpr>,
    /// The keys of `PARTITION BY`, and then those of `ORDER BY`.
    order: Vec<PhysicalSortExpr>,
    /// Whether the input already has that order.
    is_sorted: bool,
}

impl Window {
    fn new(function: Arc<dyn WindowExpr>, input: &EquivalenceProperties) -> Result<Window> {
        let partition_keys =
            function.partition_by().iter().map(|key| PhysicalSortExpr::new_default(key.clone()));
        let order: Vec<_> =
            partition_keys.map(|key| key.nulls_last()).chain(function.order_by().iter().cloned()).collect();
        Ok(Window { is_sorted: input.ordering_satisfy(order.clone())?, function, order })
    }

    /// Returns the function's value for each row of a batch of whole games.
    fn evaluate(&self, games: &RecordBatch) -> Result<ArrayRef> {
        if self.is_sorted {
            return self.evaluate_sorted(games);
        }
        let sorted_rows = lexsort_to_indices(&sort_columns(&self.order, games)?, None)?;
        let values = self.evaluate_sorted(&take_record_batch(games, &sorted_rows)?)?;
        let mut places = vec![0; games.num_rows()];
        for (place, &row) in (0..).zip(sorted_rows.values()) {
            places[row as usize] = place;
        }
        Ok(take(&values, &UInt32Array::from(places), None)?)
    }

    fn evaluate_sorted(&self, games: &RecordBatch) -> Result<ArrayRef> {
        let keys = sort_columns(&self.order[..self.function.partition_by().len()], games)?;
        let mut values = Vec::new();
        for rows in evaluate_partition_ranges(games.num_rows(), &keys)? {
            values.push(self.function.evaluate(&games.slice(rows.start, rows.len()))?);
        }
        Ok(concat(&values.iter().map(AsRef::as_ref).collect::<Vec<&dyn Array>>())?)
    }
}

fn sort_columns(keys: &[PhysicalSortExpr], rows: &RecordBatch) -> Result<Vec<SortColumn>> {
    keys.iter().map(|key| key.evaluate_to_sort_column(rows)).collect()
}

/// A reader that cuts its input into batches of whole games.
struct WholeGames {
    input: SendableRecordBatchStream,
    game_id: usize,
    /// The rows so far of the last game, which may go on in the next batch.
    unfinished: Vec<RecordBatch>,
    /// The id of that game.
    last_id: Option<i64>,
    has_ended: bool,
}

impl WholeGames {
    async fn next(&mut self) -> Result<Option<RecordBatch>> {
        let mut finished = Vec::new();
        while finished.is_empty() && !self.has_ended {
            match self.input.try_next().await? {
                Some(batch) => finished = self.push(&batch),
                None => (finished, self.has_ended) = (std::mem::take(&mut self.unfinished), true),
            }
        }
        if finished.is_empty() {
            Ok(None)
        } else {
            Ok(Some(concat_batches(&self.input.schema(), &finished)?))
        }
    }

    /// Takes in a batch, and returns the rows of the games that are now known to have ended.
    fn push(&mut self, batch: &RecordBatch) -> Vec<RecordBatch> {
        let ids = batch.column(self.game_id).as_primitive::<Int64Type>().values();
        let Some(&last_id) = ids.last() else { return Vec::new() };
        let last_start = ids.partition_point(|&id| id < last_id);
        let mut finished = Vec::new();
        if self.last_id != Some(last_id) {
            finished = std::mem::take(&mut self.unfinished);
            if last_start > 0 {
                finished.push(batch.slice(0, last_start));
            }
        }
        self.unfinished.push(batch.slice(last_start, ids.len() - last_start));
        self.last_id = Some(last_id);
        finished
    }
}

// This does not declare `maintains_input_order`, which would let DataFusion move a sort from above it to below it.
impl ExecutionPlan for GameWindowExec {
    fn name(&self) -> &str {
        "GameWindowExec"
    }

    fn properties(&self) -> &Arc<PlanProperties> {
        &self.properties
    }

    fn children(&self) -> Vec<&Arc<dyn ExecutionPlan>> {
        vec![&self.input]
    }

    /// Repartitioning the input would split games.
    fn benefits_from_input_partitioning(&self) -> Vec<bool> {
        vec![false]
    }

    fn with_new_children(
        self: Arc<Self>,
        mut children: Vec<Arc<dyn ExecutionPlan>>,
    ) -> Result<Arc<dyn ExecutionPlan>> {
        let Some(input) = children.pop() else { return internal_err!("the window lacks its input") };
        let functions = self.windows.iter().map(|window| window.function.clone()).collect();
        Ok(Arc::new(GameWindowExec::new(input, functions, self.game_id, self.schema())?))
    }

    fn apply_expressions(
        &self,
        visit: &mut dyn FnMut(&Arc<dyn PhysicalExpr>) -> Result<TreeNodeRecursion>,
    ) -> Result<TreeNodeRecursion> {
        let mut expressions = Vec::new();
        for window in &self.windows {
            expressions.extend(window.function.expressions());
            expressions.extend(window.order.iter().map(|key| key.expr.clone()));
        }
        apply_expression_roots(expressions, visit)
    }

    fn child_stats_requests(&self, partition: Option<usize>) -> Vec<ChildStats> {
        vec![ChildStats::At(partition)]
    }

    /// Reports the input's number of rows, by which a join chooses the side to hash.
    fn statistics_from_inputs(
        &self,
        inputs: &[Arc<Statistics>],
        _: &StatisticsArgs,
    ) -> Result<Arc<Statistics>> {
        Ok(Arc::new(Statistics { num_rows: inputs[0].num_rows, ..Statistics::new_unknown(&self.schema()) }))
    }

    fn execute(&self, partition: usize, context: Arc<TaskContext>) -> Result<SendableRecordBatchStream> {
        let input = self.input.execute(partition, context)?;
        let reader = WholeGames {
            input,
            game_id: self.game_id,
            unfinished: Vec::new(),
            last_id: None,
            has_ended: false,
        };
        let games = stream::try_unfold(reader, |mut reader| async move {
            Ok(reader.next().await?.map(|games| (games, reader)))
        });
        let exec = self.clone();
        let batches = games.and_then(move |games| std::future::ready(exec.evaluate(games)));
        Ok(Box::pin(RecordBatchStreamAdapter::new(self.schema(), batches)))
    }
}

impl DisplayAs for GameWindowExec {
    fn fmt_as(&self, format: DisplayFormatType, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<&str> = self.windows.iter().map(|window| window.function.name()).collect();
        match format {
            DisplayFormatType::TreeRender => writeln!(f, "windows={}", names.join(", ")),
            _ => write!(f, "{}: windows=[{}]", self.name(), names.join(", ")),
        }
    }
}
