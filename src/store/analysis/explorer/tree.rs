//! This module builds the tree of the lines that games play from a position, up to a given depth.
//!
//! Each move of the tree has the figures that the explorer gives for the position before it, so it counts the games
//! that got there by any order of moves. A position is followed only once, under the shortest line that reaches it; any
//! other line ends there and names that one. The tree is grown one half-move at a time and takes 12 bytes a move, and
//! the text of its lines is built only as they are read.

use std::sync::Arc;

use foldhash::HashMap;
use plyscan_engine::chess::{MoveWord, State};
use plyscan_engine::error::Invalid;
use plyscan_engine::pgn;

use super::frontier::{MoveCounter, PositionMoves};
use super::totals::ResultTotals;
use crate::corpus::ListedPosition;
use crate::openings::Openings;
use crate::{Result, memory};

/// The approximate number of bytes that a position takes while its moves are counted.
const BYTES_PER_OPEN_POSITION: usize = 800;

#[derive(Debug, thiserror::Error)]
#[error(
    "at depth {depth} the lines need more than the memory limit of {limit}; \
     ask for a smaller depth, raise --min-games, or raise --memory-limit"
)]
struct TreeTooLarge {
    depth: usize,
    limit: indicatif::DecimalBytes,
}

impl Invalid for TreeTooLarge {}

/// The limits on the size of a tree.
#[derive(Clone, Copy)]
pub struct TreeLimits {
    /// The greatest length of a line, in half-moves.
    pub depth: usize,
    /// A move with fewer games than this is left out.
    pub min_games: u64,
    /// After the first move, a move needs this share (0 to 1) of the games of the most frequent position on its line.
    pub min_share: f64,
    /// The memory limit in bytes. `None` stands for the default limit.
    pub memory_limit: Option<usize>,
}

/// A move of the tree.
#[derive(Clone, Copy)]
struct TreeMove {
    /// The index of the move before it, in the level above.
    parent: u32,
    /// An index into [`Tree::records`].
    record: u32,
    word: MoveWord,
}

/// Identifies a line by its length and by the index of its last move in that level. The empty line has the length 0.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct LinePlace {
    length: u32,
    index: u32,
}

/// A position whose moves are counted next.
struct OpenPosition {
    state: State,
    /// The index of the move that leads to it, in the last level.
    branch: u32,
    /// The number of games of the most frequent position on the line that leads here.
    most_games: i64,
}

/// The moves that games play from a root position, stored level by level.
pub struct Tree {
    root: State,
    /// The first moves, the second moves and so on. Each level is sorted by parent, and then by falling games.
    levels: Vec<Vec<TreeMove>>,
    /// The totals of the moves. A move whose totals equal those of the move before it shares that move's record.
    records: Vec<ResultTotals>,
    /// Maps each line that transposes into another line to that other line.
    transpositions: HashMap<LinePlace, LinePlace>,
}

impl Tree {
    /// Grows the tree of the moves that the counter finds.
    pub fn grow(mut counter: MoveCounter<'_>, root: &State, limits: TreeLimits) -> Result<Tree> {
        let mut tree =
            Tree { root: *root, levels: Vec::new(), records: Vec::new(), transpositions: HashMap::default() };
        // This map holds only the positions that a second line could reach.
        let mut followed: HashMap<ListedPosition, LinePlace> = HashMap::default();
        let mut open = vec![OpenPosition { state: *root, branch: 0, most_games: 0 }];
        let mut limit = limits.memory_limit;
        while !open.is_empty() {
            let length = tree.levels.len() as u32;
            let bytes = tree.bytes()
                + open.len() * BYTES_PER_OPEN_POSITION
                + followed.capacity() * size_of::<(ListedPosition, LinePlace)>();
            if length > 0 && bytes > *limit.get_or_insert_with(memory::default_limit) {
                let limit = indicatif::DecimalBytes(limit.unwrap_or(0) as u64);
                return Err(TreeTooLarge { depth: tree.levels.len() + 1, limit }.into());
            }
            let counted = counter.count(&open.iter().map(|position| position.state).collect::<Vec<_>>())?;
            for (position, _) in open.iter().zip(&counted).filter(|(_, moves)| moves.may_recur) {
                followed.insert(
                    ListedPosition::new(&position.state),
                    LinePlace { length, index: position.branch },
                );
            }
            let reached = tree.add_level(&open, counted, limits);
            open = if tree.levels.len() < limits.depth {
                tree.without_transpositions(reached, &followed)
            } else {
                Vec::new()
            };
        }
        Ok(tree)
    }

    fn bytes(&self) -> usize {
        self.levels.iter().map(|level| size_of_val(&level[..])).sum::<usize>()
            + self.records.capacity() * size_of::<ResultTotals>()
            + self.transpositions.capacity() * size_of::<(LinePlace, LinePlace)>()
    }

    /// Adds the moves that are frequent enough, and returns the position after each.
    fn add_level(
        &mut self,
        open: &[OpenPosition],
        counted: Vec<PositionMoves>,
        limits: TreeLimits,
    ) -> Vec<OpenPosition> {
        let (mut level, mut reached) = (Vec::new(), Vec::new());
        for (position, PositionMoves { moves, .. }) in open.iter().zip(counted) {
            let most_games =
                position.most_games.max(moves.iter().map(|(_, record)| record.totals.games()).sum());
            let by_share =
                if self.levels.is_empty() { 0 } else { (limits.min_share * most_games as f64).ceil() as u64 };
            let parent_record = self.levels.last().map(|above| above[position.branch as usize].record);
            for (word, record) in moves {
                if (record.totals.games() as u64) < limits.min_games.max(by_share) {
                    break;
                }
                let shared = parent_record.filter(|&index| self.records[index as usize] == record);
                let record = shared.unwrap_or_else(|| {
                    self.records.push(record);
                    self.records.len() as u32 - 1
                });
                reached.push(OpenPosition {
                    state: position.state.after(word),
                    branch: level.len() as u32,
                    most_games,
                });
                level.push(TreeMove { parent: position.branch, record, word });
            }
        }
        level.shrink_to_fit();
        self.levels.push(level);
        reached
    }

    /// Keeps the positions that are new, and records the others as transpositions. Where several moves lead to the same
    /// new position, the tree continues after the most frequent one.
    fn without_transpositions(
        &mut self,
        mut reached: Vec<OpenPosition>,
        followed: &HashMap<ListedPosition, LinePlace>,
    ) -> Vec<OpenPosition> {
        let length = self.levels.len() as u32;
        let games = |branch: u32| self.record(LinePlace { length, index: branch }).totals.games();
        let mut best_branches: HashMap<ListedPosition, u32> = HashMap::default();
        for position in &reached {
            let best = best_branches.entry(ListedPosition::new(&position.state)).or_insert(position.branch);
            if games(position.branch) > games(*best) {
                *best = position.branch;
            }
        }
        reached.retain(|position| {
            let (key, own) =
                (ListedPosition::new(&position.state), LinePlace { length, index: position.branch });
            let main =
                followed.get(&key).copied().unwrap_or(LinePlace { length, index: best_branches[&key] });
            if main != own {
                self.transpositions.insert(own, main);
            }
            main == own
        });
        reached
    }

    fn branch(&self, line: LinePlace) -> TreeMove {
        self.levels[line.length as usize - 1][line.index as usize]
    }

    fn record(&self, line: LinePlace) -> ResultTotals {
        self.records[self.branch(line).record as usize]
    }

    fn words(&self, mut line: LinePlace) -> Vec<MoveWord> {
        let mut words = Vec::new();
        while line.length > 0 {
            let branch = self.branch(line);
            words.push(branch.word);
            line = LinePlace { length: line.length - 1, index: branch.parent };
        }
        words.reverse();
        words
    }

    /// Returns each line before the lines that continue it, and the more frequent of two moves first.
    pub fn into_lines(
        self: Arc<Self>,
        names: Option<LineNames>,
    ) -> impl Iterator<Item = ExploredLine> + Send {
        let start = PathStep {
            state: self.root,
            index: 0,
            text_len: 0,
            opening: names.as_ref().and_then(|names| names.at_root.clone()),
        };
        let mut walk = TreeWalk {
            next_in_level: vec![0; self.levels.len()],
            tree: self,
            names,
            path: vec![start],
            words: Vec::new(),
            text: String::new(),
        };
        std::iter::from_fn(move || walk.next_line())
    }
}

/// The table of openings and the starting name from which the lines of a tree get their names.
#[derive(Clone)]
pub struct LineNames {
    openings: Arc<Openings>,
    /// The name of the line that leads to the tree's position.
    at_root: Option<String>,
}

impl LineNames {
    /// Looks up the name at the root. `line` holds the moves from `start` to the tree's position.
    pub fn new(openings: Arc<Openings>, start: &State, line: &[MoveWord]) -> LineNames {
        LineNames { at_root: openings.name_line(start, line).map(|opening| opening.name.clone()), openings }
    }
}

/// A line of a [`Tree`], with the figures of its last move.
pub struct ExploredLine {
    pub words: Vec<MoveWord>,
    /// The moves in SAN, with their numbers.
    pub text: String,
    /// The position before the last move.
    pub before: State,
    pub record: ResultTotals,
    pub opening: Option<String>,
    /// If the line is a transposition, the other line under which its position is followed. That is `start` for the
    /// root.
    pub transposes_to: Option<String>,
}

/// A position on the path from the root to the last line that was read.
struct PathStep {
    state: State,
    /// The index of the move that leads to it, in its level.
    index: u32,
    /// The length in bytes of the text of the line up to this position.
    text_len: usize,
    opening: Option<String>,
}

/// Walks a tree depth first. Such a walk meets the moves of each level in their stored order.
struct TreeWalk {
    tree: Arc<Tree>,
    names: Option<LineNames>,
    next_in_level: Vec<u32>,
    path: Vec<PathStep>,
    words: Vec<MoveWord>,
    text: String,
}

impl TreeWalk {
    fn next_line(&mut self) -> Option<ExploredLine> {
        let (line, branch) = loop {
            let level = self.path.len().checked_sub(1)?;
            let index = self.next_in_level.get(level).copied().unwrap_or(0);
            match self.tree.levels.get(level).and_then(|branches| branches.get(index as usize)) {
                Some(&branch) if branch.parent == self.path[level].index => {
                    self.next_in_level[level] += 1;
                    break (LinePlace { length: level as u32 + 1, index }, branch);
                }
                _ => _ = self.path.pop(),
            }
        };
        let last = self.path.last()?;
        let (before, after) = (last.state, last.state.after(branch.word));
        self.words.truncate(self.path.len() - 1);
        self.words.push(branch.word);
        self.text.truncate(last.text_len);
        let has_number = self.text.is_empty() || before.turn.is_white();
        if !self.text.is_empty() {
            self.text.push(' ');
        }
        self.text +=
            &if has_number { pgn::line_text(&before, &[branch.word]) } else { before.san(branch.word) };

        let named = self.names.as_ref().and_then(|names| names.openings.name_position(&after));
        let opening = named.map(|opening| opening.name.clone()).or_else(|| last.opening.clone());
        self.path.push(PathStep {
            state: after,
            index: line.index,
            text_len: self.text.len(),
            opening: opening.clone(),
        });
        let transposes_to = self.tree.transpositions.get(&line).map(|&main| match main.length {
            0 => "start".to_owned(),
            _ => pgn::line_text(&self.tree.root, &self.tree.words(main)),
        });
        let record = self.tree.record(line);
        Some(ExploredLine {
            words: self.words.clone(),
            text: self.text.clone(),
            before,
            record,
            opening,
            transposes_to,
        })
    }
}
