//! This module reads a Scid database of version 4 or 5.
//!
//! The index has an entry of a fixed size for each game, which refers to the file of names. The third file has each game's
//! other tags, its start, its moves and its comments, in the same form in both versions.

mod index;
mod moves;
mod names;
mod pieces;
mod text;

use std::io::{self, BufReader, Read, Seek};
use std::sync::Arc;

use self::index::{Index, IndexEntry};
use self::names::{NameKind, Names};
use self::text::{decode_text, terminated};
use super::damage::Damage;
use super::records::RecordFile;
use super::stored::{DatabaseOptions, Decode, LeftOut, PushGame, StoredGame, date_text};
use super::writer::GameWriter;
use crate::database_files::DatabaseFormat;

/// The names of the results and of the kinds of rating, by their codes.
const RESULTS: [&str; 4] = ["*", "1-0", "0-1", "1/2-1/2"];
const RATINGS: [&str; 7] = ["Elo", "Rating", "Rapid", "ICCF", "USCF", "DWZ", "ECF"];
/// The length of a tag's name is at most this. Each greater length stands for one of `COMMON_TAGS`.
const LONGEST_TAG_NAME: u8 = 240;
const COMMON_TAGS: [&str; 10] = [
    "WhiteCountry",
    "BlackCountry",
    "Annotator",
    "PlyCount",
    "EventDate",
    "Opening",
    "Variation",
    "Setup",
    "Source",
    "SetUp",
];

pub struct ScidFiles<R, N> {
    pub index: R,
    pub moves: R,
    pub names: N,
}

pub fn read<R: Read + Seek>(
    format: DatabaseFormat,
    files: ScidFiles<R, impl Read>,
    options: DatabaseOptions,
    push: PushGame<'_>,
) -> io::Result<LeftOut> {
    let mut index = Index::open(format, BufReader::new(files.index))?;
    let names = Arc::new(Names::read(format, BufReader::new(files.names), options)?);
    let mut moves = RecordFile::new(files.moves, format.extensions()[1], options.salvage)?;
    let (mut left_out, mut number) = (LeftOut::default(), 0);
    while let Some(entry) = index.next_entry()? {
        number += 1;
        if entry.is_deleted {
            left_out.deleted += 1;
            continue;
        }
        let (data, bytes) = (moves.read(number, entry.offset, entry.len)?, entry.len);
        push(StoredGame {
            number,
            bytes,
            content: Box::new(ScidGame { entry, data, names: names.clone(), options }),
        })?;
    }
    Ok(left_out)
}

struct ScidGame {
    entry: IndexEntry,
    data: Result<Vec<u8>, Damage>,
    names: Arc<Names>,
    options: DatabaseOptions,
}

impl Decode for ScidGame {
    fn decode(&self, out: &mut GameWriter) -> Result<(), Damage> {
        self.write_index_tags(out)?;
        let mut data = &self.data.as_ref().map_err(Damage::clone)?[..];
        let cut = || Damage::new("its tags are cut off");
        self.write_other_tags(&mut data, out).ok_or_else(cut)?;
        let has_fen = data.split_off_first().ok_or_else(cut)? & 1 == 1;
        let fen = if has_fen {
            Some(decode_text(terminated(&mut data).ok_or_else(cut)?, self.options))
        } else {
            None
        };
        if let Some(fen) = &fen {
            out.set_up(fen)?;
        }
        if self.entry.is_chess960 && out.tags.get("Variant").is_none() {
            out.tag("Variant", "Chess960");
        }
        moves::write(data, fen.as_deref(), self.options, out)
    }
}

impl ScidGame {
    fn write_index_tags(&self, out: &mut GameWriter) -> Result<(), Damage> {
        let entry = &self.entry;
        let name =
            |kind, id| self.names.get(kind, id).ok_or_else(|| Damage::new("one of its names is missing"));
        out.tag("Event", name(NameKind::Event, entry.event)?);
        out.tag("Site", name(NameKind::Site, entry.site)?);
        out.tags.set_known("Date", date_text(entry.date));
        out.tag("Round", name(NameKind::Round, entry.round)?);
        out.tag("White", name(NameKind::Player, entry.players.white)?);
        out.tag("Black", name(NameKind::Player, entry.players.black)?);
        out.tag("Result", RESULTS.get(entry.result).ok_or_else(|| Damage::new("its result is damaged"))?);
        for (side, rating) in [("White", entry.ratings.white), ("Black", entry.ratings.black)] {
            if rating.value > 0 {
                out.tag(
                    &[side, RATINGS.get(rating.kind).unwrap_or(&"Rating")].concat(),
                    &rating.value.to_string(),
                );
            }
        }
        out.tags.set_known("ECO", eco_text(entry.eco));
        out.tags.set_known("EventDate", date_text(entry.event_date));
        Ok(())
    }

    /// Reads the tags that the index has no room for. Returns `None` if they are cut off.
    fn write_other_tags(&self, data: &mut &[u8], out: &mut GameWriter) -> Option<()> {
        loop {
            let name = match *data.split_off_first()? {
                0 => return Some(()),
                // This stood for an event's date of three bytes, which Scid itself no longer reads.
                u8::MAX => {
                    data.split_off(..3)?;
                    continue;
                }
                len @ ..=LONGEST_TAG_NAME => {
                    let name = decode_text(data.split_off(..len.into())?, self.options);
                    Some(name.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_"))
                }
                code => {
                    COMMON_TAGS.get(usize::from(code - LONGEST_TAG_NAME - 1)).map(|name| (*name).to_owned())
                }
            };
            let len = *data.split_off_first()?;
            let value = decode_text(data.split_off(..len.into())?, self.options);
            // The start of the game is stored apart from its tags.
            let is_of_start =
                |name: &String| name.eq_ignore_ascii_case("SetUp") || name.eq_ignore_ascii_case("FEN");
            if let Some(name) = name.filter(|name| !is_of_start(name)) {
                out.tag(&name, &value);
            }
        }
    }
}

/// Writes an ECO code, with any extension of Scid's such as the `a1` of `B07a1`.
fn eco_text(code: u32) -> Option<String> {
    /// A basic code is followed by 26 letters, each alone and with four digits.
    const PER_BASIC_CODE: u32 = 1 + 26 * 5;
    let (basic, extension) = (code.checked_sub(1)? / PER_BASIC_CODE, (code - 1) % PER_BASIC_CODE);
    let mut text = format!("{}{:02}", "ABCDE".chars().nth(basic as usize / 100)?, basic % 100);
    if let Some(extension) = extension.checked_sub(1) {
        text.push(char::from(b'a' + (extension / 5) as u8));
        text.extend(char::from_digit(extension % 5, 10).filter(|&digit| digit != '0'));
    }
    Some(text)
}
