//! This module puts the lines of a tree together, one at a time.
//!
//! A [`LineCursor`] keeps what the next line shares with the last, so a walk through all lines in their order takes time
//! in proportion to the nodes.

use std::borrow::Cow;
use std::ops::Range;

use super::variations::{LineId, TreeNode, Variations};
use crate::chess::{Annotation, Clock, Elapsed, Eval, Game, GameMoves, MoveWord, State};
use crate::error::Invalid;

#[derive(Debug, thiserror::Error)]
pub enum NoSuchLine {
    #[error("there is no line {0}: the game has no variations")]
    NoVariations(LineId),
    #[error("there is no line {line}: the game has the lines 0 to {last}")]
    Past { line: LineId, last: usize },
}

impl Invalid for NoSuchLine {}

/// What the comments and glyphs of one variation say about its own moves. A list of values is empty, or has an entry for
/// each of those moves. The plies of the annotations count from the game's start.
#[derive(Clone, Debug, Default)]
pub struct VariationNotes {
    pub clocks: Vec<Clock>,
    pub elapsed: Vec<Elapsed>,
    pub evals: Vec<Eval>,
    pub annotations: Vec<Annotation>,
}

/// A game's main line with its variations, which must fit it.
#[derive(Clone)]
pub struct GameTree<'a> {
    pub main: GameMoves<'a>,
    /// The times that the moves of the main line are said to have taken.
    pub elapsed: &'a [Elapsed],
    pub variations: Cow<'a, Variations>,
    /// The notes of each variation. The list is empty if they have not been read.
    pub notes: Cow<'a, [VariationNotes]>,
}

impl GameTree<'_> {
    /// Returns the tree of a game, without the notes of its variations.
    pub fn of_game(game: &Game) -> GameTree<'_> {
        let variations = game.variations.as_deref().map_or(Cow::Owned(Variations::NONE), Cow::Borrowed);
        GameTree { main: game.moves(), elapsed: &game.elapsed, variations, notes: Cow::default() }
    }

    pub fn nodes(&self) -> usize {
        self.main.positions() + self.variations.words().len()
    }

    /// Returns the plies of the nodes that belong to a line.
    #[inline]
    pub fn own_plies(&self, line: LineId) -> Range<usize> {
        self.variations.get(line).map_or(0..self.main.positions(), |variation| variation.own_plies())
    }

    /// Returns a node's number, which is below [`GameTree::nodes`]. The node must belong to its line.
    #[inline]
    pub fn number_of(&self, node: TreeNode) -> usize {
        match self.variations.get(node.line) {
            Some(variation) => self.main.positions() + variation.word_index(node.ply),
            None => node.ply,
        }
    }

    /// Calls `visit` for each move of the tree, line by line, with the position before it and the node after it.
    pub fn for_each_move(&self, mut visit: impl FnMut(&State, MoveWord, TreeNode)) {
        let mut cursor = LineCursor::new(self);
        for line in self.variations.line_ids() {
            cursor.go_to(line);
            for ply in self.own_plies(line).filter(|&ply| ply > 0) {
                let word = cursor.words[ply - 1];
                visit(cursor.state_at(ply - 1), word, TreeNode { line, ply });
            }
        }
    }

    /// Returns one line as a game without variations, which has the tags of `whole`.
    pub fn line_as_game(&self, line: LineId, whole: &Game) -> Result<Game, NoSuchLine> {
        match self.variations.all().len() {
            last if line.0 as usize <= last => {}
            0 => return Err(NoSuchLine::NoVariations(line)),
            last => return Err(NoSuchLine::Past { line, last }),
        }
        let mut cursor = LineCursor::new(self);
        cursor.go_to(line);
        let moves = cursor.moves();
        Ok(Game {
            clocks: moves.clocks.to_vec(),
            evals: moves.evals.to_vec(),
            elapsed: cursor.elapsed().to_vec(),
            annotations: moves.annotations.to_vec(),
            ..Game::from_moves(whole.tags.clone(), whole.header, moves)
        })
    }
}

/// One line of a tree, from the game's start to the line's end.
pub struct LineCursor<'t> {
    tree: &'t GameTree<'t>,
    /// By depth, this holds each line that the current one passes through, and the last ply that it takes from it.
    path: Vec<(LineId, usize)>,
    /// A buffer for the steps of the path that are still to be added, the deepest first.
    missing: Vec<(LineId, usize)>,
    words: Vec<MoveWord>,
    /// Each of these three lists is empty, or has a value for each move.
    clocks: Vec<Clock>,
    elapsed: Vec<Elapsed>,
    evals: Vec<Eval>,
    annotations: Vec<Annotation>,
    /// The positions of the line's first plies. Later ones are added when they are asked for.
    states: Vec<State>,
}

impl<'t> LineCursor<'t> {
    /// Creates a cursor. It has no line until [`LineCursor::go_to`] is called.
    pub fn new(tree: &'t GameTree<'t>) -> LineCursor<'t> {
        let mut cursor = LineCursor {
            tree,
            path: vec![(LineId::MAIN, 0)],
            missing: Vec::new(),
            words: Vec::new(),
            clocks: Vec::new(),
            elapsed: Vec::new(),
            evals: Vec::new(),
            annotations: Vec::new(),
            states: vec![*tree.main.start],
        };
        cursor.add_annotations(tree.main.annotations, 0..1);
        cursor
    }

    /// Moves to a line, which the tree must have.
    #[inline]
    pub fn go_to(&mut self, line: LineId) {
        let (mut line, mut last_ply) = (line, self.tree.own_plies(line).end - 1);
        let depth = loop {
            let Some(variation) = self.tree.variations.get(line) else { break 0 };
            if self.path.get(usize::from(variation.depth)).is_some_and(|step| step.0 == line) {
                break variation.depth.into();
            }
            self.missing.push((line, last_ply));
            (line, last_ply) = (variation.parent, variation.branch.into());
        };
        self.truncate(last_ply.min(self.path[depth].1));
        self.path.truncate(depth);
        self.extend(line, last_ply);
        while let Some((line, last_ply)) = self.missing.pop() {
            self.extend(line, last_ply);
        }
    }

    /// Returns the moves of the current line, with its notes. Its variations are not among the annotations.
    #[inline]
    pub fn moves(&self) -> GameMoves<'_> {
        let variation = self.path.last().and_then(|&(line, _)| self.tree.variations.get(line));
        GameMoves {
            words: &self.words,
            phases: variation.map_or(self.tree.main.phases, |variation| variation.phases),
            clocks: &self.clocks,
            evals: &self.evals,
            annotations: &self.annotations,
            checks: None,
            last_main_ply: variation.map_or(u16::MAX, |variation| variation.last_main_ply),
            may_have_null_move: true,
            ..self.tree.main
        }
    }

    /// Returns the end of the current line, as moves that start from the position at `first_ply`.
    #[inline]
    pub fn moves_from(&mut self, first_ply: usize) -> GameMoves<'_> {
        self.state_at(first_ply);
        let whole = self.moves();
        let earlier_annotations = whole.annotations.partition_point(|annotation| annotation.ply < first_ply);
        GameMoves {
            start: &self.states[first_ply],
            words: &whole.words[first_ply..],
            phases: whole.phases.from_ply(first_ply as u16),
            clocks: whole.clocks.get(first_ply..).unwrap_or_default(),
            evals: whole.evals.get(first_ply..).unwrap_or_default(),
            annotations: &whole.annotations[earlier_annotations..],
            earlier_plies: first_ply as u16,
            ..whole
        }
    }

    /// Returns the times that the moves of the current line are said to have taken.
    pub fn elapsed(&self) -> &[Elapsed] {
        &self.elapsed
    }

    /// Returns the position at a ply, which the current line must have.
    #[inline]
    pub fn state_at(&mut self, ply: usize) -> &State {
        for played in self.states.len() - 1..ply {
            self.states.push(self.states[played].after(self.words[played]));
        }
        &self.states[ply]
    }

    /// Drops all that follows a ply.
    #[inline]
    fn truncate(&mut self, ply: usize) {
        self.words.truncate(ply);
        self.states.truncate(ply + 1);
        self.clocks.truncate(ply);
        self.elapsed.truncate(ply);
        self.evals.truncate(ply);
        while self.annotations.pop_if(|annotation| annotation.ply > ply).is_some() {}
    }

    /// Appends the moves of `line` up to `last_ply`, and adds that step to the path.
    #[inline]
    fn extend(&mut self, line: LineId, last_ply: usize) {
        let (tree, played) = (self.tree, self.words.len());
        let main = &tree.main;
        // The lists of a variation begin with its first move.
        let (words, branch) = match tree.variations.get(line) {
            Some(variation) => (tree.variations.words_of(variation), usize::from(variation.branch)),
            None => (main.words, 0),
        };
        let moves = played - branch..last_ply - branch;
        self.words.extend_from_slice(&words[moves.clone()]);
        self.path.push((line, last_ply));

        let (clocks, elapsed, evals, annotations) =
            match line.variation_index().map(|index| tree.notes.get(index)) {
                None => (main.clocks, tree.elapsed, main.evals, main.annotations),
                Some(Some(notes)) => {
                    (&notes.clocks[..], &notes.elapsed[..], &notes.evals[..], &notes.annotations[..])
                }
                Some(None) => Default::default(),
            };
        extend_values(&mut self.clocks, clocks.get(moves.clone()), played..last_ply, Clock::NONE);
        extend_values(&mut self.elapsed, elapsed.get(moves.clone()), played..last_ply, Elapsed::NONE);
        extend_values(&mut self.evals, evals.get(moves), played..last_ply, Eval::NONE);
        self.add_annotations(annotations, played + 1..last_ply + 1);
    }

    #[inline]
    fn add_annotations(&mut self, annotations: &[Annotation], plies: Range<usize>) {
        if annotations.is_empty() {
            return;
        }
        let later = &annotations[annotations.partition_point(|annotation| annotation.ply < plies.start)..];
        let within = later.iter().take_while(|annotation| annotation.ply < plies.end);
        self.annotations.extend(within.filter(|annotation| !annotation.may_have_moves()).cloned());
    }
}

/// Appends the values of the `moves` that are added to a line. The list stays empty until a move has a value, and from
/// then on a move without one gets `none`.
#[inline]
fn extend_values<T: Copy>(list: &mut Vec<T>, values: Option<&[T]>, moves: Range<usize>, none: T) {
    match values {
        Some(values) if !values.is_empty() => {
            list.resize(moves.start, none);
            list.extend_from_slice(values);
        }
        _ if list.is_empty() => {}
        _ => list.resize(moves.end, none),
    }
}
