//! This module tells the user how the columns of a table of games were interpreted.
//!
//! Columns are recognised by their names, so one with an unusual name only becomes a tag. The summary shows this, and
//! suggests `--column` if the first games lack players, results or moves.

use plyscan_engine::chess::{Game, Outcome};
use plyscan_engine::pgn;
use plyscan_engine::pgn::Entry;

use super::heading::Heading;
use crate::table::Cells;

pub struct ColumnSummary {
    /// The meaning of each column, such as `white_id → White, winner → Result; only tags: rated, turns`.
    pub mapping: String,
    /// Warnings about what the games lack, though a column that was not understood may have it.
    pub doubts: Vec<String>,
}

impl ColumnSummary {
    /// `first_row` and `entries` come from the first batch of the table.
    pub fn new(heading: &Heading, first_row: &Cells, entries: &[Entry]) -> ColumnSummary {
        let name = |column: usize| heading.names()[column].replace(char::is_control, " ");
        let meanings = heading.meanings(first_row);
        let meanings: Vec<_> =
            meanings.iter().map(|&(column, part)| format!("{} → {part}", name(column))).collect();
        let others = heading.other_columns().map(name).collect::<Vec<_>>().join(", ");
        let mut summary = ColumnSummary { mapping: meanings.join(", "), doubts: Vec::new() };
        if others.is_empty() {
            return summary;
        }
        summary.mapping += &format!("; only tags: {others}");

        let games: Vec<&Game> = entries
            .iter()
            .filter_map(|entry| if let Entry::Accepted { game, .. } = entry { Some(game) } else { None })
            .collect();
        let all = |holds: &dyn Fn(&Game) -> bool| !games.is_empty() && games.iter().all(|game| holds(game));
        // Positions and puzzles have no players and no result.
        let holds_games = !all(&|game| game.start.is_some());
        let is_lacking = |tag: &&str| {
            let has_result = |game: &Game| *tag == "Result" && game.header.outcome != Outcome::Unknown;
            holds_games && all(&|game| game.tags.known(tag).is_none() && !has_result(game))
        };
        let lacking: Vec<&str> = ["White", "Black", "Result"].into_iter().filter(is_lacking).collect();
        if !lacking.is_empty() {
            let options: Vec<_> =
                lacking.iter().map(|tag| format!("--column {}=NAME", tag.to_lowercase())).collect();
            summary.doubts.push(format!(
                "no column is known to give {}; if the table has one, name it with {}",
                lacking.join(" or "),
                options.join(" ")
            ));
        }
        let holds_moves = |&column: &usize| {
            let text = super::move_list::as_movetext(first_row.text(column));
            text.split_whitespace().nth(1).is_some()
                && text.split_whitespace().take(4).all(pgn::is_movetext_word)
        };
        if all(&|game| game.words.is_empty())
            && let Some(column) = heading.other_columns().find(holds_moves).map(name)
        {
            summary.doubts.push(format!(
                "the games have no moves; if the column {column} holds them, say so with --column moves={column}"
            ));
        }
        summary
    }
}
