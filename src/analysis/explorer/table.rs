//! The explorer's rows.

use arrow::array::RecordBatch;
use shakmaty::{CastlingMode, Color};

use super::tree::ExploredLine;
use crate::Result;
use crate::chess::{MoveWord, Outcome, State};
use crate::columns::TableOf;
use crate::pgn;

/// The columns that are there only if they are asked for.
pub struct OptionalColumns {
    pub lines: bool,
    pub names: bool,
}

struct Explored<'a> {
    branch: &'a ExploredLine,
    before: State,
    word: MoveWord,
}

impl<'a> Explored<'a> {
    fn of(root: &State, branch: &'a ExploredLine) -> Option<Self> {
        let (&word, earlier) = branch.line.split_last()?;
        Some(Self { branch, before: earlier.iter().copied().fold(*root, State::after), word })
    }
}

pub fn batch(state: &State, branches: &[ExploredLine], extras: OptionalColumns) -> Result<RecordBatch> {
    let rows: Vec<Explored<'_>> = branches.iter().filter_map(|branch| Explored::of(state, branch)).collect();
    let castling_mode = CastlingMode::from_chess960(state.needs_chess960());
    let totals = |row: &Explored<'_>| row.branch.record.totals;
    let mover = |row: &Explored<'_>| -> Color { row.before.turn };

    let mut table = TableOf::new(&rows);
    if extras.lines {
        table.text("line", |row| Some(pgn::line_text(state, &row.branch.line)));
        table.integer("depth", |row| Some(row.branch.line.len() as i32));
    }
    table.text("san", |row| Some(row.before.san(row.word)));
    table.text("uci", |row| Some(row.word.parts()?.uci(castling_mode)));
    table.count("games", |row| totals(row).games());
    table.count("white_wins", |row| totals(row).of(Outcome::WhiteWins));
    table.count("draws", |row| totals(row).of(Outcome::Draw));
    table.count("black_wins", |row| totals(row).of(Outcome::BlackWins));
    table.fraction("white_score", |row| totals(row).white_score());
    table.integer("mean_elo", |row| totals(row).mean_rating());
    table.integer("mover_elo", |row| totals(row).mean_rating_of(mover(row)));
    table.integer("performance", |row| totals(row).performance(mover(row)));
    table.text("last_played", |row| row.branch.record.highlights.last_played.known_parts());
    table.count("top_game", |row| row.branch.record.highlights.top_game().unwrap_or(0) as i64);
    if extras.names {
        table.text("opening", |row| row.branch.opening.clone());
    }
    table.finish()
}
