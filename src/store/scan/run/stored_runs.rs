//! This module counts the plies at which a condition holds directly on the stored moves, a run of 64 neighbouring games
//! at a time.
//!
//! This avoids building a batch of games. It works only if one view answers the condition, a view being the few numbers
//! that the condition reads of a board. It pays only if most moves of a run are needed, so the other runs are left to
//! ordinary replay.

use plyscan_engine::bits::Bits;
use plyscan_engine::cpu::VectorLevel;
use plyscan_engine::kernel::cost::DENSE_RUN;
use plyscan_engine::kernel::{CountedPlies, Program, ViewCounter};
use plyscan_engine::language::{Expr, TimeOp};

use crate::Result;
use crate::background::check_cancelled;
use crate::corpus::MorselMoves;
use crate::scan::ScanOptions;
use crate::scan::plan::window::Window;

/// The most move words in a run. A longer run would not stay in the CPU cache.
const MOST_WORDS: usize = 1 << 15;

/// A counter of the plies at which one condition holds. For each game that it takes, it gives the count that replay would.
pub struct StoredRuns {
    /// The program for the conjuncts that the window does not answer.
    program: Program,
    window: Window,
    /// If this is `Some(n)`, a game counts 1 if the condition holds at `n` consecutive plies, and otherwise 0.
    streak: Option<usize>,
    level: VectorLevel,
}

impl StoredRuns {
    /// Creates a counter for `Ever(expr)`, whose count is positive exactly if `expr` holds at some ply. Returns `None`
    /// if one view cannot answer `expr`.
    pub fn for_any_ply(expr: &Expr, options: ScanOptions) -> Option<StoredRuns> {
        match expr {
            Expr::Time(TimeOp::Held(plies), operands) => {
                Some(StoredRuns { streak: Some(*plies), ..StoredRuns::new(&operands[0], options)? })
            }
            _ => StoredRuns::new(expr, options),
        }
    }

    /// Creates a counter of the plies at which `expr` holds. Returns `None` if one view cannot answer `expr`.
    pub fn new(expr: &Expr, options: ScanOptions) -> Option<StoredRuns> {
        let (of_window, others): (Vec<_>, Vec<_>) =
            expr.clone().into_conjuncts().into_iter().partition(Window::is_exact_for);
        if !others.iter().all(Expr::fits_a_board) {
            return None;
        }
        let program = options.program([&Expr::and(others)]);
        ViewCounter::new(&program, options.level)?;
        let window = Window::from_ply_expr(&Expr::and(of_window));
        Some(StoredRuns { program, window, streak: None, level: options.level })
    }

    /// Counts the games of the runs for which that pays. It removes them from `games`, and adds to `passing` the ones
    /// whose count `passes`. Returns the number of positions that were looked at.
    #[inline(always)]
    pub fn count(
        &self,
        morsel_moves: &MorselMoves<'_>,
        games: &mut Bits,
        passes: impl Fn(usize) -> bool,
        passing: &mut Bits,
    ) -> Result<u64> {
        let Some(mut counter) = ViewCounter::new(&self.program, self.level) else { return Ok(0) };
        let (mut left, mut positions) = (games.words().to_vec(), 0);
        let (mut passed, mut counted) = (vec![0; left.len()], Vec::with_capacity(64));
        let is_whole = self.window == Window::WHOLE;
        for (group, chosen) in left.iter_mut().enumerate() {
            let run = 64 * group..games.len().min(64 * group + 64);
            let word_range = morsel_moves.move_range(run.clone());
            if word_range.len() > MOST_WORDS
                || chosen.count_ones() as usize * DENSE_RUN < run.len()
                || !morsel_moves.are_from_usual_start(run.clone())
            {
                continue;
            }
            counted.clear();
            let (mut needed, mut looked_at, mut unused, mut taken) = (0, 0, word_range.start, *chosen);
            for bit in Bits::ones_of(*chosen) {
                let moves = morsel_moves.move_range(run.start + bit..run.start + bit + 1);
                if moves.start < unused || moves.end > word_range.end {
                    return Err(morsel_moves.out_of_order());
                }
                unused = moves.end;
                let plies = if is_whole {
                    0..moves.len() + 1
                } else {
                    self.window.exact_plies(morsel_moves.phases(run.start + bit), moves.len())
                };
                if plies.is_empty() {
                    taken ^= 1 << bit;
                    continue;
                }
                needed += plies.end;
                looked_at += plies.len();
                counted.push(CountedPlies { first_move: moves.start - word_range.start, plies });
            }
            if needed * DENSE_RUN < word_range.len() {
                continue;
            }
            check_cancelled()?;
            let holds = counter.run(morsel_moves.moves_at(word_range.clone())?, &counted);
            let (mut ahead, share) = (word_range.end, word_range.len().div_ceil(counted.len().max(1)));
            let mut bits = 0;
            for (bit, game) in Bits::ones_of(taken).zip(&counted) {
                // The next run is fetched a little at a time.
                morsel_moves.prefetch(ahead..ahead + share);
                ahead += share;
                let count = match self.streak {
                    // Counting is quicker than looking for runs, and rules most games out.
                    Some(plies) => usize::from(holds.count(game) >= plies && holds.longest(game) >= plies),
                    None => holds.count(game),
                };
                bits |= u64::from(passes(count)) << bit;
            }
            passed[group] = bits;
            *chosen &= !taken;
            positions += looked_at as u64;
        }
        *games = Bits::from_words(left, games.len());
        *passing |= &Bits::from_words(passed, games.len());
        Ok(positions)
    }
}
