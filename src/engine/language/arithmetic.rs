//! Builds sums, products and comparisons of numbers while a query is expanded.
//!
//! A sum or a product is refused if its [`magnitude`](Number::magnitude) exceeds [`limits::MAGNITUDE`], so no value of
//! a number can overflow when it is evaluated.

use super::argument::Argument;
use super::diagnostic::{Diagnostic, Parsed, TextSpan};
use super::syntax::Sign;
use super::{Expr, Number, Op, Quantity, limits};
use crate::error::QueryErrorKind;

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

pub fn product(factors: &[Argument]) -> Parsed<Number> {
    let mut product = Number::plain(1);
    for (index, argument) in factors.iter().enumerate() {
        let (factor, span) = (argument.amount()?, &argument.span);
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

pub fn sum(terms: &[(Sign, Argument)]) -> Parsed<Number> {
    let mut sum = Number::default();
    for (sign, term) in terms {
        let more = times(term.amount()?, if *sign == Sign::Minus { -1 } else { 1 }, &term.span)?;
        sum.terms.extend(more.terms);
        sum.constant = sum.constant.saturating_add(more.constant);
    }
    bounded(sum, &terms.last().map(|(_, term)| term.span.clone()).unwrap_or_default())
}

pub fn compare(left: Argument, op: Op, right: Argument) -> Parsed<Expr> {
    Ok(sum(&[(Sign::Plus, left), (Sign::Minus, right)])?.compared_with_zero(op))
}
