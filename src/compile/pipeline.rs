//! Runs the stages of a compilation concurrently.
//!
//! One thread reads and splits. The pool parses the chunks, and encodes groups of games. In between,
//! the calling thread numbers and groups the games in input order, and at the end it writes the
//! groups. So the corpus does not depend on threads or chunks.

use std::io;
use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::sync_channel;

use super::collector::Collector;
use super::options::CHUNK_BYTES;
use super::reading::Reading;
use super::{CompileOptions, Observer, Report};
use crate::background::check_cancelled;
use crate::corpus::{Corpus, MANIFEST_FILE, Mode, Transaction};
use crate::input::{InputBatch, InputEvent, Inputs, UnpackOptions};
use crate::parallel::{NoThread, map_in_order};
use crate::{Error, Result};

/// The number of chunks that may be parsed ahead, for each thread. It is enough to keep the pool busy while a group is
/// written.
const CHUNKS_AHEAD: usize = 16;

pub struct Settings<'a> {
    pub options: &'a CompileOptions,
    pub reading: Reading,
    pub observer: &'a dyn Observer,
}

/// Writes the games of the inputs into the transaction, which the caller must then commit.
pub fn run(inputs: Inputs, transaction: &mut Transaction, settings: Settings<'_>) -> Result<Report> {
    let Settings { options, reading, observer } = settings;
    let mut collector = Collector::new(transaction, options)?;
    for path in &inputs.passed_over {
        collector.passed_over(&path.to_string_lossy());
    }
    let (read_bytes, total_bytes) = (inputs.read_bytes.clone(), inputs.total_bytes);

    let events = spawn_reader(inputs, reading.unpacking.clone())?;
    let parse = move |event: Result<InputEvent<InputBatch>>| {
        let mut columns = None;
        let event = event?.map(|batch| {
            let read = reading.read(&batch);
            columns = batch.column_summary(&reading.unpacking.columns, &read.entries);
            read
        });
        Ok::<_, Error>((event, columns))
    };
    let mut parsed = map_in_order(events, CHUNKS_AHEAD, parse).weighted(|event| match event {
        Ok(InputEvent::Records(_, batch)) => batch.size() / CHUNK_BYTES,
        _ => 1,
    });
    transaction.write(|| {
        while !collector.groups.has_full_group()
            && let Some(event) = parsed.next()
        {
            check_cancelled()?;
            let (event, columns) = event?;
            if let (InputEvent::Records(file, _), Some(columns)) = (&event, columns) {
                collector.report.note_columns(file, columns);
            }
            collector.take(event)?;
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
    Ok(report)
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
    let (sender, receiver) = sync_channel(2 * rayon::current_num_threads());
    // The end is a message too, so that a thread that dies is not taken for the end of the input.
    let read = move || {
        let mut emit = |event| sender.send(Some(Ok(event))).map_err(|_| io::ErrorKind::BrokenPipe.into());
        if let Err(error) = inputs.read(options, &mut emit) {
            let _ = sender.send(Some(Err(error)));
        }
        let _ = sender.send(None);
    };
    std::thread::Builder::new().name("plyscan-reader".into()).spawn(read).map_err(NoThread::because)?;
    let stopped = |_| Some(Err(Error::input("the input", "the thread that reads it has stopped")));
    Ok(std::iter::from_fn(move || receiver.recv().unwrap_or_else(stopped)))
}
