//! This module finds the plies at which expressions hold, game by game.
//!
//! A plan only tells whether a game matches. A [`PlyMatcher`] is for callers that need to know where. It compiles all
//! its expressions into one program, so they share one replay, and gives a [`Trace`] for each expression and game.

use std::ops::Range;

use plyscan_engine::bits::Bits;
use plyscan_engine::chess::{GameId, GameMoves, Sidecars};
use plyscan_engine::cpu::VectorLevel;
use plyscan_engine::kernel::{Evaluator, GameTest, Program, Replay, Span};
use plyscan_engine::language::{Expr, Number};

use super::game_tester::GameTester;
use super::ply_range::PlyRange;
use super::stored_games::by_morsel;
use crate::Result;
use crate::background::check_cancelled;
use crate::corpus::{Corpus, Morsel, NoSuchGame};
use crate::scan::ScanOptions;
use crate::scan::plan::game_tester;
use crate::scan::plan::options::moves_for;
use crate::scan::plan::window::Window;

/// A compiled set of expressions. A matcher caches by segment number, so it must be used with one corpus only.
pub struct PlyMatcher {
    program: Program,
    window: Window,
    tester: GameTester,
    level: VectorLevel,
}

/// The plies at which one expression holds in one game.
#[derive(Clone, Copy)]
pub struct Trace<'a> {
    span: &'a Span<'a>,
    /// A bit for each slot, which is a position's index in the replayed batch.
    holds: &'a Bits,
    /// The value at each slot, if a number is traced. A value is known only where `holds` is set.
    numbers: &'a [i64],
}

impl<'a> Trace<'a> {
    pub fn first(self) -> Option<usize> {
        self.holds.first_in(self.span.slots.clone()).map(|slot| self.span.ply_at(slot))
    }

    pub fn count(self) -> usize {
        self.holds.count_in(self.span.slots.clone())
    }

    /// Returns the value of a traced number at `ply`, or `None` if it is unknown there.
    pub fn number_at(self, ply: usize) -> Option<i64> {
        let slot = self.span.slots_of(ply..ply + 1).next()?;
        self.numbers.get(slot).copied().filter(|_| self.holds.get(slot))
    }

    /// Returns the values of a traced number at the plies that were replayed. The number must be known at all of them.
    pub fn numbers(self) -> &'a [i64] {
        &self.numbers[self.span.slots.clone()]
    }

    /// Returns the plies that were replayed, whether or not the expression holds at them.
    pub fn plies(self) -> Range<usize> {
        self.span.plies()
    }

    /// Returns the ranges of consecutive plies at which the expression holds.
    pub fn runs(self) -> impl Iterator<Item = Range<usize>> {
        self.holds
            .dense_runs_in(self.span.slots.clone())
            .map(move |run| self.span.ply_at(run.start)..self.span.ply_at(run.end))
    }
}

impl PlyMatcher {
    pub fn new(exprs: &[Expr], options: ScanOptions) -> PlyMatcher {
        let window =
            if options.skip { Window::hull(exprs.iter().map(Window::from_ply_expr)) } else { Window::WHOLE };
        PlyMatcher::with_program(options.program(exprs), window, options)
    }

    /// Creates a matcher for a number. It gives one trace for each game, from which [`Trace::number_at`] reads the
    /// values.
    pub fn from_number(number: &Number, options: ScanOptions) -> PlyMatcher {
        PlyMatcher::with_program(Program::for_number(number, options.skip), Window::WHOLE, options)
    }

    fn with_program(program: Program, window: Window, options: ScanOptions) -> PlyMatcher {
        let of_lines = program.game_tests().iter().filter_map(|test| match test {
            GameTest::AnyLine(condition) => Some(condition),
            GameTest::Header(_) => None,
        });
        PlyMatcher { tester: game_tester(of_lines, options, &[]), program, window, level: options.level }
    }

    pub(super) fn tester(&self) -> &GameTester {
        &self.tester
    }

    /// Returns the plies of `games` at which the only expression holds, ordered by game and then by ply.
    pub fn ranges(&self, morsel: &Morsel, games: &Bits) -> Result<Vec<PlyRange>> {
        let mut ranges = Vec::new();
        self.trace_morsel(morsel, games, |index, _, trace| {
            ranges.extend(trace.runs().map(|plies| PlyRange::on_main_line(index, plies)));
        })?;
        Ok(ranges)
    }

    /// Calls `visit` for each of `games` and each expression, with the game's index, the expression's index and the
    /// trace.
    pub fn trace_morsel(
        &self,
        morsel: &Morsel,
        games: &Bits,
        visit: impl FnMut(usize, usize, Trace<'_>),
    ) -> Result<()> {
        let morsel_moves = moves_for(&self.program, morsel)?;
        let answers = self.tester.answers(self.program.game_tests(), morsel, games)?;
        self.trace(games.iter().map(|index| Ok((index, morsel_moves.get(index)?))), &answers, visit)
    }

    /// Traces games that are given in any order, and calls `visit` with the row's index, the expression's index and the
    /// trace. Rows that are `None` are skipped.
    ///
    /// If the expressions read headers, clocks, evaluations, annotations, variations or the user's columns, those come from `corpus`. It must then have
    /// exactly these moves under these ids, or an error is returned.
    pub fn trace_rows(
        &self,
        corpus: &Corpus,
        rows: &[Option<(GameId, GameMoves<'_>)>],
        mut visit: impl FnMut(usize, usize, Trace<'_>),
    ) -> Result<()> {
        let present = rows.iter().enumerate().filter_map(|(row, game)| Some((row, (*game)?)));
        if self.program.game_tests().is_empty()
            && self.program.sidecars() == Sidecars::NONE
            && self.program.columns().is_empty()
        {
            return self.trace(present.map(|(row, (_, moves))| Ok((row, moves))), &[], visit);
        }
        by_morsel(corpus, rows, |morsel, here| {
            let games = Bits::with_ones(morsel.len(), here.iter().map(|found| found.index));
            self.trace_morsel(morsel, &games, |index, expr, trace| {
                let from_game = &here[here.partition_point(|found| found.index < index)..];
                for found in from_game.iter().take_while(|found| found.index == index) {
                    visit(found.row, expr, trace);
                }
            })
        })
    }

    /// Traces the moves of one line of a game of `corpus`, which come with their clocks, evaluations and annotations.
    pub fn trace_line(
        &self,
        corpus: &Corpus,
        id: GameId,
        moves: GameMoves<'_>,
        mut visit: impl FnMut(Trace<'_>),
    ) -> Result<()> {
        let morsel = corpus.locate(id)?.ok_or(NoSuchGame::Removed(id))?;
        let index = morsel.index_of(id).ok_or(NoSuchGame::Removed(id))?;
        let game = Bits::with_ones(morsel.len(), std::iter::once(index));
        let answers = self.tester.answers(self.program.game_tests(), &morsel, &game)?;
        self.trace(std::iter::once(Ok((index, moves))), &answers, |_, _, trace| visit(trace))
    }

    /// Traces one game, which need not be in any corpus. The expressions must not ask about headers.
    pub fn trace_game(&self, moves: GameMoves<'_>, mut visit: impl FnMut(usize, Trace<'_>)) -> Result<()> {
        self.trace(std::iter::once(Ok((0, moves))), &[], |_, expr, trace| visit(expr, trace))
    }

    fn trace<'a>(
        &self,
        games: impl Iterator<Item = Result<(usize, GameMoves<'a>)>>,
        answers: &[Bits],
        visit: impl FnMut(usize, usize, Trace<'_>),
    ) -> Result<()> {
        self.trace_plies(
            games.map(|game| game.map(|(key, moves)| (key, moves, self.window.plies(&moves)))),
            answers,
            visit,
        )
    }

    /// Traces a range of the plies of each game, which comes with the key that `visit` is given. `answers` are those of the
    /// program's tests of whole games.
    pub(crate) fn trace_plies<'a>(
        &self,
        games: impl Iterator<Item = Result<(usize, GameMoves<'a>, Range<usize>)>>,
        answers: &[Bits],
        mut visit: impl FnMut(usize, usize, Trace<'_>),
    ) -> Result<()> {
        let (mut evaluator, mut batch) = (Evaluator::new(&self.program, self.level), Replay::new(self.level));
        let mut games = games.peekable();
        while let Some(game) = games.next() {
            let (key, moves, plies) = game?;
            batch.push(key, moves, plies);
            if batch.is_full() || games.peek().is_none() {
                check_cancelled()?;
                let by_expr = evaluator.run(batch.positions(), answers);
                evaluator.check()?;
                for (expr, holds) in by_expr.into_iter().enumerate() {
                    for span in batch.games().iter() {
                        visit(span.key, expr, Trace { span, holds: &holds, numbers: evaluator.numbers() });
                    }
                }
                batch.clear();
            }
        }
        Ok(())
    }
}
