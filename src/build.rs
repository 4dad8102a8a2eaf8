//! The build script links the command at a fixed address on Linux. With the feature `web`, it also bundles the page.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

const WEB: &str = "src/web";
const PAGE_SOURCES: [&str; 5] = ["bundle.js", "package.json", "package-lock.json", "page", "tsconfig.json"];

fn main() {
    println!("cargo::rerun-if-changed=src/build.rs");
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
