//! The one stage of a compilation that sees the games in order: it counts, numbers and groups them.

use std::sync::Arc;

use super::dedupe::{Print, Seen};
use super::{CompileOptions, Duplicate, Report};
use crate::chess::GameId;
use crate::corpus::{Grouper, Reject};
use crate::pgn::{Entry, Refusal};
use crate::{Error, Result};

pub enum ParsedEvent {
    Entries(Arc<str>, Vec<Entry>),
    End { name: Arc<str>, blank: bool },
    PassedOver(String),
}

pub struct Collector {
    strict: bool,
    list_duplicates: bool,
    seen: Option<Seen>,
    next_game: GameId,
    pub groups: Grouper,
    pub report: Report,
    /// The current file has had a game that chance bytes would not make.
    file_is_pgn: bool,
}

impl Collector {
    pub fn new(first: GameId, options: &CompileOptions, seen: Option<Seen>) -> Collector {
        Collector {
            strict: options.strict,
            list_duplicates: options.list_duplicates,
            seen,
            next_game: first,
            groups: Grouper::default(),
            report: Report::default(),
            file_is_pgn: false,
        }
    }

    pub fn take(&mut self, parsed: ParsedEvent) -> Result<()> {
        match parsed {
            ParsedEvent::Entries(file, entries) => {
                return entries.into_iter().try_for_each(|entry| self.entry(&file, entry));
            }
            ParsedEvent::End { name, blank: true } => self.report.warn(|| format!("{name} is empty")),
            ParsedEvent::End { name, blank: false } => {
                if !self.file_is_pgn {
                    return Err(Error::input(name, "this is not PGN: it holds no game"));
                }
                self.file_is_pgn = false;
            }
            ParsedEvent::PassedOver(name) => self.passed_over(&name),
        }
        Ok(())
    }

    pub fn passed_over(&mut self, name: &str) {
        self.report.warn(|| format!("{name} is passed over, as its name does not end in .pgn"));
    }

    fn entry(&mut self, file: &Arc<str>, entry: Entry) -> Result<()> {
        match entry {
            Entry::Accepted { game, line, warnings } => {
                self.file_is_pgn |= !game.words.is_empty()
                    || ["Event", "Site", "Date", "White", "Black", "Result", "FEN"]
                        .iter()
                        .any(|name| game.tags.get(name).is_some());
                if let Some(original) =
                    self.seen.as_mut().and_then(|seen| seen.find_or_add(self.next_game, &Print::of(&game)))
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
                self.report.games += 1;
                self.report.half_moves += game.words.len() as u64;
                self.groups.add_game(self.next_game, game);
                self.next_game.0 += 1;
            }
            Entry::Refused(Refusal { line, defect, .. }) if self.strict => {
                return Err(Error::input(format!("{file}:{line}"), defect));
            }
            Entry::Refused(Refusal { line, defect, pgn, is_game }) => {
                self.file_is_pgn |= is_game;
                self.report.refuse(|| format!("{file}:{line}: {defect}"));
                self.groups.add_reject(Reject { file: file.clone(), line, reason: defect.to_string(), pgn });
            }
        }
        Ok(())
    }
}
