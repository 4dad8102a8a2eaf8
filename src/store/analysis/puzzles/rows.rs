//! This module turns puzzles into the rows of a table.

use arrow::array::RecordBatch;
use plyscan_engine::pgn;
use shakmaty::Color;

use super::PuzzleOptions;
use crate::Result;
use crate::columns::TableBuilder;
use crate::scan::{Puzzle, PuzzleSet, ResultSet};

/// Returns a row for each puzzle.
pub fn puzzle_table(puzzles: &[Puzzle]) -> Result<RecordBatch> {
    let mut table = TableBuilder::new(puzzles);
    table.count("game_id", |puzzle| puzzle.id.0 as i64);
    table.integer("ply", |puzzle| Some(puzzle.ply as i32));
    table.text("fen", |puzzle| Some(puzzle.game.moves().start.fen()));
    table.text("solution", |puzzle| Some(pgn::moves_text(puzzle.game.moves())));
    table.text("moves", |Puzzle { game, .. }| {
        let each = game.words.iter().filter_map(|word| Some(word.parts()?.uci(game.castling_mode)));
        Some(each.collect::<Vec<_>>().join(" "))
    });
    table.text("themes", |puzzle| Some(puzzle.themes.join(" ")));
    table.integer("eval_cp", |puzzle| puzzle.eval.centipawns());
    table.integer("eval_mate", |puzzle| puzzle.eval.mate());
    table.text("played", |puzzle| Some(puzzle.game.moves().start.san(puzzle.played?)));
    table.text("white", |puzzle| puzzle.game.player(Color::White));
    table.text("black", |puzzle| puzzle.game.player(Color::Black));
    table.finish()
}

/// Returns the puzzles that these options have found, as rows that can also be written as PGN, EPD or a worksheet.
pub fn puzzle_rows(puzzles: Vec<Puzzle>, options: &PuzzleOptions) -> Result<ResultSet> {
    let mut rows = ResultSet::from(puzzle_table(&puzzles)?);
    let of_player = options.player.as_ref().map(|name| format!("{name}: missed wins"));
    let title = of_player.or_else(|| options.query.title()).unwrap_or_else(|| "Puzzles".to_owned());
    rows.puzzles = Some(PuzzleSet { title, puzzles }.into());
    Ok(rows)
}
