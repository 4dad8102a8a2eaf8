//! This module parses a batch of records from one file into games and rejects.
//!
//! A batch owns its text, so any thread can parse it. A record of a format other than PGN is converted to tags and
//! movetext and goes through the PGN reader, so all formats are validated alike. An [`InputEvent`] carries a
//! batch, or news of its file, from the thread that reads the inputs to the rest of a compilation.

use std::io;
use std::sync::Arc;

use plyscan_engine::chess::State;
use plyscan_engine::encoding::decode;
use plyscan_engine::pgn;
use plyscan_engine::pgn::{Chunk, Defect, Entry, EntrySink, ReadOptions, Refusal, count_lines};

use super::databases::{LeftOut, StoredGame};
use super::epd;
use super::game_record::GameRecord;
use super::json::game::JsonReader;
use super::raw::{RawKind, RawRecord};
use super::tables::column_summary::ColumnSummary;
use super::tables::fields::ChosenColumns;
use super::tables::heading::Notation;
use crate::Error;

/// The tag that keeps a table's FEN if that is a position within the game, and not its start.
const POSITION_TAG: &str = "Position";
const MAY_BE_CUT: &str = "the file ends in this game's moves without a line break, so it may be cut off; \
                          if the game is whole, add a line break after it";

/// Consecutive whole records of one file, not yet parsed.
pub enum InputBatch {
    Pgn(Chunk),
    /// Records of a format other than PGN. `is_first` marks the first batch of a file.
    Records {
        records: Vec<RawRecord>,
        is_first: bool,
        /// What the file's first records show about its numbers and dates, if it is a table in JSON.
        json_notation: Notation,
    },
    /// Games of a ChessBase or Scid database.
    Stored(Vec<StoredGame>),
}

impl InputBatch {
    /// Parses the batch, and passes its games and rejects to `entries` in input order.
    pub fn parse(&self, options: &ReadOptions, chosen: &ChosenColumns, entries: &mut dyn EntrySink) {
        match self {
            InputBatch::Pgn(chunk) => pgn::read_chunk(chunk, options, entries),
            InputBatch::Stored(games) => {
                for game in games {
                    if entries.is_closed() {
                        return;
                    }
                    game.read(options, entries);
                }
            }
            InputBatch::Records { records, json_notation, .. } => {
                let mut json = JsonReader::new(chosen, json_notation);
                for record in records {
                    if entries.is_closed() {
                        return;
                    }
                    read_raw(record, options, &mut json, entries);
                }
            }
        }
    }

    /// Returns the approximate memory that the batch takes, in bytes.
    pub fn size(&self) -> usize {
        match self {
            InputBatch::Pgn(chunk) => chunk.text().1.len(),
            InputBatch::Records { records, .. } => records.iter().map(RawRecord::size).sum(),
            InputBatch::Stored(games) => games.iter().map(StoredGame::size).sum(),
        }
    }

    /// Returns how the columns were interpreted, if this is the first batch of a table. `entries` must come from this
    /// batch.
    pub fn column_summary(&self, chosen: &ChosenColumns, entries: &[Entry]) -> Option<ColumnSummary> {
        let InputBatch::Records { records, is_first: true, json_notation } = self else { return None };
        let mut json = JsonReader::new(chosen, json_notation);
        records.iter().find_map(|record| match &record.kind {
            RawKind::Row { heading, cells, .. } => Some(ColumnSummary::new(heading, cells, entries)),
            RawKind::Json => {
                let (heading, cells) = json.as_row(&decode(&record.bytes))?;
                Some(ColumnSummary::new(heading, &cells, entries))
            }
            RawKind::Position | RawKind::Refused(_) => None,
        })
    }

    /// Returns the number of the first game of a database whose players or notes are in an alphabet such as Cyrillic, and
    /// were read as Windows-1252. `entries` must come from this batch. Windows-1252 itself is usual there, and draws no warning.
    pub fn game_in_other_alphabet(&self, entries: &[Entry]) -> Option<u64> {
        const ACCENTS_IN_A_ROW: usize = 4;
        let is_garbled = |text: &str| {
            !text.is_ascii()
                && text
                    .split(|letter| !('À'..='ÿ').contains(&letter))
                    .any(|run| run.chars().count() >= ACCENTS_IN_A_ROW)
        };
        let InputBatch::Stored(_) = self else { return None };
        entries.iter().find_map(|entry| {
            let Entry::Accepted { game, line, .. } = entry else { return None };
            let notes = game.annotations.iter().map(|annotation| &*annotation.text);
            notes.chain(game.tags.get("White")).any(is_garbled).then_some(*line)
        })
    }

    /// Returns the line number of the first match in the batch's text. `find` gives the byte offset of a match.
    pub fn line_with(&self, find: impl Fn(&[u8]) -> Option<usize>) -> Option<u64> {
        let in_text = |(line, text): (u64, &[u8])| Some(line + count_lines(&text[..find(text)?]));
        match self {
            InputBatch::Pgn(chunk) => in_text(chunk.text()),
            InputBatch::Records { records, .. } => {
                records.iter().find_map(|record| in_text((record.line, &record.bytes)))
            }
            InputBatch::Stored(_) => None,
        }
    }
}

fn read_raw(raw: &RawRecord, options: &ReadOptions, json: &mut JsonReader<'_>, entries: &mut dyn EntrySink) {
    let RawRecord { line, bytes, kind, .. } = raw;
    let record = match kind {
        RawKind::Json => json.read(&decode(bytes)),
        RawKind::Position if epd::is_comment(&decode(bytes)) => return,
        RawKind::Position => epd::read(&decode(bytes)),
        RawKind::Row { heading, cells, .. } => heading.record(cells),
        RawKind::Refused(defect) => Err(defect.clone()),
    };
    let mut entries = RecordEntries { raw, out: entries, last: None, count: 0 };
    match (record, kind) {
        // Lichess and Chess.com write English piece letters, whatever the language of the other inputs is.
        (Ok(record), RawKind::Json) => {
            read_game(record, &ReadOptions { letters: None, salvage: options.salvage }, &mut entries);
        }
        (Ok(record), _) => read_game(record, options, &mut entries),
        // A row of Parquet has no text of its own.
        (Err(defect), RawKind::Row { cells, .. }) if bytes.is_empty() => {
            entries.push(refused(*line, defect, &cells.to_csv()));
        }
        (Err(defect), _) => entries.push(refused(*line, defect, bytes)),
    }
    entries.flush();
}

/// Gives the entries of one record its line and its number, and passes them on.
struct RecordEntries<'a> {
    raw: &'a RawRecord,
    out: &'a mut dyn EntrySink,
    /// The latest entry. It is held back, because a record's only game may be read again in another way.
    last: Option<Entry>,
    count: usize,
}

impl RecordEntries<'_> {
    fn flush(&mut self) {
        let Some(mut entry) = self.last.take() else { return };
        let (Entry::Accepted { line, .. } | Entry::Refused(Refusal { line, .. })) = &mut entry;
        *line = self.raw.line;
        if let (Entry::Accepted { warnings, .. }, RawKind::Row { may_be_cut: true, .. }) =
            (&mut entry, &self.raw.kind)
        {
            warnings.push(MAY_BE_CUT.to_owned());
        }
        if let (Entry::Refused(refusal), Some(number)) = (&mut entry, self.raw.number)
            && !matches!(refusal.defect, Defect::UnknownScale(_))
        {
            refusal.defect = Defect::BadRecord(format!("record {number}: {}", refusal.defect));
        }
        self.out.push(entry);
    }
}

impl EntrySink for RecordEntries<'_> {
    fn push(&mut self, entry: Entry) {
        self.flush();
        self.last = Some(entry);
        self.count += 1;
    }

    fn is_closed(&self) -> bool {
        self.out.is_closed()
    }
}

/// Keeps the latest entry, and closes once there has been more than one.
#[derive(Default)]
struct SingleEntry {
    entry: Option<Entry>,
    count: usize,
}

impl EntrySink for SingleEntry {
    fn push(&mut self, entry: Entry) {
        self.entry = Some(entry);
        self.count += 1;
    }

    fn is_closed(&self) -> bool {
        self.count > 1
    }
}

/// Parses a record, and passes its games and rejects to `entries`.
fn read_game(record: GameRecord, options: &ReadOptions, entries: &mut RecordEntries<'_>) {
    pgn::read_with_tags(&record.text, &record.tags, options, entries);
    if entries.count == 0 {
        let defect = Defect::BadRecord("the record holds no game".to_owned());
        entries.push(refused(entries.raw.line, defect, record.text.as_bytes()));
    } else if entries.count == 1
        && let Some(Entry::Refused(_) | Entry::Accepted { is_cut: true, .. }) = entries.last
        && let Some(whole_game) = read_through_position(record, options)
    {
        entries.last = Some(whole_game);
    }
}

/// Beside the moves of a whole game, a table may have its last position or that of a puzzle. This
/// gives the game from the usual start, if it passes through the position of the record's FEN.
fn read_through_position(mut record: GameRecord, options: &ReadOptions) -> Option<Entry> {
    let fen = record.tags.known("FEN")?.to_owned();
    let position = State::from_fen(&fen).ok()?;
    record.tags.remove("FEN");
    record.tags.remove("SetUp");
    record.tags.set(POSITION_TAG, &fen);
    let mut read = SingleEntry::default();
    pgn::read_with_tags(&record.text, &record.tags, options, &mut read);
    let entry = read.entry.filter(|_| read.count == 1)?;
    let Entry::Accepted { game, is_cut: false, .. } = &entry else { return None };
    let passes_through = game.moves().plies().any(|ply| ply.state.planes == position.planes);
    passes_through.then_some(entry)
}

/// A record that is refused for its variant is still a game.
fn refused(line: u64, defect: Defect, text: &[u8]) -> Entry {
    let is_game = matches!(defect, Defect::Variant(_));
    let refusal = Refusal::new(line, defect, text);
    Entry::Refused(Refusal { is_game: is_game || refusal.is_game, ..refusal })
}

/// One step in reading the inputs. Events come in input order. `T` is first a batch of records, and later the result of
/// parsing it.
pub enum InputEvent<T> {
    /// The name of a file, and a batch of its records.
    Records(Arc<str>, T),
    End(FileEnd),
    /// A file in a folder or an archive that was skipped, because its name is not that of a file of games.
    PassedOver(String),
    /// A file in a folder or an archive whose name suggests games, but that holds something else.
    NoGames(Error),
    /// The name of a truncated input. All that could be salvaged of it has been sent.
    CutOff(Arc<str>),
}

/// What is known about a file once all its records have been sent.
pub struct FileEnd {
    pub name: Arc<str>,
    /// Whether the file held no record, nor any other text.
    pub is_empty: bool,
    /// The reason to report if none of the file's records turns out to be a game.
    pub without_games: &'static str,
    /// Whether the file may hold something other than games without that being an error.
    pub is_optional: bool,
    pub left_out: LeftOut,
}

impl<T> InputEvent<T> {
    pub fn map<U>(self, read: impl FnOnce(T) -> U) -> InputEvent<U> {
        match self {
            InputEvent::Records(file, records) => InputEvent::Records(file, read(records)),
            InputEvent::End(end) => InputEvent::End(end),
            InputEvent::PassedOver(name) => InputEvent::PassedOver(name),
            InputEvent::NoGames(error) => InputEvent::NoGames(error),
            InputEvent::CutOff(name) => InputEvent::CutOff(name),
        }
    }
}

/// Sends the records that `read` finds in batches. The first batch is closed at `first_bytes`, and the others at
/// `later_bytes`.
pub fn gathered<R, T>(
    read: impl FnOnce(&mut dyn FnMut(R) -> io::Result<()>) -> io::Result<T>,
    size: fn(&R) -> usize,
    [first_bytes, later_bytes]: [usize; 2],
    mut send: impl FnMut(Vec<R>) -> io::Result<()>,
) -> io::Result<T> {
    let (mut records, mut bytes, mut batch_bytes) = (Vec::new(), 0, first_bytes);
    let read = read(&mut |record| {
        bytes += size(&record);
        records.push(record);
        if bytes < batch_bytes {
            return Ok(());
        }
        (bytes, batch_bytes) = (0, later_bytes);
        send(std::mem::take(&mut records))
    });
    // The remaining records are sent even after an error, as they may be salvaged.
    if !records.is_empty() {
        send(records)?;
    }
    read
}
