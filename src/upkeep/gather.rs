//! Fills a corpus from others, without their PGN. Its ids count on, as if the games were compiled.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::change::{Change, SegmentPlan};
use super::rewrite::{Alteration, Numbering, Originals, Transcription};
use crate::Result;
use crate::chess::GameId;
use crate::compile::{Print, Seen};
use crate::corpus::{CopyChanges, Corpus, FORMAT_VERSION, Manifest, Mode, Transaction, WhenLocked};
use crate::error::Invalid;
use crate::language::Query;
use crate::scan::Scan;

#[derive(Debug, thiserror::Error)]
#[error("{} is the corpus that the games come from; write to another folder, or use remove", .0.display())]
struct OntoItself(PathBuf);

impl Invalid for OntoItself {}

/// Copies the games of `corpora`, in order, into the corpus `output`. Ids count on from one to the next.
/// The result is lean if any of them is.
pub fn join(corpora: &[Corpus], output: impl AsRef<Path>, mode: Mode) -> Result<Corpus> {
    joined(begin_join(corpora, output.as_ref(), mode)?, corpora, |_| Ok(Vec::new()))?.commit()?;
    Corpus::open(output)
}

impl Change {
    /// A [`join`] that skips each game which `output` has by then.
    pub fn join_without_duplicates(
        corpora: &[Corpus],
        output: impl AsRef<Path>,
        mode: Mode,
    ) -> Result<Change> {
        let transaction = begin_join(corpora, output.as_ref(), mode)?;
        let mut seen = Seen::in_target(&transaction)?;
        joined(transaction, corpora, |corpus| {
            let mut skipped = Vec::new();
            for game in corpus.all_games() {
                let (id, game) = game?;
                if seen.find_or_add(id, &Print::of(&game)).is_some() {
                    skipped.push(id);
                }
            }
            Ok(skipped)
        })
    }

    /// Copies the games that match into the corpus `output`. A new one is lean if `corpus` is.
    pub fn subset(corpus: &Corpus, query: &Query, output: impl AsRef<Path>, mode: Mode) -> Result<Change> {
        let output = output.as_ref();
        if same_file::is_same_file(corpus.path(), output).unwrap_or(false) {
            return Err(OntoItself(output.to_owned()).into());
        }
        let is_new = mode != Mode::Append || !Manifest::exists_in(output);
        let transaction =
            Transaction::begin(output, mode, is_new && corpus.manifest().lean, WhenLocked::Refuse)?;
        let scan = Scan::of_games(corpus, query.of_games());
        let games = scan.count()?.matched;
        Ok(Change::new(
            transaction,
            vec![counting_on(Originals::Matches(scan), &Arc::new(Alteration::None))],
            games,
        ))
    }
}

fn begin_join(corpora: &[Corpus], output: &Path, mode: Mode) -> Result<Transaction> {
    let lean = corpora.iter().any(|corpus| corpus.manifest().lean);
    Transaction::begin(output, mode, lean, WhenLocked::Refuse)
}

/// `skipped` gives the ids, rising, that are left out of each corpus in turn.
fn joined(
    transaction: Transaction,
    corpora: &[Corpus],
    mut skipped: impl FnMut(&Corpus) -> Result<Vec<GameId>>,
) -> Result<Change> {
    let (mut steps, mut games) = (Vec::new(), 0);
    for corpus in corpora {
        let skipped = skipped(corpus)?;
        games += corpus.games() - skipped.len() as u64;
        let alteration = Arc::new(Alteration::Remove(skipped.clone()));
        for (place, entry) in corpus.entries().iter().enumerate() {
            let fits_as_it_is = entry.version == FORMAT_VERSION
                && entry.games > 0
                && !entry.has_gaps()
                && !entry.holds_any_of(&skipped);
            steps.push(if fits_as_it_is {
                SegmentPlan::Copy {
                    corpus: corpus.clone(),
                    place,
                    changes: CopyChanges { renumber: true, keep_rejects: true },
                }
            } else {
                counting_on(Originals::Segments(corpus.clone(), place..place + 1), &alteration)
            });
        }
    }
    Ok(Change::new(transaction, steps, games))
}

fn counting_on(games: Originals, alteration: &Arc<Alteration>) -> SegmentPlan {
    SegmentPlan::Write(Transcription { games, alteration: alteration.clone(), numbering: Numbering::CountOn })
}
