//! This module converts the ways in which tables state the result of a game to the text of a `Result` tag.
//!
//! A table may give points, words, the winner or each side's score. The functions return `None` for a cell that does
//! not settle the result.

use plyscan_engine::chess::Tags;
use plyscan_engine::pgn::letters_and_digits;
use shakmaty::Color;

const DRAW: &str = "1/2-1/2";
const DOUBLE_FORFEIT: &str = "0-0";

/// The starts of the words for a draw, and for the ways in which a game is drawn.
const DRAWS: [&str; 13] = [
    "draw",
    "tie",
    "remis",
    "agree",
    "stalemate",
    "repetition",
    "threefold",
    "fivefold",
    "insufficient",
    "timevsinsufficient",
    "50move",
    "fifty",
    "seventyfive",
];

pub fn win_for(color: Color) -> &'static str {
    color.fold_wb("1-0", "0-1")
}

fn is_draw(letters: &str) -> bool {
    DRAWS.iter().any(|word| letters.starts_with(word))
}

pub fn points(cell: &str) -> Option<f64> {
    if cell == "½" {
        Some(0.5)
    } else if cell.ends_with(['.', ',']) {
        // A file that is cut off may end in the `0.` of `0.5`.
        None
    } else {
        cell.replace(',', ".").parse().ok().filter(|number: &f64| number.is_finite())
    }
}

/// The points that one side gets for a win, a draw and a loss.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scale {
    pub win: f64,
    pub draw: f64,
    pub loss: f64,
}

impl Scale {
    const USUAL: Scale = Scale { win: 1.0, draw: 0.5, loss: 0.0 };
    const SIGN: Scale = Scale { win: 1.0, draw: 0.0, loss: -1.0 };
    const TWO_POINTS: Scale = Scale { win: 2.0, draw: 1.0, loss: 0.0 };
    const THREE_POINTS: Scale = Scale { win: 3.0, draw: 1.0, loss: 0.0 };

    /// Returns the first of the known scales that has all the numbers.
    pub fn fitting(numbers: &[f64]) -> Option<Scale> {
        let fits =
            |scale: &Scale| numbers.iter().all(|number| [scale.win, scale.draw, scale.loss].contains(number));
        [Scale::USUAL, Scale::SIGN, Scale::TWO_POINTS, Scale::THREE_POINTS].into_iter().find(fits)
    }

    /// Returns the result of a game in which `color` has scored `points`.
    pub fn result(self, points: f64, color: Color) -> Option<&'static str> {
        if points == self.win {
            Some(win_for(color))
        } else if points == self.loss {
            Some(win_for(!color))
        } else {
            (points == self.draw).then_some(DRAW)
        }
    }
}

/// Reads what a column of results may have in place of PGN's spellings.
pub fn from_result_cell(cell: &str, scale: Option<Scale>) -> Option<&'static str> {
    match (scale, points(cell)) {
        (Some(scale), Some(points)) => scale.result(points, Color::White),
        // Excel takes `1-0` for January 2000.
        _ if cell == "Jan-00" => Some(win_for(Color::White)),
        _ if cell.starts_with(char::is_alphabetic) => from_words(&letters_and_digits(cell)),
        _ => None,
    }
}

/// Reads `white`, `Black wins`, `draw` and their like.
fn from_words(letters: &str) -> Option<&'static str> {
    let names = |side: &&str| {
        letters.strip_prefix(side).is_some_and(|rest| matches!(rest, "" | "win" | "wins" | "won"))
    };
    match ["white", "black"].iter().position(names) {
        Some(side) => Some(win_for(Color::from_white(side == 0))),
        None => is_draw(letters).then_some(DRAW),
    }
}

/// Reads a cell that gives the winner by colour or by name. `tags` has the names of the players.
pub fn from_winner(winner: &str, tags: &Tags) -> Option<&'static str> {
    let is_player = |color: &Color| {
        tags.known(color.fold_wb("White", "Black")).is_some_and(|player| player.eq_ignore_ascii_case(winner))
    };
    if let Some(color) = Color::ALL.into_iter().find(is_player) {
        return Some(win_for(color));
    }
    match &*letters_and_digits(winner) {
        "w" => Some(win_for(Color::White)),
        "b" => Some(win_for(Color::Black)),
        "d" | "none" | "nobody" => Some(DRAW),
        letters => from_words(letters),
    }
}

/// Returns a draw if `ending` shows that a game without a winner was drawn.
pub fn without_winner(ending: &str) -> Option<&'static str> {
    let letters = letters_and_digits(ending);
    // A player whose opponent cannot mate draws when the flag falls.
    (is_draw(&letters) || matches!(&*letters, "outoftime" | "timeout")).then_some(DRAW)
}

/// Compares the points or the words of both sides. A win may count up to 3 points.
pub fn from_scores(white: &str, black: &str, scale: Option<Scale>) -> Option<&'static str> {
    if let (Some(white), Some(black)) = (points(white), points(black)) {
        let (lower, higher) = (white.min(black), white.max(black));
        return if white == 0.0 && black == 0.0 {
            Some(if scale == Some(Scale::SIGN) { DRAW } else { DOUBLE_FORFEIT })
        } else if white == black {
            (0.5..=2.0).contains(&white).then_some(DRAW)
        } else {
            let is_win = (1.0..=3.0).contains(&higher) && [-1.0, 0.0, 1.0].contains(&lower);
            is_win.then_some(win_for(Color::from_white(white > black)))
        };
    }
    match (from_score(white, Color::White, scale), from_score(black, Color::Black, scale)) {
        (Some("0-1"), Some("1-0")) => Some(DOUBLE_FORFEIT),
        (Some(by_white), Some(by_black)) => (by_white == by_black).then_some(by_white),
        (by_white, by_black) => by_white.or(by_black),
    }
}

/// Reads one side's points, or Chess.com's word for its result.
pub fn from_score(cell: &str, color: Color, scale: Option<Scale>) -> Option<&'static str> {
    if let Some(points) = points(cell) {
        return scale?.result(points, color);
    }
    match &*letters_and_digits(cell) {
        "win" | "won" => Some(win_for(color)),
        "loss" | "lose" | "lost" | "checkmated" | "resigned" | "timeout" | "abandoned" => {
            Some(win_for(!color))
        }
        letters => is_draw(letters).then_some(DRAW),
    }
}
