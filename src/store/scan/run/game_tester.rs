//! This module answers the tests of whole games that a program cannot answer from one line: tests of the header, and
//! `AnyLine`.
//!
//! `AnyLine` runs a plan of its own, which in turn needs a tester. So it is known here only as a [`LineTest`].

use foldhash::HashMap;
use plyscan_engine::bits::Bits;
use plyscan_engine::kernel::GameTest;
use plyscan_engine::language::Expr;

use super::header_tester::HeaderTester;
use crate::corpus::Morsel;
use crate::{Error, Result};

/// The compiled form of one `AnyLine`. It is displayed as `--explain` describes it.
pub trait LineTest: std::fmt::Display + Send + Sync {
    /// Clears the games in which no line passes, and returns the number of positions that were looked at.
    fn retain(&self, morsel: &Morsel, games: &mut Bits) -> Result<u64>;
}

/// A tester caches by segment number, so it must be used with one corpus only.
pub struct GameTester {
    pub headers: HeaderTester,
    /// The test of each `AnyLine`, by its operand.
    pub lines: HashMap<Expr, Box<dyn LineTest>>,
}

impl GameTester {
    /// Returns, for each test, the subset of `games` that passes it.
    pub fn answers(&self, tests: &[GameTest], morsel: &Morsel, games: &Bits) -> Result<Vec<Bits>> {
        tests.iter().map(|test| self.answer(test, morsel, games)).collect()
    }

    pub fn answer(&self, test: &GameTest, morsel: &Morsel, games: &Bits) -> Result<Bits> {
        let mut passing = games.clone();
        match test {
            GameTest::Header(test) => self.headers.retain(test, morsel, &mut passing)?,
            GameTest::AnyLine(condition) => _ = self.line_test(condition)?.retain(morsel, &mut passing)?,
        }
        Ok(passing)
    }

    pub fn line_test(&self, condition: &Expr) -> Result<&dyn LineTest> {
        let test = self.lines.get(condition).map(|test| &**test);
        test.ok_or_else(|| Error::Internal(format!("AnyLine({condition}) has not been planned")))
    }
}
