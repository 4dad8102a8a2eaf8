//! Turns a completed [`Lowering`] into a [`Program`], and analyses it.
//!
//! The analysis needs the whole program. It finds the registers and nodes that are used more than once and are worth
//! caching, the data that the program reads from its positions, and the cost of each node. Costs are rough numbers of
//! vector operations, and never change an answer.

use super::Lowering;
use crate::chess::Sidecars;
use crate::kernel::ir::instruction::{Calculation, Formula, Instruction, LoadSource, NodeId, Pass};
use crate::kernel::ir::program::{BoundBody, Needs, Node, Program, Series, Viewed};
use crate::language::{Fact, TimeOp};

/// The cost of generating legal moves.
const LEGAL_COST: f32 = 2e4;
/// A register that costs at most this much is faster to recompute than to fetch from the second-level cache.
const RECOMPUTE_COST: f32 = 8.0;
/// The assumed number of times that a body runs, once for each value of its variable.
const BODY_RUNS: f32 = 4.0;

impl Lowering<'_> {
    /// Builds the program that has these roots and, if it computes a number, this formula.
    pub fn finish(self, roots: Vec<NodeId>, number: Option<Formula>) -> Program {
        let mut program = Program {
            instructions: self.assembler.into_instructions(),
            nodes: self.nodes.into_iter().collect(),
            series: self.series.into_iter().collect(),
            header_tests: self.header_tests.into_iter().collect(),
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
            Series::Origin | Series::LegalFrom | Series::LegalMoves => (None, None),
            Series::Trail(set)
            | Series::Followed(set)
            | Series::LegalTo(set)
            | Series::Those(BoundBody { over: set, .. }) => (None, Some(set)),
            Series::First(node, value) | Series::Max(node, value) => (Some(*node), Some(value)),
            Series::OfPlies(_, node) => (Some(*node), None),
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
                && self.instructions[register].cost() > RECOMPUTE_COST
        };
        self.shared_registers = (0..users.len()).map(is_worth_keeping).collect();
        self.shared_nodes = parents.into_iter().map(|parents| parents > 1).collect();
    }

    fn find_needs(&mut self) {
        let mut needs = self.needs;
        // The child of `InCheck` tests the board, and runs only where checks are not stored.
        let stand_ins: Vec<NodeId> = self
            .nodes
            .iter()
            .filter_map(|node| if let Node::InCheck(_, test) = node { Some(*test) } else { None })
            .collect();
        for (id, node) in self.nodes.iter().enumerate() {
            match node {
                Node::InCheck(..) => needs.checks = true,
                Node::Test(..) if stand_ins.contains(&id) && !self.shared_nodes[id] => {}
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
                    | Fact::Glyph(_)),
                ) => needs.sidecars = needs.sidecars.with(fact.sidecar().into_iter().collect()),
                Node::Constant(_)
                | Node::Not(_)
                | Node::And(_)
                | Node::Or(_)
                | Node::Header(_)
                | Node::Ever(_)
                | Node::Count(..)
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
    fn node_cost(&self, node: &Node, series_costs: &mut [Option<f32>]) -> f32 {
        match node {
            Node::Test(test, calculation) => test.cost() + self.calculation_cost(calculation, series_costs),
            Node::Viewed(index) => {
                let Viewed { replay, program } = &self.viewed[*index];
                4.0 + replay.view.changing_share() * program.costs[program.roots[0]]
            }
            Node::InCheck(..) => 2.0,
            Node::Moves(_) => 6.0,
            Node::Legal(_) => LEGAL_COST,
            Node::Fact(Fact::Repetition(_)) => 30.0,
            Node::Time(TimeOp::Echo(_), operands) => 60.0 + self.costs[operands[0]],
            Node::Fact(fact) if fact.sidecar().is_some() => 50.0,
            Node::SomePiece(bound) => {
                self.bound_cost(bound) + self.calculation_cost(&bound.over.calculation, series_costs)
            }
            Node::And(operands) => {
                let mut operands = operands.clone();
                operands.sort_by(|&a, &b| self.costs[b].total_cmp(&self.costs[a]));
                operands.iter().fold(0.0, |later, &operand| {
                    self.costs[operand] + self.nodes[operand].usual_share() * later
                })
            }
            _ => 1.0 + node.children().iter().map(|&child| self.costs[child]).sum::<f32>(),
        }
    }

    fn bound_cost(&self, bound: &BoundBody) -> f32 {
        let body = &self.bodies[bound.body];
        BODY_RUNS * (30.0 + body.costs[body.roots[0]])
    }

    fn calculation_cost(&self, calculation: &Calculation, series_costs: &mut [Option<f32>]) -> f32 {
        let mut cost = calculation.cost as f32;
        for load in &calculation.loads {
            cost += match load.source {
                LoadSource::Plane(_) | LoadSource::Moved(_) | LoadSource::Variable(_) => 0.0,
                LoadSource::Holds(node) => self.costs[node],
                LoadSource::Series(series) => self.series_cost(series, series_costs),
            };
        }
        cost
    }

    fn series_cost(&self, id: usize, series_costs: &mut [Option<f32>]) -> f32 {
        if let Some(cost) = series_costs[id] {
            return cost;
        }
        let own = match &self.series[id] {
            Series::LegalFrom | Series::LegalTo(_) | Series::LegalMoves => LEGAL_COST,
            Series::Those(bound) => 8.0 * self.bound_cost(bound),
            Series::Trail(_)
            | Series::Followed(_)
            | Series::Origin
            | Series::First(..)
            | Series::Max(..)
            | Series::OfPlies(..) => 30.0,
        };
        let (node, formula) = self.series[id].parts();
        let cost = own
            + node.map_or(0.0, |node| self.costs[node])
            + formula.map_or(0.0, |formula| self.calculation_cost(&formula.calculation, series_costs));
        *series_costs[id].insert(cost)
    }
}
