//! This module reads an opponent's games, and gives each its weight and the result that the ratings predict.

use plyscan_engine::chess::{
    Date, EventKind, GameId, HeaderField, Keyword, MoveWord, Outcome, Sidecars, Speed, State,
};
use shakmaty::Color;

use crate::Result;
use crate::scan::{Scan, Selection};

/// Lines are followed for this many half-moves.
pub const DEEPEST_PLY: usize = 24;
/// A game counts half as much as one that is this many years newer.
const HALF_LIFE_YEARS: f64 = 4.0;
/// The weight of the oldest games, and of those without a date.
const LEAST_WEIGHT: f64 = 1.0 / 16.0;
/// White's first move is worth this many rating points.
const FIRST_MOVE_RATING: f64 = 35.0;

/// A finished game from the usual start. Its points are the opponent's.
pub struct OpponentGame {
    pub id: GameId,
    /// The first moves, of which none is a null move.
    pub words: Vec<MoveWord>,
    pub points: f64,
    pub expected_points: f64,
    pub is_rated: bool,
    pub date: Date,
    pub weight: f64,
    pub is_blitz: bool,
}

impl OpponentGame {
    /// Returns the points by which the game falls short of the prediction, times its weight.
    pub fn weighted_shortfall(&self) -> f64 {
        self.weight * (self.expected_points - self.points)
    }
}

/// Returns the games of the scan, in which the opponent has the colour `side`, in the order of their ids.
pub fn read(scan: &Scan, side: Color) -> Result<Vec<OpponentGame>> {
    let mut games = scan.fold(
        |selection| read_morsel(&selection, side),
        |mut all, mut more| {
            all.append(&mut more);
            all
        },
    )?;
    let latest = games.iter().filter_map(|game| in_years(game.date)).fold(f64::MIN, f64::max);
    let has_dates = games.iter().any(|game| game.date.year().is_some());
    for game in games.iter_mut().filter(|_| has_dates) {
        let by_age = in_years(game.date).map(|years| 0.5_f64.powf((latest - years) / HALF_LIFE_YEARS));
        game.weight = by_age.unwrap_or(0.0).max(LEAST_WEIGHT);
    }
    let unrated = || games.iter().filter(|game| !game.is_rated);
    let mean = unrated().map(|game| game.weight * game.points).sum::<f64>()
        / unrated().map(|game| game.weight).sum::<f64>();
    games.iter_mut().filter(|game| !game.is_rated).for_each(|game| game.expected_points = mean);
    Ok(games)
}

/// Returns the start of a date's month in years. An unknown month counts as July.
fn in_years(date: Date) -> Option<f64> {
    Some(f64::from(date.year()?) + f64::from(date.month().unwrap_or(7) - 1) / 12.0)
}

/// Returns the points that Elo's formula predicts for a player with the colour `side`.
fn expected_points(own_rating: i64, other_rating: i64, side: Color) -> f64 {
    let lead = (own_rating - other_rating) as f64 + side.fold_wb(FIRST_MOVE_RATING, -FIRST_MOVE_RATING);
    1.0 / (1.0 + 10_f64.powf(-lead / 400.0))
}

fn read_morsel(Selection { morsel, games, .. }: &Selection, side: Color) -> Result<Vec<OpponentGame>> {
    if !games.any() {
        return Ok(Vec::new());
    }
    let (outcomes, dates, speeds) = (
        morsel.values(HeaderField::Outcome)?,
        morsel.values(HeaderField::Date)?,
        morsel.values(HeaderField::Speed)?,
    );
    let (own_ratings, other_ratings) =
        (morsel.values(HeaderField::Rating(side))?, morsel.values(HeaderField::Rating(!side))?);
    // The name of the event is slow to read, and tells the speed only of a game without a time control.
    let untimed: Vec<usize> = games.iter().filter(|&index| speeds(index).is_none()).collect();
    let event_kinds = if untimed.is_empty() { Vec::new() } else { morsel.event_kinds(&untimed)? };
    let (morsel_moves, mut found) = (morsel.moves(Sidecars::NONE)?, Vec::new());
    for index in games.iter() {
        let moves = morsel_moves.get(index)?;
        let outcome = outcomes(index).and_then(|outcome| Outcome::from_index(outcome as usize));
        let Some(half_points) = outcome.and_then(|outcome| outcome.half_points(side)) else { continue };
        if moves.words.is_empty() || !moves.start.repeats(&State::INITIAL) {
            continue;
        }
        let ratings = own_ratings(index).zip(other_ratings(index));
        let is_blitz = match untimed.binary_search(&index) {
            Ok(offset) => event_kinds[offset] == Some(EventKind::Blitz),
            Err(_) => speeds(index).is_some_and(|speed| speed <= Speed::Blitz.index() as i64),
        };
        found.push(OpponentGame {
            id: morsel.id(index),
            words: moves.words.iter().copied().take(DEEPEST_PLY).take_while(|word| !word.is_null()).collect(),
            points: f64::from(half_points) / 2.0,
            expected_points: ratings.map_or(0.0, |(own, other)| expected_points(own, other, side)),
            is_rated: ratings.is_some(),
            date: Date(dates(index).unwrap_or(0) as u32),
            weight: 1.0,
            is_blitz,
        });
    }
    Ok(found)
}
