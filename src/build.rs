//! The build script. It gives the code that compiles PGN a fingerprint, by which a corpus in the cache
//! is known to come from another reader. It also links the command at a fixed address.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::{env, fs, io};

const READER: [&str; 7] =
    ["src/chess", "src/columns", "src/compile", "src/corpus", "src/encoding.rs", "src/input", "src/pgn"];

fn main() -> io::Result<()> {
    let mut hasher = DefaultHasher::new();
    for path in READER {
        println!("cargo::rerun-if-changed={path}");
        hash(Path::new(path), &mut hasher)?;
    }
    println!("cargo::rustc-env=PLYSCAN_READER={:016x}", hasher.finish());
    // At a random address, the loader has to patch a quarter of a million pointers, most of them
    // DataFusion's. That takes longer than many searches.
    if env::var("TARGET").is_ok_and(|target| target.ends_with("-linux-gnu")) {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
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
