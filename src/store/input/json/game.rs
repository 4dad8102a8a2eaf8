//! This module converts one JSON record to tags and movetext. The record is a game of Lichess or Chess.com, a string of
//! PGN, or else an object that is read as a row of a table.
//!
//! No record becomes a tree of values, which can take a hundred times the memory of its text.

use std::fmt;

use plyscan_engine::chess::Tags;
use plyscan_engine::encoding::decode;
use plyscan_engine::pgn::{Defect, limits};
use serde::Deserializer;
use serde::de::{self, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::chess_com::ChessComGame;
use super::lichess_fields::LichessGame;
use crate::input::game_record::GameRecord;
use crate::input::raw::{RawKind, RawRecord};
use crate::input::tables::fields::ChosenColumns;
use crate::input::tables::heading::{Heading, Notation};
use crate::table::Cells;

/// The depth to which nested objects are flattened: `players.white.user.name` has four parts.
const NESTING: usize = 4;

/// Reads the records of one batch.
pub struct JsonReader<'a> {
    chosen: &'a ChosenColumns,
    notation: &'a Notation,
    /// The heading of the last row. The next one nearly always has the same keys.
    heading: Option<Heading>,
}

/// A record, as far as it must be read to know its kind.
enum JsonRecord {
    Game(GameRecord),
    Row(FlatObject),
}

impl<'a> JsonReader<'a> {
    pub fn new(chosen: &'a ChosenColumns, notation: &'a Notation) -> JsonReader<'a> {
        JsonReader { chosen, notation, heading: None }
    }

    pub fn read(&mut self, text: &str) -> Result<GameRecord, Defect> {
        match parse(text)? {
            JsonRecord::Game(game) => Ok(game),
            JsonRecord::Row(row) => match self.heading_for(&row.names) {
                Some(heading) => heading.record(&row.cells),
                None => Err(Defect::BadRecord("the record has no pgn, movetext, moves or fen".to_owned())),
            },
        }
    }

    /// Returns the heading and the cells of the record, or `None` if it is not a row of a table of games.
    pub fn as_row(&mut self, text: &str) -> Option<(&Heading, Cells)> {
        let JsonRecord::Row(row) = parse(text).ok()? else { return None };
        Some((self.heading_for(&row.names)?, row.cells))
    }

    fn heading_for(&mut self, names: &[String]) -> Option<&Heading> {
        if self.heading.as_ref().is_none_or(|heading| heading.names() != names) {
            self.heading = Heading::new(names, self.chosen);
            if let Some(heading) = &mut self.heading {
                heading.notation = self.notation.clone();
            }
        }
        self.heading.as_ref()
    }
}

/// Returns what the first records of a file show about its notation. Only rows of a table in JSON show anything.
pub fn notation_of(records: &[RawRecord], chosen: &ChosenColumns) -> Notation {
    let mut rows = Vec::new();
    for record in records.iter().filter(|record| matches!(record.kind, RawKind::Json)) {
        if let Ok(JsonRecord::Row(row)) = parse(&decode(&record.bytes))
            && let Some(heading) = Heading::new(&row.names, chosen)
        {
            rows.push((heading, row.cells));
        }
    }
    Notation::from_rows(rows.iter().map(|(heading, cells)| (heading, cells)))
}

fn parse(text: &str) -> Result<JsonRecord, Defect> {
    // Nearly every record that is read in bulk is Lichess's.
    let as_lichess = match serde_json::from_str::<LichessGame>(text) {
        Ok(game) if game.moves.is_some() || game.pgn.is_some() => return game.record().map(JsonRecord::Game),
        other => other,
    };
    let value: &RawValue =
        serde_json::from_str(text).map_err(|error| malformed("this is not JSON", &error))?;
    if let Ok(pgn) = serde_json::from_str::<String>(value.get()) {
        return GameRecord::new(Tags::default(), pgn).map(JsonRecord::Game);
    } else if !value.get().starts_with('{') {
        return Err(Defect::BadRecord("the record is not an object".to_owned()));
    }
    let mut row = FlatObject::default();
    row.add("", value, 0).map_err(|error| malformed("the record cannot be read", &error))?;
    let has = |name: &str| row.names.iter().any(|own| own == name);
    if let Ok(game) = as_lichess
        && (has("createdAt") || Heading::new(&row.names, &ChosenColumns::default()).is_none())
    {
        game.record().map(JsonRecord::Game)
    } else if (has("rules") && has("url")) || (has("white.username") && has("pgn")) {
        let game = serde_json::from_str::<ChessComGame>(text);
        let game = game.map_err(|error| malformed("this is not a game of Chess.com", &error))?;
        game.record().map(JsonRecord::Game)
    } else if row.has_list_of_players {
        Err(Defect::BadRecord(
            "the record has a list for each column; save one record for each game".to_owned(),
        ))
    } else {
        Ok(JsonRecord::Row(row))
    }
}

/// Describes a JSON error. Its line number counts from the start of the record, and is left out if it is 1.
fn malformed(what: &str, error: &serde_json::Error) -> Defect {
    let error = error.to_string();
    Defect::BadRecord(format!("{what}: {}", error.replace(" at line 1 column", " at column")))
}

/// The values of an object as cells. A value inside another object has a name such as `white.rating`.
#[derive(Default)]
struct FlatObject {
    names: Vec<String>,
    cells: Cells,
    /// Whether `white` holds a list, as it does if a whole table was saved column by column.
    has_list_of_players: bool,
}

impl FlatObject {
    fn add(&mut self, name: &str, value: &RawValue, depth: usize) -> serde_json::Result<()> {
        let mut reader = serde_json::Deserializer::from_str(value.get());
        let mut cell = String::new();
        match value.get().as_bytes()[0] {
            b'{' if depth < NESTING => return reader.deserialize_map(Members { row: self, name, depth }),
            b'[' => {
                self.has_list_of_players |= name.eq_ignore_ascii_case("white");
                reader.deserialize_seq(ListItems(&mut cell))?;
            }
            _ => append_text(value, &mut cell)?,
        }
        if self.names.len() == limits::TAGS {
            return Err(de::Error::custom(Defect::TooManyTags));
        }
        self.names.push(name.to_owned());
        self.cells.push(&cell);
        Ok(())
    }
}

fn append_text(value: &RawValue, cell: &mut String) -> serde_json::Result<()> {
    match value.get() {
        "null" => {}
        text if text.starts_with('"') => cell.push_str(&serde_json::from_str::<String>(text)?),
        text => cell.push_str(text),
    }
    Ok(())
}

/// The visitor that adds the members of the object `name` to `row`.
struct Members<'a> {
    row: &'a mut FlatObject,
    name: &'a str,
    depth: usize,
}

impl<'de> Visitor<'de> for Members<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<(), A::Error> {
        /// The most characters of a key that are kept. A tag's name has no more, and the limit keeps a long key from
        /// being copied for each value below it.
        const KEY_LETTERS: usize = 255;
        while let Some((key, value)) = object.next_entry::<String, &RawValue>()? {
            let mut name = if self.depth == 0 { String::new() } else { format!("{}.", self.name) };
            name.extend(key.chars().take(KEY_LETTERS));
            self.row.add(&name, value, self.depth + 1).map_err(de::Error::custom)?;
        }
        Ok(())
    }
}

/// Writes the items of a list with spaces between them.
struct ListItems<'a>(&'a mut String);

impl<'de> Visitor<'de> for ListItems<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        while let Some(item) = list.next_element::<&RawValue>()? {
            append_text(item, self.0).map_err(de::Error::custom)?;
            self.0.push(' ');
        }
        Ok(())
    }
}
