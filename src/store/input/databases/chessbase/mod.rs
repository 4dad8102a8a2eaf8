//! This module reads a ChessBase database, through the parsers and the move decoder of the `cbvault` crates.
//!
//! The file `.cbh` has a header for each game, with the offsets of its moves in `.cbg` and of its annotations in `.cba`.
//! Players, tournaments and the like are *entities*, which have files of their own. `.cbj` extends each header.
//!
//! The crate's own PGN is not used. It lacks most tags and all clocks, gives a castling right to the wrong rook, and drops
//! the last letter of a name such as José.

mod annotations;
mod countries;
mod errors;
mod extensions;
mod moves;
mod tags;
mod whole;

use std::io::{self, BufReader, Read, Seek};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use cbvault_format::cbh::{self, Entities, GameHeader};
use cbvault_format::game::RecordKind;

use self::annotations::Annotations;
use self::errors::unusable;
use self::extensions::{Extensions, Offsets};
use self::tags::StoredTags;
use super::damage::{Damage, damaged};
use super::records::{RecordFile, lacks_games, next_record, open};
use super::stored::{DatabaseOptions, Decode, LeftOut, PushGame, StoredGame};
use super::writer::GameWriter;
use crate::database_files::DatabaseFiles;
use crate::input::error::is_cut_off;

/// A record of moves begins with a byte of flags, and its whole size in three bytes.
const MOVES_HEAD: usize = 4;

pub fn read<R: Read + Seek>(
    files: &DatabaseFiles,
    index: R,
    moves: R,
    options: DatabaseOptions,
    push: PushGame<'_>,
) -> io::Result<LeftOut> {
    let mut index = BufReader::new(index);
    let file_header = next_record::<{ cbh::RECORD_SIZE }>(&mut index, "cbh").ok().flatten();
    let file_header = file_header.filter(|header| header[3..5] == [0, cbh::RECORD_SIZE as u8]);
    let file_header = file_header.ok_or_else(|| damaged("cbh", "the header is not ChessBase's"))?;
    // With `salvage`, the error for a file that is cut off waits until the games have been read.
    let checked = match whole::check(files) {
        Err(error) if !(options.salvage && is_cut_off(&error)) => return Err(error),
        checked => checked,
    };
    let entities =
        Arc::new(Entities::open(&std::path::absolute(files.main())?.with_extension("")).map_err(unusable)?);
    let mut moves = RecordFile::new(moves, "cbg", options.salvage)?;
    let mut annotations = RecordFile::new(open(files, "cba")?, "cba", options.salvage)?;
    let mut extensions = Extensions::open(files);
    let has_long_offsets = moves.len.max(annotations.len) > u32::MAX.into();

    let (mut left_out, mut id) = (LeftOut::default(), 0);
    while let Some(record) = next_record(&mut index, "cbh")? {
        id += 1;
        let (header, extension, number) =
            (GameHeader::from_bytes(id, &record), extensions.next_one(), u64::from(id));
        match header.kind() {
            // Room is sometimes set aside past the last game.
            RecordKind::Unknown(_) if id >= next_id(&file_header) => continue,
            _ if header.is_deleted() => left_out.deleted += 1,
            RecordKind::Text => left_out.texts += 1,
            _ => {
                let short = Offsets {
                    moves: header.moves_offset().into(),
                    annotations: header.annotations_offset().into(),
                };
                let lacks_long =
                    || damaged("cbj", "the offsets are missing that a database past 4 GiB needs");
                let offsets =
                    if has_long_offsets { extension.offsets.ok_or_else(lacks_long)? } else { short };
                let moves_size = |head: &[u8]| u32::from_be_bytes([0, head[1], head[2], head[3]]) as usize;
                let game = ChessBaseGame {
                    moves: moves.read_sized(number, offsets.moves, MOVES_HEAD, moves_size)?,
                    annotations: match offsets.annotations {
                        0 => Ok(Vec::new()),
                        at => annotations.read_sized(
                            number,
                            at,
                            cbh::annotations::HEAD,
                            cbh::annotations::record_size,
                        )?,
                    },
                    tags: StoredTags { header, teams: extension.teams, entities: entities.clone(), options },
                };
                let bytes = [&game.moves, &game.annotations].into_iter().flatten().map(Vec::len).sum();
                push(StoredGame { number, bytes, content: Box::new(game) })?;
            }
        }
    }
    if id + 1 < next_id(&file_header) {
        return Err(lacks_games("cbh"));
    }
    checked.map(|()| left_out)
}

/// Returns the id that the next game would get.
fn next_id(file_header: &[u8; cbh::RECORD_SIZE]) -> u32 {
    u32::from_be_bytes([file_header[6], file_header[7], file_header[8], file_header[9]])
}

struct ChessBaseGame {
    tags: StoredTags,
    moves: Result<Vec<u8>, Damage>,
    /// The record is empty if the game has no annotations.
    annotations: Result<Vec<u8>, Damage>,
}

impl Decode for ChessBaseGame {
    /// A panic inside the crates costs only this game.
    fn decode(&self, out: &mut GameWriter) -> Result<(), Damage> {
        catch_unwind(AssertUnwindSafe(|| self.write(out)))
            .unwrap_or_else(|_| Err(Damage::new("its record is damaged")))
    }
}

impl ChessBaseGame {
    fn write(&self, out: &mut GameWriter) -> Result<(), Damage> {
        let StoredTags { header, options, .. } = &self.tags;
        tags::write(&self.tags, out)?;
        if header.kind() != RecordKind::Game {
            return Err(Damage::new("its header is damaged"));
        }
        let record = self.annotations.as_ref().map_err(Damage::clone);
        let (annotations, fault) =
            match record.and_then(|record| Annotations::parse(record, header.id(), *options)) {
                Ok(annotations) => (annotations, None),
                Err(damage) => (Annotations::none(*options), Some(damage)),
            };
        moves::write(self.moves.as_ref().map_err(Damage::clone)?, header, &annotations, out)?;
        fault.map_or(Ok(()), Err)
    }
}
