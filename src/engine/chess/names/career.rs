//! This module sums up the games under one name, and judges whether two such careers can be one player's.
//!
//! Spelling alone cannot say whether `Alder,H` is Hans or Hilda. So a [`Career`] keeps the range of ratings in each
//! year, and [`Career::continuity_with`] compares two careers where they come closest in time.

use std::ops::RangeInclusive;

use crate::chess::PlayOrder;

/// Two careers with more years than this between them are those of two people.
const LONGEST_BREAK: u32 = 30;
/// Ratings that are more years apart than this do not show that two careers are one.
const LONGEST_COMPARISON: u32 = 5;

/// The totals of the games of a player, or of one spelling of a name.
#[derive(Clone, Debug, Default)]
pub struct Career {
    pub games: u32,
    pub finished_games: u32,
    pub half_points: u32,
    pub years: Option<RangeInclusive<u32>>,
    pub peak_rating: Option<i32>,
    /// The rating in the latest rated game, with that game's sort key. [`Career::add_game`] does not set it, so it is
    /// `None` unless the code that read the games was asked for it.
    pub last_rating: Option<(PlayOrder, i32)>,
    /// The range of ratings in each year that has a rated game, in ascending order of year.
    rated_years: Vec<RatedYear>,
}

/// The lowest and the highest rating of a career in one year.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RatedYear {
    pub year: u32,
    pub lowest: i32,
    pub highest: i32,
}

/// What years and ratings say about two careers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Continuity {
    /// The two careers had nearly the same rating at nearly the same time. The pair holds the year of each that shows
    /// this best.
    Close([RatedYear; 2]),
    /// The years and ratings neither link the careers nor rule out that they are one player's.
    Unknown,
    /// The careers are too far apart, in years or in ratings, to be one player's.
    Apart,
}

impl Career {
    /// Counts a game. `half_points` are the player's, and are `None` if the game is not finished.
    pub fn add_game(&mut self, year: Option<u32>, rating: Option<i32>, half_points: Option<u32>) {
        self.games += 1;
        self.finished_games += u32::from(half_points.is_some());
        self.half_points += half_points.unwrap_or(0);
        self.peak_rating = self.peak_rating.max(rating);
        if let Some(year) = year {
            self.add_years(year..=year);
            if let Some(rating) = rating {
                self.add_rated_year(RatedYear { year, lowest: rating, highest: rating });
            }
        }
    }

    pub fn merge(&mut self, other: &Career) {
        self.games += other.games;
        self.finished_games += other.finished_games;
        self.half_points += other.half_points;
        self.peak_rating = self.peak_rating.max(other.peak_rating);
        self.last_rating = self.last_rating.max(other.last_rating);
        if let Some(years) = other.years.clone() {
            self.add_years(years);
        }
        for &rated_year in &other.rated_years {
            self.add_rated_year(rated_year);
        }
    }

    fn add_years(&mut self, more: RangeInclusive<u32>) {
        self.years = Some(match &self.years {
            Some(years) => *years.start().min(more.start())..=*years.end().max(more.end()),
            None => more,
        });
    }

    fn add_rated_year(&mut self, more: RatedYear) {
        match self.rated_years.binary_search_by_key(&more.year, |rated| rated.year) {
            Ok(index) => {
                let rated = &mut self.rated_years[index];
                rated.lowest = rated.lowest.min(more.lowest);
                rated.highest = rated.highest.max(more.highest);
            }
            Err(index) => self.rated_years.insert(index, more),
        }
    }

    /// Returns the number of years in which both careers have a rated game.
    pub fn years_shared_with(&self, other: &Career) -> usize {
        let is_shared = |own: &&RatedYear| other.rated_years.iter().any(|others| others.year == own.year);
        self.rated_years.iter().filter(is_shared).count()
    }

    pub fn first_year(&self) -> Option<u32> {
        self.years.as_ref().map(|years| *years.start())
    }

    /// Returns the years from the end of one career to the start of the other. That is 0 if they overlap, or if one has no
    /// dates.
    pub fn years_between(&self, other: &Career) -> u32 {
        let (Some(own), Some(others)) = (&self.years, &other.years) else { return 0 };
        own.start().max(others.start()).saturating_sub(*own.end().min(others.end()))
    }

    /// Returns whether `other` has a rated game in a year that lies after this career's first year and before its last.
    pub fn is_interrupted_by(&self, other: &Career) -> bool {
        self.years.as_ref().is_some_and(|years| {
            other.rated_years.iter().any(|rated| *years.start() < rated.year && rated.year < *years.end())
        })
    }

    /// Compares the ratings in the years in which the two careers meet, or come nearest to each other.
    pub fn continuity_with(&self, other: &Career) -> Continuity {
        if self.years_between(other) > LONGEST_BREAK {
            return Continuity::Apart;
        }
        let years_apart = |[a, b]: &[RatedYear; 2]| a.year.abs_diff(b.year);
        let rating_gap = |[a, b]: &[RatedYear; 2]| {
            a.lowest.max(b.lowest).saturating_sub(a.highest.min(b.highest)).max(0).unsigned_abs()
        };
        let pairs = self.rated_years.iter().flat_map(|&own| {
            // These are the other career's last rated year before this one, and its next two.
            let next = other.rated_years.partition_point(|others| others.year < own.year);
            other.rated_years.iter().skip(next.saturating_sub(1)).take(3).map(move |&others| [own, others])
        });
        let Some(years) = pairs.clone().map(|pair| years_apart(&pair)).min() else {
            return Continuity::Unknown;
        };
        let mut nearest: Vec<[RatedYear; 2]> =
            pairs.filter(|pair| years_apart(pair) <= years.max(1)).collect();
        nearest.sort_by_key(|pair| (rating_gap(pair), years_apart(pair)));
        // A young player can gain hundreds of points in a year, but nobody loses them so fast.
        let [own, others] = nearest[0];
        let (stronger, weaker_year) =
            if own.highest > others.highest { (self, others.year) } else { (other, own.year) };
        let has_fallen = stronger.rated_years.first().is_some_and(|first| first.year < weaker_year);
        let points_a_year = if has_fallen { 10 } else { 100 };
        // The median decides, as the ratings of two players may cross once.
        let (best, median) = (nearest[0], nearest[(nearest.len() - 1) / 2]);
        if rating_gap(&best) > 400 + points_a_year * years {
            Continuity::Apart
        } else if years <= LONGEST_COMPARISON && rating_gap(&median) <= 75 + 25 * years {
            Continuity::Close(best)
        } else {
            Continuity::Unknown
        }
    }
}

impl Continuity {
    pub fn is_close(self) -> bool {
        matches!(self, Continuity::Close(_))
    }
}
