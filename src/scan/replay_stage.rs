//! Decides a game expression by replay, stopping early where the answer is settled.

use std::fmt;
use std::ops::Range;

use fearless_simd::dispatch;

use super::ScanOptions;
use super::header_tests::HeaderTester;
use super::window::{Irreplaceable, Window};
use crate::Result;
use crate::background::check_cancelled;
use crate::chess::{Planes, Score};
use crate::corpus::{Morsel, Scores};
use crate::kernel::{Bits, Evaluator, Positions, Program, Replay, VectorLevel};
use crate::language::{Comparison, Expr, Op};

/// The plies of a game's first stretch, until that proves too few to settle many games.
const FIRST_STRIDE: usize = 16;
/// How many games are looked at before the stride is judged.
const TRIAL: usize = 64;

/// Every game expression is taken as `Count(plies) op n`.
pub struct ReplayStage {
    program: Program,
    comparison: Comparison,
    window: Window,
    /// Games may be replayed a stretch at a time.
    stops_early: bool,
    irreplaceable: Irreplaceable,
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
        let stops_early = options.skip && counted.is_some() && root.is_local();
        ReplayStage {
            program: Program::new([root]),
            comparison,
            window: if options.skip { Window::of_game(expr) } else { Window::WHOLE },
            stops_early,
            irreplaceable: if stops_early { Irreplaceable::of(root) } else { Irreplaceable::default() },
            level: options.level,
        }
    }

    /// Clears the games that fail, and gives the number of positions that were looked at.
    pub fn retain(&self, tester: &HeaderTester, morsel: &Morsel, games: &mut Bits) -> Result<u64> {
        let scores = morsel.scores(self.program.sidecars())?;
        // The processor foresees a dense scan by itself.
        if games.count() < games.len() / 2 {
            scores.preload(games.iter());
        }
        let mut run = ReplayRun {
            stage: self,
            answers: tester.answers(self.program.header_tests(), morsel, games)?,
            evaluator: Evaluator::new(&self.program, self.level),
            batch: Replay::new(self.level),
            progress: Vec::new(),
            unsettled: Vec::new(),
            passing: Bits::zeros(games.len()),
            stride: Stride {
                plies: if self.stops_early { FIRST_STRIDE } else { usize::MAX },
                tried: 0,
                saved: 0,
            },
            positions: 0,
        };
        // With the vector level come the processor's instructions for counting bits.
        dispatch!(self.level.level, _ => run.replay_all(&scores, games))?;
        *games = run.passing;
        Ok(run.positions)
    }

    /// Whether more plies at which the expression holds would change nothing. The count only grows:
    /// past the bound every comparison keeps its value, and `>=` and `<` do so from the bound on.
    fn is_settled(&self, count: i64) -> bool {
        count > self.comparison.bound
            || (count == self.comparison.bound && matches!(self.comparison.op, Op::AtLeast | Op::Less))
    }
}

impl fmt::Display for ReplayStage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} vector operations on {}", self.program.vector_operations(), self.level.name())?;
        if self.window != Window::WHOLE {
            f.write_str(", a window of plies")?;
        }
        if self.stops_early {
            f.write_str(", early exit")?;
        }
        Ok(())
    }
}

/// How far a game of the batch has come.
#[derive(Clone, Copy)]
struct GameProgress {
    count: i64,
    /// The end of its window.
    end: usize,
    is_first: bool,
}

/// The length of first stretches. A second stretch has a cost, so the stride grows until enough
/// games need none.
struct Stride {
    plies: usize,
    tried: usize,
    saved: usize,
}

impl Stride {
    fn record(&mut self, settled_early: bool) {
        self.tried += 1;
        self.saved += usize::from(settled_early);
        if self.tried == TRIAL {
            let plies = if self.saved * 3 < TRIAL { self.plies.saturating_mul(2) } else { self.plies };
            *self = Stride { plies, tried: 0, saved: 0 };
        }
    }
}

/// A game that goes into the next batch.
struct Unsettled<'a> {
    index: usize,
    score: Score<'a>,
    stretch: Range<usize>,
    known: (usize, Planes),
    progress: GameProgress,
}

struct ReplayRun<'a> {
    stage: &'a ReplayStage,
    answers: Vec<Bits>,
    evaluator: Evaluator<'a>,
    batch: Replay<'a>,
    /// For each span of the batch.
    progress: Vec<GameProgress>,
    unsettled: Vec<Unsettled<'a>>,
    passing: Bits,
    stride: Stride,
    positions: u64,
}

impl<'a> ReplayRun<'a> {
    #[inline(always)]
    fn replay_all(&mut self, scores: &'a Scores<'a>, games: &Bits) -> Result<()> {
        let mut indices = games.iter();
        loop {
            while !self.batch.is_full()
                && let Some(index) = indices.next()
            {
                let score = scores.get(index)?;
                let plies = self.stage.window.plies(&score);
                let stretch = plies.start..plies.end.min(plies.start.saturating_add(self.stride.plies));
                self.batch.push(index, score, stretch, (0, score.start.planes));
                self.progress.push(GameProgress { count: 0, end: plies.end, is_first: true });
            }
            if self.progress.is_empty() {
                return Ok(());
            }
            check_cancelled()?;
            self.evaluate();
        }
    }

    #[inline(always)]
    fn evaluate(&mut self) {
        let holds = self.evaluator.run(&self.batch, &self.answers).next().unwrap_or_default();
        let count_in = holds.counter();
        for (span, progress) in self.batch.games().iter().zip(self.progress.drain(..)) {
            let count = progress.count + count_in(span.slots.clone()) as i64;
            let next = span.plies().end;
            self.positions += span.slots.len() as u64;
            if next < progress.end {
                let planes = self.batch.planes(span.slots.end - 1);
                let settled = self.stage.is_settled(count) || self.stage.irreplaceable.is_lost(&planes);
                if progress.is_first {
                    self.stride.record(settled);
                }
                if !settled {
                    let stretch = next..progress.end.min(next + 2 * span.slots.len());
                    let progress = GameProgress { count, is_first: false, ..progress };
                    self.unsettled.push(Unsettled {
                        index: span.key,
                        score: span.score,
                        stretch,
                        known: (next - 1, planes),
                        progress,
                    });
                    continue;
                }
            }
            self.passing.set(span.key, self.stage.comparison.holds(count));
        }
        self.batch.clear();
        for game in self.unsettled.drain(..) {
            self.batch.push(game.index, game.score, game.stretch, game.known);
            self.progress.push(game.progress);
        }
    }
}
