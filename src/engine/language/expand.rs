//! This module expands a checked [`Term`] into a [`Value`], by replacing each call with the body of its definition.
//!
//! The result contains only primitives, so the scan and the kernels need to know nothing of definitions. Every
//! intermediate value is charged to a budget, and the expansion stops with an error as soon as it passes one of the
//! [`limits`].

use std::cell::Cell;

use shakmaty::{Bitboard, Color};

use super::argument::{Argument, is_any};
use super::arithmetic::{added, compared, multiplied};
use super::check::needs_a_side;
use super::definition::{Body, Call, Definition, Operation, Scope, Term};
use super::diagnostic::{Diagnostic, Parsed, TextSpan};
use super::syntax::{Connective, Kind, Prefix, Sign};
use super::value::Value;
use super::{Binding, Expr, Set, Variable, limits};
use crate::chess::Keyword;
use crate::error::QueryErrorKind;
use crate::tablebases::Tablebases;

/// The state of the expansion of one query.
pub struct Expander<'a> {
    builtins: &'a dyn Scope,
    tablebases: Option<&'a Tablebases>,
    /// The number of operations built so far, including discarded ones. A short text can stand for exponentially many.
    effort: Cell<usize>,
    /// The number of nested bindings that are being expanded.
    bindings: Cell<usize>,
    keeps_ideas: bool,
}

/// The call frame of the definition that is being expanded.
#[derive(Clone, Copy)]
struct Frame<'a> {
    arguments: &'a [Argument],
    /// Builds the set for squares written in the definition: `Set::Fixed` in a built-in, and else `Set::Squares`.
    literal: fn(Bitboard) -> Set,
}

impl<'a> Expander<'a> {
    pub fn new(builtins: &'a dyn Scope, tablebases: Option<&'a Tablebases>) -> Expander<'a> {
        Expander { builtins, tablebases, effort: Cell::new(0), bindings: Cell::new(0), keeps_ideas: false }
    }

    /// Keeps what themes state about their ideas. The result then serves to explain a match, and not to search.
    #[must_use]
    pub fn keeping_ideas(self) -> Self {
        Expander { keeps_ideas: true, ..self }
    }

    pub fn expand(&self, query: &Term) -> Parsed<Argument> {
        self.term(query, Frame { arguments: &[], literal: Set::Squares })
    }

    fn term(&self, Term { operation, span }: &Term, frame: Frame<'_>) -> Parsed<Argument> {
        let value = match operation {
            Operation::Word(word) => Value::Word(word.clone()),
            Operation::Parameter(index) => frame.arguments[*index].value.clone(),
            Operation::Enemy(side) => Value::Word((!self.term(side, frame)?.side()?).name().to_owned()),
            Operation::Number(word) => Value::Number(self.term(word, frame)?.amount()?),
            Operation::Binding { over, body } => self.binding([over, body], span, frame)?,
            Operation::Squares(squares) => (frame.literal)(*squares).into(),
            Operation::Call(definition, arguments) => self.call(definition, arguments, span, frame)?,
            Operation::Prefix(prefix, operand) => prefixed(*prefix, self.term(operand, frame)?)?,
            Operation::Chain(connective, operands) => self.chain(*connective, operands, frame)?,
            Operation::Sum(terms) => self.sum(terms, frame)?,
            Operation::Compare { left, op, right } => self.compare([left, op, right], frame)?,
        };
        self.charge(value, span)
    }

    /// Expands `x in over: body`. The body is expanded twice, because the variable's number depends on the bindings
    /// inside the expanded body.
    fn binding(&self, [over, body]: [&Term; 2], span: &TextSpan, frame: Frame<'_>) -> Parsed<Value> {
        let over = self.term(over, frame)?.set()?;
        let with = |variable: Variable| {
            if self.bindings.get() > limits::BINDINGS || variable.0 > limits::BINDINGS {
                let message =
                    format!("those and SomePiece are nested deeper than the limit of {}", limits::BINDINGS);
                return Err(Diagnostic::new(QueryErrorKind::Limit, span, message));
            }
            let mut arguments = frame.arguments.to_vec();
            arguments.push(Argument { value: Set::Variable(variable).into(), span: span.clone() });
            self.term(body, Frame { arguments: &arguments, ..frame })?.condition()
        };
        self.bindings.update(|depth| depth + 1);
        let variable = Variable::around(&with(Variable(0))?);
        let body = with(variable)?;
        self.bindings.update(|depth| depth - 1);
        Ok(Value::Binding(Binding { variable, over, body }))
    }

    fn chain(&self, connective: Connective, operands: &[Term], frame: Frame<'_>) -> Parsed<Value> {
        let mut parts = Vec::new();
        for operand in operands {
            parts.push(self.term(operand, frame)?);
        }
        joined(connective, &parts)
    }

    fn sum(&self, terms: &[(Sign, Term)], frame: Frame<'_>) -> Parsed<Value> {
        let mut parts = Vec::new();
        for (sign, term) in terms {
            parts.push((*sign, self.term(term, frame)?));
        }
        if !matches!(parts.first(), Some((_, Argument { value: Value::Set(_), .. }))) {
            return added(&parts).map(Value::Number);
        }
        let factor = |(sign, part): &(Sign, Argument)| match sign {
            Sign::Plus => part.set(),
            Sign::Minus => part.set().map(Set::complement),
        };
        Ok(Set::and(parts.iter().map(factor).collect::<Parsed<Vec<_>>>()?).into())
    }

    fn compare(&self, [left, op, right]: [&Term; 3], frame: Frame<'_>) -> Parsed<Value> {
        let (left, op, right) = (self.term(left, frame)?, self.term(op, frame)?, self.term(right, frame)?);
        Ok(compared(left, op.op()?, right)?.into())
    }

    fn call(
        &self,
        definition: &Definition,
        terms: &[Term],
        span: &TextSpan,
        frame: Frame<'_>,
    ) -> Parsed<Value> {
        let mut arguments = Vec::new();
        for (index, term) in terms.iter().enumerate() {
            let kind = definition.signature.parameter(index, span)?.kind;
            arguments.push(self.term(term, frame)?.checked_as(kind, frame.literal)?);
        }
        self.apply(definition, &mut arguments, span)
    }

    /// Expands a definition with the given arguments. If a side is `any`, the result is the `or`, or the union, of the
    /// expansions for White and for Black.
    pub fn apply(
        &self,
        definition: &Definition,
        arguments: &mut [Argument],
        span: &TextSpan,
    ) -> Parsed<Value> {
        let mut pairs = definition.signature.parameters.iter().zip(&*arguments);
        let Some(index) = pairs.position(|(parameter, argument)| {
            parameter.kind == Kind::Side && argument.text().is_ok_and(is_any)
        }) else {
            return self.body(definition, arguments, span);
        };
        let any = arguments[index].clone();
        let mut for_side = |color: Color| {
            arguments[index] = Argument::word(color.name(), &any.span);
            self.charge(self.apply(definition, arguments, span)?, span)
        };
        let (white, black) = (for_side(Color::White)?, for_side(Color::Black)?);
        arguments[index] = any;
        match white.value {
            Value::Set(set) => Ok(Set::or([set, black.set()?]).into()),
            Value::Condition { expr, .. } => Ok(Expr::or([expr, black.condition()?]).into()),
            Value::Number(_) | Value::Binding(_) | Value::Word(_) => {
                Err(needs_a_side(definition, &arguments[index].span))
            }
        }
    }

    fn body(&self, definition: &Definition, arguments: &[Argument], span: &TextSpan) -> Parsed<Value> {
        let term = match &definition.code.body {
            Body::Term(term) => term,
            Body::Primitive(build) => {
                let predicate = &|name: &str, side| self.predicate(name, side, span);
                return build(&Call {
                    arguments,
                    predicate,
                    keeps_ideas: self.keeps_ideas,
                    tablebases: self.tablebases,
                });
            }
        };
        let literal = if definition.is_builtin { Set::Fixed } else { Set::Squares };
        match self.term(term, Frame { arguments, literal }) {
            // A definition that only negates is what its author meant, and draws no warning.
            Ok(Argument { value: Value::Condition { expr, .. }, .. }) => Ok(expr.into()),
            Ok(argument) => Ok(argument.value),
            // The error's span is in the definition's text, which the user does not see, so it moves to the call.
            Err(Diagnostic { kind, mut message, .. }) => {
                if !definition.is_builtin && kind != QueryErrorKind::Limit {
                    message = format!("in {}: {message}", definition.name());
                }
                Err(Diagnostic::new(kind, span, message))
            }
        }
    }

    fn predicate(&self, name: &str, side: Color, span: &TextSpan) -> Parsed<Expr> {
        let definition = self.builtins.find(name).ok_or_else(|| self.builtins.unknown(name, span, &[]))?;
        let value = self.body(definition, &[Argument::word(side.name(), span)], span)?;
        self.charge(value, span)?.condition()
    }

    /// Charges the size of `value` to the budget, and returns it as an argument unless a limit is exceeded.
    fn charge(&self, value: Value, span: &TextSpan) -> Parsed<Argument> {
        let extent = value.extent();
        self.effort.set(self.effort.get() + extent.operations + 4);
        let problem = if extent.depth > limits::DEPTH {
            format!("deeper than the limit of {}", limits::DEPTH)
        } else if extent.operations > limits::OPERATIONS || self.effort.get() > limits::EFFORT {
            format!("larger than the limit of {} operations", limits::OPERATIONS)
        } else {
            return Ok(Argument { value, span: span.clone() });
        };
        let message = format!("the query is {problem} once its definitions are expanded");
        Err(Diagnostic::new(QueryErrorKind::Limit, span, message))
    }
}

fn prefixed(prefix: Prefix, operand: Argument) -> Parsed<Value> {
    match prefix {
        Prefix::Not => Ok(Value::Condition {
            expr: operand.condition()?.negated(),
            only_negates: operand.value.affirms(),
        }),
        Prefix::Complement => Ok(operand.set()?.complement().into()),
        Prefix::Minus => added(&[(Sign::Minus, operand)]).map(Value::Number),
    }
}

fn joined(connective: Connective, parts: &[Argument]) -> Parsed<Value> {
    let conditions = || parts.iter().map(Argument::condition).collect::<Parsed<Vec<_>>>();
    let sets = || parts.iter().map(Argument::set).collect::<Parsed<Vec<_>>>();
    let only_negates = !parts.iter().any(|part| part.value.affirms());
    Ok(match connective {
        Connective::Or => Value::Condition { expr: Expr::or(conditions()?), only_negates },
        Connective::And => Value::Condition { expr: Expr::and(conditions()?), only_negates },
        Connective::Union => Set::or(sets()?).into(),
        Connective::Intersection => Set::and(sets()?).into(),
        Connective::Product => Value::Number(multiplied(parts)?),
    })
}
