//! Parses SQL text into statements that are within the limits, and that DataFusion will not misread.
//!
//! One walk over each syntax tree counts its operations, refuses the forms that DataFusion would ignore, and rewrites
//! those that it lacks or gets wrong. Every [`SqlStatement`] has been through that walk.

use std::ops::ControlFlow;

use datafusion::error::DataFusionError;
use datafusion::sql::parser::{DFParserBuilder, Statement};
use datafusion::sql::sqlparser::ast::{self, BinaryOperator, VisitorMut};
use datafusion::sql::sqlparser::parser::ParserError;
use datafusion::sql::sqlparser::tokenizer::{Token, Tokenizer};

use super::dialect::PlyscanDialect;
use super::limits::{self, OperationCount, SqlLimit};
use super::tree::{balanced, visit};
use super::{bitboards, grouping_positions, ignored, long_integers, row_values};
use crate::errors::{from_datafusion, no_statement};
use crate::session::copy::EXACT_OPTION;
use crate::{Error, Result};

/// A chain of `AND` or `OR` with more terms than this is made shallow.
const LONG_CHAIN: usize = 16;

/// One parsed and checked SQL statement.
pub struct SqlStatement(pub(crate) Statement);

impl SqlStatement {
    /// Parses all statements of a text, and fails if it has none.
    pub(crate) fn parse_all(text: &str) -> Result<Vec<SqlStatement>> {
        if text.len() > limits::TEXT_BYTES {
            return Err(SqlLimit::TextBytes.into());
        }
        let tokens =
            Tokenizer::new(&PlyscanDialect, text.trim_start_matches('\u{feff}')).tokenize_with_location();
        let tokens = tokens.map_err(|error| from_datafusion(ParserError::from(error).into()))?;
        limits::check_tokens(&tokens)?;
        if let Some(message) = ignored::in_tokens(&tokens) {
            return Err(Error::Sql(message.to_owned()));
        }
        let parser = DFParserBuilder::new(tokens)
            .with_dialect(&PlyscanDialect)
            .with_recursion_limit(limits::NESTING)
            .build();
        let mut statements = parser.and_then(|mut parser| parser.parse_statements()).map_err(syntax_error)?;
        if statements.is_empty() {
            return Err(no_statement());
        }
        for statement in &mut statements {
            if let ControlFlow::Break(error) = visit(statement, &mut Preparation::default()) {
                return Err(error);
            }
        }
        Ok(statements.into_iter().map(SqlStatement).collect())
    }

    /// Whether the text ends in a `;` that is outside quotes and comments.
    pub fn is_complete(text: &str) -> bool {
        let tokens = Tokenizer::new(&PlyscanDialect, text).tokenize().unwrap_or_default();
        tokens.iter().rfind(|token| !matches!(token, Token::Whitespace(_))) == Some(&Token::SemiColon)
    }

    /// Makes a `COPY` write the text of CSV as it is, unless the statement has an option about that.
    pub fn keep_csv_exact(&mut self) {
        if let Statement::CopyTo(copy) = &mut self.0
            && !copy.options.iter().any(|(name, _)| name.to_lowercase().ends_with("exact"))
        {
            copy.options.push((EXACT_OPTION.to_owned(), ast::Value::SingleQuotedString("true".to_owned())));
        }
    }

    /// Whether the statement is run for its rows, as `SELECT`, `EXPLAIN` and `SHOW` are.
    pub fn is_query(&self) -> bool {
        use ast::Statement::{
            Execute, Explain, ExplainTable, Query, ShowColumns, ShowCreate, ShowFunctions, ShowTables,
            ShowVariable,
        };
        match &self.0 {
            Statement::Statement(statement) => match &**statement {
                Query(query) => {
                    !matches!(&*query.body, ast::SetExpr::Select(select) if select.into.is_some())
                }
                Execute { .. } | Explain { .. } | ExplainTable { .. } => true,
                ShowColumns { .. } | ShowCreate { .. } | ShowFunctions { .. } => true,
                ShowTables { .. } | ShowVariable { .. } => true,
                _ => false,
            },
            Statement::Explain(_) => true,
            Statement::CreateExternalTable(_) | Statement::CopyTo(_) | Statement::Reset(_) => false,
        }
    }
}

fn syntax_error(error: DataFusionError) -> Error {
    match error.find_root() {
        DataFusionError::SQL(cause, _) if **cause == ParserError::RecursionLimitExceeded => {
            SqlLimit::Nesting.into()
        }
        _ => from_datafusion(error),
    }
}

/// The visitor that checks and rewrites a statement before it is planned.
#[derive(Default)]
struct Preparation {
    count: OperationCount,
}

impl VisitorMut for Preparation {
    type Break = Error;

    /// Checks the `WITH` clause after the query has been visited, when its expressions are known to be shallow.
    fn post_visit_query(&mut self, query: &mut ast::Query) -> ControlFlow<Error> {
        match query.with.as_ref().map(limits::check_with) {
            Some(Err(limit)) => ControlFlow::Break(limit.into()),
            _ => ControlFlow::Continue(()),
        }
    }

    fn pre_visit_select(&mut self, select: &mut ast::Select) -> ControlFlow<Error> {
        if let Some(filter) = &mut select.selection {
            row_values::keep_long_lists(filter);
        }
        refuse(ignored::in_select(select))
    }

    fn post_visit_select(&mut self, select: &mut ast::Select) -> ControlFlow<Error> {
        stop_at_error(grouping_positions::rewrite(select, &mut self.count))
    }

    fn pre_visit_table_factor(&mut self, table: &mut ast::TableFactor) -> ControlFlow<Error> {
        refuse(ignored::in_table(table))
    }

    fn pre_visit_expr(&mut self, expr: &mut ast::Expr) -> ControlFlow<Error> {
        stop_at_error(self.count.enter(expr))?;
        if matches!(expr, ast::Expr::Cube(terms) if terms.len() > limits::CUBE_TERMS) {
            return ControlFlow::Break(SqlLimit::CubeTerms.into());
        }
        for op in [BinaryOperator::And, BinaryOperator::Or] {
            if chain(expr, &op).nth(LONG_CHAIN).is_some() {
                let long = std::mem::replace(expr, ast::Expr::value(ast::Value::Null));
                *expr = balanced(terms(long, &op), &op);
            }
        }
        stop_at_error(bitboards::rewrite(expr))?;
        stop_at_error(long_integers::rewrite(expr))?;
        refuse(ignored::in_expr(expr))
    }

    /// Spells out comparisons of rows. That copies operands, so it waits until they are known to be shallow.
    fn post_visit_expr(&mut self, expr: &mut ast::Expr) -> ControlFlow<Error> {
        self.count.leave();
        stop_at_error(row_values::rewrite(expr, &mut self.count))
    }
}

fn stop_at_error(result: Result<(), impl Into<Error>>) -> ControlFlow<Error> {
    match result {
        Ok(()) => ControlFlow::Continue(()),
        Err(error) => ControlFlow::Break(error.into()),
    }
}

fn refuse(form: Option<&str>) -> ControlFlow<Error> {
    form.map_or(ControlFlow::Continue(()), |message| ControlFlow::Break(Error::Sql(message.to_owned())))
}

/// Iterates over `expr` and then down the left operands of the operator `wanted`. The parser nests `a OR b OR c` to the
/// left.
fn chain<'a>(expr: &'a ast::Expr, wanted: &BinaryOperator) -> impl Iterator<Item = &'a ast::Expr> {
    std::iter::successors(Some(expr), move |expr| match expr {
        ast::Expr::BinaryOp { left, op, .. } if op == wanted => Some(left),
        _ => None,
    })
}

/// Splits a chain of the operator `wanted` into its terms, in their written order.
fn terms(mut expr: ast::Expr, wanted: &BinaryOperator) -> Vec<ast::Expr> {
    let mut terms = Vec::new();
    loop {
        match expr {
            ast::Expr::BinaryOp { left, op, right } if op == *wanted => {
                terms.push(*right);
                expr = *left;
            }
            first => {
                terms.push(first);
                terms.reverse();
                return terms;
            }
        }
    }
}
