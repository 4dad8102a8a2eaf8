//! This module defines [`Ranking`], the public type for a number by which a search is sorted.
//!
//! It is parsed, checked and expanded as a query is, but its result is a number and not a condition.

#![warn(missing_docs)]

use std::sync::Arc;

use super::definition::{Operation, Term};
use super::diagnostic::Diagnostic;
use super::limits::check_size;
use super::syntax::{Connective, Prefix};
use super::{Expr, Level, Library, Number, Quantity, check, syntax};
use crate::error::QueryError;
use crate::tablebases::Tablebases;

/// A number for each game, in the predicate language, by which to sort a search.
///
/// A number that differs from ply to ply stands for its greatest value in the game. After a `-`, the least comes first,
/// and such a number stands for its least value.
///
/// ```
/// # use plyscan_engine as plyscan;
/// plyscan::Ranking::parse("Longest(in_check(black) or Prev(in_check(black)))")?;
/// # Ok::<(), plyscan::QueryError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Ranking {
    number: Number,
    /// The number as it was written, or `None` if code has built it.
    term: Option<Arc<Term>>,
    /// Whether the least value comes first. `number` is then the negative of the value that users see.
    is_negated: bool,
    tablebases: Option<Tablebases>,
}

impl Ranking {
    /// Parses a number that uses the built-in names only.
    pub fn parse(text: &str) -> Result<Ranking, QueryError> {
        Ranking::parse_with(text, &Library::default())
    }

    /// Parses a number that may use the definitions of `library`.
    pub fn parse_with(text: &str, library: &Library) -> Result<Ranking, QueryError> {
        check_size(text)?;
        let read = || {
            let term = check::number(&syntax::parse(text, library, &[])?, library)?;
            let number = Library::expander(library.tablebases()).expand(&term)?.amount()?;
            let (is_negated, tablebases) = (is_negated(&term), library.tablebases().cloned());
            Ok(Ranking { number, term: Some(Arc::new(term)), is_negated, tablebases })
        };
        read().map_err(|diagnostic: Diagnostic| diagnostic.locate(text, None))
    }

    /// Returns the ranking in which the game with the least value of a number comes first.
    #[doc(hidden)]
    pub fn least_first(number: Number) -> Ranking {
        Ranking { number: number.negated(), term: None, is_negated: true, tablebases: None }
    }

    /// Returns the number as it is written, which may have a different value at each ply.
    #[doc(hidden)]
    pub fn into_ply_number(self) -> Number {
        self.number
    }

    /// Returns whether the number may have fractions.
    #[doc(hidden)]
    pub fn is_real(&self) -> bool {
        self.number.is_real()
    }

    /// Returns a number with one value for a game: the maximum over the plies, if the number varies.
    #[doc(hidden)]
    pub fn to_game_number(&self) -> Number {
        let number = self.number.clone();
        if number.level() == Level::Game { number } else { Quantity::Max(number).into() }
    }

    /// Returns the condition whose plies the number counts or measures, with what its themes state about their ideas.
    /// Returns `None` if there is no such condition, or if those statements take it past the limits.
    #[doc(hidden)]
    pub fn measured_plies_with_ideas(&self) -> Option<Expr> {
        let number = Library::expander(self.tablebases.as_ref())
            .keeping_ideas()
            .expand(self.term.as_ref()?)
            .ok()?
            .amount()
            .ok()?;
        number.measured_plies().cloned()
    }

    /// Turns a value of [`to_game_number`](Ranking::to_game_number) into the one that users see, without the `-` of the order.
    #[doc(hidden)]
    pub fn shown_value(&self, value: i64) -> i64 {
        if self.is_negated { -value } else { value }
    }
}

/// Returns whether the term starts with a `-` that applies to all the rest, which asks for the least value first.
fn is_negated(term: &Term) -> bool {
    match &term.operation {
        Operation::Prefix(Prefix::Minus, _) => true,
        Operation::Chain(Connective::Product, factors) => factors.first().is_some_and(is_negated),
        _ => false,
    }
}
