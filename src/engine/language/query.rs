//! This module defines [`Query`], the public type for a condition that has been parsed, checked and expanded.
//!
//! Besides the [`Expr`] to evaluate, a query keeps its text and its unexpanded [`Term`]. They serve to name its
//! conjuncts, to give it a title, and to expand it again for a worksheet.

#![warn(missing_docs)]

use std::sync::Arc;

use indexmap::IndexSet;

use super::advice::with_advice;
use super::definition::{Operation, Term};
use super::diagnostic::Parsed;
use super::limits::check_size;
use super::syntax::Connective;
use super::{Expr, Level, Library, check, syntax};
use crate::error::QueryError;
use crate::tablebases::Tablebases;

/// A question about games, in the predicate language.
///
/// ```
/// # use plyscan_engine as plyscan;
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
    /// Whether every position term stands under a `not`, which draws a [warning](Query::warning).
    only_negates: bool,
    /// The text of the query, from which its conjuncts are quoted. It is empty for a query from [`Query::call`].
    text: Arc<str>,
    term: Arc<Term>,
    /// Whether `AnyLine` has been put around `expr` and `term`.
    is_in_any_line: bool,
    /// The tablebases with which `term` is expanded.
    tablebases: Option<Tablebases>,
}

/// The default query has no condition, so every game matches it.
impl Default for Query {
    fn default() -> Query {
        let term = Term { operation: Operation::Chain(Connective::And, Vec::new()), span: 0..0 };
        let expr = Expr::Constant(true);
        Query {
            text: expr.to_string().into(),
            expr,
            only_negates: false,
            term: Arc::new(term),
            is_in_any_line: false,
            tablebases: None,
        }
    }
}

impl Query {
    /// Parses a query that uses the built-in predicates only.
    pub fn parse(text: &str) -> Result<Query, QueryError> {
        Query::parse_with(text, &Library::default())
    }

    /// Parses a query that may use the definitions of `library`.
    pub fn parse_with(text: &str, library: &Library) -> Result<Query, QueryError> {
        check_size(text)?;
        let read =
            || Query::expand(check::condition(&syntax::parse(text, library, &[])?, library)?, text, library);
        read().map_err(|diagnostic| with_advice(diagnostic, text, library).locate(text, None))
    }

    /// Builds a query of one call whose arguments are separate strings, as SQL gives them.
    #[doc(hidden)]
    pub fn call(
        definition: &Arc<super::Definition>,
        arguments: &[String],
        library: &Library,
    ) -> Result<Query, QueryError> {
        arguments.iter().try_for_each(|argument| check_size(argument))?;
        let read = || {
            let mut trees = Vec::new();
            for (index, text) in arguments.iter().enumerate() {
                trees.push(if definition.signature.parameter(index, &(0..0))?.kind.is_expression() {
                    syntax::parse(text, library, &[])?
                } else {
                    syntax::Syntax { form: syntax::Form::Quoted(text.clone()), span: 0..0 }
                });
            }
            Query::expand(check::call(definition, &trees, library)?, "", library)
        };
        read()
            .map_err(|error| QueryError::new(error.kind, format!("{}: {}", definition.name(), error.message)))
    }

    /// Builds the query for a built-in theme with its default arguments. `side` is ignored unless the theme takes one.
    #[doc(hidden)]
    pub fn from_theme(theme: &Arc<super::Definition>, side: &str) -> Result<Query, QueryError> {
        let arguments = if theme.takes_a_side() { vec![side.to_owned()] } else { Vec::new() };
        Query::call(theme, &arguments, &Library::default())
    }

    fn expand(term: Term, text: &str, library: &Library) -> Parsed<Query> {
        let tablebases = library.tablebases().cloned();
        let expanded = Library::expander(tablebases.as_ref()).expand(&term)?;
        let expr = expanded.condition()?;
        let only_negates = expr.level() == Level::Position && !expanded.value.affirms();
        Ok(Query {
            expr,
            only_negates,
            text: text.into(),
            term: Arc::new(term),
            is_in_any_line: false,
            tablebases,
        })
    }

    /// Returns the query with `AnyLine` around it, so that it searches the variations too.
    ///
    /// ```
    /// # use plyscan_engine as plyscan;
    /// assert!(plyscan::Query::parse("checkmate")?.in_any_line().searches_variations());
    /// # Ok::<(), plyscan::QueryError>(())
    /// ```
    #[must_use]
    pub fn in_any_line(self) -> Query {
        Query { is_in_any_line: true, ..self }
    }

    /// Returns whether the query asks about any line but the main one.
    pub fn searches_variations(&self) -> bool {
        self.is_in_any_line || self.expr.searches_variations()
    }

    /// Returns whether [`Query::in_any_line`] has been called. As a condition on positions, the query then takes the nodes
    /// of all lines.
    #[doc(hidden)]
    pub fn is_in_any_line(&self) -> bool {
        self.is_in_any_line
    }

    /// Returns a text that selects the same games.
    #[doc(hidden)]
    pub fn game_text(&self) -> String {
        // The text may end in a comment.
        if self.is_in_any_line { format!("AnyLine({}\n)", self.text) } else { self.text.to_string() }
    }

    #[doc(hidden)]
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Returns the operands of the query's outermost `and`, each with its text.
    #[doc(hidden)]
    pub fn terms(&self) -> Vec<(&str, Expr)> {
        let terms = match &self.term.operation {
            Operation::Chain(Connective::And, terms) => &terms[..],
            _ => std::slice::from_ref(&*self.term),
        };
        let expanded =
            |term: &Term| Library::expander(self.tablebases.as_ref()).expand(term).ok()?.condition().ok();
        terms.iter().filter_map(|term| Some((self.text.get(term.span.clone())?, expanded(term)?))).collect()
    }

    /// Names the players and the themes that the query asks for, as a heading would: `Tal: Queen sacrifice`.
    #[doc(hidden)]
    pub fn title(&self) -> Option<String> {
        let (mut players, mut themes, mut open) = (Vec::new(), Vec::new(), vec![&*self.term]);
        while let Some(term) = open.pop() {
            match &term.operation {
                Operation::Prefix(..) | Operation::Compare { .. } => {}
                Operation::Call(definition, _) if definition.name() == "Never" => {}
                Operation::Call(definition, _) if definition.theme_example.is_some() => {
                    themes.push(definition.title())
                }
                Operation::Call(definition, arguments) if definition.name() == "player" => {
                    if let Some(Term { operation: Operation::Word(name), .. }) = arguments.first() {
                        players.push(name.trim_start_matches('=').to_owned());
                    }
                }
                _ => open.extend(term.children().into_iter().rev()),
            }
        }
        let listed = |names: Vec<String>| Vec::from_iter(IndexSet::<String>::from_iter(names)).join(", ");
        let parts: Vec<String> =
            [players, themes].into_iter().filter(|names| !names.is_empty()).map(listed).collect();
        (!parts.is_empty()).then(|| parts.join(": "))
    }

    /// Returns advice if the query is unlikely to mean what it seems to.
    pub fn warning(&self) -> Option<&'static str> {
        self.only_negates.then_some(
            "this query only negates position terms, so a game matches if they fail at any one ply, \
             as they mostly do at the start; for \"at no ply\" write Never(...)",
        )
    }

    /// Returns the expression as it is written, which may have a different value at each ply.
    #[doc(hidden)]
    pub fn into_ply_expr(self) -> Expr {
        self.expr
    }

    /// Returns the expression as it is written, with what its themes state about their ideas. If those statements take
    /// it past the limits of a query, it is returned without them.
    #[doc(hidden)]
    pub fn with_ideas(&self) -> Expr {
        let expanded = Library::expander(self.tablebases.as_ref()).keeping_ideas().expand(&self.term);
        expanded.and_then(|expanded| expanded.condition()).unwrap_or_else(|_| self.expr.clone())
    }

    /// Returns an expression with one value for a game, which holds if the query holds at some ply.
    #[doc(hidden)]
    pub fn to_game_expr(&self) -> Expr {
        self.for_games(self.expr.clone())
    }

    /// Turns some of the query's [terms](Query::terms) into a condition on games, as it does the whole.
    #[doc(hidden)]
    pub fn for_games(&self, terms: Expr) -> Expr {
        if self.is_in_any_line { terms.any_line() } else { terms.ever() }
    }
}
