//! Builds a worksheet in HTML: numbered diagrams to solve, followed by a page with the moves that were played.
//!
//! The answers come after all diagrams, so the whole sheet is held in memory. It has at most [`MOST_DIAGRAMS`]
//! diagrams, and adding another is an error.

use std::fmt::Write;

use plyscan_engine::chess::{Game, GameId};
use plyscan_engine::pgn;

use super::exercise::Exercise;
use crate::Result;
use crate::output::error::OutputError;
use crate::output::html::page;
use crate::output::pictures::diagram::Diagram;
use crate::output::pictures::svg::{escaped, shortened};

pub const MOST_DIAGRAMS: usize = 1200;
/// Names and events are truncated to this many characters.
const LONGEST_SOURCE: usize = 200;

#[derive(Default)]
pub struct Sheet {
    count: usize,
    /// The game and the ply of the latest diagram.
    latest: Option<(GameId, usize)>,
    diagrams: String,
    answers: String,
}

impl Sheet {
    /// Adds a diagram and its answer. Consecutive rows can belong to one idea, so a repeat of the last diagram is
    /// skipped.
    pub fn add(&mut self, id: GameId, game: &Game, exercise: Exercise) -> Result<()> {
        let (score, shown) = (game.score(), exercise.diagram);
        if self.latest.replace((id, shown)) == Some((id, shown)) {
            return Ok(());
        }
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
        let moves = match &score.words[shown..exercise.end] {
            // A position from a test suite has no moves, but may name the best one.
            [] if shown == 0 => escaped(&shortened(game.tags.known("bm").unwrap_or(""), LONGEST_SOURCE)),
            words => pgn::line_text(&state, words),
        };
        let source = [game.caption(), game.occasion(), format!("game {id}")]
            .map(|part| shortened(&part, LONGEST_SOURCE));
        let _ = writeln!(
            self.answers,
            "<li><b>{}</b><span>{}</span></li>",
            if moves.is_empty() { "No move followed." } else { &moves },
            escaped(&source.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" · "))
        );
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    pub fn finish(self, title: &str, task: Option<&str>) -> String {
        let Sheet { diagrams, answers, .. } = self;
        let task = task.map(|task| format!("<p class=\"task\">{}</p>\n", escaped(task))).unwrap_or_default();
        let body = format!(
            "<h1>{}</h1>\n{task}<div class=\"cards sheet\">\n{diagrams}</div>\n\
             <div class=\"answers\">\n<h2>What was played</h2>\n<ol>\n{answers}</ol>\n</div>\n",
            escaped(title)
        );
        page(title, &body)
    }
}
