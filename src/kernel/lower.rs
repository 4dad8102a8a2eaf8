//! From typed trees to a program. Equal subexpressions get one register or node.

use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::HashMap;
use indexmap::IndexSet;
use shakmaty::Role;

use super::program::{Instruction, Node, NodeId, Operand, PLANES, Product, Program, Register, Test, WordSet};
use crate::chess::{MoveParts, MoveWord, PieceSet};
use crate::language::{BoardTest, Expr, Fact, HeaderTest, MoveFilter, Set};

const WIDTH: usize = Product::WIDTH;

impl Program {
    pub fn new<'a>(roots: impl IntoIterator<Item = &'a Expr>) -> Program {
        let mut lowering = Lowering::default();
        let roots: Vec<NodeId> = roots.into_iter().map(|root| lowering.expr(root)).collect();
        let planes = std::iter::repeat_n(Instruction::Plane, PLANES);
        let instructions: Vec<Instruction> = planes.chain(lowering.instructions).collect();
        let nodes: Vec<Node> = lowering.nodes.into_iter().collect();

        let (mut users, mut parents) = (vec![0; instructions.len()], vec![0; nodes.len()]);
        let mut costs = Vec::with_capacity(nodes.len());
        for node in &nodes {
            for &child in node.children().iter() {
                parents[child] += 1;
            }
            let own_cost = match node {
                Node::Test(_, registers) => {
                    for &register in registers.iter() {
                        users[register] += 1;
                    }
                    8.0 + registers.iter().map(|&register| instructions[register].cost()).sum::<f32>()
                }
                Node::Moves(_) => 24.0,
                Node::Legal(_) => 1e6,
                Node::Fact(Fact::Repetition(_)) => 500.0,
                Node::Fact(fact) if fact.sidecar().is_some() => 50.0,
                _ => 1.0,
            };
            costs.push(own_cost + node.children().iter().map(|&child| costs[child]).sum::<f32>());
        }
        for &root in roots.iter() {
            parents[root] += 1;
        }
        let several = |counts: Vec<usize>| counts.into_iter().map(|count| count > 1).collect();
        let header_tests = lowering.header_tests.into_iter().collect();
        Program {
            instructions,
            shared_registers: several(users),
            nodes,
            shared_nodes: several(parents),
            costs,
            roots,
            header_tests,
        }
    }
}

#[derive(Default)]
struct Lowering {
    /// Those of the registers from [`PLANES`] on.
    instructions: IndexSet<Instruction>,
    nodes: IndexSet<Node>,
    header_tests: IndexSet<HeaderTest>,
    /// A cover is slow to find, and a large query asks for the same few again and again.
    covered: HashMap<PieceSet, Operand>,
}

impl Lowering {
    fn expr(&mut self, expr: &Expr) -> NodeId {
        let children: Vec<NodeId> = expr.children().iter().map(|child| self.expr(child)).collect();
        let node = match expr {
            Expr::Constant(value) => Node::Constant(*value),
            Expr::Not(_) => Node::Not(children[0]),
            Expr::And(_) => Node::And(children),
            Expr::Or(_) => Node::Or(children),
            Expr::Header(test) => Node::Header(self.header_tests.insert_full(test.clone()).0),
            Expr::Ever(_) => Node::Ever(children[0]),
            Expr::Count(_, comparison) => Node::Count(children[0], *comparison),
            Expr::Time(op, _) => Node::Time(op.clone(), children),
            Expr::Fact(fact) => Node::Fact(fact.clone()),
            Expr::Board(test) => self.board_test(test),
        };
        self.nodes.insert_full(node).0
    }

    fn board_test(&mut self, test: &BoardTest) -> Node {
        let test = match test {
            BoardTest::Move(filter) => return Node::Moves(word_set(filter)),
            BoardTest::Legal(question) => return Node::Legal(*question),
            BoardTest::Any(set) => Test::Any(Product::new(self.factors(set))),
            BoardTest::Pattern { planes, exact } => {
                Test::Pattern { planes: *planes, squares: if *exact { !0 } else { planes.occupied().0 } }
            }
            BoardTest::Compare(tally, comparison) => {
                let mut sum = self.emit(Instruction::Constant(0));
                for (weight, set) in tally {
                    let set = self.register(set);
                    sum = self.emit(Instruction::AddCount([sum.register, set], *weight));
                }
                Test::Compare(sum.register, *comparison)
            }
        };
        let registers = self.needed_for(test.operands());
        Node::Test(test, registers)
    }

    /// The registers to compute for `operands`, lowest first.
    fn needed_for(&self, operands: &[Register]) -> Vec<Register> {
        let (mut needed, mut open) = (BTreeSet::new(), operands.to_vec());
        while let Some(register) = open.pop() {
            let Some(instruction) = register.checked_sub(PLANES).map(|index| &self.instructions[index])
            else {
                continue;
            };
            if !matches!(instruction, Instruction::Constant(_)) && needed.insert(register) {
                open.extend(instruction.operands());
            }
        }
        needed.into_iter().collect()
    }

    fn emit(&mut self, instruction: Instruction) -> Operand {
        Operand { register: PLANES + self.instructions.insert_full(instruction).0, negated: false }
    }

    fn set(&mut self, set: &Set) -> Operand {
        match set {
            Set::Squares(squares) | Set::Fixed(squares) => self.emit(Instruction::Constant(squares.0)),
            Set::Not(inner) => !self.set(inner),
            Set::Pieces(kinds) => self.pieces(*kinds),
            Set::And(_) => {
                let factors = self.factors(set);
                self.and(factors)
            }
            Set::Or(parts) => {
                let complements = parts.iter().map(|part| !self.set(part)).collect();
                !self.and(complements)
            }
            Set::Step(step, inner) => {
                let inner = self.register(inner);
                self.emit(Instruction::Step(*step, inner))
            }
            Set::Slide(lines, sets) => {
                let operands = [self.register(&sets[0]), self.register(&sets[1].clone().complement())];
                self.emit(Instruction::Slide(*lines, operands))
            }
        }
    }

    /// A register that holds the set itself, and not its complement.
    fn register(&mut self, set: &Set) -> Register {
        match self.set(set) {
            operand if operand.negated => self.emit(Instruction::And(Product::new(vec![operand]))).register,
            operand => operand.register,
        }
    }

    /// At most [`WIDTH`] operands whose intersection is `set`.
    fn factors(&mut self, set: &Set) -> Vec<Operand> {
        let parts = if let Set::And(parts) = set { &parts[..] } else { std::slice::from_ref(set) };
        let mut factors = Vec::new();
        for part in parts {
            match part {
                Set::Pieces(kinds)
                    if let [cube] = &cover(*kinds)[..]
                        && (1..=(WIDTH + 1).saturating_sub(parts.len())).contains(&cube.len()) =>
                {
                    factors.extend(cube);
                }
                _ => factors.push(self.set(part)),
            }
        }
        self.narrowed(factors)
    }

    fn narrowed(&mut self, mut operands: Vec<Operand>) -> Vec<Operand> {
        operands.sort_unstable();
        operands.dedup();
        while operands.len() > WIDTH {
            let joined =
                self.emit(Instruction::And(Product::new(operands.split_off(operands.len() - WIDTH))));
            operands.push(joined);
        }
        operands
    }

    fn and(&mut self, operands: Vec<Operand>) -> Operand {
        match self.narrowed(operands) {
            none if none.is_empty() => self.emit(Instruction::Constant(!0)),
            one if one.len() == 1 => one[0],
            several => self.emit(Instruction::And(Product::new(several))),
        }
    }

    fn pieces(&mut self, kinds: PieceSet) -> Operand {
        if let Some(&operand) = self.covered.get(&kinds) {
            return operand;
        }
        let (cubes, of_complement) = (cover(kinds), cover(!kinds));
        let negated = of_complement.len() < cubes.len();
        let cubes = if negated { of_complement } else { cubes };
        let outside: Vec<Operand> = cubes.into_iter().map(|cube| !self.and(cube)).collect();
        let union = !self.and(outside);
        *self.covered.entry(kinds).or_insert(if negated { !union } else { union })
    }
}

/// Intersections of planes whose union holds exactly `kinds`. Codes that name nothing go either way.
fn cover(kinds: PieceSet) -> Vec<Vec<Operand>> {
    let codes = |asked: u16, values: u16| {
        (0..16).filter(|code| code & asked == values).fold(0u16, |set, code| set | 1 << code)
    };
    let cubes = (0..16).flat_map(|asked| {
        (0..16).filter(move |values| values & !asked == 0).map(move |values| (asked, values))
    });
    let inside: Vec<_> =
        cubes.filter(|&(asked, values)| codes(asked, values) & (!kinds).codes() == 0).collect();
    let (mut open, mut cover) = (kinds.codes(), Vec::new());
    while open != 0 {
        let merit = |&&(asked, values): &&(u16, u16)| {
            ((codes(asked, values) & open).count_ones(), asked.count_zeros())
        };
        let Some(&(asked, values)) = inside.iter().max_by_key(merit) else { break };
        open &= !codes(asked, values);
        let planes = (0..PLANES).filter(|plane| asked >> plane & 1 == 1);
        cover.push(
            planes.map(|register| Operand { register, negated: values >> register & 1 == 0 }).collect(),
        );
    }
    cover
}

fn word_set(filter: &MoveFilter) -> Arc<WordSet> {
    let (mut set, paths) = ([0; (1 << 16) / 64], filter.paths());
    let quiet_moves = (0..).map(MoveWord).take_while(|word| !word.is_capture()).filter_map(MoveWord::parts);
    for quiet in quiet_moves.filter(|&quiet| paths.contains(quiet)) {
        let captures = Role::ALL[..5].iter().map(|&role| MoveParts { captured: Some(role), ..quiet });
        for parts in captures.chain([quiet]).filter(|&parts| filter.passes(parts)) {
            let word = usize::from(parts.word().0);
            set[word / 64] |= 1 << (word % 64);
        }
    }
    Arc::new(set)
}
