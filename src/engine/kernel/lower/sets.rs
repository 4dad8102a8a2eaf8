//! This module lowers sets of squares, and the tests on them, to vector instructions.
//!
//! A set becomes an [`Operand`], which is a register or its complement. A complement therefore costs nothing, and a
//! union is lowered as the complement of an intersection. A condition inside a set becomes a *mask*: the full set where
//! it holds, and the empty set elsewhere. What depends on plies at no fixed distance, or on legal moves, becomes a
//! [`Series`] that is computed first and then loaded.

use shakmaty::Color;

use super::Lowering;
use crate::chess::{MoveSquares, PieceSet, Planes};
use crate::kernel::ir::instruction::{
    Instruction, Load, LoadSource, Operand, Population, Product, Register, Test,
};
use crate::kernel::ir::program::{Node, Series};
use crate::kernel::replay::positions::INPUTS;
use crate::kernel::view::Input;
use crate::language::{Binding, BoardTest, Comparison, Completeness, Expr, Op, Set, Subtree, Tally};

impl Lowering<'_> {
    /// Returns a comparison that answers `test` from one of the view's counts, or `None` if there is no such count.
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

    /// Returns a register that holds the weighted sum of the sizes of the sets.
    pub fn tally(&mut self, tally: &Tally) -> Register {
        let mut sum = self.emit(Instruction::Constant(0));
        for (weight, set) in tally {
            let set = self.register(set);
            sum = self.emit(Instruction::AddCount([sum.register, set], *weight));
        }
        sum.register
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

    pub fn emit(&mut self, instruction: Instruction) -> Operand {
        self.assembler.emit(instruction)
    }

    /// Returns an operand that reads a source at the scope's offset.
    pub fn load(&mut self, source: LoadSource) -> Operand {
        match (source, self.scope.offset) {
            (LoadSource::Plane(register), 0) => Operand { register, negated: false },
            (_, offset) => self.emit(Instruction::Load(Load { source, offset })),
        }
    }

    pub fn set(&mut self, set: &Set) -> Operand {
        match set {
            Set::Squares(squares) | Set::Fixed(squares) => self.emit(Instruction::Constant(squares.0)),
            Set::Not(inner) => !self.set(inner),
            Set::Pieces(kinds) => self.pieces(*kinds),
            Set::And(_) => {
                let factors = self.factors(set);
                self.assembler.and(factors)
            }
            Set::Or(parts) => {
                let complements = parts.iter().map(|part| !self.set(part)).collect();
                !self.assembler.and(complements)
            }
            Set::Step(step, inner) => {
                let inner = self.register(inner);
                self.emit(Instruction::Step(*step, inner))
            }
            Set::Slide(lines, sets) => {
                let operands = [self.register(&sets[0]), self.register(&sets[1].clone().complement())];
                self.emit(Instruction::Slide(*lines, self.population(&sets[0]), operands))
            }
            Set::Attacks(sets) => self.attacks(&sets[0], &sets[1]),
            Set::Moved(which) => self.load(LoadSource::Moved(*which)),
            Set::Variable(variable) => {
                match self.scope.members.iter().rfind(|(bound, _)| bound == variable) {
                    Some(&(_, register)) => Operand { register, negated: false },
                    None => self.load(LoadSource::Variable(*variable)),
                }
            }
            Set::Those(binding) => self.those(binding),
            Set::When(expr) => self.mask(expr),
            Set::At(..) if let Some((plies, inner)) = set.at_distance() => {
                self.at_offset(plies, |this| this.set(inner))
            }
            Set::At(other, inner) => {
                let (there, value) = (self.add(Node::Fact(other.as_fact())), self.formula(inner));
                self.series(Series::First(there, value))
            }
            Set::Trail(inner) => {
                let squares = self.formula(inner);
                self.series(Series::Trail(squares))
            }
            Set::Followed(inner) => {
                let squares = self.formula(inner);
                self.series(Series::Followed(squares))
            }
            Set::Origin => self.series(Series::Origin),
            Set::LegalFrom => self.series(Series::LegalFrom),
            Set::LegalTo(inner) => {
                let movers = self.formula(inner);
                self.series(Series::LegalTo(movers))
            }
        }
    }

    /// Lowers `those`: to an intersection if the body ignores the variable, to a loop within the calculation if
    /// possible, and otherwise to a series.
    fn those(&mut self, binding: &Binding) -> Operand {
        let Binding { variable, over, body } = binding;
        if !variable.occurs_in(Subtree::Condition(body)) {
            let parts = vec![self.set(over), self.mask(body)];
            return self.assembler.and(parts);
        } else if !variable.stays_in_lanes(Subtree::Condition(body)) {
            let bound = self.bound(*variable, over, body);
            return self.series(Series::Those(bound));
        }
        let over = self.register(over);
        let member = self.emit(Instruction::Member(over, *variable)).register;
        self.scope.members.push((*variable, member));
        let holds = self.mask(body);
        self.scope.members.pop();
        let holds = self.assembler.plain(holds);
        self.emit(Instruction::Those([member, holds]))
    }

    /// Returns an operand that is the full set where `expr` holds, and the empty set elsewhere.
    pub fn mask(&mut self, expr: &Expr) -> Operand {
        let has_member =
            self.scope.members.iter().any(|(variable, _)| variable.occurs_in(Subtree::Condition(expr)));
        // A separate node is preferred, as it is asked about fewer slots and has the shortcuts. But it cannot see a
        // loop's variable, and a view's program has no other nodes to load.
        let stays_here = has_member || self.view.is_some();
        match expr {
            Expr::Constant(value) => self.emit(Instruction::Constant(if *value { !0 } else { 0 })),
            Expr::Not(inner) => !self.mask(inner),
            Expr::And(parts) if stays_here => {
                let masks = parts.iter().map(|part| self.mask(part)).collect();
                self.assembler.and(masks)
            }
            Expr::Or(parts) if stays_here => {
                let complements = parts.iter().map(|part| !self.mask(part)).collect();
                !self.assembler.and(complements)
            }
            Expr::Board(BoardTest::Any(set)) if stays_here || self.side_in_check(expr).is_none() => {
                let set = self.register(set);
                self.emit(Instruction::Any(set))
            }
            Expr::Board(BoardTest::Compare(tally, comparison)) if stays_here => {
                let sum = self.tally(tally);
                self.emit(Instruction::Compare(sum, *comparison))
            }
            Expr::Compare(number, comparison) if stays_here => self.compared(number, *comparison),
            Expr::Time(op, operands) if has_member && let Some(plies) = op.offset() => {
                self.at_offset(plies, |this| this.mask(&operands[0]))
            }
            _ => {
                let node = self.in_new_scope(|this| this.expr(expr));
                self.load(LoadSource::Holds(node))
            }
        }
    }

    /// Returns what `lower` gives `plies` plies later, or the empty set where the game lacks that ply.
    fn at_offset(&mut self, plies: isize, lower: impl FnOnce(&mut Self) -> Operand) -> Operand {
        self.scope.offset += plies;
        let mut parts = vec![lower(self)];
        parts.extend(self.is_in_game());
        self.scope.offset -= plies;
        self.assembler.and(parts)
    }

    /// Emits one instruction for the attacks of the pieces on `attackers`. It keeps in the processor's registers what two
    /// dozen steps and slides would store and load.
    fn attacks(&mut self, attackers: &Set, glass: &Set) -> Operand {
        let open = self.register(&glass.clone().other_pieces().complement());
        let [a, b, c, d] = [0, 1, 2, 3].map(|plane| self.load(LoadSource::Plane(plane)).register);
        if let Some(color) =
            Color::ALL.into_iter().find(|&color| *attackers == Set::Pieces(PieceSet::side(color)))
        {
            return self.emit(Instruction::Attacks(color, [a, b, c, d, open]));
        }
        // An empty square attacks nothing, and a set that includes the empty squares takes fewer planes to express.
        let factors = attackers.factors().iter().map(|factor| match factor {
            Set::Pieces(kinds) => Set::Pieces(*kinds | PieceSet::EMPTY_SQUARE),
            _ => factor.clone(),
        });
        let (population, attackers) = (self.population(attackers), self.register(&Set::and(factors)));
        self.emit(Instruction::AttacksFrom(population, [a, b, c, d, open, attackers]))
    }

    /// Returns how many squares a set can have. Only the boards of games are known to have one king a side.
    fn population(&self, set: &Set) -> Population {
        let is_single = |factor: &Set| match factor {
            Set::Moved(MoveSquares::From | MoveSquares::To) | Set::Variable(_) => true,
            Set::Pieces(kinds) => Color::ALL.iter().any(|color| *kinds == PieceSet::piece(color.king())),
            Set::At(_, inner) => self.population(inner) == Population::AtMostOne,
            _ => false,
        };
        if self.follows_games && set.factors().iter().any(is_single) {
            Population::AtMostOne
        } else {
            Population::Any
        }
    }

    /// Returns a register that holds the set itself, and not its complement.
    pub fn register(&mut self, set: &Set) -> Register {
        let operand = self.set(set);
        self.assembler.plain(operand)
    }

    /// Returns at most [`Product::WIDTH`] operands whose intersection is `set`.
    pub fn factors(&mut self, set: &Set) -> Vec<Operand> {
        let (parts, mut factors) = (set.factors(), Vec::new());
        for part in parts {
            match part {
                Set::Pieces(kinds)
                    if self.view.is_none()
                        && let [cube] = &self.cover(*kinds)[..]
                        && (1..=(Product::WIDTH + 1).saturating_sub(parts.len())).contains(&cube.len()) =>
                {
                    factors.extend(self.planes(cube));
                }
                Set::Pieces(kinds) if let Some(by_color) = self.color_and_roles(*kinds) => {
                    factors.extend(by_color)
                }
                _ => factors.push(self.set(part)),
            }
        }
        self.assembler.narrowed(factors)
    }

    /// Splits a set of one side's pieces into the plane of its colour and the same roles of both sides. Returns `None` for
    /// any other set, and for one that is a single intersection of planes anyway.
    fn color_and_roles(&mut self, kinds: PieceSet) -> Option<[Operand; 2]> {
        let color = Color::ALL.into_iter().find(|&color| kinds & PieceSet::side(color) == kinds)?;
        if self.view.is_some() || self.cover(kinds).len() < 2 {
            return None;
        }
        let black = self.pieces(PieceSet::side(Color::Black));
        Some([color.fold_wb(!black, black), self.pieces(kinds | kinds.swap_colors())])
    }

    fn planes(&mut self, cube: &[Operand]) -> Vec<Operand> {
        cube.iter()
            .map(|plane| Operand { negated: plane.negated, ..self.load(LoadSource::Plane(plane.register)) })
            .collect()
    }

    fn cover(&mut self, kinds: PieceSet) -> Vec<Vec<Operand>> {
        self.covers.entry(kinds).or_insert_with(|| cover(kinds)).clone()
    }

    fn pieces(&mut self, kinds: PieceSet) -> Operand {
        if let Some(register) = Input::for_squares(kinds).and_then(|input| self.input(&input)) {
            return Operand { register, negated: kinds.has_empty_square() };
        }
        if let Some(by_color) = self.color_and_roles(kinds) {
            return self.assembler.and(by_color.to_vec());
        }
        let (cubes, of_complement) = (self.cover(kinds), self.cover(!kinds));
        let negated = of_complement.len() < cubes.len();
        let mut outside = Vec::new();
        for cube in if negated { of_complement } else { cubes } {
            let planes = self.planes(&cube);
            outside.push(!self.assembler.and(planes));
        }
        let union = !self.assembler.and(outside);
        if negated { !union } else { union }
    }
}

/// Returns intersections of planes (cubes, as in logic minimisation) whose union holds exactly `kinds`. The four-bit
/// codes that name no piece are don't-cares.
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
