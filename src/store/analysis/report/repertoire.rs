//! This module adds the repertoire to a report: the lines that its games play most often, and how they score.
//!
//! The lines come from the explorer's [`Tree`]. To keep the table short, a move is joined to the row of the move before
//! it if it is the only listed continuation and has at least 90% as many games. A first move always keeps a row of its
//! own.

use std::sync::Arc;

use plyscan_engine::chess::{Keyword, MoveWord, State};
use plyscan_engine::pgn;
use shakmaty::Color;

use super::contents::{CellStyle, Dossier, Extent, Layout};
use super::results::add_results;
use super::subject::Subject;
use crate::Result;
use crate::analysis::explorer::{ExploredLine, LineNames, MoveCounter, Tree, TreeLimits};
use crate::columns::TableBuilder;
use crate::openings::Openings;

const TREE_LIMITS: TreeLimits = TreeLimits { depth: 12, min_games: 1, min_share: 0.025, memory_limit: None };
const NOTE: &str = "Every first move, and then the lines of at least one game in 40. \
    A move counts all games that reach the position before it, by any order of moves. A forced sequence is shown as one row.";

/// A row of the repertoire table. It shows one move, or a forced sequence of moves.
struct RepertoireRow<'a> {
    /// The whole line up to the last move of the row.
    line: &'a ExploredLine,
    /// The index in the line of the first move that the row shows. The earlier moves are in the rows above.
    first_new: usize,
    /// The nesting depth of the row, which is 0 for a first move.
    level: usize,
}

/// Turns the lines of a tree, in depth-first order, into rows, and joins forced sequences.
fn repertoire_rows(lines: &[ExploredLine]) -> Vec<RepertoireRow<'_>> {
    let mut rows: Vec<RepertoireRow<'_>> = Vec::new();
    let games = |line: &ExploredLine| line.record.totals.games();
    for (index, line) in lines.iter().enumerate() {
        let depth = line.words.len();
        let has_sibling = || {
            let mut later = lines[index + 1..].iter().take_while(|later| later.words.len() >= depth);
            later.any(|later| later.words.len() == depth)
        };
        match rows.last_mut() {
            Some(last)
                if last.line.words.len() + 1 == depth
                    && last.level > 0
                    && 10 * games(line) >= 9 * games(last.line)
                    && !has_sibling() =>
            {
                last.line = line;
            }
            _ => {
                let parent = rows.iter().rfind(|row| row.line.words.len() < depth);
                rows.push(RepertoireRow {
                    line,
                    first_new: depth - 1,
                    level: parent.map_or(0, |parent| parent.level + 1),
                });
            }
        }
    }
    rows
}

/// Returns the lines that are played from each of the subject's sides, in depth-first order.
pub(super) fn lines_by_side(subject: &Subject<'_>, extent: Extent) -> Result<Vec<Vec<ExploredLine>>> {
    let root = subject.position.unwrap_or(State::INITIAL);
    let of_side = |&side: &Color| {
        let (depth, names) = match extent {
            Extent::Summary => (favourite_depth(&root, side, subject.player.is_some()), None),
            Extent::Whole => {
                let names = LineNames::new(Openings::built_in().clone(), &State::INITIAL, &subject.moves);
                (TREE_LIMITS.depth, Some(names))
            }
        };
        let tree = Tree::grow(
            MoveCounter::new(subject.corpus, subject.all_games(side)),
            &root,
            TreeLimits { depth, ..TREE_LIMITS },
        )?;
        Ok(Arc::new(tree).into_lines(names).collect())
    };
    subject.sides().iter().map(of_side).collect()
}

impl Dossier {
    pub(super) fn add_repertoire(
        &mut self,
        subject: &Subject<'_>,
        by_side: &[Vec<ExploredLine>],
    ) -> Result<()> {
        let root = subject.position.unwrap_or(State::INITIAL);
        for (&side, lines) in subject.sides().iter().zip(by_side) {
            let (name, title) = match (&subject.player, side) {
                (None, _) => ("lines", "The main lines"),
                (Some(_), Color::White) => ("white_repertoire", "Repertoire as White"),
                (Some(_), Color::Black) => ("black_repertoire", "Repertoire as Black"),
            };
            self.summary.extend(favourites(&root, lines, side, subject.player.is_some()));
            let rows = repertoire_rows(lines);
            let mut table = TableBuilder::new(&rows);
            table.text("line", |row| Some(&row.line.text));
            table.integer("level", |row| Some(row.level as i32));
            table.text("moves", |row| {
                let (earlier, new) = row.line.words.split_at(row.first_new);
                Some(pgn::line_text(&earlier.iter().copied().fold(root, State::after), new))
            });
            add_results(&mut table, |row| {
                let totals = row.line.record.totals;
                if side.is_white() { totals } else { totals.swap_colors() }
            });
            table.text("last_played", |row| row.line.record.highlights.last_played.known_parts());
            table.text("opening", |row| row.line.opening.as_ref());
            table.text("transposes_to", |row| row.line.transposes_to.as_ref());
            let section = self.add(name, title, NOTE, table.finish()?);
            section.layout = Layout::Tree { color: subject.player.as_ref().map(|_| side.name()) };
            section.show(&["moves"], CellStyle::Moves).show(&["score"], CellStyle::ScoreWithBar);
            section.show(&["last_played"], CellStyle::OneLine).show(&["opening"], CellStyle::Opening);
            let hidden = ["line", "level", "wins", "draws", "losses"];
            section.shown_columns.retain(|(name, _)| !hidden.contains(&name.as_str()));
        }
        Ok(())
    }
}

/// Returns the length of the lines in the summary. They run up to the player's own first move, or have one move if there
/// is no player.
fn favourite_depth(root: &State, side: Color, has_player: bool) -> usize {
    if has_player && root.turn != side { 2 } else { 1 }
}

/// Returns a summary line with the most frequent lines.
fn favourites(root: &State, lines: &[ExploredLine], side: Color, has_player: bool) -> Option<String> {
    let depth = favourite_depth(root, side, has_player);
    let games = |line: &ExploredLine| line.record.totals.games();
    // A move counts also the games that transpose to it, so the share of a line is the product of those of its moves.
    let share_of_move = |words: &[MoveWord]| {
        let has_same_parent = |other: &&ExploredLine| {
            other.words.split_last().map(|(_, earlier)| earlier) == Some(&words[..words.len() - 1])
        };
        let own: i64 = lines.iter().filter(|other| other.words == words).map(games).sum();
        let listed: i64 = lines.iter().filter(has_same_parent).map(games).sum();
        let arriving: i64 =
            lines.iter().filter(|other| other.words == words[..words.len() - 1]).map(games).sum();
        own as f64 / listed.max(arriving) as f64
    };
    let share_of_line =
        |line: &ExploredLine| (1..=depth).map(|length| share_of_move(&line.words[..length])).product::<f64>();
    let mut first: Vec<&ExploredLine> = lines.iter().filter(|line| line.words.len() == depth).collect();
    first.sort_by(|a, b| share_of_line(b).total_cmp(&share_of_line(a)));
    let share = |line: &&ExploredLine| format!("{} ({:.0}%)", line.text, 100.0 * share_of_line(line));
    let texts: Vec<String> = first.iter().take(4).map(share).collect();
    let whose = if has_player { side.fold_wb(" as White", " as Black") } else { "" };
    (!texts.is_empty()).then(|| format!("Most often{whose}: {}", texts.join(", ")))
}
