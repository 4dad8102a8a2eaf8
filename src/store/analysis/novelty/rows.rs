//! This module makes the table of a line's novelties, with what the other games of the line have played in their place.

use arrow::array::RecordBatch;
use plyscan_engine::chess::{GameId, Keyword, MoveWord, PlayOrder, Sidecars, State};
use plyscan_engine::language::Expr;
use plyscan_engine::pgn;
use rayon::prelude::*;

use super::counts::MoveCounts;
use crate::Result;
use crate::background::check_cancelled;
use crate::columns::TableBuilder;
use crate::corpus::{Corpus, Morsel};
use crate::scan::Scan;

/// A novelty in a line.
pub struct ListedNovelty {
    pub order: PlayOrder,
    /// The ply at which the game first has the line's position.
    pub first_ply: usize,
    /// The ply that the new move leads to.
    pub ply: usize,
}

struct Row {
    order: PlayOrder,
    ply: usize,
    before: State,
    word: MoveWord,
    /// The new move with its number.
    novelty: String,
    /// The moves from the line's position through the novelty.
    line: String,
    game: String,
    san: String,
    fen: String,
    /// The number of games of the line that have the new move.
    games: i64,
    /// The score of the mover in those games.
    score: Option<f64>,
    /// The other move that has most often been played in its place.
    main_move: Option<String>,
}

/// Returns the table of some novelties that were played after the position `line`, the latest first.
pub fn table(corpus: &Corpus, mut novelties: Vec<ListedNovelty>, line: &State) -> Result<RecordBatch> {
    novelties.par_sort_unstable_by_key(|novelty| novelty.order.id);
    let mut rows = read_rows(corpus, &novelties)?;
    add_other_games(corpus, &mut rows, line)?;
    let mut latest_first: Vec<&Row> = rows.iter().collect();
    latest_first.par_sort_unstable_by(|a, b| b.order.cmp(&a.order));

    let mut table = TableBuilder::new(&latest_first);
    table.text("date", |row| row.order.date.known_parts());
    table.text("novelty", |row| Some(&row.novelty));
    table.text("line", |row| Some(&row.line));
    table.text("main_move", |row| row.main_move.as_ref());
    table.count("games", |row| row.games);
    table.fraction("score", |row| row.score);
    table.text("game", |row| Some(&row.game));
    table.count("game_id", |row| row.order.id.0 as i64);
    table.integer("ply", |row| Some(row.ply as i32));
    table.integer("move_number", |row| Some(row.before.move_number as i32));
    table.text("mover", |row| Some(row.word.color().name()));
    table.text("san", |row| Some(&row.san));
    table.text("fen", |row| Some(&row.fen));
    table.finish()
}

/// Makes the rows from the games of the novelties alone. The ids of those must be ascending.
fn read_rows(corpus: &Corpus, novelties: &[ListedNovelty]) -> Result<Vec<Row>> {
    let ids: Vec<GameId> = novelties.iter().map(|novelty| novelty.order.id).collect();
    let (mut by_morsel, mut rest) = (Vec::new(), novelties);
    for selection in corpus.by_morsel(&ids) {
        let (morsel, indices) = selection?;
        let (of_morsel, later) = rest.split_at(indices.len());
        by_morsel.push((morsel, indices, of_morsel));
        rest = later;
    }
    let rows = by_morsel.par_iter().map(|(morsel, indices, novelties)| rows_of(morsel, indices, novelties));
    Ok(rows.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
}

fn rows_of(morsel: &Morsel, indices: &[usize], novelties: &[ListedNovelty]) -> Result<Vec<Row>> {
    check_cancelled()?;
    let (morsel_moves, mut rows) = (morsel.moves(Sidecars::NONE)?, Vec::with_capacity(indices.len()));
    for ((&index, novelty), game) in indices.iter().zip(novelties).zip(morsel.captions(indices)?) {
        let (moves, &ListedNovelty { order, first_ply, ply }) = (morsel_moves.get(index)?, novelty);
        let (Some(first), Some(before)) = (moves.state_at(first_ply), moves.state_at(ply - 1)) else {
            continue;
        };
        let word = moves.move_to(ply);
        rows.push(Row {
            order,
            ply,
            before,
            word,
            novelty: pgn::line_text(&before, &[word]),
            line: pgn::line_text(&first, &moves.words[first_ply..ply]),
            game,
            san: before.san(word),
            fen: before.after(word).fen(),
            games: 0,
            score: None,
            main_move: None,
        });
    }
    Ok(rows)
}

/// Counts, in one pass, the moves that the games of the line have made where the novelties were played.
fn add_other_games(corpus: &Corpus, rows: &mut [Row], line: &State) -> Result<()> {
    let games_of_line = Scan::new(corpus, Expr::position(line).ever());
    let counts = MoveCounts::read(&games_of_line, rows.iter().map(|row| &row.before))?;
    rows.par_iter_mut().for_each(|row| {
        if let Some((_, totals)) = counts.moves_from(&row.before).find(|(word, _)| *word == row.word) {
            row.games = totals.games();
            row.score = totals.score(row.word.color());
        }
        let main_move = counts.moves_from(&row.before).find(|(word, _)| *word != row.word && !word.is_null());
        row.main_move = main_move.map(|(word, _)| row.before.san(word));
    });
    Ok(())
}
