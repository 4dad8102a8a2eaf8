//! This module lists the quantifiers, the temporal operators, the lines, and the built-ins that read a ply's number,
//! clock, evaluation and annotations.
//!
//! A quantifier, such as `Ever`, gives one value for a game. A temporal operator, such as `Prev`, gives one at each
//! ply.

use crate::chess::Nag;
use crate::error::QueryErrorKind;
use crate::language::argument::Argument;
use crate::language::definition::Call;
use crate::language::diagnostic::{Diagnostic, Parsed};
use crate::language::library::entry::{Builtin, defined, primitive};
use crate::language::types::{Dependence, Type};
use crate::language::value::Value;
use crate::language::{
    Comparison, Expr, Fact, Glob, Likeness, OtherPly, Quantity, RepeatCount, Set, Subtree, TimeOp, limits,
};

const ELSEWHERE: &str =
    "If the game lacks that ply, a condition is false, a set is empty and a number is unknown.";

pub const QUANTIFIERS: &[Builtin] = &[
    primitive("Ever(P: condition)", Type::GAME, |call| Ok(call[0].condition()?.ever().into()))
        .meaning("P holds at some ply"),
    defined("Always(P: condition)").meaning("P holds at every ply").body("not Ever(not P)"),
    defined("Never(P: condition)").meaning("P holds at no ply").body("not Ever(P)"),
    defined("InPhase(P: condition, phase)")
        .meaning("P holds at some ply of that phase")
        .body("Ever(phase(phase) and P)"),
    defined("Throughout(P: condition, phase)")
        .meaning("The game has that phase, and P holds at each ply of it")
        .body("Ever(phase(phase)) and Never(phase(phase) and not P)"),
    defined("Between(P: condition, first: number, last: number)")
        .meaning("P holds at some ply from first to last, inclusive")
        .body("Ever(ply(>=, first) and ply(<=, last) and P)"),
    primitive("AtPly(E: expression, n: number)", Type::Alike(Dependence::GAME), |call| {
        at(OtherPly::Ply(call[1].number()?), &call[0])
    })
    .meaning("E at ply n")
    .note(ELSEWHERE),
    primitive("AtEnd(E: expression)", Type::Alike(Dependence::GAME), |call| at(OtherPly::End, &call[0]))
        .meaning("E, a condition, a set or a number, at the last ply"),
    defined("Streak(P: condition, n: number)")
        .meaning("P holds at n consecutive plies")
        .body("Ever(Held(P, n))"),
    primitive("AnyLine(Q: condition)", Type::GAME, any_line).meaning(
        "Q holds for the main line or for a variation, taken as a game from the first position to its end",
    ),
];

pub const OPERATORS: &[Builtin] = &[
    primitive("Prev(E: expression, n: number = 1)", Type::Alike(Dependence::TRACE), |call| at_distance(OtherPly::Prev, call))
        .meaning("E at the ply before this one, or n plies before")
        .note(ELSEWHERE),
    primitive("Next(E: expression, n: number = 1)", Type::Alike(Dependence::TRACE), |call| at_distance(OtherPly::Next, call))
        .meaning("E at the ply after this one, or n plies after")
        .note(ELSEWHERE),
    primitive("Trail(set)", Type::Set(Dependence::TRACE), |call| Ok(Set::Trail(Box::new(call[0].set()?)).into()))
        .meaning("The squares that the set has had at this ply or an earlier one"),
    primitive("Once(P: condition)", Type::TRACE, |call| time(TimeOp::Once, call.arguments))
        .meaning("P holds at this ply or an earlier one"),
    primitive("Later(P: condition)", Type::TRACE, |call| time(TimeOp::Later, call.arguments))
        .meaning("P holds at a later ply"),
    defined("Became(P: condition)").meaning("P has just turned true").body("P and Prev(not P)"),
    defined("Ceased(P: condition)").meaning("P has just turned false").body("not P and Prev(P)"),
    primitive("Held(P: condition, n: number)", Type::TRACE, |call| {
        time(TimeOp::Held(call[1].number_from(1)?), &call.arguments[..1])
    })
    .meaning("P holds at each of the n plies that end here"),
    primitive("Within(P: condition, n: number)", Type::TRACE, |call| {
        time(TimeOp::Within(call[1].number_from(0)?), &call.arguments[..1])
    })
    .meaning("P holds at one of the n plies before this one"),
    primitive("Until(P: condition, Q: condition)", Type::TRACE, |call| time(TimeOp::Until, call.arguments))
        .meaning("Q holds here or later, and P at each ply from here to the one before"),
    primitive("Echo(P: condition, differences: number = 0, area: squares = any)", Type::TRACE, |call| {
        time(TimeOp::Echo(Likeness { differences: call[1].number_from(0)?, area: call[2].squares()? }), &call.arguments[..1])
    })
    .meaning("P held at an earlier ply whose board differs from this one on exactly so many of these squares")
    .note("`Echo(to_move(white))`: this board has stood before with White to move. A piece more or less is one difference."),
    primitive("phase(phase)", Type::POSITION, |call| fact(Fact::Phase(call[0].phase()?)))
        .meaning("The ply is in the `opening`, `middlegame` or `endgame`")
        .example("phase(endgame)"),
    primitive("ply(op, n: number)", Type::TRACE, |call| fact(Fact::Ply(call[0].compared_with(&call[1])?)))
        .meaning("The number of the ply compares so"),
    primitive("move_number(op, n: number)", Type::TRACE, |call| {
        fact(Fact::MoveNumber(call[0].compared_with(&call[1])?))
    })
    .meaning("The move number of the position's FEN compares so"),
    primitive("in_variation", Type::TRACE, |_| fact(Fact::InVariation))
        .meaning("The position is not on the main line")
        .note("It can hold only within `AnyLine`, or in a search of variations."),
    primitive("repetition(n: number)", Type::TRACE, |call| fact(Fact::Repetition(call[0].number_from(1)?)))
        .meaning("This position has now stood at least n times")
        .note(
            "Positions are the same if board, side to move, castling rights and legal en passant \
             capture are.",
        ),
    primitive("clock(side, op, seconds: text)", Type::TRACE, clock)
        .meaning("The side's latest clock reading compares so; false if it has none"),
    primitive("eval(op, centipawns: number)", Type::TRACE, |call| {
        fact(Fact::Eval(call[0].compared_with(&call[1])?))
    })
    .meaning("The evaluation at this ply, from White's side, compares so; false if there is none")
    .note("A mate counts as 100000 or -100000."),
    primitive("comment(pattern: text)", Type::TRACE, |call| fact(Fact::Comment(Glob::new(call[0].text()?))))
        .meaning("A comment after the move to this ply fits, ignoring case: `comment(\"*zugzwang*\")`")
        .note("Its clock and evaluation are left out. A comment inside a variation belongs to that line."),
    primitive("nag(glyph: text)", Type::TRACE, |call| {
        let nag = Nag::read(call[0].text()?.trim());
        fact(Fact::Glyph(nag.ok_or_else(|| call[0].is_not("a glyph such as \"!!\", \"+-\" or \"$14\""))?))
    })
    .meaning("The move to this ply has that glyph, however it is spelled: `nag(\"!!\")`, `nag(3)`"),
];

fn any_line(call: &Call<'_>) -> Parsed<Value> {
    let condition = call[0].condition()?;
    if Subtree::Condition(&condition).has_free_variable() {
        let message =
            "AnyLine cannot use a piece or a square that is named outside it; move AnyLine further out";
        return Err(Diagnostic::new(QueryErrorKind::Type, &call[0].span, message));
    }
    Ok(condition.any_line().into())
}

fn fact(fact: Fact) -> Parsed<Value> {
    Ok(Expr::Fact(fact).into())
}

fn time(op: TimeOp, operands: &[Argument]) -> Parsed<Value> {
    Ok(Expr::Time(op, operands.iter().map(Argument::condition).collect::<Parsed<_>>()?).into())
}

/// Builds `Prev(E, n)` or `Next(E, n)` as `n` nested steps of one ply.
fn at_distance(other: OtherPly, call: &Call<'_>) -> Parsed<Value> {
    let (mut operand, plies) = (call[0].clone(), call[1].number_from(0)?);
    if plies > limits::DISTANCE {
        let message =
            format!("this is more than the limit of {} plies; Line and Gap reach further", limits::DISTANCE);
        return Err(Diagnostic::new(QueryErrorKind::Limit, &call[1].span, message));
    }
    for _ in 0..plies {
        operand.value = at(other, &operand)?;
    }
    Ok(operand.value)
}

fn at(other: OtherPly, operand: &Argument) -> Parsed<Value> {
    Ok(match &operand.value {
        Value::Set(set) => Set::At(other, Box::new(set.clone())).into(),
        Value::Number(number) => Quantity::At(other, number.clone()).into(),
        _ => operand.condition()?.at(other).into(),
    })
}

fn clock(call: &Call<'_>) -> Parsed<Value> {
    let seconds = call[2].text()?.parse::<f64>().ok().filter(|seconds| seconds.abs() < 1e12);
    let millis = seconds.ok_or_else(|| call[2].is_not("a number of seconds"))? * 1000.0;
    fact(Fact::Clock(call[0].side()?, Comparison::new(call[1].op()?, millis.round() as i64)))
}

pub const LINES: &[Builtin] = &[
    primitive("Line(P: condition, ...)", Type::TRACE, |call| time(TimeOp::Line, call.arguments))
        .meaning("The conditions hold at consecutive plies, the last one here")
        .note("A `Repeat` or a `Gap` among them takes as many plies as it needs."),
    primitive("Repeat(step: condition, least: number, most: number)", Type::TRACE, repeat)
        .meaning("The step holds from least to most times in a row, the last time here")
        .note("A step that is a `Line` is repeated whole."),
    defined("Gap(least: number, most: number)")
        .meaning("In a `Line`, from least to most plies at which anything may happen")
        .body("Repeat(1 = 1, least, most)"),
    primitive("Sequence(step: condition, ...)", Type::TRACE, sequence)
        .meaning("The steps hold at strictly rising plies, the last one here")
        .note("A step that is itself a `Line` starts after the step before it has ended."),
];

/// Returns the conditions of a step that is a `Line`, or else the step as a line of one condition.
fn as_line(step: &Argument) -> Parsed<Vec<Expr>> {
    Ok(match step.condition()? {
        Expr::Time(TimeOp::Line, line) => line,
        single => vec![single],
    })
}

fn sequence(call: &Call<'_>) -> Parsed<Value> {
    let lines = call.arguments.iter().map(as_line).collect::<Parsed<Vec<_>>>()?;
    Ok(Expr::Time(TimeOp::Sequence(lines.iter().map(Vec::len).collect()), lines.concat()).into())
}

fn repeat(call: &Call<'_>) -> Parsed<Value> {
    let least = call[1].number_from(0)?;
    let turns = RepeatCount { least, most: call[2].number_from(call[1].number()?)? };
    let repeat = Expr::Time(TimeOp::Repeat(turns), as_line(&call[0])?);
    if depth_of_repeats(&repeat) > limits::REPEATS {
        let message = format!("Repeat and Gap are nested deeper than the limit of {}", limits::REPEATS);
        return Err(Diagnostic::new(QueryErrorKind::Limit, &call[0].span, message));
    }
    Ok(repeat.into())
}

fn depth_of_repeats(expr: &Expr) -> usize {
    match expr {
        Expr::Time(TimeOp::Repeat(_), line) => 1 + line.iter().map(depth_of_repeats).max().unwrap_or(0),
        _ => 0,
    }
}
