//! This module decides which games match by replaying their moves. This is the last and most expensive stage of a plan.
//!
//! The stage counts the plies of each game's [`Window`] at which a condition holds, in the way that its [`Strategy`]
//! says. The loops that do so are compiled for each vector level, since they count bits for every game.

use std::fmt;
use std::ops::Range;

use plyscan_engine::bits::Bits;
use plyscan_engine::cpu::VectorLevel;
use plyscan_engine::dispatch;
use plyscan_engine::kernel::cost::{self, Cycles};
use plyscan_engine::kernel::{Bookmark, Evaluator, Program, Replay};
use plyscan_engine::language::{Comparison, Expr, Op};

use super::game_tester::GameTester;
use crate::Result;
use crate::background::check_cancelled;
use crate::corpus::{Morsel, MorselMoves};
use crate::scan::ScanOptions;
use crate::scan::plan::options::moves_for;
use crate::scan::plan::strategy::{SHORTEST_STRETCH, Strategy, Stretches};
use crate::scan::plan::window::Window;

/// The initial length of a game's first stretch, in plies. It doubles if it settles too few games.
const FIRST_STRIDE: usize = 16;
/// The longest first stretch that is tried, in plies. If it does not pay either, each game is replayed in one stretch.
const LAST_STRIDE: usize = 64;
/// The number of games that are tried before the stride is judged.
const TRIAL_GAMES: usize = 64;
/// The least that a first stretch must save on average, as a share of the cost of resuming a game.
const LEAST_SAVING: f32 = 0.25;

/// The compiled replay stage of a plan. It treats every game expression as `Count(plies) op n`, so that `Ever`, for
/// example, is a count of at least 1.
pub struct ReplayStage {
    program: Program,
    /// The counts with which a game passes or, if `is_inverted` is set, fails.
    passing_counts: Range<usize>,
    is_inverted: bool,
    window: Window,
    strategy: Strategy,
    level: VectorLevel,
}

impl ReplayStage {
    pub fn new(expr: &Expr, options: ScanOptions) -> ReplayStage {
        let counted = match expr {
            Expr::Ever(plies) => Some((&**plies, Comparison::new(Op::AtLeast, 1))),
            Expr::Count(plies, comparison) => Some((&**plies, *comparison)),
            Expr::Not(inner) if let Expr::Ever(plies) = &**inner => {
                Some((&**plies, Comparison::new(Op::Less, 1)))
            }
            // Any other game expression has the same value at every ply, so one that holds is enough.
            _ => None,
        };
        let (root, comparison) = counted.unwrap_or((expr, Comparison::new(Op::AtLeast, 1)));
        let (program, counts) = (options.program([root]), comparison.range());
        let count = |count: i64| usize::try_from(count.max(0)).unwrap_or(usize::MAX);
        ReplayStage {
            strategy: if options.skip && counted.is_some() {
                Strategy::choose(root, matches!(expr, Expr::Count(..)), &program, options)
            } else {
                Strategy::OnePass
            },
            program,
            passing_counts: count(*counts.start())..count(counts.end().saturating_add(1)),
            is_inverted: comparison.op == Op::Unequal,
            window: if options.skip { Window::from_game_expr(expr) } else { Window::WHOLE },
            level: options.level,
        }
    }

    /// Clears the games that fail, and returns the number of positions that were looked at.
    pub fn retain(&self, tester: &GameTester, morsel: &Morsel, games: &mut Bits) -> Result<u64> {
        let morsel_moves = moves_for(&self.program, morsel)?;
        let mut run = ReplayRun {
            stage: self,
            answers: tester.answers(self.program.game_tests(), morsel, games)?,
            evaluator: Evaluator::new(&self.program, self.level),
            batch: Replay::new(self.level),
            progress: Vec::new(),
            unsettled: Vec::new(),
            passing: Bits::zeros(games.len()),
            stride: Stride {
                plies: FIRST_STRIDE,
                ply_cost: cost::BATCH_PLY + self.program.cost(),
                ..Stride::default()
            },
            positions: 0,
        };
        run.follow(&self.strategy, &morsel_moves, games)?;
        run.evaluator.check()?;
        *games = run.passing;
        Ok(run.positions)
    }

    #[inline(always)]
    fn passes(&self, count: usize) -> bool {
        self.passing_counts.contains(&count) != self.is_inverted
    }

    /// Returns whether the answer stays the same, however many of the `left` remaining plies add to `count`.
    #[inline(always)]
    fn is_settled(&self, count: usize, left: usize) -> bool {
        let Range { start, end } = self.passing_counts;
        count + left < start || count >= end || (count >= start && count + left < end)
    }

    /// Returns the length of a game's next stretch, given its `count` so far and the number of plies that are `left`.
    #[inline(always)]
    fn stretch(&self, count: usize, left: usize, stride: usize, is_short: bool) -> usize {
        let mut plies = stride;
        if is_short {
            // If the condition fails at this many more plies, the count can no longer reach the value that changes
            // the answer.
            let Range { start, end } = self.passing_counts;
            let turning_point = if start > count { start } else { end };
            let needed = (count + left + 1).saturating_sub(turning_point).max(SHORTEST_STRETCH);
            // An even length keeps one side's plies in the even slots of all games, where the kernels can pack them.
            plies = plies.min(needed.next_multiple_of(2));
        }
        plies.min(left)
    }
}

impl fmt::Display for ReplayStage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (operations, cycles) = (self.program.vector_operations(), self.program.cost().get());
        write!(f, "{}; {operations} vector operations on {}", self.strategy, self.level.name())?;
        write!(f, ", about {cycles:.1} cycles a position")?;
        for share in self.program.viewed_shares() {
            write!(f, ", a condition at about {:.0}% of the plies", 100.0 * share)?;
        }
        if self.window != Window::WHOLE {
            f.write_str(", a window of plies")?;
        }
        Ok(())
    }
}

/// The progress of one game that is replayed in stretches.
#[derive(Clone, Copy)]
struct GameProgress {
    /// The number of plies so far at which the condition has held.
    count: usize,
    /// The end of the game's window of plies, exclusive.
    end: usize,
    /// Whether the current stretch is the game's first.
    is_first: bool,
}

/// The length of each game's first stretch. Resuming a game has a cost, so the stride doubles until first stretches
/// settle enough games to pay for that.
#[derive(Default)]
struct Stride {
    plies: usize,
    /// The cost of replaying and evaluating one ply.
    ply_cost: Cycles,
    /// The number of first stretches since the stride was last judged.
    tried: usize,
    /// The cost of the plies that those stretches made needless.
    saved: Cycles,
    /// The cost of resuming the games that those stretches did not settle.
    spent: Cycles,
}

impl Stride {
    /// Records the outcome of a first stretch. `spared` is the number of plies that it made needless, or `None` if it
    /// did not settle its game.
    fn record(&mut self, spared: Option<usize>) {
        self.tried += 1;
        match spared {
            Some(plies) => self.saved = self.saved + self.ply_cost * plies as f32,
            None => self.spent = self.spent + cost::RESUME_GAME + cost::RESUME_PLY * self.plies as f32,
        }
        if self.tried == TRIAL_GAMES {
            if self.saved <= self.spent + cost::RESUME_GAME * (LEAST_SAVING * TRIAL_GAMES as f32) {
                self.plies = if self.plies < LAST_STRIDE { 2 * self.plies } else { usize::MAX };
            }
            (self.tried, self.saved, self.spent) = (0, Cycles::ZERO, Cycles::ZERO);
        }
    }
}

/// The working state of the stage while it decides the games of one morsel.
struct ReplayRun<'a> {
    stage: &'a ReplayStage,
    /// For each of the program's tests of a game, this holds the games that pass it.
    answers: Vec<Bits>,
    evaluator: Evaluator<'a>,
    batch: Replay<'a>,
    /// The progress of each game in `batch`, in the same order.
    progress: Vec<GameProgress>,
    /// The games that go into the next batch, each with its last stretch.
    unsettled: Vec<(Bookmark<'a>, GameProgress)>,
    passing: Bits,
    stride: Stride,
    positions: u64,
}

impl<'a> ReplayRun<'a> {
    /// Decides all of `games`. A strategy removes the games that it has decided, and leaves the rest to the next.
    fn follow(
        &mut self,
        strategy: &Strategy,
        morsel_moves: &'a MorselMoves<'a>,
        games: &mut Bits,
    ) -> Result<()> {
        let stage = self.stage;
        match strategy {
            Strategy::OnePass => dispatch!(stage.level, _ => self.replay_in_one_pass(morsel_moves, games)),
            Strategy::Stretches(stretches) => {
                dispatch!(stage.level, _ => self.replay_in_stretches(*stretches, morsel_moves, games))?;
                self.follow(&Strategy::OnePass, morsel_moves, games)
            }
            Strategy::StoredRuns(runs, otherwise) => {
                let passes = |count| stage.passes(count);
                self.positions +=
                    dispatch!(stage.level, _ => runs.count(morsel_moves, games, passes, &mut self.passing))?;
                self.follow(otherwise, morsel_moves, games)
            }
        }
    }

    /// Replays games in stretches for as long as that pays, and removes from `games` the ones that it has decided.
    #[inline(always)]
    fn replay_in_stretches(
        &mut self,
        stretches: Stretches,
        morsel_moves: &'a MorselMoves<'a>,
        games: &mut Bits,
    ) -> Result<()> {
        let (mut reader, mut end) = (morsel_moves.reader(games), 0);
        loop {
            while !self.batch.is_full()
                && (stretches.are_short || self.stride.plies <= LAST_STRIDE)
                && let Some((index, moves)) = reader.next()?
            {
                let plies = self.stage.window.plies(&moves);
                let len = self.stage.stretch(0, plies.len(), self.stride.plies, stretches.are_short);
                morsel_moves
                    .add_sidecars(index, self.batch.push(index, moves, plies.start..plies.start + len))?;
                self.progress.push(GameProgress { count: 0, end: plies.end, is_first: true });
                end = index + 1;
            }
            if self.progress.is_empty() {
                games.remove(&Bits::from_ranges(games.len(), std::iter::once(0..end)));
                return Ok(());
            }
            check_cancelled()?;
            self.evaluate_stretches(stretches);
        }
    }

    /// Replays each game's whole window in one stretch, which needs no record of progress.
    #[inline(always)]
    fn replay_in_one_pass(&mut self, morsel_moves: &'a MorselMoves<'a>, games: &Bits) -> Result<()> {
        let mut reader = morsel_moves.reader(games);
        let (stage, is_whole) = (self.stage, self.stage.window == Window::WHOLE);
        loop {
            while !self.batch.is_full()
                && let Some((index, moves)) = reader.next()?
            {
                let plies = if is_whole { 0..moves.positions() } else { stage.window.plies(&moves) };
                morsel_moves.add_sidecars(index, self.batch.push(index, moves, plies))?;
            }
            if self.batch.games().is_empty() {
                return Ok(());
            }
            check_cancelled()?;
            let holds = self.evaluator.run(self.batch.positions(), &self.answers).swap_remove(0);
            let count_in = holds.counter();
            for span in self.batch.games() {
                self.positions += span.slots.len() as u64;
                self.passing.set(span.key, stage.passes(count_in(span.slots.clone())));
            }
            self.batch.clear();
        }
    }

    /// Evaluates the batch, records the games that are settled, and refills it with the next stretch of each other
    /// game.
    #[inline(always)]
    fn evaluate_stretches(&mut self, Stretches { are_short, early_exit }: Stretches) {
        let holds = self.evaluator.run(self.batch.positions(), &self.answers).swap_remove(0);
        let (stage, count_in) = (self.stage, holds.counter());
        for (span, progress) in self.batch.games().iter().zip(self.progress.drain(..)) {
            let (count, next) = (progress.count + count_in(span.slots.clone()), span.plies().end);
            self.positions += span.slots.len() as u64;
            if next < progress.end {
                let left = progress.end - next;
                let settled = stage.is_settled(count, left) || early_exit.is_lost_at(&span.moves, next);
                if progress.is_first && span.slots.len() == self.stride.plies {
                    self.stride.record(settled.then_some(left));
                }
                if !settled {
                    self.unsettled.push((
                        self.batch.bookmark(span),
                        GameProgress { count, is_first: false, ..progress },
                    ));
                    continue;
                }
            }
            self.passing.set(span.key, stage.passes(count));
        }
        self.batch.clear();
        for (last, progress) in self.unsettled.drain(..) {
            let (left, stride) =
                (progress.end - last.span.plies().end, 2 * last.span.slots.len().max(FIRST_STRIDE));
            self.batch.resume(last, stage.stretch(progress.count, left, stride, are_short));
            self.progress.push(progress);
        }
    }
}
