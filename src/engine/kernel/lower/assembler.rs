//! This module assigns registers to instructions, and schedules them into the passes of a [`Calculation`].
//!
//! Equal instructions get the same register, so a common subexpression has one. An instruction's operands always have
//! lower registers than it has, so rising order is a valid order of execution. An instruction that does not depend on a
//! loop's variable is hoisted out of that loop.

use std::collections::BTreeSet;

use indexmap::IndexSet;

use crate::kernel::cost::{Cycles, LONG_INSTRUCTION};
use crate::kernel::ir::instruction::{
    Calculation, Formula, Instruction, LoadSource, Operand, Pass, Product, Register,
};
use crate::kernel::replay::positions::INPUTS;

#[derive(Default)]
pub struct Assembler {
    /// The instructions of the registers from [`INPUTS`] on.
    instructions: IndexSet<Instruction>,
    /// For each instruction, this holds the loop variables (`Member` registers) that it depends on.
    members: Vec<Vec<Register>>,
}

impl Assembler {
    /// Returns the instruction of each register, including the inputs.
    pub fn into_instructions(self) -> Vec<Instruction> {
        std::iter::repeat_n(Instruction::Input, INPUTS).chain(self.instructions).collect()
    }

    fn instruction(&self, register: Register) -> Instruction {
        register.checked_sub(INPUTS).map_or(Instruction::Input, |index| self.instructions[index])
    }

    fn members_of(&self, register: Register) -> &[Register] {
        register.checked_sub(INPUTS).map_or(&[], |index| &self.members[index])
    }

    /// Returns the register of the instruction, and adds it unless an equal one exists.
    pub fn emit(&mut self, instruction: Instruction) -> Operand {
        let (index, is_new) = self.instructions.insert_full(instruction);
        if is_new {
            let mut members: BTreeSet<Register> = instruction
                .operands()
                .iter()
                .flat_map(|&operand| self.members_of(operand))
                .copied()
                .collect();
            if let Instruction::Member(..) = instruction {
                members.insert(INPUTS + index);
            } else if let Instruction::Those([member, _]) = instruction {
                members.remove(&member);
            }
            self.members.push(members.into_iter().collect());
        }
        Operand { register: INPUTS + index, negated: false }
    }

    /// Returns a register that holds the operand's value without a negation, emitting the complement if necessary.
    pub fn plain(&mut self, operand: Operand) -> Register {
        if operand.negated {
            self.emit(Instruction::And(Product::new(vec![operand]))).register
        } else {
            operand.register
        }
    }

    /// Returns at most [`Product::WIDTH`] operands that have the same intersection as `operands`.
    pub fn narrowed(&mut self, mut operands: Vec<Operand>) -> Vec<Operand> {
        operands.sort_unstable();
        operands.dedup();
        while operands.len() > Product::WIDTH {
            let joined = self
                .emit(Instruction::And(Product::new(operands.split_off(operands.len() - Product::WIDTH))));
            operands.push(joined);
        }
        operands
    }

    pub fn and(&mut self, operands: Vec<Operand>) -> Operand {
        match self.narrowed(operands) {
            none if none.is_empty() => self.emit(Instruction::Constant(!0)),
            one if one.len() == 1 => one[0],
            several => self.emit(Instruction::And(Product::new(several))),
        }
    }

    pub fn formula(&self, register: Register) -> Formula {
        Formula { register, calculation: self.calculation(&[register]) }
    }

    /// Schedules the passes that compute the `wanted` registers.
    pub fn calculation(&self, wanted: &[Register]) -> Calculation {
        let (needed, mut calculation) = (self.needed_for(wanted), Calculation::default());
        for &register in &needed {
            match self.instruction(register) {
                Instruction::Input => calculation.reads_inputs = true,
                Instruction::Load(load) => {
                    calculation.loads.push(load);
                    if let LoadSource::Plane(_) = load.source {
                        calculation.board_offsets.insert(load.offset);
                    }
                }
                _ => {}
            }
        }
        self.schedule(&needed, &[], &mut calculation.passes);
        Calculation { cost: self.cost(&calculation.passes), ..calculation }
    }

    fn cost(&self, passes: &[Pass]) -> Cycles {
        /// The assumed number of iterations of a loop.
        const ITERATIONS: f32 = 3.0;
        let (mut cost, mut iterations) = (Cycles::ZERO, 1.0);
        for pass in passes {
            match pass {
                Pass::Compute(register) => cost = cost + self.instruction(*register).cost() * iterations,
                Pass::Begin { .. } => iterations *= ITERATIONS,
                Pass::Take { .. } => cost = cost + LONG_INSTRUCTION * iterations,
                Pass::Collect { .. } => iterations /= ITERATIONS,
            }
        }
        cost
    }

    /// Returns the `wanted` registers and all that they depend on.
    fn needed_for(&self, wanted: &[Register]) -> BTreeSet<Register> {
        let (mut needed, mut open) = (BTreeSet::new(), wanted.to_vec());
        while let Some(register) = open.pop() {
            if needed.insert(register) {
                open.extend(self.instruction(register).operands());
            }
        }
        needed
    }

    /// Adds the passes that belong directly inside the loops whose variables are `members`, the innermost last. A
    /// register that does not depend on a loop's variable is thus computed before that loop.
    fn schedule(&self, needed: &BTreeSet<Register>, members: &[Register], passes: &mut Vec<Pass>) {
        for &register in needed {
            let own = self.members_of(register);
            if !own.iter().all(|member| members.contains(member))
                || members.last().is_some_and(|last| !own.contains(last))
            {
                continue;
            }
            match self.instruction(register) {
                Instruction::Input | Instruction::Constant(_) | Instruction::Member(..) => {}
                Instruction::Those([member, holds]) => {
                    let take = passes.len() + 1;
                    passes.extend([Pass::Begin { over: self.instruction(member).operands()[0] }; 2]);
                    self.schedule(&self.needed_for(&[holds]), &[members, &[member]].concat(), passes);
                    passes.push(Pass::Collect { member, holds, take });
                    passes[take] = Pass::Take { member, result: register, exit: passes.len() };
                }
                _ => passes.push(Pass::Compute(register)),
            }
        }
    }
}
