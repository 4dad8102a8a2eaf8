//! This module writes a file so that it appears whole or not at all.
//!
//! The data goes to an unnamed temporary file in the target's folder, so even a process that is killed while it writes
//! leaves no partial file. At the end, the file gets a temporary name and is renamed over the target.

use std::fs::File;
use std::io::{self, Seek};
use std::path::{Path, PathBuf};

/// An output file that has no name yet. Dropping it discards the data.
pub struct Draft {
    file: File,
    /// The path of the file that the draft will become or replace.
    target: PathBuf,
}

impl Draft {
    /// Starts a draft of the file at `path`, and returns it with a handle for writing.
    pub fn start(path: &Path) -> io::Result<(Draft, File)> {
        // If the path is a symbolic link, the file that it points to is replaced.
        let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let file = tempfile::tempfile_in(folder_of(&target)).map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => io::Error::new(error.kind(), "its folder does not exist"),
            // The error's own text would name the temporary file.
            kind => kind.into(),
        })?;
        let writer = file.try_clone()?;
        Ok((Draft { file, target }, writer))
    }

    /// Gives the draft a temporary name beside its target. If it replaces a file, it takes over that file's permissions.
    pub fn complete(mut self) -> io::Result<CompleteDraft> {
        let mut names = tempfile::Builder::new();
        let named = names
            .prefix(".plyscan-")
            .make_in(folder_of(&self.target), |path| give_name(&mut self.file, path))?;
        if let Ok(replaced) = self.target.metadata() {
            std::fs::set_permissions(named.path(), replaced.permissions())?;
        }
        Ok(CompleteDraft { path: named.into_temp_path(), target: self.target })
    }
}

/// An output file that has all its data, and only has to be renamed. Dropping it deletes the file.
pub struct CompleteDraft {
    path: tempfile::TempPath,
    target: PathBuf,
}

impl CompleteDraft {
    pub fn move_to_target(self) -> io::Result<()> {
        self.path.persist(&self.target).map_err(|failed| failed.error)
    }
}

fn folder_of(target: &Path) -> &Path {
    target.parent().unwrap_or(target)
}

/// Makes an unnamed file appear at `path`. Only Linux can link such a file; elsewhere, or if that fails, it is copied.
fn give_name(file: &mut File, path: &Path) -> io::Result<()> {
    #[cfg(target_os = "linux")]
    {
        use rustix::fs::{AtFlags, CWD, linkat};
        let open_file = format!("/proc/self/fd/{}", std::os::fd::AsRawFd::as_raw_fd(file));
        if linkat(CWD, open_file, CWD, path, AtFlags::SYMLINK_FOLLOW).is_ok() {
            return Ok(());
        }
    }
    let mut copy = File::create_new(path)?;
    let copied = file.rewind().and_then(|()| io::copy(file, &mut copy));
    if copied.is_err() {
        drop(copy);
        let _ = std::fs::remove_file(path);
    }
    copied.map(drop)
}
