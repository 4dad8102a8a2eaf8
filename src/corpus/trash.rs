//! Removes files that a reader may still have mapped.
//!
//! Windows either refuses to delete a mapped file, or keeps its name until the reader is done. But it
//! lets the file be renamed. Left where it is, a retired Parquet file would be among those that pandas
//! reads from the folder. So it goes to a trash folder, which this writer or a later one empties.

use std::path::Path;
use std::{fs, io};

pub const FOLDER: &str = ".plyscan-trash";

/// Takes a file out of the corpus in `folder`.
pub fn remove(file: &Path, folder: &Path) -> io::Result<()> {
    if cfg!(windows) && set_aside(file, folder).is_ok() {
        return Ok(());
    }
    fs::remove_file(file)
}

fn set_aside(file: &Path, folder: &Path) -> io::Result<()> {
    // Never a folder, which is not ours even if it has the name of one of our files.
    if !file.is_file() {
        return Err(io::ErrorKind::InvalidInput.into());
    }
    let trash = folder.join(FOLDER);
    fs::create_dir_all(&trash)?;
    // The same name can be retired again while the first is still in use.
    fs::rename(file, tempfile::tempdir_in(trash)?.keep().join("retired"))
}

/// Deletes what nobody uses any longer.
pub fn empty(folder: &Path) {
    let trash = folder.join(FOLDER);
    let Ok(entries) = fs::read_dir(&trash) else { return };
    for entry in entries.flatten() {
        let _ = fs::remove_dir_all(entry.path());
    }
    let _ = fs::remove_dir(trash);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_is_set_aside_leaves_its_place_and_goes_with_the_trash() {
        let folder = tempfile::tempdir().unwrap();
        let (folder, file) = (folder.path(), folder.path().join("000000.parquet"));
        for _ in 0..2 {
            fs::write(&file, "rows").unwrap();
            set_aside(&file, folder).unwrap();
            assert!(!file.exists());
        }
        assert_eq!(fs::read_dir(folder.join(FOLDER)).unwrap().count(), 2);
        empty(folder);
        assert_eq!(fs::read_dir(folder).unwrap().count(), 0);
    }
}
