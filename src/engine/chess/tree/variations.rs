//! This module defines the variations of a game as move words, and the ids of its lines and nodes.

use std::fmt;
use std::ops::Range;

use crate::chess::{MoveWord, Phases};

/// The number of a line. The main line is 0, and the others count in the order in which their variations open in the PGN.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize,
)]
pub struct LineId(pub u32);

impl LineId {
    pub const MAIN: LineId = LineId(0);

    /// Returns the index of the line among the variations, or `None` for the main line.
    #[inline]
    pub fn variation_index(self) -> Option<usize> {
        (self.0 as usize).checked_sub(1)
    }
}

impl fmt::Display for LineId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A ply of one line of a game. Nodes sort by line and then by ply.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TreeNode {
    pub line: LineId,
    pub ply: usize,
}

impl TreeNode {
    pub fn on_main_line(ply: usize) -> TreeNode {
        TreeNode { line: LineId::MAIN, ply }
    }
}

/// The place of one variation in its tree. It has at least one move.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Variation {
    /// The line that owns the node from which the variation starts.
    pub parent: LineId,
    /// The ply of that node.
    pub branch: u16,
    pub last_ply: u16,
    /// The number of variations from the main line to this one, including itself.
    pub depth: u16,
    /// The last ply that the line shares with the main line.
    pub last_main_ply: u16,
    /// The phases of the whole line.
    pub phases: Phases,
    /// The index of its first move among the moves of all variations.
    first_word: u32,
}

impl Variation {
    /// Returns the plies of the nodes that belong to this variation.
    #[inline]
    pub fn own_plies(&self) -> Range<usize> {
        usize::from(self.branch) + 1..usize::from(self.last_ply) + 1
    }

    /// Returns the index among the moves of all variations of the move that leads to one of its own plies.
    #[inline]
    pub fn word_index(&self, ply: usize) -> usize {
        self.first_word as usize + ply - self.own_plies().start
    }
}

/// The variations of a game, in the order of their lines. A parent always comes before its children.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Variations {
    lines: Vec<Variation>,
    words: Vec<MoveWord>,
    /// The greatest ply at which a variation leaves the main line.
    last_branch: u16,
}

impl Variations {
    pub const NONE: Variations = Variations { lines: Vec::new(), words: Vec::new(), last_branch: 0 };

    pub fn with_capacity(lines: usize, moves: usize) -> Variations {
        Variations { lines: Vec::with_capacity(lines), words: Vec::with_capacity(moves), last_branch: 0 }
    }

    /// Adds a variation that starts from a node. Returns `None` if it has no move, is too long, or if the node does not
    /// belong to that line.
    #[inline]
    pub fn push(
        &mut self,
        start: TreeNode,
        phases: Phases,
        words: impl ExactSizeIterator<Item = MoveWord>,
    ) -> Option<LineId> {
        let branch = u16::try_from(start.ply).ok()?;
        let last_ply = branch.checked_add(words.len().try_into().ok().filter(|&len| len > 0)?)?;
        let (depth, last_main_ply) = match start.line.variation_index() {
            None => (1, branch),
            Some(index) => {
                let parent =
                    self.lines.get(index).filter(|parent| parent.own_plies().contains(&start.ply))?;
                (parent.depth.checked_add(1)?, parent.last_main_ply)
            }
        };
        let first_word = self.words.len().try_into().ok()?;
        self.lines.push(Variation {
            parent: start.line,
            branch,
            last_ply,
            depth,
            last_main_ply,
            phases,
            first_word,
        });
        self.words.extend(words);
        self.last_branch = self.last_branch.max(last_main_ply);
        Some(LineId(self.lines.len() as u32))
    }

    /// Returns the variations. The one at index `i` is line `i + 1`.
    pub fn all(&self) -> &[Variation] {
        &self.lines
    }

    /// Returns the variation in which a line ends, or `None` for the main line and for a line that the game lacks.
    #[inline]
    pub fn get(&self, line: LineId) -> Option<&Variation> {
        self.lines.get(line.variation_index()?)
    }

    /// Returns the ids of all lines, beginning with the main line.
    pub fn line_ids(&self) -> impl Iterator<Item = LineId> + use<> {
        (0..=self.lines.len() as u32).map(LineId)
    }

    /// Returns the variation's own moves.
    #[inline]
    pub fn words_of(&self, variation: &Variation) -> &[MoveWord] {
        &self.words[variation.first_word as usize..][..variation.own_plies().len()]
    }

    /// Returns the moves of all variations, one variation after another. Each leads to a node of its own.
    pub fn words(&self) -> &[MoveWord] {
        &self.words
    }

    /// Returns whether a main line of this many half-moves has every node from which a variation starts.
    pub fn fit_main_line(&self, half_moves: usize) -> bool {
        usize::from(self.last_branch) <= half_moves
    }

    /// Returns the node that a line has at a ply, under the lowest line that has it.
    pub fn owner(&self, mut node: TreeNode) -> TreeNode {
        while let Some(variation) =
            self.get(node.line).filter(|variation| node.ply <= variation.branch.into())
        {
            node.line = variation.parent;
        }
        node
    }

    /// Divides some plies of a line among the lines to which their nodes belong, and gives the last plies first.
    pub fn by_owner(
        &self,
        mut line: LineId,
        mut plies: Range<usize>,
    ) -> impl Iterator<Item = (LineId, Range<usize>)> {
        std::iter::from_fn(move || {
            line = self.owner(TreeNode { line, ply: plies.clone().next_back()? }).line;
            let first = self.get(line).map_or(0, |variation| variation.own_plies().start).max(plies.start);
            Some((line, first..std::mem::replace(&mut plies.end, first)))
        })
    }

    /// Estimates the memory that the variations take, in bytes.
    pub fn bytes(&self) -> usize {
        size_of_val(&self.lines[..]) + size_of_val(&self.words[..])
    }
}
