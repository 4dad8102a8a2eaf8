//! Runs the stages of a compilation at once.
//!
//! One thread reads and splits. The pool works in waves: while it parses the chunks of this wave,
//! it encodes the groups of the last, and writes those of the one before. Between waves, games are
//! numbered and grouped in input order, so the corpus does not depend on threads or chunks.

use std::mem::take;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{Receiver, sync_channel};

use rayon::prelude::*;

use super::dedupe::Seen;
use super::input::{Inputs, Piece};
use super::openings::Openings;
use super::{CompileOptions, Observer, Report};
use crate::corpus::{EncodedGroup, Group, Reject, Transaction};
use crate::pgn::{self, Defect, Entry, Refusal};
use crate::{Error, Result};

const CHUNKS_PER_THREAD: usize = 16;
/// A wave ends early at this much text, which only huge games reach.
const WAVE_BYTES: usize = 128 << 20;

pub struct Settings<'a> {
    pub options: &'a CompileOptions,
    pub openings: Option<Openings>,
    pub seen: Option<Seen>,
    pub observer: &'a dyn Observer,
}

pub fn run(mut inputs: Inputs, transaction: &mut Transaction, settings: Settings<'_>) -> Result<Report> {
    let Settings { options, openings, seen, observer } = settings;
    let open = Group::starting_at(transaction.next_game());
    let mut collector = Collector {
        strict: options.strict,
        seen,
        open,
        closed: Vec::new(),
        report: Report::default(),
        file_is_pgn: false,
    };
    take(&mut inputs.passed_over).iter().for_each(|path| collector.passed_over(&path.to_string_lossy()));
    let (lean, read_bytes, total_bytes) =
        (transaction.is_lean(), inputs.read_bytes.clone(), inputs.total_bytes);
    let wave_size = rayon::current_num_threads() * CHUNKS_PER_THREAD;
    let pieces = spawn_reader(inputs, options.chunk_bytes, wave_size)?;

    let (mut encoded, mut finished): (Vec<EncodedGroup>, _) = (Vec::new(), false);
    while !(finished && encoded.is_empty() && collector.closed.is_empty()) {
        let wave = if finished { Vec::new() } else { next_wave(&pieces, wave_size, &mut finished)? };
        let (groups, to_write) = (take(&mut collector.closed), take(&mut encoded));
        let (written, (newly_encoded, parsed)) = rayon::join(
            || to_write.into_iter().try_for_each(|group| transaction.append(group)),
            || {
                rayon::join(
                    || groups.into_par_iter().map(|group| group.encode(lean)).collect::<Result<_>>(),
                    || {
                        wave.into_par_iter()
                            .with_max_len(1)
                            .map(|piece| parse(piece, openings.as_ref()))
                            .collect::<Vec<_>>()
                    },
                )
            },
        );
        written?;
        encoded = newly_encoded?;
        parsed.into_iter().try_for_each(|parsed| collector.take(parsed))?;
        if finished && !collector.open.is_empty() {
            collector.closed.push(collector.open.close());
        }
        observer.progress(&collector.report, read_bytes.load(Relaxed), total_bytes)?;
    }
    Ok(collector.report)
}

/// The last message is `Ok(None)` or an error. The thread is not joined: it may be waiting on a pipe.
fn spawn_reader(
    inputs: Inputs,
    chunk_bytes: usize,
    capacity: usize,
) -> Result<Receiver<Result<Option<Piece>>>> {
    let (sender, receiver) = sync_channel(capacity);
    let read = move || {
        let read =
            inputs.read(chunk_bytes, &mut |piece| sender.send(Ok(Some(piece))).map_err(|_| Error::Cancelled));
        let _ = sender.send(read.map(|()| None));
    };
    let spawned = std::thread::Builder::new().name("plyscan-reader".into()).spawn(read);
    spawned.map(|_| receiver).map_err(|error| Error::Invalid(format!("cannot start a thread: {error}")))
}

fn next_wave(
    pieces: &Receiver<Result<Option<Piece>>>,
    size: usize,
    finished: &mut bool,
) -> Result<Vec<Piece>> {
    let (mut wave, mut bytes) = (Vec::new(), 0);
    while wave.len() < size && bytes < WAVE_BYTES {
        let Some(piece) =
            pieces.recv().map_err(|_| Error::Invalid("the reading thread has stopped".to_owned()))??
        else {
            *finished = true;
            break;
        };
        bytes += if let Piece::Chunk(_, chunk) = &piece { chunk.bytes() } else { 0 };
        wave.push(piece);
    }
    Ok(wave)
}

enum Parsed {
    Entries(Arc<str>, Vec<Entry>),
    Other(Piece),
}

fn parse(piece: Piece, openings: Option<&Openings>) -> Parsed {
    let Piece::Chunk(file, chunk) = piece else {
        return Parsed::Other(piece);
    };
    let mut entries = Vec::with_capacity(chunk.records().len());
    chunk.records().for_each(|(line, record)| pgn::read_record(record, line, &mut entries));
    for entry in &mut entries {
        if let (Entry::Accepted { game, .. }, Some(openings)) = (entry, openings) {
            openings.name(game);
        }
    }
    Parsed::Entries(file, entries)
}

/// The one stage that sees games in order.
struct Collector {
    strict: bool,
    seen: Option<Seen>,
    open: Group,
    closed: Vec<Group>,
    report: Report,
    /// The current file has had a game that chance bytes would not make.
    file_is_pgn: bool,
}

impl Collector {
    fn take(&mut self, parsed: Parsed) -> Result<()> {
        match parsed {
            Parsed::Entries(file, entries) => {
                return entries.into_iter().try_for_each(|entry| self.entry(&file, entry));
            }
            Parsed::Other(Piece::End { name, blank: true }) => {
                self.report.warn(|| format!("{name} is empty"))
            }
            Parsed::Other(Piece::End { name, .. }) if !take(&mut self.file_is_pgn) => {
                return Err(Error::Input {
                    input: name.to_string(),
                    reason: "this is not PGN: it holds no game".to_owned(),
                });
            }
            Parsed::Other(Piece::PassedOver(name)) => self.passed_over(&name),
            Parsed::Other(_) => {}
        }
        Ok(())
    }

    fn passed_over(&mut self, name: &str) {
        self.report.warn(|| format!("{name} is passed over, as its name does not end in .pgn"));
    }

    fn entry(&mut self, file: &Arc<str>, entry: Entry) -> Result<()> {
        match entry {
            Entry::Accepted { game, line, warnings } => {
                self.file_is_pgn |= !game.words.is_empty()
                    || ["Event", "White", "Result", "FEN"].iter().any(|name| game.tags.get(name).is_some());
                if self.seen.as_mut().is_some_and(|seen| !seen.insert(&game)) {
                    self.report.duplicates += 1;
                    return Ok(());
                }
                warnings.iter().for_each(|warning| self.report.warn(|| format!("{file}:{line}: {warning}")));
                self.report.games += 1;
                self.report.half_moves += game.words.len() as u64;
                self.open.push(game);
            }
            Entry::Refused(Refusal { line, defect, .. }) if self.strict => {
                return Err(Error::Input { input: format!("{file}:{line}"), reason: defect.to_string() });
            }
            Entry::Refused(Refusal { line, defect, pgn }) => {
                let has_roster_tag = || {
                    ["[event", "[white", "[result", "[fen"]
                        .iter()
                        .any(|tag| pgn.to_ascii_lowercase().contains(tag))
                };
                let has_moves = matches!(defect, Defect::IllegalMove(_) | Defect::AmbiguousMove(_))
                    && pgn.starts_with("1.");
                self.file_is_pgn = self.file_is_pgn || has_moves || has_roster_tag();
                self.report.refuse(|| format!("{file}:{line}: {defect}"));
                self.open.refuse(Reject { file: file.clone(), line, reason: defect.to_string(), pgn });
            }
        }
        if self.open.is_full() {
            self.closed.push(self.open.close());
        }
        Ok(())
    }
}
