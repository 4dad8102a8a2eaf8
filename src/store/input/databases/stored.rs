//! This module has what the readers of both programs are given, and what they pass on.

use std::borrow::Cow;
use std::io;

use encoding_rs::{Encoding, WINDOWS_1252};
use plyscan_engine::pgn::{EntrySink, ReadOptions};

use super::damage::Damage;
use super::writer::GameWriter;

/// How a database is read.
#[derive(Clone, Copy, Default)]
pub struct DatabaseOptions {
    /// The encoding of the text that is not UTF-8, or `None` for Windows-1252.
    pub encoding: Option<&'static Encoding>,
    /// Whether the games of a truncated database are kept, as far as it has them.
    pub salvage: bool,
}

impl DatabaseOptions {
    /// Decodes a name or a comment. One database may mix UTF-8 with an older encoding.
    pub fn text(self, bytes: &[u8]) -> Cow<'_, str> {
        let otherwise = |_| self.encoding.unwrap_or(WINDOWS_1252).decode_without_bom_handling(bytes).0;
        str::from_utf8(bytes).map_or_else(otherwise, Cow::Borrowed)
    }
}

/// A game as its database stores it.
pub trait Decode: Send + Sync {
    /// Writes the tags, and then the moves up to any damage.
    fn decode(&self, out: &mut GameWriter) -> Result<(), Damage>;
}

pub struct StoredGame {
    /// The game's number in its database, from 1.
    pub number: u64,
    /// The number of bytes of its moves and annotations.
    pub bytes: usize,
    pub content: Box<dyn Decode>,
}

impl StoredGame {
    /// Estimates the size of the game as PGN, in bytes.
    pub fn size(&self) -> usize {
        const OF_TAGS: usize = 256;
        const PER_STORED_BYTE: usize = 5;
        OF_TAGS + PER_STORED_BYTE * self.bytes
    }

    /// Passes the game, or its refusal, to `entries`.
    pub fn read(&self, options: &ReadOptions, entries: &mut dyn EntrySink) {
        let mut out = GameWriter::new();
        let damage = self.content.decode(&mut out).err();
        entries.push(out.finish(self.number, damage, options.salvage));
    }
}

/// The records of a database that hold no game of it.
#[derive(Clone, Copy, Debug, Default)]
pub struct LeftOut {
    pub deleted: u64,
    pub texts: u64,
}

pub type PushGame<'a> = &'a mut dyn FnMut(StoredGame) -> io::Result<()>;

/// Writes a date that both programs pack in the same way: the day in five bits, the month in four, and then the year.
pub fn date_text(packed: u32) -> Option<String> {
    let part =
        |value: u32, digits: usize| if value == 0 { "?".repeat(digits) } else { format!("{value:0digits$}") };
    (packed != 0).then(|| [part(packed >> 9, 4), part(packed >> 5 & 15, 2), part(packed & 31, 2)].join("."))
}
