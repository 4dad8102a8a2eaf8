//! This module prints the tests of a game's header, both as query text and in terms of the columns of the table
//! `games`.
//!
//! SQL can ask some things of a header that the language has no word for, such as `month = 3`. In a query, those tests
//! print as they are written in SQL.

use std::fmt::{self, Display, Formatter};
use std::ops::RangeInclusive;

use super::value::{quoted, write_terms};
use crate::chess::{Date, Eco, EventKind, HeaderField, Keyword, Outcome, Speed, Termination};
use crate::language::{Comparison, HeaderTest, PlayerTest, limits};

/// Prints the test as query text.
pub fn write_header(f: &mut Formatter<'_>, test: &HeaderTest) -> fmt::Result {
    match test {
        HeaderTest::Within(field, range) => match call_for_range(*field, *range.start(), *range.end()) {
            Some(call) => f.write_str(&call),
            None => test.fmt(f),
        },
        HeaderTest::Years(years) => match (*years.start(), *years.end()) {
            (first, last) if first == last && first <= limits::NUMBER => write!(f, "year_eq({first})"),
            (i64::MIN, _) | (_, i64::MAX) => test.fmt(f),
            (first, last) => write!(f, "year_in({first}-{last})"),
        },
        HeaderTest::Days { first, last } => write!(f, "date_in({first}, {last})"),
        HeaderTest::Sum(..) | HeaderTest::Bit(..) | HeaderTest::Chess960 => test.fmt(f),
        HeaderTest::Player(color, PlayerTest::Pattern(pattern)) => {
            write!(f, "{}_name({})", color.name(), quoted(pattern.as_str()))
        }
        HeaderTest::Player(color, PlayerTest::Person(name)) => {
            write!(f, "player({}, {})", quoted(name.text()), color.name())
        }
        HeaderTest::Opening(words) => write!(f, "opening_name({})", quoted(words.text())),
        HeaderTest::EventKinds(kinds) => write!(f, "event_kind({})", kinds_text(kinds)),
        HeaderTest::Tag { name, pattern } => write!(f, "tag({}, {})", quoted(name), quoted(pattern.as_str())),
    }
}

/// Formats the call that tests `field` for a range, or returns `None` if no built-in does that.
fn call_for_range(field: HeaderField, first: i64, last: i64) -> Option<String> {
    let text = |value| value_text(field, value);
    Some(match (field, first, last) {
        (HeaderField::Outcome, ..) if first == last => format!("result(\"{}\")", text(first)),
        (HeaderField::Termination, ..) if first == last => format!("termination({})", text(first)),
        (HeaderField::Speed, ..) if first == last => format!("tc_category({})", text(first)),
        (HeaderField::Eco, ..) if first == last => format!("eco_eq({})", text(first)),
        (HeaderField::Eco, ..) => format!("eco_in({}-{})", text(first), text(last)),
        (HeaderField::Rating(color), i64::MIN, _) => format!("{}_elo_le({last})", color.name()),
        (HeaderField::Rating(color), _, i64::MAX) => format!("{}_elo_ge({first})", color.name()),
        (HeaderField::Rating(color), ..) => format!("{}_elo_between({first}, {last})", color.name()),
        (HeaderField::Plies, i64::MIN, _) => format!("max_ply({last})"),
        (HeaderField::Plies, _, i64::MAX) => format!("min_ply({first})"),
        _ => return None,
    })
}

/// Formats a value of `field` as users write it, such as `B90` for the index of an ECO code.
fn value_text(field: HeaderField, value: i64) -> String {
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

fn kinds_text(kinds: &[EventKind]) -> String {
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
    f: &mut Formatter<'_>,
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
impl Display for HeaderTest {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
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
