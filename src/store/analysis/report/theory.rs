//! This module adds the sections of a report that show where its games leave known theory.
//!
//! Theory here means the earlier games of the same corpus. A game leaves it with its novelty, which is the first move
//! that no earlier game had played in that position. Only the latest games of the report are examined.

use foldhash::HashMap;
use plyscan_engine::chess::{Date, HeaderField, Keyword, Transition};
use plyscan_engine::pgn;
use shakmaty::Color;

use super::notable::DatedGame;
use super::subject::Subject;
use super::{CellStyle, Dossier};
use crate::Result;
use crate::analysis::novelty::Novelties;
use crate::columns::TableBuilder;
use crate::scan::{Scan, Selection};

/// Novelties are searched for in at most this many of the latest games.
const MAX_LATEST_GAMES: usize = 1000;
/// The largest number of rows in the table of the latest novelties.
const MAX_NOVELTY_ROWS: usize = 8;

/// A game, and the move with which it left all earlier games.
pub struct Novelty {
    game: DatedGame,
    played: Transition,
}

impl Novelty {
    /// Returns whether the report's side made the new move.
    fn is_own(&self) -> bool {
        self.played.ply.state.turn.is_white() != self.game.as_white
    }
}

fn median_move(novelties: &[&Novelty]) -> Option<i32> {
    let mut numbers: Vec<u32> =
        novelties.iter().filter_map(|novelty| Some(novelty.played.before?.move_number)).collect();
    numbers.sort_unstable();
    numbers.get(numbers.len() / 2).map(|&number| number as i32)
}

/// Returns the [`MAX_LATEST_GAMES`] greatest values of both lists, in no order.
fn greatest<T: Ord>(mut values: Vec<T>, more: Vec<T>) -> Vec<T> {
    values.extend(more);
    if values.len() > MAX_LATEST_GAMES {
        values.select_nth_unstable_by(MAX_LATEST_GAMES, |a, b| b.cmp(a));
        values.truncate(MAX_LATEST_GAMES);
    }
    values
}

/// Returns the latest games of the subject, with the latest first. Times and rounds are slow to read, so the dates first
/// rule out most games.
fn latest_games(subject: &Subject<'_>) -> Result<Vec<DatedGame>> {
    let dates = |Selection { morsel, games, .. }: &Selection| -> Result<Vec<Date>> {
        let values = morsel.values(HeaderField::Date)?;
        Ok(games.iter().map(|index| Date(values(index).unwrap_or(0) as u32)).collect())
    };
    let first_date =
        subject.fold(|selection, _| dates(selection), greatest)?.into_iter().min().unwrap_or_default();
    let recent_games = |selection: &Selection, side: Color| {
        let dated = selection.games.iter().zip(dates(selection)?);
        let indices: Vec<usize> =
            dated.filter(|&(_, date)| date >= first_date).map(|(index, _)| index).collect();
        let orders = selection.morsel.play_orders(&indices)?;
        Ok(orders.into_iter().map(|order| DatedGame { order, as_white: side.is_white() }).collect())
    };
    let mut latest = subject.fold(recent_games, greatest)?;
    latest.sort_unstable_by(|a, b| b.cmp(a));
    Ok(latest)
}

/// Returns the novelties of the latest games of the subject, with the latest first.
pub fn latest_novelties(subject: &Subject<'_>) -> Result<Vec<Novelty>> {
    let latest = latest_games(subject)?;
    let mut ids: Vec<_> = latest.iter().map(|game| game.order.id).collect();
    ids.sort_unstable();
    let mut new_moves = HashMap::default();
    for of_morsel in Novelties::find(&Scan::from_ids(subject.corpus, ids)?)? {
        new_moves.extend(of_morsel.moves()?);
    }
    let novelty = |game: DatedGame| Some(Novelty { game, played: *new_moves.get(&game.order.id)? });
    Ok(latest.into_iter().filter_map(novelty).collect())
}

impl Dossier {
    /// Adds the section that says when the games leave theory.
    pub(super) fn add_theory(&mut self, subject: &Subject<'_>, novelties: &[Novelty]) -> Result<()> {
        let of_side = |&side: &Color| {
            (side, novelties.iter().filter(|novelty| novelty.game.as_white == side.is_white()).collect())
        };
        let mut rows: Vec<(Color, Vec<&Novelty>)> = subject.sides().iter().map(of_side).collect();
        rows.retain(|(_, novelties)| !novelties.is_empty());
        let mut table = TableBuilder::new(&rows);
        table.text("side", |(side, _)| Some(side.name()));
        table.count("games", |(_, all)| all.len() as i64);
        table.integer("median_move", |(_, all)| median_move(all));
        table.fraction("leaves_first", |(_, all)| {
            Some(100.0 * all.iter().filter(|novelty| novelty.is_own()).count() as f64 / all.len() as f64)
        });
        let note = "The first move that left all earlier games of this corpus and did not transpose back, in those of the latest 1,000 games that have one; \
            and the percentage of games in which this side made it.";
        self.add("theory", "Leaving known games", note, table.finish()?);
        let median = median_move(&novelties.iter().collect::<Vec<_>>());
        self.summary.extend(
            median.map(|number| format!("Half of the games with a new move have it by move {number}")),
        );
        Ok(())
    }

    /// Adds the section that lists the first few of these novelties.
    pub(super) fn add_new_moves(&mut self, subject: &Subject<'_>, novelties: &[Novelty]) -> Result<()> {
        let shown: Vec<&Novelty> = novelties
            .iter()
            .filter(|novelty| novelty.is_own() || subject.player.is_none())
            .take(MAX_NOVELTY_ROWS)
            .collect();
        let ids: Vec<_> = shown.iter().map(|novelty| novelty.game.order.id).collect();
        let games = subject.corpus.read_games(&ids)?;
        let rows: Vec<_> = shown.into_iter().zip(games).collect();
        let mut table = TableBuilder::new(&rows);
        table.count("game_id", |(novelty, _)| novelty.game.order.id.0 as i64);
        table.text("date", |(novelty, _)| novelty.game.order.date.known_parts());
        table.text("game", |(_, game)| Some(game.caption()));
        table.text("line", |(novelty, game)| {
            Some(pgn::line_text(game.moves().start, &game.words[..novelty.played.number]))
        });
        table.integer("ply", |(novelty, _)| Some(novelty.played.number as i32));
        let note = "The last move of each line was new.";
        self.add("novelties", "The latest new moves", note, table.finish()?)
            .show(&["game_id", "game", "line"], CellStyle::GameLink)
            .show(&["date"], CellStyle::OneLine)
            .show(&["ply"], CellStyle::Detail);
        Ok(())
    }
}
