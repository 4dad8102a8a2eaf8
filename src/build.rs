//! The build script has three jobs. It computes a fingerprint of the code that compiles PGN, which shows when a cached
//! corpus was made by a different version of that code. It links the command at a fixed address on Linux. With the
//! feature `web`, it also bundles the page.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

/// The sources that the fingerprint covers.
const READER: [&str; 8] = [
    "src/chess",
    "src/columns",
    "src/compile",
    "src/corpus",
    "src/encoding.rs",
    "src/input",
    "src/pgn",
    "src/table",
];

const WEB: &str = "src/web";
const PAGE_SOURCES: [&str; 5] = ["bundle.js", "package.json", "package-lock.json", "page", "tsconfig.json"];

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
    if cfg!(feature = "web")
        && let Err(error) = bundle_page()
    {
        println!(
            "cargo::error=the feature `web` needs Node.js 18 or later and npm, to bundle the page: {error}"
        );
    }
    Ok(())
}

/// Bundles the page in a copy of its sources, as a build script may not write into the source tree.
fn bundle_page() -> io::Result<()> {
    let folder = PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default()).join("web");
    // The old copy is removed so that a deleted source is not bundled.
    let _ = fs::remove_dir_all(folder.join("page"));
    fs::create_dir_all(&folder)?;
    for name in PAGE_SOURCES {
        println!("cargo::rerun-if-changed={WEB}/{name}");
        copy(&Path::new(WEB).join(name), &folder.join(name))?;
    }
    let npm = if cfg!(windows) { "npm.cmd" } else { "npm" };
    let install = ["ci", "--omit=dev", "--ignore-scripts", "--prefer-offline", "--no-audit", "--no-fund"];
    run(Command::new(npm).args(install).current_dir(&folder))?;
    run(Command::new("node").arg("bundle.js").current_dir(&folder))
}

fn run(command: &mut Command) -> io::Result<()> {
    let program = command.get_program().display().to_string();
    match command.stdout(io::stderr()).status() {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => {
            Err(io::Error::other(format!("{program} failed ({status}); `cargo build -vv` shows why")))
        }
        Err(error) => Err(io::Error::other(format!("{program}: {error}"))),
    }
}

fn copy(from: &Path, to: &Path) -> io::Result<()> {
    if from.is_file() {
        return fs::write(to, fs::read(from)?);
    }
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)? {
        let name = entry?.file_name();
        copy(&from.join(&name), &to.join(&name))?;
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
