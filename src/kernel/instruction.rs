//! What the vector kernels do: instructions on registers, and tests of those.

use shakmaty::Color;

use crate::chess::{MoveSquares, Planes};
use crate::language::{Comparison, Lines, Step, Variable};

pub type NodeId = usize;
pub type SeriesId = usize;

/// A register holds a square set, or a number, for each slot. The first four are the inputs.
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
    /// What all pieces of a side attack, from the four planes and the squares that its sliders can pass.
    Attacks(Color, [Register; 5]),
    /// The same for the pieces on the squares of the last register.
    AttacksFrom([Register; 6]),
    /// The first register, a number, plus the weighted size of the second.
    AddCount([Register; 2], i64),
    /// The first number, plus the second weighted.
    Add([Register; 2], i64),
    Multiply([Register; 2]),
    /// Every square if the set has one, and else none.
    Any(Register),
    /// Every square if the number passes, and else none.
    Compare(Register, Comparison),
    Load(Load),
    /// One square of the set after another. A [`Pass::Take`] sets it.
    Member(Register, Variable),
    /// Those of a member's squares that are in the second register.
    Those([Register; 2]),
}

impl Instruction {
    pub fn operands(&self) -> &[Register] {
        match self {
            Instruction::Input | Instruction::Constant(_) | Instruction::Load(_) => &[],
            Instruction::And(product) => product.registers(),
            Instruction::Step(_, operand)
            | Instruction::Any(operand)
            | Instruction::Compare(operand, _)
            | Instruction::Member(operand, _) => std::slice::from_ref(operand),
            Instruction::Attacks(_, operands) => operands,
            Instruction::AttacksFrom(operands) => operands,
            Instruction::Slide(_, operands)
            | Instruction::AddCount(operands, _)
            | Instruction::Add(operands, _)
            | Instruction::Multiply(operands)
            | Instruction::Those(operands) => operands,
        }
    }

    /// In vector operations, roughly.
    pub fn cost(&self) -> f32 {
        match self {
            Instruction::Input | Instruction::Constant(_) => 0.0,
            Instruction::And(product) => 2.0 * product.registers().len() as f32,
            Instruction::Step(Step::Shift(_) | Step::Forward(_) | Step::Beside | Step::Pawn(_), _)
            | Instruction::Any(_)
            | Instruction::Compare(..)
            | Instruction::Member(..)
            | Instruction::Those(_) => 5.0,
            Instruction::Step(..)
            | Instruction::AddCount(..)
            | Instruction::Add(..)
            | Instruction::Multiply(_) => 12.0,
            Instruction::Load(Load { supply: LoadSource::Moved(_), .. }) => 12.0,
            Instruction::Load(_) => 3.0,
            Instruction::Slide(..) => 64.0,
            Instruction::Attacks(..) | Instruction::AttacksFrom(_) => 160.0,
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
            Test::Pattern { .. } | Test::MayMate(_) => &[0, 1, 2, 3],
        }
    }

    /// Like [`Instruction::cost`].
    pub fn cost(&self) -> f32 {
        if matches!(self, Test::MayMate(_)) { 1000.0 } else { 8.0 }
    }
}

/// A value for each slot of a batch, from outside the registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LoadSource {
    Plane(usize),
    Moved(MoveSquares),
    /// Every square where the node holds, and else none.
    Holds(NodeId),
    Series(SeriesId),
    /// One that is bound for the whole batch.
    Variable(Variable),
}

/// A supply, so many slots further on. Outside the game, its value is anything.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Load {
    pub supply: LoadSource,
    pub offset: isize,
}

/// One pass over a block. The last three make a loop over the squares of a set, in all slots at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Pass {
    Compute(Register),
    Begin {
        over: Register,
    },
    /// Puts each slot's next square in `member`; or, if no slot has one, the `result`, and goes to `exit`.
    Take {
        member: Register,
        result: Register,
        exit: usize,
    },
    /// Keeps the members that pass, and goes back.
    Collect {
        member: Register,
        holds: Register,
        take: usize,
    },
}

/// All that must be done for some registers to have their values.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Calculation {
    pub passes: Vec<Pass>,
    pub loads: Vec<Load>,
    pub reads_inputs: bool,
    /// Like [`Instruction::cost`], without what the supplies take.
    pub cost: u32,
}

impl Calculation {
    pub fn reads_planes(&self) -> bool {
        self.reads_inputs || self.loads.iter().any(|load| matches!(load.supply, LoadSource::Plane(_)))
    }

    pub fn reads_moves(&self) -> bool {
        self.loads.iter().any(|load| matches!(load.supply, LoadSource::Moved(_)))
    }
}

/// A set or a number.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Formula {
    pub register: Register,
    pub calculation: Calculation,
}
