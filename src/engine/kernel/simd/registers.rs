//! This module stores the registers of a program, and interprets a calculation over a batch of positions.
//!
//! The interpreter runs all passes on one block of 64 slots (positions) before it goes on to the next, so that the
//! registers stay in the cache. It skips blocks without a requested slot. If the requested slots are scattered and the
//! calculation is expensive, it first gathers them into fewer blocks, and it packs two blocks into one if only every
//! second slot is requested.

use fearless_simd::Simd;

use super::alternate;
use super::vector::{BlockRegisters, execute, execute_test};
use crate::bits::Bits;
use crate::cpu::VectorLevel;
use crate::dispatch;
use crate::kernel::Program;
use crate::kernel::cost::{self, Cycles};
use crate::kernel::eval::loads::{LaneSlots, LoadSources, spread};
use crate::kernel::ir::instruction::{Calculation, Instruction, Pass, Register, Test};
use crate::kernel::replay::positions::{BLOCK, Block, BlockColumn, INPUTS};

/// A calculation to run, with the data that it reads and the use of its result.
pub struct Job<'a> {
    pub program: &'a Program,
    pub calculation: &'a Calculation,
    pub sources: LoadSources<'a>,
    pub goal: Goal<'a>,
}

/// The use that is made of the registers once they are computed.
pub enum Goal<'a> {
    /// Clears the slots that fail the test.
    Retain(&'a Test),
    /// Writes the register's value for each slot to that index of the slice.
    Store(Register, &'a mut [u64]),
}

/// The state of a loop over the squares of a set.
struct SquareLoop {
    /// For each lane, this holds the squares that have not been tried yet.
    left: BlockColumn,
    /// For each lane, this holds the squares for which the body held.
    passed: BlockColumn,
}

/// The values of a register for one block, and the round in which they were computed.
#[derive(Clone, Copy)]
struct KeptColumn {
    values: BlockColumn,
    round: u64,
}

/// The storage of a program's registers. Each has one column, which stays in the cache. An expensive one that several
/// tests need is also kept for each block, and so computed once for each batch.
#[derive(Default)]
pub struct Registers {
    /// The values for the current block, indexed by register.
    columns: Vec<BlockColumn>,
    /// For each register that is kept, this holds its column for each block.
    kept: Vec<Vec<KeptColumn>>,
    /// A counter that rises whenever the inputs change.
    round: u64,
    /// The version of the input columns at the last run.
    version: u64,
    /// The loops that are running, the innermost last.
    loops: Vec<SquareLoop>,
    /// A buffer for the indices of the slots that are gathered.
    gathered_slots: Vec<usize>,
}

impl Registers {
    /// Invalidates the cached registers, and allocates columns for a batch of `blocks` blocks.
    pub fn start_batch(&mut self, program: &Program, blocks: usize) {
        self.round += 1;
        if self.columns.is_empty() {
            let constant = |instruction: &Instruction| {
                if let Instruction::Constant(value) = instruction { *value } else { 0 }
            };
            self.columns = program
                .instructions
                .iter()
                .map(|instruction| BlockColumn([constant(instruction); BLOCK]))
                .collect();
            self.kept = vec![Vec::new(); self.columns.len()];
        }
        for (kept, &is_shared) in self.kept.iter_mut().zip(&program.shared_registers) {
            if is_shared && kept.len() < blocks {
                kept.resize(blocks, KeptColumn { values: BlockColumn::ZERO, round: 0 });
            }
        }
    }

    /// Runs the job on `slots`, and clears those that fail its test. A block without a set slot costs nothing. For an
    /// expensive job, scattered slots are first gathered into fewer blocks.
    pub fn run(&mut self, level: VectorLevel, mut job: Job<'_>, slots: &mut Bits) {
        let version = job.sources.planes.version;
        if std::mem::replace(&mut self.version, version) != version {
            self.round += 1;
        }
        let test_cost = if let Goal::Retain(test) = job.goal { test.cost() } else { Cycles::ZERO };
        let block_cost = (test_cost + job.calculation.cost) * BLOCK as f32;
        let gather_cost = cost::GATHER
            + cost::GATHER_LOAD * job.calculation.loads.len() as f32
            + if job.calculation.reads_inputs { cost::GATHER_BOARD } else { Cycles::ZERO };
        let packs = block_cost > cost::PACK_ALTERNATE * BLOCK as f32;
        dispatch!(level, simd => {
            let count = slots.count();
            let mut in_use = slots.words().iter().filter(|&&word| word != 0).count();
            if packs {
                let pairs = slots.words().as_chunks().0.iter();
                in_use -= pairs.filter(|&&pair| alternate::parity(pair).is_some()).count();
            }
            if block_cost * in_use.saturating_sub(count.div_ceil(BLOCK)) as f32 > gather_cost * count as f32 {
                self.run_gathered(simd, &mut job, slots);
            } else {
                self.run_in_place(simd, &mut job, slots, packs);
            }
        });
    }

    /// Runs the job on each block that has one of `slots`. If `packs` is set, two blocks in which only every second slot
    /// is requested run as one.
    #[inline(always)]
    fn run_in_place<S: Simd>(&mut self, simd: S, job: &mut Job<'_>, slots: &mut Bits, packs: bool) {
        let (planes, mut packed) = (job.sources.planes, [BlockColumn::ZERO; INPUTS]);
        let len = slots.len();
        let (mut words, mut block) = (std::mem::take(slots).into_words(), 0);
        while block < words.len() {
            if words[block] == 0 {
                block += 1;
                continue;
            }
            let pair = [words[block], words.get(block + 1).copied().unwrap_or(0)];
            let parity = alternate::parity(pair).filter(|_| packs);
            let (lanes, asked) = match parity {
                Some(parity) => (
                    LaneSlots::Alternate(block * BLOCK + parity),
                    alternate::pack([pair[0] >> parity, pair[1] >> parity]),
                ),
                None => (LaneSlots::Block(block), pair[0]),
            };
            let inputs = if !job.calculation.reads_inputs {
                [&BlockColumn::ZERO; INPUTS]
            } else if let Some(parity) = parity {
                let (first, second) = (planes.block(block), planes.block(block + 1));
                for input in 0..INPUTS {
                    alternate::pack_column(simd, [first[input], second[input]], parity, &mut packed[input]);
                }
                packed.each_ref()
            } else {
                planes.block(block)
            };
            let passing = asked & self.run_block(simd, job, &inputs, lanes, asked);
            if let Some(parity) = parity {
                let [first, second] = alternate::unpack(passing);
                (words[block], words[block + 1]) = (first << parity, second << parity);
                block += 2;
            } else {
                words[block] = passing;
                block += 1;
            }
        }
        *slots = Bits::from_words(words, len);
    }

    #[inline(always)]
    fn run_gathered<S: Simd>(&mut self, simd: S, job: &mut Job<'_>, slots: &mut Bits) {
        let mut buffer = std::mem::take(&mut self.gathered_slots);
        let gathered_slots = slots.list_ones(&mut buffer);
        let (values, mut gathered) = (job.sources.planes.values(), [BlockColumn::ZERO; INPUTS]);
        let mut passing = Bits::zeros(slots.len());
        for gathered_slots in gathered_slots.chunks(BLOCK) {
            if job.calculation.reads_inputs {
                for (lane, &slot) in (0..BLOCK).zip(gathered_slots) {
                    for (to, from) in gathered.iter_mut().zip(values) {
                        to.0[lane] = from[slot];
                    }
                }
            }
            let asked = !0 >> (BLOCK - gathered_slots.len());
            let lanes =
                self.run_block(simd, job, &gathered.each_ref(), LaneSlots::Gathered(gathered_slots), asked);
            Bits::ones_of(lanes & asked).for_each(|lane| passing.set(gathered_slots[lane], true));
        }
        (*slots, self.gathered_slots) = (passing, buffer);
    }

    /// Runs the job on one block, and returns a bit for each lane that passes. Only the bits in `asked` are valid.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn run_block<S: Simd>(
        &mut self,
        simd: S,
        job: &mut Job<'_>,
        inputs: &Block<'_>,
        slots: LaneSlots<'_>,
        asked: u64,
    ) -> u64 {
        // Only a whole block in its place is kept.
        let block = if let LaneSlots::Block(block) = slots { block } else { usize::MAX };
        let mut next = 0;
        while let Some(&pass) = job.calculation.passes.get(next) {
            next += 1;
            let Pass::Compute(register) = pass else {
                let registers = LoopRegisters { inputs, columns: &mut self.columns };
                next = registers.step(simd, pass, &mut self.loops, asked).unwrap_or(next);
                continue;
            };
            let (columns, rest) = self.columns.split_at_mut(register);
            let (out, kept) = (&mut rest[0], self.kept[register].get_mut(block));
            match (&job.program.instructions[register], &kept) {
                (_, Some(kept)) if kept.round == self.round => *out = kept.values,
                (Instruction::Load(load), _) => job.sources.load(load, slots, out),
                (instruction, _) => {
                    execute(instruction, BlockRegisters { simd, inputs, columns }, out);
                    if let Some(kept) = kept {
                        *kept = KeptColumn { values: *out, round: self.round };
                    }
                }
            }
        }
        let registers = BlockRegisters { simd, inputs, columns: &self.columns };
        match (&mut job.goal, slots) {
            (Goal::Retain(test), _) => return execute_test(test, registers),
            (Goal::Store(register, out), LaneSlots::Block(block)) if asked == !0 => {
                out[block * BLOCK..][..BLOCK].copy_from_slice(&registers.get(*register).0);
            }
            (Goal::Store(register, out), LaneSlots::Block(block)) => {
                let values = &registers.get(*register).0;
                for (lane, slot) in out[block * BLOCK..][..BLOCK].iter_mut().enumerate() {
                    *slot = if asked >> lane & 1 == 1 { values[lane] } else { *slot };
                }
            }
            (Goal::Store(register, out), LaneSlots::Alternate(first)) => {
                let values = &registers.get(*register).0;
                Bits::ones_of(asked).for_each(|lane| out[first + 2 * lane] = values[lane]);
            }
            (Goal::Store(register, out), LaneSlots::Gathered(slots)) => {
                for (&slot, &value) in slots.iter().zip(&registers.get(*register).0) {
                    out[slot] = value;
                }
            }
        }
        asked
    }
}

/// The registers of one block, for the passes of a loop.
struct LoopRegisters<'a> {
    inputs: &'a Block<'a>,
    columns: &'a mut [BlockColumn],
}

impl LoopRegisters<'_> {
    /// Executes one pass of a loop. Returns the index of the pass to jump to, or `None` to continue with the next.
    #[inline(always)]
    fn step<S: Simd>(self, simd: S, pass: Pass, loops: &mut Vec<SquareLoop>, asked: u64) -> Option<usize> {
        let LoopRegisters { inputs, columns } = self;
        let registers = BlockRegisters { simd, inputs, columns };
        match pass {
            Pass::Compute(_) => None,
            Pass::Begin { over } => {
                let mut left = BlockColumn::ZERO;
                spread(asked, &mut left);
                left.0.iter_mut().zip(&registers.get(over).0).for_each(|(left, squares)| *left &= squares);
                loops.push(SquareLoop { left, passed: BlockColumn::ZERO });
                None
            }
            Pass::Take { member, result, exit } => {
                let (innermost, mut any) = (loops.last_mut()?, 0);
                for (lowest, left) in columns[member].0.iter_mut().zip(&mut innermost.left.0) {
                    *lowest = *left & left.wrapping_neg();
                    *left ^= *lowest;
                    any |= *lowest;
                }
                if any != 0 {
                    return None;
                }
                columns[result] = loops.pop()?.passed;
                Some(exit)
            }
            Pass::Collect { member, holds, take } => {
                let tried = registers.get(member).0.iter().zip(&registers.get(holds).0);
                for (passed, (member, holds)) in loops.last_mut()?.passed.0.iter_mut().zip(tried) {
                    *passed |= member & holds;
                }
                Some(take)
            }
        }
    }
}
