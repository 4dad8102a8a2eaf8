//! This module counts, numbers and groups the parsed games, after it has applied renames and dropped duplicates.
//!
//! This is the only stage of a compilation that sees the games in input order, so ids and messages do not depend on the
//! threads. A file's refusals are held back until it has shown a real game, so that a file of something else gives one
//! message instead of many rejects.

use std::sync::Arc;

use plyscan_engine::chess::{GameId, Renames};
use plyscan_engine::pgn::{Defect, Entry, Refusal};

use super::duplicates::Deduplicator;
use super::reading::{EncodingMismatch, ReadBatch};
use super::{CompileOptions, Duplicate, Report};
use crate::corpus::{Grouper, Reject, Transaction};
use crate::input::{FileEnd, InputEvent};
use crate::{Error, Result};

/// The number of bytes of refusals that are held back until it is known whether their file holds games.
const WAITING_BYTES: usize = 1 << 20;

pub struct Collector {
    strict: bool,
    list_duplicates: bool,
    deduplicator: Option<Deduplicator>,
    renames: Renames,
    next_game: GameId,
    pub groups: Grouper,
    pub report: Report,
    file: FileState,
    has_seen_game: bool,
    /// The error with which the compilation fails if no input has a game.
    no_games_error: Option<Error>,
}

/// The state of the input file that is being collected.
#[derive(Default)]
struct FileState {
    /// Whether the file has had a game that arbitrary bytes would not produce.
    has_game: bool,
    /// Whether the user has been warned about the file's encoding.
    has_encoding_warning: bool,
    /// The refusals that are held back. They become rejects once the file has had a game, or exceed the limit.
    waiting: Vec<Refusal>,
    waiting_bytes: usize,
}

impl Collector {
    pub fn new(transaction: &Transaction, options: &CompileOptions) -> Result<Collector> {
        let deduplicator = options.dedupe.then(|| Deduplicator::with_present_games(transaction));
        Ok(Collector {
            strict: options.strict,
            list_duplicates: options.list_duplicates,
            deduplicator: deduplicator.transpose()?,
            renames: transaction.renames().clone(),
            next_game: transaction.next_game(),
            groups: Grouper::default(),
            report: Report::default(),
            file: FileState::default(),
            has_seen_game: false,
            no_games_error: None,
        })
    }

    pub fn take(&mut self, event: InputEvent<ReadBatch>) -> Result<()> {
        match event {
            InputEvent::Records(file, ReadBatch { entries, encoding_mismatch, .. }) => {
                if let Some(encoding_mismatch) = encoding_mismatch {
                    self.warn_about_encoding(&file, &encoding_mismatch);
                }
                self.take_entries(&file, entries)?;
            }
            InputEvent::End(end) => self.end(end)?,
            InputEvent::PassedOver(name) => self.passed_over(&name),
            InputEvent::NoGames(error) => self.no_games(error),
            InputEvent::CutOff(name) => {
                self.release_waiting(&name)?;
                self.file = FileState::default();
                self.report
                    .warn_about_file(format!("{name} is cut off; the whole games before the cut are kept"));
                if self.report.games + self.report.duplicates == 0 {
                    self.has_seen_game = false;
                    self.no_games_error
                        .get_or_insert(Error::input(name, "it is cut off before its first whole game"));
                }
            }
        }
        Ok(())
    }

    pub fn take_entries(&mut self, file: &Arc<str>, entries: Vec<Entry>) -> Result<()> {
        entries.into_iter().try_for_each(|entry| self.entry(file, entry))
    }

    /// Merges the skipped duplicates into their originals, and returns the report. The transaction must have all the
    /// groups by now.
    pub fn finish(mut self, transaction: &mut Transaction) -> Result<Report> {
        if let Some(error) = self.no_games_error.filter(|_| !self.has_seen_game) {
            return Err(error);
        }
        if let Some(deduplicator) = self.deduplicator {
            self.report.completed = deduplicator.finish(transaction)?;
        }
        Ok(self.report)
    }

    pub fn passed_over(&mut self, name: &str) {
        self.report.warn(|| format!("{name} is passed over, as its name is not that of a file of games"));
    }

    fn no_games(&mut self, error: Error) {
        self.report.warn(|| format!("passed over {error}"));
        self.no_games_error.get_or_insert(error);
    }

    fn warn_about_encoding(&mut self, file: &str, &EncodingMismatch { line, encoding }: &EncodingMismatch) {
        if std::mem::replace(&mut self.file.has_encoding_warning, true) {
            return;
        }
        self.report.warn_about_file(match encoding {
            None => format!(
                "{file}:{line}: this is not UTF-8, and is read as Windows-1252; if it is another encoding, name it with --encoding"
            ),
            Some(encoding) => format!("{file}:{line}: some letters are lost, as their bytes are not {}", encoding.name()),
        });
    }

    fn end(
        &mut self,
        FileEnd { name, is_empty, without_games, is_optional, left_out }: FileEnd,
    ) -> Result<()> {
        self.report.deleted += left_out.deleted;
        self.report.texts += left_out.texts;
        let file = std::mem::take(&mut self.file);
        if is_empty {
            self.report.warn(|| {
                format!(
                    "{name} {}",
                    if left_out.deleted + left_out.texts == 0 { "is empty" } else { "has no game" }
                )
            });
        } else if !file.has_game {
            let error = match file.waiting.first() {
                Some(Refusal { line, defect, .. }) => {
                    Error::input(name, format!("{without_games} (line {line}: {defect})"))
                }
                None => Error::input(name, without_games),
            };
            if !is_optional {
                return Err(error);
            }
            self.no_games(error);
        }
        Ok(())
    }

    fn entry(&mut self, file: &Arc<str>, entry: Entry) -> Result<()> {
        if !self.file.has_game && entry.is_surely_game() {
            self.file.has_game = true;
            self.release_waiting(file)?;
        }
        self.has_seen_game |= self.file.has_game;
        match entry {
            Entry::Accepted { mut game, line, warnings, is_cut, broken_variations } => {
                let is_renamed = self.renames.apply(&mut game);
                if let Some(deduplicator) = &mut self.deduplicator
                    && let Some(original) = deduplicator.find_or_add(self.next_game, &game)?
                {
                    self.report.duplicates += 1;
                    if self.list_duplicates {
                        self.report.skipped.push(Duplicate { file: file.clone(), line, game_id: original.0 });
                    }
                    return Ok(());
                }
                for warning in warnings.iter() {
                    self.report.warn(|| format!("{file}:{line}: {warning}"));
                }
                for defect in &broken_variations {
                    self.report
                        .warn(|| format!("{file}:{line}: a variation is searched only up to its {defect}"));
                }
                self.report.games += 1;
                self.report.renamed += u64::from(is_renamed);
                self.report.cut += u64::from(is_cut);
                self.report.broken_variations += broken_variations.len() as u64;
                self.report.half_moves += game.words.len() as u64;
                self.groups.add_game(self.next_game, game);
                self.next_game.0 += 1;
            }
            Entry::Refused(Refusal { line, defect: defect @ Defect::UnknownScale(_), .. }) => {
                return Err(Error::input(format!("{file}:{line}"), defect));
            }
            Entry::Refused(refusal) if !self.file.has_game && self.file.waiting_bytes < WAITING_BYTES => {
                self.file.waiting_bytes += refusal.pgn.len() + size_of::<Refusal>();
                self.file.waiting.push(refusal);
            }
            Entry::Refused(refusal) => {
                self.release_waiting(file)?;
                self.refuse(file, refusal)?;
            }
        }
        Ok(())
    }

    fn release_waiting(&mut self, file: &Arc<str>) -> Result<()> {
        std::mem::take(&mut self.file.waiting).into_iter().try_for_each(|refusal| self.refuse(file, refusal))
    }

    fn refuse(&mut self, file: &Arc<str>, Refusal { line, defect, pgn, .. }: Refusal) -> Result<()> {
        if self.strict {
            return Err(Error::input(format!("{file}:{line}"), defect));
        }
        self.report.refuse(|| format!("{file}:{line}: {defect}"));
        self.groups.add_reject(Reject { file: file.clone(), line, reason: defect.to_string(), pgn });
        Ok(())
    }
}
