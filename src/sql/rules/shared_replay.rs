//! This module lets several query functions of one SELECT share one replay of each game's moves.
//!
//! Each call becomes an element of one `replay_once(score)`, which DataFusion's elimination of common subexpressions
//! then computes once. The result is a list, as DataFusion would compute the fields of a struct one by one. The rule is
//! a logical one, as Ballista drops physical rules that are not its own.

use datafusion::common::tree_node::{Transformed, TreeNode, TreeNodeRecursion};
use datafusion::error::Result;
use datafusion::functions_nested::expr_fn::array_element;
use datafusion::logical_expr::{Expr as SqlExpr, LogicalPlan, ScalarUDF, cast, lit};
use datafusion::optimizer::{ApplyOrder, OptimizerConfig, OptimizerRule};
use indexmap::IndexSet;

use crate::functions::{LiteralCall, ReplayOnce};
use crate::walk::{for_each_expr, rewrite_keeping_names};

#[derive(Debug)]
pub struct SharedReplay;

impl OptimizerRule for SharedReplay {
    fn name(&self) -> &str {
        "shared_replay"
    }

    fn apply_order(&self) -> Option<ApplyOrder> {
        Some(ApplyOrder::TopDown)
    }

    fn rewrite(&self, plan: LogicalPlan, _: &dyn OptimizerConfig) -> Result<Transformed<LogicalPlan>> {
        if !matches!(plan, LogicalPlan::Projection(_) | LogicalPlan::Aggregate(_)) {
            return Ok(Transformed::no(plan));
        }
        // Only the calls on the same score column as the first call are collected.
        #[allow(clippy::mutable_key_type)]
        let mut calls: IndexSet<SqlExpr> = IndexSet::new();
        let mut score_column = None;
        for_each_expr(&plan, &mut |node| {
            if let Some(call) = LiteralCall::from_expr(node).filter(LiteralCall::takes_score)
                && matches!(call.subject, SqlExpr::Column(_))
                && score_column.get_or_insert_with(|| call.subject.clone()) == call.subject
            {
                calls.insert(node.clone());
            }
            Ok(())
        })?;
        let literal_calls: Vec<_> = calls.iter().filter_map(LiteralCall::from_expr).collect();
        let [first, _, ..] = &literal_calls[..] else {
            return Ok(Transformed::no(plan));
        };
        let parsed_calls = literal_calls.iter().map(|call| call.parsed.clone()).collect();
        let shared = ScalarUDF::from(ReplayOnce::new(first.function.catalog.clone(), parsed_calls))
            .call(vec![first.subject.clone()]);
        let answer = |(index, call): (i64, &LiteralCall<'_>)| {
            cast(array_element(shared.clone(), lit(index)), call.parsed.answer.data_type())
        };
        let answers: Vec<SqlExpr> = (1..).zip(&literal_calls).map(answer).collect();
        rewrite_keeping_names(plan, &mut |root| {
            root.transform_down(|node| {
                Ok(match calls.get_index_of(&node) {
                    Some(index) => Transformed::new(answers[index].clone(), true, TreeNodeRecursion::Jump),
                    None => Transformed::no(node),
                })
            })
        })
    }
}
