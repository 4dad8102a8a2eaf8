//! This module decides which parts of a condition an index stores, and recognises those parts in a query.
//!
//! An index keeps a bit for each game and each *stored condition*, which says whether that holds at some ply. A condition
//! is split at its `or`, so the index of `fork` also answers `fork(white)`. The key of a conjunction is the sum of the
//! hashes of its operands. So a query such as `fork(white) and phase(endgame)` finds the key among its own operands, and
//! replays only the games that have the bit.

use std::sync::Arc;

use foldhash::HashMap;
use plyscan_engine::kernel;
use plyscan_engine::language::{Expr, Level};
use twox_hash::XxHash3_64;

use crate::corpus::{ConditionIndex, ConditionKey};

/// A conjunction of more operands than this is recognised only as a whole.
const LONGEST_RUN: usize = 32;

/// Returns the conditions whose bits, together with tests of headers, answer `expr` for a game.
pub fn stored_conditions(expr: Expr) -> Vec<Expr> {
    if !expr.needs_replay() {
        return Vec::new();
    }
    match expr {
        Expr::Or(parts) => parts.into_iter().flat_map(stored_conditions).collect(),
        Expr::Ever(inner) => stored_conditions(*inner),
        Expr::Not(inner) if inner.level() == Level::Game => stored_conditions(*inner),
        Expr::And(parts) if parts.iter().any(|part| part.level() == Level::Game) => {
            let (of_game, of_plies) = Expr::And(parts).split_by_level();
            of_game.into_conjuncts().into_iter().chain([of_plies]).flat_map(stored_conditions).collect()
        }
        _ => vec![expr],
    }
}

/// Returns the key under which the bits of one of the [`stored_conditions`] are kept.
pub fn key_of(condition: &Expr) -> ConditionKey {
    match condition {
        Expr::And(parts) => ConditionKey(parts.iter().map(hash).fold(0, u64::wrapping_add)),
        _ => ConditionKey(hash(condition)),
    }
}

/// Hashes the text of an expression, which unlike its form in memory stays the same from one release to the next.
fn hash(expr: &Expr) -> u64 {
    XxHash3_64::oneshot(expr.to_string().as_bytes())
}

/// The place at which a corpus keeps the bits of a condition.
#[derive(Clone, Debug, PartialEq)]
pub struct StoredBits {
    pub key: ConditionKey,
    pub attachment: Arc<str>,
    /// The name of the index, for explaining a plan.
    pub index: Arc<str>,
}

/// The stored conditions of all indexes of a corpus.
#[derive(Default)]
pub struct StoredConditions(HashMap<ConditionKey, StoredBits>);

impl StoredConditions {
    pub fn new(indexes: &[ConditionIndex]) -> StoredConditions {
        let mut stored = HashMap::default();
        for index in indexes.iter().filter(|index| index.kernels == kernel::VERSION) {
            let (attachment, name): (Arc<str>, Arc<str>) =
                (index.attachment().into(), index.name.as_str().into());
            for &key in &index.keys {
                stored.insert(key, StoredBits { key, attachment: attachment.clone(), index: name.clone() });
            }
        }
        StoredConditions(stored)
    }

    /// Returns the bits that say exactly whether `expr` holds at some ply of a game.
    pub fn answering(&self, expr: &Expr) -> Option<StoredBits> {
        if self.0.is_empty() { None } else { self.0.get(&key_of(expr)).cloned() }
    }

    /// Returns bits that are set in each game in which `expr` holds at some ply. Those are its own, or else the bits of
    /// runs of its conjuncts.
    pub fn implied_by(&self, expr: &Expr) -> Vec<StoredBits> {
        let mut found = Vec::from_iter(self.answering(expr));
        if let Expr::And(parts) = expr
            && found.is_empty()
            && !self.0.is_empty()
        {
            let hashes: Vec<u64> =
                parts.iter().filter(|part| part.level() == Level::Position).map(hash).collect();
            for (first, &start) in hashes.iter().enumerate() {
                let mut sum = start;
                for &next in hashes[first + 1..].iter().take(LONGEST_RUN - 1) {
                    sum = sum.wrapping_add(next);
                    found.extend(self.0.get(&ConditionKey(sum)).cloned());
                }
            }
        }
        found
    }
}
