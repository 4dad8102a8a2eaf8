//! Games as PGN in export format.

use std::fmt::Write;

use shakmaty::{CastlingMode, Color};

use super::{date, start};
use crate::chess::{Clock, Eval, Game, Keyword, Score, Transition};

const LINE_WIDTH: usize = 80;
const ROSTER: [&str; 7] = ["Event", "Site", "Date", "Round", "White", "Black", "Result"];

/// A game with its tags, clocks and evaluations. The ply `marked` gets the comment `{ match }`.
pub fn game_text(game: &Game, marked: Option<usize>) -> String {
    let mut out = String::new();
    write_tags(game, &mut out);
    out.push('\n');
    let mut line_start = out.len();
    let mut tokens = tokens(game.score(), marked);
    tokens.push(game.header.outcome.name().to_owned());
    for token in tokens {
        if out.len() > line_start {
            let fits = out.len() - line_start + 1 + token.len() < LINE_WIDTH;
            out.push(if fits { ' ' } else { '\n' });
            line_start = if fits { line_start } else { out.len() };
        }
        out.push_str(&token);
    }
    out + "\n\n"
}

/// The bare moves on one line: `1. e4 c5 2. Nf3`.
pub fn moves_text(score: Score<'_>) -> String {
    tokens(Score { clocks: &[], evals: &[], ..score }, None).join(" ")
}

/// The seven tags of the roster come first, then the others as they came. Those that other programs
/// must understand to read the game get their standard spelling.
fn write_tags(game: &Game, out: &mut String) {
    let mut tags = game.tags.clone();
    tags.set("Result", game.header.outcome.name());
    let written_date = game.tags.known("Date").unwrap_or("");
    if !date::is_standard(written_date) {
        let (date, doubt) = date::read(written_date);
        tags.set("Date", &date.to_string());
        if doubt.is_some() && tags.get("OriginalDate").is_none() {
            tags.set("OriginalDate", written_date);
        }
    }
    let start = game.score().start;
    // A corpus of the first release knows Chess960 only by the tag.
    let is_chess960 = game.castling_mode.is_chess960()
        || start.needs_chess960()
        || start::castling_mode(&tags) == Ok(CastlingMode::Chess960);
    if game.start.is_some() || is_chess960 || tags.known("FEN").is_some() {
        tags.set("SetUp", "1");
        tags.set("FEN", &start.fen());
    } else if tags.get("SetUp") == Some("1") {
        tags.set("SetUp", "0");
    }
    let is_usual = |variant: &str| matches!(&*variant.to_lowercase(), "standard" | "from position");
    if is_chess960 {
        tags.set("Variant", "Chess960");
    } else if tags.get("Variant").is_some_and(|variant| !is_usual(variant)) {
        tags.set("Variant", "Standard");
    }
    let roster = ROSTER.map(|name| (name, tags.known(name).unwrap_or("?")));
    for (name, value) in roster.into_iter().chain(tags.iter().filter(|(name, _)| !ROSTER.contains(name))) {
        let _ = write!(out, "[{name} \"");
        for letter in value.chars() {
            if matches!(letter, '"' | '\\') {
                out.push('\\');
            }
            out.push(if letter.is_control() { ' ' } else { letter });
        }
        out.push_str("\"]\n");
    }
}

fn tokens(score: Score<'_>, marked: Option<usize>) -> Vec<String> {
    let mut tokens = Vec::with_capacity(score.words.len() + 2);
    // Black's move gets its number only at the start and after a comment.
    let mut interrupted = true;
    for Transition { number, before, ply } in score.transitions() {
        if let Some(before) = before {
            let san = before.san(ply.last_move);
            tokens.push(match before.turn {
                Color::White => format!("{}. {san}", before.move_number),
                Color::Black if interrupted => format!("{}... {san}", before.move_number),
                Color::Black => san,
            });
            interrupted = false;
        }
        let mark = (marked == Some(number)).then(|| "match".to_owned());
        let notes = [eval_command(score.eval_at(number)), clock_command(score.clock_at(number)), mark];
        let notes: Vec<String> = notes.into_iter().flatten().collect();
        if !notes.is_empty() {
            tokens.push(format!("{{ {} }}", notes.join(" ")));
            interrupted = true;
        }
    }
    tokens
}

fn eval_command(eval: Eval) -> Option<String> {
    let pawns = eval.centipawns().map(|centipawns| format!("[%eval {:.2}]", f64::from(centipawns) / 100.0));
    pawns.or_else(|| eval.mate().map(|moves| format!("[%eval #{moves}]")))
}

fn clock_command(clock: Clock) -> Option<String> {
    let (seconds, millis) = (clock.millis()? / 1000, clock.millis()? % 1000);
    let fraction = format!(".{millis:03}");
    let fraction = fraction.trim_end_matches('0').trim_end_matches('.');
    Some(format!("[%clk {}:{:02}:{:02}{fraction}]", seconds / 3600, seconds / 60 % 60, seconds % 60))
}
