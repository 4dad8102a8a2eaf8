//! This module finds the plies at which a [`Fact`] holds, such as the side to move, the phase or a clock time.
//!
//! Facts are read from a game's moves, start and sidecars (clocks, evaluations and annotations), and need no vector
//! program. Most hold on one range of plies, so they are computed for a whole batch at once.

use std::ops::Range;

use shakmaty::Color;

use crate::bits::Bits;
use crate::chess::Annotation;
use crate::kernel::Span;
use crate::kernel::ops::repetition;
use crate::language::{Comparison, Fact, Op};

/// Returns a bit for each of `len` slots, which is set where the fact holds. The bits between the spans are arbitrary.
/// `reversible` gives the slots to which a reversible move led.
#[inline(always)]
pub fn holds(fact: &Fact, spans: &[Span<'_>], len: usize, reversible: impl FnOnce() -> Bits) -> Bits {
    let marked = |mark: &dyn Fn(&Span<'_>, &mut Bits)| {
        let mut holds = Bits::zeros(len);
        spans.iter().for_each(|span| mark(span, &mut holds));
        holds
    };
    match *fact {
        Fact::ToMove(color) => {
            // A span starts at an even slot.
            const ODD_SLOTS: u64 = 0xaaaa_aaaa_aaaa_aaaa;
            const EVEN_SLOTS: u64 = !ODD_SLOTS;
            let black_first = spans.iter().filter(|span| span.moves.turn_at(span.first_ply).is_black());
            Bits::from_ranges(len, black_first.map(|span| span.slots.clone()))
                .toggled(color.fold_wb(EVEN_SLOTS, ODD_SLOTS))
        }
        Fact::CanCastle(color, wing) => in_plies(spans, len, |span| {
            let Some(rook) = span.moves.start.castling_rook(color, wing) else { return 0..0 };
            let spoiling =
                span.moves.words.iter().position(|word| word.lost_castling_rights().contains(rook));
            0..spoiling.map_or(usize::MAX, |moves_before| moves_before + 1)
        }),
        Fact::Phase(phase) => in_plies(spans, len, |span| span.moves.phases.plies(phase)),
        Fact::LastPly => in_plies(spans, len, |span| span.moves.words.len()..usize::MAX),
        Fact::Ply(comparison) => {
            rising(comparison, spans, len, |span, ply| ply.saturating_sub(span.moves.earlier_plies.into()))
        }
        Fact::InVariation => in_plies(spans, len, |span| {
            (usize::from(span.moves.last_main_ply) + 1).saturating_sub(span.moves.earlier_plies.into())
                ..usize::MAX
        }),
        Fact::AfterMove => {
            let mut holds = in_plies(spans, len, |_| 1..usize::MAX);
            for span in spans.iter().filter(|span| span.moves.may_have_null_move) {
                for (slot, _) in
                    span.slots.clone().zip(span.plies()).filter(|&(_, ply)| span.moves.move_to(ply).is_null())
                {
                    holds.set(slot, false);
                }
            }
            holds
        }
        Fact::Supplied(_) => unreachable!("the batch has these answers"),
        Fact::MoveNumber(comparison) => rising(comparison, spans, len, |span, number| {
            number
                .saturating_sub(1)
                .saturating_mul(2)
                .saturating_sub(span.moves.start.half_moves_played() as i64)
        }),
        Fact::Repetition(times) => repetition::holds(times, reversible(), spans),
        Fact::Clock(color, comparison) => marked(&|span, holds| mark_clock(color, comparison, span, holds)),
        Fact::Comment(ref pattern) => marked(&|span, holds| {
            mark_annotated(
                |annotation| annotation.words().is_some_and(|words| pattern.matches(&words)),
                span,
                holds,
            )
        }),
        Fact::Glyph(nag) => {
            marked(&|span, holds| mark_annotated(|annotation| annotation.nag() == Some(nag), span, holds))
        }
        Fact::Eval(comparison) => marked(&|span, holds| mark_eval(comparison, span, holds)),
    }
}

/// Returns the slots of the range of plies that `plies` gives for each span.
#[inline(always)]
fn in_plies(spans: &[Span<'_>], len: usize, plies: impl Fn(&Span<'_>) -> Range<usize>) -> Bits {
    let slots = spans.iter().map(|span| span.slots_of(plies(span)));
    Bits::from_ranges(len, slots.map(|slots| slots.start..slots.end.max(slots.start)))
}

/// Returns the slots at which a number that never falls passes the comparison. `first_ply` gives the ply at which the
/// number reaches a value.
#[inline(always)]
fn rising(
    comparison: Comparison,
    spans: &[Span<'_>],
    len: usize,
    first_ply: impl Fn(&Span<'_>, i64) -> i64,
) -> Bits {
    let values = comparison.range();
    let within = in_plies(
        spans,
        len,
        #[inline(always)]
        |span| {
            let ply = |value: i64| usize::try_from(first_ply(span, value).max(0)).unwrap_or(usize::MAX);
            ply(*values.start())..ply(values.end().saturating_add(1))
        },
    );
    if comparison.op == Op::Unequal { within.toggled(!0) } else { within }
}

fn mark_eval(comparison: Comparison, span: &Span<'_>, holds: &mut Bits) {
    if !span.moves.evals.is_empty() {
        for (slot, ply) in span.slots.clone().zip(span.plies()) {
            holds.set(
                slot,
                span.moves.eval_at(ply).comparable().is_some_and(|eval| comparison.holds(eval.into())),
            );
        }
    }
}

fn mark_annotated(passes: impl Fn(&Annotation) -> bool, span: &Span<'_>, holds: &mut Bits) {
    for annotation in span.moves.annotations {
        if let Some(ply) = annotation.ply.checked_sub(span.moves.earlier_plies.into())
            && span.plies().contains(&ply)
            && passes(annotation)
        {
            holds.fill(span.slots_of(ply..ply + 1));
        }
    }
}

/// Sets the slots at which the last recorded clock time of `color`, in milliseconds, passes the comparison.
fn mark_clock(color: Color, comparison: Comparison, span: &Span<'_>, holds: &mut Bits) {
    let moves = &span.moves;
    let mut passes = false;
    for ply in 1..span.plies().end.min(moves.clocks.len() + 1) {
        if moves.turn_at(ply) != color
            && let Some(millis) = moves.clock_at(ply).millis()
        {
            passes = comparison.holds(millis.into());
        }
        if ply >= span.first_ply {
            holds.set(span.slots.start + ply - span.first_ply, passes);
        }
    }
}
