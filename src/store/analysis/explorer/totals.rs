//! This module adds up the headers of games into the figures that the explorer shows for a move.
//!
//! These are the figures that the position index stores, so stored and computed totals can be added to each other.

use std::cmp::Reverse;
use std::ops::{AddAssign, Range};

use plyscan_engine::chess::{Date, HeaderField, Keyword, Outcome, rating_sum};
use shakmaty::{ByColor, Color};

use crate::Result;
use crate::corpus::{Highlights, Morsel, MoveTotals};
use crate::scan::{Scan, Selection};

/// The results and ratings of a set of games, with its top game and its latest date.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ResultTotals {
    pub totals: MoveTotals,
    pub highlights: Highlights,
}

impl ResultTotals {
    /// Adds up all the games that a scan selects.
    pub fn from_scan(scan: &Scan) -> Result<ResultTotals> {
        let of_morsel = |Selection { morsel, games, .. }| {
            if !games.any() {
                return Ok(ResultTotals::default());
            }
            let indices = Morsel::indices_of(&games);
            Ok(GameResults::read(&morsel, &indices)?.totals(0..indices.len()))
        };
        scan.fold(of_morsel, |mut all, more| {
            all += more;
            all
        })
    }

    /// Returns a function that gives the totals of a single game from its index in the morsel.
    pub fn reader(morsel: &Morsel) -> Result<impl Fn(usize) -> ResultTotals> {
        let (outcomes, dates) = (morsel.values(HeaderField::Outcome)?, morsel.values(HeaderField::Date)?);
        let [white, black] = Color::ALL.map(|color| morsel.values(HeaderField::Rating(color)));
        let (ratings, plies) = (ByColor { white: white?, black: black? }, morsel.values(HeaderField::Plies)?);
        Ok(move |index| {
            let outcome = outcomes(index).and_then(|outcome| Outcome::from_index(outcome as usize));
            let ratings = ratings.as_ref().map(|rating| rating(index).map(|rating| rating as i32));
            let date = Date(dates(index).unwrap_or(0) as u32);
            ResultTotals {
                totals: MoveTotals::from_game(outcome.unwrap_or_default(), ratings, plies(index) != Some(0)),
                highlights: Highlights::from_game(morsel.id(index).0, date, ratings),
            }
        })
    }
}

/// The header fields that the totals need, for some games of a morsel. An unknown value is 0.
pub struct GameResults<'a> {
    morsel: &'a Morsel,
    indices: &'a [u16],
    outcomes: Vec<i64>,
    ratings: ByColor<Vec<i64>>,
    dates: Vec<i64>,
    plies: Vec<i64>,
}

/// The games that are alike in their result, in which players have a rating, and in whether they have moves.
#[derive(Clone, Copy, Default)]
struct AlikeGames {
    games: u32,
    /// The offset of one of the games.
    example: u32,
    rating_sums: ByColor<i64>,
}

impl<'a> GameResults<'a> {
    pub fn read(morsel: &'a Morsel, indices: &'a [u16]) -> Result<GameResults<'a>> {
        let values = |field| morsel.values_at(field, indices, 0);
        let [white, black] = Color::ALL.map(|color| values(HeaderField::Rating(color)));
        Ok(GameResults {
            morsel,
            indices,
            outcomes: values(HeaderField::Outcome)?,
            ratings: ByColor { white: white?, black: black? },
            dates: values(HeaderField::Date)?,
            plies: values(HeaderField::Plies)?,
        })
    }

    /// Adds up the games at these offsets of the list, which are at least one. It first sums the games that are
    /// alike, which takes far fewer additions than the totals of each game would.
    pub fn totals(&self, offsets: Range<usize>) -> ResultTotals {
        let (mut kinds, mut top) = ([AlikeGames::default(); 32], (0, Reverse(u16::MAX), offsets.start));
        for offset in offsets.clone() {
            let (white, black) = (self.ratings.white[offset], self.ratings.black[offset]);
            let flags = [white != 0, black != 0, self.plies[offset] != 0];
            let kind = flags
                .iter()
                .fold(self.outcomes[offset] as usize % 4, |kind, &flag| 2 * kind + usize::from(flag));
            let alike = &mut kinds[kind];
            alike.games += 1;
            alike.example = offset as u32;
            alike.rating_sums.white = alike.rating_sums.white.wrapping_add(white);
            alike.rating_sums.black = alike.rating_sums.black.wrapping_add(black);
            let strength = rating_sum(ByColor { white: Some(white as i32), black: Some(black as i32) });
            if strength >= top.0 {
                top = top.max((strength, Reverse(self.indices[offset]), offset));
            }
        }
        let mut totals = MoveTotals::default();
        for AlikeGames { games, example, rating_sums } in kinds.into_iter().filter(|alike| alike.games > 0) {
            let example = example as usize;
            let outcome = Outcome::from_index(self.outcomes[example] as usize).unwrap_or_default();
            let sums =
                ByColor::new_with(|color| (self.ratings[color][example] != 0).then_some(rating_sums[color]));
            totals += MoveTotals::from_games(games, outcome, sums, self.plies[example] != 0);
        }
        let (_, Reverse(top_index), top_offset) = top;
        let latest = Date(self.dates[offsets].iter().copied().max().unwrap_or(0) as u32);
        let top_ratings = self.ratings.as_ref().map(|ratings| Some(ratings[top_offset] as i32));
        ResultTotals {
            totals,
            highlights: Highlights::from_game(self.morsel.id(top_index.into()).0, latest, top_ratings),
        }
    }
}

impl AddAssign for ResultTotals {
    #[inline]
    fn add_assign(&mut self, other: ResultTotals) {
        self.totals += other.totals;
        self.highlights += other.highlights;
    }
}
