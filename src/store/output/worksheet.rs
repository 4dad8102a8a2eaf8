//! This module builds a worksheet in HTML: numbered diagrams to solve, followed by a page with the moves that were
//! played, or with the solutions of puzzles.
//!
//! The answers come after all diagrams, so the whole sheet is held in memory. It has at most [`MOST_DIAGRAMS`]
//! diagrams, and adding another is an error.
//!
//! An [`Exercise`] chooses each diagram and its answer. The diagram comes before the idea that the search found, with
//! the side that plays the idea to move. The answer runs from the key move to a few moves past the point of the idea.

use std::fmt::Write;
use std::num::NonZeroUsize;

use plyscan_engine::chess::{Game, GameId, GameMoves, Keyword, LineId, State, is_checked};
use plyscan_engine::pgn;
use shakmaty::Color;

use crate::Result;
use crate::output::error::OutputError;
use crate::output::html::{escaped, page, shortened};
use crate::output::pictures::diagram::Diagram;
use crate::scan::Excerpt;

pub const MOST_DIAGRAMS: usize = 1200;
/// Names and events are truncated to this many characters.
const MAX_SOURCE_CHARS: usize = 200;

/// An answer has this many half-moves past the point of its idea.
const FURTHER_MOVES: usize = 5;
/// Checks and recaptures extend an answer by at most this many half-moves.
const MAX_FORCING_MOVES: usize = 12;

/// The plies at which an answer starts and ends. The diagram shows the position at its start.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Exercise {
    pub diagram: usize,
    pub end: usize,
}

impl Exercise {
    /// Returns the exercise that starts at the ply `diagram`, and whose answer runs a few moves past the ply `idea_end`.
    pub fn new(game_moves: GameMoves<'_>, diagram: usize, idea_end: usize) -> Exercise {
        let last = game_moves.words.len();
        let mut end = idea_end.max(diagram).saturating_add(FURTHER_MOVES).min(last);
        // An answer stops neither in the middle of an exchange or of the solver's checks, nor just short of mate.
        let is_solvers_check = |ply: usize| {
            let has_solver_moved = game_moves.turn_at(ply) != game_moves.turn_at(diagram);
            has_solver_moved && is_checked(&game_moves.planes_at(ply), game_moves.turn_at(ply))
        };
        let latest = last.min(end + MAX_FORCING_MOVES);
        while end < latest
            && (game_moves.is_recapture(end + 1) || is_solvers_check(end) || is_solvers_check(end - 1))
        {
            end += 1;
        }
        let ends_in_mate =
            || game_moves.state_at(last).is_some_and(|state| state.check_suffix() == Some(b'#'));
        if last - end <= FURTHER_MOVES && ends_in_mate() {
            end = last;
        }
        Exercise { diagram, end }
    }

    /// Returns the exercise for a game in which no ply stands out: its last moves, with the winner to move. If the game
    /// has no winner, the side that made the last move is to move.
    pub fn from_last_moves(game: &Game, answer_plies: Option<NonZeroUsize>) -> Exercise {
        let (game_moves, end) = (game.moves(), game.words.len());
        let winner = Color::ALL.into_iter().find(|&side| game.header.outcome.half_points(side) == Some(2));
        let solver = winner.unwrap_or(!game_moves.turn_at(end));
        let earliest = end.saturating_sub(answer_plies.map_or(FURTHER_MOVES + 1, NonZeroUsize::get));
        let diagram =
            (earliest..end).chain((0..earliest).rev()).find(|&ply| game_moves.turn_at(ply) == solver);
        Exercise { diagram: diagram.unwrap_or(0), end }
    }

    /// Chooses the exercise for a row of a result. `listed` is the row's ply, and `found` is the idea that the search
    /// found there. With `is_by_game`, the row stands for its whole game, and not for one ply among others.
    pub fn choose(game: &Game, listed: usize, found: Option<Excerpt>, is_by_game: bool) -> Exercise {
        let game_moves = game.moves();
        let (diagram, idea_end) =
            found.map_or((listed, listed), |excerpt| (excerpt.diagram, excerpt.idea_end));
        match puzzle_start(game) {
            Some(start)
                if diagram <= start
                    || (is_by_game && game_moves.turn_at(diagram) == game_moves.turn_at(start)) =>
            {
                Exercise { diagram: start, end: game_moves.words.len() }
            }
            _ => Exercise::new(game_moves, diagram, idea_end),
        }
    }
}

/// Returns the number of diagrams to look for, which by default is all that a worksheet holds. It refuses more.
pub fn fitting_a_worksheet(wanted: Option<usize>) -> Result<usize> {
    match wanted {
        Some(wanted) if wanted > MOST_DIAGRAMS => Err(OutputError::TooManyDiagrams(MOST_DIAGRAMS).into()),
        _ => Ok(wanted.unwrap_or(MOST_DIAGRAMS)),
    }
}

/// Gives the ply at which the solver is first to move, if the game is a puzzle. A puzzle of Lichess starts with the
/// opponent's move, and a `Solver` tag names the side outright.
pub fn puzzle_start(game: &Game) -> Option<usize> {
    let first_mover = game.start.as_ref().filter(|_| !game.words.is_empty())?.turn;
    match game.tags.get("Solver").and_then(Color::from_name) {
        Some(solver) => Some(usize::from(solver != first_mover)),
        None => game.tags.known("PuzzleId").map(|_| 1),
    }
}

/// A worksheet to which exercises are being added.
#[derive(Default)]
pub struct Sheet {
    count: usize,
    /// The game, the line and the position of the latest diagram.
    latest: Option<(GameId, LineId, State)>,
    diagrams: String,
    answers: String,
}

impl Sheet {
    /// Adds a diagram and its answer. `game` has the moves of the game's `line`. Consecutive rows can belong to one idea, so a repeat of the last diagram is
    /// skipped.
    pub fn add(&mut self, id: GameId, line: LineId, game: &Game, exercise: Exercise) -> Result<()> {
        let (game_moves, shown) = (game.moves(), exercise.diagram);
        let Some(state) = game_moves.state_at(shown) else { return Ok(()) };
        if self.latest.replace((id, line, state)) == Some((id, line, state)) {
            return Ok(());
        }
        self.count += 1;
        if self.count > MOST_DIAGRAMS {
            return Err(OutputError::TooManyDiagrams(MOST_DIAGRAMS).into());
        }
        let diagram =
            Diagram { planes: state.planes, last_move: game_moves.move_to(shown), bottom: state.turn };
        let _ = writeln!(
            self.diagrams,
            "<figure>{}<figcaption><b>{}.</b> {} to move</figcaption></figure>",
            diagram.svg(),
            self.count,
            state.turn.fold_wb("White", "Black")
        );
        let moves = match &game_moves.words[shown..exercise.end] {
            // A position from a test suite has no moves, but may name the best one.
            [] if shown == 0 => escaped(&shortened(game.tags.known("bm").unwrap_or(""), MAX_SOURCE_CHARS)),
            words => pgn::line_text(&state, words),
        };
        let place =
            if line == LineId::MAIN { format!("game {id}") } else { format!("game {id}, variation {line}") };
        let source = [game.caption(), game.occasion(), place].map(|part| shortened(&part, MAX_SOURCE_CHARS));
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

    pub fn finish(self, title: &str, task: Option<&str>, answers_heading: &str) -> String {
        let Sheet { diagrams, answers, .. } = self;
        let task = task.map(|task| format!("<p class=\"task\">{}</p>\n", escaped(task))).unwrap_or_default();
        let body = format!(
            "<h1>{}</h1>\n{task}<div class=\"cards sheet\">\n{diagrams}</div>\n\
             <div class=\"answers\">\n<h2>{answers_heading}</h2>\n<ol>\n{answers}</ol>\n</div>\n",
            escaped(title)
        );
        page(title, &body)
    }
}
