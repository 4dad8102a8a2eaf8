//! This module converts the arguments of a call to the types that a built-in needs: sides, roles, numbers, squares and
//! conditions.
//!
//! An [`Argument`] keeps the span of its text, so a conversion that fails gives a [`Diagnostic`] that points at it.

use shakmaty::{Bitboard, Color, Role};

use super::diagnostic::{Diagnostic, Parsed, TextSpan};
use super::names::suggestion;
use super::syntax::Kind;
use super::value::Value;
use super::{Binding, Comparison, Expr, Number, Op, Quantity, Set, limits, squares};
use crate::chess::{Keyword, Phase, role_name};
use crate::error::QueryErrorKind;
use crate::real::Real;

/// An expanded value, with the span of the text that it came from.
#[derive(Clone)]
pub struct Argument {
    pub value: Value,
    pub span: TextSpan,
}

pub fn is_any(word: &str) -> bool {
    word.eq_ignore_ascii_case("any")
}

impl Argument {
    pub fn word(word: impl Into<String>, span: &TextSpan) -> Argument {
        Argument { value: Value::Word(word.into()), span: span.clone() }
    }

    /// Checks a word against the kind of its parameter. A word that names squares becomes a set, which `literal`
    /// builds: `Set::Squares` for a user's text, or `Set::Fixed` for a built-in's.
    pub fn checked_as(self, kind: Kind, literal: fn(Bitboard) -> Set) -> Parsed<Argument> {
        if kind == Kind::Number
            && let Value::Number(number) = &self.value
            && let Some(plain) = number.as_plain()
        {
            return Argument::word(plain.to_string(), &self.span).checked_as(kind, literal);
        }
        let Value::Word(word) = &self.value else { return Ok(self) };
        match kind {
            Kind::Side if !is_any(word) => _ = self.keyword::<Color>("a side", &["any"])?,
            Kind::Type => _ = self.role()?,
            Kind::Op => _ = self.op()?,
            Kind::Phase => _ = self.phase()?,
            Kind::Number => _ = self.amount()?,
            Kind::File if !is_any(word) && !matches!(word.as_bytes(), [b'a'..=b'h' | b'A'..=b'H']) => {
                return Err(self.is_not("a file: write a letter from a to h, or any"));
            }
            Kind::File | Kind::Squares | Kind::Set => {
                let squares = squares::parse(word).map_err(|error| self.malformed(error))?;
                return Ok(Argument { value: literal(squares).into(), ..self });
            }
            Kind::Side | Kind::Text | Kind::Condition | Kind::Expression | Kind::Binding => {}
        }
        Ok(self)
    }

    pub fn malformed(&self, message: impl ToString) -> Diagnostic {
        Diagnostic::new(QueryErrorKind::Value, &self.span, message.to_string())
    }

    /// Returns the error `"the word" is not {what}`.
    pub fn is_not(&self, what: &str) -> Diagnostic {
        match &self.value {
            Value::Word(word) => {
                self.malformed(format!("{:?} is not {what}", word.chars().take(100).collect::<String>()))
            }
            _ => self.malformed(format!("this is not {what}")),
        }
    }

    pub fn text(&self) -> Parsed<&str> {
        match &self.value {
            Value::Word(word) => Ok(word),
            Value::Number(number) if number.as_real_constant().is_some() => {
                Err(self.is_not("a whole number"))
            }
            Value::Number(_) => Err(self.is_not("a plain number: it depends on the game")),
            _ => Err(self.is_not("a word")),
        }
    }

    /// Parses the argument as one of the names of `K`. `others` are words that the caller has already tried, and that
    /// the error also lists.
    pub fn keyword<K: Keyword>(&self, what: &str, others: &[&'static str]) -> Parsed<K> {
        let word = self.text()?;
        K::from_name(word.trim()).ok_or_else(|| self.none_of(what, K::names().chain(others.iter().copied())))
    }

    /// Returns an error that lists the `known` words, and suggests the nearest one.
    fn none_of(&self, what: &str, known: impl IntoIterator<Item = &'static str>) -> Diagnostic {
        let known: Vec<_> = known.into_iter().collect();
        let hint = suggestion(self.text().unwrap_or(""), known.iter().copied());
        self.is_not(&format!("{what} ({}){hint}", known.join(", ")))
    }

    /// Parses `white` or `black`. The side `any` is an error here, because the expander has already replaced such a
    /// call by one for each colour.
    pub fn side(&self) -> Parsed<Color> {
        self.keyword("a side", &[])
    }

    /// Parses a type of piece, and returns `None` for `any`.
    pub fn role(&self) -> Parsed<Option<Role>> {
        let word = self.text()?;
        match Role::ALL.into_iter().find(|&role| role_name(role).eq_ignore_ascii_case(word)) {
            None if !is_any(word) => Err(self.none_of("a type of piece", Role::ALL.map(role_name))),
            role => Ok(role),
        }
    }

    pub fn op(&self) -> Parsed<Op> {
        self.keyword("a comparison", &[])
    }

    pub fn phase(&self) -> Parsed<Phase> {
        self.keyword("a phase", &[])
    }

    pub fn number(&self) -> Parsed<i64> {
        let number = self.text()?.trim().parse::<i64>();
        match number {
            Ok(number) if (-limits::NUMBER..=limits::NUMBER).contains(&number) => Ok(number),
            Ok(_) => Err(Diagnostic {
                kind: QueryErrorKind::Limit,
                ..self.is_not("a whole number of at most 10^12")
            }),
            Err(_) => Err(self.is_not("a whole number of at most 10^12")),
        }
    }

    /// Returns the argument as a [`Number`], which may depend on the game and may have fractions.
    pub fn amount(&self) -> Parsed<Number> {
        match &self.value {
            Value::Number(number) => Ok(number.clone()),
            Value::Word(word)
                if word.contains(['.', 'e', 'E'])
                    && let Ok(fraction) = word.trim().parse::<f64>()
                    && fraction.is_finite() =>
            {
                Ok(Quantity::Fraction(Real::from_float(fraction)).into())
            }
            _ => Ok(Number::plain(self.number()?)),
        }
    }

    /// Parses a whole number that must be at least `least`.
    pub fn number_from(&self, least: i64) -> Parsed<usize> {
        let number = self.number()?;
        if number < least {
            return Err(self.is_not(&format!("allowed here: the least is {least}")));
        }
        Ok(usize::try_from(number).unwrap_or(usize::MAX / 2))
    }

    /// Parses this argument as a comparison operator, and `bound` as its right operand.
    pub fn compared_with(&self, bound: &Argument) -> Parsed<Comparison> {
        Ok(Comparison::new(self.op()?, bound.number()?))
    }

    pub fn squares(&self) -> Parsed<Bitboard> {
        self.set()?.constant().ok_or_else(|| self.is_not("a fixed list of squares"))
    }

    /// Returns the argument's set. Like [`Argument::condition`], this cannot fail once types are checked.
    pub fn set(&self) -> Parsed<Set> {
        match &self.value {
            Value::Set(set) => Ok(set.clone()),
            _ => Err(self.is_not("a set of squares")),
        }
    }

    pub fn binding(&self) -> Parsed<Binding> {
        match &self.value {
            Value::Binding(binding) => Ok(binding.clone()),
            _ => Err(self.is_not("of the form `x in SET: CONDITION`")),
        }
    }

    pub fn condition(&self) -> Parsed<Expr> {
        match &self.value {
            Value::Condition { expr, .. } => Ok(expr.clone()),
            _ => Err(self.is_not("a condition")),
        }
    }
}
