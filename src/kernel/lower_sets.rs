//! From square sets and their tests to instructions. Equal subexpressions get one register.

use std::collections::BTreeSet;

use foldhash::HashMap;
use indexmap::IndexSet;
use shakmaty::{Color, Role};

use super::positions::INPUTS;
use super::program::{Instruction, Operand, Product, Register, Test};
use super::view::{Input, View};
use crate::chess::{PieceSet, Planes};
use crate::language::{BoardTest, Comparison, Completeness, Lines, Op, Set, Step, Tally};

const WIDTH: usize = Product::WIDTH;

#[derive(Default)]
pub struct SetLowering<'a> {
    /// Without one, the inputs are the planes of the board.
    view: Option<&'a View>,
    /// Those of the registers from [`INPUTS`] on.
    instructions: IndexSet<Instruction>,
    /// A cover is slow to find, and a large query asks for the same few again and again.
    covered: HashMap<PieceSet, Operand>,
}

impl<'a> SetLowering<'a> {
    pub fn in_view(view: &'a View) -> SetLowering<'a> {
        SetLowering { view: Some(view), ..SetLowering::default() }
    }

    /// For each register.
    pub fn into_instructions(self) -> Vec<Instruction> {
        std::iter::repeat_n(Instruction::Input, INPUTS).chain(self.instructions).collect()
    }

    /// The test of one of the view's counts that answers `test`.
    pub fn counted(&self, test: &BoardTest) -> Option<Test> {
        self.view?;
        let (input, comparison) = Input::counting(test)?;
        Some(Test::Compare(self.input(&input)?, comparison))
    }

    fn input(&self, wanted: &Input) -> Option<Register> {
        self.view?.inputs.iter().position(|input| input == wanted)
    }

    pub fn any(&mut self, set: &Set) -> Test {
        Test::Any(Product::new(self.factors(set)))
    }

    pub fn compare(&mut self, tally: &Tally, comparison: Comparison) -> Test {
        let mut sum = self.emit(Instruction::Constant(0));
        for (weight, set) in tally {
            let set = self.register(set);
            sum = self.emit(Instruction::AddCount([sum.register, set], *weight));
        }
        Test::Compare(sum.register, comparison)
    }

    pub fn pattern(&mut self, planes: Planes, completeness: Completeness) -> Test {
        match completeness {
            Completeness::Partial => Test::Pattern { planes, squares: planes.occupied().0 },
            Completeness::Whole => Test::Pattern { planes, squares: !0 },
            Completeness::AllPawns => {
                let mut differences = Vec::new();
                for pawn in Color::ALL.map(Color::pawn) {
                    let (found, wanted) =
                        (Set::Pieces(PieceSet::piece(pawn)), Set::Fixed(planes.pieces(pawn)));
                    differences.push(Set::and([found.clone(), wanted.clone().complement()]));
                    differences.push(Set::and([found.complement(), wanted]));
                }
                Test::Compare(self.register(&Set::or(differences)), Comparison::new(Op::Equal, 0))
            }
        }
    }

    /// The registers to compute for `operands`, lowest first.
    pub fn needed_for(&self, operands: &[Register]) -> Vec<Register> {
        let (mut needed, mut open) = (BTreeSet::new(), operands.to_vec());
        while let Some(register) = open.pop() {
            let Some(instruction) = register.checked_sub(INPUTS).map(|index| &self.instructions[index])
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
        Operand { register: INPUTS + self.instructions.insert_full(instruction).0, negated: false }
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
                let mut parts: Vec<&Set> = parts.iter().collect();
                let mut complements = Vec::new();
                for color in Color::ALL {
                    complements.extend(self.take_attacks(color, &mut parts).map(|attacks| !attacks));
                }
                complements.extend(parts.iter().map(|part| !self.set(part)));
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

    /// If the parts of a union hold all that one side attacks, one instruction takes their place. It keeps
    /// in the processor's registers what a dozen would store and load.
    fn take_attacks(&mut self, color: Color, parts: &mut Vec<&Set>) -> Option<Operand> {
        let pieces = |roles: &[Role]| Set::Pieces(roles.iter().map(|role| role.of(color)).collect());
        let diagonal = pieces(&[Role::Bishop, Role::Queen]);
        let blockers = parts.iter().find_map(|part| match part {
            Set::Slide(Lines::Diagonal, sets) if sets[0] == diagonal => Some(sets[1].clone()),
            _ => None,
        })?;
        let attacks = [
            pieces(&[Role::Pawn]).step(Step::Pawn(color)),
            pieces(&[Role::Knight]).step(Step::Knight),
            pieces(&[Role::King]).step(Step::King),
            diagonal.slide(Lines::Diagonal, blockers.clone()),
            pieces(&[Role::Rook, Role::Queen]).slide(Lines::Straight, blockers.clone()),
        ];
        if self.view.is_some() || !attacks.iter().all(|part| parts.contains(&part)) {
            return None;
        }
        parts.retain(|part| !attacks.contains(part));
        let open = self.register(&blockers.complement());
        Some(self.emit(Instruction::Attacks(color, open)))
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
                    if self.view.is_none()
                        && let [cube] = &cover(*kinds)[..]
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
        if let Some(register) = Input::for_squares(kinds).and_then(|input| self.input(&input)) {
            return Operand { register, negated: kinds.has_empty_square() };
        } else if let Some(&operand) = self.covered.get(&kinds) {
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
        let planes = (0..INPUTS).filter(|plane| asked >> plane & 1 == 1);
        cover.push(
            planes.map(|register| Operand { register, negated: values >> register & 1 == 0 }).collect(),
        );
    }
    cover
}
