//! Defines [`HeaderTest`], a condition on a game's header.
//!
//! A header test has one value for a game and needs none of its moves, so the scan can run it before any replay.

use std::fmt;
use std::ops::RangeInclusive;

use shakmaty::Color;

use super::print::terms::write_terms;
use super::{Comparison, Glob, HeaderNumber, HeaderSum, OpeningWords, PlayerTest};
use crate::chess::{Date, Eco, EventKind, HeaderField, Keyword, Outcome, Speed, Termination};

/// A condition on a game's header. Every test is false if the value that it reads is unknown.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum HeaderTest {
    /// The value of the field lies in the range.
    Within(HeaderField, RangeInclusive<i64>),
    Years(RangeInclusive<i64>),
    /// Every day on which the game may have been played lies in the range.
    Days {
        first: Date,
        last: Date,
    },
    Sum(HeaderSum, Comparison),
    /// The given bit of the number is set. The kernels see a header only through its tests, so they read a number bit
    /// by bit.
    Bit(HeaderNumber, u32),
    Player(Color, PlayerTest),
    Opening(OpeningWords),
    Chess960,
    /// The event is of one of these kinds.
    EventKinds(Vec<EventKind>),
    Tag {
        name: String,
        pattern: Glob,
    },
}

impl HeaderTest {
    pub fn is(field: HeaderField, keyword: impl Keyword) -> HeaderTest {
        HeaderTest::Within(field, keyword.index() as i64..=keyword.index() as i64)
    }

    pub fn known(field: HeaderField) -> HeaderTest {
        HeaderTest::Within(field, i64::MIN..=i64::MAX)
    }
}

/// Formats a value of `field` as users write it, such as `B90` for the index of an ECO code.
pub fn value_text(field: HeaderField, value: i64) -> String {
    use HeaderField::{Day, EndgamePly, MiddlegamePly, Month, Plies, Rating, TimeBase, TimeIncrement};
    let index = value as usize;
    let text = match field {
        HeaderField::Outcome => Outcome::from_index(index).map(|outcome| outcome.name().to_owned()),
        HeaderField::Termination => Termination::from_index(index).map(|kind| kind.name().to_owned()),
        HeaderField::Speed => Speed::from_index(index).map(|speed| speed.name().to_owned()),
        HeaderField::Eco => Eco::from_index(value as u16).map(|eco| eco.to_string()),
        HeaderField::Date => Some(Date(value as u32).to_string()),
        Rating(_) | Month | Day | TimeBase | TimeIncrement | Plies | MiddlegamePly | EndgamePly => None,
    };
    text.unwrap_or_else(|| value.to_string())
}

pub fn kinds_text(kinds: &[EventKind]) -> String {
    kinds.iter().map(|kind| kind.name()).collect::<Vec<_>>().join(", ")
}

fn field_name(field: HeaderField) -> &'static str {
    match field {
        HeaderField::Outcome => "result",
        HeaderField::Termination => "termination",
        HeaderField::Speed => "tc_category",
        HeaderField::Eco => "eco",
        HeaderField::Rating(color) => color.fold_wb("white_elo", "black_elo"),
        HeaderField::Date => "date",
        HeaderField::Month => "month",
        HeaderField::Day => "day",
        HeaderField::TimeBase => "tc_base",
        HeaderField::TimeIncrement => "tc_increment",
        HeaderField::Plies => "ply_count",
        HeaderField::MiddlegamePly => "end of opening",
        HeaderField::EndgamePly => "endgame",
    }
}

fn write_range(
    f: &mut fmt::Formatter<'_>,
    name: &str,
    range: &RangeInclusive<i64>,
    text: impl Fn(i64) -> String,
) -> fmt::Result {
    match (*range.start(), *range.end()) {
        (i64::MIN, i64::MAX) => write!(f, "has {name}"),
        (i64::MIN, last) => write!(f, "{name} <= {}", text(last)),
        (first, i64::MAX) => write!(f, "{name} >= {}", text(first)),
        (first, last) if first == last => write!(f, "{name} = {}", text(first)),
        (first, last) => write!(f, "{name} in {}..{}", text(first), text(last)),
    }
}

/// Prints the test in terms of the columns of the table `games`.
impl fmt::Display for HeaderTest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            HeaderTest::Within(field, range) => {
                write_range(f, field_name(*field), range, |value| value_text(*field, value))
            }
            HeaderTest::Years(years) => write_range(f, "year", years, |year| year.to_string()),
            HeaderTest::Days { first, last } => write!(f, "date in {first}..{last}"),
            HeaderTest::Sum(sum, Comparison { op, bound }) => {
                write_terms(f, sum.iter().map(|(weight, number)| (*weight, number.name())))?;
                write!(f, " {} {bound}", op.name())
            }
            HeaderTest::Bit(number, bit) => write!(f, "bit {bit} of {}", number.name()),
            HeaderTest::Player(color, test) => write!(f, "{} is {:?}", color.name(), test.text()),
            HeaderTest::Opening(words) => write!(f, "opening has {:?}", words.text()),
            HeaderTest::Chess960 => f.write_str("chess960"),
            HeaderTest::EventKinds(kinds) => write!(f, "event_kind in ({})", kinds_text(kinds)),
            HeaderTest::Tag { name, pattern } => write!(f, "tag {name:?} is {:?}", pattern.as_str()),
        }
    }
}
