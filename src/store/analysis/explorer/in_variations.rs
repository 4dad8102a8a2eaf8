//! This module finds the moves that only the variations of games make in some positions.
//!
//! Each line of a game gives the first move that it makes in a position. A game counts once for each move that one of its
//! lines gives. The move of its main line has been counted already, and is left out here.

use foldhash::{HashMap, HashSet};
use plyscan_engine::chess::{GameTree, LineId, MoveWord, Sidecars, TreeNode};

use super::position_finder::PositionFinder;
use super::totals::ResultTotals;
use crate::Result;
use crate::scan::Selection;

/// Returns the totals of the selected games, by the index of a position and a move from it.
pub fn count_in_variations(
    Selection { morsel, games, .. }: Selection,
    finder: &PositionFinder,
) -> Result<HashMap<(u32, MoveWord), ResultTotals>> {
    let (games, mut counted) = (morsel.may_have_variations()?.intersected(&games), HashMap::default());
    if !games.any() {
        return Ok(counted);
    }
    let (trees, record_of) = (morsel.trees(Sidecars::NONE)?, ResultTotals::reader(&morsel)?);
    for game in games.iter() {
        let tree = trees.get(game)?;
        if !tree.variations.all().is_empty() {
            for key in further_moves(&tree, finder) {
                *counted.entry(key).or_default() += record_of(game);
            }
        }
    }
    Ok(counted)
}

fn further_moves(tree: &GameTree<'_>, finder: &PositionFinder) -> Vec<(u32, MoveWord)> {
    // For each position, this holds the plies and the nodes at which it stands before a move.
    let mut stands_at: HashMap<u32, (HashSet<usize>, HashSet<TreeNode>)> = HashMap::default();
    let (mut given, mut further) = (HashSet::default(), Vec::new());
    // The walk comes to the earlier nodes of a line before its later ones.
    tree.for_each_move(|before, word, TreeNode { line, ply }| {
        let Some(position) = finder.index_of(before) else { return };
        let (plies, nodes) = stands_at.entry(position).or_default();
        let node_at = |ply| tree.variations.owner(TreeNode { line, ply });
        let is_repetition =
            plies.iter().any(|&earlier| earlier < ply - 1 && nodes.contains(&node_at(earlier)));
        if !is_repetition {
            plies.insert(ply - 1);
            nodes.insert(node_at(ply - 1));
            if given.insert((position, word)) && line != LineId::MAIN {
                further.push((position, word));
            }
        }
    });
    further
}
