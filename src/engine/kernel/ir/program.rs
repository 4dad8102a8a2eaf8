//! This module defines [`Program`], the compiled form of a query.
//!
//! A program has two levels. Its nodes are logic and time operators, which give one bit for each slot (a position in a
//! batch). The tests among the nodes run vector instructions on registers, and those may load a [`Series`]. A node's
//! children always come before it in the list. A program does not change once it is built, so threads can share it.

use std::sync::Arc;

use shakmaty::Color;

use super::instruction::{Calculation, Formula, Instruction, NodeId, Test};
use crate::chess::{ColumnName, Sidecars};
use crate::kernel::cost::Cycles;
use crate::kernel::simd::words::WordSet;
use crate::kernel::view::changes::ViewReplay;
use crate::language::{Comparison, Expr, Fact, HeaderTest, Legal, PlyMeasure, TimeOp, Variable};
use crate::tablebases::{Metric, Tablebases};

/// A test of a whole game that the moves of one line cannot answer.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum GameTest {
    Header(HeaderTest),
    /// This condition holds for one of the game's lines.
    AnyLine(Expr),
}

/// A condition that holds or does not hold at each slot.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    Constant(bool),
    Not(NodeId),
    And(Vec<NodeId>),
    Or(Vec<NodeId>),
    /// The game passes the test that has this index in [`Program::game_tests`].
    Game(usize),
    /// The child holds at some ply of the game.
    Ever(NodeId),
    /// The number of the game's plies at which the child holds passes the comparison.
    Count(NodeId, Comparison),
    Time(TimeOp, Vec<NodeId>),
    /// The second child holds this many plies later, or earlier if that is negative. The first child says where the game
    /// has that ply.
    At(isize, [NodeId; 2]),
    /// The test passes on the registers that the calculation computes.
    Test(Test, Calculation),
    /// The condition that has this index in [`Program::viewed`] holds.
    Viewed(usize),
    /// This side is to move and in check. The child tests that on the board, for positions without stored checks.
    InCheck(Color, NodeId),
    /// The move that led to the position is in the set.
    Moves(Arc<WordSet>),
    Legal(Legal),
    Fact(Fact),
    /// The game has at least this many plies after the current one.
    PliesLeft(usize),
    /// The game has at least this many plies before the current one.
    PliesBefore(usize),
    /// The body holds for at least one of the pieces, each of which is followed from the start of the game.
    SomePiece(BoundBody),
}

impl Node {
    pub fn children(&self) -> &[NodeId] {
        match self {
            Node::Not(child) | Node::Ever(child) | Node::Count(child, _) | Node::InCheck(_, child) => {
                std::slice::from_ref(child)
            }
            Node::And(children) | Node::Or(children) | Node::Time(_, children) => children,
            Node::At(_, children) => children,
            Node::Constant(_)
            | Node::Game(_)
            | Node::PliesBefore(_)
            | Node::Test(..)
            | Node::Viewed(_)
            | Node::Moves(_)
            | Node::Legal(_)
            | Node::Fact(_)
            | Node::PliesLeft(_)
            | Node::SomePiece(_) => &[],
        }
    }
}

/// A condition that runs on the whole batch once for each value of its variable.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct BoundBody {
    pub variable: Variable,
    /// The squares or pieces over which the variable ranges.
    pub over: Formula,
    /// An index into [`Program::bodies`].
    pub body: usize,
}

/// A set or a number for each slot that cannot be computed from the registers of that slot alone.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Series {
    /// The union of the set over all plies of the game so far.
    Trail(Formula),
    /// The current squares of the pieces that were in the set at the start of the game.
    Followed(Formula),
    /// The square on which the piece that has just moved began the game.
    Origin,
    /// The squares from which a legal move starts.
    LegalFrom,
    /// The squares to which the pieces in the set can legally move.
    LegalTo(Formula),
    /// The number of legal moves.
    LegalMoves,
    /// The value of a user's column. This series and the next are [`Real::UNKNOWN`](crate::real::Real::UNKNOWN) where they
    /// have no value.
    Column(ColumnName),
    /// What the tablebases say. They are asked only where the node holds.
    Probe(NodeId, Metric, Tablebases),
    /// The formula's value at the first ply at which the node holds. It is the same for the whole game.
    First(NodeId, Formula),
    /// The formula's greatest value over the plies at which the node holds. It is the same for the whole game.
    Max(NodeId, Formula),
    /// A measure, such as the count, of the game's plies at which the node holds.
    OfPlies(PlyMeasure, NodeId),
    /// The squares for which the body holds, where the body cannot run as a loop within one calculation.
    Those(BoundBody),
}

/// A condition that is evaluated only at the plies that change its view, the few numbers that it reads of a board.
#[derive(Debug)]
pub struct Viewed {
    pub replay: Arc<ViewReplay>,
    /// The condition's own program, which reads the inputs of the view instead of the planes.
    pub program: Program,
}

/// The data that a program may request from its positions.
#[derive(Clone, Copy, Debug)]
pub struct Needs {
    pub sidecars: Sidecars,
    /// Whether it asks if a side is in check.
    pub checks: bool,
    /// Whether it reads the moves themselves, and not only their number, even where checks are stored.
    pub moves: bool,
    /// Whether it reads whole boards, even where checks are stored.
    pub boards: bool,
}

/// One or more expressions that are compiled together, so that what they have in common is computed once.
#[derive(Debug)]
pub struct Program {
    /// For each register, this holds the instruction that computes it.
    pub(crate) instructions: Vec<Instruction>,
    /// For each register, this says whether it is kept for the other tests that need it.
    pub(crate) shared_registers: Vec<bool>,
    pub(crate) nodes: Vec<Node>,
    /// For each node, this says whether it has more than one parent.
    pub(crate) shared_nodes: Vec<bool>,
    /// For each node, this holds its estimated cost with all that it depends on.
    pub(crate) costs: Vec<Cycles>,
    /// The node of each compiled expression.
    pub(crate) roots: Vec<NodeId>,
    pub(crate) game_tests: Vec<GameTest>,
    pub(crate) viewed: Vec<Viewed>,
    pub(crate) series: Vec<Series>,
    /// The programs of the [`BoundBody`] conditions. Their tests of the game index this program's `game_tests`.
    pub(crate) bodies: Vec<Program>,
    /// The formula of the number, if the program computes one. The only root then says where the number is known.
    pub(crate) number: Option<Formula>,
    pub(crate) needs: Needs,
}

impl Program {
    /// Returns the tests that the caller must answer for each game, in this order.
    pub fn game_tests(&self) -> &[GameTest] {
        &self.game_tests
    }

    pub fn sidecars(&self) -> Sidecars {
        self.needs.sidecars
    }

    /// Returns the user's columns that the program reads. A column may be listed twice.
    pub fn columns(&self) -> Vec<ColumnName> {
        let own = self.series.iter().filter_map(|series| match series {
            Series::Column(name) => Some(*name),
            _ => None,
        });
        own.chain(self.bodies.iter().flat_map(Program::columns)).collect()
    }

    pub fn asks_for_checks(&self) -> bool {
        self.needs.checks
    }

    /// Returns whether the program reads the moves themselves, and not only their number. `has_checks` says whether the
    /// games have stored checks.
    pub fn reads_moves(&self, has_checks: bool) -> bool {
        self.needs.moves || (self.needs.checks && !has_checks)
    }

    /// Estimates the cost of a position, without the replay of its board.
    pub fn cost(&self) -> Cycles {
        self.roots.iter().map(|&root| self.costs[root]).sum()
    }

    /// Returns whether the program is likely to need whole boards. A program that asks for checks is not, as the stored
    /// checks rule most plies out first.
    pub fn reads_boards(&self) -> bool {
        self.needs.boards && !self.needs.checks
    }

    /// Returns, for each condition that has a view, the estimated share of the plies at which it is evaluated.
    pub fn viewed_shares(&self) -> impl Iterator<Item = f32> {
        self.viewed.iter().map(|viewed| viewed.replay.view.changing_share())
    }

    /// Returns the number of passes over a block, counting both instructions and tests.
    pub fn vector_operations(&self) -> usize {
        let tests = self.nodes.iter().filter(|node| matches!(node, Node::Test(..)));
        self.instructions.iter().filter(|instruction| instruction.cost() > Cycles::ZERO).count()
            + tests.count()
            + self.viewed.iter().map(|viewed| viewed.program.vector_operations()).sum::<usize>()
            + self.bodies.iter().map(Program::vector_operations).sum::<usize>()
    }
}
