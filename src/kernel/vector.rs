//! Runs instructions and tests on one block at a time, written once for every vector width.

use fearless_simd::{Simd, dispatch, prelude::*};
use shakmaty::Color;

use super::lanes::{self, Lanes};
use super::positions::{BLOCK, Block, Column};
use super::program::{Instruction, Operand, PLANES, Program, Register, Test};
use super::{Bits, VectorLevel};
use crate::language::{Direction, Lines, Op, Step};

/// The registers of a program. One that a single test needs has one column, which stays in the
/// cache; one that several need has a column for each block, and is computed once a batch.
pub struct Registers {
    level: VectorLevel,
    columns: Vec<Column>,
    /// For each register, its first column and how many it moves on with each block.
    places: Vec<(usize, usize)>,
    /// For each column, the batch for which it was computed.
    computed: Vec<u64>,
    batch: u64,
    capacity: usize,
}

impl Registers {
    pub fn new(level: VectorLevel) -> Registers {
        Registers {
            level,
            columns: Vec::new(),
            places: Vec::new(),
            computed: Vec::new(),
            batch: 0,
            capacity: 0,
        }
    }

    pub fn start_batch(&mut self, program: &Program, blocks: usize) {
        self.batch += 1;
        if blocks <= self.capacity {
            return;
        }
        self.capacity = blocks.next_multiple_of(8);
        self.columns.clear();
        self.places.clear();
        for (instruction, &shared) in program.instructions.iter().zip(&program.shared_registers) {
            self.places.push((self.columns.len(), usize::from(shared)));
            let value = if let Instruction::Constant(value) = instruction { *value } else { 0 };
            self.columns
                .extend(std::iter::repeat_n(Column([value; BLOCK]), if shared { self.capacity } else { 1 }));
        }
        self.computed = vec![0; self.columns.len()];
    }

    /// Clears the slots that fail. A block without a set slot costs nothing.
    pub fn retain(
        &mut self,
        program: &Program,
        test: &Test,
        needed: &[Register],
        blocks: &[Block],
        slots: &mut Bits,
    ) {
        dispatch!(self.level.level, simd => slots.retain_words(
            #[inline(always)]
            |block, _| self.run_block(simd, program, test, needed, &blocks[block], block)
        ));
    }

    #[inline(always)]
    fn run_block<S: Simd>(
        &mut self,
        simd: S,
        program: &Program,
        test: &Test,
        needed: &[Register],
        planes: &Block,
        block: usize,
    ) -> u64 {
        let places = &self.places[..];
        for &register in needed {
            let (first, stride) = places[register];
            let place = first + stride * block;
            if stride == 0 || std::mem::replace(&mut self.computed[place], self.batch) != self.batch {
                let (columns, rest) = self.columns.split_at_mut(place);
                execute(
                    &program.instructions[register],
                    Inputs { simd, planes, columns, places, block },
                    &mut rest[0],
                );
            }
        }
        examine(test, Inputs { simd, planes, columns: &self.columns, places, block })
    }
}

#[derive(Clone, Copy)]
struct Inputs<'a, S> {
    simd: S,
    planes: &'a Block,
    columns: &'a [Column],
    places: &'a [(usize, usize)],
    block: usize,
}

/// A column, and what to XOR it with.
#[derive(Clone, Copy)]
struct Input<'a, S: Simd> {
    simd: S,
    column: &'a Column,
    flip: Lanes<S>,
}

impl<'a, S: Simd> Inputs<'a, S> {
    #[inline(always)]
    fn get(self, operand: Operand) -> Input<'a, S> {
        let (first, stride) = self.places[operand.register];
        let column = if operand.register < PLANES {
            &self.planes[operand.register]
        } else {
            &self.columns[first + stride * self.block]
        };
        self.flipped(column, u64::from(operand.negated).wrapping_neg())
    }

    #[inline(always)]
    fn flipped(self, column: &'a Column, flip: u64) -> Input<'a, S> {
        Input { simd: self.simd, column, flip: Lanes::<S>::splat(self.simd, flip) }
    }
}

impl<S: Simd> Input<'_, S> {
    #[inline(always)]
    fn at(self, slot: usize) -> Lanes<S> {
        Lanes::<S>::from_slice(self.simd, &self.column.0[slot..slot + Lanes::<S>::LEN]) ^ self.flip
    }
}

/// Evaluates `$value` for each vector of the block, with each `$name` bound to its input's lanes.
/// A macro, because a closure might be compiled without the vector instructions.
macro_rules! each_vector {
    ($slot:ident, $($name:ident = $input:expr),+ => $body:expr) => {{
        $(let $name = $input;)+
        for vector in 0..BLOCK / Lanes::<S>::LEN {
            let $slot = vector * Lanes::<S>::LEN;
            $(let $name = $name.at($slot);)+
            $body;
        }
    }};
}

#[inline(always)]
fn execute<S: Simd>(instruction: &Instruction, inputs: Inputs<'_, S>, out: &mut Column) {
    macro_rules! store {
        ($($name:ident = $operand:expr),+ => $value:expr) => {
            each_vector!(slot, $($name = inputs.get($operand)),+ => $value.store_slice(&mut out.0[slot..slot + Lanes::<S>::LEN]))
        };
    }
    use lanes::{ahead, beside};
    const NORTH: Direction = Direction::NORTH;
    const SOUTH: Direction = Direction::SOUTH;
    match *instruction {
        Instruction::Plane | Instruction::Constant(_) => {}
        Instruction::And(ref operands) => match operands[..] {
            [a, b] => store!(a = a, b = b => a & b),
            [a, b, c] => store!(a = a, b = b, c = c => a & b & c),
            [a, b, c, d] => store!(a = a, b = b, c = c, d = d => a & b & c & d),
            _ => {}
        },
        Instruction::Step(step, set) => match step {
            Step::Shift(direction) => store!(set = set => lanes::shift::<S>(set, direction)),
            Step::Ray(NORTH) => store!(set = set => ahead::<S>(set, NORTH)),
            Step::Ray(SOUTH) => store!(set = set => ahead::<S>(set, SOUTH)),
            Step::Ray(direction) => store!(set = set => lanes::slide::<S>(set, set | !0, direction)),
            Step::Files => store!(set = set => lanes::files::<S>(set)),
            Step::Beside => store!(set = set => beside::<S>(set)),
            Step::Pawn(Color::White) => store!(set = set => beside::<S>(set) << 8),
            Step::Pawn(Color::Black) => store!(set = set => beside::<S>(set) >> 8),
            Step::Span(Color::White) => store!(set = set => ahead::<S>(set | beside::<S>(set), NORTH)),
            Step::Span(Color::Black) => store!(set = set => ahead::<S>(set | beside::<S>(set), SOUTH)),
            Step::Knight => store!(set = set => lanes::knight::<S>(set)),
            Step::King => store!(set = set => lanes::king::<S>(set)),
        },
        Instruction::Slide(Lines::Straight, [set, open]) => {
            store!(set = set, open = open => lanes::rook::<S>(set, open))
        }
        Instruction::Slide(Lines::Diagonal, [set, open]) => {
            store!(set = set, open = open => lanes::bishop::<S>(set, open))
        }
        Instruction::AddCount([sum, set], weight) => match weight {
            1 => store!(sum = sum, set = set => sum + set.count_ones()),
            0.. => store!(sum = sum, set = set => sum + lanes::weighted_count::<S>(set, weight as u32)),
            _ => {
                store!(sum = sum, set = set => sum - lanes::weighted_count::<S>(set, weight.unsigned_abs() as u32))
            }
        },
    }
}

#[inline(always)]
fn examine<S: Simd>(test: &Test, inputs: Inputs<'_, S>) -> u64 {
    macro_rules! bits {
        ($($name:ident = $input:expr),+ => $mask:expr) => {{
            let mut bits = 0;
            each_vector!(slot, $($name = $input),+ => bits |= $mask.to_bitmask() << slot);
            bits
        }};
    }
    macro_rules! nonzero {
        ($($name:ident),+ => $set:expr) => {
            !bits!($($name = inputs.get($name)),+ => $set.simd_eq(0))
        };
    }
    match *test {
        Test::Any(ref operands) => match operands[..] {
            [a] => nonzero!(a => a),
            [a, b] => nonzero!(a, b => a & b),
            [a, b, c] => nonzero!(a, b, c => a & b & c),
            [a, b, c, d] => nonzero!(a, b, c, d => a & b & c & d),
            _ => !0,
        },
        Test::Compare(sum, comparison) => {
            let (sum, bound) = (inputs.get(sum), comparison.bound);
            let strict = match comparison.op {
                Op::Equal | Op::Unequal => bits!(sum = sum => sum.simd_eq(bound as u64)),
                Op::Greater | Op::AtMost => bits!(sum = sum => sum.bitcast::<S::i64s>().simd_gt(bound)),
                Op::Less | Op::AtLeast => bits!(sum = sum => sum.bitcast::<S::i64s>().simd_lt(bound)),
            };
            if matches!(comparison.op, Op::Equal | Op::Greater | Op::Less) { strict } else { !strict }
        }
        Test::Pattern { planes, squares } => bits!(
            a = inputs.flipped(&inputs.planes[0], planes.0[0]),
            b = inputs.flipped(&inputs.planes[1], planes.0[1]),
            c = inputs.flipped(&inputs.planes[2], planes.0[2]),
            d = inputs.flipped(&inputs.planes[3], planes.0[3])
            => ((a | b | c | d) & squares).simd_eq(0)
        ),
    }
}
