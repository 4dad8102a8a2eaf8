//! This module finds the plies at which a condition holds in the variations of games, each taken as a whole line.
//!
//! A condition with a [`Horizon`] needs only the end of each line. Of any other condition, the [`Parts`] that have a
//! horizon are evaluated in that way. The rest then either compares the counts of those parts along each line, or runs on
//! whole lines and takes their answers as bits. It runs only on the lines whose counts allow a match.

use std::fmt;
use std::ops::Range;

use plyscan_engine::bits::Bits;
use plyscan_engine::chess::{GameTree, LineId, Sidecars};
use plyscan_engine::cpu::VectorLevel;
use plyscan_engine::kernel::Program;
use plyscan_engine::language::{Comparison, Expr, Fact, Horizon, Op, Subtree};

use super::game_tester::GameTester;
use super::line_batch::{CopiedLine, LineBatch, LineKey, Trees};
use super::line_headers::line_answers;
use super::line_parts::{PartAnswers, Parts};
use super::ply_range::PlyRange;
use crate::Result;
use crate::corpus::Morsel;
use crate::scan::ScanOptions;

/// Trees are searched together until they have this many nodes.
const GROUP_NODES: usize = 1 << 16;

/// The matches that a caller needs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wanted {
    /// It needs only a game's first range of plies, in its lowest line that has one.
    First,
    All,
}

pub struct LineMatcher {
    parts: Parts,
    rest: Rest,
    level: VectorLevel,
}

/// What is left of a condition when its parts have been evaluated.
enum Rest {
    /// The condition is its own only part.
    Nothing,
    Counts(CountTest),
    /// The program runs on those whole lines that pass the test.
    Program(Box<Program>, CountTest),
}

/// A condition on the numbers of a line's plies at which the parts hold.
enum CountTest {
    Part(usize, Comparison),
    Not(Box<CountTest>),
    All(Vec<CountTest>),
    Any(Vec<CountTest>),
}

impl CountTest {
    /// Returns `None` if the condition asks for more than such numbers.
    fn from_expr(expr: &Expr) -> Option<CountTest> {
        let operands = || expr.children().iter().map(CountTest::from_expr).collect::<Option<Vec<_>>>();
        Some(match (expr, expr.children()) {
            (Expr::Ever(_), &[Expr::Fact(Fact::Supplied(part))]) => {
                CountTest::Part(part, Comparison::new(Op::AtLeast, 1))
            }
            (Expr::Count(_, comparison), &[Expr::Fact(Fact::Supplied(part))]) => {
                CountTest::Part(part, *comparison)
            }
            (Expr::Not(inner), _) => CountTest::Not(Box::new(CountTest::from_expr(inner)?)),
            (Expr::And(_), _) => CountTest::All(operands()?),
            (Expr::Or(_), _) => CountTest::Any(operands()?),
            _ => return None,
        })
    }

    /// Returns a test that a line passes if the condition holds at any of its plies.
    fn implied_by(expr: &Expr) -> CountTest {
        let of_each = |operands: &[Expr]| operands.iter().map(CountTest::implied_by).collect();
        CountTest::from_expr(expr).unwrap_or_else(|| match expr {
            &Expr::Fact(Fact::Supplied(part)) => CountTest::Part(part, Comparison::new(Op::AtLeast, 1)),
            Expr::Or(operands) => CountTest::Any(of_each(operands)),
            _ => CountTest::All(of_each(expr.required_operands())),
        })
    }

    /// Returns the variations of each tree that pass, as a bit for each line.
    fn passing_variations(&self, answers: &PartAnswers<'_>, trees: &Trees<'_>) -> Vec<Bits> {
        let of_tree = |(offset, (_, tree)): (usize, &(usize, GameTree<'_>))| {
            let mut variations = Bits::ones(tree.variations.all().len() + 1);
            variations.set(LineId::MAIN.0 as usize, false);
            self.passing(answers, offset, variations)
        };
        trees.iter().enumerate().map(of_tree).collect()
    }

    /// Returns those of the `lines` of one tree that pass.
    fn passing(&self, answers: &PartAnswers<'_>, tree: usize, mut lines: Bits) -> Bits {
        if !lines.any() {
            return lines;
        }
        let passing = |lines: Bits, test: &CountTest| test.passing(answers, tree, lines);
        let failing = |lines: Bits, test: &CountTest| lines.clone().without(&passing(lines, test));
        match self {
            CountTest::Part(part, comparison) => {
                answers.retain_lines(tree, *part, &mut lines, |count| comparison.holds(count.into()));
                lines
            }
            CountTest::Not(inner) => failing(lines, inner),
            CountTest::All(tests) => {
                let mut rarest_first: Vec<&CountTest> = tests.iter().collect();
                rarest_first.sort_by_cached_key(|test| test.frequency(answers));
                rarest_first.into_iter().fold(lines, passing)
            }
            CountTest::Any(tests) => lines.clone().without(&tests.iter().fold(lines, failing)),
        }
    }

    /// Returns a rough measure of how many lines pass, by which to order tests.
    fn frequency(&self, answers: &PartAnswers<'_>) -> usize {
        let of_operands =
            |tests: &[CountTest]| tests.iter().map(|test| test.frequency(answers)).collect::<Vec<_>>();
        match self {
            CountTest::Part(part, comparison) if !comparison.holds(0) => answers.total(*part),
            CountTest::Part(..) | CountTest::Not(_) => usize::MAX,
            CountTest::All(tests) => of_operands(tests).into_iter().min().unwrap_or(usize::MAX),
            CountTest::Any(tests) => of_operands(tests).into_iter().fold(0, usize::saturating_add),
        }
    }
}

impl LineMatcher {
    pub fn new(condition: &Expr, options: ScanOptions) -> LineMatcher {
        let mut rest = condition.clone();
        let (parts, rest) = if options.skip && Horizon::of(Subtree::Condition(condition)).is_some() {
            (vec![rest], Rest::Nothing)
        } else {
            let parts = if options.skip { rest.take_bounded_parts() } else { Vec::new() };
            let as_program =
                || Rest::Program(Box::new(options.program([&rest])), CountTest::implied_by(&rest));
            (parts, CountTest::from_expr(&rest).map_or_else(as_program, Rest::Counts))
        };
        LineMatcher { parts: Parts::new(&parts, options), rest, level: options.level }
    }

    /// Calls `visit` with ranges of plies at which the condition holds, in the order of the games and of their lines. It
    /// leaves out the main lines, and may leave out a ply at which a line has the same answer as its parent. Returns the
    /// number of positions that were looked at.
    pub fn trace(
        &self,
        tester: &GameTester,
        morsel: &Morsel,
        games: &Bits,
        wanted: Wanted,
        mut visit: impl FnMut(&GameTree<'_>, PlyRange),
    ) -> Result<u64> {
        let games = morsel.may_have_variations()?.intersected(games);
        if !games.any() {
            return Ok(0);
        }
        let batch = |program, copies_words| -> Result<LineBatch<'_>> {
            let tests =
                Program::game_tests(program).iter().map(|test| line_answers(test, tester, morsel, &games));
            Ok(LineBatch::new(program, tests.collect::<Result<_>>()?, copies_words, self.level))
        };
        let rest = if let Rest::Program(rest, _) = &self.rest { Some(&**rest) } else { None };
        let mut ends = batch(&self.parts.program, true)?;
        let mut whole_lines = rest.map(|rest| batch(rest, rest.reads_moves(false))).transpose()?;
        let sidecars = self.parts.program.sidecars().with(rest.map_or(Sidecars::NONE, Program::sidecars));
        let (mut reader, mut indices) = (morsel.trees(sidecars)?, games.iter().peekable());
        reader.moves = reader
            .moves
            .with_columns([&self.parts.program].into_iter().chain(rest).flat_map(Program::columns))?;
        while indices.peek().is_some() {
            let (mut trees, mut nodes) = (Vec::new(), 0);
            while nodes < GROUP_NODES
                && let Some(index) = indices.next()
            {
                let tree = reader.get(index)?;
                if !tree.variations.all().is_empty() {
                    nodes += tree.nodes();
                    trees.push((index, tree));
                }
            }
            let mut found = Found { trees: &trees, wanted, done_tree: None, visit: &mut visit };
            self.trace_trees(&trees, &mut ends, whole_lines.as_mut(), &mut found)?;
        }
        Ok(ends.replayed + whole_lines.map_or(0, |batch| batch.replayed))
    }

    /// Searches some trees. `ends` runs the parts, and `whole_lines` runs the rest if that is a program.
    fn trace_trees(
        &self,
        trees: &Trees<'_>,
        ends: &mut LineBatch<'_>,
        whole_lines: Option<&mut LineBatch<'_>>,
        found: &mut Found<'_>,
    ) -> Result<()> {
        if let (Some(whole_lines), Rest::Program(_, test)) = (whole_lines, &self.rest) {
            let answers = self.parts.answers(trees, ends)?;
            let passing = test.passing_variations(&answers, trees);
            let may_match = |key: LineKey| passing[key.tree].get(key.line.0 as usize);
            let supply = |lines: &[CopiedLine], slots| answers.of_whole_lines(lines, slots);
            let visit = |lines: &[CopiedLine], holds: &[Bits]| found.report_slots(lines, &holds[0], |_| 0);
            return whole_lines.run_lines(trees, may_match, |_, _, _| 0, supply, visit);
        }
        let Rest::Counts(test) = &self.rest else {
            let first_asked = |key: LineKey| self.parts.asked(&trees[key.tree].1, key.line).start;
            return self.parts.run(
                trees,
                |key| key.line != LineId::MAIN,
                ends,
                |lines, holds| found.report_slots(lines, &holds[0], first_asked),
            );
        };
        for (offset, lines) in
            test.passing_variations(&self.parts.answers(trees, ends)?, trees).iter().enumerate()
        {
            let tree = &trees[offset].1;
            for line in lines.iter().map(|line| LineId(line as u32)) {
                found.report(LineKey { tree: offset, line }, 0..tree.own_plies(line).end);
            }
        }
        Ok(())
    }
}

impl fmt::Display for LineMatcher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match &self.rest {
            Rest::Nothing => "replay each node of the variations once",
            Rest::Counts(_) => "replay each node of the variations once, and count along each line",
            Rest::Program(rest, _) if rest.reads_moves(false) => {
                "replay each variation that may match from the start of its game"
            }
            Rest::Program(..) => {
                "replay each node of the variations once, and combine the answers along each line"
            }
        })
    }
}

/// Passes the matches in some trees on to a visitor, as far as it wants them.
struct Found<'a> {
    trees: &'a Trees<'a>,
    wanted: Wanted,
    /// The offset of the last tree of which no more is wanted.
    done_tree: Option<usize>,
    visit: &'a mut dyn FnMut(&GameTree<'_>, PlyRange),
}

impl Found<'_> {
    fn report(&mut self, LineKey { tree: offset, line }: LineKey, plies: Range<usize>) {
        if self.done_tree != Some(offset) {
            let (index, tree) = &self.trees[offset];
            (self.visit)(tree, PlyRange { index: *index, line, plies });
            self.done_tree = (self.wanted == Wanted::First).then_some(offset);
        }
    }

    /// Reports the slots of a batch that are set in `holds`, from the ply of each line that `first_ply` gives. Returns the
    /// offset of the last tree of which no more is wanted.
    fn report_slots(
        &mut self,
        lines: &[CopiedLine],
        holds: &Bits,
        first_ply: impl Fn(LineKey) -> usize,
    ) -> Option<usize> {
        for line in if holds.any() { lines } else { &[] } {
            let (slots, copied_from) = (&line.slots, usize::from(line.first_ply));
            let ply_at = |slot: usize| slot - slots.start + copied_from;
            for run in holds.runs_in(slots.start + first_ply(line.key) - copied_from..slots.end) {
                self.report(line.key, ply_at(run.start)..ply_at(run.end));
            }
        }
        self.done_tree
    }
}
