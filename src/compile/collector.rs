//! The one stage of a compilation that sees the games in order: it counts, numbers and groups them.

use std::collections::VecDeque;
use std::sync::Arc;

use super::dedupe::{Print, Seen};
use super::{CompileOptions, Duplicate, Report};
use crate::chess::GameId;
use crate::corpus::{Group, MORSEL_GAMES, Reject};
use crate::pgn::{Entry, Refusal};
use crate::{Error, Result};

/// A group is closed early at this size, so that huge games need no more memory than usual ones.
const GROUP_BYTES: usize = 32 << 20;

pub enum ParsedEvent {
    Entries(Arc<str>, Vec<Entry>),
    End { name: Arc<str>, blank: bool },
    PassedOver(String),
}

pub struct Collector {
    strict: bool,
    list_duplicates: bool,
    seen: Option<Seen>,
    open: Group,
    /// About how much memory its games take.
    open_bytes: usize,
    full: VecDeque<Group>,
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
            open: Group::starting_at(first),
            open_bytes: 0,
            full: VecDeque::new(),
            report: Report::default(),
            file_is_pgn: false,
        }
    }

    pub fn has_full_group(&self) -> bool {
        !self.full.is_empty()
    }

    /// The first full group, or else the games so far.
    pub fn next_group(&mut self) -> Option<Group> {
        if self.full.is_empty() && !self.open.is_empty() {
            self.close_group();
        }
        self.full.pop_front()
    }

    fn close_group(&mut self) {
        let next = Group::starting_at(GameId(self.open.first.0 + self.open.games.len() as u64));
        self.full.push_back(std::mem::replace(&mut self.open, next));
        self.open_bytes = 0;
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
                    self.seen.as_mut().and_then(|seen| seen.find_or_add(&Print::of(&game)))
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
                self.open_bytes += game.tags.bytes()
                    + 32 * game.tags.iter().len()
                    + 2 * game.words.len()
                    + 4 * (game.clocks.len() + game.evals.len());
                self.open.games.push(game);
            }
            Entry::Refused(Refusal { line, defect, .. }) if self.strict => {
                return Err(Error::input(format!("{file}:{line}"), defect));
            }
            Entry::Refused(Refusal { line, defect, pgn, is_game }) => {
                self.file_is_pgn |= is_game;
                self.report.refuse(|| format!("{file}:{line}: {defect}"));
                self.open_bytes += pgn.len() + 256;
                self.open.rejects.push(Reject { file: file.clone(), line, reason: defect.to_string(), pgn });
            }
        }
        if self.open.games.len() >= MORSEL_GAMES || self.open_bytes >= GROUP_BYTES {
            self.close_group();
        }
        Ok(())
    }
}
