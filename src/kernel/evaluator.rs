//! Evaluates a program on batch after batch.
//!
//! Every node is asked about a set of slots, and answers with those at which it holds. So a
//! conjunct sees only what the ones before it left, and skips the blocks in which that is nothing.

use super::positions::BLOCK;
use super::program::{Node, NodeId, Program, WordSet};
use super::registers::{Job, Registers};
use super::{Bits, Positions, VectorLevel, legal, time};
use crate::chess::MoveWord;
use crate::language::TimeOp;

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
    registers: Registers,
    /// For each `and` and `or`, its operands in the order in which they are tried.
    branches: Vec<Vec<Branch>>,
    /// For each node with several parents: the slots evaluated in this batch, and those that hold.
    memo: Vec<Option<(Bits, Bits)>>,
    batches: u32,
}

/// The program's view of one batch.
#[derive(Clone, Copy)]
struct Batch<'b> {
    positions: &'b dyn Positions,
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
            registers: Registers::new(level),
            branches: branches.collect(),
            memo,
            batches: 0,
        }
    }

    /// For each root of the program, the slots at which it holds. `headers` has the answers to
    /// [`Program::header_tests`], by the keys of the spans.
    pub fn run(&mut self, positions: &dyn Positions, headers: &[Bits]) -> impl Iterator<Item = Bits> {
        if self.batches.is_multiple_of(REORDER_EVERY) {
            self.reorder();
        }
        self.batches = self.batches.wrapping_add(1);
        self.registers.start_batch(self.program, positions.blocks().len());
        self.memo.fill(None);
        let roots = self.program.roots.iter();
        roots.map(move |&root| self.holds(root, positions.filled().clone(), Batch { positions, headers }))
    }

    /// Puts first what decides the most for its cost.
    fn reorder(&mut self) {
        let price = |branch: &Branch| self.program.costs[branch.node] / (1.02 - branch.left / branch.asked);
        for branches in &mut self.branches {
            branches.sort_by(|a, b| price(a).total_cmp(&price(b)));
        }
    }

    fn holds(&mut self, node: NodeId, mut slots: Bits, batch: Batch<'_>) -> Bits {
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

    fn compute(&mut self, node: NodeId, mut slots: Bits, batch: Batch<'_>) -> Bits {
        let (program, positions) = (self.program, batch.positions);
        let games = positions.spans();
        match &program.nodes[node] {
            Node::Constant(true) => {}
            Node::Constant(false) => slots = Bits::zeros(slots.len()),
            Node::Not(child) => slots.remove(&self.holds(*child, slots.clone(), batch)),
            Node::And(_) => slots = self.undecided(node, true, slots, batch),
            Node::Or(_) => slots.remove(&self.undecided(node, false, slots.clone(), batch)),
            Node::Header(test) => {
                let mut passing = Bits::zeros(slots.len());
                for game in games.iter().filter(|game| batch.headers[*test].get(game.key)) {
                    passing.fill(game.slots.clone());
                }
                slots &= &passing;
            }
            Node::Test(test, needed) => self.registers.retain(
                Job { program, test, needed, cost: program.costs[node] },
                positions.blocks(),
                &mut slots,
            ),
            Node::Moves(set) => retain_moves(set, positions.last_moves(), &mut slots),
            Node::Legal(question) => slots.retain(|slot| legal::holds(*question, &positions.state(slot))),
            Node::Fact(fact) => slots &= &positions.fact(fact),
            Node::Ever(child) => {
                let holds = self.in_whole_games(*child, &slots, batch);
                slots &= &time::whole_games(&holds, games, |game| holds.first_in(game).is_some());
            }
            Node::Count(child, comparison) => {
                let holds = self.in_whole_games(*child, &slots, batch);
                slots &=
                    &time::whole_games(&holds, games, |game| comparison.holds(holds.count_in(game) as i64));
            }
            Node::Time(op, operands) => slots &= &self.over_time(op, operands, &slots, batch),
        }
        slots
    }

    /// The slots at which every operand is `neutral`: true for `and`, false for `or`.
    fn undecided(&mut self, node: NodeId, neutral: bool, mut slots: Bits, batch: Batch<'_>) -> Bits {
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

    /// Where a node holds, in all plies of the games that have one of `slots`.
    fn in_whole_games(&mut self, node: NodeId, slots: &Bits, batch: Batch<'_>) -> Bits {
        let whole = time::whole_games(slots, batch.positions.spans(), |game| slots.first_in(game).is_some());
        self.holds(node, whole, batch)
    }

    /// Right for the games that have one of `slots`.
    fn over_time(&mut self, op: &TimeOp, operands: &[NodeId], slots: &Bits, batch: Batch<'_>) -> Bits {
        let (games, filled) = (batch.positions.spans(), batch.positions.filled());
        let first = self.in_whole_games(operands[0], slots, batch);
        match op {
            TimeOp::Prev => time::prev(&first, games, filled),
            TimeOp::Next => time::next(&first, games, filled),
            TimeOp::Once => time::once(&first, games),
            TimeOp::Later => time::later(&first, games),
            TimeOp::Held(plies) => time::held(&first, *plies, games),
            TimeOp::Within(plies) => time::within(&first, *plies, games),
            TimeOp::Until => time::until(first, &self.in_whole_games(operands[1], slots, batch), games),
            TimeOp::Line => self.steps(first, operands, &[operands.len()], batch),
            TimeOp::Sequence(lengths) => self.steps(first, operands, lengths, batch),
        }
    }

    /// Where lines of these lengths end, each after the one before. `ends` is where the first operand holds.
    fn steps(&mut self, mut ends: Bits, operands: &[NodeId], lengths: &[usize], batch: Batch<'_>) -> Bits {
        let (games, filled) = (batch.positions.spans(), batch.positions.filled());
        let starts_line = lengths.iter().flat_map(|&length| (0..length).map(|index| index == 0));
        for (&operand, starts_line) in operands.iter().zip(starts_line).skip(1) {
            let before = if starts_line { time::once(&ends, games) } else { ends };
            ends = self.holds(operand, time::prev(&before, games, filled), batch);
        }
        ends
    }
}

fn retain_moves(set: &WordSet, last_moves: &[MoveWord], slots: &mut Bits) {
    let (blocks, _) = last_moves.as_chunks::<BLOCK>();
    slots.retain_words(|block, _| {
        let passes = |word: &MoveWord| set[usize::from(word.0) / 64] >> (word.0 % 64) & 1;
        blocks[block].iter().rev().fold(0, |bits, word| bits * 2 + passes(word))
    });
}
