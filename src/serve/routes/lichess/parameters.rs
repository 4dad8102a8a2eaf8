//! This module parses the parameters of Lichess's opening explorer.
//!
//! Its filters on speed, rating, mode and date become tests of a game's header. They are built as values, so no text from
//! the client is ever parsed as a query.

use std::collections::BTreeSet;

use plyscan_engine::chess::{Date, HeaderField, Keyword, Speed, State};
use plyscan_engine::language::{Comparison, Expr, Glob, HeaderNumber, HeaderTest, Op};
use serde::Deserialize;
use shakmaty::Color;

use crate::serve::api_error::ApiError;

/// The lower bounds of Lichess's rating groups. Each group reaches up to the next, and a game belongs to one by the
/// mean of both ratings.
const RATING_GROUPS: [u32; 9] = [0, 1000, 1200, 1400, 1600, 1800, 2000, 2200, 2500];

/// The parameters that give the position and the variant.
#[derive(Deserialize)]
pub struct Play {
    variant: Option<String>,
    #[serde(default)]
    fen: String,
    /// The moves from the position `fen`, separated by commas.
    #[serde(default)]
    play: String,
}

impl Play {
    /// Returns the FEN, or `None` if there is none. Lichess's addresses write its spaces as `_`.
    pub fn fen(&self) -> Option<String> {
        (!self.fen.is_empty()).then(|| self.fen.replace('_', " "))
    }

    pub fn moves(&self) -> String {
        self.play.replace(',', " ")
    }

    /// Selects the games of the variant. Without the parameter, the variant is the one that the position needs.
    pub fn variant(&self, start: &State) -> Result<Expr, ApiError> {
        let is_chess960 = match self.variant.as_deref() {
            None => start.needs_chess960(),
            Some("chess960") => true,
            Some("standard" | "chess" | "fromPosition") => false,
            Some(other) => return Err(wrong("variant", other, "standard or chess960")),
        };
        let chess960 = Expr::Header(HeaderTest::Chess960);
        Ok(if is_chess960 { chess960 } else { chess960.negated() })
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ListSizes {
    pub moves: Option<usize>,
    pub top_games: Option<usize>,
    pub recent_games: Option<usize>,
    #[serde(default)]
    history: String,
}

impl ListSizes {
    pub fn wants_history(&self) -> bool {
        matches!(self.history.as_str(), "true" | "True" | "on" | "1")
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Filters {
    speeds: String,
    ratings: String,
    modes: String,
    since: Option<String>,
    until: Option<String>,
}

impl Filters {
    /// Drops the parameters that Lichess's `/player` does not have. Clients send them all the same.
    pub fn for_player_route(self) -> Filters {
        Filters { ratings: String::new(), ..self }
    }

    /// Drops the parameters that Lichess's `/masters` does not have.
    pub fn for_masters_route(self) -> Filters {
        Filters { since: self.since, until: self.until, ..Filters::default() }
    }

    /// Returns the condition that a game passes all the filters.
    pub fn games(&self) -> Result<Expr, ApiError> {
        let terms = [
            any_of(&self.speeds, speed)?,
            rating_groups(&self.ratings)?,
            any_of(&self.modes, mode)?,
            self.dates()?,
        ];
        Ok(Expr::and(terms.into_iter().flatten()))
    }

    fn dates(&self) -> Result<Option<Expr>, ApiError> {
        if self.since.is_none() && self.until.is_none() {
            return Ok(None);
        }
        let (first, _) = days("since", self.since.as_deref().unwrap_or("1"))?;
        let (_, last) = days("until", self.until.as_deref().unwrap_or("9999"))?;
        Ok(Some(Expr::Header(HeaderTest::Days { first, last })))
    }
}

fn wrong(name: &str, value: &str, expected: &str) -> ApiError {
    ApiError::Parameter(format!("{name}: {value:?} is not {expected}"))
}

/// Translates each item of a comma-separated list with `term`, and joins the results with `or`. Returns `None` for an
/// empty list.
fn any_of(list: &str, term: fn(&str) -> Result<Expr, ApiError>) -> Result<Option<Expr>, ApiError> {
    if list.is_empty() {
        return Ok(None);
    }
    let mut terms = Vec::new();
    for item in list.split(',') {
        let term = term(item.trim())?;
        // There are only a few different terms, so this bounds the work that a long list can cause.
        if !terms.contains(&term) {
            terms.push(term);
        }
    }
    Ok(Some(Expr::or(terms)))
}

fn speed(name: &str) -> Result<Expr, ApiError> {
    let speed = Speed::from_name(&name.to_lowercase())
        .ok_or_else(|| wrong("speeds", name, "a speed such as blitz"))?;
    Ok(Expr::Header(HeaderTest::is(HeaderField::Speed, speed)))
}

/// Returns the condition that a game is in one of the rating groups that contain the ratings of a comma-separated list, or
/// `None` for an empty list. Adjacent groups are tested as one range.
fn rating_groups(list: &str) -> Result<Option<Expr>, ApiError> {
    if list.is_empty() {
        return Ok(None);
    }
    let mut groups = BTreeSet::new();
    for text in list.split(',').map(str::trim) {
        let rating: u32 = text.parse().map_err(|_| wrong("ratings", text, "a rating such as 1800"))?;
        groups.insert(RATING_GROUPS.partition_point(|&least| least <= rating) - 1);
    }
    let mean_is = |op, bound: u32| {
        let ratings = Color::ALL.map(|color| (1, HeaderNumber::Rating(color)));
        Expr::Header(HeaderTest::Sum(ratings.into(), Comparison::new(op, 2 * i64::from(bound))))
    };
    let within = |adjacent: &[usize]| {
        let below_next = RATING_GROUPS.get(adjacent[0] + adjacent.len()).map(|&end| mean_is(Op::Less, end));
        Expr::and([mean_is(Op::AtLeast, RATING_GROUPS[adjacent[0]])].into_iter().chain(below_next))
    };
    let groups: Vec<usize> = groups.into_iter().collect();
    Ok(Some(Expr::or(groups.chunk_by(|a, b| a + 1 == *b).map(within))))
}

/// The word with which Lichess begins the Event tag of an unrated game, in lower case.
pub const CASUAL: &str = "casual";

fn mode(name: &str) -> Result<Expr, ApiError> {
    let casual = HeaderTest::Tag { name: "Event".to_owned(), pattern: Glob::new(&format!("{CASUAL}*")) };
    match name {
        "casual" => Ok(Expr::Header(casual)),
        "rated" => Ok(Expr::Header(casual).negated()),
        _ => Err(wrong("modes", name, "rated or casual")),
    }
}

/// Returns the first and the last day of the year or month in `text`. `name` is the parameter's name, for the error.
fn days(name: &str, text: &str) -> Result<(Date, Date), ApiError> {
    let (year, month) = text.split_once(['-', '/']).unwrap_or((text, "0"));
    let days = || Date::new(year.parse::<u32>().ok()?.max(1), month.parse().ok()?, 0)?.days();
    days().ok_or_else(|| wrong(name, text, "a year, or a month such as 2020-03"))
}
