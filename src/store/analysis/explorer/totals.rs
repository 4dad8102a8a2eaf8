//! This module adds up the headers of games into the figures that the explorer shows for a move.
//!
//! These are the figures that the position index stores, so stored and computed totals can be added to each other.

use std::ops::AddAssign;

use plyscan_engine::chess::{Date, HeaderField, Keyword, Outcome};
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
            let mut record = ResultTotals::default();
            if games.any() {
                let of_game = ResultTotals::reader(&morsel)?;
                games.iter().for_each(|index| record += of_game(index));
            }
            Ok(record)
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

impl AddAssign for ResultTotals {
    #[inline]
    fn add_assign(&mut self, other: ResultTotals) {
        self.totals += other.totals;
        self.highlights += other.highlights;
    }
}
