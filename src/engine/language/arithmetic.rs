//! This module adds, multiplies and compares numbers while a query is expanded.
//!
//! Whole numbers stay exact, and a sum or a product of them is refused if it could overflow. As soon as one operand has
//! fractions, the result is computed in 64-bit floats.

use super::argument::Argument;
use super::diagnostic::{Diagnostic, Parsed, TextSpan};
use super::syntax::Sign;
use super::{Comparison, Expr, Number, Op, Quantity, limits};
use crate::error::QueryErrorKind;
use crate::real::Arithmetic;

fn too_large(limit: impl std::fmt::Display, span: &TextSpan) -> Diagnostic {
    Diagnostic::new(QueryErrorKind::Limit, span, format!("a number grows past the limit of {limit} here"))
}

fn times(number: Number, factor: i64, span: &TextSpan) -> Parsed<Number> {
    let times = |value: i64, limit: i64| match value.checked_mul(factor) {
        Some(product) if (-limit..=limit).contains(&product) => Ok(product),
        _ => Err(too_large(limit, span)),
    };
    let terms =
        number.terms.into_iter().map(|(weight, quantity)| Ok((times(weight, limits::WEIGHT)?, quantity)));
    Ok(Number { terms: terms.collect::<Parsed<_>>()?, constant: times(number.constant, limits::NUMBER)? })
}

fn bounded(number: Number, span: &TextSpan) -> Parsed<Number> {
    if number.magnitude() > limits::MAGNITUDE { Err(too_large(limits::MAGNITUDE, span)) } else { Ok(number) }
}

/// Multiplies numbers. Like a sum, a product is refused if its [`magnitude`](Number::magnitude) exceeds
/// [`limits::MAGNITUDE`], so no value of a number can overflow when it is evaluated.
pub fn multiplied(factors: &[Argument]) -> Parsed<Number> {
    let numbers: Vec<Number> = factors.iter().map(Argument::amount).collect::<Parsed<_>>()?;
    if let Some(last) = factors.last().filter(|_| numbers.iter().any(Number::is_real)) {
        return in_floats(Arithmetic::Product, numbers, &last.span);
    }
    let mut product = Number::plain(1);
    for (index, (factor, Argument { span, .. })) in numbers.into_iter().zip(factors).enumerate() {
        product = match (product.as_plain(), factor.as_plain()) {
            (Some(so_far), _) => times(factor, so_far, span)?,
            (None, Some(plain)) => times(product, plain, span)?,
            (None, None) if index < limits::NESTING => Quantity::Product(product, factor).into(),
            (None, None) => return Err(Diagnostic::nested_too_deep(span)),
        };
        product = bounded(product, span)?;
    }
    Ok(product)
}

pub fn added(terms: &[(Sign, Argument)]) -> Parsed<Number> {
    let signed = |(sign, term): &(Sign, Argument)| {
        times(term.amount()?, if *sign == Sign::Minus { -1 } else { 1 }, &term.span)
    };
    let numbers: Vec<Number> = terms.iter().map(signed).collect::<Parsed<_>>()?;
    let span = terms.last().map(|(_, term)| term.span.clone()).unwrap_or_default();
    if numbers.iter().any(Number::is_real) {
        return in_floats(Arithmetic::Sum, numbers, &span);
    }
    let mut sum = Number::default();
    for more in numbers {
        sum.terms.extend(more.terms);
        sum.constant = sum.constant.saturating_add(more.constant);
    }
    bounded(sum, &span)
}

/// Combines the operands from left to right, as floats.
fn in_floats(operation: Arithmetic, operands: Vec<Number>, span: &TextSpan) -> Parsed<Number> {
    if operands.len() > limits::NESTING {
        return Err(Diagnostic::nested_too_deep(span));
    }
    let mut operands = operands.into_iter();
    let first = operands.next().unwrap_or_default();
    operands.try_fold(first, |so_far, next| match so_far.as_real_constant().zip(next.as_real_constant()) {
        Some((a, b)) if operation.apply(a, b).float().is_finite() => {
            Ok(Quantity::Fraction(operation.apply(a, b)).into())
        }
        Some(_) => Err(too_large(format!("{:e}", f64::MAX), span)),
        None => Ok(Quantity::Arithmetic(operation, so_far, next).into()),
    })
}

/// Builds the condition `left op right`.
pub fn compared(left: Argument, op: Op, right: Argument) -> Parsed<Expr> {
    let (a, b) = (left.amount()?, right.amount()?);
    Ok(match (a.as_real_constant(), b.as_real_constant()) {
        (Some(a), Some(b)) => Expr::Constant(Comparison::new(op, b.0).holds(a.0)),
        (None, Some(bound)) if a.is_real() => a.compared_with_real(op, bound),
        (Some(bound), None) if b.is_real() => b.compared_with_real(op.reversed(), bound),
        _ => added(&[(Sign::Plus, left), (Sign::Minus, right)])?.compared_with_zero(op),
    })
}
