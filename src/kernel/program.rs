//! A query as instructions on registers of square sets, tests of those, and nodes of logic.

use std::sync::Arc;

use shakmaty::Color;

use super::changes::ViewReplay;
use super::words::WordSet;
use crate::chess::{Planes, Sidecars};
use crate::language::{Comparison, Fact, HeaderTest, Legal, Lines, Step, TimeOp};

/// A register holds a square set, or a number, for each slot. The first four are the inputs.
pub type Register = usize;

pub type NodeId = usize;

/// A register, or its complement.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Operand {
    pub register: Register,
    pub negated: bool,
}

impl std::ops::Not for Operand {
    type Output = Operand;

    fn not(self) -> Operand {
        Operand { negated: !self.negated, ..self }
    }
}

/// The intersection of one to four registers, of which the last `complemented` count as their complements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Product {
    registers: [Register; Product::WIDTH],
    pub plain: u8,
    pub complemented: u8,
}

impl Product {
    pub const WIDTH: usize = 4;

    pub fn new(mut operands: Vec<Operand>) -> Product {
        operands.sort_by_key(|operand| (operand.negated, operand.register));
        let complemented = operands.iter().filter(|operand| operand.negated).count() as u8;
        let registers =
            std::array::from_fn(|index| operands.get(index).map_or(0, |operand| operand.register));
        Product { registers, plain: operands.len() as u8 - complemented, complemented }
    }

    /// Padded with the first input.
    pub fn padded(&self) -> [Register; Product::WIDTH] {
        self.registers
    }

    fn registers(&self) -> &[Register] {
        &self.registers[..usize::from(self.plain + self.complemented)]
    }
}

/// Computes one register from lower ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Instruction {
    Input,
    Constant(u64),
    And(Product),
    Step(Step, Register),
    /// Sliders, and the squares that they can pass.
    Slide(Lines, [Register; 2]),
    /// What all pieces of a side attack, with the squares that its sliders can pass.
    Attacks(Color, Register),
    /// The first register, a number, plus the weighted size of the second.
    AddCount([Register; 2], i64),
}

impl Instruction {
    pub fn operands(&self) -> &[Register] {
        match self {
            Instruction::Input | Instruction::Constant(_) => &[],
            Instruction::And(product) => product.registers(),
            Instruction::Step(_, operand) | Instruction::Attacks(_, operand) => std::slice::from_ref(operand),
            Instruction::Slide(_, operands) | Instruction::AddCount(operands, _) => operands,
        }
    }

    /// In vector operations, roughly.
    pub fn cost(&self) -> f32 {
        match self {
            Instruction::Input | Instruction::Constant(_) => 0.0,
            Instruction::And(product) => 2.0 * product.registers().len() as f32,
            Instruction::Step(Step::Shift(_) | Step::Beside | Step::Pawn(_), _) => 5.0,
            Instruction::Step(..) | Instruction::AddCount(..) => 12.0,
            Instruction::Slide(..) => 64.0,
            Instruction::Attacks(..) => 160.0,
        }
    }
}

/// Turns registers into one bit a slot.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Test {
    /// The intersection has a square.
    Any(Product),
    Compare(Register, Comparison),
    /// On `squares`, the board is this one.
    Pattern {
        planes: Planes,
        squares: u64,
    },
    /// Fails only where this side, if it is to move, has no mate in one.
    MayMate(Color),
}

impl Test {
    pub fn operands(&self) -> &[Register] {
        match self {
            Test::Any(product) => product.registers(),
            Test::Compare(operand, _) => std::slice::from_ref(operand),
            Test::Pattern { .. } | Test::MayMate(_) => &[],
        }
    }

    /// Like [`Instruction::cost`].
    pub fn cost(&self) -> f32 {
        if matches!(self, Test::MayMate(_)) { 1000.0 } else { 8.0 }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    Constant(bool),
    Not(NodeId),
    And(Vec<NodeId>),
    Or(Vec<NodeId>),
    /// An index into [`Program::header_tests`].
    Header(usize),
    Ever(NodeId),
    Count(NodeId, Comparison),
    Time(TimeOp, Vec<NodeId>),
    /// With every register that it needs computed, in order.
    Test(Test, Vec<Register>),
    /// An index into [`Program::viewed`].
    Viewed(usize),
    /// The side to move is in check. The child says the same, for positions that do not know it.
    InCheck(Color, NodeId),
    Moves(Arc<WordSet>),
    Legal(Legal),
    Fact(Fact),
}

impl Node {
    pub fn children(&self) -> &[NodeId] {
        match self {
            Node::Not(child) | Node::Ever(child) | Node::Count(child, _) | Node::InCheck(_, child) => {
                std::slice::from_ref(child)
            }
            Node::And(children) | Node::Or(children) | Node::Time(_, children) => children,
            Node::Constant(_)
            | Node::Header(_)
            | Node::Test(..)
            | Node::Viewed(_)
            | Node::Moves(_)
            | Node::Legal(_)
            | Node::Fact(_) => &[],
        }
    }
}

/// A condition that is evaluated only where a view of the board changes.
#[derive(Debug)]
pub struct Viewed {
    pub replay: Arc<ViewReplay>,
    /// Its inputs are those of the view.
    pub program: Program,
}

/// Expressions compiled together, so that what they have in common is computed once.
#[derive(Debug)]
pub struct Program {
    pub(super) instructions: Vec<Instruction>,
    /// For each register, whether more than one test needs it.
    pub(super) shared_registers: Vec<bool>,
    pub(super) nodes: Vec<Node>,
    /// For each node, whether it has more than one parent.
    pub(super) shared_nodes: Vec<bool>,
    pub(super) costs: Vec<f32>,
    pub(super) roots: Vec<NodeId>,
    pub(super) header_tests: Vec<HeaderTest>,
    pub(super) viewed: Vec<Viewed>,
}

impl Program {
    /// The caller answers these for each game, in this order.
    pub fn header_tests(&self) -> &[HeaderTest] {
        &self.header_tests
    }

    pub fn sidecars(&self) -> Sidecars {
        self.nodes
            .iter()
            .filter_map(|node| if let Node::Fact(fact) = node { fact.sidecar() } else { None })
            .collect()
    }

    pub fn asks_for_checks(&self) -> bool {
        self.nodes.iter().any(|node| matches!(node, Node::InCheck(..)))
    }

    /// Whether it needs to know more of the moves than their number.
    pub fn reads_moves(&self, has_checks: bool) -> bool {
        let mut reads: Vec<bool> = Vec::with_capacity(self.nodes.len());
        for node in &self.nodes {
            reads.push(match node {
                Node::InCheck(..) => !has_checks,
                Node::Test(..)
                | Node::Viewed(_)
                | Node::Moves(_)
                | Node::Legal(_)
                | Node::Fact(Fact::Repetition(_)) => true,
                Node::Fact(
                    Fact::ToMove(_)
                    | Fact::Phase(_)
                    | Fact::Ply(_)
                    | Fact::LastPly
                    | Fact::MoveNumber(_)
                    | Fact::Clock(..)
                    | Fact::Eval(_)
                    | Fact::Comment(_)
                    | Fact::Glyph(_),
                ) => false,
                Node::Constant(_)
                | Node::Not(_)
                | Node::And(_)
                | Node::Or(_)
                | Node::Header(_)
                | Node::Ever(_)
                | Node::Count(..)
                | Node::Time(..) => node.children().iter().any(|&child| reads[child]),
            });
        }
        self.roots.iter().any(|&root| reads[root])
    }

    /// For a ply, very roughly.
    pub fn cycles(&self) -> f32 {
        const OPERATIONS_A_CYCLE: f32 = 10.0;
        self.roots.iter().map(|&root| self.costs[root]).sum::<f32>() / OPERATIONS_A_CYCLE
    }

    /// Whether it is likely to need whole boards. A test of check has stored bits before it.
    pub fn reads_boards(&self) -> bool {
        self.nodes.iter().any(|node| matches!(node, Node::Test(..))) && !self.asks_for_checks()
    }

    /// Whole boards should stay in the cache; without them, larger batches spare some overhead.
    pub fn batch_slots(&self) -> usize {
        if self.reads_boards() { 1024 } else { 4096 }
    }

    /// For each condition that has a view, the share of the plies at which it is evaluated.
    pub fn viewed_shares(&self) -> impl Iterator<Item = f32> {
        self.viewed.iter().map(|viewed| viewed.replay.view.changing_share())
    }

    /// The number of passes over a block: instructions and tests.
    pub fn vector_operations(&self) -> usize {
        let tests = self.nodes.iter().filter(|node| matches!(node, Node::Test(..)));
        self.instructions.iter().filter(|instruction| instruction.cost() > 0.0).count()
            + tests.count()
            + self.viewed.iter().map(|viewed| viewed.program.vector_operations()).sum::<usize>()
    }
}
