//! Checks that the extension of an output file agrees with the format that is written.
//!
//! A name such as `games.xlsx` is refused, so that no file gets contents of another format than its name implies.

use std::path::Path;

use super::error::OutputError;

/// The extensions that name a format. Any other extension, such as `.out`, is accepted for every format.
const FORMATS: &str = "csv json jsonl ndjson parquet pq arrow ipc feather pgn svg txt md \
    tsv tab psv xls xlsx xlsm ods numbers html htm xml yaml yml toml tex rtf doc docx odt pdf \
    png jpg jpeg gif webp bmp eps epd fen cbh cbv 2cbh si4 si5 sqlite sqlite3 db duckdb sql \
    orc avro arrows pkl pickle npy npz h5 hdf5 rds rdata dta sav mat \
    zip gz tgz bz2 xz zst zstd lz4 7z rar tar";

/// Returns the extension of a path in lower case.
pub fn extension(path: &Path) -> Option<String> {
    Some(path.extension()?.to_str()?.to_ascii_lowercase())
}

/// Fails if the extension of `path` names a known format and is not among `written`.
pub fn check_extension(path: Option<&Path>, written: &[&str]) -> Result<(), OutputError> {
    let Some((path, found)) = path.and_then(|path| Some((path, extension(path)?))) else { return Ok(()) };
    if written.contains(&found.as_str()) || !FORMATS.split(' ').any(|known| known == found) {
        return Ok(());
    }
    Err(OutputError::OtherFormat { path: path.to_owned(), found, written: written.join(", .") })
}
