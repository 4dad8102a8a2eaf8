//! This module evaluates a program on one batch of positions after another.
//!
//! A *slot* is the index of a position in the batch. Every node is asked about a set of slots, and answers with the
//! subset at which it holds. So a conjunct sees only the slots that the ones before it left, and skips each block of 64
//! slots in which none is left. The operands of `and` and `or` are reordered as their selectivity becomes known, which
//! never changes an answer.

use super::batch::{Batch, BatchBuffers};
use super::loads::{Answers, LoadSources, SeriesValues};
use crate::bits::Bits;
use crate::chess::{MoveWord, State};
use crate::cpu::VectorLevel;
use crate::kernel::ir::instruction::{Calculation, Formula, LoadSource, NodeId};
use crate::kernel::ir::program::{Node, Program};
use crate::kernel::ops::{echo, legal, time};
use crate::kernel::replay::positions::{BLOCK, InputColumns};
use crate::kernel::simd::registers::{Goal, Job, Registers};
use crate::kernel::view::changes::Changes;
use crate::kernel::{Positions, Span};
use crate::language::{Fact, TimeOp};

/// The number of batches between two reorderings of the operands of `and` and `or`. The first batches reorder more
/// often.
const REORDER_EVERY: u32 = 32;
/// The weight, in slots, of the initial guess at an operand's selectivity.
const PRIOR_WEIGHT: f32 = 32.0;

/// An operand of `and` or `or`, with its selectivity so far.
#[derive(Clone, Copy)]
struct Branch {
    node: NodeId,
    /// The number of slots that the operand was asked about.
    asked: f32,
    /// The number of requested slots that the operand left undecided.
    left: f32,
}

impl Branch {
    fn new(node: NodeId, share_left: f32) -> Branch {
        Branch { node, asked: PRIOR_WEIGHT, left: share_left * PRIOR_WEIGHT }
    }
}

/// The mutable state with which one thread runs a [`Program`].
pub struct Evaluator<'p> {
    pub(crate) program: &'p Program,
    pub(crate) level: VectorLevel,
    registers: Registers,
    /// An evaluator for each of the program's conditions that run on a view.
    viewed: Vec<Evaluator<'p>>,
    changes: Changes,
    /// For each `and` and `or`, this holds its operands in the order in which they are tried.
    branches: Vec<Vec<Branch>>,
    /// For each node with several parents, this holds its answers so far in this batch.
    memo: Vec<Option<Answers>>,
    pub(crate) series: Vec<SeriesValues>,
    /// An evaluator for each of the program's bodies.
    pub(crate) bodies: Vec<Evaluator<'p>>,
    /// A buffer with a value for each slot. After a run, it holds the values of the program's number.
    pub(crate) values: Vec<u64>,
    buffers: BatchBuffers,
    batches: u32,
    /// The error of a tablebase that could not be read.
    pub(crate) failure: Option<crate::Error>,
}

impl<'p> Evaluator<'p> {
    pub fn new(program: &'p Program, level: VectorLevel) -> Evaluator<'p> {
        let branches = program.nodes.iter().map(|node| match node {
            Node::And(nodes) => {
                nodes.iter().map(|&node| Branch::new(node, program.nodes[node].usual_share())).collect()
            }
            Node::Or(nodes) => nodes.iter().map(|&node| Branch::new(node, 0.5)).collect(),
            _ => Vec::new(),
        });
        let memo = vec![None; program.nodes.len()];
        Evaluator {
            program,
            level,
            registers: Registers::default(),
            viewed: program.viewed.iter().map(|viewed| Evaluator::new(&viewed.program, level)).collect(),
            changes: Changes::default(),
            branches: branches.collect(),
            memo,
            series: vec![SeriesValues::default(); program.series.len()],
            bodies: program.bodies.iter().map(|body| Evaluator::new(body, level)).collect(),
            values: Vec::new(),
            buffers: BatchBuffers::default(),
            batches: 0,
            failure: None,
        }
    }

    /// Returns, for each root of the program, the slots at which it holds. `headers` has the answers to
    /// [`Program::game_tests`], indexed by the keys of the spans.
    pub fn run(&mut self, positions: &mut dyn Positions, headers: &[Bits]) -> Vec<Bits> {
        let mut batch = Batch::new(positions, headers, std::mem::take(&mut self.buffers));
        self.start(&batch);
        let roots = self.program.roots.iter();
        let holds: Vec<Bits> =
            roots.map(|&root| self.holds(root, batch.positions.filled().clone(), &mut batch)).collect();
        if let Some(number) = &self.program.number {
            let mut values = std::mem::take(&mut self.values);
            self.store(number, &holds[0], &mut values, &mut batch);
            self.values = values;
        }
        self.buffers = batch.buffers;
        holds
    }

    /// Fails if a tablebase could not be read in the runs so far, whose answers must then not be used.
    pub fn check(&mut self) -> crate::Result<()> {
        self.bodies.iter_mut().try_for_each(Evaluator::check)?;
        self.failure.take().map_or(Ok(()), Err)
    }

    /// Returns the values, by slot, from the last run of a program that computes a number. They are valid only where
    /// the root holds.
    pub fn numbers(&self) -> &[i64] {
        bytemuck::cast_slice(&self.values)
    }

    /// Clears all that was cached for the previous batch, or for the previous value of a variable.
    pub(crate) fn start(&mut self, batch: &Batch<'_>) {
        if self.batches.is_multiple_of(REORDER_EVERY) || self.batches.is_power_of_two() {
            self.reorder();
        }
        self.batches = self.batches.wrapping_add(1);
        let slots = batch.positions.filled().len();
        self.registers.start_batch(self.program, slots.div_ceil(BLOCK));
        self.memo.fill(None);
        self.series.iter_mut().for_each(|series| series.asked = Bits::zeros(slots));
    }

    /// Sorts the operands of each `and` and `or` so that those which decide the most slots for their cost come first.
    fn reorder(&mut self) {
        let rank =
            |branch: &Branch| self.program.costs[branch.node].get() / (1.02 - branch.left / branch.asked);
        for branches in &mut self.branches {
            branches.sort_by(|a, b| rank(a).total_cmp(&rank(b)));
        }
    }

    /// Returns the subset of `slots` at which the node holds, using the cached answers of a shared node.
    pub(crate) fn holds(&mut self, node: NodeId, mut slots: Bits, batch: &mut Batch<'_>) -> Bits {
        if !slots.any() {
            return slots;
        } else if !self.program.shared_nodes[node] {
            return self.compute(node, slots, batch);
        }
        let answers = match self.memo[node].take() {
            Some(answers) if slots.is_subset(&answers.asked) => answers,
            Some(mut answers) => {
                let open = slots.clone().without(&answers.asked);
                answers.asked |= &open;
                answers.holds |= &self.compute(node, open, batch);
                answers
            }
            None => {
                // A fact takes as long for one slot as for all, so it is computed for all.
                let is_of_all = matches!(
                    self.program.nodes[node],
                    Node::Fact(_) | Node::PliesLeft(_) | Node::PliesBefore(_)
                );
                let asked = if is_of_all { batch.positions.filled() } else { &slots }.clone();
                Answers { holds: self.compute(node, asked.clone(), batch), asked }
            }
        };
        slots &= &answers.holds;
        self.memo[node] = Some(answers);
        slots
    }

    /// Writes the formula's value at each of `slots` to that index of `out`, and changes no other element.
    pub(crate) fn store(
        &mut self,
        formula: &Formula,
        slots: &Bits,
        out: &mut Vec<u64>,
        batch: &mut Batch<'_>,
    ) {
        out.resize(out.len().max(slots.len().next_multiple_of(BLOCK)), 0);
        self.calculate(&formula.calculation, Goal::Store(formula.register, out), &mut slots.clone(), batch);
    }

    /// Prepares the nodes, series and boards that the calculation reads, and then runs it on `slots`.
    fn calculate(
        &mut self,
        calculation: &Calculation,
        goal: Goal<'_>,
        slots: &mut Bits,
        batch: &mut Batch<'_>,
    ) {
        for load in &calculation.loads {
            let reached =
                |batch: &Batch<'_>| slots.shifted(load.offset).intersected(batch.positions.filled());
            match load.source {
                LoadSource::Holds(node) => drop(self.holds(node, reached(batch), batch)),
                LoadSource::Series(id) => self.compute_series(id, reached(batch), batch),
                LoadSource::Plane(_)
                | LoadSource::Moved(_)
                | LoadSource::Reach
                | LoadSource::MaterialGain(_)
                | LoadSource::Variable(_) => {}
            }
        }
        let mut replayed = calculation.reads_inputs.then(|| slots.clone());
        for &offset in &calculation.board_offsets {
            *replayed.get_or_insert_with(|| Bits::zeros(slots.len())) |=
                &slots.shifted(offset).intersected(batch.positions.filled());
        }
        let (planes, last_moves) =
            batch.positions.inputs_and_moves(replayed.as_ref(), calculation.reads_moves());
        let sources = LoadSources {
            planes,
            last_moves,
            nodes: &self.memo,
            series: &self.series,
            variables: &batch.buffers.variables,
        };
        self.registers.run(self.level, Job { program: self.program, calculation, sources, goal }, slots);
    }

    /// Returns the subset of `slots` at which the node holds, without consulting the node's own cache.
    fn compute(&mut self, node: NodeId, mut slots: Bits, batch: &mut Batch<'_>) -> Bits {
        let program = self.program;
        match &program.nodes[node] {
            Node::Constant(true) => {}
            Node::Constant(false) => slots = Bits::zeros(slots.len()),
            Node::Not(child) => slots.remove(&self.holds(*child, slots.clone(), batch)),
            Node::And(_) => slots = self.undecided(node, true, slots, batch),
            Node::Or(_) => slots.remove(&self.undecided(node, false, slots.clone(), batch)),
            Node::Game(test) => {
                let passing =
                    batch.positions.spans().iter().filter(|game| batch.headers[*test].get(game.key));
                slots &= &Bits::from_ranges(slots.len(), passing.map(|game| game.slots.clone()));
            }
            Node::Test(test, calculation) => {
                self.calculate(calculation, Goal::Retain(test), &mut slots, batch)
            }
            Node::SomePiece(bound) => slots = self.for_some_piece(bound, slots, batch),
            Node::Viewed(index) => slots &= &self.at_changes(*index, &slots, batch),
            Node::InCheck(color, on_the_board) => match batch.positions.checks(*color) {
                Some(checks) => slots &= checks,
                None => slots = self.holds(*on_the_board, slots, batch),
            },
            Node::Moves(set) => {
                let (_, last_moves) = batch.positions.spans_and_moves();
                set.retain(self.level, last_moves, &mut slots)
            }
            Node::Legal(question) => self.level.run(
                #[inline(always)]
                || {
                    slots.retain(
                        #[inline(always)]
                        |slot| legal::holds(*question, &batch.positions.state(slot)),
                    )
                },
            ),
            Node::Fact(fact) => batch.positions.retain_fact(fact, &mut slots),
            Node::PliesLeft(plies) => {
                let early = |span: &Span<'_>| {
                    span.slots.start..span.slots.start + span.slots.len().saturating_sub(*plies)
                };
                slots &= &Bits::from_ranges(slots.len(), batch.positions.spans().iter().map(early));
            }
            Node::PliesBefore(plies) => {
                let late = |span: &Span<'_>| span.slots_of(*plies..usize::MAX);
                slots &= &Bits::from_ranges(slots.len(), batch.positions.spans().iter().map(late));
            }
            Node::Ever(child) => {
                let (holds, games) = (self.in_whole_games(*child, &slots, batch), batch.positions.spans());
                slots &= &time::games_with(self.level, &holds, games);
            }
            Node::Count(child, comparison) => {
                let (holds, games) = (self.in_whole_games(*child, &slots, batch), batch.positions.spans());
                slots &= &time::whole_games(self.level, &holds, games, *comparison);
            }
            Node::At(offset, [in_game, child]) => {
                let there = self.holds(*in_game, slots, batch).shifted(*offset);
                slots = self.holds(*child, there, batch).shifted(-offset);
            }
            Node::Time(op, operands) => slots &= &self.over_time(op, operands, &slots, batch),
        }
        slots
    }

    /// Returns the subset of `slots` at which every operand of the node equals `neutral`, which is true for `and` and
    /// false for `or`.
    fn undecided(&mut self, node: NodeId, neutral: bool, mut slots: Bits, batch: &mut Batch<'_>) -> Bits {
        let mut asked = self.level.count(&slots) as f32;
        for index in 0..self.branches[node].len() {
            let child = self.branches[node][index].node;
            if neutral {
                slots = self.holds(child, slots, batch);
            } else {
                slots.remove(&self.holds(child, slots.clone(), batch));
            }
            let (branch, left) = (&mut self.branches[node][index], self.level.count(&slots) as f32);
            branch.asked += asked;
            branch.left += left;
            asked = left;
            if left == 0.0 {
                break;
            }
        }
        slots
    }

    /// Returns all slots of each game that has one of `slots`.
    pub(crate) fn games_with(&self, slots: &Bits, batch: &Batch<'_>) -> Bits {
        if slots == batch.positions.filled() {
            return slots.clone();
        }
        time::games_with(self.level, slots, batch.positions.spans())
    }

    /// Returns a superset of `slots` and of the slots that precede one of them in its game by at most `plies`.
    pub(crate) fn leading_to(&self, slots: &Bits, plies: usize, batch: &Batch<'_>) -> Bits {
        /// The approximate length of a game, in plies.
        const FAR: usize = 64;
        if plies >= FAR || slots == batch.positions.filled() {
            return self.games_with(slots, batch);
        }
        slots.clone().widened_down(plies).intersected(batch.positions.filled())
    }

    /// Returns the slots at which the node holds, over all plies of the games that have one of `slots`.
    pub(crate) fn in_whole_games(&mut self, node: NodeId, slots: &Bits, batch: &mut Batch<'_>) -> Bits {
        self.holds(node, self.games_with(slots, batch), batch)
    }

    /// Evaluates a condition that has a view. The result is valid for the games that have one of `slots`.
    fn at_changes(&mut self, index: usize, slots: &Bits, batch: &mut Batch<'_>) -> Bits {
        let (view, games) = (&self.program.viewed[index].replay, self.games_with(slots, batch));
        self.changes.replay(self.level, view, batch.positions, &games);
        self.viewed[index].at_every_change(&self.changes)
    }

    /// Runs the program of a view on the changes, and returns the slots of the original batch at which it holds.
    pub(crate) fn at_every_change(&mut self, changes: &Changes) -> Bits {
        let answers =
            self.run(&mut Changed { inputs: &changes.inputs, filled: Bits::ones(changes.count) }, &[]);
        changes.spread(self.level, &answers[0])
    }

    /// Evaluates a time operator. The result is valid only at `slots`.
    fn over_time(&mut self, op: &TimeOp, operands: &[NodeId], slots: &Bits, batch: &mut Batch<'_>) -> Bits {
        let mut in_games =
            |operand: usize, batch: &mut Batch<'_>| self.in_whole_games(operands[operand], slots, batch);
        match op {
            TimeOp::Once => time::once(&in_games(0, batch), batch.positions.spans()),
            TimeOp::Later => time::later(&in_games(0, batch), batch.positions.spans()),
            TimeOp::Until => time::until(in_games(0, batch), &in_games(1, batch), batch.positions.spans()),
            TimeOp::Held(plies) => {
                let holds = in_games(0, batch);
                self.level.run(
                    #[inline(always)]
                    || time::held(&holds, *plies, batch.positions.spans()),
                )
            }
            TimeOp::Echo(likeness) => {
                let earlier = in_games(0, batch);
                echo::holds(self.level, *likeness, &earlier, slots, batch.positions)
            }
            TimeOp::Within(plies) => {
                let holds = self.holds(operands[0], self.leading_to(slots, *plies, batch), batch);
                time::within(&holds, *plies, batch.positions.spans())
            }
            TimeOp::Prev | TimeOp::Next => unreachable!("these are lowered to `Node::At`"),
            TimeOp::ThemeStart(..) => self.holds(operands[0], slots.clone(), batch),
            TimeOp::Line => self.lines(operands, &[operands.len()], slots, batch),
            TimeOp::Sequence(lengths) => self.lines(operands, lengths, slots, batch),
            TimeOp::Repeat(turns) => self.repeat_alone(*turns, operands, slots, batch),
        }
    }
}

/// The positions at which a view changes. They have only inputs, since a view's program reads nothing else.
struct Changed<'a> {
    inputs: &'a InputColumns,
    filled: Bits,
}

impl Positions for Changed<'_> {
    fn filled(&self) -> &Bits {
        &self.filled
    }

    fn inputs_and_moves(&mut self, _: Option<&Bits>, _: bool) -> (&InputColumns, &[MoveWord]) {
        (self.inputs, &[])
    }

    fn retain_fact(&mut self, _: &Fact, _: &mut Bits) {
        unreachable!("a view has no facts")
    }

    fn spans_and_moves(&mut self) -> (&[Span<'_>], &[MoveWord]) {
        unreachable!("a view has no moves")
    }

    fn state(&mut self, _: usize) -> State {
        unreachable!("a view has no whole boards")
    }
}
