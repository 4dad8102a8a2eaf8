//! This module parses SQL text into statements that are within the limits, and that DataFusion will not misread.
//!
//! One walk over each syntax tree counts its operations, refuses the forms that DataFusion would ignore, and rewrites
//! those that it lacks or gets wrong. Every [`SqlStatement`] has been through that walk.

use std::collections::BTreeSet;

use datafusion::error::DataFusionError;
use datafusion::sql::parser::{DFParserBuilder, Statement};
use datafusion::sql::sqlparser::ast::{self, BinaryOperator};
use datafusion::sql::sqlparser::keywords::Keyword;
use datafusion::sql::sqlparser::parser::ParserError;
use datafusion::sql::sqlparser::tokenizer::{Token, Tokenizer};

use super::dialect::PlyscanDialect;
use super::limits::{self, OperationCount, SqlLimit};
use super::tree::{Step, balanced, walk_statement};
use super::{grouping_positions, ignored, literals, row_values};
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
        let mut tokens = tokens.map_err(|error| from_datafusion(ParserError::from(error).into()))?;
        limits::check_tokens(&tokens)?;
        for token in &mut tokens {
            // DataFusion lowercases only the ASCII letters of a name without quotes.
            if let Token::Word(word) = &mut token.token
                && word.quote_style.is_none()
                && !word.value.is_ascii()
            {
                word.value = word.value.to_lowercase();
            }
        }
        refuse(ignored::in_tokens(&tokens))?;
        let parser = DFParserBuilder::new(tokens)
            .with_dialect(&PlyscanDialect)
            .with_recursion_limit(limits::NESTING)
            .build();
        let mut statements = parser.and_then(|mut parser| parser.parse_statements()).map_err(syntax_error)?;
        if statements.is_empty() {
            return Err(no_statement());
        }
        for statement in &mut statements {
            let mut count = OperationCount::default();
            walk_statement(statement, &mut |step| check_and_rewrite(step, &mut count))?;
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

/// Returns the keywords and the names that a text of SQL uses, in lower case. A name that `AS` introduces is left out.
pub fn words_of(text: &str) -> BTreeSet<String> {
    let (mut words, mut follows_as) = (BTreeSet::new(), false);
    for token in Tokenizer::new(&PlyscanDialect, text).tokenize().unwrap_or_default() {
        if let Token::Word(word) = token {
            if !follows_as {
                words.insert(word.value.to_lowercase());
            }
            follows_as = word.keyword == Keyword::AS;
        }
    }
    words
}

fn syntax_error(error: DataFusionError) -> Error {
    match error.find_root() {
        DataFusionError::SQL(cause, _) if **cause == ParserError::RecursionLimitExceeded => {
            SqlLimit::Nesting.into()
        }
        _ => from_datafusion(error),
    }
}

/// Does what one step of the walk over a statement calls for.
fn check_and_rewrite(step: Step<'_>, count: &mut OperationCount) -> Result<()> {
    count.follow(&step)?;
    match step {
        // The `WITH` clause is checked last, when its expressions are known to be shallow.
        Step::LeaveQuery(query) => query.with.as_mut().map_or(Ok(()), limits::check_with),
        Step::EnterSelect(select) => {
            if let Some(filter) = &mut select.selection {
                row_values::keep_long_lists(filter);
            }
            refuse(ignored::in_select(select))
        }
        Step::LeaveSelect(select) => grouping_positions::rewrite(select, count),
        Step::EnterTable(table) => refuse(ignored::in_table(table)),
        Step::EnterExpr(ast::Expr::Cube(terms)) if terms.len() > limits::CUBE_TERMS => {
            Err(SqlLimit::CubeTerms.into())
        }
        Step::EnterExpr(expr) => {
            for op in [BinaryOperator::And, BinaryOperator::Or] {
                if chain(expr, &op).nth(LONG_CHAIN).is_some() {
                    let long = std::mem::replace(expr, ast::Expr::value(ast::Value::Null));
                    *expr = balanced(terms(long, &op), &op);
                }
            }
            literals::rewrite_bitboard(expr)?;
            literals::rewrite_long_integer(expr)?;
            refuse(ignored::in_expr(expr))
        }
        // Spelling out a comparison of rows copies its operands, so it waits until they are known to be shallow.
        Step::LeaveExpr(expr) => row_values::rewrite(expr, count),
        Step::EnterQuery(_) | Step::TableName(_) => Ok(()),
    }
}

/// Fails with the message, if there is one.
fn refuse(message: Option<&str>) -> Result<()> {
    message.map_or(Ok(()), |message| Err(Error::Sql(message.to_owned())))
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
