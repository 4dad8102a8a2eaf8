//! This module detects the format of an input from its first bytes.
//!
//! [`Container`] recognises binary formats by their magic numbers, and [`TextFormat`] tells the text formats apart. A
//! file's name plays no part, because pipes have none and files are often misnamed. A name only decides whether a
//! file of a folder or an archive is read, and whether it must hold games, which is its [`ExpectedContent`].

use plyscan_engine::encoding::decode;
use plyscan_engine::pgn::{TagLine, blank_prefix, numbered_move};

use crate::input::databases::foreign;
use crate::input::epd;
use crate::input::tables::csv::GameTable;
use crate::input::tables::fields::ChosenColumns;
use crate::input::tables::heading::Heading;
use crate::table::{TITLE_LINES, TableLayout};

/// The number of bytes in which a magic number is sought. It is enough for that of a tar archive.
pub const MAGIC_BYTES: u64 = 512;
/// The number of bytes from which a text format is detected. Several games of any format fit in it.
pub const HEAD_BYTES: u64 = 256 << 10;

pub const NO_GAME_IN_TEXT: &str = "this is not PGN: it holds no game. Nor is it a list of positions, JSON of games, \
    or a table with a column named pgn, movetext, moves or FEN; --column moves=NAME names another";
pub const NO_GAME_IN_JSON: &str =
    "this is not PGN, but JSON in which no record has a game under pgn, movetext, moves or fen";
pub const NO_GAME_IN_TABLE: &str = "no row of this table holds a game";
const NO_HEADING: &str = "this is a table with PGN in its cells, but no heading names their column pgn; \
    --column moves=NAME names another";

/// A format that is recognised by its magic number.
#[derive(Clone, Copy)]
pub enum Container {
    Zstd,
    Gzip,
    Bzip2,
    Xz,
    Tar,
    /// The archive in which ChessBase packs a database.
    Cbv,
    Indexed(Indexed),
    /// A format that cannot be read, with the message that says so.
    Foreign(&'static str),
}

/// A format that has an index at its end, and so cannot be read as a stream.
#[derive(Clone, Copy)]
pub enum Indexed {
    Zip,
    SevenZip,
    Parquet,
}

const MAGIC_NUMBERS: [(&[u8], Container); 14] = [
    (b"\x28\xb5\x2f\xfd", Container::Zstd),
    (b"\x1f\x8b", Container::Gzip),
    (b"\xfd7zXZ\0", Container::Xz),
    (b"PK\x03\x04", Container::Indexed(Indexed::Zip)),
    (b"PK\x05\x06", Container::Indexed(Indexed::Zip)),
    (b"7z\xbc\xaf", Container::Indexed(Indexed::SevenZip)),
    (b"PAR1", Container::Indexed(Indexed::Parquet)),
    (b"Rar!\x1a", Container::Foreign("this is a RAR archive; unpack it first")),
    (b"%PDF-", Container::Foreign("this is a PDF file, not PGN")),
    (b"\x89PNG", Container::Foreign("this is a PNG image, not PGN")),
    (
        b"Scid.s",
        Container::Foreign(
            "this is one file of a Scid database; name it beside its other two, all with the extensions that Scid gave them",
        ),
    ),
    (
        b"SQLite format 3",
        Container::Foreign(
            "this is an SQLite database, such as En Croissant keeps; export its games as PGN there",
        ),
    ),
    (b"{\\rtf", Container::Foreign("this is rich text, not PGN; save it as plain text")),
    (
        b"version https://git-lfs",
        Container::Foreign("this is a Git LFS pointer, not the file; run `git lfs pull`"),
    ),
];

impl Container {
    /// Returns the format whose magic number `head` has, or `None` for text.
    pub fn from_magic(head: &[u8]) -> Option<Container> {
        match head {
            // The input begins with a skippable frame of zstd.
            [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Some(Container::Zstd),
            [b'B', b'Z', b'h', b'1'..=b'9', ..] => Some(Container::Bzip2),
            [0, 0, _, 0, 46, 1, ..] => Some(Container::Foreign(
                "this is one file of a ChessBase database; name it beside the others, all with the extensions that ChessBase gave them",
            )),
            // The open bytes count the members, and 173 is the size of each one's entry.
            [8, 0, _, _, 173, 0, 3, 0, ..] => Some(Container::Cbv),
            _ if matches!(head.get(257..263), Some(b"ustar\0" | b"ustar ")) => Some(Container::Tar),
            _ => MAGIC_NUMBERS
                .iter()
                .find(|(magic, _)| head.starts_with(magic))
                .map(|&(_, container)| container),
        }
    }
}

pub enum TextFormat {
    Pgn,
    /// No format was recognised. The text may yet turn out to be PGN.
    Unknown,
    /// JSON with a record on each line.
    JsonLines,
    /// Any other JSON. It begins at the offset `start`, after any byte-order mark.
    Json {
        start: usize,
    },
    Table(GameTable),
    Positions,
}

impl TextFormat {
    /// Detects the format of a text that begins with `head`. Fails, with a message for the user, for a table of games
    /// in which no column is known to hold the moves.
    pub fn detect(head: &[u8], chosen: &ChosenColumns) -> Result<TextFormat, String> {
        let lines = || head.split(|&byte| byte == b'\n').map(|line| &line[blank_prefix(line)..]);
        let has_tags = |kind| lines().any(|line| TagLine::from_line(line) == Some(kind));
        if blank_prefix(head) == head.len() || has_tags(TagLine::Plain) {
            return Ok(TextFormat::Pgn);
        }
        if let Some(format) = json_format(head) {
            return Ok(format);
        }
        let (mut start, mut without_moves) = (0, None);
        for line in head.split_inclusive(|&byte| byte == b'\n').take(TITLE_LINES) {
            let text = &line[blank_prefix(line)..];
            if let Some(table) = GameTable::beginning_at(head, start, chosen) {
                return Ok(TextFormat::Table(table));
            } else if let Some(layout) = TableLayout::with_heading_at(head, start, Heading::has_players) {
                without_moves = without_moves.or(Some(layout));
            } else if epd::begins_with_board(&decode(text)) {
                return Ok(TextFormat::Positions);
            } else if numbered_move(text).is_some() {
                break;
            }
            start += line.len();
        }
        match without_moves {
            Some(TableLayout { names, .. }) => Err(format!(
                "this table has no column named pgn, movetext, moves or FEN, but {}; \
                 name the column of the moves with --column moves=NAME",
                names.join(", ")
            )),
            None if has_tags(TagLine::InCell) => Err(NO_HEADING.to_owned()),
            None => Ok(TextFormat::Unknown),
        }
    }
}

/// Returns whether `text` begins as `{"key":` does. A PGN comment hardly ever does.
fn begins_object(text: &[u8]) -> bool {
    let key = text.strip_prefix(b"{").and_then(|rest| rest.trim_ascii_start().strip_prefix(b"\""));
    let after_key = key.and_then(|key| Some(&key[memchr::memchr(b'"', key)? + 1..]));
    after_key.is_some_and(|rest| rest.trim_ascii_start().starts_with(b":"))
}

fn begins_json(text: &[u8]) -> bool {
    match text.strip_prefix(b"[").map(<[u8]>::trim_ascii_start) {
        Some(inside) => begins_object(inside) || inside.starts_with(b"\"") || inside.trim_ascii_end() == b"]",
        None => begins_object(text),
    }
}

/// Returns the kind of JSON that `head` begins, or `None` if it is not JSON. JSON Lines is preferred, because a bad
/// line then spoils no other.
fn json_format(head: &[u8]) -> Option<TextFormat> {
    let text = &head[blank_prefix(head)..];
    let unindented = text.split(|&byte| byte == b'\n').filter(|line| begins_object(line));
    const GAMES: &[u8] = b"\"games\":";
    let opens_list = |at: usize| text[at + GAMES.len()..].trim_ascii_start().starts_with(b"[");
    let is_in_lists = text.starts_with(b"[") || memchr::memmem::find_iter(text, GAMES).any(opens_list);
    let has_whole_line = unindented.clone().any(|line| line.trim_ascii_end().ends_with(b"}"));
    if !is_in_lists && has_whole_line && unindented.count() > 1 {
        return Some(TextFormat::JsonLines);
    }
    let start = if head.starts_with("\u{feff}".as_bytes()) { '\u{feff}'.len_utf8() } else { 0 };
    begins_json(text).then_some(TextFormat::Json { start })
}

const PACKED: [&str; 6] = [".zst", ".zstd", ".gz", ".bz2", ".xz", ".txt"];
const OTHER_FORMATS: [&str; 14] = [
    ".ndjson", ".jsonl", ".json", ".csv", ".tsv", ".parquet", ".epd", ".fen", ".zip", ".7z", ".tar", ".tgz",
    ".tbz2", ".txz",
];

pub const EXAMPLES: &str = ".pgn, .cbh, .cbv, .si4, .si5, .ndjson, .json, .csv, .parquet, .epd or .fen";

/// How sure it is that a file holds games.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExpectedContent {
    /// The user named the file, or it has the extension of PGN or of ChessBase's archives. It is an error if it holds no games.
    Games,
    /// The file has a format, such as CSV, that may hold games but also much else.
    Maybe,
}

impl ExpectedContent {
    /// Returns what the name in `path` suggests, or `None` for a file that is to be skipped.
    pub fn from_name(path: &str) -> Option<ExpectedContent> {
        let name = path.rsplit(['/', std::path::MAIN_SEPARATOR]).next().unwrap_or(path).to_lowercase();
        let unpacked = PACKED.iter().find_map(|suffix| name.strip_suffix(suffix)).unwrap_or(&name);
        if name.starts_with('.') {
            None
        } else if unpacked.ends_with(".pgn") || unpacked.ends_with(".cbv") {
            Some(ExpectedContent::Games)
        } else {
            let may_hold_games = OTHER_FORMATS.iter().any(|suffix| unpacked.ends_with(suffix));
            (may_hold_games || foreign::has_extension(&name)).then_some(ExpectedContent::Maybe)
        }
    }
}
