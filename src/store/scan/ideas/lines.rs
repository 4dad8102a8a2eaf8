//! This module finds the plies at which the steps of a `Line` held. The kernels only tell where a line ends.
//!
//! The line is matched backwards from its end. Where a `Repeat` or a `Gap` allows several matches, the shortest is taken.

use plyscan_engine::language::{Expr, TimeOp};

use super::truth::Truth;
use crate::Result;

/// A set of lengths in plies. Bit k is set if the steps so far can have taken exactly the last k plies, so a line of up
/// to 127 plies is found.
type Lengths = u128;

/// Returns each step with its ply, the earliest first. A `Repeat` contributes only its first turn. The list is empty if
/// the line does not end at `end`, or is too long.
pub fn locate_steps<'a>(truth: &Truth<'_>, steps: &'a [Expr], end: usize) -> Result<Vec<(&'a Expr, usize)>> {
    let matcher = LineMatcher { truth, end };
    // The entry at an index has the lengths of the steps from that index on.
    let mut of_rest: Vec<Lengths> = vec![1; steps.len() + 1];
    for (index, step) in steps.iter().enumerate().rev() {
        of_rest[index] = matcher.step(step, of_rest[index + 1])?;
    }
    if of_rest[0] == 0 {
        return Ok(Vec::new());
    }
    let (mut located, mut length) = (Vec::new(), of_rest[0].trailing_zeros());
    for (step, &after) in steps.iter().zip(&of_rest[1..]) {
        for rest in (0..=length).rev().filter(|&rest| after >> rest & 1 == 1) {
            if matcher.step(step, 1 << rest)? >> length & 1 == 1 {
                let (first, ply) = (first_step(step), end + 1 - length as usize);
                if rest < length && truth.holds(first, ply)? {
                    located.push((first, ply));
                }
                length = rest;
                break;
            }
        }
    }
    Ok(located)
}

fn first_step(step: &Expr) -> &Expr {
    match step {
        Expr::Time(TimeOp::Repeat(_), line) => line.first().map_or(step, first_step),
        _ => step,
    }
}

struct LineMatcher<'a> {
    truth: &'a Truth<'a>,
    end: usize,
}

impl LineMatcher<'_> {
    /// Gives the lengths that result if `step` comes right before steps of the lengths `after`.
    fn step(&self, step: &Expr, after: Lengths) -> Result<Lengths> {
        let Expr::Time(TimeOp::Repeat(turns), line) = step else {
            let plies = self.truth.plies(step)?;
            let distances =
                (0..=self.end.min(Lengths::BITS as usize - 1)).filter(|back| plies.get(self.end - back));
            return Ok((after & distances.fold(0, |holds: Lengths, back| holds | 1 << back)) << 1);
        };
        let (mut lengths, mut allowed) = (after, 0);
        for turn in 0..=turns.most {
            if turn >= turns.least {
                allowed |= lengths;
            }
            let longer = line.iter().rev().try_fold(lengths, |after, step| self.step(step, after))?;
            // No further turn can change anything. That happens within 128 turns.
            if longer == lengths {
                return Ok(allowed | lengths);
            }
            lengths = longer;
        }
        Ok(allowed)
    }
}
