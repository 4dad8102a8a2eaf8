//! This module detects the syntax that DataFusion parses, and then ignores or misreads.
//!
//! Such a statement would give a wrong answer without an error, so plyscan refuses it. Each function returns the
//! message for the refusal, or `None` if it finds no such syntax.

use datafusion::sql::sqlparser::ast::{
    BinaryOperator, Expr, FunctionArguments, GroupByExpr, Select, SelectItem, TableFactor,
};
use datafusion::sql::sqlparser::tokenizer::{Token, TokenWithSpan};

/// Detects a number in an unsupported base. The parser would read `0b101` as the number 0 with the alias `b101`.
pub fn in_tokens(tokens: &[TokenWithSpan]) -> Option<&'static str> {
    let is_other_base = |[number, word]: &[TokenWithSpan; 2]| match (&number.token, &word.token) {
        (Token::Number(digits, _), Token::Word(word)) if digits == "0" && word.quote_style.is_none() => {
            word.value.starts_with(['b', 'B', 'o', 'O', 'X']) && !word.value.eq_ignore_ascii_case("or")
        }
        _ => false,
    };
    if tokens.array_windows().any(is_other_base) {
        Some("write a number in decimal, or in hex after 0x with a small x")
    } else {
        None
    }
}

pub fn in_select(select: &Select) -> Option<&'static str> {
    let (GroupByExpr::All(modifiers) | GroupByExpr::Expressions(_, modifiers)) = &select.group_by;
    let has_pattern = |item: &SelectItem| match item {
        SelectItem::Wildcard(options) | SelectItem::QualifiedWildcard(_, options) => {
            options.opt_ilike.is_some()
        }
        _ => false,
    };
    if select.prewhere.is_some() {
        Some("PREWHERE is not supported; write WHERE")
    } else if !select.connect_by.is_empty() {
        Some("CONNECT BY is not supported; write WITH RECURSIVE")
    } else if !modifiers.is_empty() {
        Some(
            "GROUP BY ... WITH is not supported; write GROUP BY ROLLUP(...), CUBE(...) or GROUPING SETS (...)",
        )
    } else if select.projection.iter().any(has_pattern) {
        Some("* ILIKE is not supported; name the columns, or write * EXCLUDE (...)")
    } else {
        None
    }
}

pub fn in_table(table: &TableFactor) -> Option<&'static str> {
    match table {
        TableFactor::Table { sample: Some(_), .. } | TableFactor::Derived { sample: Some(_), .. } => Some(
            "TABLESAMPLE is not supported; for a tenth, write WHERE random() < 0.1 or WHERE game_id % 10 = 0",
        ),
        TableFactor::Table { with_ordinality: true, .. }
        | TableFactor::Function { with_ordinality: true, .. } => {
            Some("WITH ORDINALITY is not supported; write row_number() OVER ()")
        }
        TableFactor::Table { partitions, .. } if !partitions.is_empty() => {
            Some("PARTITION is not supported: tables have no named partitions")
        }
        _ => None,
    }
}

pub fn in_expr(expr: &Expr) -> Option<&'static str> {
    match expr {
        Expr::SimilarTo { .. } => {
            Some("SIMILAR TO is not supported; write LIKE, or ~ for a regular expression")
        }
        Expr::BinaryOp { left, op: BinaryOperator::BitwiseXor, .. }
            if matches!(**left, Expr::BinaryOp { op: BinaryOperator::BitwiseOr, .. }) =>
        {
            Some("a | b ^ c can be read in two ways; write (a | b) ^ c or a | (b ^ c)")
        }
        Expr::Function(call) if call.parameters != FunctionArguments::None => {
            Some("a function takes one list of arguments")
        }
        _ => None,
    }
}
