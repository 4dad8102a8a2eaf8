//! This module resolves the names in a [`Syntax`] tree and checks its types, which gives a [`Term`].
//!
//! No definition is expanded, so the time grows only with the text. The checker also fills in default arguments, and
//! bounds the nesting of calls, which protects the stack of the later expansion.

use std::sync::Arc;

use shakmaty::Color;

use super::argument::{Argument, is_any};
use super::definition::{Body, Code, Definition, Operation, Scope, Term};
use super::diagnostic::{Diagnostic, Parsed, TextSpan};
use super::names::same_name;
use super::syntax::{Connective, Form, Kind, Parameter, Prefix, Sign, Syntax};
use super::types::{Dependence, ParameterSet, Type};
use super::{Set, limits, squares};
use crate::chess::Keyword;
use crate::error::QueryErrorKind;

/// The letters that stand for pieces and for results.
const LETTERS: &str = "PNBRQKWDpnbrqkwd";

/// Checks the body of a definition that has the given parameters.
pub fn body(syntax: &Syntax, scope: &dyn Scope, parameters: &[Parameter]) -> Parsed<Code> {
    let mut checker = Checker::new(scope, parameters);
    let Typed { term, result } = checker.nested(syntax)?;
    Ok(Code { body: Body::Term(term), result, nesting: checker.deepest, letters: checker.letters })
}

/// Checks a whole query, which must be a condition.
pub fn condition(syntax: &Syntax, scope: &dyn Scope) -> Parsed<Term> {
    let typed = Checker::new(scope, &[]).nested(syntax)?;
    typed.condition()?;
    Ok(typed.term)
}

/// Checks an expression that must be a number, such as a sort key.
pub fn number(syntax: &Syntax, scope: &dyn Scope) -> Parsed<Term> {
    let typed = Checker::new(scope, &[]).nested(syntax)?;
    typed.number()?;
    Ok(typed.term)
}

/// Checks one call of a condition whose arguments were parsed separately.
pub fn call(definition: &Arc<Definition>, arguments: &[Syntax], scope: &dyn Scope) -> Parsed<Term> {
    Ok(Checker::new(scope, &[]).call(definition, arguments, &(0..0))?.term)
}

/// A checked term with its type.
struct Typed {
    term: Term,
    result: Type,
}

impl Typed {
    fn new(operation: Operation, span: &TextSpan, result: Type) -> Typed {
        Typed { term: Term { operation, span: span.clone() }, result }
    }

    fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(QueryErrorKind::Type, &self.term.span, message)
    }

    fn is_not(&self, what: &str) -> Diagnostic {
        self.error(format!("this is {}, not {what}", self.result.describe()))
    }

    fn condition(&self) -> Parsed<Dependence> {
        match self.result {
            Type::Condition(dependence) | Type::Alike(dependence) => Ok(dependence),
            Type::Set(_) => Err(self.is_not("a condition; any(SET) asks whether it has a square")),
            Type::Number(_) => Err(self.is_not("a condition; compare it, as in `... >= 2`")),
        }
    }

    fn set(&self) -> Parsed<Dependence> {
        match self.result {
            Type::Set(dependence) => Ok(dependence),
            Type::Condition(_) | Type::Alike(_) => {
                Err(self.is_not("a set of squares; conditions are joined with `and` and `or`"))
            }
            Type::Number(_) => Err(self.is_not("a set of squares")),
        }
    }

    fn number(&self) -> Parsed<Dependence> {
        match self.result {
            Type::Number(dependence) => Ok(dependence),
            Type::Set(_) => Err(self.is_not("a number; popcount(SET) counts its squares")),
            Type::Condition(_) | Type::Alike(_) => {
                Err(self.is_not("a number; Count(P) counts the plies at which P holds"))
            }
        }
    }
}

struct Checker<'a> {
    scope: &'a dyn Scope,
    /// The parameters of the definition, followed by the variables in scope, the innermost last.
    parameters: Vec<Parameter>,
    nesting: usize,
    /// The greatest nesting reached so far, including that of the definitions called.
    deepest: usize,
    /// The parameters whose text may be read as the letters of pieces or of results.
    letters: ParameterSet,
}

impl<'a> Checker<'a> {
    fn new(scope: &'a dyn Scope, parameters: &'a [Parameter]) -> Checker<'a> {
        Checker {
            scope,
            parameters: parameters.to_vec(),
            nesting: 0,
            deepest: 0,
            letters: ParameterSet::NONE,
        }
    }

    /// Records a depth of nesting, and fails past the limit. The expansion recurses as deeply, so this protects its
    /// stack.
    fn reach(&mut self, nesting: usize, span: &TextSpan) -> Parsed<()> {
        self.deepest = self.deepest.max(nesting);
        if nesting > limits::NESTING { Err(Diagnostic::nested_too_deep(span)) } else { Ok(()) }
    }

    fn nested(&mut self, syntax: &Syntax) -> Parsed<Typed> {
        self.nesting += 1;
        self.reach(self.nesting, &syntax.span)?;
        let typed = self.expression(syntax);
        self.nesting -= 1;
        typed
    }

    fn parameter(&self, name: &str) -> Option<(usize, Parameter)> {
        let index = self.parameters.iter().rposition(|parameter| same_name(&parameter.name, name))?;
        Some((index, self.parameters[index].clone()))
    }

    fn expression(&mut self, Syntax { form, span }: &Syntax) -> Parsed<Typed> {
        match form {
            Form::Bare(_) | Form::Quoted(_) | Form::Enemy(_) => {
                Err(Diagnostic::new(QueryErrorKind::Type, span, "this is a word, not an expression"))
            }
            Form::Number(text) => {
                let word = literal(text, Kind::Number, span)?;
                Ok(Typed::new(Operation::Number(Box::new(word)), span, Type::Number(Dependence::NOTHING)))
            }
            Form::Squares(text) => match squares::parse(text) {
                Ok(squares) => Ok(Typed::new(Operation::Squares(squares), span, Type::SET)),
                Err(error) => Err(Diagnostic::new(QueryErrorKind::Value, span, error.to_string())),
            },
            Form::Name(name) => match self.parameter(name) {
                Some((index, parameter)) => parameter_as_expression(index, &parameter, span),
                None => self.call_by_name(name, &[], span),
            },
            Form::Call { name, arguments } => self.call_by_name(name, arguments, span),
            Form::Binding { variable, over, body } => self.binding(variable, [over, body], span),
            Form::Parentheses(inner) => {
                let Typed { term, result } = self.nested(inner)?;
                Ok(Typed::new(term.operation, span, result))
            }
            Form::Prefix(prefix, operand) => self.prefix(*prefix, operand, span),
            Form::Chain(connective, operands) => self.chain(*connective, operands, span),
            Form::Sum(terms) => self.sum(terms, span),
            Form::Compare { left, op, right } => self.compare(left, op, right, span),
        }
    }

    fn binding(&mut self, variable: &str, [over, body]: [&Syntax; 2], span: &TextSpan) -> Parsed<Typed> {
        let over = self.expression(over)?;
        self.parameters.push(Parameter { name: variable.to_owned(), kind: Kind::Set, default: None });
        let body = self.expression(body)?;
        self.parameters.pop();
        let dependence = over.set()?.need_of_game().with(body.condition()?);
        let operation = Operation::Binding { over: Box::new(over.term), body: Box::new(body.term) };
        Ok(Typed::new(operation, span, Type::Condition(dependence)))
    }

    fn prefix(&mut self, prefix: Prefix, operand: &Syntax, span: &TextSpan) -> Parsed<Typed> {
        let operand = self.nested(operand)?;
        let result = match prefix {
            Prefix::Not => Type::Condition(operand.condition()?),
            Prefix::Complement => Type::Set(operand.set()?),
            Prefix::Minus => Type::Number(operand.number()?),
        };
        Ok(Typed::new(Operation::Prefix(prefix, Box::new(operand.term)), span, result))
    }

    fn chain(&mut self, connective: Connective, operands: &[Syntax], span: &TextSpan) -> Parsed<Typed> {
        let (mut terms, mut result) = (Vec::new(), Type::SET);
        for operand in operands {
            let (operand, so_far) = (self.expression(operand)?, result.dependence());
            result = match connective {
                Connective::Or | Connective::And => Type::Condition(so_far.with(operand.condition()?)),
                Connective::Union | Connective::Intersection => Type::Set(so_far.with(operand.set()?)),
                Connective::Product => Type::Number(so_far.with(operand.number()?)),
            };
            terms.push(operand.term);
        }
        Ok(Typed::new(Operation::Chain(connective, terms), span, result))
    }

    fn sum(&mut self, operands: &[(Sign, Syntax)], span: &TextSpan) -> Parsed<Typed> {
        let (mut terms, mut result) = (Vec::new(), Type::Number(Dependence::NOTHING));
        for (sign, operand) in operands {
            let operand = self.expression(operand)?;
            result = match (result, operand.result) {
                (_, Type::Set(_)) if terms.is_empty() => operand.result,
                (Type::Set(_), _) if *sign == Sign::Plus => {
                    return Err(operand.error("sets are joined with `|`, not `+`"));
                }
                (Type::Set(so_far), _) => Type::Set(so_far.with(operand.set()?)),
                _ => Type::Number(result.dependence().with(operand.number()?)),
            };
            terms.push((*sign, operand.term));
        }
        Ok(Typed::new(Operation::Sum(terms), span, result))
    }

    fn compare(&mut self, left: &Syntax, op: &Syntax, right: &Syntax, span: &TextSpan) -> Parsed<Typed> {
        let (left, op, right) =
            (self.expression(left)?, self.word(op, Kind::Op, false)?, self.expression(right)?);
        let result = Type::Condition(left.number()?.with(right.number()?));
        let (left, op, right) = (Box::new(left.term), Box::new(op), Box::new(right.term));
        Ok(Typed::new(Operation::Compare { left, op, right }, span, result))
    }

    fn call_by_name(&mut self, name: &str, arguments: &[Syntax], span: &TextSpan) -> Parsed<Typed> {
        match self.scope.find(name) {
            Some(definition) => self.call(definition, arguments, span),
            None => Err(self.scope.unknown(name, span, &self.parameters)),
        }
    }

    fn call(&mut self, definition: &Arc<Definition>, given: &[Syntax], span: &TextSpan) -> Parsed<Typed> {
        let Definition { signature, code, .. } = &**definition;
        self.reach(self.nesting + code.nesting, span)?;
        let any_side = Syntax { form: Form::Quoted("any".to_owned()), span: span.clone() };
        let left_out = self.lacks_side(&signature.parameters, given).then_some(&any_side);
        let given: Vec<&Syntax> = left_out.into_iter().chain(given).collect();
        let (mut arguments, mut dependences) = (Vec::new(), Vec::new());
        let (mut result_type, mut value_dependence) = (code.result, Dependence::NOTHING);
        for index in 0..given.len().max(signature.parameters.len()) {
            let Parameter { name, kind, default } = signature.parameter(index, span)?;
            let mut dependence = Dependence::NOTHING;
            let argument = match (given.get(index), default) {
                (Some(syntax), _)
                    if !matches!(syntax.form, Form::Bare(_) | Form::Quoted(_) | Form::Enemy(_)) =>
                {
                    let typed = self.nested(syntax)?;
                    match kind {
                        Kind::Set => value_dependence = value_dependence.with(typed.set()?),
                        Kind::Number => value_dependence = value_dependence.with(typed.number()?),
                        Kind::Expression => result_type = typed.result,
                        _ => dependence = typed.condition()?,
                    }
                    typed.term
                }
                (Some(syntax), _) => self.word(syntax, *kind, code.letters.contains(index))?,
                (None, Some(default)) => literal(default, *kind, span)?,
                (None, None) => {
                    let message = format!("{} lacks its {name}", signature.text);
                    return Err(Diagnostic::new(QueryErrorKind::Type, span, message));
                }
            };
            let is_either_side =
                *kind == Kind::Side && matches!(&argument.operation, Operation::Word(word) if is_any(word));
            if is_either_side && matches!(code.result, Type::Number(_)) {
                return Err(needs_a_side(definition, &argument.span));
            }
            arguments.push(argument);
            dependences.push(dependence);
        }
        let result = result_type.depending_on(
            code.result.dependence().applied_to(&dependences).with(value_dependence.need_of_game()),
        );
        Ok(Typed::new(Operation::Call(definition.clone(), arguments), span, result))
    }

    /// Returns whether a call leaves out its first argument, a side, and no other, as `played("Rxc3")` does.
    fn lacks_side(&self, parameters: &[Parameter], given: &[Syntax]) -> bool {
        let [Parameter { kind: Kind::Side, .. }, .., Parameter { default: None, .. }] = parameters else {
            return false;
        };
        let is_no_side = |word: &str| !is_any(word) && Color::from_name(word.trim()).is_none();
        given.len() + 1 == parameters.len()
            && match &given[0].form {
                Form::Quoted(word) => is_no_side(word),
                Form::Bare(word) => {
                    is_no_side(word) && self.parameter(word).is_none_or(|(_, own)| own.kind != Kind::Side)
                }
                _ => false,
            }
    }

    /// Checks an argument that is a word and not an expression. With `as_letters`, it may be read as piece letters.
    fn word(&mut self, Syntax { form, span }: &Syntax, kind: Kind, as_letters: bool) -> Parsed<Term> {
        let term = |operation| Term { operation, span: span.clone() };
        let text = match form {
            Form::Bare(text) => text,
            Form::Quoted(text) => return literal(text, kind, span),
            Form::Enemy(side) => {
                let side = self.word(side, Kind::Side, false)?;
                if let Operation::Word(word) = &side.operation {
                    Argument::word(word, &side.span).side()?;
                }
                return Ok(term(Operation::Enemy(Box::new(side))));
            }
            _ => {
                return Err(Diagnostic::new(QueryErrorKind::Type, span, "this is an expression, not a word"));
            }
        };
        let Some((index, parameter)) = self.parameter(text) else {
            return literal(text, kind, span);
        };
        // Names ignore letter case and piece letters do not, so `N` is a knight beside a parameter `n`.
        let could_be_letters = as_letters && text.chars().all(|letter| LETTERS.contains(letter));
        if could_be_letters && (parameter.name != *text || !matches!(parameter.kind, Kind::Text | Kind::Type))
        {
            literal(text, kind, span)
        } else if can_stand_for(parameter.kind, kind) {
            if as_letters {
                self.letters = self.letters.union(ParameterSet::only(index));
            }
            Ok(term(Operation::Parameter(index)))
        } else if (kind != Kind::Text || text.len() == 1)
            && let Ok(word) = literal(text, kind, span)
        {
            // The word is a literal that only shares a parameter's name, such as the file `a` beside a condition `A`.
            Ok(word)
        } else {
            Err(wrong_kind(&parameter, &format!("an argument of the kind {}", kind.name()), span))
        }
    }
}

/// Returns the error for the side `any` in a definition whose values for the two sides cannot be joined.
pub fn needs_a_side(definition: &Definition, span: &TextSpan) -> Diagnostic {
    Diagnostic::new(QueryErrorKind::Type, span, format!("{} needs a side: white or black", definition.name()))
}

fn literal(text: &str, kind: Kind, span: &TextSpan) -> Parsed<Term> {
    Argument::word(text, span).checked_as(kind, Set::Squares)?;
    Ok(Term { operation: Operation::Word(text.to_owned()), span: span.clone() })
}

/// Returns whether a parameter of the kind `given` may be passed on as a word of the kind `wanted`. Text can stand for
/// any kind, and is checked once its value is known.
fn can_stand_for(given: Kind, wanted: Kind) -> bool {
    match given {
        Kind::Text => true,
        Kind::Side | Kind::Type | Kind::Op | Kind::Phase => wanted == given || wanted == Kind::Text,
        // A number is also a rank.
        Kind::Number => matches!(wanted, Kind::Number | Kind::Text | Kind::Squares),
        Kind::File | Kind::Squares | Kind::Set => matches!(wanted, Kind::File | Kind::Squares),
        Kind::Condition | Kind::Expression | Kind::Binding => false,
    }
}

fn parameter_as_expression(index: usize, parameter: &Parameter, span: &TextSpan) -> Parsed<Typed> {
    let value = Operation::Parameter(index);
    match parameter.kind {
        Kind::Condition => Ok(Typed::new(value, span, Type::Condition(Dependence::like_parameter(index)))),
        Kind::File | Kind::Squares | Kind::Set => Ok(Typed::new(value, span, Type::SET)),
        Kind::Number => {
            let word = Term { operation: value, span: span.clone() };
            Ok(Typed::new(Operation::Number(Box::new(word)), span, Type::Number(Dependence::NOTHING)))
        }
        Kind::Side | Kind::Type | Kind::Op | Kind::Phase | Kind::Text | Kind::Expression | Kind::Binding => {
            Err(wrong_kind(parameter, "a condition, a set or a number", span))
        }
    }
}

fn wrong_kind(parameter: &Parameter, needed: &str, span: &TextSpan) -> Diagnostic {
    let Parameter { name, kind, .. } = parameter;
    let message = format!("{name} is a parameter of the kind {}, and {needed} is needed here", kind.name());
    Diagnostic::new(QueryErrorKind::Type, span, message)
}
