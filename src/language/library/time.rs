//! Quantifiers, time operators and symmetries.

use super::entry::{Builtin, defined, primitive};
use crate::chess::Nag;
use crate::language::argument::Argument;
use crate::language::definition::Call;
use crate::language::diagnostic::Parsed;
use crate::language::expr::Flip;
use crate::language::types::Type;
use crate::language::value::Value;
use crate::language::{Comparison, Expr, Fact, Glob, TimeOp};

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
    defined("AtPly(P: condition, n: number)")
        .meaning("P holds at ply n; false if the game is shorter")
        .body("Ever(ply(=, n) and P)"),
    primitive("AtEnd(P: condition)", Type::GAME, |call| {
        Ok(Expr::and([Expr::Fact(Fact::LastPly), call[0].condition()?]).ever().into())
    })
    .meaning("P holds at the last ply"),
    defined("Streak(P: condition, n: number)")
        .meaning("P holds at n consecutive plies")
        .body("Ever(Held(P, n))"),
    primitive("Count(P: condition)", Type::PlyCount, |call| Ok(Value::PlyCount(call[0].condition()?)))
        .meaning("The number of plies at which P holds, to be compared: `Count(P) >= 10`"),
];

pub const OPERATORS: &[Builtin] = &[
    primitive("Prev(P: condition)", Type::TRACE, |call| time(TimeOp::Prev, call.arguments))
        .meaning("There is a ply before this one, and P holds there"),
    primitive("Next(P: condition)", Type::TRACE, |call| time(TimeOp::Next, call.arguments))
        .meaning("There is a ply after this one, and P holds there"),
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
    primitive("Line(P: condition, ...)", Type::TRACE, |call| time(TimeOp::Line, call.arguments))
        .meaning("The conditions hold at consecutive plies, the last one here"),
    primitive("Sequence(step: condition, ...)", Type::TRACE, sequence)
        .meaning("The steps hold at strictly rising plies, the last one here")
        .note("A step that is itself a `Line` starts after the step before it has ended."),
    primitive("phase(phase)", Type::POSITION, |call| fact(Fact::Phase(call[0].phase()?)))
        .meaning("The ply is in the `opening`, `middlegame` or `endgame`")
        .example("phase(endgame)"),
    primitive("ply(op, n: number)", Type::TRACE, |call| fact(Fact::Ply(call[0].compared_with(&call[1])?)))
        .meaning("The number of the ply compares so"),
    primitive("move_number(op, n: number)", Type::TRACE, |call| {
        fact(Fact::MoveNumber(call[0].compared_with(&call[1])?))
    })
    .meaning("The move number of the position's FEN compares so"),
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
        .note("Its clock and evaluation are left out, and so are the comments inside variations."),
    primitive("nag(glyph: text)", Type::TRACE, |call| {
        let nag = Nag::read(call[0].text()?.trim());
        fact(Fact::Glyph(nag.ok_or_else(|| call[0].is_not("a glyph such as \"!!\", \"+-\" or \"$14\""))?))
    })
    .meaning("The move to this ply has that glyph, however it is spelled: `nag(\"!!\")`, `nag(3)`"),
    primitive("FlipColor(E: condition)", Type::LIKE_OPERAND, |call| {
        Ok(Flip::Colors.either(call[0].condition()?).into())
    })
    .meaning("E, or E with the colours exchanged")
    .note(
        "Sides, piece letters, results, clocks, glyphs' verdicts and White and Black tags swap; evaluations change \
             sign; ranks are mirrored. It is a game condition if E is.",
    ),
    primitive("FlipFiles(E: condition)", Type::LIKE_OPERAND, |call| {
        Ok(Flip::Files.either(call[0].condition()?).into())
    })
    .meaning("E, or E with every file, square and pattern mirrored from a to h")
    .note("Wings stay: `king_castled_kingside` is its own twin. It is a game condition if E is."),
];

fn fact(fact: Fact) -> Parsed<Value> {
    Ok(Expr::Fact(fact).into())
}

fn time(op: TimeOp, operands: &[Argument]) -> Parsed<Value> {
    Ok(Expr::Time(op, operands.iter().map(Argument::condition).collect::<Parsed<_>>()?).into())
}

fn sequence(call: &Call<'_>) -> Parsed<Value> {
    let (mut lengths, mut operands) = (Vec::new(), Vec::new());
    for step in call.arguments {
        let line = match step.condition()? {
            Expr::Time(TimeOp::Line, line) => line,
            single => vec![single],
        };
        lengths.push(line.len());
        operands.extend(line);
    }
    Ok(Expr::Time(TimeOp::Sequence(lengths), operands).into())
}

fn clock(call: &Call<'_>) -> Parsed<Value> {
    let seconds = call[2].text()?.parse::<f64>().ok().filter(|seconds| seconds.abs() < 1e12);
    let millis = seconds.ok_or_else(|| call[2].is_not("a number of seconds"))? * 1000.0;
    fact(Fact::Clock(call[0].side()?, Comparison::new(call[1].op()?, millis.round() as i64)))
}
