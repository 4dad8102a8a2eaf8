//! The registers of a program, and the run of one calculation over a batch.

use fearless_simd::{Simd, dispatch};

use super::instruction::{Calculation, Instruction, Pass, Register, Test};
use super::positions::{BLOCK, Block, BlockColumn, INPUTS};
use super::supplies::{LaneSlots, LoadSources, spread};
use super::vector::{BlockRegisters, RegisterLocation, examine, execute};
use super::{Bits, Program, VectorLevel};

/// What it costs to move one slot to another block, in the unit of [`Instruction::cost`], which
/// is for a block; and what its inputs add, and each load.
const GATHER_COST: f32 = 0.4;
const GATHER_INPUTS_COST: f32 = 0.5;
const GATHER_LOAD_COST: f32 = 0.2;

pub struct Job<'a> {
    pub program: &'a Program,
    pub calculation: &'a Calculation,
    pub supplies: LoadSources<'a>,
    pub goal: Goal<'a>,
}

/// What becomes of the registers once they are computed.
pub enum Goal<'a> {
    /// The slots that fail are cleared.
    Retain(&'a Test),
    /// Each slot's value goes to its place.
    Store(Register, &'a mut [u64]),
}

/// A loop over the squares of a set.
struct SquareLoop {
    left: BlockColumn,
    passed: BlockColumn,
}

/// Most registers have one column, which stays in the cache. A dear one that several tests need has
/// a column for each block, and is computed once a batch.
pub struct Registers {
    level: VectorLevel,
    columns: Vec<BlockColumn>,
    /// For each register.
    homes: Vec<RegisterLocation>,
    /// For each column, the round in which it was computed. A round ends when the inputs change.
    computed: Vec<u64>,
    round: u64,
    edition: u64,
    /// In blocks. The last is for gathered positions.
    capacity: usize,
    /// Those under way, the innermost last.
    loops: Vec<SquareLoop>,
    /// Room for the slots that are gathered.
    sources: Vec<usize>,
}

impl Registers {
    pub fn new(level: VectorLevel) -> Registers {
        let (columns, homes, computed, loops, sources) = Default::default();
        Registers { level, columns, homes, computed, round: 0, edition: 0, capacity: 0, loops, sources }
    }

    pub fn start_batch(&mut self, program: &Program, blocks: usize) {
        self.round += 1;
        if blocks < self.capacity {
            return;
        }
        // The next batch may end in a longer game.
        self.capacity = blocks + 8;
        self.columns.clear();
        self.homes.clear();
        for (instruction, &shared) in program.instructions.iter().zip(&program.shared_registers) {
            self.homes.push(RegisterLocation { first: self.columns.len(), stride: usize::from(shared) });
            let value = if let Instruction::Constant(value) = instruction { *value } else { 0 };
            self.columns.extend(std::iter::repeat_n(
                BlockColumn([value; BLOCK]),
                if shared { self.capacity } else { 1 },
            ));
        }
        self.computed = vec![0; self.columns.len()];
    }

    /// A block without a set slot costs nothing; and for a dear job, scattered slots are first gathered
    /// into fewer blocks.
    pub fn run(&mut self, mut job: Job<'_>, slots: &mut Bits) {
        let edition = job.supplies.planes.edition;
        if std::mem::replace(&mut self.edition, edition) != edition {
            self.round += 1;
        }
        let test_cost = if let Goal::Retain(test) = job.goal { test.cost() } else { 0.0 };
        let cost = test_cost + job.calculation.cost as f32;
        let gather_cost = GATHER_COST
            + GATHER_LOAD_COST * job.calculation.loads.len() as f32
            + if job.calculation.reads_inputs { GATHER_INPUTS_COST } else { 0.0 };
        dispatch!(self.level.level, simd => {
            let count = slots.count();
            let in_use = slots.words().iter().filter(|&&word| word != 0).count();
            if (in_use - count.div_ceil(BLOCK)) as f32 * cost > count as f32 * gather_cost {
                self.run_gathered(simd, &mut job, slots);
            } else {
                slots.retain_words(#[inline(always)] |block, asked| {
                    let inputs = if job.calculation.reads_inputs { job.supplies.planes.block(block) } else { [&BlockColumn::ZERO; INPUTS] };
                    self.run_block(simd, &mut job, &inputs, LaneSlots::Block(block), asked)
                });
            }
        });
    }

    #[inline(always)]
    fn run_gathered<S: Simd>(&mut self, simd: S, job: &mut Job<'_>, slots: &mut Bits) {
        let mut room = std::mem::take(&mut self.sources);
        let sources = slots.list_ones(&mut room);
        let (values, mut gathered) = (job.supplies.planes.values(), [BlockColumn::ZERO; INPUTS]);
        let mut passing = Bits::zeros(slots.len());
        for sources in sources.chunks(BLOCK) {
            if job.calculation.reads_inputs {
                for (lane, &slot) in (0..BLOCK).zip(sources) {
                    for (to, from) in gathered.iter_mut().zip(values) {
                        to.0[lane] = from[slot];
                    }
                }
            }
            let asked = !0 >> (BLOCK - sources.len());
            let lanes = self.run_block(simd, job, &gathered.each_ref(), LaneSlots::Gathered(sources), asked);
            Bits::ones_of(lanes & asked).for_each(|lane| passing.set(sources[lane], true));
        }
        (*slots, self.sources) = (passing, room);
    }

    /// Gives the lanes that stay. Only those that are `asked` need be right.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn run_block<S: Simd>(
        &mut self,
        simd: S,
        job: &mut Job<'_>,
        inputs: &Block<'_>,
        slots: LaneSlots<'_>,
        asked: u64,
    ) -> u64 {
        let (block, is_gathered) =
            if let LaneSlots::Block(block) = slots { (block, false) } else { (self.capacity - 1, true) };
        let (homes, mut next) = (&self.homes[..], 0);
        while let Some(&pass) = job.calculation.passes.get(next) {
            next += 1;
            let Pass::Compute(register) = pass else {
                let registers = LoopRegisters { inputs, columns: &mut self.columns, homes, block };
                next = registers.step(simd, pass, &mut self.loops, asked).unwrap_or(next);
                continue;
            };
            let column = homes[register].column(block);
            if homes[register].stride == 0
                || is_gathered
                || std::mem::replace(&mut self.computed[column], self.round) != self.round
            {
                let (columns, rest) = self.columns.split_at_mut(column);
                match &job.program.instructions[register] {
                    Instruction::Load(load) => job.supplies.load(*load, slots, &mut rest[0]),
                    instruction => execute(
                        instruction,
                        BlockRegisters { simd, inputs, columns, homes, block },
                        &mut rest[0],
                    ),
                }
            }
        }
        let registers = BlockRegisters { simd, inputs, columns: &self.columns, homes, block };
        match (&mut job.goal, slots) {
            (Goal::Retain(test), _) => return examine(test, registers),
            (Goal::Store(register, out), LaneSlots::Block(block)) if asked == !0 => {
                out[block * BLOCK..][..BLOCK].copy_from_slice(&registers.get(*register).0);
            }
            (Goal::Store(register, out), LaneSlots::Block(block)) => {
                let values = &registers.get(*register).0;
                for (lane, slot) in out[block * BLOCK..][..BLOCK].iter_mut().enumerate() {
                    *slot = if asked >> lane & 1 == 1 { values[lane] } else { *slot };
                }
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
    homes: &'a [RegisterLocation],
    block: usize,
}

impl LoopRegisters<'_> {
    /// Gives the pass to go on with, unless that is the next.
    #[inline(always)]
    fn step<S: Simd>(self, simd: S, pass: Pass, loops: &mut Vec<SquareLoop>, asked: u64) -> Option<usize> {
        let LoopRegisters { inputs, columns, homes, block } = self;
        let registers = BlockRegisters { simd, inputs, columns, homes, block };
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
                for (lowest, left) in
                    columns[homes[member].column(block)].0.iter_mut().zip(&mut innermost.left.0)
                {
                    *lowest = *left & left.wrapping_neg();
                    *left ^= *lowest;
                    any |= *lowest;
                }
                if any != 0 {
                    return None;
                }
                columns[homes[result].column(block)] = loops.pop()?.passed;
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
