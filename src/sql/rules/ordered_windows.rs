//! This module keeps the values of `array_agg` and `string_agg` in the order of their window.
//!
//! If the rows already come in the opposite order, DataFusion reverses a window to save a sort. Those two functions would then
//! list their values backwards.

use std::sync::Arc;

use arrow::datatypes::{DataType, FieldRef};
use datafusion::common::tree_node::{Transformed, TreeNode};
use datafusion::error::Result;
use datafusion::logical_expr::function::AccumulatorArgs;
use datafusion::logical_expr::{
    Accumulator, AggregateUDF, AggregateUDFImpl, Expr as SqlExpr, LogicalPlan, ReversedUDAF, Signature,
    WindowFunctionDefinition,
};

pub fn rewrite(node: LogicalPlan) -> Result<Transformed<LogicalPlan>> {
    if !matches!(node, LogicalPlan::Window(_)) {
        return Ok(Transformed::no(node));
    }
    node.map_expressions(|root| root.transform_up(|expr| Ok(keep_order(expr))))
}

fn keep_order(mut expr: SqlExpr) -> Transformed<SqlExpr> {
    if let SqlExpr::WindowFunction(call) = &mut expr
        && let WindowFunctionDefinition::AggregateUDF(function) = &mut call.fun
        && matches!(function.reverse_udf(), ReversedUDAF::Reversed(_))
    {
        *function = Arc::new(OrderedAggregate(function.clone()).into());
        return Transformed::yes(expr);
    }
    Transformed::no(expr)
}

/// An aggregate function in a window that cannot be reversed.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct OrderedAggregate(Arc<AggregateUDF>);

impl AggregateUDFImpl for OrderedAggregate {
    fn reverse_expr(&self) -> ReversedUDAF {
        ReversedUDAF::NotSupported
    }

    fn name(&self) -> &str {
        self.0.name()
    }

    fn signature(&self) -> &Signature {
        self.0.signature()
    }

    fn return_type(&self, types: &[DataType]) -> Result<DataType> {
        self.0.return_type(types)
    }

    fn return_field(&self, arguments: &[FieldRef]) -> Result<FieldRef> {
        self.0.return_field(arguments)
    }

    fn accumulator(&self, arguments: AccumulatorArgs<'_>) -> Result<Box<dyn Accumulator>> {
        self.0.accumulator(arguments)
    }

    fn create_sliding_accumulator(&self, arguments: AccumulatorArgs<'_>) -> Result<Box<dyn Accumulator>> {
        self.0.create_sliding_accumulator(arguments)
    }
}
