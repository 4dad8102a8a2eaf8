//! This module ranks the opening lines that an opponent is likely to enter, and does worst in.
//!
//! `games` weighs the opponent's games, `lines` follows them from the start, `evidence` tests each line against chance, and
//! `ranking` chooses those to list. `docs/preparation.md` states the rules for users.

mod evidence;
mod games;
mod lines;
mod ranking;
#[cfg(test)]
mod tests;

use std::collections::hash_map::Entry;
use std::num::NonZeroUsize;

use arrow::array::RecordBatch;
use foldhash::HashMap;
use plyscan_engine::chess::{Game, GameId, Keyword, MoveWord, State};
use plyscan_engine::error::Invalid;
use plyscan_engine::language::{Expr, Query};
use plyscan_engine::pgn::{self, MoveTree, TreeMoveId};
use shakmaty::Color;

use self::games::OpponentGame;
use self::lines::{LineFinder, least_games};
use self::ranking::{Figures, RankedLine, ranked};
use super::players;
use super::repertoire::Repertoire;
use super::report::{CellStyle, Dossier, Picture};
use crate::Result;
use crate::columns::TableBuilder;
use crate::corpus::Corpus;
use crate::openings::Openings;
use crate::scan::Scan;
use crate::wording::counted;

const DEFAULT_TOP: usize = 10;
/// The page has a diagram for this many lines.
const DRAWN_LINES: usize = 4;

/// Whom to [prepare](Corpus::prepare) against. Start from [`Default`], and set `against` and `side`.
#[derive(Clone, Debug, Default, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
#[warn(missing_docs)]
pub struct PrepareOptions {
    /// The opponent's name. It is an error if the name fits several people.
    pub against: String,
    /// Your own colour, `white` or `black`.
    pub side: String,
    /// Only the opponent's games that match this query. It is deserialised from the text of `where`.
    #[serde(rename = "where", deserialize_with = "crate::deserialize::query")]
    pub filter: Option<Query>,
    /// The number of lines to list, by default 10.
    pub top: Option<NonZeroUsize>,
}

/// The lines to aim at against an opponent. [`Corpus::prepare`] has an example.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[warn(missing_docs)]
pub struct Preparation {
    /// A row for each line. The columns are `line`, `opening`, `games`, `likelihood`, `score`, `expected`, `shortfall`,
    /// `blitz`, `evidence`, `chance`, `last_played`, and the `model_game` with its `game_id` and `ply`.
    pub rows: RecordBatch,
    /// The same lines as a report, with a summary and diagrams.
    pub report: Dossier,
    /// The lines as one game with variations and their figures, followed by the model games.
    pub pgn: String,
}

#[derive(Debug, thiserror::Error)]
enum PrepareError {
    #[error("your side is white or black, and not {0:?}")]
    NoSide(String),
    #[error("the repertoire is for the other side")]
    OtherSide,
    #[error("there is nothing to prepare from: {0}")]
    NoGames(String),
}

impl Invalid for PrepareError {}

/// A line with all that is shown of it.
struct Row {
    ranked: RankedLine,
    figures: Figures,
    model_id: GameId,
    model_ply: usize,
    model: Game,
}

impl Corpus {
    /// Ranks the lines in which an opponent scores less than the ratings predict. With a repertoire, your own moves are
    /// those of its book.
    ///
    /// ```
    /// # use plyscan_store as plyscan;
    /// # let game = |moves| format!("[Black \"Rival\"]\n\n{moves}\n\n").repeat(20);
    /// # let (_folder, corpus) = plyscan::testing::compile_text(&(game("1. e4 c5 1-0") + &game("1. d4 d5 0-1")), &Default::default());
    /// let mut options = plyscan::PrepareOptions::default();
    /// (options.against, options.side) = ("Rival".to_owned(), "white".to_owned());
    /// assert!(corpus.prepare(&options, None)?.pgn.contains("1. e4"));
    /// # Ok::<(), plyscan::Error>(())
    /// ```
    pub fn prepare(&self, options: &PrepareOptions, repertoire: Option<&Repertoire>) -> Result<Preparation> {
        let side =
            Color::from_name(&options.side).ok_or_else(|| PrepareError::NoSide(options.side.clone()))?;
        if repertoire.is_some_and(|repertoire| repertoire.side() != side) {
            return Err(PrepareError::OtherSide.into());
        }
        let (opponent, filter) =
            (players::require(self, &options.against)?, options.filter.clone().unwrap_or_default());
        let scan =
            Scan::new(self, Expr::and([players::plays(&opponent.query, !side), filter.to_game_expr()]));
        let games = games::read(&scan, !side)?;
        if games.is_empty() {
            let among = if options.filter.is_some() { " among those that match the filter" } else { "" };
            let none = format!("{} has no finished game with {}{among}", opponent.name, (!side).name());
            return Err(PrepareError::NoGames(self.why_empty(&filter)?.unwrap_or(none)).into());
        }
        let lines = LineFinder::new(&games, side, repertoire).lines();
        let (has_lines, evidence) = (!lines.is_empty(), evidence::weigh(&lines, &games)?);
        let row = |ranked: RankedLine| {
            let (figures, (model_id, model_ply)) =
                (Figures::of(ranked.line.games(&games)), ranked.model_game(&games));
            Ok(Row { ranked, figures, model_id, model_ply, model: self.read_game(model_id)? })
        };
        let listed = ranked(lines, evidence, &games, options.top.map_or(DEFAULT_TOP, usize::from));
        let rows = listed.into_iter().map(row).collect::<Result<Vec<Row>>>()?;

        let mut report =
            Dossier::new(format!("With {} against {}", side.fold_wb("White", "Black"), opponent.name));
        report.player = Some(opponent.query.text().to_owned());
        report.summary = summary(&games, !side);
        report.summary.extend(players::name_warning(self, &opponent.query)?);
        report.add_filter(self, options.filter.as_ref())?;
        report.summary.extend(repertoire.map(|_| "Your own moves are those of your repertoire".to_owned()));
        report.summary.push(if has_lines {
            finding(&rows)
        } else {
            format!("No line has the {} games that it needs", least_games(&games))
        });
        let table = table(&rows)?;
        add_section(&mut report, &rows, table.clone(), side);
        Ok(Preparation { rows: table, pgn: as_pgn(&report, &rows)?, report })
    }
}

fn summary(games: &[OpponentGame], opponent_side: Color) -> Vec<String> {
    let Figures { score, expected, blitz, latest, .. } = Figures::of(games.iter());
    let until = latest.known_parts().map(|date| format!(", until {date}")).unwrap_or_default();
    let side = opponent_side.fold_wb("White", "Black");
    let count = |test: fn(&&OpponentGame) -> bool| counted(games.iter().filter(test).count() as u64, "game");
    let mut lines = vec![
        format!("The opponent has {} with {side}{until}; newer games weigh more", count(|_| true)),
        format!("The opponent scores {score:.1}% in them, where {expected:.1}% is expected"),
        format!("{blitz:.0}% of their weight is blitz or faster, from {}", count(|game| game.is_blitz)),
    ];
    if games.iter().any(|game| !game.is_rated) {
        lines.push(format!(
            "A rating is missing in {}, so the opponent's mean score in those stands in for the prediction",
            count(|game| !game.is_rated)
        ));
    }
    lines
}

fn finding(rows: &[Row]) -> String {
    match rows.iter().filter(|row| row.ranked.evidence.is_significant()).count() {
        _ if rows.is_empty() => "In no line does the opponent score less than expected".to_owned(),
        0 => "No line is a proven weakness: chance can explain the results of each of these".to_owned(),
        1 => "The first line is a weakness that chance does not explain".to_owned(),
        weaknesses => format!("The first {weaknesses} lines are weaknesses that chance does not explain"),
    }
}

impl Row {
    fn line_text(&self) -> String {
        pgn::line_text(&State::INITIAL, &self.ranked.line.words)
    }

    fn evidence(&self) -> &'static str {
        if self.ranked.evidence.is_significant() { "weakness" } else { "may be chance" }
    }

    fn comment(&self, rank: usize) -> String {
        let Figures { games, score, expected, blitz, .. } = self.figures;
        format!(
            "Line {rank} ({}): likelihood {:.0}%; in {}, {blitz:.0}% blitz, the opponent scores {score:.1}% where \
             {expected:.1}% is expected; see {}",
            self.evidence(),
            100.0 * self.ranked.line.likelihood,
            counted(games as u64, "game"),
            self.model.caption()
        )
    }
}

fn table(rows: &[Row]) -> Result<RecordBatch> {
    let opening = |row: &Row| Openings::built_in().name_line(&State::INITIAL, &row.ranked.line.words);
    let mut table = TableBuilder::new(rows);
    table.text("line", |row| Some(row.line_text()));
    table.text("opening", |row| Some(opening(row)?.name.to_string()));
    table.count("games", |row| row.figures.games as i64);
    table.fraction("likelihood", |row| Some(100.0 * row.ranked.line.likelihood));
    table.fraction("score", |row| Some(row.figures.score));
    table.fraction("expected", |row| Some(row.figures.expected));
    table.fraction("shortfall", |row| Some(100.0 * row.ranked.shortfall));
    table.fraction("blitz", |row| Some(row.figures.blitz));
    table.text("evidence", |row| Some(row.evidence()));
    table.fraction("chance", |row| Some(100.0 * row.ranked.evidence.chance));
    table.text("last_played", |row| row.figures.latest.known_parts());
    table.count("game_id", |row| row.model_id.0 as i64);
    table.integer("ply", |row| Some(row.model_ply as i32));
    table.text("model_game", |row| Some(row.model.caption()));
    table.finish()
}

fn add_section(report: &mut Dossier, rows: &[Row], table: RecordBatch, side: Color) {
    if rows.is_empty() {
        return;
    }
    let note = "All figures are in percent, and the scores are the opponent's. The likelihood is that of the opponent's \
        moves, if you make yours. The shortfall is the expected score less the real one, shrunk where games are few.";
    let picture = |row: &Row| Picture {
        caption: row.line_text(),
        board: row.ranked.line.state.planes,
        bottom: side,
        last_move: row.ranked.line.words.last().copied().unwrap_or(MoveWord::NONE),
        arrows: Vec::new(),
    };
    let shown = [
        "line",
        "opening",
        "games",
        "likelihood",
        "score",
        "expected",
        "shortfall",
        "blitz",
        "evidence",
        "model_game",
    ];
    let section = report.add("lines", "Lines to aim at", note, table).show_only(&shown);
    section.show(&["line"], CellStyle::Line { color: (!side).name() }).show(&["opening"], CellStyle::Opening);
    section.show(&["model_game"], CellStyle::GameLink).pictures =
        rows.iter().take(DRAWN_LINES).map(picture).collect();
}

/// Writes the lines as one game, in which the best is the main line, and then each model game once.
fn as_pgn(report: &Dossier, rows: &[Row]) -> Result<String> {
    let comments: HashMap<&[MoveWord], String> =
        (1..).zip(rows).map(|(rank, row)| (&row.ranked.line.words[..], row.comment(rank))).collect();
    let mut tree = MoveTree::new(State::INITIAL, Some(report.summary.join(". ") + "."));
    let mut ids: HashMap<&[MoveWord], TreeMoveId> = HashMap::default();
    for words in rows.iter().map(|row| &row.ranked.line.words) {
        let mut previous = TreeMoveId::START;
        for (ply, &word) in words.iter().enumerate() {
            previous = match ids.entry(&words[..=ply]) {
                Entry::Occupied(known) => *known.get(),
                Entry::Vacant(new) => {
                    *new.insert(tree.add(previous, word, comments.get(&words[..=ply]).cloned())?)
                }
            };
        }
    }
    let mut text = pgn::game_text(&tree.to_game(&report.title)?, None);
    for (index, row) in rows.iter().enumerate() {
        if rows[..index].iter().all(|earlier| earlier.model_id != row.model_id) {
            text += &pgn::game_text(&row.model, None);
        }
    }
    Ok(text)
}
