//! A worksheet: diagrams to solve, with what was played on a last page.

use std::fmt::Write;

use super::diagram::Diagram;
use super::error::OutputError;
use super::html::page;
use super::svg::escaped;
use crate::chess::{Game, GameId};
use crate::{Result, pgn};

pub const MOST_DIAGRAMS: usize = 1200;
/// The half-moves of an answer past the ply that matched.
const FURTHER_MOVES: usize = 5;
const TITLE: &str = "Worksheet";

#[derive(Default)]
pub struct Sheet {
    count: usize,
    diagrams: String,
    answers: String,
}

impl Sheet {
    /// The diagram is of the ply `shown`, which is not after `matched`.
    pub fn add(&mut self, id: GameId, game: &Game, shown: usize, matched: usize) -> Result<()> {
        let score = game.score();
        let Some(state) = score.state_at(shown) else { return Ok(()) };
        self.count += 1;
        if self.count > MOST_DIAGRAMS {
            return Err(OutputError::TooManyDiagrams(MOST_DIAGRAMS).into());
        }
        let diagram = Diagram { planes: state.planes, last_move: score.move_to(shown), bottom: state.turn };
        let _ = writeln!(
            self.diagrams,
            "<figure>{}<figcaption><b>{}.</b> {} to move</figcaption></figure>",
            diagram.svg(),
            self.count,
            state.turn.fold_wb("White", "Black")
        );
        let moves =
            pgn::line_text(&state, &score.words[shown..score.words.len().min(matched + FURTHER_MOVES)]);
        let source = [game.caption(), game.occasion(), format!("game {id}")];
        let _ = writeln!(
            self.answers,
            "<li><b>{}</b><span>{}</span></li>",
            if moves.is_empty() { "No move followed." } else { &moves },
            escaped(&source.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" · "))
        );
        Ok(())
    }

    pub fn finish(self) -> String {
        let Sheet { diagrams, answers, .. } = self;
        let body = format!(
            "<h1>{TITLE}</h1>\n<div class=\"cards sheet\">\n{diagrams}</div>\n\
             <div class=\"answers\">\n<h2>What was played</h2>\n<ol>\n{answers}</ol>\n</div>\n"
        );
        page(TITLE, &body)
    }
}
