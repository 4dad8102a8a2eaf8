//! The plies of a game at which a fact holds.

use std::ops::Range;

use shakmaty::{Bitboard, Color, Square};

use super::{Bits, Span};
use crate::chess::{Annotation, Planes};
use crate::language::{Comparison, Fact, Op};

pub fn mark(fact: &Fact, span: &Span<'_>, holds: &mut Bits) {
    let score = &span.score;
    match *fact {
        Fact::ToMove(color) => {
            const EVEN_SLOTS: u64 = 0x5555_5555_5555_5555;
            let moves_first = score.turn_at(span.first_ply) == color;
            holds.fill_with(span.slots.clone(), if moves_first { EVEN_SLOTS } else { !EVEN_SLOTS });
        }
        Fact::Phase(phase) => holds.fill(span.slots_of(score.phases.plies(phase))),
        Fact::LastPly => holds.fill(span.slots_of(score.words.len()..score.positions())),
        Fact::Ply(comparison) => mark_rising(comparison, |ply| ply, span, holds),
        Fact::MoveNumber(comparison) => {
            let played = score.start.half_moves_played() as i64;
            mark_rising(
                comparison,
                |number| number.saturating_sub(1).saturating_mul(2).saturating_sub(played),
                span,
                holds,
            );
        }
        Fact::Repetition(times) => mark_repetitions(times, span, holds),
        Fact::Clock(color, comparison) => mark_clock(color, comparison, span, holds),
        Fact::Comment(ref pattern) => mark_annotated(
            |annotation| annotation.words().is_some_and(|words| pattern.matches(&words)),
            span,
            holds,
        ),
        Fact::Glyph(nag) => mark_annotated(|annotation| annotation.nag() == Some(nag), span, holds),
        Fact::Eval(_) if score.evals.is_empty() => {}
        Fact::Eval(comparison) => {
            for (slot, ply) in span.slots.clone().zip(span.plies()) {
                holds.set(
                    slot,
                    score.eval_at(ply).comparable().is_some_and(|eval| comparison.holds(eval.into())),
                );
            }
        }
    }
}

/// For a number that never falls; `first_ply` gives the ply at which it reaches a value.
fn mark_rising(comparison: Comparison, first_ply: impl Fn(i64) -> i64, span: &Span<'_>, holds: &mut Bits) {
    let ply = |value: i64| usize::try_from(first_ply(value).max(0)).unwrap_or(usize::MAX);
    let values = comparison.range();
    let Range { start, end } = ply(*values.start())..ply(values.end().saturating_add(1));
    if comparison.op == Op::Unequal {
        holds.fill(span.slots_of(0..start));
        holds.fill(span.slots_of(end..usize::MAX));
    } else {
        holds.fill(span.slots_of(start..end));
    }
}

fn mark_annotated(passes: impl Fn(&Annotation) -> bool, span: &Span<'_>, holds: &mut Bits) {
    for annotation in span.score.annotations {
        if span.plies().contains(&annotation.ply) && passes(annotation) {
            holds.fill(span.slots_of(annotation.ply..annotation.ply + 1));
        }
    }
}

fn mark_clock(color: Color, comparison: Comparison, span: &Span<'_>, holds: &mut Bits) {
    let score = &span.score;
    let mut passes = false;
    for ply in 1..span.plies().end.min(score.clocks.len() + 1) {
        if score.turn_at(ply) != color
            && let Some(millis) = score.clock_at(ply).millis()
        {
            passes = comparison.holds(millis.into());
        }
        if ply >= span.first_ply {
            holds.set(span.slots.start + ply - span.first_ply, passes);
        }
    }
}

/// What the rule of repetition compares, but for the side to move.
#[derive(PartialEq)]
struct Repeatable {
    planes: Planes,
    castling: Bitboard,
    en_passant: Option<Square>,
}

fn mark_repetitions(times: usize, span: &Span<'_>, holds: &mut Bits) {
    // Since the last capture or pawn move: each position, and how often it had stood by then. Only
    // every second one is compared, so the same side is to move.
    let mut seen: Vec<(Repeatable, usize)> = Vec::new();
    let mut state = *span.score.start;
    for ply in 0..span.plies().end {
        if ply > 0 {
            state.play(span.score.words[ply - 1]);
        }
        if state.halfmove_clock == 0 {
            seen.clear();
        }
        let position =
            Repeatable { planes: state.planes, castling: state.castling, en_passant: state.en_passant() };
        let earlier = seen.iter().rev().skip(3).step_by(2).find(|(earlier, _)| *earlier == position);
        let count = earlier.map_or(1, |(_, count)| count + 1);
        seen.push((position, count));
        if count >= times {
            holds.fill(span.slots_of(ply..ply + 1));
        }
    }
}
