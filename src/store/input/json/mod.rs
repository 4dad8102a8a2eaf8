//! This module cuts a JSON document into records as it is read. It accepts objects, lists of them, and lists under the
//! key `games`, as Chess.com has them.
//!
//! Only one record is held at a time, and its size is limited, so a document may be of any length. Each record is
//! passed on as text, and is interpreted later on another thread.

pub mod chess_com;
pub mod game;
pub mod lichess;
pub mod lichess_fields;
pub mod values;

use std::cell::Cell;
use std::fmt;
use std::io::{self, BufReader, Read};

use plyscan_engine::pgn::limits;
use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::Value;
use serde_json::value::RawValue;

use super::error::{cut_off, no_games};
use super::raw::{Push, RawKind, RawRecord};
use super::tables::fields::{Field, column_key};

pub fn read(input: impl Read, push: Push<'_>) -> io::Result<()> {
    let meter = Meter { line: Cell::new(1), record_bytes: Cell::new(0) };
    let mut reader =
        serde_json::Deserializer::from_reader(Metered { input: BufReader::new(input), meter: &meter });
    let mut records = Records { meter: &meter, count: 0, push, is_in_games_key: false, plain_games: None };
    loop {
        // If another value follows, `end` reports a syntax error.
        let read = match reader.end() {
            Ok(()) => return Ok(()),
            Err(error) if error.is_syntax() => (&mut records).deserialize(&mut reader),
            Err(error) => Err(error),
        };
        match read {
            Ok(()) => {}
            Err(error) if error.is_io() => return Err(error.into()),
            Err(error) if error.is_eof() => return Err(cut_off(error)),
            Err(error) if records.count == 0 => {
                return Err(no_games(format!("this is not JSON of games: {error}")));
            }
            Err(error) => return Err(io::Error::other(format!("the JSON is malformed: {error}"))),
        }
    }
}

/// The position in the input, which the reader updates and the visitor consults.
struct Meter {
    line: Cell<u64>,
    /// The number of bytes read since the last record ended.
    record_bytes: Cell<usize>,
}

/// A reader that counts lines, and fails if a record is longer than a game may be. The counts are exact because the
/// parser takes one byte at a time.
struct Metered<'a, R> {
    input: BufReader<R>,
    meter: &'a Meter,
}

impl<R: Read> Read for Metered<'_, R> {
    #[inline]
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Meter { line, record_bytes } = self.meter;
        let len = self.input.read(buffer)?;
        line.set(line.get() + buffer[..len].iter().filter(|&&byte| byte == b'\n').count() as u64);
        record_bytes.set(record_bytes.get() + len);
        if record_bytes.get() > limits::GAME_BYTES {
            return Err(too_large(line.get()));
        }
        Ok(len)
    }
}

#[cold]
fn too_large(line: u64) -> io::Error {
    io::Error::other(format!(
        "a record at line {line} is longer than the limit of {} MiB",
        limits::GAME_BYTES >> 20
    ))
}

/// The visitor that descends into lists and passes each record to `push`.
struct Records<'a, 'p> {
    meter: &'a Meter,
    count: u64,
    push: Push<'p>,
    /// Whether the next value stands directly under a key `games`.
    is_in_games_key: bool,
    /// The value under the key `games`, if it is neither a list nor an object. It is then an ordinary field, such as a
    /// player's number of games.
    plain_games: Option<Value>,
}

impl Records<'_, '_> {
    fn push<E: de::Error>(&mut self, line: u64, text: String) -> Result<(), E> {
        self.count += 1;
        self.meter.record_bytes.set(0);
        let record = RawRecord { line, number: Some(self.count), bytes: text.into(), kind: RawKind::Json };
        (self.push)(record).map_err(E::custom)
    }

    /// Takes a value that is neither a list nor an object.
    fn push_plain<E: de::Error>(&mut self, value: impl Into<Value>) -> Result<(), E> {
        if self.is_in_games_key {
            self.plain_games = Some(value.into());
            return Ok(());
        }
        self.push(self.meter.line.get(), value.into().to_string())
    }
}

fn holds_game(key: &str) -> bool {
    key.eq_ignore_ascii_case("fen") || matches!(Field::from_key(&column_key(key)), Some((Field::Moves, _)))
}

impl<'de> DeserializeSeed<'de> for &mut Records<'_, '_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for &mut Records<'_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a game or a list of games")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        self.is_in_games_key = false;
        while list.next_element_seed(&mut *self)?.is_some() {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<(), A::Error> {
        self.is_in_games_key = false;
        let (line, mut text) = (self.meter.line.get(), String::new());
        let (mut is_game, mut has_games) = (false, false);
        while let Some(key) = object.next_key::<String>()? {
            let value = if key == "games" && !is_game {
                self.is_in_games_key = true;
                object.next_value_seed(&mut *self)?;
                self.is_in_games_key = false;
                let Some(plain) = self.plain_games.take() else {
                    has_games = true;
                    continue;
                };
                plain.to_string().into_boxed_str()
            } else {
                object.next_value::<Box<RawValue>>()?.into()
            };
            is_game = is_game || holds_game(&key);
            text.extend([
                if text.is_empty() { "" } else { "," },
                &Value::String(key).to_string(),
                ":",
                &value,
            ]);
            // The meter starts again with each game in a list, so it does not see all of this record.
            if text.len() > limits::GAME_BYTES {
                return Err(de::Error::custom(too_large(line)));
            }
        }
        if has_games && !is_game { Ok(()) } else { self.push(line, format!("{{{text}}}")) }
    }

    fn visit_str<E: de::Error>(self, pgn: &str) -> Result<(), E> {
        self.push_plain(pgn)
    }

    fn visit_unit<E: de::Error>(self) -> Result<(), E> {
        self.push_plain(())
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<(), E> {
        self.push_plain(number)
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<(), E> {
        self.push_plain(number)
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<(), E> {
        self.push_plain(number)
    }

    fn visit_bool<E: de::Error>(self, value: bool) -> Result<(), E> {
        self.push_plain(value)
    }
}
