//! Some records of one file, and the games that they give.

use super::game_record::GameRecord;
use super::parquet::ParquetRows;
use super::raw::{RawKind, RawRecord};
use super::{epd, json_game};
use crate::encoding::decode;
use crate::pgn::{self, Chunk, Defect, Entry, ReadOptions, Refusal, count_lines};

pub enum InputBatch {
    Pgn(Chunk),
    Records(Vec<RawRecord>),
    Parquet(ParquetRows),
}

impl InputBatch {
    pub fn entries(&self, options: &ReadOptions) -> Vec<Entry> {
        let mut entries = Vec::new();
        match self {
            InputBatch::Pgn(chunk) => pgn::read_chunk(chunk, options, &mut entries),
            InputBatch::Records(records) => {
                records.iter().for_each(|record| read_raw(record, options, &mut entries))
            }
            InputBatch::Parquet(rows) => rows.for_each(|row, cells, record| match record {
                Ok(record) => read_game(&record, row, options, &mut entries),
                Err(defect) => entries.push(refused(row, defect, cells.join(",").as_bytes())),
            }),
        }
        entries
    }

    /// The line of the first bytes that `find` finds in its text.
    pub fn line_with(&self, find: impl Fn(&[u8]) -> Option<usize>) -> Option<u64> {
        let in_text = |(line, text): (u64, &[u8])| Some(line + count_lines(&text[..find(text)?]));
        match self {
            InputBatch::Pgn(chunk) => in_text(chunk.text()),
            InputBatch::Records(records) => {
                records.iter().find_map(|record| in_text((record.line, &record.bytes)))
            }
            InputBatch::Parquet(_) => None,
        }
    }
}

fn read_raw(raw: &RawRecord, options: &ReadOptions, entries: &mut Vec<Entry>) {
    let RawRecord { line, number, bytes, kind } = raw;
    let record = match kind {
        RawKind::Json => json_game::read(&decode(bytes)),
        RawKind::Position if epd::is_comment(&decode(bytes)) => return,
        RawKind::Position => epd::read(&decode(bytes)),
        RawKind::Row { heading, cells } => heading.record(cells.texts()),
        RawKind::Refused(defect) => Err(defect.clone()),
    };
    let first = entries.len();
    match (record, kind) {
        // The sites write English, whatever else is compiled with them.
        (Ok(record), RawKind::Json) => {
            read_game(&record, *line, &ReadOptions { letters: None, salvage: options.salvage }, entries);
        }
        (Ok(record), _) => read_game(&record, *line, options, entries),
        (Err(defect), _) => entries.push(refused(*line, defect, bytes)),
    }
    for entry in &mut entries[first..] {
        if let (Entry::Refused(refusal), Some(number)) = (entry, number) {
            refusal.defect = Defect::OfRecord(format!("record {number}: {}", refusal.defect));
        }
    }
}

/// Its games and its rejects all have the record's own line.
fn read_game(record: &GameRecord, place: u64, options: &ReadOptions, entries: &mut Vec<Entry>) {
    let first = entries.len();
    pgn::read_with_tags(&record.text, &record.tags, options, entries);
    if entries.len() == first {
        entries.push(refused(
            place,
            Defect::OfRecord("the record holds no game".to_owned()),
            record.text.as_bytes(),
        ));
    }
    for entry in &mut entries[first..] {
        let (Entry::Accepted { line, .. } | Entry::Refused(Refusal { line, .. })) = entry;
        *line = place;
    }
}

/// A record that is refused for its variant is still a game.
fn refused(line: u64, defect: Defect, text: &[u8]) -> Entry {
    let is_game = matches!(defect, Defect::Variant(_));
    let refusal = Refusal::new(line, defect, text);
    Entry::Refused(Refusal { is_game: is_game || refusal.is_game, ..refusal })
}
