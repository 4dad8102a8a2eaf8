//! This module finds the nodes of trees at which a condition holds in some line.

use plyscan_engine::bits::Bits;
use plyscan_engine::chess::TreeNode;
use plyscan_engine::language::Expr;

use super::line_matcher::{LineMatcher, Wanted};
use super::ply_matcher::PlyMatcher;
use super::ply_range::PlyRange;
use crate::Result;
use crate::corpus::Morsel;
use crate::scan::ScanOptions;

/// The line under which a node is listed. The two differ if a condition holds before a variation for what happens in it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ListedUnder {
    /// The lowest line that has the node.
    Owner,
    /// The lowest line in which the condition holds at the node.
    MatchingLine,
}

pub struct NodeFinder {
    main_lines: PlyMatcher,
    variations: LineMatcher,
}

impl NodeFinder {
    pub fn new(condition: &Expr, options: ScanOptions) -> NodeFinder {
        NodeFinder {
            main_lines: PlyMatcher::new(std::slice::from_ref(condition), options),
            variations: LineMatcher::new(condition, options),
        }
    }

    /// Returns, for each of `games`, the first ply at which the condition holds in the lowest line that has one.
    pub fn first_nodes(&self, morsel: &Morsel, games: &Bits) -> Result<Vec<Option<TreeNode>>> {
        let (mut nodes, mut unfound) = (vec![None; morsel.len()], games.clone());
        self.main_lines.trace_morsel(morsel, games, |index, _, trace| {
            nodes[index] = trace.first().map(TreeNode::on_main_line)
        })?;
        unfound.retain(|index| nodes[index].is_none());
        self.variations.trace(self.main_lines.tester(), morsel, &unfound, Wanted::First, |_, range| {
            nodes[range.index] = Some(TreeNode { line: range.line, ply: range.plies.start });
        })?;
        Ok(games.iter().map(|index| nodes[index]).collect())
    }

    /// Returns each node of `games` at which the condition holds, once. The ranges are ordered by game, line and ply.
    pub fn all_nodes(
        &self,
        morsel: &Morsel,
        games: &Bits,
        listed_under: ListedUnder,
    ) -> Result<Vec<PlyRange>> {
        let mut on_main_lines = self.main_lines.ranges(morsel, games)?;
        let (mut ranges, mut current_game, mut unlisted) = (Vec::new(), None, Bits::default());
        self.variations.trace(
            self.main_lines.tester(),
            morsel,
            games,
            Wanted::All,
            |tree, PlyRange { index, line, plies }| {
                if current_game.replace(index) != Some(index) {
                    let later = &on_main_lines[on_main_lines.partition_point(|range| range.index < index)..];
                    let listed = later
                        .iter()
                        .take_while(|range| range.index == index)
                        .map(|range| range.plies.clone());
                    unlisted = Bits::ones(tree.nodes()).without(&Bits::from_ranges(tree.nodes(), listed));
                }
                for (owner, plies) in tree.variations.by_owner(line, plies) {
                    let first = tree.number_of(TreeNode { line: owner, ply: plies.start });
                    let (line, new) =
                        (if listed_under == ListedUnder::Owner { owner } else { line }, ranges.len());
                    let ply_of = |number: usize| number - first + plies.start;
                    let runs = unlisted.runs_in(first..first + plies.len());
                    ranges.extend(runs.map(|run| PlyRange {
                        index,
                        line,
                        plies: ply_of(run.start)..ply_of(run.end),
                    }));
                    for ply in ranges[new..].iter().flat_map(|range| range.plies.clone()) {
                        unlisted.set(first + ply - plies.start, false);
                    }
                }
            },
        )?;
        ranges.append(&mut on_main_lines);
        ranges.sort_by_key(|range| (range.index, range.line, range.plies.start));
        Ok(ranges)
    }
}
