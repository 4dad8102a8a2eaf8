//! This module defines the grammar of plyscan's SQL: sqlparser's generic dialect, with PostgreSQL's operator
//! precedence.
//!
//! The generic dialect reads `a >> 28 & 1` as `a >> (28 & 1)`, and sqlparser's PostgreSQL dialect lacks forms that
//! DataFusion documents, such as `* EXCLUDE`. This dialect accepts all that the generic one does.

use std::any::TypeId;

use datafusion::sql::sqlparser::ast::{Expr, UnaryOperator};
use datafusion::sql::sqlparser::dialect::{Dialect, GenericDialect, PostgreSqlDialect, Precedence};
use datafusion::sql::sqlparser::keywords::Keyword::{DISTINCT, FROM, IS, NOT};
use datafusion::sql::sqlparser::parser::{Parser, ParserError};
use datafusion::sql::sqlparser::tokenizer::Token;

#[derive(Debug)]
pub struct PlyscanDialect;

/// Implements each of the named methods by calling that of the generic dialect.
macro_rules! as_in_generic_dialect {
    ($($question:ident)*) => {
        $(fn $question(&self) -> bool {
            GenericDialect.$question()
        })*
    };
}

/// sqlparser does not know PostgreSQL's `x ISNULL`, and would take the word for an alias.
fn is_isnull(token: &Token) -> bool {
    matches!(token, Token::Word(word) if word.quote_style.is_none() && word.value.eq_ignore_ascii_case("isnull"))
}

impl Dialect for PlyscanDialect {
    /// The parser allows some forms only to a dialect that it takes for the generic one.
    fn dialect(&self) -> TypeId {
        GenericDialect.dialect()
    }

    fn prec_value(&self, precedence: Precedence) -> u8 {
        PostgreSqlDialect {}.prec_value(precedence)
    }

    /// PostgreSQL gives all these operators one precedence, which is also that of `&` and `|`. Our `^` is
    /// XOR, so it binds like PostgreSQL's XOR, which is `#`, and not like its power.
    fn get_next_precedence(&self, parser: &Parser) -> Option<Result<u8, ParserError>> {
        match &parser.peek_token_ref().token {
            token if is_isnull(token) => Some(Ok(self.prec_value(Precedence::Is))),
            Token::ShiftLeft
            | Token::ShiftRight
            | Token::Caret
            | Token::StringConcat
            | Token::Tilde
            | Token::TildeAsterisk
            | Token::ExclamationMarkTilde
            | Token::ExclamationMarkTildeAsterisk
            | Token::DoubleTilde
            | Token::DoubleTildeAsterisk
            | Token::ExclamationMarkDoubleTilde
            | Token::ExclamationMarkDoubleTildeAsterisk => Some(Ok(self.prec_value(Precedence::PgOther))),
            _ => None,
        }
    }

    /// Parses `~x`. PostgreSQL gives this prefix the precedence of `&` and `|`, so `~a + 1` is `~(a + 1)`.
    fn parse_prefix(&self, parser: &mut Parser) -> Option<Result<Expr, ParserError>> {
        if !parser.consume_token(&Token::Tilde) {
            return None;
        }
        let operand = parser.parse_subexpr(self.prec_value(Precedence::PgOther));
        Some(operand.map(|operand| Expr::UnaryOp { op: UnaryOperator::BitwiseNot, expr: Box::new(operand) }))
    }

    /// Parses `ISNULL` and `IS [NOT] DISTINCT FROM`. In every dialect of sqlparser, the right side of `IS DISTINCT
    /// FROM` would take in a following `AND` or `OR`.
    fn parse_infix(
        &self,
        parser: &mut Parser,
        left: &Expr,
        precedence: u8,
    ) -> Option<Result<Expr, ParserError>> {
        if is_isnull(&parser.peek_token_ref().token) {
            parser.advance_token();
            return Some(Ok(Expr::IsNull(Box::new(left.clone()))));
        }
        let comparison = if parser.parse_keywords(&[IS, DISTINCT, FROM]) {
            Expr::IsDistinctFrom
        } else if parser.parse_keywords(&[IS, NOT, DISTINCT, FROM]) {
            Expr::IsNotDistinctFrom
        } else {
            return None;
        };
        let right = parser.parse_subexpr(precedence);
        Some(right.map(|right| comparison(Box::new(left.clone()), Box::new(right))))
    }

    fn supports_notnull_operator(&self) -> bool {
        true
    }

    /// Without this, `1_000` would be the number 1 with the alias `_000`.
    fn supports_numeric_literal_underscores(&self) -> bool {
        true
    }

    fn is_delimited_identifier_start(&self, letter: char) -> bool {
        GenericDialect.is_delimited_identifier_start(letter)
    }

    fn is_identifier_start(&self, letter: char) -> bool {
        GenericDialect.is_identifier_start(letter)
    }

    fn is_identifier_part(&self, letter: char) -> bool {
        GenericDialect.is_identifier_part(letter)
    }

    // These are the methods that `GenericDialect` overrides. Compare the lists when sqlparser is upgraded.
    as_in_generic_dialect! {
        allow_extract_custom allow_extract_single_quotes support_map_literal_syntax
        supports_array_join_syntax supports_array_typedef_with_brackets
        supports_asc_desc_in_column_definition supports_bitwise_shift_operators
        supports_comma_separated_set_assignments supports_comma_separated_trim supports_comment_on
        supports_comment_optimizer_hint supports_connect_by supports_constraint_keyword_without_name
        supports_create_index_with_clause supports_create_view_comment_syntax supports_cte_without_as
        supports_data_type_signed_suffix supports_detach supports_dictionary_syntax
        supports_empty_projections supports_explain_with_utility_options supports_extract_comma_syntax
        supports_filter_during_aggregation supports_from_first_select supports_group_by_expr
        supports_group_by_with_modifier supports_install supports_interpolate supports_interval_options
        supports_key_column_option supports_left_associative_joins_without_parens supports_limit_by
        supports_limit_comma supports_load_extension supports_match_against supports_match_recognize
        supports_multiline_comment_hints supports_named_fn_args_with_assignment_operator
        supports_nested_comments supports_optimize_table supports_parens_around_table_factor
        supports_parenthesized_set_variables supports_partition_by_after_order_by supports_pipe_operator
        supports_prewhere supports_projection_trailing_commas supports_quote_delimited_string
        supports_select_format supports_select_item_multi_column_alias supports_select_wildcard_except
        supports_select_wildcard_exclude supports_select_wildcard_ilike supports_select_wildcard_rename
        supports_select_wildcard_replace supports_set_names supports_settings
        supports_start_transaction_modifier supports_string_escape_constant supports_struct_literal
        supports_try_convert supports_unicode_string_literal supports_update_order_by
        supports_user_host_grantee supports_values_as_table_factor
        supports_window_clause_named_window_reference supports_window_function_null_treatment_arg
        supports_with_fill supports_xml_expressions
    }
}
