//! A parsed query.

use super::cursor::Cursor;
use super::error::Fault;
use super::parser::{Budget, Parser};
use super::{Definition, Expr, Level, Library, QueryError, limits};

/// A question about games, in the predicate language.
///
/// ```
/// let query = plyscan::Query::parse("master and InPhase(passed_pawn(white), endgame)")?;
/// assert!(query.warning().is_none());
///
/// let error = plyscan::Query::parse("Ever(queen_off)").unwrap_err();
/// assert!(error.to_string().contains("did you mean queens_off?"));
/// # Ok::<(), plyscan::QueryError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Query {
    expr: Expr,
    only_negates: bool,
}

impl Query {
    /// Parses a query that uses the built-in predicates only.
    pub fn parse(text: &str) -> Result<Query, QueryError> {
        Query::parse_with(text, &Library::default())
    }

    /// Parses a query that may use the definitions of `library`.
    pub fn parse_with(text: &str, library: &Library) -> Result<Query, QueryError> {
        check_size(text)?;
        let budget = Budget::default();
        let read = Parser::new(Cursor::new(text), library, &budget).whole().and_then(|parsed| {
            let expr = parsed.condition()?;
            Ok(Query { only_negates: expr.level() == Level::Position && !parsed.value.affirms(), expr })
        });
        read.map_err(|fault| fault.locate(text, None))
    }

    /// One call whose arguments are given apart, as SQL gives them.
    pub(crate) fn call(
        definition: &Definition,
        arguments: &[String],
        library: &Library,
    ) -> Result<Query, QueryError> {
        arguments.iter().try_for_each(|argument| check_size(argument))?;
        let budget = Budget::default();
        let call = Parser::new(Cursor::new(""), library, &budget).call_with(definition, arguments);
        let expr = call.and_then(|call| call.condition());
        let plain = |fault: Fault| QueryError::plain(format!("{}: {}", definition.name(), fault.message));
        Ok(Query { expr: expr.map_err(plain)?, only_negates: false })
    }

    /// Advice, if the query is unlikely to mean what it seems to.
    pub fn warning(&self) -> Option<&'static str> {
        self.only_negates.then_some(
            "this query only negates position terms, so a game matches if they fail at any one ply, \
             as they mostly do at the start; for \"at no ply\" write Never(...)",
        )
    }

    /// The expression as it is written, with a value at each ply.
    pub(crate) fn of_plies(self) -> Expr {
        self.expr
    }

    /// The expression with one value for a game.
    pub(crate) fn of_games(&self) -> Expr {
        self.expr.clone().ever()
    }
}

pub(super) fn check_size(text: &str) -> Result<(), QueryError> {
    if text.len() > limits::TEXT_BYTES {
        return Err(QueryError::plain(format!(
            "the text is longer than the limit of {} KiB",
            limits::TEXT_BYTES >> 10
        )));
    }
    Ok(())
}
