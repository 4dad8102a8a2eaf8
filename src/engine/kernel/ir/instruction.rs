//! This module defines the instruction set of the vector kernels.
//!
//! An [`Instruction`] computes one register, which holds a 64-bit value for each slot (a position in a batch). Every
//! register has exactly one instruction, whose operands are lower registers. A [`Calculation`] lists the passes that
//! compute some registers for a block of 64 slots, and a [`Test`] reduces registers to one bit for each slot.

use std::collections::BTreeSet;

use shakmaty::Color;

use crate::chess::{MoveSquares, Planes};
use crate::kernel::cost::{self, Cycles};
use crate::kernel::ops::material_gain::MaterialGain;
use crate::language::{Comparison, Lines, Step, Variable};
use crate::real::Arithmetic;

/// An index into a program's nodes.
pub type NodeId = usize;
/// An index into a program's series.
pub type SeriesId = usize;

/// The index of a register, which holds a square set or a number for each slot. The first four are the inputs.
pub type Register = usize;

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

    /// Returns the registers, padded to the full width with register 0.
    pub fn padded(&self) -> [Register; Product::WIDTH] {
        self.registers
    }

    fn registers(&self) -> &[Register] {
        &self.registers[..usize::from(self.plain + self.complemented)]
    }
}

/// The number of squares that a set can have. The attacks from a single square take fewer operations.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Population {
    AtMostOne,
    Any,
}

/// An operation that computes one register from lower ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Instruction {
    Input,
    Constant(u64),
    And(Product),
    Step(Step, Register),
    /// The squares that the sliders in the first register attack. The second has the squares that they can pass.
    Slide(Lines, Population, [Register; 2]),
    /// The squares that all pieces of a side attack. The operands are the four planes and the squares that sliders can
    /// pass.
    Attacks(Color, [Register; 5]),
    /// The squares that the pieces on the squares of the last register attack. The other operands are the four planes
    /// and the squares that sliders can pass.
    AttacksFrom(Population, [Register; 6]),
    /// The number in the first register, plus the weight times the size of the set in the second.
    AddCount([Register; 2], i64),
    /// The number in the first register, plus the weight times the number in the second.
    Add([Register; 2], i64),
    Multiply([Register; 2]),
    /// The distance of the board in the four planes from another board.
    Distance([Register; 4], Planes),
    /// The lesser of two numbers, neither of which is negative.
    Least([Register; 2]),
    /// A whole number as a [`Real`](crate::real::Real).
    ToReal(Register),
    Real(Arithmetic, [Register; 2]),
    /// The full set if the operand is not empty, and otherwise the empty set.
    Any(Register),
    /// The full set if the number passes the comparison, and otherwise the empty set.
    Compare(Register, Comparison),
    Load(Load),
    /// The variable of a loop over the squares of a set. [`Pass::Take`] sets it to one square after another.
    Member(Register, Variable),
    /// The result of a loop: the squares of its `Member`, the first register, for which the second register contains
    /// that square.
    Those([Register; 2]),
}

impl Instruction {
    pub fn operands(&self) -> &[Register] {
        match self {
            Instruction::Input | Instruction::Constant(_) | Instruction::Load(_) => &[],
            Instruction::And(product) => product.registers(),
            Instruction::Step(_, operand)
            | Instruction::Any(operand)
            | Instruction::ToReal(operand)
            | Instruction::Compare(operand, _)
            | Instruction::Member(operand, _) => std::slice::from_ref(operand),
            Instruction::Distance(operands, _) => operands,
            Instruction::Attacks(_, operands) => operands,
            Instruction::AttacksFrom(_, operands) => operands,
            Instruction::Slide(_, _, operands)
            | Instruction::AddCount(operands, _)
            | Instruction::Add(operands, _)
            | Instruction::Multiply(operands)
            | Instruction::Least(operands)
            | Instruction::Real(_, operands)
            | Instruction::Those(operands) => operands,
        }
    }

    pub fn cost(&self) -> Cycles {
        match self {
            Instruction::Input | Instruction::Constant(_) => Cycles::ZERO,
            Instruction::And(product) => cost::FACTOR * product.registers().len() as f32,
            Instruction::Step(Step::Shift(_) | Step::Forward(_) | Step::Beside | Step::Pawn(_), _)
            | Instruction::Any(_)
            | Instruction::Compare(..)
            | Instruction::Member(..)
            | Instruction::Least(_)
            | Instruction::Those(_) => cost::SHORT_INSTRUCTION,
            Instruction::Step(..)
            | Instruction::AddCount(..)
            | Instruction::Add(..)
            | Instruction::Multiply(_)
            | Instruction::ToReal(_)
            | Instruction::Real(..)
            | Instruction::Load(Load {
                source: LoadSource::Moved(_) | LoadSource::Reach | LoadSource::MaterialGain(_),
                ..
            }) => cost::LONG_INSTRUCTION,
            Instruction::Load(_) => cost::LOAD,
            Instruction::Slide(_, Population::AtMostOne, _) => cost::SLIDE * cost::OF_ONE_PIECE,
            Instruction::AttacksFrom(Population::AtMostOne, _) => cost::ATTACKS * cost::OF_ONE_PIECE,
            Instruction::Slide(..) => cost::SLIDE,
            Instruction::Attacks(..) | Instruction::AttacksFrom(..) | Instruction::Distance(..) => {
                cost::ATTACKS
            }
        }
    }
}

/// An operation that reduces registers to one bit for each slot.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Test {
    /// The intersection is not empty.
    Any(Product),
    /// The number of squares in the intersection passes the comparison.
    Count(Product, Comparison),
    Compare(Register, Comparison),
    /// The board equals `planes` on all of `squares`.
    Pattern {
        planes: Planes,
        squares: u64,
    },
    /// This side may have a mate in one if it is to move. The test can pass without a mate, but never misses one.
    MayMate(Color),
}

impl Test {
    pub fn operands(&self) -> &[Register] {
        match self {
            Test::Any(product) | Test::Count(product, _) => product.registers(),
            Test::Compare(operand, _) => std::slice::from_ref(operand),
            Test::Pattern { .. } | Test::MayMate(_) => &[0, 1, 2, 3],
        }
    }

    pub fn cost(&self) -> Cycles {
        if matches!(self, Test::MayMate(_)) { cost::MAY_MATE } else { cost::TEST }
    }
}

/// A source outside the registers that has a value for each slot of a batch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LoadSource {
    /// The bit plane of the board that has this index.
    Plane(usize),
    /// Squares of the move that led to the position.
    Moved(MoveSquares),
    /// The squares that the piece which has just moved would attack on an empty board.
    Reach,
    /// What the move that led to the position has added to a count of material.
    MaterialGain(MaterialGain),
    /// The full set where the node holds, and the empty set elsewhere.
    Holds(NodeId),
    Series(SeriesId),
    /// A variable that is bound outside the calculation, for the whole batch.
    Variable(Variable),
}

/// A read of a source at `offset` slots after the current one. If that slot is outside the game, the value is
/// arbitrary.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Load {
    pub source: LoadSource,
    pub offset: isize,
}

/// One pass over a block. `Begin`, `Take` and `Collect` form a loop over the squares of a set, in all slots at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Pass {
    Compute(Register),
    /// Starts a loop over the squares in `over`.
    Begin {
        over: Register,
    },
    /// Puts each slot's next square in `member`. If no slot has one left, it writes `result` and jumps to the pass
    /// `exit`.
    Take {
        member: Register,
        result: Register,
        exit: usize,
    },
    /// Records the square in `member` where `holds` contains it, and jumps back to the pass `take`.
    Collect {
        member: Register,
        holds: Register,
        take: usize,
    },
}

/// The passes and loads that compute some registers and all that those depend on.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Calculation {
    pub passes: Vec<Pass>,
    pub loads: Vec<Load>,
    pub reads_inputs: bool,
    /// The offsets of the other slots whose planes are loaded.
    pub board_offsets: BTreeSet<isize>,
    /// The cost of the passes, without the nodes and series that are loaded.
    pub cost: Cycles,
}

impl Calculation {
    pub fn reads_planes(&self) -> bool {
        self.reads_inputs || !self.board_offsets.is_empty()
    }

    pub fn reads_moves(&self) -> bool {
        self.loads.iter().any(|load| {
            matches!(load.source, LoadSource::Moved(_) | LoadSource::Reach | LoadSource::MaterialGain(_))
        })
    }
}

/// A set or a number: the register that holds it, and the calculation that computes that register.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Formula {
    pub register: Register,
    pub calculation: Calculation,
}
