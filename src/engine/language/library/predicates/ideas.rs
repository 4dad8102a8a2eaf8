//! Lists the operators with which a theme states where its idea begins and which side plays it.
//!
//! They never change what matches. An ordinary expansion drops them, so they cost a search nothing. Only the expansion
//! for a worksheet keeps them, as [`TimeOp::Stated`].

use crate::language::argument::is_any;
use crate::language::definition::Call;
use crate::language::diagnostic::Parsed;
use crate::language::library::entry::{Builtin, primitive};
use crate::language::types::Type;
use crate::language::value::Value;
use crate::language::{Beginning, Expr, TimeOp};

pub const ALL: &[Builtin] = &[
    primitive(
        "Idea(P: condition, side: text = any, back: number = 0, ahead: number = 0)",
        Type::LIKE_OPERAND,
        |call| stated(call, Beginning::Idea { back: call[2].number_from(0)?, ahead: call[3].number_from(0)? }),
    )
    .meaning("P, which is an idea of that side. Its first move is `back` plies before P holds, and its point `ahead` plies after")
    .note(
        "A worksheet shows the position before that move. If a `Line` or an `Echo` in P reaches further back, the idea \
         begins there.",
    ),
    primitive(
        "Manoeuvre(P: condition, side: text = any, moves: number = 2, pause: number = 6)",
        Type::LIKE_OPERAND,
        |call| {
            stated(call, Beginning::Manoeuvre { moves: call[2].number_from(1)?, pause: call[3].number_from(2)? })
        },
    )
    .meaning("P, which is an idea of that side. It consists of up to so many moves of the piece that has just moved")
    .note("A move belongs to it if the piece moved again within `pause` plies."),
    primitive("Setting(P: condition, side: text = any, ahead: number = 0)", Type::LIKE_OPERAND, |call| {
        stated(call, Beginning::Setting { ahead: call[2].number_from(0)? })
    })
    .meaning("P, which is a kind of position, such as a structure. A worksheet shows it with that side to move")
.note("The point of its play comes `ahead` plies later."),
];

fn stated(call: &Call<'_>, beginning: Beginning) -> Parsed<Value> {
    let condition = call[0].condition()?;
    let side = if is_any(call[1].text()?) { None } else { Some(call[1].side()?) };
    if !call.keeps_ideas {
        return Ok(condition.into());
    }
    Ok(Expr::Time(TimeOp::Stated(side, beginning), vec![condition]).into())
}
