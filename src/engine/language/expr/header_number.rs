//! Defines the numbers of a game's header with which a query can calculate: the ratings, the year and the length in
//! plies.

use shakmaty::Color::{self, Black, White};

use crate::chess::{Date, HeaderField, Keyword};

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
    pub fn of_field(self, value: i64) -> i64 {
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
