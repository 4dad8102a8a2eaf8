//! Writes the files of one segment.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use bytemuck::Pod;
use foldhash::fast::RandomState;
use indexmap::IndexSet;
use parquet::arrow::arrow_writer::ArrowColumnChunk;
use parquet::file::writer::SerializedFileWriter;
use shakmaty::Color;

use super::headers::{self, BLOCK_GAMES, FieldLayout, STORED_FIELDS, ScoreHeader};
use super::manifest::{Part, SegmentEntry};
use super::parquet::parquet_writer;
use super::records::{Noted, Oversize, Start};
use super::sink::{Sink, Written};
use super::skip::{BlockBuilder, Summary};
use super::{EncodedGroup, Reject};
use crate::Result;
use crate::chess::{Game, GameId};
use crate::columns::{GameColumn, PlyColumn};

const SEGMENT_GAMES: usize = 1 << 20;
/// Offsets into the moves, notes and players files have 32 bits; this leaves room for one more group.
const SEGMENT_FILE_BYTES: u64 = 1 << 31;
/// Keeps the names that are held in memory few, however long they are.
const SEGMENT_NAME_BYTES: usize = 128 << 20;

pub struct SegmentWriter {
    folder: PathBuf,
    entry: SegmentEntry,
    layouts: [FieldLayout; STORED_FIELDS.len()],
    /// The headers and the skip index of the block that is being filled.
    block: (Vec<ScoreHeader>, BlockBuilder),
    names: IndexSet<Box<str>, RandomState>,
    name_bytes: usize,
    headers: Sink,
    moves: Sink,
    skip: Sink,
    starts: Sink,
    oversize: Sink,
    notes: Sink,
    noted: Sink,
    games: SerializedFileWriter<Sink>,
    plies: Option<SerializedFileWriter<Sink>>,
    rejects: SerializedFileWriter<Sink>,
}

impl SegmentWriter {
    pub fn create(folder: &Path, number: u32, first: GameId, lean: bool) -> Result<SegmentWriter> {
        let sink = |part: Part| Sink::create(folder.join(part.path(number)));
        let table = |part, schema| -> Result<_> { Ok(parquet_writer(sink(part)?, schema)?.0) };
        Ok(SegmentWriter {
            folder: folder.to_owned(),
            entry: SegmentEntry {
                number,
                first_game: first.0,
                games: 0,
                half_moves: 0,
                rejects: 0,
                files: BTreeMap::new(),
                checksum: 0,
            },
            layouts: STORED_FIELDS.map(FieldLayout::of),
            block: Default::default(),
            names: IndexSet::default(),
            name_bytes: 0,
            headers: sink(Part::Headers)?,
            moves: sink(Part::Moves)?,
            skip: sink(Part::Skip)?,
            starts: sink(Part::Starts)?,
            oversize: sink(Part::Oversize)?,
            notes: sink(Part::Notes)?,
            noted: sink(Part::Noted)?,
            games: table(Part::Games, GameColumn::stored_schema())?,
            plies: (!lean).then(|| table(Part::Plies, PlyColumn::stored_schema())).transpose()?,
            rejects: table(Part::Rejects, Reject::schema())?,
        })
    }

    pub fn has_room_for(&self, encoded: &EncodedGroup) -> bool {
        self.entry.games as usize + encoded.group.games.len() <= SEGMENT_GAMES
            && self.moves.len().max(self.notes.len()) < SEGMENT_FILE_BYTES
            && self.name_bytes < SEGMENT_NAME_BYTES
            && self.games.flushed_row_groups().len().max(self.rejects.flushed_row_groups().len()) < 1000
    }

    pub fn append(&mut self, encoded: EncodedGroup) -> Result<()> {
        let EncodedGroup { group, summaries, games, rejects, plies } = encoded;
        for (game, summary) in group.games.iter().zip(&summaries) {
            self.push(game, summary)?;
        }
        self.entry.rejects += group.rejects.len() as u64;
        append_row_group(&mut self.games, games)?;
        append_row_group(&mut self.rejects, rejects)?;
        if let Some(file) = &mut self.plies {
            for chunks in plies {
                let mut row_group = file.next_row_group()?;
                chunks.into_iter().try_for_each(|(bytes, closed)| row_group.append_column(&bytes, closed))?;
                row_group.close()?;
            }
        }
        Ok(())
    }

    fn push(&mut self, game: &Game, summary: &Summary) -> Result<()> {
        let index = self.entry.games;
        let mut header = ScoreHeader::EMPTY;
        for (number, (field, layout)) in (0..).zip(STORED_FIELDS.into_iter().zip(&self.layouts)) {
            let value = field.of(game);
            let code = value.and_then(|value| layout.encode(value));
            header.put(layout.column, code.unwrap_or_else(|| layout.unknown()));
            if let (Some(value), None) = (value, code) {
                self.oversize.put(&[Oversize { game: index, field: number, value }])?;
            }
        }
        for color in Color::ALL {
            header.put(headers::player(color), game.player(color).map_or(0, |name| self.player_id(name)));
        }
        header.put(headers::MOVES, self.entry.half_moves as u32);
        self.moves.put(&game.words)?;
        if game.start.is_some() || game.castling_mode.is_chess960() {
            self.starts.put(&[Start::new(index, game.score().start, game.castling_mode)])?;
        }
        if !(game.clocks.is_empty() && game.evals.is_empty()) {
            let noted = Noted {
                game: index,
                clocks: self.put_notes(&game.clocks)?,
                evals: self.put_notes(&game.evals)?,
            };
            self.noted.put(&[noted])?;
        }
        self.entry.games += 1;
        self.entry.half_moves += game.words.len() as u64;
        self.block.0.push(header);
        self.block.1.push(summary);
        if self.block.0.len() == BLOCK_GAMES { self.flush_block() } else { Ok(()) }
    }

    fn player_id(&mut self, name: &str) -> u32 {
        let index = self.names.get_index_of(name).unwrap_or_else(|| {
            self.name_bytes += name.len();
            self.names.insert_full(name.into()).0
        });
        index as u32 + 1
    }

    fn put_notes<T: Pod>(&mut self, notes: &[T]) -> Result<u32> {
        let offset = if notes.is_empty() { Noted::ABSENT } else { (self.notes.len() / 4) as u32 };
        self.notes.put(notes)?;
        Ok(offset)
    }

    fn flush_block(&mut self) -> Result<()> {
        let (rows, skip) = std::mem::take(&mut self.block);
        self.headers.put(&ScoreHeader::transpose(&rows))?;
        self.skip.put(&skip.finish())
    }

    /// The number of names, where each ends, and then their text.
    fn write_players(&self) -> Result<Sink> {
        let mut players = Sink::create(self.folder.join(Part::Players.path(self.entry.number)))?;
        let ends = self.names.iter().scan(0, |end, name| {
            *end += name.len() as u32;
            Some(*end)
        });
        players.put(&[self.names.len() as u32].into_iter().chain(ends).collect::<Vec<_>>())?;
        self.names.iter().try_for_each(|name| players.put(name.as_bytes()))?;
        Ok(players)
    }

    pub fn finish(mut self) -> Result<SegmentEntry> {
        self.flush_block()?;
        let mut sinks = vec![
            (Part::Players, self.write_players()?),
            (Part::Headers, self.headers),
            (Part::Moves, self.moves),
            (Part::Skip, self.skip),
            (Part::Starts, self.starts),
            (Part::Oversize, self.oversize),
            (Part::Notes, self.notes),
            (Part::Noted, self.noted),
            (Part::Games, self.games.into_inner()?),
            (Part::Rejects, self.rejects.into_inner()?),
        ];
        if let Some(plies) = self.plies {
            sinks.push((Part::Plies, plies.into_inner()?));
        }
        let files = sinks.into_iter().map(|(part, sink)| Ok((part, sink.finish()?)));
        seal(&self.folder, self.entry, &files.collect::<Result<_>>()?)
    }
}

/// Writes the sums file, and completes the entry.
pub fn seal(folder: &Path, mut entry: SegmentEntry, files: &BTreeMap<Part, Written>) -> Result<SegmentEntry> {
    let sums: Vec<u32> = files.values().flat_map(|file| file.sums.iter().copied()).collect();
    let mut sink = Sink::create(folder.join(Part::Sums.path(entry.number)))?;
    sink.put(&sums)?;
    entry.checksum = crc32fast::hash(bytemuck::cast_slice(&sums));
    entry.files = files
        .iter()
        .map(|(&part, file)| (part, file.len))
        .chain([(Part::Sums, sink.finish()?.len)])
        .collect();
    Ok(entry)
}

fn append_row_group(file: &mut SerializedFileWriter<Sink>, chunks: Vec<ArrowColumnChunk>) -> Result<()> {
    if !chunks.is_empty() {
        let mut row_group = file.next_row_group()?;
        chunks.into_iter().try_for_each(|chunk| chunk.append_to_row_group(&mut row_group))?;
        row_group.close()?;
    }
    Ok(())
}
