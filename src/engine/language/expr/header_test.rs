//! This module defines [`HeaderTest`], a condition on a game's header, and the [`HeaderNumber`]s that it can compare.
//!
//! A header test has one value for a game and needs none of its moves, so the scan can run it before any replay.

use std::ops::RangeInclusive;

use shakmaty::Color::{self, Black, White};

use super::{Comparison, Glob, OpeningWords, PlayerTest};
use crate::chess::{Date, EventKind, HeaderField, Keyword};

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

    /// Returns whether the test reads a value that follows from the moves, so that the lines of a game can differ in it.
    pub fn depends_on_moves(&self) -> bool {
        match self {
            HeaderTest::Within(field, _) => field.depends_on_moves(),
            HeaderTest::Sum(sum, _) => sum.iter().any(|(_, number)| number.field().depends_on_moves()),
            HeaderTest::Bit(number, _) => number.field().depends_on_moves(),
            HeaderTest::Opening(_) => true,
            HeaderTest::Years(_)
            | HeaderTest::Days { .. }
            | HeaderTest::Player(..)
            | HeaderTest::Chess960
            | HeaderTest::EventKinds(_)
            | HeaderTest::Tag { .. } => false,
        }
    }
}

/// A number of a game's header with which a query can calculate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum HeaderNumber {
    Rating(Color),
    Year,
    Plies,
}

impl Keyword for HeaderNumber {
    const ALL: &[(HeaderNumber, &str)] = &[
        (HeaderNumber::Rating(White), "white_elo"),
        (HeaderNumber::Rating(Black), "black_elo"),
        (HeaderNumber::Year, "year"),
        (HeaderNumber::Plies, "ply_count"),
    ];
}

/// A sum of header numbers, each with its weight. The sum is unknown if any of the numbers is.
pub type HeaderSum = Vec<(i64, HeaderNumber)>;

impl HeaderNumber {
    pub fn field(self) -> HeaderField {
        match self {
            HeaderNumber::Rating(color) => HeaderField::Rating(color),
            HeaderNumber::Year => HeaderField::Date,
            HeaderNumber::Plies => HeaderField::Plies,
        }
    }

    /// Extracts the number from the stored value of its [`field`](HeaderNumber::field).
    pub fn value_in(self, value: i64) -> i64 {
        if self == HeaderNumber::Year { value >> Date::YEAR_SHIFT } else { value }
    }

    /// Returns the most bits that the number can have. It is never negative.
    pub fn bits(self) -> u32 {
        if matches!(self, HeaderNumber::Rating(_)) { 31 } else { 16 }
    }

    #[must_use]
    pub fn swap_colors(self) -> HeaderNumber {
        if let HeaderNumber::Rating(color) = self { HeaderNumber::Rating(!color) } else { self }
    }
}
