//! This module plans the changes within one corpus: upgrading, compacting, removing games, editing tags, renaming
//! players and clearing rejects.
//!
//! Every game that stays keeps its id. Segments are immutable, so a change rewrites the segments that it touches, and
//! keeps the others as they are.

#![warn(missing_docs)]

use std::collections::HashSet;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use plyscan_engine::chess::GameId;
use plyscan_engine::language::Query;
use plyscan_engine::pgn::TagChanges;

use super::change::{Change, SegmentPlan};
use super::renames::{absent_name_warnings, add_fide_ids, find_renamed, parse_renames};
use super::rewrite::{Alteration, Numbering, Originals, SegmentRewrite};
use crate::Result;
use crate::compile::Deduplicator;
use crate::corpus::{CopyChanges, Corpus, FORMAT_VERSION, SEGMENT_GAMES, SegmentEntry, Transaction};
use crate::scan::{Scan, Selection};

/// Compaction merges only segments with fewer games than this. Rewriting a fuller one would cost much and gain nothing.
const SMALL_SEGMENT: usize = SEGMENT_GAMES / 2;

impl Change {
    /// Rewrites the segments of earlier releases in the current format, and builds any missing indexes. Earlier
    /// releases cannot open the corpus afterwards.
    pub fn upgrade(corpus: impl AsRef<Path>) -> Result<Change> {
        let (transaction, corpus) = Transaction::amend(corpus.as_ref())?;
        let mut old = HashSet::new();
        for (segment_index, entry) in corpus.entries().iter().enumerate() {
            if entry.version < FORMAT_VERSION || !corpus.segment(segment_index)?.is_indexed() {
                old.insert(entry.number);
            }
        }
        let is_old = |entry: &SegmentEntry| old.contains(&entry.number);
        let games = games_in(corpus.entries().iter().filter(|entry| is_old(entry)));
        Ok(Change::new(transaction, rewrite_where(&corpus, Alteration::None, is_old), games))
    }

    /// Merges each run of small segments.
    pub fn compact(corpus: impl AsRef<Path>) -> Result<Change> {
        let (transaction, corpus) = Transaction::amend(corpus.as_ref())?;
        let is_small = |entry: &SegmentEntry| (entry.games as usize) < SMALL_SEGMENT;
        let (mut steps, mut games, mut segment_index) = (Vec::new(), 0, 0);
        for run in corpus.entries().chunk_by(|a, b| is_small(a) && is_small(b)) {
            if let [alone] = run {
                steps.push(SegmentPlan::Keep(alone.clone()));
            } else {
                let indices = segment_index..segment_index + run.len();
                steps.push(rewrite(&corpus, indices, &Arc::new(Alteration::None)));
                games += games_in(run);
            }
            segment_index += run.len();
        }
        Ok(Change::new(transaction, steps, games))
    }

    /// Removes the games that match. Their ids are never used again.
    pub fn remove(corpus: impl AsRef<Path>, query: &Query) -> Result<Change> {
        let (transaction, corpus) = Transaction::amend(corpus.as_ref())?;
        let ids = collect_ids(&corpus, query, |Selection { morsel, games, .. }| {
            Ok(games.iter().map(|index| morsel.id(index)).collect())
        })?;
        let warnings = corpus.name_warnings(query)?;
        Ok(Change { warnings, ..plan_for_games(transaction, &corpus, ids, Alteration::Remove) })
    }

    /// Keeps the first copy of each game under its id, and gives it all that the other copies know.
    /// Copies whose notes, clocks or evaluations differ both stay.
    pub fn remove_duplicates(corpus: impl AsRef<Path>) -> Result<Change> {
        let (transaction, corpus) = Transaction::amend(corpus.as_ref())?;
        let (mut deduplicator, mut copies) = (Deduplicator::new(&transaction), Vec::new());
        for game in corpus.all_games() {
            let (id, game) = game?;
            if deduplicator.find_or_add(id, &game)?.is_some() {
                copies.push(id);
            }
        }
        let change = plan_for_games(transaction, &corpus, copies, Alteration::Remove);
        Ok(Change { deduplicator: Some(deduplicator), ..change })
    }

    /// Gives these tags, as pairs of name and value, to the games that match. An empty value removes its tag.
    pub fn edit(
        corpus: impl AsRef<Path>,
        query: &Query,
        tags: &[(impl AsRef<str>, impl AsRef<str>)],
    ) -> Result<Change> {
        let changes = TagChanges::new(tags)?;
        let (transaction, corpus) = Transaction::amend(corpus.as_ref())?;
        let wanted = changes.clone();
        let ids = collect_ids(&corpus, query, move |Selection { morsel, games, .. }| {
            let mut changed = Vec::new();
            morsel.for_each_tags(&games.iter().collect::<Vec<_>>(), |index, tags| {
                if wanted.would_change(tags) {
                    changed.push(morsel.id(index));
                }
            })?;
            Ok(changed)
        })?;
        let warnings = corpus.name_warnings(query)?;
        Ok(Change {
            warnings,
            ..plan_for_games(transaction, &corpus, ids, |ids| Alteration::Retag(ids, changes))
        })
    }

    /// Gives players new names, from pairs of the old name, letter for letter, and the new. All pairs
    /// apply at once, so that two names can be exchanged.
    ///
    /// The corpus remembers the pairs, and applies them to the games that are added later. A pair
    /// with the same name twice makes it forget the pair of that old name.
    pub fn rename(corpus: impl AsRef<Path>, names: &[(impl AsRef<str>, impl AsRef<str>)]) -> Result<Change> {
        let (renames, forgotten) = parse_renames(names)?;
        let (mut transaction, corpus) = Transaction::amend(corpus.as_ref())?;
        let found = find_renamed(&corpus, &renames)?;
        let mut remembered = transaction.renames().followed_by(&renames);
        // A name that has been renamed away, and that no game has or will be given, gets its new pair.
        let given: HashSet<&str> = transaction.renames().pairs().map(|(_, new)| new).collect();
        for (old, new) in
            renames.pairs().filter(|(old, _)| !found.names.contains(*old) && !given.contains(old))
        {
            remembered.set(old, new);
        }
        forgotten.iter().for_each(|name| remembered.set(name, name));
        add_fide_ids(&mut remembered, &renames, &corpus)?;
        let changes_manifest = remembered != *transaction.renames();
        transaction.set_renames(remembered);
        let warnings = absent_name_warnings(&renames, &found);
        let change = plan_for_games(transaction, &corpus, found.games, |_| Alteration::Rename {
            renames,
            skipped: Vec::new(),
        });
        Ok(Change { warnings, changes_manifest, ..change })
    }

    /// Empties the table `rejects`. [`games`](Change::games) counts its rows.
    pub fn clear_rejects(corpus: impl AsRef<Path>) -> Result<Change> {
        let (transaction, corpus) = Transaction::amend(corpus.as_ref())?;
        let alteration = Arc::new(Alteration::ClearRejects);
        let step = |(segment_index, entry): (usize, &SegmentEntry)| {
            if entry.rejects == 0 {
                SegmentPlan::Keep(entry.clone())
            } else if entry.can_be_copied() {
                let changes = CopyChanges { renumber: false, keep_rejects: false };
                SegmentPlan::Copy { corpus: corpus.clone(), segment_index, changes }
            } else {
                rewrite(&corpus, segment_index..segment_index + 1, &alteration)
            }
        };
        let steps = corpus.entries().iter().enumerate().map(step).collect();
        Ok(Change::new(transaction, steps, corpus.rejects()))
    }
}

fn games_in<'a>(entries: impl IntoIterator<Item = &'a SegmentEntry>) -> u64 {
    entries.into_iter().map(|entry| u64::from(entry.games)).sum()
}

/// Runs the query, and concatenates in order the ids that `pick` returns for the matches of each morsel.
fn collect_ids(
    corpus: &Corpus,
    query: &Query,
    pick: impl Fn(Selection) -> Result<Vec<GameId>> + Send + Sync + 'static,
) -> Result<Vec<GameId>> {
    let mut ids = Vec::new();
    for picked in Scan::new(corpus, query.to_game_expr()).map(pick) {
        ids.extend(picked?);
    }
    Ok(ids)
}

/// Plans a change that rewrites the segments which hold these ascending ids.
fn plan_for_games(
    transaction: Transaction,
    corpus: &Corpus,
    ids: Vec<GameId>,
    alteration: impl FnOnce(Vec<GameId>) -> Alteration,
) -> Change {
    let steps = rewrite_where(corpus, alteration(ids.clone()), |entry| entry.holds_any_of(&ids));
    Change::new(transaction, steps, ids.len() as u64)
}

fn rewrite_where(
    corpus: &Corpus,
    alteration: Alteration,
    is_touched: impl Fn(&SegmentEntry) -> bool,
) -> Vec<SegmentPlan> {
    let alteration = Arc::new(alteration);
    let step = |(segment_index, entry): (usize, &SegmentEntry)| {
        if is_touched(entry) {
            rewrite(corpus, segment_index..segment_index + 1, &alteration)
        } else {
            SegmentPlan::Keep(entry.clone())
        }
    };
    corpus.entries().iter().enumerate().map(step).collect()
}

fn rewrite(corpus: &Corpus, segment_indices: Range<usize>, alteration: &Arc<Alteration>) -> SegmentPlan {
    SegmentPlan::Write(SegmentRewrite {
        corpus: corpus.clone(),
        games: Originals::Segments(segment_indices),
        alteration: alteration.clone(),
        numbering: Numbering::KeepIds,
    })
}
