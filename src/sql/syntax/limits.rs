//! This module refuses SQL that is so large that it could exhaust the stack or take minutes to plan.
//!
//! Each limit is checked before the step that it protects: tokens before parsing, the syntax tree before planning, and
//! the logical plan before it is optimised.

use datafusion::logical_expr::LogicalPlan;
use datafusion::sql::sqlparser::ast::{Expr, With};
use datafusion::sql::sqlparser::keywords::Keyword;
use datafusion::sql::sqlparser::tokenizer::{Token, TokenWithSpan};
use foldhash::HashMap;

use super::tree::{Step, walk};
use crate::errors::{from_datafusion, into_datafusion};
use crate::walk::for_each_node;
use crate::{Error, Result};

/// The maximum length of a text in bytes, for all its statements together.
pub const TEXT_BYTES: usize = 4 << 20;
/// The maximum number of names, keywords and operators in one statement. Values do not count, so lists of them may be
/// long.
const WORDS: usize = 50_000;
/// The maximum depth of operations inside one another, as in `a + b + c`. A chain of `AND` or `OR` is made shallow
/// first.
const DEPTH: usize = 500;
/// The maximum depth of parentheses and subqueries.
pub const NESTING: usize = 50;
/// The maximum number of tables that a statement reads. Each counts as often as its views and `WITH` clauses are used.
const TABLES: usize = 1000;
const JOINS: usize = 100;
/// The maximum number of terms in one `CUBE`, which has a grouping for each subset of them.
pub const CUBE_TERMS: usize = 12;
/// The maximum number of operations and values in a statement. Each counts as often as the planner will copy it.
const OPERATIONS: usize = 1_000_000;

#[derive(Debug, thiserror::Error)]
pub enum SqlLimit {
    #[error("the SQL is longer than the limit of {} MiB", TEXT_BYTES >> 20)]
    TextBytes,
    #[error(
        "the statement has more than the limit of {WORDS} names and operators; put long lists in IN (...)"
    )]
    Words,
    #[error("an expression is deeper than the limit of {DEPTH} operations; group its terms in parentheses")]
    Depth,
    #[error("the statement is nested deeper than the limit of {NESTING}")]
    Nesting,
    #[error("the statement reads more than the limit of {TABLES} tables, counting each use of a view")]
    Tables,
    #[error("the statement has more than the limit of {JOINS} joins, counting each use of a view")]
    Joins,
    #[error("CUBE has more than the limit of {CUBE_TERMS} terms")]
    CubeTerms,
    #[error(
        "the statement expands to more than the limit of {OPERATIONS} operations, as BETWEEN, coalesce, IN \
         and comparisons of rows repeat what stands inside them"
    )]
    Operations,
}

impl From<SqlLimit> for Error {
    fn from(limit: SqlLimit) -> Error {
        Error::Sql(limit.to_string())
    }
}

/// Checks the size of each statement before it is parsed, as a syntax tree that is too deep could not even be dropped.
pub fn check_tokens(tokens: &[TokenWithSpan]) -> Result<(), SqlLimit> {
    for statement in tokens.split(|token| token.token == Token::SemiColon) {
        let (mut words, mut tables, mut joins) = (0, 1, 0);
        for token in statement {
            match &token.token {
                Token::Whitespace(_)
                | Token::Comma
                | Token::LParen
                | Token::RParen
                | Token::Number(..)
                | Token::SingleQuotedString(_) => continue,
                Token::Word(word) => match word.keyword {
                    Keyword::NULL | Keyword::TRUE | Keyword::FALSE => continue,
                    Keyword::UNION | Keyword::INTERSECT | Keyword::EXCEPT => tables += 1,
                    Keyword::JOIN => joins += 1,
                    _ => {}
                },
                _ => {}
            }
            words += 1;
        }
        if words > WORDS {
            return Err(SqlLimit::Words);
        }
        check_counts(tables, joins)?;
    }
    Ok(())
}

/// Counts the tables that each `WITH` clause expands to. Clauses that use one another can make a short text too large
/// even to plan.
pub fn check_with(with: &mut With) -> Result<()> {
    let mut tables_of = HashMap::<String, usize>::default();
    for table in &mut with.cte_tables {
        let mut tables = 0;
        walk(&mut table.query, &mut |step| {
            if let Step::TableName(name) = step {
                tables += tables_of.get(&name.to_string().to_lowercase()).unwrap_or(&1);
            }
            Ok(())
        })?;
        check_counts(tables, 0)?;
        tables_of.insert(table.alias.name.to_string().to_lowercase(), tables.max(1));
    }
    Ok(())
}

/// Counts the operations of a statement during a walk through its expressions.
#[derive(Default)]
pub struct OperationCount {
    /// A stack with an entry for each enclosing expression: the number of copies that are made of its operands.
    copies: Vec<usize>,
    operations: usize,
}

impl OperationCount {
    /// Counts what one step of the walk enters. It must be told of every step.
    pub fn follow(&mut self, step: &Step<'_>) -> Result<(), SqlLimit> {
        match step {
            Step::EnterExpr(expr) => {
                self.add(1)?;
                self.copies.push(self.current_copies() * copies_of_operands(expr));
            }
            Step::LeaveExpr(_) => _ = self.copies.pop(),
            _ => {}
        }
        if self.copies.len() > DEPTH { Err(SqlLimit::Depth) } else { Ok(()) }
    }

    /// Adds operations at the current point of the walk, once for each copy that is made of it.
    pub fn add(&mut self, operations: usize) -> Result<(), SqlLimit> {
        self.operations = self.operations.saturating_add(operations.saturating_mul(self.current_copies()));
        if self.operations > OPERATIONS { Err(SqlLimit::Operations) } else { Ok(()) }
    }

    fn current_copies(&self) -> usize {
        self.copies.last().copied().unwrap_or(1)
    }
}

/// Returns the number of operations that a copy of this expression adds to a statement.
pub fn operations_of(expr: &Expr) -> Result<usize> {
    let mut count = OperationCount::default();
    walk(&mut expr.clone(), &mut |step| Ok(count.follow(&step)?))?;
    Ok(count.operations)
}

/// Returns the number of times that the planner writes out the operands of an expression.
fn copies_of_operands(expr: &Expr) -> usize {
    match expr {
        Expr::Between { .. } => 2,
        Expr::InSubquery { .. } | Expr::AnyOp { .. } | Expr::AllOp { .. } => 3,
        Expr::Function(call)
            if ["coalesce", "nvl", "ifnull"].contains(&&*call.name.to_string().to_lowercase()) =>
        {
            2
        }
        _ => 1,
    }
}

/// Checks the numbers of tables and joins in a plan, in which the views have been expanded.
pub fn check_plan(plan: &LogicalPlan) -> Result<()> {
    let (mut tables, mut joins) = (0, 0);
    let mut count = |node: &LogicalPlan| {
        tables += usize::from(node.inputs().is_empty());
        joins += usize::from(matches!(node, LogicalPlan::Join(_)));
        check_counts(tables, joins).map_err(into_datafusion)
    };
    for_each_node(plan, &mut count).map_err(from_datafusion)
}

fn check_counts(tables: usize, joins: usize) -> Result<(), SqlLimit> {
    if tables > TABLES {
        Err(SqlLimit::Tables)
    } else if joins > JOINS {
        Err(SqlLimit::Joins)
    } else {
        Ok(())
    }
}
