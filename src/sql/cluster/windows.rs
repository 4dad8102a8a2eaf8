//! This module keeps a cluster from giving wrong answers for window functions.
//!
//! When the scheduler sends a plan to an executor, DataFusion leaves out three things about a window function: its `FILTER`,
//! its `IGNORE NULLS`, and whether the optimiser has reversed it to save a sort. A query with either clause therefore runs on
//! the client, and so does one with an [`OrderedAggregate`]. The scheduler reverses no other function whose value depends on
//! the order.

use std::sync::Arc;

use arrow::compute::SortOptions;
use arrow::datatypes::{DataType, FieldRef};
use datafusion::common::tree_node::TreeNode;
use datafusion::error::Result;
use datafusion::logical_expr::expr::NullTreatment;
use datafusion::logical_expr::function::{ExpressionArgs, PartitionEvaluatorArgs, WindowUDFFieldArgs};
use datafusion::logical_expr::{
    Expr, LimitEffect, PartitionEvaluator, ReversedUDWF, Signature, WindowFunctionDefinition, WindowUDF,
    WindowUDFImpl,
};
use datafusion::physical_expr::PhysicalExpr;

use crate::rules::ordered_windows::OrderedAggregate;

/// Returns whether an expression has a window function that the executors would run wrongly.
pub fn runs_wrongly(expr: &Expr) -> bool {
    let is_at_risk = |expr: &Expr| {
        let Expr::WindowFunction(call) = expr else { return Ok(false) };
        let is_ordered = match &call.fun {
            WindowFunctionDefinition::AggregateUDF(function) => function.inner().is::<OrderedAggregate>(),
            WindowFunctionDefinition::WindowUDF(_) => false,
        };
        Ok(is_ordered
            || call.params.filter.is_some()
            || call.params.null_treatment == Some(NullTreatment::IgnoreNulls))
    };
    expr.exists(is_at_risk).unwrap_or(true)
}

/// A window function that the optimiser cannot reverse. It has the name of the function inside it, so an executor runs that.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Irreversible(pub Arc<WindowUDF>);

impl WindowUDFImpl for Irreversible {
    fn reverse_expr(&self) -> ReversedUDWF {
        ReversedUDWF::NotSupported
    }

    fn name(&self) -> &str {
        self.0.name()
    }

    fn signature(&self) -> &Signature {
        self.0.signature()
    }

    fn expressions(&self, arguments: ExpressionArgs) -> Vec<Arc<dyn PhysicalExpr>> {
        self.0.expressions(arguments)
    }

    fn partition_evaluator(&self, arguments: PartitionEvaluatorArgs) -> Result<Box<dyn PartitionEvaluator>> {
        self.0.partition_evaluator_factory(arguments)
    }

    fn field(&self, arguments: WindowUDFFieldArgs) -> Result<FieldRef> {
        self.0.field(arguments)
    }

    fn sort_options(&self) -> Option<SortOptions> {
        self.0.sort_options()
    }

    fn coerce_types(&self, types: &[DataType]) -> Result<Vec<DataType>> {
        self.0.coerce_types(types)
    }

    fn limit_effect(&self, arguments: &[Arc<dyn PhysicalExpr>]) -> LimitEffect {
        self.0.inner().limit_effect(arguments)
    }
}
