//! This module replaces the positions in `ROLLUP(1, 2)`, `CUBE` and `GROUPING SETS` by the columns that they stand for.
//!
//! DataFusion knows positions only in a plain `GROUP BY`, and would group by the constants.

use datafusion::sql::sqlparser::ast::{Expr, GroupByExpr, Select, SelectItem, Value};

use super::limits::{OperationCount, operations_of};
use crate::Result;
use crate::errors::SqlError;

pub fn rewrite(select: &mut Select, count: &mut OperationCount) -> Result<()> {
    let GroupByExpr::Expressions(groupings, _) = &mut select.group_by else { return Ok(()) };
    for grouping in groupings {
        let (Expr::Rollup(sets) | Expr::Cube(sets) | Expr::GroupingSets(sets)) = grouping else { continue };
        for term in sets.iter_mut().flatten() {
            if let Some(position) = position(term) {
                let column = column_at(&select.projection, position)?;
                count.add(operations_of(column)?)?;
                *term = column.clone();
            }
        }
    }
    Ok(())
}

fn position(term: &Expr) -> Option<usize> {
    match term {
        Expr::Nested(inner) => position(inner),
        Expr::Value(literal) if let Value::Number(digits, _) = &literal.value => digits.parse().ok(),
        _ => None,
    }
}

/// Returns the expression at a position of the select list. The first column has position 1.
fn column_at(items: &[SelectItem], position: usize) -> Result<&Expr, SqlError> {
    for (index, item) in items.iter().enumerate().take(position) {
        let (SelectItem::UnnamedExpr(column) | SelectItem::ExprWithAlias { expr: column, .. }) = item else {
            return Err(SqlError::PositionInWildcard);
        };
        if index + 1 == position {
            return Ok(column);
        }
    }
    Err(SqlError::NoSuchPosition(position))
}
