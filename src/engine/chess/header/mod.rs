//! This module holds the typed values of a game's tags: result, termination, time control, ECO code, ratings and date.
//!
//! Tags are free text. A [`Header`] holds their parsed values, so that filters compare numbers and never parse text.
//! The tags themselves are kept separately.

pub mod date;
pub mod event_kind;
pub mod field;
pub mod opening_name;
pub mod performance;
pub mod play_order;
pub mod schedule;
pub mod tags;

use std::fmt;

use shakmaty::{ByColor, Color};

use super::{Date, Keyword};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Outcome {
    #[default]
    Unknown,
    WhiteWins,
    BlackWins,
    Draw,
}

impl Keyword for Outcome {
    const ALL: &[(Self, &str)] =
        &[(Self::Unknown, "*"), (Self::WhiteWins, "1-0"), (Self::BlackWins, "0-1"), (Self::Draw, "1/2-1/2")];
}

impl Outcome {
    /// Returns the half-points that `side` scored (0, 1 or 2), or `None` for a game without a result.
    #[inline]
    pub fn half_points(self, side: Color) -> Option<u32> {
        let of_white = match self {
            Outcome::WhiteWins => 2,
            Outcome::Draw => 1,
            Outcome::BlackWins | Outcome::Unknown => 0,
        };
        (self != Outcome::Unknown).then_some(side.fold_wb(of_white, 2 - of_white))
    }

    pub fn swap_colors(self) -> Outcome {
        match self {
            Outcome::WhiteWins => Outcome::BlackWins,
            Outcome::BlackWins => Outcome::WhiteWins,
            other => other,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Termination {
    Normal,
    Time,
    Abandoned,
    Rules,
    Adjudication,
    Unterminated,
    Other,
}

impl Keyword for Termination {
    const ALL: &[(Self, &str)] = &[
        (Self::Normal, "normal"),
        (Self::Time, "time"),
        (Self::Abandoned, "abandoned"),
        (Self::Rules, "rules"),
        (Self::Adjudication, "adjudication"),
        (Self::Unterminated, "unterminated"),
        (Self::Other, "other"),
    ];
}

/// The category of a time control.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Speed {
    Ultrabullet,
    Bullet,
    Blitz,
    Rapid,
    Classical,
    Correspondence,
}

impl Keyword for Speed {
    const ALL: &[(Self, &str)] = &[
        (Self::Ultrabullet, "ultrabullet"),
        (Self::Bullet, "bullet"),
        (Self::Blitz, "blitz"),
        (Self::Rapid, "rapid"),
        (Self::Classical, "classical"),
        (Self::Correspondence, "correspondence"),
    ];
}

impl Speed {
    /// Classifies a time control by the seconds that a player has for forty moves. Both arguments are in seconds.
    pub fn from_seconds(base: f64, increment: f64) -> Speed {
        match base + 40.0 * increment {
            ..30.0 => Speed::Ultrabullet,
            ..180.0 => Speed::Bullet,
            ..480.0 => Speed::Blitz,
            ..1500.0 => Speed::Rapid,
            _ => Speed::Classical,
        }
    }
}

/// The first period of a time control, in whole seconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TimeControl {
    pub base: i32,
    pub increment: i32,
}

/// An ECO code: A00 is 0 and E99 is 499.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Eco(u16);

impl Eco {
    pub fn from_index(index: u16) -> Option<Eco> {
        (index < 500).then_some(Eco(index))
    }

    pub fn index(self) -> u16 {
        self.0
    }

    /// Reads the code at the start of `text`, in either letter case.
    pub fn from_prefix(text: &str) -> Option<Eco> {
        let &[volume, tens @ b'0'..=b'9', ones @ b'0'..=b'9', ..] = text.as_bytes() else {
            return None;
        };
        let volume = volume.to_ascii_uppercase().checked_sub(b'A')?;
        Eco::from_index(u16::from(volume) * 100 + u16::from((tens - b'0') * 10 + (ones - b'0')))
    }
}

impl fmt::Display for Eco {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{:02}", char::from(b'A' + (self.0 / 100) as u8), self.0 % 100)
    }
}

/// The values that header predicates test, apart from a game's names and its length.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Header {
    pub outcome: Outcome,
    pub termination: Option<Termination>,
    pub eco: Option<Eco>,
    /// The players' ratings. A known rating is positive.
    pub ratings: ByColor<Option<i32>>,
    pub date: Date,
    pub time_control: Option<TimeControl>,
    pub speed: Option<Speed>,
}

impl Header {
    /// Returns the [caption](super::Game::caption) of a game with this header and these players.
    pub fn caption(&self, players: ByColor<Option<&str>>) -> String {
        let [white, black] = Color::ALL.map(|color| {
            let rating = self.ratings[color].map(|rating| format!(" ({rating})"));
            format!("{}{}", players[color].unwrap_or("?"), rating.unwrap_or_default())
        });
        format!("{white} - {black}, {}", self.outcome.name())
    }
}
