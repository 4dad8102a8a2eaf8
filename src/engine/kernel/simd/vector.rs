//! This module executes one instruction or test on a block of 64 positions.
//!
//! The code is written once, generic over the vector width, so every instruction set gives the same bits. It must be
//! inlined into a caller that is compiled for the instruction set, which is why it uses macros and `inline(always)`
//! instead of closures.

use fearless_simd::Simd;
use fearless_simd::prelude::*;
use shakmaty::Color;

use super::distance::{TargetCounts, distance};
use super::lanes::{self, Lanes};
use super::rays::{self, Slider};
use crate::chess::Planes;
use crate::kernel::ir::instruction::{Instruction, Population, Register, Test};
use crate::kernel::ops::mating::may_mate;
use crate::kernel::replay::positions::{BLOCK, Block, BlockColumn, INPUTS};
use crate::language::{Direction, Lines, Op, Step};
use crate::real::Real;

/// The registers of one block.
#[derive(Clone, Copy)]
pub struct BlockRegisters<'a, S> {
    pub simd: S,
    /// The inputs are held by reference, as an indexed array would keep this whole struct out of the processor's
    /// registers.
    pub inputs: &'a Block<'a>,
    /// The values of the other registers, indexed by register.
    pub columns: &'a [BlockColumn],
}

impl<'a, S: Simd> BlockRegisters<'a, S> {
    #[inline(always)]
    pub fn get(self, register: Register) -> &'a BlockColumn {
        if register < INPUTS {
            return self.inputs[register];
        }
        &self.columns[register]
    }
}

/// Runs `$body` for each vector of the block, with each `$name` turned from a register into its lanes.
/// It is a macro because a closure might be compiled without the vector instructions.
macro_rules! each_vector {
    ($inputs:ident, $slot:ident, $($name:ident),+ => $body:expr) => {{
        $(let $name = $inputs.get($name);)+
        for vector in 0..BLOCK / Lanes::<S>::LEN {
            let $slot = vector * Lanes::<S>::LEN;
            $(let $name = Lanes::<S>::from_slice($inputs.simd, &$name.0[$slot..$slot + Lanes::<S>::LEN]);)+
            $body;
        }
    }};
}

/// Hands `$with!` the registers of a product and its value. Each shape has a loop of its own, in
/// which a complement costs nothing.
macro_rules! product {
    ($product:expr, $with:ident) => {{
        let [a, b, c, d] = $product.padded();
        match ($product.plain, $product.complemented) {
            (1, 0) => $with!(a => a),
            (0, 1) => $with!(a => !a),
            (2, 0) => $with!(a, b => a & b),
            (1, 1) => $with!(a, b => a & !b),
            (0, 2) => $with!(a, b => !(a | b)),
            (3, 0) => $with!(a, b, c => a & b & c),
            (2, 1) => $with!(a, b, c => a & b & !c),
            (1, 2) => $with!(a, b, c => a & !(b | c)),
            (0, 3) => $with!(a, b, c => !(a | b | c)),
            (4, 0) => $with!(a, b, c, d => a & b & c & d),
            (3, 1) => $with!(a, b, c, d => a & b & c & !d),
            (2, 2) => $with!(a, b, c, d => a & b & !(c | d)),
            (1, 3) => $with!(a, b, c, d => a & !(b | c | d)),
            _ => $with!(a, b, c, d => !(a | b | c | d)),
        }
    }};
}

/// Computes the instruction's value for each slot of the block, and writes it to `out`.
#[inline(always)]
pub fn execute<S: Simd>(instruction: &Instruction, inputs: BlockRegisters<'_, S>, out: &mut BlockColumn) {
    macro_rules! store {
        ($($name:ident),+ => $value:expr) => {
            each_vector!(inputs, slot, $($name),+ => $value.store_slice(&mut out.0[slot..slot + Lanes::<S>::LEN]))
        };
    }
    use lanes::{ahead, beside};
    const NORTH: Direction = Direction::NORTH;
    const SOUTH: Direction = Direction::SOUTH;
    match *instruction {
        // The caller handles these instructions.
        Instruction::Input
        | Instruction::Constant(_)
        | Instruction::Load(_)
        | Instruction::Member(..)
        | Instruction::Those(_) => {}
        Instruction::And(product) => product!(product, store),
        Instruction::Step(step, set) => match step {
            Step::Shift(direction) => store!(set => lanes::shift::<S>(set, direction)),
            Step::Forward(Color::White) => store!(set => set << 8),
            Step::Forward(Color::Black) => store!(set => set >> 8),
            Step::Ray(NORTH) | Step::Ahead(Color::White) => store!(set => ahead::<S>(set, NORTH)),
            Step::Ray(SOUTH) | Step::Ahead(Color::Black) => store!(set => ahead::<S>(set, SOUTH)),
            Step::Ray(direction) => store!(set => lanes::slide::<S>(set, set | !0, direction)),
            Step::Files => store!(set => lanes::files::<S>(set)),
            Step::Beside => store!(set => beside::<S>(set)),
            Step::Pawn(Color::White) => store!(set => beside::<S>(set) << 8),
            Step::Pawn(Color::Black) => store!(set => beside::<S>(set) >> 8),
            Step::Span(Color::White) => store!(set => ahead::<S>(set | beside::<S>(set), NORTH)),
            Step::Span(Color::Black) => store!(set => ahead::<S>(set | beside::<S>(set), SOUTH)),
            Step::Knight => store!(set => lanes::knight::<S>(set)),
            Step::King => store!(set => lanes::king::<S>(set)),
        },
        Instruction::Slide(Lines::Straight, Population::AtMostOne, [set, open]) => {
            store!(set, open => Slider::<S>::new(set, open).rook(set))
        }
        Instruction::Slide(Lines::Diagonal, Population::AtMostOne, [set, open]) => {
            store!(set, open => Slider::<S>::new(set, open).bishop(set))
        }
        Instruction::Slide(Lines::Straight, Population::Any, [set, open]) => {
            store!(set, open => lanes::rook::<S>(set, open))
        }
        Instruction::Slide(Lines::Diagonal, Population::Any, [set, open]) => {
            store!(set, open => lanes::bishop::<S>(set, open))
        }
        Instruction::Attacks(color, [a, b, c, d, open]) => {
            store!(a, b, c, d, open => lanes::attacks::<S>(color, [a, b, c, d], open))
        }
        Instruction::AttacksFrom(Population::AtMostOne, [a, b, c, d, open, set]) => {
            store!(a, b, c, d, open, set => rays::attacks_from::<S>(set, [a, b, c, d], open))
        }
        Instruction::AttacksFrom(Population::Any, [a, b, c, d, open, set]) => {
            store!(a, b, c, d, open, set => lanes::attacks_from::<S>(set, [a, b, c, d], open))
        }
        Instruction::AddCount([sum, set], weight) => match weight {
            1 => store!(sum, set => sum + set.count_ones()),
            0.. => store!(sum, set => sum + lanes::weighted_count::<S>(set, weight as u32)),
            _ => {
                store!(sum, set => sum - lanes::weighted_count::<S>(set, weight.unsigned_abs() as u32))
            }
        },
        Instruction::Add([sum, term], weight) => store!(sum, term => sum + term * weight as u64),
        Instruction::Multiply([a, b]) => store!(a, b => a * b),
        Instruction::Distance([a, b, c, d], ref board) => {
            let target = TargetCounts::new(board);
            store!(a, b, c, d => distance(inputs.simd, [a, b, c, d], &target))
        }
        Instruction::Least([a, b]) => store!(a, b => a.simd_lt(b).select(a, b)),
        // The compiler vectorises these two loops by itself.
        Instruction::ToReal(whole) => {
            for (lane, &whole) in out.0.iter_mut().zip(&inputs.get(whole).0) {
                *lane = Real::from_float(whole as i64 as f64).0 as u64;
            }
        }
        Instruction::Real(operation, [a, b]) => {
            for ((lane, &a), &b) in out.0.iter_mut().zip(&inputs.get(a).0).zip(&inputs.get(b).0) {
                *lane = operation.apply(Real(a as i64), Real(b as i64)).0 as u64;
            }
        }
        Instruction::Any(set) => store!(set => set.simd_eq(0).select(set, set | !0)),
        Instruction::Compare(number, comparison) => {
            let (first, last) = comparison.range().into_inner();
            let (none, all) = (Lanes::<S>::splat(inputs.simd, 0), Lanes::<S>::splat(inputs.simd, !0));
            let (outside, inside) = if comparison.op == Op::Unequal { (all, none) } else { (none, all) };
            store!(number => (number.bitcast::<S::i64s>().simd_lt(first) | number.bitcast::<S::i64s>().simd_gt(last)).select(outside, inside))
        }
    }
}

/// Returns a bit for each slot of the block, which is set where the test passes.
#[inline(always)]
pub fn execute_test<S: Simd>(test: &Test, inputs: BlockRegisters<'_, S>) -> u64 {
    macro_rules! bits {
        ($($name:ident),+ => $mask:expr) => {{
            // If each mask were shifted to its own place, the compiler would gather the masks in a vector, which is slow.
            let mut bits = 0u64;
            each_vector!(inputs, slot, $($name),+ => bits = (bits | $mask.to_bitmask()).rotate_right(Lanes::<S>::LEN as u32));
            bits
        }};
    }
    macro_rules! nonzero {
        ($($name:ident),+ => $set:expr) => {
            !bits!($($name),+ => $set.simd_eq(0))
        };
    }
    match *test {
        Test::Any(product) => product!(product, nonzero),
        Test::Count(product, comparison) => {
            // A count that is below the range wraps round to a great number.
            let (least, most) = comparison.range().into_inner();
            let (least, most) = (least.clamp(0, 65), most.clamp(-1, 64));
            macro_rules! in_range {
                ($($name:ident),+ => $set:expr) => {
                    bits!($($name),+ => ($set.count_ones() - least as u64).simd_lt((most + 1 - least).max(0) as u64))
                };
            }
            let inside = product!(product, in_range);
            if comparison.op == Op::Unequal { !inside } else { inside }
        }
        Test::Compare(sum, comparison) => {
            let bound = comparison.bound;
            let strict = match comparison.op {
                Op::Equal | Op::Unequal => bits!(sum => sum.simd_eq(bound as u64)),
                Op::Greater | Op::AtMost => bits!(sum => sum.bitcast::<S::i64s>().simd_gt(bound)),
                Op::Less | Op::AtLeast => bits!(sum => sum.bitcast::<S::i64s>().simd_lt(bound)),
            };
            if matches!(comparison.op, Op::Equal | Op::Greater | Op::Less) { strict } else { !strict }
        }
        Test::MayMate(mover) => may_mate_in_block(inputs.simd, mover, inputs.inputs),
        Test::Pattern { planes: Planes(wanted), squares } => {
            let [a, b, c, d] = [0, 1, 2, 3];
            bits!(a, b, c, d => (((a ^ wanted[0]) | (b ^ wanted[1]) | (c ^ wanted[2]) | (d ^ wanted[3])) & squares).simd_eq(0))
        }
    }
}

/// Returns a bit for each board of the block, which is set where `mover` may have a mate in one.
///
/// This is the longest kernel, and it takes thousands of cycles for a block. So it enables the vector level itself, and
/// is compiled once for each level instead of in every copy of the interpreter.
#[inline(never)]
fn may_mate_in_block<S: Simd>(simd: S, mover: Color, planes: &Block<'_>) -> u64 {
    let registers = BlockRegisters { simd, inputs: planes, columns: &[] };
    simd.vectorize(
        #[inline(always)]
        || {
            let ([a, b, c, d], mut bits) = ([0, 1, 2, 3], 0);
            each_vector!(registers, slot, a, b, c, d => {
                bits |= may_mate(simd, mover, [a, b, c, d]).simd_eq(0).to_bitmask() << slot
            });
            !bits
        },
    )
}
