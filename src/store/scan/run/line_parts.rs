//! This module evaluates conditions that have a [`Horizon`] on the ends of lines, and carries their answers along each
//! line.
//!
//! A line has its parent's answers up to the plies from which the horizon reaches into its own moves. Only from there on is
//! it *asked*, so the work follows the nodes.

use std::ops::Range;

use plyscan_engine::bits::Bits;
use plyscan_engine::chess::{GameTree, LineCursor, LineId};
use plyscan_engine::kernel::Program;
use plyscan_engine::language::{Expr, Horizon, Subtree};

use super::line_batch::{CopiedLine, LineBatch, LineKey, Trees};
use crate::Result;
use crate::scan::ScanOptions;

/// Lines are few if they are less than one in this many of their tree.
const FEW_LINES_DIVISOR: usize = 8;

/// A function that counts the set bits in a range.
type RangeCounter = Box<dyn Fn(Range<usize>) -> usize>;

/// The parts of a condition that have a horizon.
pub struct Parts {
    /// The program has a root for each part.
    pub program: Program,
    count: usize,
    horizon: Horizon,
}

impl Parts {
    pub fn new(parts: &[Expr], options: ScanOptions) -> Parts {
        let horizons = parts.iter().filter_map(|part| Horizon::of(Subtree::Condition(part)));
        Parts {
            program: options.program(parts),
            count: parts.len(),
            horizon: horizons.fold(Horizon::default(), Horizon::with),
        }
    }

    /// Returns the plies at which a line's answers may differ from those of its parent.
    #[inline]
    pub fn asked(&self, tree: &GameTree<'_>, line: LineId) -> Range<usize> {
        let own = tree.own_plies(line);
        own.start.saturating_sub(self.horizon.ahead)..own.end
    }

    /// Evaluates the parts on the ends of the chosen lines, and calls `visit` as
    /// [`LineBatch::run_lines`] does. The answers are right at the asked plies.
    pub fn run(
        &self,
        trees: &Trees<'_>,
        is_chosen: impl Fn(LineKey) -> bool,
        batch: &mut LineBatch<'_>,
        visit: impl FnMut(&[CopiedLine], &[Bits]) -> Option<usize>,
    ) -> Result<()> {
        let first_ply = |tree: &GameTree<'_>, cursor: &mut LineCursor<'_>, line| {
            // The replay begins one ply before the first that is read, so that the move to that one is known.
            let first = self.asked(tree, line).start.saturating_sub(self.horizon.back + 1);
            if self.horizon.has_repetition {
                first.saturating_sub(cursor.state_at(first).halfmove_clock as usize)
            } else {
                first
            }
        };
        batch.run_lines(trees, is_chosen, first_ply, |_, _| Vec::new(), visit)
    }

    /// Evaluates the parts on all lines, and keeps the answers.
    pub fn answers<'a>(&'a self, trees: &'a Trees<'a>, batch: &mut LineBatch<'_>) -> Result<PartAnswers<'a>> {
        let (mut first_bits, mut len) = (Vec::new(), 0);
        for (_, tree) in trees {
            let first_bit = |line| {
                let asked = self.asked(tree, line).len();
                len += asked;
                len - asked
            };
            first_bits.push(tree.variations.line_ids().map(first_bit).collect::<Vec<_>>());
        }
        let mut bits = vec![Bits::zeros(len); self.count];
        let keep = |lines: &[CopiedLine], holds: &[Bits]| {
            if !holds.iter().any(Bits::any) {
                return None;
            }
            // This has the index of the bit for each slot that is asked.
            let mut bit_of_slot = vec![0; holds[0].len()];
            let mut asked_slots = Bits::zeros(holds[0].len());
            for CopiedLine { key: LineKey { tree, line }, slots, .. } in lines {
                let first_slot = slots.end - self.asked(&trees[*tree].1, *line).len();
                for (slot, bit) in (first_slot..slots.end).zip(first_bits[*tree][line.0 as usize]..) {
                    asked_slots.set(slot, true);
                    bit_of_slot[slot] = bit;
                }
            }
            for (bits, holds) in bits.iter_mut().zip(holds) {
                asked_slots
                    .clone()
                    .intersected(holds)
                    .iter()
                    .for_each(|slot| bits.set(bit_of_slot[slot], true));
            }
            None
        };
        if self.count > 0 {
            self.run(trees, |_| true, batch, keep)?;
        }
        let totals = bits.iter().map(Bits::count).collect();
        let counters = bits.iter().map(|bits| Box::new(bits.counter()) as RangeCounter).collect();
        Ok(PartAnswers { parts: self, trees, bits, totals, counters, first_bits })
    }
}

/// The answers of the parts at the asked plies of all lines of some trees.
pub struct PartAnswers<'a> {
    parts: &'a Parts,
    trees: &'a Trees<'a>,
    /// For each part, this holds the bits of one line after another.
    bits: Vec<Bits>,
    totals: Vec<usize>,
    counters: Vec<RangeCounter>,
    /// By tree and by line, this holds the index of the line's first bit.
    first_bits: Vec<Vec<usize>>,
}

/// Some plies that a line answers for itself or for a descendant.
struct Stretch {
    line: LineId,
    first_ply: usize,
    bits: Range<usize>,
}

impl PartAnswers<'_> {
    /// Returns the stretches that make up a line, from its end to its start. Each ancestor answers for the plies before
    /// those that its descendants were asked about.
    #[inline]
    fn stretches(&self, LineKey { tree, line }: LineKey) -> impl Iterator<Item = Stretch> {
        let (tree, first_bits) = (&self.trees[tree].1, &self.first_bits[tree]);
        let mut end = tree.own_plies(line).end;
        let ancestors = std::iter::successors(Some(line), |&line| Some(tree.variations.get(line)?.parent));
        ancestors.filter_map(move |line| {
            let (first_ply, first_bit) = (self.parts.asked(tree, line).start, first_bits[line.0 as usize]);
            let len = end.checked_sub(first_ply).filter(|&len| len > 0)?;
            end = first_ply;
            Some(Stretch { line, first_ply, bits: first_bit..first_bit + len })
        })
    }

    /// Returns, for each part, the slots of a batch of whole lines at which it holds.
    pub fn of_whole_lines(&self, lines: &[CopiedLine], slots: usize) -> Vec<Bits> {
        let mut supplied = vec![Bits::zeros(slots); self.bits.len()];
        for line in lines {
            for stretch in self.stretches(line.key) {
                for (supplied, bits) in supplied.iter_mut().zip(&self.bits) {
                    supplied.include(line.slots.start + stretch.first_ply, bits, stretch.bits.clone());
                }
            }
        }
        supplied
    }

    /// Returns the number of asked plies, in all trees, at which a part holds.
    pub fn total(&self, part: usize) -> usize {
        self.totals[part]
    }

    /// Keeps those of a tree's `lines` for which `keep` accepts the number of their plies at which a part holds.
    pub fn retain_lines(&self, offset: usize, part: usize, lines: &mut Bits, keep: impl Fn(u16) -> bool) {
        let (count_in, variations) = (&self.counters[part], &self.trees[offset].1.variations);
        let depth = |line: usize| {
            variations.get(LineId(line as u32)).map_or(0, |variation| usize::from(variation.depth))
        };
        if self.totals[part] == 0 {
            if !keep(0) {
                *lines = Bits::zeros(lines.len());
            }
        } else if lines.count() < lines.len() / FEW_LINES_DIVISOR
            && lines.iter().map(depth).sum::<usize>() < lines.len()
        {
            // A few lines are counted faster one by one, each through its ancestors.
            lines.retain(|line| {
                let stretches = self.stretches(LineKey { tree: offset, line: LineId(line as u32) });
                keep(stretches.map(|stretch| count_in(stretch.bits) as u16).sum())
            });
        } else {
            let counts = self.count_along_lines(offset, count_in);
            lines.retain(|line| keep(counts[line]));
        }
    }

    /// Returns the count of each line of a tree.
    fn count_along_lines(&self, offset: usize, count_in: &RangeCounter) -> Vec<u16> {
        let (tree, first_bits) = (&self.trees[offset].1, &self.first_bits[offset]);
        // For each line so far, this holds the count before its asked plies.
        let mut before: Vec<u16> = Vec::with_capacity(first_bits.len());
        let (mut last_branch, mut earlier) = (None, 0);
        let count = |(line, &first_bit)| {
            let branch = tree.variations.get(line).map(|variation| (variation.parent, variation.branch));
            // Variations that start from the same node have the same earlier plies.
            if std::mem::replace(&mut last_branch, branch) != branch {
                let of_ancestor = self.stretches(LineKey { tree: offset, line }).nth(1);
                earlier = of_ancestor
                    .map_or(0, |stretch| before[stretch.line.0 as usize] + count_in(stretch.bits) as u16);
            }
            before.push(earlier);
            earlier + count_in(first_bit..first_bit + self.parts.asked(tree, line).len()) as u16
        };
        tree.variations.line_ids().zip(first_bits).map(count).collect()
    }
}
