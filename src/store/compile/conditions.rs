//! This module computes the indexes on conditions, and keeps them in step with the games of a corpus.
//!
//! Each writer calls [`update`] just before it commits. So after any commit, every segment has the bits of every index
//! that the manifest lists, and of no other. The bits come from plans that use no stored bits themselves.

use std::sync::atomic::{AtomicU64, Ordering};

use plyscan_engine::chess::Keyword;
use plyscan_engine::error::Invalid;
use plyscan_engine::kernel;
use plyscan_engine::language::{Expr, HeaderTest, Library, PlayerTest, Quantity, Query, Subtree};
use rayon::prelude::*;

use crate::Result;
use crate::corpus::{ConditionIndex, ConditionKey, Corpus, Transaction};
use crate::scan::{Plan, Scan, ScanOptions, key_of, stored_conditions};

/// A callback that gets the number of games that have been indexed so far, and the number of all that will be.
pub type IndexProgress<'a> = &'a (dyn Fn(u64, u64) + Sync);

#[derive(Debug, thiserror::Error)]
enum IndexError {
    #[error("this condition does not depend on the moves, so it needs no index")]
    OnlyHeaders,
    #[error(
        "the answer of {0} can change while a game stays the same, so it cannot be stored inside a condition on moves; \
         index the condition without it"
    )]
    NotOfTheGame(&'static str),
}

impl Invalid for IndexError {}

/// An index with the condition of each of its keys.
pub struct DefinedIndex {
    pub index: ConditionIndex,
    conditions: Vec<Expr>,
}

impl DefinedIndex {
    pub fn of_themes() -> Result<DefinedIndex> {
        let themes = Library::all_themes().map(|theme| Ok(Query::from_theme(theme, "any")?.into_ply_expr()));
        let themes: Vec<Expr> = themes.collect::<Result<_>>()?;
        DefinedIndex::new(ConditionIndex::THEMES, None, Expr::Or(themes))
    }

    pub fn of_query(query: &Query) -> Result<DefinedIndex> {
        let (expr, mut name) =
            (query.to_game_expr(), query.text().split_whitespace().collect::<Vec<_>>().join(" "));
        // A user's definition may have the name of the index of all themes.
        if name == ConditionIndex::THEMES {
            name = format!("({name})");
        }
        let expanded = expr.to_string();
        let defined = DefinedIndex::new(&name, Some(expanded.clone()), expr)?;
        // Later writers read this text, so it must be within the limits of a query.
        Query::parse(&expanded)?;
        Ok(defined)
    }

    /// Defines a listed index again, as the present release understands it.
    fn of_listed(listed: &ConditionIndex) -> Result<DefinedIndex> {
        match &listed.query {
            Some(text) => {
                DefinedIndex::new(&listed.name, Some(text.clone()), Query::parse(text)?.to_game_expr())
            }
            None => DefinedIndex::of_themes(),
        }
    }

    fn new(name: &str, query: Option<String>, expr: Expr) -> Result<DefinedIndex> {
        let (mut keys, mut conditions) = (Vec::new(), Vec::new());
        for condition in stored_conditions(expr) {
            check_is_of_the_game(&condition)?;
            let key = key_of(&condition);
            if !keys.contains(&key) {
                keys.push(key);
                conditions.push(condition);
            }
        }
        if keys.is_empty() {
            return Err(IndexError::OnlyHeaders.into());
        }
        let index = ConditionIndex { name: name.to_owned(), query, kernels: kernel::VERSION, keys };
        Ok(DefinedIndex { index, conditions })
    }

    /// Returns each key with its bits for the games of one segment. `count` is told of each morsel's games when they are
    /// done.
    fn answers(
        &self,
        corpus: &Corpus,
        segment_index: usize,
        count: &(dyn Fn(u64) + Sync),
    ) -> Result<Vec<(ConditionKey, Vec<u64>)>> {
        let scan = |condition: &Expr| {
            Scan::with_plan(corpus, Plan::new(condition.clone().ever(), ScanOptions::default()))
        };
        let scans: Vec<Scan> = self.conditions.iter().map(scan).collect();
        let of_morsel = |morsel| {
            let answers: Result<Vec<_>> = scans.iter().map(|scan| Ok(scan.select(morsel)?.games)).collect();
            count(corpus.morsel(morsel)?.len() as u64);
            answers
        };
        let morsels: Vec<_> = corpus.morsels_of(segment_index).collect();
        let by_morsel: Vec<_> =
            morsels.into_par_iter().with_max_len(1).map(of_morsel).collect::<Result<_>>()?;
        let words = |condition: usize| {
            by_morsel.iter().flat_map(|answers| answers[condition].words()).copied().collect()
        };
        Ok(self.index.keys.iter().enumerate().map(|(condition, &key)| (key, words(condition))).collect())
    }
}

/// Fails for a condition whose answer depends on more than its game. Who `player` finds depends on the other games of the
/// corpus, the name of an opening on the release, and a probe on the tables at hand.
fn check_is_of_the_game(condition: &Expr) -> Result<(), IndexError> {
    let mut refused = None;
    Subtree::Condition(condition).visit(&mut |tree| match tree {
        Subtree::Condition(Expr::Header(HeaderTest::Player(_, PlayerTest::Person(_)))) => {
            refused = Some("player")
        }
        Subtree::Condition(Expr::Header(HeaderTest::Opening(_))) => refused = Some("opening_name"),
        Subtree::Quantity(Quantity::Probe(metric, _)) => refused = Some(metric.name()),
        _ => {}
    });
    refused.map_or(Ok(()), |predicate| Err(IndexError::NotOfTheGame(predicate)))
}

/// Returns the indexes whose condition has a part that passes `test`. The built-in themes read nothing but the moves and the
/// headers, so their index is never among them.
pub fn indexes_reading(
    indexes: &[ConditionIndex],
    test: &dyn Fn(Subtree<'_>) -> bool,
) -> Result<Vec<ConditionIndex>> {
    let mut reading = Vec::new();
    for index in indexes {
        if let Some(text) = &index.query
            && Subtree::Condition(&Query::parse(text)?.into_ply_expr()).has(&|tree| test(tree))
        {
            reading.push(index.clone());
        }
    }
    Ok(reading)
}

/// Attaches the bits that a segment of the transaction lacks, and retires those that no listed index needs.
pub fn update(transaction: &mut Transaction, progress: IndexProgress<'_>) -> Result<()> {
    let defined: Vec<DefinedIndex> =
        transaction.indexes().iter().map(DefinedIndex::of_listed).collect::<Result<_>>()?;
    transaction.set_indexes(defined.iter().map(|defined| defined.index.clone()).collect());
    let attachments: Vec<String> = defined.iter().map(|defined| defined.index.attachment()).collect();

    let corpus = transaction.list_segments_again();
    let lacking = |name: &String| {
        let entries = corpus.entries().iter().filter(|entry| !entry.attachments.contains_key(name));
        entries.map(|entry| u64::from(entry.games)).sum::<u64>()
    };
    let (done, all) = (AtomicU64::new(0), attachments.iter().map(lacking).sum());
    let count = |games: u64| progress(done.fetch_add(games, Ordering::Relaxed) + games, all);
    for (segment_index, entry) in corpus.entries().iter().enumerate() {
        let mut entry = entry.clone();
        entry.attachments.retain(|name, _| !ConditionIndex::owns(name) || attachments.contains(name));
        for (defined, name) in defined.iter().zip(&attachments) {
            if entry.games == 0 || entry.attachments.contains_key(name) {
                continue;
            }
            let answers = defined.answers(&corpus, segment_index, &count)?;
            transaction.attach(&mut entry, name, |file| {
                answers.iter().try_for_each(|(key, words)| {
                    file.put_part(&key.part_name(), bytemuck::cast_slice(words), false)
                })
            })?;
        }
        transaction.keep(entry);
    }
    Ok(())
}

/// Computes the bits of each index again, and fails if the stored ones differ.
pub fn verify(corpus: &Corpus) -> Result<()> {
    for listed in &corpus.manifest().indexes {
        let (defined, attachment) = (DefinedIndex::of_listed(listed)?, listed.attachment());
        // The keys of another release stand for conditions that this one does not know.
        if defined.index != *listed {
            continue;
        }
        for segment_index in 0..corpus.entries().len() {
            let segment = corpus.segment(segment_index)?;
            for (key, words) in defined.answers(corpus, segment_index, &|_| {})? {
                if let Some(part) = segment.attached_part(&attachment, &key.part_name())
                    && part.all::<u64>()? != words
                {
                    return Err(part.damaged(format!("the index {:?} does not fit the games", listed.name)));
                }
            }
        }
    }
    Ok(())
}
