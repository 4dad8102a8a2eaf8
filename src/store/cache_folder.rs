//! This module finds the folder that holds compiled copies of files, and the fetched parts of remote corpora.

use std::path::PathBuf;

/// Returns the folder that `PLYSCAN_CACHE` names, or else plyscan's own in the user's cache folder.
pub fn cache_folder() -> Option<PathBuf> {
    let chosen = std::env::var_os("PLYSCAN_CACHE").filter(|folder| !folder.is_empty()).map(PathBuf::from);
    chosen.or_else(|| Some(dirs::cache_dir()?.join("plyscan")))
}
