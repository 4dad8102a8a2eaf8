//! The registers of a program, and the run of one test over a batch.

use fearless_simd::{Simd, dispatch};

use super::positions::{BLOCK, Block, BlockColumn, INPUTS, InputColumns};
use super::program::{Instruction, Program, Register, Test};
use super::vector::{BlockRegisters, Home, examine, execute};
use super::{Bits, VectorLevel};

/// What it costs to move one position to another block, in the unit of [`Instruction::cost`], which
/// is for a block.
const GATHER_COST: f32 = 0.8;

/// A test, and the registers to compute for it.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub program: &'a Program,
    pub test: &'a Test,
    pub needed: &'a [Register],
    pub cost: f32,
}

/// A register that a single test needs has one column, which stays in the cache. One that several
/// need has a column for each block, and is computed once a batch.
pub struct Registers {
    level: VectorLevel,
    columns: Vec<BlockColumn>,
    /// For each register.
    homes: Vec<Home>,
    /// For each column, the round in which it was computed. A round ends when the inputs change.
    computed: Vec<u64>,
    round: u64,
    edition: u64,
    /// In blocks. The last is for gathered positions.
    capacity: usize,
}

impl Registers {
    pub fn new(level: VectorLevel) -> Registers {
        let (columns, homes, computed) = Default::default();
        Registers { level, columns, homes, computed, round: 0, edition: 0, capacity: 0 }
    }

    pub fn start_batch(&mut self, program: &Program, blocks: usize) {
        self.round += 1;
        if blocks < self.capacity {
            return;
        }
        self.capacity = (blocks + 1).next_multiple_of(8);
        self.columns.clear();
        self.homes.clear();
        for (instruction, &shared) in program.instructions.iter().zip(&program.shared_registers) {
            self.homes.push(Home { first: self.columns.len(), stride: usize::from(shared) });
            let value = if let Instruction::Constant(value) = instruction { *value } else { 0 };
            self.columns.extend(std::iter::repeat_n(
                BlockColumn([value; BLOCK]),
                if shared { self.capacity } else { 1 },
            ));
        }
        self.computed = vec![0; self.columns.len()];
    }

    /// Clears the slots that fail. A block without a set slot costs nothing; and for a dear test,
    /// scattered slots are first gathered into fewer blocks.
    pub fn retain(&mut self, job: Job<'_>, inputs: &InputColumns, slots: &mut Bits) {
        if std::mem::replace(&mut self.edition, inputs.edition) != inputs.edition {
            self.round += 1;
        }
        dispatch!(self.level.level, simd => {
            let count = slots.count();
            let in_use = slots.words().iter().filter(|&&word| word != 0).count();
            if (in_use - count.div_ceil(BLOCK)) as f32 * job.cost > count as f32 * GATHER_COST {
                self.retain_gathered(simd, job, inputs, slots);
            } else {
                slots.retain_words(#[inline(always)] |block, _| self.run(simd, job, inputs.block(block), Some(block)));
            }
        });
    }

    #[inline(always)]
    fn retain_gathered<S: Simd>(&mut self, simd: S, job: Job<'_>, inputs: &InputColumns, slots: &mut Bits) {
        let mut sources = Vec::with_capacity(slots.len());
        for (block, &word) in slots.words().iter().enumerate() {
            sources.extend(Bits::ones_of(word).map(|lane| block * BLOCK + lane));
        }
        let (values, mut gathered) = (inputs.values(), [BlockColumn::ZERO; INPUTS]);
        let mut passing = Bits::zeros(slots.len());
        for sources in sources.chunks(BLOCK) {
            for (lane, &slot) in (0..BLOCK).zip(sources) {
                for (to, from) in gathered.iter_mut().zip(values) {
                    to.0[lane] = from[slot];
                }
            }
            let lanes = self.run(simd, job, gathered.each_ref(), None);
            Bits::ones_of(lanes)
                .take_while(|&lane| lane < sources.len())
                .for_each(|lane| passing.set(sources[lane], true));
        }
        *slots = passing;
    }

    /// `block` is the number of `inputs` in the batch, unless they were gathered.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn run<S: Simd>(&mut self, simd: S, job: Job<'_>, inputs: Block<'_>, block: Option<usize>) -> u64 {
        let (homes, is_gathered, block) =
            (&self.homes[..], block.is_none(), block.unwrap_or(self.capacity - 1));
        for &register in job.needed {
            let column = homes[register].column(block);
            if homes[register].stride == 0
                || is_gathered
                || std::mem::replace(&mut self.computed[column], self.round) != self.round
            {
                let (columns, rest) = self.columns.split_at_mut(column);
                execute(
                    &job.program.instructions[register],
                    BlockRegisters { simd, inputs, columns, homes, block },
                    &mut rest[0],
                );
            }
        }
        examine(job.test, BlockRegisters { simd, inputs, columns: &self.columns, homes, block })
    }
}
