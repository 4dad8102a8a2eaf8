//! Questions about a game's header.

use std::fmt;
use std::ops::RangeInclusive;

use shakmaty::Color;

use super::Comparison;
use super::glob::Glob;
use crate::chess::{Date, Eco, Game, Keyword, Outcome, Phases, Speed, Termination};

/// A header value as a number. Keywords count by their [index](Keyword::index).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Field {
    Outcome,
    Termination,
    Speed,
    Eco,
    Rating(Color),
    /// The packed [`Date`], known if the year is.
    Date,
    Month,
    Day,
    TimeBase,
    TimeIncrement,
    Plies,
    /// The first ply past the opening, known if the game has one.
    MiddlegamePly,
    EndgamePly,
}

/// Each is false where its value is unknown.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum HeaderTest {
    Within(Field, RangeInclusive<i64>),
    /// White's rating less Black's.
    RatingGap(Comparison),
    Player(Color, Glob),
    Tag {
        name: String,
        pattern: Glob,
        /// Under `FlipColor`, where a Result of `1-0` reads as `0-1`.
        colors_swapped: bool,
    },
}

impl HeaderTest {
    pub fn is(field: Field, keyword: impl Keyword) -> HeaderTest {
        HeaderTest::Within(field, keyword.index() as i64..=keyword.index() as i64)
    }

    pub fn known(field: Field) -> HeaderTest {
        HeaderTest::Within(field, i64::MIN..=i64::MAX)
    }

    pub fn years(years: RangeInclusive<i64>) -> HeaderTest {
        let first_day = |year: i64| year.clamp(0, 10_000) << Date::YEAR_SHIFT;
        HeaderTest::Within(
            Field::Date,
            first_day(*years.start())..=first_day(years.end().saturating_add(1)) - 1,
        )
    }
}

impl Field {
    pub fn of(self, game: &Game) -> Option<i64> {
        let header = &game.header;
        let reached = |ply: u16| (ply != Phases::NEVER).then_some(ply.into());
        match self {
            Field::Outcome => Some(header.outcome.index() as i64),
            Field::Termination => header.termination.map(|kind| kind.index() as i64),
            Field::Speed => header.speed.map(|speed| speed.index() as i64),
            Field::Eco => header.eco.map(|eco| eco.index().into()),
            Field::Rating(color) => header.ratings.get(color).map(i64::from),
            Field::Date => header.date.year().map(|_| header.date.0.into()),
            Field::Month => header.date.month().map(i64::from),
            Field::Day => header.date.day().map(i64::from),
            Field::TimeBase => header.time_control.map(|control| control.base.into()),
            Field::TimeIncrement => header.time_control.map(|control| control.increment.into()),
            Field::Plies => Some(game.words.len() as i64),
            Field::MiddlegamePly => reached(game.phases.middlegame),
            Field::EndgamePly => reached(game.phases.endgame),
        }
    }

    fn show(self, value: i64) -> String {
        let index = value as usize;
        let keyword = match self {
            Field::Outcome => Outcome::from_index(index).map(Keyword::name),
            Field::Termination => Termination::from_index(index).map(Keyword::name),
            Field::Speed => Speed::from_index(index).map(Keyword::name),
            Field::Eco => {
                return Eco::from_index(value as u16).map(|eco| eco.to_string()).unwrap_or_default();
            }
            Field::Date => {
                let date = Date(value as u32);
                let is_bound_of_year = date.month().is_none_or(|month| month > 12);
                return if is_bound_of_year {
                    date.year().unwrap_or(0).to_string()
                } else {
                    date.to_string()
                };
            }
            _ => None,
        };
        keyword.map_or_else(|| value.to_string(), str::to_owned)
    }

    fn name(self) -> &'static str {
        match self {
            Field::Outcome => "result",
            Field::Termination => "termination",
            Field::Speed => "tc_category",
            Field::Eco => "eco",
            Field::Rating(color) => color.fold_wb("white_elo", "black_elo"),
            Field::Date => "date",
            Field::Month => "month",
            Field::Day => "day",
            Field::TimeBase => "tc_base",
            Field::TimeIncrement => "tc_increment",
            Field::Plies => "ply_count",
            Field::MiddlegamePly => "end of opening",
            Field::EndgamePly => "endgame",
        }
    }
}

impl fmt::Display for HeaderTest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            HeaderTest::Within(field, range) => match (field.name(), *range.start(), *range.end()) {
                (name, i64::MIN, i64::MAX) => write!(f, "has {name}"),
                (name, i64::MIN, last) => write!(f, "{name} <= {}", field.show(last)),
                (name, first, i64::MAX) => write!(f, "{name} >= {}", field.show(first)),
                (name, first, last) if first == last => write!(f, "{name} = {}", field.show(first)),
                (name, first, last) => write!(f, "{name} in {}..{}", field.show(first), field.show(last)),
            },
            HeaderTest::RatingGap(gap) => write!(f, "white_elo - black_elo {} {}", gap.op.name(), gap.bound),
            HeaderTest::Player(color, pattern) => write!(f, "{} is {pattern}", color.name()),
            HeaderTest::Tag { name, pattern, .. } => write!(f, "tag {name:?} is {pattern}"),
        }
    }
}
