//! Decides by their names which files of a folder or an archive are read.
//!
//! A name also says whether a file without games is an error. It does not decide the format, which is detected from the
//! content.

const PACKED: [&str; 6] = [".zst", ".zstd", ".gz", ".bz2", ".xz", ".txt"];
const OTHER_FORMATS: [&str; 14] = [
    ".ndjson", ".jsonl", ".json", ".csv", ".tsv", ".parquet", ".epd", ".fen", ".zip", ".7z", ".tar", ".tgz",
    ".tbz2", ".txz",
];

pub const EXAMPLES: &str = ".pgn, .ndjson, .json, .csv, .parquet, .epd or .fen";

/// How sure it is that a file holds games.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExpectedContent {
    /// The user named the file, or it has the extension of PGN. It is an error if it holds no games.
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
        } else if unpacked.ends_with(".pgn") {
            Some(ExpectedContent::Games)
        } else {
            OTHER_FORMATS.iter().any(|suffix| unpacked.ends_with(suffix)).then_some(ExpectedContent::Maybe)
        }
    }
}
