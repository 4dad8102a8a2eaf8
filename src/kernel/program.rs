//! A query as instructions on registers of square sets, tests of those, and nodes of logic.

use std::sync::Arc;

use crate::chess::{Planes, Sidecars};
use crate::language::{Comparison, Fact, HeaderTest, Legal, Lines, Step, TimeOp};

/// A register holds a square set, or a number, for each slot. The first four are the planes.
pub type Register = usize;
pub const PLANES: usize = 4;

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

    /// Padded with the first plane.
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
    Plane,
    Constant(u64),
    And(Product),
    Step(Step, Register),
    /// Sliders, and the squares that they can pass.
    Slide(Lines, [Register; 2]),
    /// The first register, a number, plus the weighted size of the second.
    AddCount([Register; 2], i64),
}

impl Instruction {
    pub fn operands(&self) -> &[Register] {
        match self {
            Instruction::Plane | Instruction::Constant(_) => &[],
            Instruction::And(product) => product.registers(),
            Instruction::Step(_, operand) => std::slice::from_ref(operand),
            Instruction::Slide(_, operands) | Instruction::AddCount(operands, _) => operands,
        }
    }

    /// In vector operations, roughly.
    pub fn cost(&self) -> f32 {
        match self {
            Instruction::Plane | Instruction::Constant(_) => 0.0,
            Instruction::And(product) => 2.0 * product.registers().len() as f32,
            Instruction::Step(Step::Shift(_) | Step::Beside | Step::Pawn(_), _) => 5.0,
            Instruction::Step(..) | Instruction::AddCount(..) => 12.0,
            Instruction::Slide(..) => 64.0,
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
}

impl Test {
    pub fn operands(&self) -> &[Register] {
        match self {
            Test::Any(product) => product.registers(),
            Test::Compare(operand, _) => std::slice::from_ref(operand),
            Test::Pattern { .. } => &[],
        }
    }
}

/// One bit for each move word.
pub type WordSet = [u64; (1 << 16) / 64];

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
    Moves(Arc<WordSet>),
    Legal(Legal),
    Fact(Fact),
}

impl Node {
    pub fn children(&self) -> &[NodeId] {
        match self {
            Node::Not(child) | Node::Ever(child) | Node::Count(child, _) => std::slice::from_ref(child),
            Node::And(children) | Node::Or(children) | Node::Time(_, children) => children,
            Node::Constant(_)
            | Node::Header(_)
            | Node::Test(..)
            | Node::Moves(_)
            | Node::Legal(_)
            | Node::Fact(_) => &[],
        }
    }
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

    /// The number of passes over a block: instructions and tests.
    pub fn vector_operations(&self) -> usize {
        let tests = self.nodes.iter().filter(|node| matches!(node, Node::Test(..)));
        self.instructions.iter().filter(|instruction| instruction.cost() > 0.0).count() + tests.count()
    }
}
