//! This module finds out how a column of numbers counts a win, a draw and a loss.
//!
//! A 1 is a win in one table and a draw in another, so no cell is read alone. The first rows show the scale. A table is
//! read only once, so a later number that contradicts them is an error of the whole file.

use std::borrow::Cow;

use plyscan_engine::pgn::Defect;
use shakmaty::Color;

use super::results::{Scale, points};

/// The numbers in the first rows of a column of results or scores.
#[derive(Clone, Debug, Default)]
pub struct FirstNumbers {
    /// The different numbers, up to [`FirstNumbers::MOST`] of them.
    numbers: Vec<f64>,
    /// Whether more cells have a number than have other text.
    pub are_majority: bool,
}

impl FirstNumbers {
    /// This many numbers fit no scale, and are enough for a message to show that.
    const MOST: usize = 5;

    pub fn new<'a>(cells: impl Iterator<Item = Cow<'a, str>>) -> FirstNumbers {
        let (mut first, mut numbers, mut texts) = (FirstNumbers::default(), 0, 0);
        for cell in cells {
            match points(&cell) {
                Some(number) => {
                    first.add(number);
                    numbers += 1;
                }
                None => texts += 1,
            }
        }
        FirstNumbers { are_majority: numbers > texts, ..first }
    }

    fn add(&mut self, number: f64) {
        if self.numbers.len() < FirstNumbers::MOST && !self.numbers.contains(&number) {
            self.numbers.push(number);
        }
    }

    /// Returns the scale of a column of one side's points. A column of only 1 and 0 has wins and losses.
    pub fn scale_of_scores(&self) -> Option<Scale> {
        Scale::fitting(&self.numbers)
    }

    /// Returns the scale of a column of one side's points, if a number other than 1 and 0 shows it.
    pub fn evident_scale(&self) -> Option<Scale> {
        self.scale_of_scores().filter(|_| self.numbers.iter().any(|number| ![0.0, 1.0].contains(number)))
    }

    /// Returns the scale of a column of results, from White's side. Such a column may also number the three results in
    /// any order, so neither 1 and 0 nor 2, 1 and 0 show a scale.
    pub fn scale_of_results(&self) -> Option<Scale> {
        let has = |number: f64| self.numbers.contains(&number);
        Scale::fitting(&self.numbers).filter(|_| has(0.5) || has(-1.0) || (has(3.0) && has(0.0)))
    }

    /// Returns the error for a number in the column `name` that cannot be read as a result. `side` is the
    /// player whose points the column would hold.
    pub fn cannot_read(&self, number: f64, name: &str, side: Color) -> Defect {
        let mut all = self.clone();
        all.add(number);
        all.numbers.sort_by(|one, other| other.total_cmp(one));
        let listed = all.numbers.iter().map(f64::to_string).collect::<Vec<_>>().join(", ");
        let as_tag = format!("to keep the column only as a tag, pass --column \"Points={name}\"");
        Defect::UnknownScale(match Scale::fitting(&all.numbers) {
            None => format!(
                "the numbers {listed} in the column {name} are not the points for a win, a draw and a loss; \
                 mend them or, {as_tag}"
            ),
            Some(Scale { win, loss, .. }) if self.numbers.contains(&number) => format!(
                "the numbers {listed} in the column {name} do not show which of them is a win; \
                 if {side} gets {win} for a win and {loss} for a loss, pass --column \"{side}_score={name}\"; {as_tag}"
            ),
            Some(Scale { win, draw, loss }) => format!(
                "the {number} in the column {name} shows only here that a win, a draw and a loss count {win}, {draw} \
                 and {loss}; move this row to the top, or else write the results as 1-0, 1/2-1/2 \
                 and 0-1 in a column named Result"
            ),
        })
    }
}
