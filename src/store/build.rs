//! This module computes a fingerprint of the code that compiles games. It shows when a cached corpus was made by other
//! code.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::{fs, io};

/// The sources that the fingerprint covers. A published crate lacks those of the engine, and has its version instead.
const READER: [&str; 9] = [
    "../engine/chess",
    "../engine/encoding.rs",
    "../engine/pgn",
    "columns",
    "compile",
    "corpus",
    "database_files.rs",
    "input",
    "table",
];

fn main() -> io::Result<()> {
    let mut hasher = DefaultHasher::new();
    env!("CARGO_PKG_VERSION").hash(&mut hasher);
    for path in READER.map(Path::new).into_iter().filter(|path| path.exists()) {
        println!("cargo::rerun-if-changed={}", path.display());
        hash(path, &mut hasher)?;
    }
    println!("cargo::rustc-env=PLYSCAN_READER={:016x}", hasher.finish());
    Ok(())
}

fn hash(path: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    if path.is_file() {
        fs::read(path)?.hash(hasher);
        return Ok(());
    }
    let mut entries = fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    entries.sort();
    entries.iter().try_for_each(|entry| hash(entry, hasher))
}
