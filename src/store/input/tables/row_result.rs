//! This module works out the result of a table's row from its columns of result, winner and scores.
//!
//! A result is never guessed. A row whose columns contradict each other is refused, and a number whose scale is in doubt
//! stops the run.

use std::borrow::Cow;

use plyscan_engine::chess::{Keyword, Outcome, Tags};
use plyscan_engine::pgn::{self, Defect};
use shakmaty::Color;

use super::fields::Field;
use super::heading::Heading;
use super::move_list;
use super::results::{self, Scale};
use crate::table::Cells;

impl Heading {
    /// Derives the tags `Termination` and `Result` from the columns of status, winner and scores, unless the row states
    /// them. Fails if the columns disagree, or if only a number could give the result and its scale is not known.
    pub(super) fn add_result(&self, cells: &Cells, tags: &mut Tags, movetext: &str) -> Result<(), Defect> {
        let status = self.cell(cells, &Field::Status);
        if tags.known("Termination").is_none() {
            tags.set_known("Termination", status.as_deref());
        }
        let stated = tags.known("Result").filter(|&result| result != "*").map(str::to_owned);
        let (by_tag, by_moves) = (stated.as_deref().and_then(pgn::tagged_outcome), final_result(movetext));
        self.check_agreement(
            cells,
            tags,
            by_tag.filter(|&outcome| outcome != Outcome::Unknown).or(by_moves),
        )?;
        if let Some(outcome) = by_tag {
            return self.check_against_mate(cells, self.tag_column("Result"), outcome.name(), movetext);
        }
        let (winner, ending) =
            (self.cell(cells, &Field::Winner), status.as_deref().or(tags.known("Termination")));
        let by_winner = self.column(&Field::Winner).and_then(|_| match &winner {
            Some(winner) => results::from_winner(winner, tags),
            None => results::without_winner(ending.or(stated.as_deref())?),
        });
        let result = match by_winner {
            // The moves are surer than a number whose scale is inferred.
            None if by_moves.is_none() => self.result_by_scores(cells)?,
            by_winner => by_winner,
        };
        match (result, stated) {
            (Some(result), stated) => {
                tags.set("Result", result);
                if by_winner.is_none() {
                    let column = Color::ALL.into_iter().find_map(|color| self.column(&Field::Score(color)));
                    self.check_against_mate(cells, column, result, movetext)?;
                }
                tags.set_known("OriginalResult", stated);
            }
            (None, _) if by_moves.is_some() => {}
            // The cell is kept as the result, so that the PGN reader warns that it is not one.
            (None, None) => {
                let [white, black] = Color::ALL.map(|color| self.cell(cells, &Field::Score(color)));
                let scores = match (white, black) {
                    (Some(white), Some(black)) => Some(Cow::Owned(format!("White {white}, Black {black}"))),
                    (white, black) => white.or(black),
                };
                tags.set_known("Result", winner.or(scores));
            }
            (None, Some(stated)) => {
                if self.notation.result_numbers.are_majority
                    && let Some((number, column)) = results::points(&stated).zip(self.tag_column("Result"))
                {
                    return Err(self.notation.result_numbers.cannot_read(
                        number,
                        &self.names()[column],
                        Color::White,
                    ));
                }
            }
        }
        Ok(())
    }

    /// Reads the result from the scores of both sides, or of the one side that has a score in this row.
    fn result_by_scores(&self, cells: &Cells) -> Result<Option<&'static str>, Defect> {
        let scale = self.scale_of_scores();
        let scores = Color::ALL.map(|color| self.cell(cells, &Field::Score(color)));
        let has_two_numbers = scores.iter().flatten().filter_map(|score| results::points(score)).count() == 2;
        for (color, score) in Color::ALL.into_iter().zip(&scores) {
            let Some(number) = score.as_deref().and_then(results::points) else { continue };
            // Two numbers are compared without a scale, but beside a -1 the `0,0` of other rows is a draw.
            let needs_scale = !has_two_numbers || number == -1.0;
            if needs_scale
                && scale.and_then(|scale| scale.result(number, color)).is_none()
                && let Some(column) = self.column(&Field::Score(color))
            {
                return Err(self.notation.score_numbers.cannot_read(number, &self.names()[column], color));
            }
        }
        Ok(match &scores {
            [Some(white), Some(black)] => results::from_scores(white, black, scale),
            [Some(white), None] => results::from_score(white, Color::White, scale),
            [None, Some(black)] => results::from_score(black, Color::Black, scale),
            [None, None] => None,
        })
    }

    /// Returns the scale of the columns of scores. In one side's column alone, a 1 may be a win or a draw, and a 0 may
    /// be a loss or any game that was not won. Only another number, or the user's choice of the column, settles that.
    fn scale_of_scores(&self) -> Option<Scale> {
        let numbers = &self.notation.score_numbers;
        let has_both_sides = Color::ALL.iter().all(|&color| self.column(&Field::Score(color)).is_some());
        if has_both_sides || self.has_chosen_score {
            numbers.scale_of_scores()
        } else {
            numbers.evident_scale()
        }
    }

    /// Fails if a number in `column` gave `result`, but the moves end in a mate that gives another. The numbers are then
    /// not one side's points, as in a player's own list of games with both colours.
    fn check_against_mate(
        &self,
        cells: &Cells,
        column: Option<usize>,
        result: &str,
        movetext: &str,
    ) -> Result<(), Defect> {
        let Some(column) = column.filter(|&column| results::points(&cells.text(column)).is_some()) else {
            return Ok(());
        };
        // From a set-up position, the number of moves does not show who made the last one.
        if !movetext.trim_end().ends_with('#')
            || self.tag_column("FEN").is_some()
            || movetext.contains("[FEN")
        {
            return Ok(());
        }
        let winner = Color::from_white(move_list::count_plies(movetext) % 2 == 1);
        if result == results::win_for(winner) {
            return Ok(());
        }
        let name = &self.names()[column];
        Err(Defect::UnknownScale(format!(
            "the number in the column {name} gives the result {result}, but {winner} mates, so that column is not one \
             side's points; write the results as 1-0, 1/2-1/2 and 0-1, or pass --column \"Points={name}\" to keep it \
             only as a tag"
        )))
    }

    /// Fails if two of the row's statements of its result disagree. `stated` is the result that its column of results
    /// or its moves give.
    fn check_agreement(&self, cells: &Cells, tags: &Tags, stated: Option<Outcome>) -> Result<(), Defect> {
        let by_winner =
            self.cell(cells, &Field::Winner).and_then(|winner| results::from_winner(&winner, tags));
        let by_word =
            |color: Color| results::from_score(&self.cell(cells, &Field::Score(color))?, color, None);
        let by_pgn = |column: usize| {
            pgn::tagged_outcome(&cells.text(column))
                .filter(|&outcome| outcome != Outcome::Unknown)
                .map(Keyword::name)
        };
        let statements = [
            (self.column(&Field::Winner), by_winner),
            (self.column(&Field::Score(Color::White)), by_word(Color::White)),
            (self.column(&Field::Score(Color::Black)), by_word(Color::Black)),
        ];
        let other_results = self.other_results.iter().map(|&column| (Some(column), by_pgn(column)));
        let Some(known) = stated.map(Keyword::name).or(by_winner) else { return Ok(()) };
        for (column, result) in statements.into_iter().chain(other_results) {
            if let Some((result, column)) = result.zip(column)
                && result != known
            {
                let name = &self.names()[column];
                return Err(Defect::BadRecord(format!(
                    "the row gives the result as {known}, but its column {name} says {result}; if that column is not \
                     about this game, pass --column \"Note={name}\" to keep it only as a tag"
                )));
            }
        }
        Ok(())
    }
}

/// Returns the result of a finished game in which the movetext ends.
fn final_result(movetext: &str) -> Option<Outcome> {
    let finished = [Outcome::WhiteWins, Outcome::BlackWins, Outcome::Draw];
    finished.into_iter().find(|outcome| movetext.trim_end().ends_with(outcome.name()))
}
