//! `Line`, `Sequence` and `Repeat`: a regular expression over plies, matched in all slots at once.

use super::batch::Batch;
use super::evaluator::Evaluator;
use super::instruction::NodeId;
use super::program::Node;
use super::{Bits, time};
use crate::language::{TimeOp, Turns};

/// A single step with more turns than this is matched run by run.
const FEW_TURNS: usize = 4;
/// In vector operations.
const CHEAP: f32 = 64.0;

/// How far the steps so far have come.
#[derive(Clone, PartialEq)]
enum Matched {
    /// They may have taken no ply, so the next can be wherever the line may start.
    Nothing,
    /// They end at these slots.
    Until(Bits),
}

impl Matched {
    fn into_ends(self, starts: &Bits) -> Bits {
        match self {
            Matched::Nothing => starts.clone(),
            Matched::Until(ends) => ends,
        }
    }

    /// Where the next step may begin.
    fn next(&self, starts: &Bits, batch: &mut Batch<'_>) -> Bits {
        match self {
            Matched::Nothing => starts.clone(),
            Matched::Until(ends) => batch.plies_after(ends),
        }
    }
}

impl Evaluator<'_> {
    /// Where lines of these lengths end, each after the one before. Right for `slots`.
    pub(super) fn lines(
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

    fn most_plies(&self, steps: &[NodeId]) -> usize {
        let of_step = |&step: &NodeId| match &self.program.nodes[step] {
            Node::Time(TimeOp::Repeat(turns), inner) => turns.most.saturating_mul(self.most_plies(inner)),
            _ => 1,
        };
        steps.iter().map(of_step).fold(0, usize::saturating_add)
    }

    pub(super) fn repeat_alone(
        &mut self,
        turns: Turns,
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
        turns: Turns,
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
            // Otherwise each turn would run it again on nearly the same blocks.
            if self.program.costs[step] < CHEAP && matches!(self.program.nodes[step], Node::Test(..)) {
                self.holds(step, starts.clone(), batch);
            }
        }
        // Each turn moves on or adds ends, so after as many as a game has plies nothing changes any more.
        for _ in 0..turns.least {
            let further = self.line(matched.clone(), steps, starts, batch);
            if std::mem::replace(&mut matched, further) == matched {
                break;
            }
        }
        let Matched::Until(mut ends) = matched else { return matched };
        // What fewer turns have reached has more turns to spare, so only new ends go on.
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

    fn repeat_by_runs(
        &mut self,
        matched: Matched,
        turns: Turns,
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
