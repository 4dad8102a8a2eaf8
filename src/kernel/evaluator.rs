//! Evaluates a program on batch after batch.
//!
//! Every node is asked about a set of slots, and answers with those at which it holds. So a
//! conjunct sees only what the ones before it left, and skips the blocks in which that is nothing.

use super::changes::Changes;
use super::positions::{BLOCK, InputColumns};
use super::program::{Node, NodeId, Program};
use super::registers::{Job, Registers};
use super::{Bits, Positions, Span, VectorLevel, legal, time};
use crate::chess::{MoveWord, State};
use crate::language::{Fact, TimeOp};

/// How many batches pass between two sortings of the operands of `and` and `or`.
const REORDER_EVERY: u32 = 32;

/// An operand of `and` or `or`, with how it has done so far.
#[derive(Clone, Copy)]
struct Branch {
    node: NodeId,
    /// The blocks that it was asked about, and those that it left undecided.
    asked: f32,
    left: f32,
}

pub struct Evaluator<'p> {
    program: &'p Program,
    level: VectorLevel,
    registers: Registers,
    /// For each of the program's viewed conditions.
    viewed: Vec<Evaluator<'p>>,
    changes: Changes,
    /// For each `and` and `or`, its operands in the order in which they are tried.
    branches: Vec<Vec<Branch>>,
    /// For each node with several parents: the slots evaluated in this batch, and those that hold.
    memo: Vec<Option<(Bits, Bits)>>,
    batches: u32,
}

/// What a program runs on.
struct Batch<'b> {
    positions: &'b mut dyn Positions,
    headers: &'b [Bits],
}

impl<'p> Evaluator<'p> {
    pub fn new(program: &'p Program, level: VectorLevel) -> Evaluator<'p> {
        let branches = program.nodes.iter().map(|node| match node {
            Node::And(nodes) | Node::Or(nodes) => {
                nodes.iter().map(|&node| Branch { node, asked: 2.0, left: 1.0 }).collect()
            }
            _ => Vec::new(),
        });
        let memo = vec![None; program.nodes.len()];
        Evaluator {
            program,
            level,
            registers: Registers::new(level),
            viewed: program.viewed.iter().map(|viewed| Evaluator::new(&viewed.program, level)).collect(),
            changes: Changes::default(),
            branches: branches.collect(),
            memo,
            batches: 0,
        }
    }

    /// For each root of the program, the slots at which it holds. `headers` has the answers to
    /// [`Program::header_tests`], by the keys of the spans.
    pub fn run(&mut self, positions: &mut dyn Positions, headers: &[Bits]) -> Vec<Bits> {
        if self.batches.is_multiple_of(REORDER_EVERY) {
            self.reorder();
        }
        self.batches = self.batches.wrapping_add(1);
        self.registers.start_batch(self.program, positions.filled().len().div_ceil(BLOCK));
        self.memo.fill(None);
        let (roots, batch) = (self.program.roots.iter(), &mut Batch { positions, headers });
        roots.map(|&root| self.holds(root, batch.positions.filled().clone(), batch)).collect()
    }

    /// Puts first what decides the most for its cost.
    fn reorder(&mut self) {
        let price = |branch: &Branch| self.program.costs[branch.node] / (1.02 - branch.left / branch.asked);
        for branches in &mut self.branches {
            branches.sort_by(|a, b| price(a).total_cmp(&price(b)));
        }
    }

    fn holds(&mut self, node: NodeId, mut slots: Bits, batch: &mut Batch<'_>) -> Bits {
        if !slots.any() {
            return slots;
        } else if !self.program.shared_nodes[node] {
            return self.compute(node, slots, batch);
        }
        let (mut known, mut holds) =
            self.memo[node].take().unwrap_or_else(|| (Bits::zeros(slots.len()), Bits::zeros(slots.len())));
        let open = slots.clone().without(&known);
        if open.any() {
            known |= &open;
            holds |= &self.compute(node, open, batch);
        }
        slots &= &holds;
        self.memo[node] = Some((known, holds));
        slots
    }

    fn compute(&mut self, node: NodeId, mut slots: Bits, batch: &mut Batch<'_>) -> Bits {
        let program = self.program;
        match &program.nodes[node] {
            Node::Constant(true) => {}
            Node::Constant(false) => slots = Bits::zeros(slots.len()),
            Node::Not(child) => slots.remove(&self.holds(*child, slots.clone(), batch)),
            Node::And(_) => slots = self.undecided(node, true, slots, batch),
            Node::Or(_) => slots.remove(&self.undecided(node, false, slots.clone(), batch)),
            Node::Header(test) => {
                let passing =
                    batch.positions.spans().iter().filter(|game| batch.headers[*test].get(game.key));
                slots &= &Bits::from_ranges(slots.len(), passing.map(|game| game.slots.clone()));
            }
            Node::Test(test, needed) => self.registers.retain(
                Job { program, test, needed, cost: program.costs[node] },
                batch.positions.inputs(&slots),
                &mut slots,
            ),
            Node::Viewed(index) => slots &= &self.at_changes(*index, &slots, batch),
            Node::InCheck(color, on_the_board) => match batch.positions.checks() {
                Some(checks) => {
                    slots &= &checks;
                    batch.positions.retain_fact(&Fact::ToMove(*color), &mut slots);
                }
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
            Node::Ever(child) => {
                let (holds, games) = (self.in_whole_games(*child, &slots, batch), batch.positions.spans());
                slots &= &time::games_with(self.level, &holds, games);
            }
            Node::Count(child, comparison) => {
                let (holds, games) = (self.in_whole_games(*child, &slots, batch), batch.positions.spans());
                slots &= &time::whole_games(self.level, &holds, games, *comparison);
            }
            Node::Time(op, operands) => slots &= &self.over_time(op, operands, &slots, batch),
        }
        slots
    }

    /// The slots at which every operand is `neutral`: true for `and`, false for `or`.
    fn undecided(&mut self, node: NodeId, neutral: bool, mut slots: Bits, batch: &mut Batch<'_>) -> Bits {
        let blocks = |slots: &Bits| slots.words().iter().filter(|&&word| word != 0).count() as f32;
        let mut asked = blocks(&slots);
        for index in 0..self.branches[node].len() {
            let child = self.branches[node][index].node;
            if neutral {
                slots = self.holds(child, slots, batch);
            } else {
                slots.remove(&self.holds(child, slots.clone(), batch));
            }
            let (branch, left) = (&mut self.branches[node][index], blocks(&slots));
            branch.asked += asked;
            branch.left += left;
            asked = left;
            if left == 0.0 {
                break;
            }
        }
        slots
    }

    fn games_with(&self, slots: &Bits, batch: &Batch<'_>) -> Bits {
        if slots == batch.positions.filled() {
            return slots.clone();
        }
        time::games_with(self.level, slots, batch.positions.spans())
    }

    /// Where a node holds, in all plies of the games that have one of `slots`.
    fn in_whole_games(&mut self, node: NodeId, slots: &Bits, batch: &mut Batch<'_>) -> Bits {
        self.holds(node, self.games_with(slots, batch), batch)
    }

    /// A viewed condition. Right for the games that have one of `slots`.
    fn at_changes(&mut self, index: usize, slots: &Bits, batch: &mut Batch<'_>) -> Bits {
        let (view, games) = (&self.program.viewed[index].replay, self.games_with(slots, batch));
        self.changes.replay(self.level, view, batch.positions, &games);
        self.viewed[index].at_every_change(&self.changes)
    }

    /// For the program of a view: the slots of the batch at which it holds.
    pub(super) fn at_every_change(&mut self, changes: &Changes) -> Bits {
        let answers =
            self.run(&mut Changed { inputs: &changes.inputs, filled: Bits::ones(changes.count) }, &[]);
        changes.spread(self.level, &answers[0])
    }

    /// Right for the games that have one of `slots`.
    fn over_time(&mut self, op: &TimeOp, operands: &[NodeId], slots: &Bits, batch: &mut Batch<'_>) -> Bits {
        let first = self.in_whole_games(operands[0], slots, batch);
        let (games, filled) = (batch.positions.spans(), batch.positions.filled());
        match op {
            TimeOp::Prev => time::prev(&first, games, filled),
            TimeOp::Next => time::next(&first, games, filled),
            TimeOp::Once => time::once(&first, games),
            TimeOp::Later => time::later(&first, games),
            TimeOp::Held(plies) => self.level.run(
                #[inline(always)]
                || time::held(&first, *plies, games),
            ),
            TimeOp::Within(plies) => time::within(&first, *plies, games),
            TimeOp::Until => {
                let goal = self.in_whole_games(operands[1], slots, batch);
                time::until(first, &goal, batch.positions.spans())
            }
            TimeOp::Line => self.steps(first, operands, &[operands.len()], batch),
            TimeOp::Sequence(lengths) => self.steps(first, operands, lengths, batch),
        }
    }

    /// Where lines of these lengths end, each after the one before. `ends` is where the first operand holds.
    fn steps(
        &mut self,
        mut ends: Bits,
        operands: &[NodeId],
        lengths: &[usize],
        batch: &mut Batch<'_>,
    ) -> Bits {
        let starts_line = lengths.iter().flat_map(|&length| (0..length).map(|index| index == 0));
        for (&operand, starts_line) in operands.iter().zip(starts_line).skip(1) {
            let (games, filled) = (batch.positions.spans(), batch.positions.filled());
            let before = if starts_line { time::once(&ends, games) } else { ends };
            ends = self.holds(operand, time::prev(&before, games, filled), batch);
        }
        ends
    }
}

/// The positions at which a view changes. Its program asks about nothing but their inputs.
struct Changed<'a> {
    inputs: &'a InputColumns,
    filled: Bits,
}

impl Positions for Changed<'_> {
    fn filled(&self) -> &Bits {
        &self.filled
    }

    fn inputs(&mut self, _: &Bits) -> &InputColumns {
        self.inputs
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
