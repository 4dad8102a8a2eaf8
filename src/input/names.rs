//! Which files of a folder or an archive are read, by their names.

const PACKED: [&str; 6] = [".zst", ".zstd", ".gz", ".bz2", ".xz", ".txt"];
const OTHER_FORMATS: [&str; 14] = [
    ".ndjson", ".jsonl", ".json", ".csv", ".tsv", ".parquet", ".epd", ".fen", ".zip", ".7z", ".tar", ".tgz",
    ".tbz2", ".txz",
];

pub const EXAMPLES: &str = ".pgn, .ndjson, .json, .csv, .parquet, .epd or .fen";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExpectedContent {
    /// The user named it, or its name is that of PGN. It is an error if it holds no games.
    Games,
    /// Its format is one of games, but also of much else.
    Maybe,
}

impl ExpectedContent {
    /// `None` for a file that is passed over.
    pub fn of(path: &str) -> Option<ExpectedContent> {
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
