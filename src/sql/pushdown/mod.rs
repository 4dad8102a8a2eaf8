//! This module decides which filters of a WHERE clause move into the scan, and translates them into the query language.
//!
//! A filter that moves in is dropped from the plan, so the scan must pass exactly the rows for which it is TRUE. SQL
//! has three truth values and the language two: a comparison with an unknown header is NULL in SQL and false in the
//! language. Under `AND` and `OR` alone, NULL and false pass the same rows. Under `NOT` they do not, so there only what
//! cannot be NULL is translated: `ply`, `phase`, `side_to_move` and the query functions on a table's own `board` or
//! `score`.

pub mod game_filter;
pub mod morsel_bounds;
pub mod narrowing;

use datafusion::common::ScalarValue;
use datafusion::common::tree_node::TreeNode;
use datafusion::logical_expr::{BinaryExpr, Expr as SqlExpr, Operator};
use plyscan_engine::chess::{Keyword, Phase};
use plyscan_engine::language::{Comparison, Expr, Fact, HeaderTest, Op};
use plyscan_store::columns::{BeforeColumn, Column, GameColumn, HeaderColumn, PlyColumn, TableKind};

use super::functions::{Answer, LiteralCall};

/// The form in which the scan applies a filter.
pub enum Pushed {
    /// The filter becomes this expression of the language, about a game or a ply as the table's rows are.
    Translated(Expr),
    /// The filter reads only headers, and the scan has DataFusion evaluate it once for each game.
    PerGame,
    /// The scan cannot apply the filter exactly, so it stays in the plan.
    Not,
}

pub fn classify(filter: &SqlExpr, kind: TableKind) -> Pushed {
    if let Some(expr) = translate(filter, kind, true) {
        return Pushed::Translated(expr);
    }
    let reads_only_headers = filter.column_refs().iter().all(|column| header_column(&column.name).is_some());
    if reads_only_headers
        && !filter.is_volatile()
        && !filter.exists(|expr| Ok(reaches_out(expr))).unwrap_or(true)
    {
        Pushed::PerGame
    } else {
        Pushed::Not
    }
}

/// Whether an expression needs more than the row: a subquery, a row of an outer query or a parameter.
pub fn reaches_out(expr: &SqlExpr) -> bool {
    use SqlExpr::{Exists, InSubquery, OuterReferenceColumn, Placeholder, ScalarSubquery, SetComparison};
    let is_subquery = matches!(expr, ScalarSubquery(_) | Exists(_) | InSubquery(_) | SetComparison(_));
    is_subquery || matches!(expr, OuterReferenceColumn(..) | Placeholder(_))
}

/// Returns the column of `games` with this name, unless it is `score`, which holds the moves.
pub fn header_column(name: &str) -> Option<GameColumn> {
    GameColumn::from_name(name).filter(|&column| column != GameColumn::Score)
}

/// Translates a filter into the query language, or returns `None` if it has no exact translation. `affirmed` says that
/// the filter is not inside a `NOT`.
pub fn translate(filter: &SqlExpr, kind: TableKind, affirmed: bool) -> Option<Expr> {
    match filter {
        SqlExpr::Not(inner) => Some(translate(inner, kind, false)?.negated()),
        SqlExpr::BinaryExpr(BinaryExpr { left, op: op @ (Operator::And | Operator::Or), right }) => {
            let parts = [translate(left, kind, affirmed)?, translate(right, kind, affirmed)?];
            Some(if *op == Operator::And { Expr::and(parts) } else { Expr::or(parts) })
        }
        SqlExpr::BinaryExpr(BinaryExpr { left, op, right }) => {
            let SqlExpr::Literal(value, _) = &**right else { return None };
            compared(left, kind, comparison_op(*op)?, value, affirmed)
        }
        _ => match call_on_table(filter)? {
            // Only `games` has a score, and it has no board.
            (Answer::Holds, expr) if kind == TableKind::Games => Some(expr.ever()),
            (Answer::Holds, expr) if kind == TableKind::Moves => Some(expr.one_ply_later()),
            (Answer::Holds, expr) => Some(expr),
            (Answer::FirstPly | Answer::Count, _) => None,
        },
    }
}

fn call_on_table(expr: &SqlExpr) -> Option<(Answer, Expr)> {
    let call = LiteralCall::from_expr(expr).filter(|call| matches!(call.subject, SqlExpr::Column(_)))?;
    Some((call.parsed.answer, call.parsed.expr.clone()))
}

pub fn comparison_op(op: Operator) -> Option<Op> {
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

fn compared(left: &SqlExpr, kind: TableKind, op: Op, value: &ScalarValue, affirmed: bool) -> Option<Expr> {
    let number = match value {
        ScalarValue::Int32(number) => number.map(i64::from),
        ScalarValue::Int64(number) => number.filter(|number| i32::try_from(*number).is_ok()),
        _ => None,
    };
    let comparison = number.map(|bound| Comparison::new(op, bound));
    let word = if op == Op::Equal { value.try_as_str().flatten() } else { None };
    let SqlExpr::Column(column) = left else {
        let (_, plies) = call_on_table(left).filter(|(answer, _)| *answer == Answer::Count)?;
        return Some(Expr::Count(Box::new(plies), comparison?));
    };
    match kind.column(&column.name).ok()? {
        Column::Ply(PlyColumn::Ply) => Some(Expr::Fact(Fact::Ply(comparison?))),
        Column::Ply(PlyColumn::Phase) => Some(Expr::Fact(Fact::Phase(exactly::<Phase>(word?)?))),
        Column::Before(BeforeColumn::Phase) => Some(Expr::Fact(Fact::Phase(exactly(word?)?)).one_ply_later()),
        Column::Ply(PlyColumn::SideToMove) => Some(Expr::Fact(Fact::ToMove(exactly(word?)?))),
        // The language would ask each line for its own length, whereas the column has that of the main line.
        Column::Game(GameColumn::Header(column))
            if kind == TableKind::Nodes && column.field().depends_on_moves() =>
        {
            None
        }
        Column::Game(GameColumn::Header(column)) if affirmed && op != Op::Unequal => {
            header_test(column, comparison, word).map(Expr::Header)
        }
        // DataFusion evaluates the rest, which is slower and always right.
        _ => None,
    }
}

/// Translates the comparison of a header column with a number (`comparison`), or its equality with a text (`word`).
fn header_test(
    column: HeaderColumn,
    comparison: Option<Comparison>,
    word: Option<&str>,
) -> Option<HeaderTest> {
    match column {
        HeaderColumn::Number(field) => Some(HeaderTest::Within(field, comparison?.range())),
        HeaderColumn::Year => Some(HeaderTest::Years(comparison?.range())),
        HeaderColumn::Outcome | HeaderColumn::Termination | HeaderColumn::Speed | HeaderColumn::Eco => {
            let value = column.categories().into_iter().position(|name| Some(name) == word)? as i64;
            Some(HeaderTest::Within(column.field(), value..=value))
        }
        HeaderColumn::Date => None,
    }
}

/// Parses a keyword only in its exact spelling, as SQL's comparison of text is case-sensitive.
fn exactly<K: Keyword>(word: &str) -> Option<K> {
    K::from_name(word).filter(|keyword| keyword.name() == word)
}
