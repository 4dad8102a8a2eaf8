//! A query as nodes of logic, over the tests of the vector kernels and the series that those load.

use std::sync::Arc;

use shakmaty::Color;

use super::changes::ViewReplay;
use super::instruction::{Calculation, Formula, Instruction, NodeId, Test};
use super::words::WordSet;
use crate::chess::Sidecars;
use crate::language::{Comparison, Fact, HeaderTest, Legal, PlyMeasure, TimeOp, Variable};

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
    Test(Test, Calculation),
    /// An index into [`Program::viewed`].
    Viewed(usize),
    /// The side to move is in check. The child says the same, for positions that do not know it.
    InCheck(Color, NodeId),
    Moves(Arc<WordSet>),
    Legal(Legal),
    Fact(Fact),
    SomePiece(BoundBody),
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
            | Node::Fact(_)
            | Node::SomePiece(_) => &[],
        }
    }
}

/// A condition that runs on the whole batch once for each value of its variable.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct BoundBody {
    pub variable: Variable,
    pub over: Formula,
    /// An index into [`Program::bodies`].
    pub body: usize,
}

/// A set or a number for each slot, which takes more than the registers of that slot.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Series {
    Trail(Formula),
    Followed(Formula),
    Origin,
    LegalFrom,
    LegalTo(Formula),
    LegalMoves,
    /// For the whole game, the value at the first ply at which the node holds.
    First(NodeId, Formula),
    /// For the whole game, the greatest value where the node holds.
    Max(NodeId, Formula),
    OfPlies(PlyMeasure, NodeId),
    Those(BoundBody),
}

/// A condition that is evaluated only where a view of the board changes.
#[derive(Debug)]
pub struct Viewed {
    pub replay: Arc<ViewReplay>,
    /// Its inputs are those of the view.
    pub program: Program,
}

/// What a program may ask of its positions.
#[derive(Clone, Copy, Debug)]
pub struct Needs {
    pub sidecars: Sidecars,
    pub checks: bool,
    /// More of the moves than their number, even where checks are stored.
    pub moves: bool,
    /// Likewise, whole boards.
    pub boards: bool,
}

/// Expressions compiled together, so that what they have in common is computed once.
#[derive(Debug)]
pub struct Program {
    pub(super) instructions: Vec<Instruction>,
    /// For each register, whether it is kept for the other tests that need it.
    pub(super) shared_registers: Vec<bool>,
    pub(super) nodes: Vec<Node>,
    /// For each node, whether it has more than one parent.
    pub(super) shared_nodes: Vec<bool>,
    pub(super) costs: Vec<f32>,
    pub(super) roots: Vec<NodeId>,
    pub(super) header_tests: Vec<HeaderTest>,
    pub(super) viewed: Vec<Viewed>,
    pub(super) series: Vec<Series>,
    /// Their header tests are among this program's.
    pub(super) bodies: Vec<Program>,
    /// If the program is of a number. The one root then says where that is known.
    pub(super) number: Option<Formula>,
    pub(super) needs: Needs,
}

impl Program {
    /// The caller answers these for each game, in this order.
    pub fn header_tests(&self) -> &[HeaderTest] {
        &self.header_tests
    }

    pub fn sidecars(&self) -> Sidecars {
        self.needs.sidecars
    }

    pub fn asks_for_checks(&self) -> bool {
        self.needs.checks
    }

    /// Whether it needs to know more of the moves than their number.
    pub fn reads_moves(&self, has_checks: bool) -> bool {
        self.needs.moves || (self.needs.checks && !has_checks)
    }

    /// For a ply, very roughly.
    pub fn cycles(&self) -> f32 {
        const OPERATIONS_A_CYCLE: f32 = 10.0;
        self.roots.iter().map(|&root| self.costs[root]).sum::<f32>() / OPERATIONS_A_CYCLE
    }

    /// Whether it is likely to need whole boards. A test of check has stored bits before it.
    pub fn reads_boards(&self) -> bool {
        self.needs.boards && !self.needs.checks
    }

    /// Whole boards should stay in the cache. With many nodes, larger batches spare more overhead.
    pub fn batch_slots(&self) -> usize {
        const FEW_NODES: usize = 5;
        if self.reads_boards() && self.nodes.len() <= FEW_NODES { 1024 } else { 4096 }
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
            + self.bodies.iter().map(Program::vector_operations).sum::<usize>()
    }
}
