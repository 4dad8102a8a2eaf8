//! Parses a batch of records from one file into games and rejects.
//!
//! A batch owns its text, so any thread can parse it. A record of a format other than PGN is converted to tags and
//! movetext and goes through the PGN reader, so all formats are validated alike.

use super::epd;
use super::game_record::GameRecord;
use super::json::game::JsonReader;
use super::raw::{RawKind, RawRecord};
use super::tables::column_summary::ColumnSummary;
use super::tables::fields::ChosenColumns;
use crate::chess::State;
use crate::encoding::decode;
use crate::pgn::{self, Chunk, Defect, Entry, ReadOptions, Refusal, count_lines};

/// The tag that keeps a table's FEN if that is a position within the game, and not its start.
const POSITION_TAG: &str = "Position";

/// Consecutive whole records of one file, not yet parsed.
pub enum InputBatch {
    Pgn(Chunk),
    /// Records of a format other than PGN. `is_first` marks the first batch of a file.
    Records {
        records: Vec<RawRecord>,
        is_first: bool,
    },
}

impl InputBatch {
    /// Parses the batch into its games and rejects, in input order.
    pub fn entries(&self, options: &ReadOptions, chosen: &ChosenColumns) -> Vec<Entry> {
        let mut entries = Vec::new();
        match self {
            InputBatch::Pgn(chunk) => pgn::read_chunk(chunk, options, &mut entries),
            InputBatch::Records { records, .. } => {
                let mut json = JsonReader::new(chosen);
                records.iter().for_each(|record| read_raw(record, options, &mut json, &mut entries));
            }
        }
        entries
    }

    /// Returns the approximate memory that the batch takes, in bytes.
    pub fn size(&self) -> usize {
        match self {
            InputBatch::Pgn(chunk) => chunk.text().1.len(),
            InputBatch::Records { records, .. } => records.iter().map(RawRecord::size).sum(),
        }
    }

    /// Returns how the columns were interpreted, if this is the first batch of a table. `entries` must come from this
    /// batch.
    pub fn column_summary(&self, chosen: &ChosenColumns, entries: &[Entry]) -> Option<ColumnSummary> {
        let InputBatch::Records { records, is_first: true } = self else { return None };
        let mut json = JsonReader::new(chosen);
        records.iter().find_map(|record| match &record.kind {
            RawKind::Row { heading, cells } => Some(ColumnSummary::new(heading, cells, entries)),
            RawKind::Json => {
                let (heading, cells) = json.as_row(&decode(&record.bytes))?;
                Some(ColumnSummary::new(heading, &cells, entries))
            }
            RawKind::Position | RawKind::Refused(_) => None,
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
        }
    }
}

fn read_raw(raw: &RawRecord, options: &ReadOptions, json: &mut JsonReader<'_>, entries: &mut Vec<Entry>) {
    let RawRecord { line, number, bytes, kind } = raw;
    let record = match kind {
        RawKind::Json => json.read(&decode(bytes)),
        RawKind::Position if epd::is_comment(&decode(bytes)) => return,
        RawKind::Position => epd::read(&decode(bytes)),
        RawKind::Row { heading, cells } => heading.record(cells),
        RawKind::Refused(defect) => Err(defect.clone()),
    };
    let first = entries.len();
    match (record, kind) {
        // Lichess and Chess.com write English piece letters, whatever the language of the other inputs is.
        (Ok(record), RawKind::Json) => {
            read_game(record, *line, &ReadOptions { letters: None, salvage: options.salvage }, entries);
        }
        (Ok(record), _) => read_game(record, *line, options, entries),
        // A row of Parquet has no text of its own.
        (Err(defect), RawKind::Row { cells, .. }) if bytes.is_empty() => {
            entries.push(refused(*line, defect, &cells.to_csv()));
        }
        (Err(defect), _) => entries.push(refused(*line, defect, bytes)),
    }
    for entry in &mut entries[first..] {
        if let (Entry::Refused(refusal), Some(number)) = (entry, number)
            && !matches!(refusal.defect, Defect::UnknownScale(_))
        {
            refusal.defect = Defect::BadRecord(format!("record {number}: {}", refusal.defect));
        }
    }
}

/// Parses a record, and appends its games and rejects to `entries`. All of them get the record's own line number.
fn read_game(record: GameRecord, record_line: u64, options: &ReadOptions, entries: &mut Vec<Entry>) {
    let first = entries.len();
    pgn::read_with_tags(&record.text, &record.tags, options, entries);
    if entries.len() == first {
        let defect = Defect::BadRecord("the record holds no game".to_owned());
        entries.push(refused(record_line, defect, record.text.as_bytes()));
    } else if let [Entry::Refused(_) | Entry::Accepted { is_cut: true, .. }] = entries[first..]
        && let Some(whole_game) = read_through_position(record, options)
    {
        entries[first] = whole_game;
    }
    for entry in &mut entries[first..] {
        let (Entry::Accepted { line, .. } | Entry::Refused(Refusal { line, .. })) = entry;
        *line = record_line;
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
    let mut entries = Vec::new();
    pgn::read_with_tags(&record.text, &record.tags, options, &mut entries);
    let [Entry::Accepted { game, is_cut: false, .. }] = &entries[..] else { return None };
    let passes_through = game.score().plies().any(|ply| ply.state.planes == position.planes);
    entries.pop().filter(|_| passes_through)
}

/// A record that is refused for its variant is still a game.
fn refused(line: u64, defect: Defect, text: &[u8]) -> Entry {
    let is_game = matches!(defect, Defect::Variant(_));
    let refusal = Refusal::new(line, defect, text);
    Entry::Refused(Refusal { is_game: is_game || refusal.is_game, ..refusal })
}
