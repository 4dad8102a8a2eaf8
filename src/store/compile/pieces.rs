//! This module parses a batch piece by piece, if its games would take too much memory at once.
//!
//! Only very short games have this effect, and one record can hold millions of them. The parser cannot pause inside a
//! record, so it runs on a thread of its own, which waits until each piece is taken.

use std::panic::resume_unwind;
use std::sync::Arc;
use std::sync::mpsc::{SyncSender, sync_channel};
use std::thread;

use plyscan_engine::pgn::{Entry, EntrySink, LimitedEntries};

use super::reading::{PARSED_BYTES, Reading};
use crate::Result;
use crate::input::InputBatch;
use crate::parallel::no_thread;

/// Returns the entries of a batch in input order, in pieces of about [`PARSED_BYTES`].
pub fn read_in_pieces(reading: Arc<Reading>, batch: InputBatch) -> Result<impl Iterator<Item = Vec<Entry>>> {
    let (sender, receiver) = sync_channel(0);
    let parse = move || {
        let piece = LimitedEntries::new(PARSED_BYTES);
        let mut sink = PieceSender { reading: &reading, piece, sender, is_closed: false };
        reading.parse(&batch, &mut sink);
        sink.send();
    };
    let thread = thread::Builder::new().name("plyscan-parser".into()).spawn(parse);
    let mut thread = Some(thread.map_err(no_thread)?);
    Ok(std::iter::from_fn(move || {
        let piece = receiver.recv().ok();
        // A thread that has panicked must not be taken for the end of the batch.
        if piece.is_none()
            && let Err(panic) = thread.take()?.join()
        {
            resume_unwind(panic);
        }
        piece
    }))
}

struct PieceSender<'a> {
    reading: &'a Reading,
    piece: LimitedEntries,
    sender: SyncSender<Vec<Entry>>,
    /// Whether the receiver has gone.
    is_closed: bool,
}

impl PieceSender<'_> {
    fn send(&mut self) {
        let mut entries = std::mem::replace(&mut self.piece, LimitedEntries::new(PARSED_BYTES)).entries;
        self.reading.apply_options(&mut entries);
        self.is_closed = self.sender.send(entries).is_err();
    }
}

impl EntrySink for PieceSender<'_> {
    fn push(&mut self, entry: Entry) {
        self.piece.push(entry);
        if self.piece.is_closed() {
            self.send();
        }
    }

    fn is_closed(&self) -> bool {
        self.is_closed
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compile::CompileOptions;
    use crate::input::{ExpectedContent, InputEvent, Unpacker};
    use crate::testing::{compile_text, read_input};

    const GAMES: usize = 30_000;

    /// Returns inputs that have many short games in one record.
    fn crowded_records() -> [String; 4] {
        let games = "1. e4 *\n1. d4 d5 1-0\n".repeat(GAMES / 2);
        [
            format!("White,pgn\nA,\"{games}\"\n"),
            serde_json::json!([{ "pgn": games }]).to_string(),
            // The splitter cannot cut these two: the first has an odd bracket, and the second has no results.
            format!("1. c4 {{(}} *\n{games}"),
            "1. e5\n".repeat(GAMES),
        ]
    }

    #[test]
    fn a_record_with_many_games_is_parsed_in_small_pieces() {
        let reading = Arc::new(Reading::new(&CompileOptions::default()).unwrap());
        let bytes = |entries: &[Entry]| entries.iter().map(Entry::bytes).sum::<usize>();
        for text in crowded_records() {
            let mut entries = Vec::new();
            let mut emit = |event: InputEvent<InputBatch>| {
                let InputEvent::Records(_, batch) = event else { return Ok(()) };
                let read = reading.read(&batch);
                assert!(!read.is_whole && bytes(&read.entries) < 2 * PARSED_BYTES);
                for piece in read_in_pieces(reading.clone(), batch).unwrap() {
                    assert!(bytes(&piece) < PARSED_BYTES + 4096);
                    entries.extend(piece);
                }
                Ok(())
            };
            let mut unpacker = Unpacker::new(reading.unpacking.clone(), &mut emit);
            unpacker.read_stream("input", ExpectedContent::Games, &mut text.as_bytes()).unwrap();
            assert!(entries.len() >= GAMES / 2);
            assert!(entries == read_input(text.as_bytes(), 1 << 16, false).0);
        }
    }

    #[test]
    fn games_that_are_parsed_in_pieces_reach_the_corpus_once() {
        let [table, ..] = crowded_records();
        let (_folder, corpus) =
            compile_text(&format!("{table}B,1. c4 c5 2. g3\n"), &CompileOptions::default());
        assert_eq!((corpus.games(), corpus.half_moves()), (GAMES as u64 + 1, GAMES as u64 / 2 * 3 + 3));
    }
}
