//! Counts plies in runs of neighbouring games, where one view answers the condition and most of their
//! moves are needed.

use super::ScanOptions;
use super::window::Window;
use crate::Result;
use crate::background::check_cancelled;
use crate::corpus::Scores;
use crate::kernel::{Bits, CountedPlies, Program, VectorLevel, ViewCounter};
use crate::language::Expr;

/// A run with more moves would not stay in the cache.
const MOST_WORDS: usize = 1 << 15;
/// Every move of a run is looked at. That pays if one in so many is needed.
const MOST_WORDS_FOR_A_NEEDED_ONE: usize = 4;

pub struct StoredRuns {
    /// For the conjuncts that the window does not answer.
    program: Program,
    window: Window,
    level: VectorLevel,
}

impl StoredRuns {
    /// For the plies at which `expr` holds.
    pub fn new(expr: &Expr, options: ScanOptions) -> Option<StoredRuns> {
        let (of_window, others): (Vec<_>, Vec<_>) =
            expr.clone().into_conjuncts().into_iter().partition(Window::is_exact_for);
        if !others.iter().all(Expr::fits_a_board) {
            return None;
        }
        let program = options.program([&Expr::and(others)]);
        ViewCounter::new(&program, options.level)?;
        Some(StoredRuns { program, window: Window::of_plies(&Expr::and(of_window)), level: options.level })
    }

    /// Takes out of `games` those that it counts, and calls `visit` with the index and the count of each.
    /// Gives the number of positions that were looked at.
    #[inline(always)]
    pub fn count(
        &self,
        scores: &Scores<'_>,
        games: &mut Bits,
        mut visit: impl FnMut(usize, usize),
    ) -> Result<u64> {
        let Some(mut counter) = ViewCounter::new(&self.program, self.level) else { return Ok(0) };
        let (mut left, mut positions) = (games.words().to_vec(), 0);
        let (mut indices, mut counted) = (Vec::new(), Vec::new());
        for (group, chosen) in left.iter_mut().enumerate() {
            let run = 64 * group..games.len().min(64 * group + 64);
            let place = scores.place_of_moves(run.clone());
            if place.len() > MOST_WORDS
                || chosen.count_ones() as usize * MOST_WORDS_FOR_A_NEEDED_ONE < run.len()
                || !scores.are_from_usual_start(run.clone())
            {
                continue;
            }
            indices.clear();
            counted.clear();
            let (mut needed, mut looked_at, mut unused) = (0, 0, place.start);
            for index in Bits::ones_of(*chosen).map(|bit| run.start + bit) {
                let moves = scores.place_of_moves(index..index + 1);
                if moves.start < unused || moves.end > place.end {
                    return Err(scores.out_of_order());
                }
                unused = moves.end;
                let plies = self.window.exact_plies(scores.phases(index), moves.len());
                if plies.is_empty() {
                    continue;
                }
                needed += plies.end;
                looked_at += plies.len();
                indices.push(index);
                counted.push(CountedPlies { first_move: moves.start - place.start, plies });
            }
            if needed * MOST_WORDS_FOR_A_NEEDED_ONE < place.len() {
                continue;
            }
            check_cancelled()?;
            let words = scores.moves_at(place.clone())?;
            let mut ahead = place.end;
            let share = place.len().div_ceil(indices.len().max(1));
            for (&index, count) in indices.iter().zip(counter.counts(words, &counted)) {
                // The next run is fetched a little at a time.
                scores.prefetch(ahead..ahead + share);
                ahead += share;
                *chosen &= !(1 << (index % 64));
                visit(index, count);
            }
            positions += looked_at as u64;
        }
        *games = Bits::from_words(left, games.len());
        Ok(positions)
    }
}
