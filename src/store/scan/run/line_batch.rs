//! This module runs a program on lines of trees, or on their ends, many at a time.
//!
//! A line exists in one piece only while a cursor stands on it. So a [`LineBatch`] copies what its program reads of each
//! line, and replays the copies as if they were games.

use std::ops::Range;

use plyscan_engine::bits::Bits;
use plyscan_engine::chess::{
    Annotation, Clock, Eval, GameMoves, GameTree, LineCursor, LineId, MoveWord, Phases, Sidecars, State,
    Variation,
};
use plyscan_engine::cpu::VectorLevel;
use plyscan_engine::kernel::{Evaluator, Program, Replay};

use super::line_headers::OfLine;
use crate::Result;
use crate::background::check_cancelled;

/// A batch is full at this many lines or at this many positions. Its boards then still fit in the cache.
const MOST_LINES: usize = 512;
const MOST_POSITIONS: usize = 8192;

/// The trees of a morsel that are searched together, each with its game's index.
pub type Trees<'a> = [(usize, GameTree<'a>)];

/// Identifies a line among the trees that are searched together.
#[derive(Clone, Copy)]
pub struct LineKey {
    /// The offset of the game in the list of those trees.
    pub tree: usize,
    pub line: LineId,
}

/// The copy of a line, from its ply `first_ply` to its end.
#[derive(Clone)]
pub struct CopiedLine {
    pub key: LineKey,
    pub first_ply: u16,
    last_main_ply: u16,
    phases: Phases,
    /// The index of its first position in the batch's list, and the range of its moves in that list.
    start: usize,
    words: Range<usize>,
    /// The slots of its positions. They are known only once the batch runs.
    pub slots: Range<usize>,
}

/// The clocks, evaluations and annotations of one line.
struct CopiedNotes(Vec<Clock>, Vec<Eval>, Vec<Annotation>);

pub struct LineBatch<'p> {
    evaluator: Evaluator<'p>,
    /// The functions that answer the program's tests of a game.
    tests: Vec<OfLine<'p, bool>>,
    /// For each of those tests, this holds the lines of the batch that pass it.
    answers: Vec<Bits>,
    /// An empty replay, whose buffers serve every run.
    buffers: Option<Replay<'static>>,
    level: VectorLevel,
    lines: Vec<CopiedLine>,
    positions: usize,
    starts: Vec<State>,
    /// The moves of the lines. If the program needs only their number, the lines share placeholders instead.
    words: Vec<MoveWord>,
    copies_words: bool,
    /// The notes of each line, or `None` if the program reads none.
    notes: Option<Vec<CopiedNotes>>,
    /// The number of positions in all runs so far.
    pub replayed: u64,
}

impl<'p> LineBatch<'p> {
    pub fn new(
        program: &'p Program,
        tests: Vec<OfLine<'p, bool>>,
        copies_words: bool,
        level: VectorLevel,
    ) -> LineBatch<'p> {
        LineBatch {
            evaluator: Evaluator::new(program, level),
            answers: vec![Bits::zeros(MOST_LINES); tests.len()],
            tests,
            buffers: None,
            level,
            lines: Vec::new(),
            positions: 0,
            starts: Vec::new(),
            words: Vec::new(),
            copies_words,
            notes: (program.sidecars() != Sidecars::NONE).then(Vec::new),
            replayed: 0,
        }
    }

    /// Runs the program on the chosen lines of each tree. `first_ply` gives the ply from which a line is
    /// replayed, which must follow from its branch alone. `supply` and `visit` are called for each batch, as in
    /// [`LineBatch::run`]. `visit` returns the offset of the last tree whose other lines can be left out.
    pub fn run_lines(
        &mut self,
        trees: &Trees<'_>,
        is_chosen: impl Fn(LineKey) -> bool,
        first_ply: impl Fn(&GameTree<'_>, &mut LineCursor<'_>, LineId) -> usize,
        supply: impl Fn(&[CopiedLine], usize) -> Vec<Bits>,
        mut visit: impl FnMut(&[CopiedLine], &[Bits]) -> Option<usize>,
    ) -> Result<()> {
        for (offset, (index, tree)) in trees.iter().enumerate() {
            let (mut cursor, mut last_branch) = (LineCursor::new(tree), None);
            for line in tree.variations.line_ids().filter(|&line| is_chosen(LineKey { tree: offset, line })) {
                let (key, variation) = (LineKey { tree: offset, line }, tree.variations.get(line));
                let branch = variation.map(|variation| (variation.parent, variation.branch));
                let sibling = variation.filter(|_| std::mem::replace(&mut last_branch, branch) == branch);
                if !sibling.is_some_and(|variation| {
                    self.push_sibling(key, variation, tree.variations.words_of(variation))
                }) {
                    cursor.go_to(line);
                    let first_ply = first_ply(tree, &mut cursor, line);
                    self.push(key, *index, &cursor.moves_from(first_ply));
                }
                if self.is_full() && self.run(trees, &supply, &mut visit)? == Some(offset) {
                    break;
                }
            }
        }
        self.run(trees, &supply, &mut visit).map(drop)
    }

    #[inline]
    fn is_full(&self) -> bool {
        self.lines.len() >= MOST_LINES || self.positions >= MOST_POSITIONS
    }

    /// Adds a line, or its end. `index` is that of its game in the morsel. The batch must not be full.
    fn push(&mut self, key: LineKey, index: usize, moves: &GameMoves<'_>) {
        for (test, answers) in self.tests.iter().zip(&mut self.answers) {
            answers.set(self.lines.len(), test(index, moves));
        }
        if let Some(notes) = &mut self.notes {
            notes.push(CopiedNotes(moves.clocks.to_vec(), moves.evals.to_vec(), moves.annotations.to_vec()));
        }
        let &GameMoves { phases, earlier_plies, last_main_ply, .. } = moves;
        let (start, words) = (self.starts.len(), self.add_words(0..0, moves.words));
        self.starts.push(*moves.start);
        self.lines.push(CopiedLine {
            key,
            first_ply: earlier_plies,
            last_main_ply,
            phases,
            start,
            words,
            slots: 0..0,
        });
    }

    /// Adds a variation that starts from the same node as the line that was added last, given only its own moves. That
    /// saves putting the line together. Returns false, and adds nothing, if the batch needs the whole line.
    #[inline]
    fn push_sibling(&mut self, key: LineKey, variation: &Variation, own_words: &[MoveWord]) -> bool {
        let Some(last) = self.lines.last().filter(|_| self.tests.is_empty() && self.notes.is_none()).cloned()
        else {
            return false;
        };
        let shared = last.words.start..last.words.start + usize::from(variation.branch - last.first_ply);
        let words = self.add_words(shared, own_words);
        self.lines.push(CopiedLine { key, phases: variation.phases.from_ply(last.first_ply), words, ..last });
        true
    }

    /// Adds the moves of a line: some that the list has already, and then others. Returns their range in the list.
    #[inline]
    fn add_words(&mut self, shared: Range<usize>, own: &[MoveWord]) -> Range<usize> {
        /// Fewer moves than this are copied faster one by one.
        const FEW: usize = 8;
        let (first, len) = (self.words.len(), shared.len() + own.len());
        self.positions += len + 1;
        if !self.copies_words {
            self.words.resize(first.max(len), MoveWord::NONE);
            return 0..len;
        } else if len < FEW {
            shared.for_each(|index| self.words.push(self.words[index]));
            own.iter().for_each(|&word| self.words.push(word));
        } else {
            self.words.extend_from_within(shared);
            self.words.extend_from_slice(own);
        }
        first..first + len
    }

    /// Runs the program, and empties the batch. `supply` gets the lines and the number of slots, and gives the answers that
    /// the program takes as supplied. `visit` then gets the lines, and for each root the slots at which it holds.
    fn run(
        &mut self,
        trees: &Trees<'_>,
        supply: impl FnOnce(&[CopiedLine], usize) -> Vec<Bits>,
        visit: impl FnOnce(&[CopiedLine], &[Bits]) -> Option<usize>,
    ) -> Result<Option<usize>> {
        check_cancelled()?;
        if self.lines.is_empty() {
            return Ok(None);
        }
        let mut replay = self.buffers.take().map_or_else(|| Replay::new(self.level), Replay::recycled);
        let may_have_null_move = self.words.iter().fold(false, |found, word| found | word.is_null());
        for (offset, line) in self.lines.iter_mut().enumerate() {
            let bare =
                GameMoves::bare(&self.starts[line.start], &self.words[line.words.clone()], line.phases);
            line.slots = replay.slots()..replay.slots() + bare.positions();
            let moves = replay.push(offset, bare, 0..bare.positions());
            moves.earlier_plies = line.first_ply;
            moves.last_main_ply = line.last_main_ply;
            moves.may_have_null_move = may_have_null_move;
            moves.attached = trees[line.key.tree].1.main.attached;
            if let Some(CopiedNotes(clocks, evals, annotations)) =
                self.notes.as_ref().map(|notes| &notes[offset])
            {
                (moves.clocks, moves.evals, moves.annotations) = (clocks, evals, annotations);
            }
        }
        replay.supply(supply(&self.lines, replay.slots()));
        let done_tree = visit(&self.lines, &self.evaluator.run(replay.positions(), &self.answers));

        self.evaluator.check()?;
        self.buffers = Some(replay.recycled());
        self.replayed += std::mem::take(&mut self.positions) as u64;
        self.lines.clear();
        self.starts.clear();
        self.words.clear();
        self.notes.iter_mut().for_each(Vec::clear);
        Ok(done_tree)
    }
}
