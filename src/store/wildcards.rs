//! This module expands `*` and `?` in the names of inputs.
//!
//! The shells of Windows leave that to the program. It is done here, and not on the whole command
//! line, because queries and SQL have `*` too. So it also works for Python, and inside quotes.

use std::path::{Path, PathBuf};

use crate::{Error, Result, urls};

const OPTIONS: glob::MatchOptions = glob::MatchOptions {
    case_sensitive: !cfg!(windows),
    require_literal_separator: true,
    require_literal_leading_dot: true,
};

/// Square brackets are common in the names of files, and stand for themselves.
fn escaped(pattern: &str) -> String {
    pattern.replace('[', "[[]")
}

/// Returns whether a path, which need not exist, fits a pattern.
pub fn matches(pattern: &Path, path: &Path) -> bool {
    glob::Pattern::new(&escaped(&pattern.to_string_lossy()))
        .is_ok_and(|pattern| pattern.matches_path_with(path, OPTIONS))
}

pub fn has_wildcard(text: &str) -> bool {
    text.trim_start_matches(r"\\?\").contains(['*', '?'])
}

/// Returns whether a path is a pattern for local files.
pub fn is_pattern(path: &Path) -> bool {
    path.to_str().is_some_and(has_wildcard) && !urls::is_url(path) && !path.exists()
}

/// Returns the paths that fit a pattern, in the order of their names.
pub fn matching(pattern: &Path) -> Result<Vec<PathBuf>> {
    let text = pattern.to_string_lossy();
    let matches = glob::glob_with(&escaped(&text), OPTIONS).map_err(|error| Error::input(&text, error))?;
    matches.collect::<Result<_, _>>().map_err(|error| Error::input(&text, error))
}

/// Returns the paths that `path` stands for, in the order of their names. A URL, or a path that exists or has no
/// wildcard, stands for itself. A pattern that matches nothing is an error.
pub fn expand(path: &Path) -> Result<Vec<PathBuf>> {
    let paths = if is_pattern(path) { matching(path)? } else { vec![path.to_owned()] };
    if paths.is_empty() { Err(Error::input(path.display(), "no file has such a name")) } else { Ok(paths) }
}

/// Expands each of `paths`, and returns all the results in that order.
pub fn expand_all(paths: &[impl AsRef<Path>]) -> Result<Vec<PathBuf>> {
    Ok(paths.iter().map(|path| expand(path.as_ref())).collect::<Result<Vec<_>>>()?.concat())
}

/// Returns the one path that `path` stands for. A pattern that matches several is an error.
pub fn expand_one(path: &Path) -> Result<PathBuf> {
    let [only] = <[PathBuf; 1]>::try_from(expand(path)?).map_err(|paths| {
        let reason = format!("{} files have such a name; compile them into one corpus first", paths.len());
        Error::input(path.display(), reason)
    })?;
    Ok(only)
}
