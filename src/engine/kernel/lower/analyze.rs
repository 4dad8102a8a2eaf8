//! This module turns a completed [`Lowering`] into a [`Program`], and analyses it.
//!
//! The analysis needs the whole program. It finds the registers and nodes that are used more than once and are worth
//! caching, the data that the program reads from its positions, and the cost of each node. None of that changes
//! an answer.

use std::cmp::Reverse;

use super::Lowering;
use crate::chess::Sidecars;
use crate::kernel::cost::{self, Cycles};
use crate::kernel::ir::instruction::{Calculation, Formula, Instruction, LoadSource, NodeId, Pass};
use crate::kernel::ir::program::{BoundBody, Needs, Node, Program, Series, Viewed};
use crate::language::{Fact, TimeOp};

/// The assumed number of times that a body runs, once for each value of its variable.
const BODY_RUNS: f32 = 4.0;
/// The assumed number of times that the body of a `those` runs if it cannot be a loop, once for each square of a batch.
const SQUARE_RUNS: f32 = 32.0;

impl Lowering<'_> {
    /// Builds the program that has these roots and, if it computes a number, this formula.
    pub fn finish(self, roots: Vec<NodeId>, number: Option<Formula>) -> Program {
        let mut program = Program {
            instructions: self.assembler.into_instructions(),
            nodes: self.nodes.into_iter().collect(),
            series: self.series.into_iter().collect(),
            game_tests: self.game_tests.into_iter().collect(),
            viewed: self.viewed,
            bodies: self.bodies,
            roots,
            number,
            shared_registers: Vec::new(),
            shared_nodes: Vec::new(),
            costs: Vec::new(),
            needs: Needs { sidecars: Sidecars::NONE, checks: false, moves: false, boards: false },
        };
        program.find_shared();
        program.find_needs();
        let mut series_costs = vec![None; program.series.len()];
        for node in 0..program.nodes.len() {
            let cost = program.node_cost(&program.nodes[node], &mut series_costs);
            program.costs.push(cost);
        }
        program
    }
}

impl Series {
    /// Returns the node and the formula that the series depends on, where it has them.
    fn parts(&self) -> (Option<NodeId>, Option<&Formula>) {
        match self {
            Series::Origin | Series::LegalFrom | Series::LegalMoves | Series::Column(_) => (None, None),
            Series::Trail(set)
            | Series::Followed(set)
            | Series::LegalTo(set)
            | Series::Those(BoundBody { over: set, .. }) => (None, Some(set)),
            Series::First(node, value) | Series::Max(node, value) => (Some(*node), Some(value)),
            Series::OfPlies(_, node) | Series::Probe(node, ..) => (Some(*node), None),
        }
    }
}

impl Node {
    /// Estimates, from the kind of node alone, the share of the evaluated slots at which it holds.
    pub fn usual_share(&self) -> f32 {
        match self {
            Node::InCheck(..) | Node::Fact(Fact::LastPly) => 0.03,
            Node::Moves(_) => 0.2,
            _ => 0.5,
        }
    }

    fn calculation(&self) -> Option<&Calculation> {
        match self {
            Node::Test(_, calculation) => Some(calculation),
            Node::SomePiece(bound) => Some(&bound.over.calculation),
            _ => None,
        }
    }
}

impl Program {
    /// Returns the calculations of the series and of the program's number, but not those of the nodes.
    fn formulas(&self) -> impl Iterator<Item = &Calculation> {
        self.series
            .iter()
            .filter_map(|series| series.parts().1)
            .chain(&self.number)
            .map(|formula| &formula.calculation)
    }

    /// Marks the registers and nodes whose results the evaluator should cache.
    fn find_shared(&mut self) {
        let (mut users, mut parents) = (vec![0; self.instructions.len()], vec![0; self.nodes.len()]);
        let of_series = self.series.iter().filter_map(|series| series.parts().0);
        for node in self.nodes.iter().flat_map(Node::children).chain(&self.roots).copied().chain(of_series) {
            parents[node] += 1;
        }
        for node in &self.nodes {
            // Each repetition evaluates the steps again.
            if let Node::Time(TimeOp::Repeat(_), line) = node {
                line.iter().for_each(|&step| parents[step] += 1);
            }
        }
        for calculation in self.nodes.iter().filter_map(Node::calculation).chain(self.formulas()) {
            for pass in &calculation.passes {
                if let Pass::Compute(register) = *pass {
                    users[register] += 1;
                }
            }
            for load in &calculation.loads {
                // The load reads the evaluator's cache, which only shared nodes have.
                if let LoadSource::Holds(node) = load.source {
                    parents[node] += 2;
                }
            }
        }
        // A load is valid only for the requested slots, so a register that depends on one is never cached.
        let mut can_be_kept = Vec::with_capacity(users.len());
        for instruction in &self.instructions {
            let is_transient = matches!(instruction, Instruction::Load(_) | Instruction::Member(..));
            can_be_kept
                .push(!is_transient && instruction.operands().iter().all(|&operand| can_be_kept[operand]));
        }
        let is_worth_keeping = |register: usize| {
            users[register] > 1
                && can_be_kept[register]
                && self.instructions[register].cost() > cost::FETCH_REGISTER
        };
        self.shared_registers = (0..users.len()).map(is_worth_keeping).collect();
        self.shared_nodes = parents.into_iter().map(|parents| parents > 1).collect();
    }

    fn find_needs(&mut self) {
        let mut needs = self.needs;
        // The child of `InCheck` tests the board, and runs only where checks are not stored.
        let board_checks: Vec<NodeId> = self
            .nodes
            .iter()
            .filter_map(|node| if let Node::InCheck(_, test) = node { Some(*test) } else { None })
            .collect();
        for (id, node) in self.nodes.iter().enumerate() {
            match node {
                Node::InCheck(..) => needs.checks = true,
                Node::Test(..) if board_checks.contains(&id) && !self.shared_nodes[id] => {}
                Node::Test(_, calculation) => {
                    needs.boards |= calculation.reads_planes();
                    needs.moves |= calculation.reads_planes() || calculation.reads_moves();
                }
                Node::Viewed(_)
                | Node::Moves(_)
                | Node::Legal(_)
                | Node::SomePiece(_)
                | Node::Time(TimeOp::Echo(_), _)
                | Node::Fact(Fact::Repetition(_) | Fact::CanCastle(..)) => needs.moves = true,
                Node::Fact(
                    fact @ (Fact::ToMove(_)
                    | Fact::Phase(_)
                    | Fact::Ply(_)
                    | Fact::LastPly
                    | Fact::MoveNumber(_)
                    | Fact::Clock(..)
                    | Fact::Eval(_)
                    | Fact::Comment(_)
                    | Fact::Glyph(_)
                    | Fact::InVariation
                    | Fact::AfterMove
                    | Fact::Supplied(_)),
                ) => needs.sidecars = needs.sidecars.with(fact.sidecar().into_iter().collect()),
                Node::Constant(_)
                | Node::Not(_)
                | Node::And(_)
                | Node::Or(_)
                | Node::Game(_)
                | Node::PliesLeft(_)
                | Node::PliesBefore(_)
                | Node::Ever(_)
                | Node::Count(..)
                | Node::At(..)
                | Node::Time(..) => {}
            }
        }
        needs.boards |= self.formulas().any(Calculation::reads_planes);
        needs.moves |=
            self.formulas().any(|calculation| calculation.reads_planes() || calculation.reads_moves())
                || self.series.iter().any(|series| {
                    matches!(
                        series,
                        Series::Followed(_)
                            | Series::Origin
                            | Series::LegalFrom
                            | Series::LegalTo(_)
                            | Series::LegalMoves
                            | Series::Probe(..)
                    )
                });
        for Program { needs: inner, .. } in &self.bodies {
            needs = Needs {
                sidecars: needs.sidecars.with(inner.sidecars),
                checks: needs.checks || inner.checks,
                moves: needs.moves || inner.moves,
                boards: needs.boards || inner.boards,
            };
        }
        self.needs = needs;
    }

    /// Estimates the cost of a node. The costs of all earlier nodes must be known.
    fn node_cost(&self, node: &Node, series_costs: &mut [Option<Cycles>]) -> Cycles {
        match node {
            Node::Test(test, calculation) => test.cost() + self.calculation_cost(calculation, series_costs),
            Node::Viewed(index) => {
                let Viewed { replay, program } = &self.viewed[*index];
                cost::SPREAD + program.cost() * replay.view.changing_share()
            }
            Node::InCheck(..) => cost::STORED_CHECK,
            Node::Moves(_) => cost::MOVE_TEST,
            Node::Legal(_) => cost::LEGAL_MOVES,
            Node::Fact(Fact::Repetition(_)) => cost::SCALAR_PASS,
            Node::Time(TimeOp::Echo(_), operands) => cost::ECHO + self.costs[operands[0]],
            Node::Fact(fact) if fact.sidecar().is_some() => cost::SIDECAR,
            Node::SomePiece(bound) => {
                self.body_cost(bound) * BODY_RUNS
                    + self.calculation_cost(&bound.over.calculation, series_costs)
            }
            Node::And(operands) => {
                // The cheapest operand runs first, and each later one only where the earlier ones hold.
                let mut operands = operands.clone();
                operands.sort_by_key(|&operand| Reverse(self.costs[operand]));
                operands.iter().fold(Cycles::ZERO, |later, &operand| {
                    self.costs[operand] + later * self.nodes[operand].usual_share()
                })
            }
            _ => cost::LOGIC + node.children().iter().map(|&child| self.costs[child]).sum(),
        }
    }

    /// Estimates one run of a body, with the pass that gives its variable a value.
    fn body_cost(&self, bound: &BoundBody) -> Cycles {
        cost::SCALAR_PASS + self.bodies[bound.body].cost()
    }

    fn calculation_cost(&self, calculation: &Calculation, series_costs: &mut [Option<Cycles>]) -> Cycles {
        let loaded = calculation.loads.iter().map(|load| match load.source {
            LoadSource::Plane(_)
            | LoadSource::Moved(_)
            | LoadSource::Reach
            | LoadSource::MaterialGain(_)
            | LoadSource::Variable(_) => Cycles::ZERO,
            LoadSource::Holds(node) => self.costs[node],
            LoadSource::Series(series) => self.series_cost(series, series_costs),
        });
        calculation.cost + loaded.sum()
    }

    fn series_cost(&self, id: usize, series_costs: &mut [Option<Cycles>]) -> Cycles {
        if let Some(cost) = series_costs[id] {
            return cost;
        }
        let own = match &self.series[id] {
            Series::LegalFrom | Series::LegalTo(_) | Series::LegalMoves | Series::Probe(..) => {
                cost::LEGAL_MOVES
            }
            Series::Column(_) => cost::SIDECAR,
            Series::Those(bound) => self.body_cost(bound) * SQUARE_RUNS,
            Series::Trail(_)
            | Series::Followed(_)
            | Series::Origin
            | Series::First(..)
            | Series::Max(..)
            | Series::OfPlies(..) => cost::SCALAR_PASS,
        };
        let (node, formula) = self.series[id].parts();
        let cost = own
            + node.map_or(Cycles::ZERO, |node| self.costs[node])
            + formula
                .map_or(Cycles::ZERO, |formula| self.calculation_cost(&formula.calculation, series_costs));
        *series_costs[id].insert(cost)
    }
}
