//! Gives instructions their registers, and puts them in order. Equal instructions get one register.

use std::collections::BTreeSet;

use indexmap::IndexSet;

use super::instruction::{Calculation, Formula, Instruction, Operand, Pass, Product, Register};
use super::positions::INPUTS;

#[derive(Default)]
pub struct Assembler {
    /// Those of the registers from [`INPUTS`] on.
    instructions: IndexSet<Instruction>,
    /// For each, the members of loops that it depends on.
    members: Vec<Vec<Register>>,
}

impl Assembler {
    /// For each register.
    pub fn into_instructions(self) -> Vec<Instruction> {
        std::iter::repeat_n(Instruction::Input, INPUTS).chain(self.instructions).collect()
    }

    fn instruction(&self, register: Register) -> Instruction {
        register.checked_sub(INPUTS).map_or(Instruction::Input, |index| self.instructions[index])
    }

    fn members_of(&self, register: Register) -> &[Register] {
        register.checked_sub(INPUTS).map_or(&[], |index| &self.members[index])
    }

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

    /// A register that holds the operand itself, and not its complement.
    pub fn plain(&mut self, operand: Operand) -> Register {
        if operand.negated {
            self.emit(Instruction::And(Product::new(vec![operand]))).register
        } else {
            operand.register
        }
    }

    /// At most [`Product::WIDTH`] operands with the same intersection.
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

    pub fn calculation(&self, wanted: &[Register]) -> Calculation {
        let (needed, mut calculation) = (self.needed_for(wanted), Calculation::default());
        for &register in &needed {
            match self.instruction(register) {
                Instruction::Input => calculation.reads_inputs = true,
                Instruction::Load(load) => calculation.loads.push(load),
                _ => {}
            }
        }
        self.schedule(&needed, &[], &mut calculation.passes);
        Calculation { cost: self.cost(&calculation.passes) as u32, ..calculation }
    }

    fn cost(&self, passes: &[Pass]) -> f32 {
        const TURNS: f32 = 3.0;
        let (mut cost, mut turns) = (0.0, 1.0);
        for pass in passes {
            match pass {
                Pass::Compute(register) => cost += turns * self.instruction(*register).cost(),
                Pass::Begin { .. } => turns *= TURNS,
                Pass::Take { .. } => cost += turns * 12.0,
                Pass::Collect { .. } => turns /= TURNS,
            }
        }
        cost
    }

    /// With themselves.
    fn needed_for(&self, wanted: &[Register]) -> BTreeSet<Register> {
        let (mut needed, mut open) = (BTreeSet::new(), wanted.to_vec());
        while let Some(register) = open.pop() {
            if needed.insert(register) {
                open.extend(self.instruction(register).operands());
            }
        }
        needed
    }

    /// Adds the passes that belong directly in the loops of `members`, the innermost last. So what does not
    /// depend on a member is computed before its loop.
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
