//! This module answers a program's tests of a game for single lines.
//!
//! All lines of a game have its tags, so most tests have the game's answer. But the length, the phases and the name of the
//! opening follow from the moves, and each line has its own.

use plyscan_engine::bits::Bits;
use plyscan_engine::chess::{GameMoves, HeaderField};
use plyscan_engine::kernel::GameTest;
use plyscan_engine::language::HeaderTest;

use super::game_tester::GameTester;
use crate::corpus::Morsel;
use crate::openings::Openings;
use crate::{Error, Result};

/// A function from a game's index in its morsel, and the moves of one of its lines, to a value. Where the value depends on
/// the moves, they must be those of the whole line.
pub type OfLine<'a, T> = Box<dyn Fn(usize, &GameMoves<'_>) -> T + 'a>;

/// Returns a function that answers a test for the lines of `games`.
pub fn line_answers<'a>(
    test: &'a GameTest,
    tester: &GameTester,
    morsel: &'a Morsel,
    games: &Bits,
) -> Result<OfLine<'a, bool>> {
    let test = match test {
        GameTest::Header(test) if test.depends_on_moves() => test,
        _ => {
            let passing = tester.answer(test, morsel, games)?;
            return Ok(Box::new(move |index, _| passing.get(index)));
        }
    };
    Ok(match test {
        HeaderTest::Within(field, range) => {
            let values = line_values(*field, morsel)?;
            Box::new(move |index, moves| values(index, moves).is_some_and(|value| range.contains(&value)))
        }
        HeaderTest::Bit(number, bit) => {
            let values = line_values(number.field(), morsel)?;
            Box::new(move |index, moves| {
                values(index, moves).is_some_and(|value| number.value_in(value) >> bit & 1 == 1)
            })
        }
        HeaderTest::Sum(sum, comparison) => {
            let values = sum
                .iter()
                .map(|(_, number)| line_values(number.field(), morsel))
                .collect::<Result<Vec<_>>>()?;
            Box::new(move |index, moves| {
                let terms = sum
                    .iter()
                    .zip(&values)
                    .map(|((weight, number), values)| Some(weight * number.value_in(values(index, moves)?)));
                terms.sum::<Option<i64>>().is_some_and(|total| comparison.holds(total))
            })
        }
        HeaderTest::Opening(words) => {
            // A line without a named position has the name that the tags give.
            let mut by_tags = Bits::zeros(morsel.len());
            morsel.for_each_tags(&games.iter().collect::<Vec<_>>(), |index, tags| {
                by_tags.set(index, tags.opening_with_variation().is_some_and(|name| words.are_in(&name)));
            })?;
            Box::new(move |index, moves| match Openings::built_in().name_line(moves.start, moves.words) {
                Some(opening) => words.are_in(&opening.name),
                None => by_tags.get(index),
            })
        }
        _ => return Err(Error::Internal(format!("{test} has no answer for a line"))),
    })
}

fn line_values(field: HeaderField, morsel: &Morsel) -> Result<OfLine<'_, Option<i64>>> {
    if field.depends_on_moves() {
        return Ok(Box::new(move |_, moves| field.value_in_moves(moves.words.len(), moves.phases)));
    }
    let values = morsel.values(field)?;
    Ok(Box::new(move |index, _| values(index)))
}
