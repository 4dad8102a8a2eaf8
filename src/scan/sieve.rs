//! A condition that is tested without reading any moves.

use std::fmt;

use super::header_tests::HeaderTester;
use crate::Result;
use crate::corpus::{Feature, Unit};
use crate::kernel::Bits;
use crate::language::HeaderTest;

#[derive(Clone, Debug, PartialEq)]
pub enum Sieve {
    Constant(bool),
    Header(HeaderTest),
    Feature(Feature),
    Not(Box<Sieve>),
    All(Vec<Sieve>),
    Any(Vec<Sieve>),
}

impl Sieve {
    pub const ALWAYS: Sieve = Sieve::Constant(true);
    pub const NEVER: Sieve = Sieve::Constant(false);

    pub fn all(parts: impl IntoIterator<Item = Sieve>) -> Sieve {
        let flat = |part| if let Sieve::All(parts) = part { parts } else { vec![part] };
        Sieve::joined(parts.into_iter().flat_map(flat), true, Sieve::All)
    }

    pub fn any(parts: impl IntoIterator<Item = Sieve>) -> Sieve {
        let flat = |part| if let Sieve::Any(parts) = part { parts } else { vec![part] };
        Sieve::joined(parts.into_iter().flat_map(flat), false, Sieve::Any)
    }

    fn joined(parts: impl Iterator<Item = Sieve>, neutral: bool, join: fn(Vec<Sieve>) -> Sieve) -> Sieve {
        let mut parts: Vec<Sieve> = parts.filter(|part| *part != Sieve::Constant(neutral)).collect();
        if parts.contains(&Sieve::Constant(!neutral)) {
            return Sieve::Constant(!neutral);
        }
        parts.sort_by_cached_key(Sieve::cost);
        parts.dedup();
        if parts.len() > 1 { join(parts) } else { parts.pop().unwrap_or(Sieve::Constant(neutral)) }
    }

    #[must_use]
    pub fn negated(self) -> Sieve {
        match self {
            Sieve::Constant(value) => Sieve::Constant(!value),
            Sieve::Not(inner) => *inner,
            Sieve::Any(parts) if parts.iter().all(|part| matches!(part, Sieve::Not(_))) => {
                Sieve::all(parts.into_iter().map(Sieve::negated))
            }
            other => Sieve::Not(Box::new(other)),
        }
    }

    /// For a game, roughly: a feature is one bit, and a tag is decoded from Parquet.
    fn cost(&self) -> usize {
        match self {
            Sieve::Constant(_) => 0,
            Sieve::Feature(_) => 1,
            Sieve::Header(HeaderTest::Within(..)) => 16,
            Sieve::Header(HeaderTest::Tag { .. }) => 20_000,
            Sieve::Header(_) => 200,
            Sieve::Not(inner) => inner.cost(),
            Sieve::All(parts) | Sieve::Any(parts) => parts.iter().map(Sieve::cost).sum(),
        }
    }

    /// Clears the games that fail.
    pub fn retain(&self, tester: &HeaderTester, unit: &Unit, games: &mut Bits) -> Result<()> {
        if !games.any() {
            return Ok(());
        }
        match self {
            Sieve::Constant(true) => {}
            Sieve::Constant(false) => *games = Bits::zeros(games.len()),
            Sieve::Header(test) => tester.retain(test, unit, games)?,
            Sieve::Feature(feature) => unit
                .feature(*feature)?
                .into_iter()
                .for_each(|words| games.retain_words(|word, _| words[word])),
            Sieve::Not(inner) => games.remove(&inner.passing(tester, unit, games)?),
            Sieve::All(parts) => parts.iter().try_for_each(|part| part.retain(tester, unit, games))?,
            Sieve::Any(parts) => {
                let mut failing = games.clone();
                for part in parts {
                    failing.remove(&part.passing(tester, unit, &failing)?);
                }
                games.remove(&failing);
            }
        }
        Ok(())
    }

    pub fn passing(&self, tester: &HeaderTester, unit: &Unit, games: &Bits) -> Result<Bits> {
        let mut passing = games.clone();
        self.retain(tester, unit, &mut passing).map(|()| passing)
    }

    fn fmt_nested(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if matches!(self, Sieve::All(_) | Sieve::Any(_)) {
            write!(f, "({self})")
        } else {
            write!(f, "{self}")
        }
    }
}

impl fmt::Display for Sieve {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (parts, joint) = match self {
            Sieve::Constant(value) => return write!(f, "{value}"),
            Sieve::Header(test) => return write!(f, "{test}"),
            Sieve::Feature(feature) => return write!(f, "{feature}"),
            Sieve::Not(inner) => return f.write_str("not ").and_then(|()| inner.fmt_nested(f)),
            Sieve::All(parts) => (parts, " and "),
            Sieve::Any(parts) => (parts, " or "),
        };
        for (place, part) in parts.iter().enumerate() {
            f.write_str(if place == 0 { "" } else { joint })?;
            part.fmt_nested(f)?;
        }
        Ok(())
    }
}
