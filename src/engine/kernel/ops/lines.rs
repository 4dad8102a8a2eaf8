//! This module evaluates `Line`, `Sequence` and `Repeat`, which form a regular expression over plies.
//!
//! The match runs in all slots (the positions of a batch) at once. Its state is the set of slots at which the steps so
//! far can end, and each step is asked only about the slots that follow those in the same game. A line holds at the ply
//! at which it ends.

use super::time;
use crate::bits::Bits;
use crate::kernel::cost;
use crate::kernel::eval::batch::Batch;
use crate::kernel::eval::evaluator::Evaluator;
use crate::kernel::ir::instruction::NodeId;
use crate::kernel::ir::program::Node;
use crate::language::{RepeatCount, TimeOp};

/// A repeated single step whose upper bound is above this number is matched by runs of plies, and not one repetition at
/// a time.
const FEW_TURNS: usize = 4;

/// The state of a match after some of its steps.
#[derive(Clone, PartialEq)]
enum Matched {
    /// The steps so far can match without using a ply, so the next can begin wherever the line may start.
    Nothing,
    /// The steps so far can end at these slots.
    Until(Bits),
}

impl Matched {
    fn into_ends(self, starts: &Bits) -> Bits {
        match self {
            Matched::Nothing => starts.clone(),
            Matched::Until(ends) => ends,
        }
    }

    /// Returns the slots at which the next step may begin.
    fn next(&self, starts: &Bits, batch: &mut Batch<'_>) -> Bits {
        match self {
            Matched::Nothing => starts.clone(),
            Matched::Until(ends) => batch.plies_after(ends),
        }
    }
}

impl Evaluator<'_> {
    /// Returns the slots at which a sequence of lines ends, where each line begins some time after the one before.
    /// `lengths` has each line's number of steps. The result is valid only at `slots`.
    pub(crate) fn lines(
        &mut self,
        mut steps: &[NodeId],
        lengths: &[usize],
        slots: &Bits,
        batch: &mut Batch<'_>,
    ) -> Bits {
        let longest = if lengths.len() == 1 { self.most_plies(steps) } else { usize::MAX };
        let (starts, mut matched) =
            (self.leading_to(slots, longest.saturating_sub(1), batch), Matched::Nothing);
        for (index, &length) in lengths.iter().enumerate() {
            if index > 0
                && let Matched::Until(ends) = &matched
            {
                matched = Matched::Until(time::once(ends, batch.positions.spans()));
            }
            matched = self.line(matched, steps.split_off(..length).unwrap_or_default(), &starts, batch);
        }
        matched.into_ends(&starts)
    }

    /// Returns the most plies that a match of `steps` can span.
    fn most_plies(&self, steps: &[NodeId]) -> usize {
        let of_step = |&step: &NodeId| match &self.program.nodes[step] {
            Node::Time(TimeOp::Repeat(turns), inner) => turns.most.saturating_mul(self.most_plies(inner)),
            _ => 1,
        };
        steps.iter().map(of_step).fold(0, usize::saturating_add)
    }

    /// Evaluates a `Repeat` that is not a step of a line.
    pub(crate) fn repeat_alone(
        &mut self,
        turns: RepeatCount,
        steps: &[NodeId],
        slots: &Bits,
        batch: &mut Batch<'_>,
    ) -> Bits {
        let starts = self.games_with(slots, batch);
        self.repeat(Matched::Nothing, turns, steps, &starts, batch).into_ends(&starts)
    }

    fn line(
        &mut self,
        mut matched: Matched,
        steps: &[NodeId],
        starts: &Bits,
        batch: &mut Batch<'_>,
    ) -> Matched {
        for &step in steps {
            matched = match &self.program.nodes[step] {
                Node::Time(TimeOp::Repeat(turns), inner) => {
                    self.repeat(matched, *turns, inner, starts, batch)
                }
                _ => Matched::Until(self.holds(step, matched.next(starts, batch), batch)),
            };
        }
        matched
    }

    fn repeat(
        &mut self,
        mut matched: Matched,
        turns: RepeatCount,
        steps: &[NodeId],
        starts: &Bits,
        batch: &mut Batch<'_>,
    ) -> Matched {
        if let &[step] = steps
            && turns.most > FEW_TURNS
            && !matches!(self.program.nodes[step], Node::Time(TimeOp::Repeat(_), _))
        {
            return self.repeat_by_runs(matched, turns, step, starts, batch);
        }
        for &step in steps {
            // This caches the step, as each repetition would otherwise run it again on nearly the same blocks.
            if self.program.costs[step] < cost::SLIDE && matches!(self.program.nodes[step], Node::Test(..)) {
                self.holds(step, starts.clone(), batch);
            }
        }
        // Each repetition moves on or adds ends, so nothing changes after as many as a game has plies.
        for _ in 0..turns.least {
            let further = self.line(matched.clone(), steps, starts, batch);
            if std::mem::replace(&mut matched, further) == matched {
                break;
            }
        }
        let Matched::Until(mut ends) = matched else { return matched };
        // An end that fewer repetitions reached has more of them to spare, so only new ends are continued.
        let mut new = ends.clone();
        for _ in turns.least..turns.most {
            new = self.line(Matched::Until(new), steps, starts, batch).into_ends(starts).without(&ends);
            if !new.any() {
                break;
            }
            ends |= &new;
        }
        Matched::Until(ends)
    }

    /// Matches the repetition of one step from the runs of plies at which it holds, in a time that does not depend on
    /// the number of repetitions.
    fn repeat_by_runs(
        &mut self,
        matched: Matched,
        turns: RepeatCount,
        step: NodeId,
        starts: &Bits,
        batch: &mut Batch<'_>,
    ) -> Matched {
        let entries = matched.next(starts, batch);
        let mut ends = match matched {
            Matched::Nothing if turns.least == 0 => return matched,
            Matched::Until(ends) if turns.least == 0 => ends,
            _ => Bits::zeros(starts.len()),
        };
        let holds = self.in_whole_games(step, &entries, batch);
        let entries = entries.intersected(&holds);
        for game in batch.positions.spans() {
            for begun in entries.runs_in(game.slots.clone()) {
                let end_of_run = holds.runs_in(begun.start..game.slots.end).next().map_or(0, |run| run.end);
                let first = begun.start.saturating_add(turns.least.saturating_sub(1));
                ends.fill(first..end_of_run.min((begun.end - 1).saturating_add(turns.most)));
            }
        }
        Matched::Until(ends)
    }
}
