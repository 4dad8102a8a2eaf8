//! The operators, loosest first: `or`, `and`, `not`, comparisons, `|`, `&`, `+` and `-`, `*`, `~`.

use super::Parser;
use crate::chess::Keyword;
use crate::language::arguments::Argument;
use crate::language::cursor::Cursor;
use crate::language::error::Parsed;
use crate::language::value::Value;
use crate::language::{Comparison, Expr, Op, Set, Tally, limits};

impl Parser<'_> {
    pub(super) fn disjunction(&mut self) -> Parsed<Argument> {
        let or = |cursor: &mut Cursor<'_>| cursor.eat("||") || cursor.eat_keyword("or");
        self.chain(Parser::conjunction, or, |parts| connect(parts, Expr::or))
    }

    fn conjunction(&mut self) -> Parsed<Argument> {
        let and = |cursor: &mut Cursor<'_>| cursor.eat("&&") || cursor.eat_keyword("and");
        self.chain(Parser::negation, and, |parts| connect(parts, Expr::and))
    }

    fn union(&mut self) -> Parsed<Argument> {
        self.chain(
            Parser::intersection,
            |cursor| cursor.eat_unless("|", "||"),
            |parts| Ok(Set::or(sets(parts)?).into()),
        )
    }

    fn intersection(&mut self) -> Parsed<Argument> {
        self.chain(
            Parser::sum,
            |cursor| cursor.eat_unless("&", "&&"),
            |parts| Ok(Set::and(sets(parts)?).into()),
        )
    }

    fn product(&mut self) -> Parsed<Argument> {
        self.chain(Parser::unary, |cursor| cursor.eat("*"), multiply)
    }

    /// Operands with one operator between them.
    fn chain(
        &mut self,
        operand: fn(&mut Self) -> Parsed<Argument>,
        operator: fn(&mut Cursor<'_>) -> bool,
        join: fn(&[Argument]) -> Parsed<Value>,
    ) -> Parsed<Argument> {
        let start = self.cursor.at();
        let first = operand(self)?;
        if !operator(&mut self.cursor) {
            return Ok(first);
        }
        let mut parts = vec![first, operand(self)?];
        while operator(&mut self.cursor) {
            parts.push(operand(self)?);
        }
        self.built(start, join(&parts)?)
    }

    fn negation(&mut self) -> Parsed<Argument> {
        let start = self.cursor.at();
        if !(self.cursor.eat_unless("!", "!=") || self.cursor.eat_keyword("not")) {
            return self.comparison();
        }
        let inner = self.nested(Parser::negation)?;
        let value =
            Value::Condition { expr: inner.condition()?.negated(), only_negates: inner.value.affirms() };
        self.built(start, value)
    }

    fn comparison(&mut self) -> Parsed<Argument> {
        let start = self.cursor.at();
        let left = self.union()?;
        let Some(op) = self.comparison_operator() else {
            return Ok(left);
        };
        let right = self.union()?;
        self.built(start, compare(&left, op, &right)?.into())
    }

    /// An operator, or a parameter that holds one.
    fn comparison_operator(&mut self) -> Option<Op> {
        if let Some(Value::Word(word)) = self.bound(self.cursor.peek_word()) {
            let op = Op::from_name(word)?;
            self.cursor.word();
            return Some(op);
        }
        Op::ALL.iter().find(|(_, symbol)| self.cursor.eat(symbol)).map(|&(op, _)| op)
    }

    fn sum(&mut self) -> Parsed<Argument> {
        let start = self.cursor.at();
        let first = self.product()?;
        let mut rest = Vec::new();
        while let Some((_, sign)) =
            [("+", 1), ("-", -1)].into_iter().find(|(symbol, _)| self.cursor.eat(symbol))
        {
            rest.push((sign, self.product()?));
        }
        if rest.is_empty() { Ok(first) } else { self.built(start, add(&first, &rest)?) }
    }

    fn unary(&mut self) -> Parsed<Argument> {
        let start = self.cursor.at();
        let value = if self.cursor.eat("~") {
            self.nested(Parser::unary)?.set()?.complement().into()
        } else if self.cursor.eat("-") {
            let (tally, constant) = scaled(&self.nested(Parser::unary)?, -1)?;
            Value::Number(tally, constant)
        } else {
            return self.primary();
        };
        self.built(start, value)
    }
}

fn connect(parts: &[Argument], join: fn(Vec<Expr>) -> Expr) -> Parsed<Value> {
    let expr = join(parts.iter().map(Argument::condition).collect::<Parsed<_>>()?);
    Ok(Value::Condition { expr, only_negates: !parts.iter().any(|part| part.value.affirms()) })
}

fn sets(parts: &[Argument]) -> Parsed<Vec<Set>> {
    parts.iter().map(Argument::set).collect()
}

fn scaled(number: &Argument, factor: i64) -> Parsed<(Tally, i64)> {
    let (tally, constant) = match &number.value {
        Value::Number(tally, constant) => (tally, constant),
        Value::Set(_) => return Err(number.is_not("a number; popcount(SET) counts its squares")),
        Value::PlyCount(_) => {
            return Err(number.fault("a count of plies can only be compared with a plain number"));
        }
        _ => return Err(number.is_not("a number")),
    };
    let times = |value: i64, limit: i64| {
        let product = value.checked_mul(factor).filter(|product| (-limit..=limit).contains(product));
        product.ok_or_else(|| number.fault(format!("a number grows past the limit of {limit} here")))
    };
    let tally = tally.iter().map(|(weight, set)| Ok((times(*weight, limits::WEIGHT)?, set.clone())));
    Ok((tally.collect::<Parsed<_>>()?, times(*constant, limits::NUMBER)?))
}

fn multiply(factors: &[Argument]) -> Parsed<Value> {
    let mut product = Argument { value: Value::Number(Vec::new(), 1), span: 0..0 };
    for factor in factors {
        let (tally, constant) = match (scaled(&product, 1)?, scaled(factor, 1)?) {
            ((tally, constant), _) if tally.is_empty() => scaled(factor, constant)?,
            (_, (tally, constant)) if tally.is_empty() => scaled(&product, constant)?,
            _ => return Err(factor.fault("a count can only be multiplied by a plain number")),
        };
        product = Argument { value: Value::Number(tally, constant), span: factor.span.clone() };
    }
    Ok(product.value)
}

fn add(first: &Argument, rest: &[(i64, Argument)]) -> Parsed<Value> {
    if let Value::Set(set) = &first.value {
        let removed = rest.iter().map(|(sign, part)| match sign {
            -1 => Ok(part.set()?.complement()),
            _ => Err(part.fault("sets are joined with `|`, not `+`")),
        });
        return Ok(Set::and([Ok(set.clone())].into_iter().chain(removed).collect::<Parsed<Vec<_>>>()?).into());
    }
    let (mut tally, mut constant) = scaled(first, 1)?;
    for (sign, part) in rest {
        let (more, addend) = scaled(part, *sign)?;
        tally.extend(more);
        constant = constant.saturating_add(addend);
    }
    Ok(Value::Number(tally, constant))
}

fn compare(left: &Argument, op: Op, right: &Argument) -> Parsed<Expr> {
    let count = |plies: &Expr, op, bound| Expr::Count(Box::new(plies.clone()), Comparison::new(op, bound));
    match (&left.value, &right.value) {
        (Value::PlyCount(plies), Value::Number(tally, bound)) if tally.is_empty() => {
            Ok(count(plies, op, *bound))
        }
        (Value::Number(tally, bound), Value::PlyCount(plies)) if tally.is_empty() => {
            Ok(count(plies, op.reversed(), *bound))
        }
        _ => {
            let ((mut tally, constant), (more, addend)) = (scaled(left, 1)?, scaled(right, -1)?);
            tally.extend(more);
            Ok(Expr::compare(tally, Comparison::new(op, -(constant + addend))))
        }
    }
}
