//! A parsed number.

use super::limits::check_size;
use super::{Level, Library, Number, Quantity, check, syntax};
use crate::error::QueryError;

/// A number for each game, in the predicate language, by which to [sort](crate::Matches::sorted_by) a search.
///
/// One that differs from ply to ply stands for its greatest value in the game.
///
/// ```
/// plyscan::Ranking::parse("Longest(in_check(black) or Prev(in_check(black)))")?;
/// # Ok::<(), plyscan::QueryError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Ranking(Number);

impl Ranking {
    /// Parses a number that uses the built-in names only.
    pub fn parse(text: &str) -> Result<Ranking, QueryError> {
        Ranking::parse_with(text, &Library::default())
    }

    /// Parses a number that may use the definitions of `library`.
    pub fn parse_with(text: &str, library: &Library) -> Result<Ranking, QueryError> {
        check_size(text)?;
        let read = || {
            Library::expander()
                .expand(&check::number(&syntax::parse(text, library, &[])?, library)?)?
                .amount()
        };
        read().map(Ranking).map_err(|diagnostic| diagnostic.locate(text, None))
    }

    /// The number as it is written, with a value at each ply.
    pub(crate) fn of_plies(self) -> Number {
        self.0
    }

    /// The number with one value for a game.
    pub(crate) fn of_games(&self) -> Number {
        if self.0.level() == Level::Game { self.0.clone() } else { Quantity::Max(self.0.clone()).into() }
    }
}
