//! This module lowers numbers and their comparisons to vector instructions.
//!
//! A number can be unknown, for example when a rating is missing or the game lacks the ply that it refers to. Its
//! register then holds an arbitrary value. So each number comes with masks, which are full sets where it is known and
//! empty elsewhere, and a comparison holds only where all of them are full.

use super::Lowering;
use crate::chess::DistanceTarget;
use crate::kernel::ir::instruction::{
    Formula, Instruction, LoadSource, NodeId, Operand, Product, Register, Test,
};
use crate::kernel::ir::program::{Node, Series};
use crate::language::{Comparison, Expr, HeaderNumber, HeaderTest, Number, Op, PlyMeasure, Quantity};
use crate::real::Real;

impl Lowering<'_> {
    /// Returns a mask that is full where the number is known and passes the comparison.
    pub fn compared(&mut self, number: &Number, comparison: Comparison) -> Operand {
        let mut masks = Vec::new();
        let value = self.number(number, &mut masks);
        masks.push(self.emit(Instruction::Compare(value, comparison)));
        self.assembler.and(masks)
    }

    /// Lowers a number in an empty scope. Returns the node that holds where it is known, and the formula of its value.
    pub fn number_in_new_scope(&mut self, number: &Number) -> (NodeId, Formula) {
        let mut known = Vec::new();
        let value = self.in_new_scope(|this| this.number(number, &mut known));
        let known = if known.is_empty() {
            Node::Constant(true)
        } else {
            let masks = self.assembler.narrowed(known);
            self.test(Test::Any(Product::new(masks)))
        };
        (self.add(known), self.assembler.formula(value))
    }

    /// Returns the register of the number, and adds to `known` the masks that must all be full for it to have a value.
    fn number(&mut self, number: &Number, known: &mut Vec<Operand>) -> Register {
        if self.follows_games
            && let Some(change) = self.material_change(number, known)
        {
            return change;
        }
        let mut sum = self.emit(Instruction::Constant(number.constant as u64)).register;
        for (weight, quantity) in &number.terms {
            let instruction = match quantity {
                Quantity::Size(set) => Instruction::AddCount([sum, self.register(set)], *weight),
                _ => Instruction::Add([sum, self.quantity(quantity, known)], *weight),
            };
            sum = self.emit(instruction).register;
        }
        sum
    }

    /// Assembles a number of the header from one header test for each bit. A comparison of header numbers alone never
    /// comes here.
    fn header_number(&mut self, number: HeaderNumber, known: &mut Vec<Operand>) -> Register {
        known.push(self.mask(&Expr::Header(HeaderTest::known(number.field()))));
        let mut sum = self.emit(Instruction::Constant(0)).register;
        for bit in 0..number.bits() {
            // As a number, a full mask is -1.
            let is_set = self.mask(&Expr::Header(HeaderTest::Bit(number, bit))).register;
            sum = self.emit(Instruction::Add([sum, is_set], -(1 << bit))).register;
        }
        sum
    }

    /// Returns the register of a number as a real one.
    fn real(&mut self, number: &Number, known: &mut Vec<Operand>) -> Register {
        let value = self.number(number, known);
        if number.is_real() { value } else { self.emit(Instruction::ToReal(value)).register }
    }

    /// Returns the register of a value, which is known only where it is not [`Real::UNKNOWN`].
    fn unless_unknown(&mut self, value: Operand, known: &mut Vec<Operand>) -> Register {
        known.push(
            self.emit(Instruction::Compare(value.register, Comparison::new(Op::Unequal, Real::UNKNOWN.0))),
        );
        value.register
    }

    fn distance(&mut self, target: &DistanceTarget) -> Register {
        let planes = [0, 1, 2, 3].map(|plane| self.load(LoadSource::Plane(plane)).register);
        let as_given = self.emit(Instruction::Distance(planes, target.board)).register;
        if !target.either_colour {
            return as_given;
        }
        let reversed =
            self.emit(Instruction::Distance(planes, target.board.with_colours_reversed())).register;
        self.emit(Instruction::Least([as_given, reversed])).register
    }

    fn quantity(&mut self, quantity: &Quantity, known: &mut Vec<Operand>) -> Register {
        // `needed` is a node that must hold at some ply of the game for the quantity to be known.
        let (series, needed) = match quantity {
            Quantity::Size(_) => return self.number(&quantity.clone().into(), known),
            Quantity::Header(number) => return self.header_number(*number, known),
            Quantity::Product(a, b) => {
                let factors = [self.number(a, known), self.number(b, known)];
                return self.emit(Instruction::Multiply(factors)).register;
            }
            Quantity::Distance(target) => return self.distance(target),
            Quantity::Fraction(value) => return self.emit(Instruction::Constant(value.0 as u64)).register,
            Quantity::Arithmetic(operation, a, b) => {
                let operands = [self.real(a, known), self.real(b, known)];
                let result = self.emit(Instruction::Real(*operation, operands));
                return self.unless_unknown(result, known);
            }
            Quantity::Column(name) => {
                let values = self.series(Series::Column(*name));
                return self.unless_unknown(values, known);
            }
            Quantity::Probe(metric, tablebases) => {
                let fits = self.in_new_scope(|this| this.expr(&Expr::fits_tablebases(tablebases)));
                let answers = self.series(Series::Probe(fits, *metric, tablebases.clone()));
                return self.unless_unknown(answers, known);
            }
            Quantity::At(other, number) if let Some(plies) = other.offset() => {
                self.scope.offset += plies;
                known.extend(self.is_in_game());
                let value = self.number(number, known);
                self.scope.offset -= plies;
                return value;
            }
            Quantity::At(other, number) => {
                let (is_known, value) = self.number_in_new_scope(number);
                let there = self.add(Node::Fact(other.as_fact()));
                (Series::First(there, value), Some(self.add(Node::And(vec![there, is_known]))))
            }
            Quantity::Max(number) => {
                let (is_known, value) = self.number_in_new_scope(number);
                (Series::Max(is_known, value), Some(is_known))
            }
            Quantity::OfPlies(measure, plies) => {
                let plies = self.in_new_scope(|this| this.expr(plies));
                (Series::OfPlies(*measure, plies), (*measure == PlyMeasure::FirstPly).then_some(plies))
            }
            Quantity::LegalMoves => (Series::LegalMoves, None),
        };
        if let Some(node) = needed.filter(|&node| self.nodes[node] != Node::Constant(true)) {
            let ever = self.add(Node::Ever(node));
            known.push(self.load(LoadSource::Holds(ever)));
        }
        self.series(series).register
    }
}
