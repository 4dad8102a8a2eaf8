//! This module spells out comparisons of rows, such as `(a, b) < (1, 2)`, as comparisons of their fields.
//!
//! DataFusion compares rows as structs, in which NULL equals NULL and is less than any value. In SQL, a
//! comparison that depends on a NULL field is NULL.

use datafusion::sql::sqlparser::ast::BinaryOperator::{self, And, Eq, Gt, GtEq, Lt, LtEq, NotEq, Or};
use datafusion::sql::sqlparser::ast::{
    Expr, FunctionArg, FunctionArgExpr, FunctionArguments, UnaryOperator, Value,
};

use super::limits::{OperationCount, operations_of};
use super::tree::{balanced, function_call};
use crate::Result;
use crate::errors::SqlError;

/// An `IN` list with more rows than this is faster as a set than as a chain of `OR`.
const LONG_LIST: usize = 16;

/// Rewrites this expression, and not its operands. It counts the copies of operands before it makes them.
pub fn rewrite(expr: &mut Expr, count: &mut OperationCount) -> Result<()> {
    let spelt_out = match &*expr {
        Expr::BinaryOp { left, op: op @ (Eq | NotEq | Lt | LtEq | Gt | GtEq), right } if is_row(left) => {
            compare(left, op, right, count)?
        }
        Expr::Between { expr: row, negated, low, high } if is_row(row) => {
            let bounds = vec![compare(row, &GtEq, low, count)?, compare(row, &LtEq, high, count)?];
            negated_if(*negated, joined(bounds, &And))
        }
        Expr::InList { expr: row, list, negated } if is_row(row) && !list.is_empty() => {
            let equations = list.iter().map(|item| compare(row, &Eq, item, count)).collect::<Result<_>>()?;
            negated_if(*negated, joined(equations, &Or))
        }
        Expr::IsNull(row) if let Some(fields) = fields(row) => each_field(&fields, Expr::IsNull),
        Expr::IsNotNull(row) if let Some(fields) = fields(row) => each_field(&fields, Expr::IsNotNull),
        Expr::InSubquery { expr: row, .. } if is_row(row) => return Err(SqlError::RowAgainstSubquery.into()),
        Expr::AnyOp { left, right, .. } | Expr::AllOp { left, right, .. }
            if is_row(left) && matches!(**right, Expr::Subquery(_)) =>
        {
            return Err(SqlError::RowAgainstSubquery.into());
        }
        _ => return Ok(()),
    };
    *expr = spelt_out;
    Ok(())
}

/// Keeps `rewrite` from spelling out the long `IN` lists of constants that a row must pass in `WHERE`. As a
/// struct, a row with a NULL is in no such list, and false passes the same rows as NULL.
pub fn keep_long_lists(filter: &mut Expr) {
    let mut conditions = vec![filter];
    while let Some(condition) = conditions.pop() {
        match condition {
            Expr::BinaryOp { left, op: And, right } => conditions.extend([&mut **left, &mut **right]),
            Expr::Nested(inner) => conditions.push(inner),
            Expr::InList { expr: row, list, negated: false } if list.len() > LONG_LIST => {
                if let Expr::Tuple(fields) = &mut **row
                    && list.iter().all(|item| is_row_of_constants(item, fields.len()))
                {
                    **row = function_call("struct", std::mem::take(fields));
                }
            }
            _ => {}
        }
    }
}

fn is_row_of_constants(expr: &Expr, length: usize) -> bool {
    let is_constant = |field: &Expr| match field {
        Expr::Value(constant) => {
            matches!(constant.value, Value::Number(..) | Value::SingleQuotedString(_) | Value::Boolean(_))
        }
        _ => false,
    };
    matches!(expr, Expr::Tuple(fields) if fields.len() == length && fields.iter().all(is_constant))
}

fn is_row(expr: &Expr) -> bool {
    fields(expr).is_some()
}

/// Returns the fields of `(a, b)` or `ROW(a, b)`, of which there is at least one. Returns `None` for any other
/// expression.
fn fields(expr: &Expr) -> Option<Vec<&Expr>> {
    let fields: Vec<&Expr> = match expr {
        Expr::Nested(inner) => return fields(inner),
        Expr::Tuple(fields) => fields.iter().collect(),
        Expr::Function(call) if call.name.to_string().eq_ignore_ascii_case("row") => {
            let FunctionArguments::List(list) = &call.args else { return None };
            let fields = list.args.iter().map(|argument| match argument {
                FunctionArg::Unnamed(FunctionArgExpr::Expr(field)) => Some(field),
                _ => None,
            });
            fields.collect::<Option<_>>()?
        }
        _ => return None,
    };
    if fields.is_empty() { None } else { Some(fields) }
}

fn compare(left: &Expr, op: &BinaryOperator, right: &Expr, count: &mut OperationCount) -> Result<Expr> {
    let operations = operations_of(left)? + operations_of(right)?;
    let (Some(left_fields), Some(right_fields)) = (fields(left), fields(right)) else {
        if matches!(right, Expr::Subquery(_)) {
            return Err(SqlError::RowAgainstSubquery.into());
        }
        // The other side is NULL or a struct.
        count.add(operations)?;
        return Ok(binary(left, op, right));
    };
    if left_fields.len() != right_fields.len() {
        return Err(SqlError::RowLengths(left_fields.len(), right_fields.len()).into());
    } else if left_fields.iter().chain(&right_fields).any(|field| is_row(field)) {
        return Err(SqlError::NestedRow.into());
    }
    let pairs: Vec<_> = left_fields.into_iter().zip(right_fields).collect();
    let copies = match op {
        Eq | NotEq => 1,
        _ => 1 + pairs.len().ilog2() as usize,
    };
    count.add(operations.saturating_mul(copies))?;
    Ok(compare_pairs(&pairs, op))
}

fn compare_pairs(pairs: &[(&Expr, &Expr)], op: &BinaryOperator) -> Expr {
    let each_pair = || pairs.iter().map(|(left, right)| binary(left, op, right)).collect();
    match op {
        Eq => joined(each_pair(), &And),
        NotEq => joined(each_pair(), &Or),
        _ if let [(left, right)] = pairs => binary(left, op, right),
        _ => {
            // The first half decides, unless it is equal. Halving keeps the expression shallow.
            let (first, second) = pairs.split_at(pairs.len() / 2);
            let strict = if matches!(op, Lt | LtEq) { Lt } else { Gt };
            let by_second = joined(vec![compare_pairs(first, &Eq), compare_pairs(second, op)], &And);
            joined(vec![compare_pairs(first, &strict), by_second], &Or)
        }
    }
}

fn each_field(fields: &[&Expr], test: fn(Box<Expr>) -> Expr) -> Expr {
    joined(fields.iter().map(|field| test(operand(field))).collect(), &And)
}

fn binary(left: &Expr, op: &BinaryOperator, right: &Expr) -> Expr {
    Expr::BinaryOp { left: operand(left), op: op.clone(), right: operand(right) }
}

/// Copies a field, in parentheses unless it is a name or a value. The parentheses keep the meaning where the statement
/// is shown as text, as that of a view is.
fn operand(field: &Expr) -> Box<Expr> {
    Box::new(match field {
        Expr::Identifier(_) | Expr::CompoundIdentifier(_) | Expr::Value(_) => field.clone(),
        _ => Expr::Nested(Box::new(field.clone())),
    })
}

fn joined(terms: Vec<Expr>, op: &BinaryOperator) -> Expr {
    Expr::Nested(Box::new(balanced(terms, op)))
}

fn negated_if(negated: bool, test: Expr) -> Expr {
    if negated { Expr::UnaryOp { op: UnaryOperator::Not, expr: Box::new(test) } } else { test }
}
