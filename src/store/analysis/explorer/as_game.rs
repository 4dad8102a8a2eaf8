//! This module turns the explorer's tree into one game with variations. Each move has its figures in a comment.

use plyscan_engine::chess::{Game, MoveWord, State};
use plyscan_engine::pgn::{MoveTree, TreeMoveId};

use super::tree::ExploredLine;
use crate::Result;

/// Returns a game that plays `first_moves` from `start`, and then branches into the lines.
pub fn tree_as_game(
    start: State,
    first_moves: &[MoveWord],
    lines: impl Iterator<Item = ExploredLine>,
) -> Result<Game> {
    let (mut tree, mut root) = (MoveTree::new(start, None), TreeMoveId::START);
    for &word in first_moves {
        root = tree.add(root, word, None)?;
    }
    // This holds each move of the last line, with the name of the opening after it.
    let mut path = vec![(root, None)];
    for ExploredLine { words, record, opening, transposes_to, .. } in lines {
        path.truncate(words.len());
        let (Some(&word), Some((previous, earlier_opening))) = (words.last(), path.last()) else { continue };
        let mut comment = vec![record.totals.summary()];
        comment.extend(opening.clone().filter(|_| opening != *earlier_opening));
        comment.extend(transposes_to.map(|line| format!("transposes to {line}")));
        path.push((tree.add(*previous, word, Some(comment.join("; ")))?, opening));
    }
    tree.to_game("Opening tree")
}
