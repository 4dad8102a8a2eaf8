//! Lists the built-ins that match conditions at successive plies: `Line`, `Repeat`, `Gap` and `Sequence`.

use crate::error::QueryErrorKind;
use crate::language::argument::Argument;
use crate::language::definition::Call;
use crate::language::diagnostic::{Diagnostic, Parsed};
use crate::language::library::entry::{Builtin, defined, primitive};
use crate::language::types::Type;
use crate::language::value::Value;
use crate::language::{Expr, TimeOp, Turns, limits};

pub const ALL: &[Builtin] = &[
    primitive("Line(P: condition, ...)", Type::TRACE, |call| {
        Ok(Expr::Time(TimeOp::Line, call.arguments.iter().map(Argument::condition).collect::<Parsed<_>>()?)
            .into())
    })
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
    let turns = Turns { least, most: call[2].number_from(call[1].number()?)? };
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
