//! This module runs the stages of a compilation concurrently.
//!
//! One thread reads and splits. The pool parses the chunks, and encodes groups of games. In between,
//! the calling thread numbers and groups the games in input order, and at the end it writes the
//! groups. So the corpus does not depend on threads or chunks.

use std::io;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::channel;

use super::collector::Collector;
use super::options::CHUNK_BYTES;
use super::pieces::read_in_pieces;
use super::reading::{ReadBatch, Reading};
use super::{CompileOptions, KernelIndexer, Observer, Report};
use crate::background::check_cancelled;
use crate::corpus::{Corpus, MANIFEST_FILE, Mode, Transaction};
use crate::input::{ColumnSummary, InputBatch, InputEvent, Inputs, UnpackOptions};
use crate::parallel::{map_in_order, no_thread};
use crate::{Error, Result};

/// The number of chunks that may be parsed ahead, for each thread. It is enough to keep the pool busy while a group is
/// written.
const CHUNKS_AHEAD: usize = 16;

/// The number of chunks that may wait to be parsed, for each thread.
const CHUNKS_WAITING: usize = 2;

pub struct Compiled {
    pub report: Report,
    /// Whether an input was a table, whose columns had to be interpreted.
    pub has_table: bool,
}

/// Writes the games of the inputs into the transaction, which the caller must then commit.
pub fn run(
    inputs: Inputs,
    transaction: &mut Transaction,
    options: &CompileOptions,
    reading: Reading,
    observer: &dyn Observer,
) -> Result<Compiled> {
    let mut collector = Collector::new(transaction, options)?;
    for path in &inputs.passed_over {
        collector.passed_over(&path.to_string_lossy());
    }
    let (read_bytes, total_bytes) = (inputs.read_bytes.clone(), inputs.total_bytes);

    // What is unpacked in the staging folder is cleared even after a kill.
    let events =
        spawn_reader(inputs, UnpackOptions { scratch: transaction.staging(), ..reading.unpacking.clone() })?;
    let reading = Arc::new(reading);
    let pool_reading = reading.clone();
    let parse = move |event: Result<InputEvent<InputBatch>>| event.map(|event| parse(&pool_reading, event));
    let mut parsed =
        map_in_order(events, CHUNKS_AHEAD, parse).weighted(|event| event.as_ref().map_or(1, chunks_in));
    // This holds the name of the file and the remaining pieces, while a batch is parsed in pieces.
    let mut in_pieces = None;
    let mut has_table = false;
    transaction.write(Arc::new(KernelIndexer), || {
        while !collector.groups.has_full_group() {
            if let Some((file, pieces)) = &mut in_pieces
                && let Some(entries) = Iterator::next(pieces)
            {
                collector.take_entries(file, entries)?;
            } else if let Some(next) = parsed.next() {
                let Parsed { event, columns, unparsed } = next?;
                if let InputEvent::Records(file, _) = &event {
                    if let Some(columns) = columns {
                        has_table = true;
                        collector.report.note_columns(file, columns);
                    }
                    if let Some(batch) = unparsed {
                        in_pieces = Some((file.clone(), read_in_pieces(reading.clone(), batch)?));
                    }
                }
                collector.take(event)?;
            } else {
                break;
            }
            check_cancelled()?;
            observer.progress(&collector.report, read_bytes.load(Relaxed), total_bytes)?;
        }
        Ok(collector.groups.next_group())
    })?;
    let report = collector.finish(transaction)?;
    // A download that has failed leaves an empty file, or one that ends in its first game.
    if options.mode == Mode::Overwrite && report.games == 0 && may_have_games(transaction.folder()) {
        let reason = "the input has no game that can be read, so this corpus is left as it is";
        return Err(Error::input(transaction.folder().display(), reason));
    }
    Ok(Compiled { report, has_table })
}

/// What the pool makes of an event.
struct Parsed {
    event: InputEvent<ReadBatch>,
    columns: Option<ColumnSummary>,
    /// The batch itself, if it must be parsed in pieces. `event` then has no entries.
    unparsed: Option<InputBatch>,
}

fn parse(reading: &Reading, event: InputEvent<InputBatch>) -> Parsed {
    let (mut columns, mut unparsed) = (None, None);
    let event = event.map(|batch| {
        let mut read = reading.read(&batch);
        columns = batch.column_summary(&reading.unpacking.columns, &read.entries);
        if !read.is_whole {
            read.entries = Vec::new();
            unparsed = Some(batch);
        }
        read
    });
    Parsed { event, columns, unparsed }
}

/// Returns the number of chunks that an event counts for. A batch with a long record counts for many.
fn chunks_in(event: &InputEvent<InputBatch>) -> usize {
    match event {
        InputEvent::Records(_, batch) => (batch.size() / CHUNK_BYTES).max(1),
        _ => 1,
    }
}

/// Returns whether the folder has a corpus that is not known to be empty.
fn may_have_games(folder: &Path) -> bool {
    folder.join(MANIFEST_FILE).exists() && !Corpus::open(folder).is_ok_and(|corpus| corpus.games() == 0)
}

/// Starts the thread that reads and splits the inputs, and returns its events. The thread is never joined, as it may be
/// blocked on a pipe.
fn spawn_reader(
    inputs: Inputs,
    options: UnpackOptions,
) -> Result<impl Iterator<Item = Result<InputEvent<InputBatch>>>> {
    let (sender, receiver) = channel();
    let (taken_sender, taken_chunks) = channel::<usize>();
    let most_waiting = CHUNKS_WAITING * rayon::current_num_threads();
    // The end is a message too, so that a thread that dies is not taken for the end of the input.
    let read = move || {
        let mut waiting = 0;
        let mut emit = |event: InputEvent<InputBatch>| -> io::Result<()> {
            waiting += chunks_in(&event);
            sender.send(Some(Ok(event))).map_err(|_| io::ErrorKind::BrokenPipe)?;
            while waiting > most_waiting {
                waiting -= taken_chunks.recv().map_err(|_| io::ErrorKind::BrokenPipe)?;
            }
            Ok(())
        };
        if let Err(error) = inputs.read(options, &mut emit) {
            let _ = sender.send(Some(Err(error)));
        }
        let _ = sender.send(None);
    };
    std::thread::Builder::new().name("plyscan-reader".into()).spawn(read).map_err(no_thread)?;
    let stopped = |_| Some(Err(Error::Internal("the thread that reads the input has stopped".to_owned())));
    Ok(std::iter::from_fn(move || {
        let event = receiver.recv().unwrap_or_else(stopped)?;
        if let Ok(event) = &event {
            // This fails only if the reader has finished.
            let _ = taken_sender.send(chunks_in(event));
        }
        Some(event)
    }))
}
