//! This module defines [`PruningPredicate`], a condition on games that is tested from headers and indexes, without
//! reading any moves.
//!
//! A plan uses such predicates to rule games out, or to accept them, before replay. Some variants may pass a game that
//! lacks the property, but those never fail a game that has it. The operands of `All` and `Any` are sorted so that the
//! cheapest is tested first.

use std::fmt;
use std::ops::{Range, RangeInclusive};

use plyscan_engine::bits::Bits;
use plyscan_engine::chess::{ColumnName, Date, HeaderField, HomePawns, Sidecar};
use plyscan_engine::kernel::cost::{self, Cycles};
use plyscan_engine::language::HeaderTest;

use super::index_keys::{PositionKey, SmallMaterial};
use super::stored::StoredBits;
use crate::Result;
use crate::corpus::{Feature, Morsel, SegmentEntry};
use crate::scan::run::header_tester::HeaderTester;

#[derive(Clone, Debug, PartialEq)]
pub enum PruningPredicate {
    Constant(bool),
    Header(HeaderTest),
    /// Passes the games that have a feature of the skip index, and may pass others.
    Feature(Feature),
    /// Passes the games that have the sidecar (such as clocks or evaluations), and may pass others.
    Has(Sidecar),
    /// Passes the games that have a value in the user's column, and may pass others.
    HasColumn(ColumnName),
    /// Passes the games that end in mate or stalemate, and may pass others.
    EndsStuck,
    /// Passes the games in which exactly these pawns were on their home squares at some ply, and may pass others.
    HomePawns(HomePawns),
    /// Passes exactly the games that reach the board, in a segment whose position index lists it. In other segments,
    /// the boxed predicate decides.
    Reached(PositionKey, Box<PruningPredicate>),
    /// Passes exactly the games that have the material at some ply, in a segment with a material index. In other
    /// segments, the boxed predicate decides.
    Had(SmallMaterial, Box<PruningPredicate>),
    /// Passes exactly the games whose bit is set in an index on a condition. In a segment that lacks the index, every
    /// game passes if `otherwise` is true, and else none.
    Stored {
        bits: StoredBits,
        otherwise: bool,
    },
    Not(Box<PruningPredicate>),
    All(Vec<PruningPredicate>),
    Any(Vec<PruningPredicate>),
}

impl PruningPredicate {
    pub const ALWAYS: PruningPredicate = PruningPredicate::Constant(true);
    pub const NEVER: PruningPredicate = PruningPredicate::Constant(false);

    pub fn all(parts: impl IntoIterator<Item = PruningPredicate>) -> PruningPredicate {
        let flat = |part| if let PruningPredicate::All(parts) = part { parts } else { vec![part] };
        let mut parts: Vec<PruningPredicate> = parts.into_iter().flat_map(flat).collect();
        // Two neighbouring ranges of one field become one, so that its column is read once.
        parts.dedup_by(|later, earlier| match (later, earlier) {
            (
                Self::Header(HeaderTest::Within(field, range)),
                Self::Header(HeaderTest::Within(other, kept)),
            ) if field == other => {
                *kept = *range.start().max(kept.start())..=*range.end().min(kept.end());
                true
            }
            _ => false,
        });
        PruningPredicate::joined(parts.into_iter(), true, PruningPredicate::All)
    }

    pub fn any(parts: impl IntoIterator<Item = PruningPredicate>) -> PruningPredicate {
        let flat = |part| if let PruningPredicate::Any(parts) = part { parts } else { vec![part] };
        PruningPredicate::joined(parts.into_iter().flat_map(flat), false, PruningPredicate::Any)
    }

    /// Combines `parts` with `join`, after folding constants and sorting by cost. `neutral` is the value of an empty
    /// list.
    fn joined(
        parts: impl Iterator<Item = PruningPredicate>,
        neutral: bool,
        join: fn(Vec<PruningPredicate>) -> PruningPredicate,
    ) -> PruningPredicate {
        let mut parts: Vec<PruningPredicate> =
            parts.filter(|part| *part != PruningPredicate::Constant(neutral)).collect();
        if parts.contains(&PruningPredicate::Constant(!neutral)) {
            return PruningPredicate::Constant(!neutral);
        }
        parts.sort_by_cached_key(PruningPredicate::cost);
        parts.dedup();
        if parts.len() > 1 { join(parts) } else { parts.pop().unwrap_or(PruningPredicate::Constant(neutral)) }
    }

    #[must_use]
    pub fn negated(self) -> PruningPredicate {
        match self {
            PruningPredicate::Constant(value) => PruningPredicate::Constant(!value),
            PruningPredicate::Not(inner) => *inner,
            PruningPredicate::Any(parts)
                if parts.iter().all(|part| matches!(part, PruningPredicate::Not(_))) =>
            {
                PruningPredicate::all(parts.into_iter().map(PruningPredicate::negated))
            }
            other => PruningPredicate::Not(Box::new(other)),
        }
    }

    /// Estimates the cost of testing one game.
    fn cost(&self) -> Cycles {
        match self {
            PruningPredicate::Constant(_) => Cycles::ZERO,
            PruningPredicate::Feature(_)
            | PruningPredicate::Has(_)
            | PruningPredicate::HasColumn(_)
            | PruningPredicate::EndsStuck
            | PruningPredicate::Stored { .. } => cost::INDEX_BIT,
            PruningPredicate::Reached(..) | PruningPredicate::Had(..) => cost::INDEX_LIST,
            PruningPredicate::HomePawns(_) | PruningPredicate::Header(HeaderTest::Within(..)) => {
                cost::PACKED_COLUMN
            }
            PruningPredicate::Header(HeaderTest::EventKinds(_) | HeaderTest::Opening(_)) => cost::SHARED_TEXT,
            PruningPredicate::Header(HeaderTest::Tag { .. }) => cost::TAG,
            PruningPredicate::Header(_) => cost::SCALAR_COLUMN,
            PruningPredicate::Not(inner) => inner.cost(),
            PruningPredicate::All(parts) | PruningPredicate::Any(parts) => {
                parts.iter().map(PruningPredicate::cost).sum()
            }
        }
    }

    /// Clears the games that fail.
    pub fn retain(&self, tester: &HeaderTester, morsel: &Morsel, games: &mut Bits) -> Result<()> {
        if !games.any() {
            return Ok(());
        }
        match self {
            PruningPredicate::Constant(true) => {}
            PruningPredicate::Constant(false) => *games = Bits::zeros(games.len()),
            PruningPredicate::Header(test) => tester.retain(test, morsel, games)?,
            PruningPredicate::Feature(feature) => {
                if let Some(words) = morsel.feature(*feature)? {
                    games.retain_words(|word, _| words[word]);
                }
            }
            PruningPredicate::Has(Sidecar::Variations) => *games &= &morsel.may_have_variations()?,
            PruningPredicate::Has(sidecar) => retain_runs(games, morsel.may_have(*sidecar)?),
            PruningPredicate::HasColumn(name) => retain_runs(games, morsel.may_have_column(*name)?),
            PruningPredicate::EndsStuck => {
                if let Some(words) = morsel.mate_or_stalemate_games()? {
                    games.retain_words(|word, _| words[word]);
                }
            }
            PruningPredicate::HomePawns(home) => {
                let mut words = games.words().to_vec();
                morsel.retain_with_home_pawns(*home, &mut words)?;
                *games = Bits::from_words(words, games.len());
            }
            PruningPredicate::Reached(position, otherwise) => match tester.reaching(*position, morsel)? {
                Some(reaching) => *games &= &reaching,
                None => otherwise.retain(tester, morsel, games)?,
            },
            PruningPredicate::Had(material, otherwise) => match tester.having(material, morsel)? {
                Some(having) => *games &= &having,
                None => otherwise.retain(tester, morsel, games)?,
            },
            PruningPredicate::Stored { bits, otherwise } => {
                match morsel.stored_answers(&bits.attachment, bits.key)? {
                    Some(words) => games.retain_words(|word, _| words[word]),
                    None => PruningPredicate::Constant(*otherwise).retain(tester, morsel, games)?,
                }
            }
            PruningPredicate::Not(inner) => games.remove(&inner.passing(tester, morsel, games)?),
            PruningPredicate::All(parts) => {
                parts.iter().try_for_each(|part| part.retain(tester, morsel, games))?
            }
            PruningPredicate::Any(parts) => {
                let mut failing = games.clone();
                for part in parts {
                    failing.remove(&part.passing(tester, morsel, &failing)?);
                }
                games.remove(&failing);
            }
        }
        Ok(())
    }

    /// Returns false only if the manifest shows that no game of the segment passes.
    pub fn may_pass(&self, segment: &SegmentEntry) -> bool {
        let has_dates_in = |wanted: RangeInclusive<i64>| match &segment.facts {
            Some(facts) => facts.dates.is_some_and(|[first, last]| {
                i64::from(first) <= *wanted.end() && *wanted.start() <= i64::from(last)
            }),
            None => true,
        };
        match self {
            PruningPredicate::Constant(value) => *value,
            PruningPredicate::All(parts) => parts.iter().all(|part| part.may_pass(segment)),
            PruningPredicate::Any(parts) => parts.iter().any(|part| part.may_pass(segment)),
            PruningPredicate::Header(HeaderTest::Within(HeaderField::Date, dates)) => {
                has_dates_in(dates.clone())
            }
            PruningPredicate::Header(HeaderTest::Years(years)) => has_dates_in(Date::packed_years(years)),
            PruningPredicate::Header(HeaderTest::Days { first, last }) => {
                has_dates_in(Date::packed_days(*first, *last))
            }
            _ => true,
        }
    }

    pub fn passing(&self, tester: &HeaderTester, morsel: &Morsel, games: &Bits) -> Result<Bits> {
        let mut passing = games.clone();
        self.retain(tester, morsel, &mut passing)?;
        Ok(passing)
    }

    fn fmt_nested(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if matches!(self, PruningPredicate::All(_) | PruningPredicate::Any(_)) {
            write!(f, "({self})")
        } else {
            write!(f, "{self}")
        }
    }
}

/// Clears the games that lie in none of these ranges.
fn retain_runs(games: &mut Bits, runs: Vec<Range<usize>>) {
    let mut within = Bits::zeros(games.len());
    runs.into_iter().for_each(|run| within.fill(run));
    *games &= &within;
}

impl fmt::Display for PruningPredicate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (parts, joint) = match self {
            PruningPredicate::Constant(value) => return write!(f, "{value}"),
            PruningPredicate::Header(test) => return write!(f, "{test}"),
            PruningPredicate::Feature(feature) => return write!(f, "{feature}"),
            PruningPredicate::Has(sidecar) => return write!(f, "has {}", sidecar.name()),
            PruningPredicate::HasColumn(name) => return write!(f, "has the column {name}"),
            PruningPredicate::HomePawns(home) => {
                return write!(f, "the first {} pawns to leave home", home.vacated().count());
            }
            PruningPredicate::Stored { bits, .. } => return write!(f, "the index {:?}", bits.index),
            PruningPredicate::EndsStuck => return f.write_str("ends without a move"),
            PruningPredicate::Reached(_, otherwise) => {
                return write!(f, "(the position index, or else {otherwise})");
            }
            PruningPredicate::Had(_, otherwise) => {
                return write!(f, "(the material index, or else {otherwise})");
            }
            PruningPredicate::Not(inner) => {
                f.write_str("not ")?;
                return inner.fmt_nested(f);
            }
            PruningPredicate::All(parts) => (parts, " and "),
            PruningPredicate::Any(parts) => (parts, " or "),
        };
        // Several bits of one index on conditions are shown as one.
        let mut parts: Vec<&PruningPredicate> = parts.iter().collect();
        parts.dedup_by(|a, b| matches!(a, PruningPredicate::Stored { .. }) && a.to_string() == b.to_string());
        for (index, part) in parts.iter().enumerate() {
            if index > 0 {
                f.write_str(joint)?;
            }
            part.fmt_nested(f)?;
        }
        Ok(())
    }
}
