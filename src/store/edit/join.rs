//! This module plans the changes that fill a corpus with games from other corpora: joins and subsets.
//!
//! They do not need the original PGN. The games get the next free ids of the target, as if they had been compiled into
//! it. A join copies a segment without decoding it if its ids have no gaps and none of its games is skipped or renamed.

#![warn(missing_docs)]

use std::path::{Path, PathBuf};
use std::sync::Arc;

use plyscan_engine::chess::{GameId, Renames};
use plyscan_engine::error::Invalid;
use plyscan_engine::language::Query;

use super::attach::adopt_columns;
use super::change::{Change, SegmentPlan};
use super::renames::find_renamed;
use super::rewrite::{Alteration, Numbering, Originals, SegmentRewrite};
use crate::Result;
use crate::compile::Deduplicator;
use crate::corpus::{CopyChanges, Corpus, Manifest, Mode, Transaction, WhenLocked, would_be_member};
use crate::scan::Scan;

#[derive(Debug, thiserror::Error)]
#[error("{} is the corpus that the games come from; write to another folder, or use remove", .0.display())]
struct OntoItself(PathBuf);

impl Invalid for OntoItself {}

#[derive(Debug, thiserror::Error)]
#[error("{} would be one of the corpora that the games come from, so they would count twice; write to another folder", .0.display())]
struct AmongMembers(PathBuf);

impl Invalid for AmongMembers {}

fn refuse_among_members(source: &Corpus, output: &Path) -> Result<()> {
    if source.union_size().is_some() && would_be_member(source.path(), output) {
        return Err(AmongMembers(output.to_owned()).into());
    }
    Ok(())
}

/// Copies the games of `corpora`, in order, into the corpus `output`, where they get consecutive new ids. The result is
/// lean if any of the corpora is. It remembers the renames of them all, and the games of each corpus get the renames of
/// the corpora before it.
pub fn join(corpora: &[Corpus], output: impl AsRef<Path>, mode: Mode) -> Result<Corpus> {
    plan_join(begin_join(corpora, output.as_ref(), mode)?, corpora, None)?.commit()?;
    Corpus::open(output)
}

impl Change {
    /// Plans a [`join`] that skips each game which `output` already has by then. The game that stays gains any
    /// information that only its duplicate has.
    pub fn join_without_duplicates(
        corpora: &[Corpus],
        output: impl AsRef<Path>,
        mode: Mode,
    ) -> Result<Change> {
        let transaction = begin_join(corpora, output.as_ref(), mode)?;
        let deduplicator = Deduplicator::with_present_games(&transaction)?;
        plan_join(transaction, corpora, Some(deduplicator))
    }

    /// Plans to copy the games that match `query` into the corpus `output`. A new corpus is lean if `corpus` is.
    pub fn subset(corpus: &Corpus, query: &Query, output: impl AsRef<Path>, mode: Mode) -> Result<Change> {
        let output = output.as_ref();
        refuse_among_members(corpus, output)?;
        if same_file::is_same_file(corpus.path(), output).unwrap_or(false) {
            return Err(OntoItself(output.to_owned()).into());
        }
        let is_new = mode != Mode::Append || !Manifest::exists_in(output);
        let mut transaction =
            Transaction::begin(output, mode, is_new && corpus.manifest().lean, WhenLocked::Refuse)?;
        let scan = Scan::new(corpus, query.to_game_expr());
        let games = scan.count()?.matched;
        adopt_columns(&mut transaction, corpus.user_columns())?;
        let renames = adopt_renames(&mut transaction, corpus);
        let alteration = Arc::new(Alteration::Rename { renames, skipped: Vec::new() });
        let step = rewrite_with_new_ids(corpus, Originals::Matches(scan), &alteration);
        Ok(Change { warnings: corpus.name_warnings(query)?, ..Change::new(transaction, vec![step], games) })
    }
}

/// Makes the target remember the renames of `source` too. Returns the renames that the source's games still need.
fn adopt_renames(transaction: &mut Transaction, source: &Corpus) -> Renames {
    let needed = transaction.renames().without(&source.manifest().renames);
    let mut remembered = source.manifest().renames.followed_by(&needed);
    transaction.renames().pairs().for_each(|(old, new)| remembered.set(old, new));
    remembered.add_fide_ids_of(transaction.renames());
    transaction.set_renames(remembered);
    needed
}

fn begin_join(corpora: &[Corpus], output: &Path, mode: Mode) -> Result<Transaction> {
    corpora.iter().try_for_each(|corpus| refuse_among_members(corpus, output))?;
    let lean = corpora.iter().any(|corpus| corpus.manifest().lean);
    Transaction::begin(output, mode, lean, WhenLocked::Refuse)
}

fn plan_join(
    mut transaction: Transaction,
    corpora: &[Corpus],
    mut deduplicator: Option<Deduplicator>,
) -> Result<Change> {
    let (mut steps, mut games) = (Vec::new(), 0);
    // A segment is copied with the ids that its files have, which are not those of a union.
    for corpus in &corpora.iter().flat_map(Corpus::each_member).collect::<Result<Vec<_>>>()? {
        adopt_columns(&mut transaction, corpus.user_columns())?;
        let renames = adopt_renames(&mut transaction, corpus);
        let renamed = find_renamed(corpus, &renames)?.games;
        let skipped = match &mut deduplicator {
            Some(deduplicator) => {
                duplicates_in(corpus, &renames, deduplicator, GameId(transaction.next_game().0 + games))?
            }
            None => Vec::new(),
        };
        games += corpus.games() - skipped.len() as u64;
        let alteration = Arc::new(Alteration::Rename { renames, skipped: skipped.clone() });
        for (segment_index, entry) in corpus.entries().iter().enumerate() {
            let is_altered = entry.holds_any_of(&skipped) || entry.holds_any_of(&renamed);
            steps.push(if entry.can_be_copied() && !entry.has_gaps() && !is_altered {
                SegmentPlan::Copy {
                    corpus: corpus.clone(),
                    segment_index,
                    changes: CopyChanges { renumber: true, keep_rejects: true },
                }
            } else {
                let originals = Originals::Segments(segment_index..segment_index + 1);
                rewrite_with_new_ids(corpus, originals, &alteration)
            });
        }
    }
    Ok(Change { deduplicator, ..Change::new(transaction, steps, games) })
}

/// Returns the ids that the duplicates have in `corpus`. Its other games will get the ids from `next_id` on.
fn duplicates_in(
    corpus: &Corpus,
    renames: &Renames,
    deduplicator: &mut Deduplicator,
    mut next_id: GameId,
) -> Result<Vec<GameId>> {
    let mut copies = Vec::new();
    for game in corpus.all_games() {
        let (id, mut game) = game?;
        renames.apply(&mut game);
        match deduplicator.find_or_add(next_id, &game)? {
            Some(_) => copies.push(id),
            None => next_id.0 += 1,
        }
    }
    Ok(copies)
}

/// Plans to rewrite these games with the next free ids of the target.
fn rewrite_with_new_ids(corpus: &Corpus, games: Originals, alteration: &Arc<Alteration>) -> SegmentPlan {
    let (corpus, alteration) = (corpus.clone(), alteration.clone());
    SegmentPlan::Write(SegmentRewrite { corpus, games, alteration, numbering: Numbering::NewIds })
}
