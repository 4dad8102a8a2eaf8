//! Quantifiers, time operators and symmetries.

use super::Yields::{Game, Number, Position, Trace};
use super::{Definition, defined, native};
use crate::language::arguments::Argument;
use crate::language::error::Parsed;
use crate::language::flip::Flip;
use crate::language::value::Value;
use crate::language::{Comparison, Expr, Fact, TimeOp};

pub const QUANTIFIERS: &[Definition] = &[
    native(Game, "Ever(P: condition)", "P holds at some ply", "", |a| Ok(a[0].condition()?.ever().into())),
    defined(Game, "Always(P: condition)", "P holds at every ply", "not Ever(not P)"),
    defined(Game, "Never(P: condition)", "P holds at no ply", "not Ever(P)"),
    defined(
        Game,
        "InPhase(P: condition, phase)",
        "P holds at some ply of that phase",
        "Ever(phase(phase) and P)",
    ),
    defined(
        Game,
        "Throughout(P: condition, phase)",
        "The game has that phase, and P holds at each ply of it",
        "Ever(phase(phase)) and Never(phase(phase) and not P)",
    ),
    defined(
        Game,
        "Between(P: condition, first: number, last: number)",
        "P holds at some ply from first to last, inclusive",
        "Ever(ply(>=, first) and ply(<=, last) and P)",
    ),
    defined(
        Game,
        "AtPly(P: condition, n: number)",
        "P holds at ply n; false if the game is shorter",
        "Ever(ply(=, n) and P)",
    ),
    native(Game, "AtEnd(P: condition)", "P holds at the last ply", "", |a| {
        Ok(Expr::and([Expr::Fact(Fact::LastPly), a[0].condition()?]).ever().into())
    }),
    defined(Game, "Streak(P: condition, n: number)", "P holds at n consecutive plies", "Ever(Held(P, n))"),
    native(
        Number,
        "Count(P: condition)",
        "The number of plies at which P holds, to be compared: `Count(P) >= 10`",
        "",
        |a| Ok(Value::PlyCount(a[0].condition()?)),
    ),
];

pub const OPERATORS: &[Definition] = &[
    native(Trace, "Prev(P: condition)", "There is a ply before this one, and P holds there", "", |a| time(TimeOp::Prev, a)),
    native(Trace, "Next(P: condition)", "There is a ply after this one, and P holds there", "", |a| time(TimeOp::Next, a)),
    native(Trace, "Once(P: condition)", "P holds at this ply or an earlier one", "", |a| time(TimeOp::Once, a)),
    native(Trace, "Later(P: condition)", "P holds at a later ply", "", |a| time(TimeOp::Later, a)),
    defined(Trace, "Became(P: condition)", "P has just turned true", "P and Prev(not P)"),
    defined(Trace, "Ceased(P: condition)", "P has just turned false", "not P and Prev(P)"),
    native(Trace, "Held(P: condition, n: number)", "P holds at each of the n plies that end here", "", |a| {
        time(TimeOp::Held(a[1].number_from(1)?), &a[..1])
    }),
    native(Trace, "Within(P: condition, n: number)", "P holds at one of the n plies before this one", "", |a| {
        time(TimeOp::Within(a[1].number_from(0)?), &a[..1])
    }),
    native(Trace, "Until(P: condition, Q: condition)", "Q holds here or later, and P at each ply from here to the one before", "", |a| {
        time(TimeOp::Until, a)
    }),
    native(Trace, "Line(P: condition, ...)", "The conditions hold at consecutive plies, the last one here", "", |a| time(TimeOp::Line, a)),
    native(Trace, "Sequence(step: condition, ...)", "The steps hold at strictly rising plies, the last one here", "", sequence)
        .note("A step that is itself a `Line` starts after the step before it has ended."),
    native(Position, "phase(phase)", "The ply is in the `opening`, `middlegame` or `endgame`", "", |a| fact(Fact::Phase(a[0].phase()?)))
        .like("phase(endgame)"),
    native(Trace, "ply(op, n: number)", "The number of the ply compares so", "", |a| fact(Fact::Ply(a[0].compared_with(&a[1])?))),
    native(Trace, "move_number(op, n: number)", "The move number of the position's FEN compares so", "", |a| {
        fact(Fact::MoveNumber(a[0].compared_with(&a[1])?))
    }),
    native(Trace, "repetition(n: number)", "This position has now stood at least n times", "", |a| {
        fact(Fact::Repetition(a[0].number_from(1)?))
    })
    .note("Positions are the same if board, side to move, castling rights and legal en passant capture are."),
    native(Trace, "clock(side, op, seconds: text)", "The side's latest clock reading compares so; false if it has none", "", clock),
    native(Trace, "eval(op, centipawns: number)", "The evaluation at this ply, from White's side, compares so; false if there is none", "", |a| {
        fact(Fact::Eval(a[0].compared_with(&a[1])?))
    })
    .note("A mate counts as 100000 or -100000."),
    native(Trace, "FlipColor(E: condition)", "E, or E with the colours exchanged", "", |a| Ok(Flip::Colors.either(a[0].condition()?).into()))
        .note("Sides, piece letters, results, clocks and White and Black tags swap; evaluations change sign; ranks are mirrored. It is a game condition if E is."),
    native(Trace, "FlipFiles(E: condition)", "E, or E with every file, square and pattern mirrored from a to h", "", |a| {
        Ok(Flip::Files.either(a[0].condition()?).into())
    })
    .note("Wings stay: `king_castled_kingside` is its own twin. It is a game condition if E is."),
];

fn fact(fact: Fact) -> Parsed<Value> {
    Ok(Expr::Fact(fact).into())
}

fn time(op: TimeOp, operands: &[Argument]) -> Parsed<Value> {
    Ok(Expr::Time(op, operands.iter().map(Argument::condition).collect::<Parsed<_>>()?).into())
}

fn sequence(steps: &[Argument]) -> Parsed<Value> {
    let (mut lengths, mut operands) = (Vec::new(), Vec::new());
    for step in steps {
        let line = match step.condition()? {
            Expr::Time(TimeOp::Line, line) => line,
            single => vec![single],
        };
        lengths.push(line.len());
        operands.extend(line);
    }
    Ok(Expr::Time(TimeOp::Sequence(lengths), operands).into())
}

fn clock(a: &[Argument]) -> Parsed<Value> {
    let seconds = a[2].text()?.parse::<f64>().ok().filter(|seconds| seconds.abs() < 1e12);
    let millis = seconds.ok_or_else(|| a[2].is_not("a number of seconds"))? * 1000.0;
    fact(Fact::Clock(a[0].side()?, Comparison::new(a[1].op()?, millis.round() as i64)))
}
