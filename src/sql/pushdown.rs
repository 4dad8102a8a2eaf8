//! Which filters of a WHERE clause move into the scan, and in what form.

use std::sync::Arc;

use arrow::array::{AsArray, RecordBatch, RecordBatchOptions};
use arrow::datatypes::{Schema, SchemaRef};
use datafusion::common::ScalarValue;
use datafusion::common::tree_node::TreeNode;
use datafusion::error::Result;
use datafusion::logical_expr::{BinaryExpr, Expr as SqlExpr, Operator};
use datafusion::physical_expr::PhysicalExpr;
use datafusion::physical_expr::utils::{collect_columns, reassign_expr_columns};

use super::TableKind;
use super::functions::{Answer, LiteralCall};
use crate::chess::{Eco, Keyword, Outcome, Phase, Speed, Termination};
use crate::corpus::{GameColumn, Unit};
use crate::kernel::Bits;
use crate::language::{Comparison, Expr, Fact, Field, HeaderTest, Op};

pub enum Pushed {
    /// As an expression of the language, at the level of the table's rows.
    Translated(Expr),
    /// It asks only about headers: DataFusion evaluates it, once a game.
    PerGame,
    Not,
}

pub fn classify(filter: &SqlExpr, kind: TableKind) -> Pushed {
    if let Some(expr) = translate(filter, kind, true) {
        return Pushed::Translated(expr);
    }
    let reaches_out = |node: &SqlExpr| {
        use SqlExpr::*;
        Ok(matches!(
            node,
            ScalarSubquery(_)
                | Exists(_)
                | InSubquery(_)
                | SetComparison(_)
                | OuterReferenceColumn(..)
                | Placeholder(_)
        ))
    };
    let of_headers = filter.column_refs().iter().all(|column| header_column(&column.name).is_some());
    if of_headers && !filter.is_volatile() && !filter.exists(reaches_out).unwrap_or(true) {
        Pushed::PerGame
    } else {
        Pushed::Not
    }
}

fn header_column(name: &str) -> Option<GameColumn> {
    GameColumn::from_name(name).filter(|&column| column != GameColumn::Score)
}

/// SQL has three truth values and the language two. They agree on which rows pass as long as no
/// `NOT` stands above a comparison that can be NULL, which is what `affirmed` says.
fn translate(filter: &SqlExpr, kind: TableKind, affirmed: bool) -> Option<Expr> {
    match filter {
        SqlExpr::Not(inner) => Some(translate(inner, kind, false)?.negated()),
        SqlExpr::BinaryExpr(BinaryExpr { left, op: op @ (Operator::And | Operator::Or), right }) => {
            let parts = [translate(left, kind, affirmed)?, translate(right, kind, affirmed)?];
            Some(if *op == Operator::And { Expr::and(parts) } else { Expr::or(parts) })
        }
        SqlExpr::BinaryExpr(BinaryExpr { left, op, right }) => {
            let SqlExpr::Literal(value, _) = &**right else { return None };
            compared(left, comparison_op(*op)?, value, affirmed)
        }
        _ => match call_on_table(filter)? {
            (Answer::AtBoard, expr) if kind == TableKind::Plies => Some(expr),
            (Answer::Ever, expr) => Some(expr.ever()),
            _ => None,
        },
    }
}

fn call_on_table(expr: &SqlExpr) -> Option<(Answer, Expr)> {
    let call = LiteralCall::of(expr).filter(|call| matches!(call.subject, SqlExpr::Column(_)))?;
    Some((call.function.answer(), call.function.expr(&call.arguments).ok()?))
}

fn comparison_op(op: Operator) -> Option<Op> {
    Some(match op {
        Operator::Eq => Op::Equal,
        Operator::NotEq => Op::Unequal,
        Operator::Lt => Op::Less,
        Operator::LtEq => Op::AtMost,
        Operator::Gt => Op::Greater,
        Operator::GtEq => Op::AtLeast,
        _ => return None,
    })
}

fn compared(left: &SqlExpr, op: Op, value: &ScalarValue, affirmed: bool) -> Option<Expr> {
    let number = match value {
        ScalarValue::Int32(number) => number.map(i64::from),
        ScalarValue::Int64(number) => number.filter(|number| i32::try_from(*number).is_ok()),
        _ => None,
    };
    let comparison = number.map(|bound| Comparison::new(op, bound));
    let word = value.try_as_str().flatten().filter(|_| op == Op::Equal);
    let SqlExpr::Column(column) = left else {
        let (_, plies) = call_on_table(left).filter(|(answer, _)| *answer == Answer::Count)?;
        return Some(Expr::Count(Box::new(plies), comparison?));
    };
    match column.name.as_str() {
        "ply" => Some(Expr::Fact(Fact::Ply(comparison?))),
        "phase" => Some(Expr::Fact(Fact::Phase(exactly::<Phase>(word?)?))),
        "side_to_move" => Some(Expr::Fact(Fact::ToMove(exactly(word?)?))),
        name if affirmed && op != Op::Unequal => Some(Expr::Header(match header_column(name)? {
            GameColumn::Number(field) => HeaderTest::Within(field, comparison?.range()),
            GameColumn::Year => HeaderTest::years(comparison?.range()),
            GameColumn::Named(Field::Outcome) => HeaderTest::is(Field::Outcome, exactly::<Outcome>(word?)?),
            GameColumn::Named(Field::Speed) => HeaderTest::is(Field::Speed, exactly::<Speed>(word?)?),
            GameColumn::Named(Field::Termination) => {
                HeaderTest::is(Field::Termination, exactly::<Termination>(word?)?)
            }
            GameColumn::Named(Field::Eco) => {
                let code =
                    i64::from(Eco::from_prefix(word?).filter(|eco| Some(&*eco.to_string()) == word)?.index());
                HeaderTest::Within(Field::Eco, code..=code)
            }
            _ => return None,
        })),
        _ => None,
    }
}

/// SQL compares text with its letter case.
fn exactly<K: Keyword>(word: &str) -> Option<K> {
    K::from_name(word).filter(|keyword| keyword.name() == word)
}

/// A filter that DataFusion evaluates on the header columns of candidate games.
#[derive(Clone, Debug)]
pub struct GameFilter {
    predicate: Arc<dyn PhysicalExpr>,
    columns: Vec<GameColumn>,
    schema: SchemaRef,
}

impl GameFilter {
    /// `None` if the predicate needs more than header columns.
    pub fn new(predicate: Arc<dyn PhysicalExpr>) -> Result<Option<GameFilter>> {
        let columns: Option<Vec<_>> =
            collect_columns(&predicate).iter().map(|column| header_column(column.name())).collect();
        let Some(columns) = columns else { return Ok(None) };
        let schema = Arc::new(Schema::new(columns.iter().map(|column| column.field()).collect::<Vec<_>>()));
        Ok(Some(GameFilter { predicate: reassign_expr_columns(predicate, &schema)?, columns, schema }))
    }

    pub fn predicate(&self) -> &Arc<dyn PhysicalExpr> {
        &self.predicate
    }

    pub fn reads_parquet(&self) -> bool {
        self.columns.iter().any(|column| matches!(column, GameColumn::Tag(_) | GameColumn::Tags))
    }

    /// Clears the games that fail.
    pub fn retain(&self, unit: &Unit, games: &mut Bits) -> Result<()> {
        let places: Vec<usize> = games.iter().collect();
        if places.is_empty() {
            return Ok(());
        }
        let arrays =
            self.columns.iter().map(|&column| unit.array(column, &places)).collect::<crate::Result<_>>()?;
        let rows = RecordBatchOptions::new().with_row_count(Some(places.len()));
        let batch = RecordBatch::try_new_with_options(self.schema.clone(), arrays, &rows)?;
        let passes = self.predicate.evaluate(&batch)?.into_array(places.len())?;
        let mut passes = passes.as_boolean_opt().into_iter().flatten();
        games.retain(|_| passes.next() == Some(Some(true)));
        Ok(())
    }
}
