//! Streams the records out of JSON: objects, lists of them, and lists under the key `games`, as Chess.com has them.

use std::cell::Cell;
use std::fmt;
use std::io::{self, BufReader, Read};

use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

use super::raw::{Push, RawKind, RawRecord};
use super::trouble::{cut_off, no_games};
use crate::pgn::limits;

pub fn read(input: impl Read, push: Push<'_>) -> io::Result<()> {
    let meter = Meter { line: Cell::new(1), record_bytes: Cell::new(0) };
    let mut reader =
        serde_json::Deserializer::from_reader(Metered { input: BufReader::new(input), meter: &meter });
    let mut records = Records { meter: &meter, count: 0, push };
    loop {
        // It is an error of syntax that says that another value follows.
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

struct Meter {
    line: Cell<u64>,
    /// Since the last record.
    record_bytes: Cell<usize>,
}

/// Keeps the place, and the limit of a game. The parser takes one byte at a time.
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

struct Records<'a, 'p> {
    meter: &'a Meter,
    count: u64,
    push: Push<'p>,
}

impl Records<'_, '_> {
    /// As text, which takes less room than a value while it waits.
    fn push<E: de::Error>(&mut self, line: u64, record: &Value) -> Result<(), E> {
        self.count += 1;
        self.meter.record_bytes.set(0);
        let bytes = serde_json::to_vec(record).map_err(E::custom)?;
        (self.push)(RawRecord { line, number: Some(self.count), bytes, kind: RawKind::Json })
            .map_err(E::custom)
    }

    fn push_plain<E: de::Error>(&mut self, value: impl Into<Value>) -> Result<(), E> {
        self.push(self.meter.line.get(), &value.into())
    }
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
        while list.next_element_seed(&mut *self)?.is_some() {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<(), A::Error> {
        let (line, mut fields, mut has_games) = (self.meter.line.get(), Map::new(), false);
        while let Some(key) = object.next_key::<String>()? {
            if key == "games" {
                has_games = true;
                object.next_value_seed(&mut *self)?;
            } else {
                fields.insert(key, object.next_value()?);
            }
        }
        if has_games { Ok(()) } else { self.push(line, &Value::Object(fields)) }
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
}
