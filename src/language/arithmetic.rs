//! Numbers while a query is expanded. Each is a constant plus weighted sizes of sets, so that the
//! kernels need only add and compare.

use super::argument::Argument;
use super::diagnostic::{Diagnostic, Parsed};
use super::syntax::Sign;
use super::value::Value;
use super::{Comparison, Expr, Op, Tally, limits};
use crate::error::QueryErrorKind;

fn times(number: &Argument, factor: i64) -> Parsed<(Tally, i64)> {
    let Value::Number(tally, constant) = &number.value else {
        return Err(number.is_not("a number"));
    };
    let times = |value: i64, limit: i64| match value.checked_mul(factor) {
        Some(product) if (-limit..=limit).contains(&product) => Ok(product),
        _ => {
            let message = format!("a number grows past the limit of {limit} here");
            Err(Diagnostic::new(QueryErrorKind::Limit, &number.span, message))
        }
    };
    let tally = tally.iter().map(|(weight, set)| Ok((times(*weight, limits::WEIGHT)?, set.clone())));
    Ok((tally.collect::<Parsed<_>>()?, times(*constant, limits::NUMBER)?))
}

/// By the rules of types, at most one factor counts squares.
pub fn product(factors: &[Argument]) -> Parsed<Value> {
    let mut product = Argument { value: Value::Number(Vec::new(), 1), span: 0..0 };
    for factor in factors {
        let (tally, constant) = match times(&product, 1)? {
            (tally, so_far) if tally.is_empty() => times(factor, so_far)?,
            _ => times(&product, times(factor, 1)?.1)?,
        };
        product = Argument { value: Value::Number(tally, constant), span: factor.span.clone() };
    }
    Ok(product.value)
}

pub fn sum(terms: &[(Sign, Argument)]) -> Parsed<Value> {
    let (mut tally, mut constant) = (Vec::new(), 0i64);
    for (sign, term) in terms {
        let (more, addend) = times(term, if *sign == Sign::Minus { -1 } else { 1 })?;
        tally.extend(more);
        constant = constant.saturating_add(addend);
    }
    Ok(Value::Number(tally, constant))
}

pub fn compare(left: &Argument, op: Op, right: &Argument) -> Parsed<Expr> {
    let count = |plies: &Expr, op, bound| Expr::Count(Box::new(plies.clone()), Comparison::new(op, bound));
    match (&left.value, &right.value) {
        (Value::PlyCount(plies), Value::Number(_, bound)) => Ok(count(plies, op, *bound)),
        (Value::Number(_, bound), Value::PlyCount(plies)) => Ok(count(plies, op.reversed(), *bound)),
        _ => {
            let ((mut tally, constant), (more, addend)) = (times(left, 1)?, times(right, -1)?);
            tally.extend(more);
            Ok(Expr::compare(tally, Comparison::new(op, -(constant + addend))))
        }
    }
}
