//! A file that has no name until it is whole, so that not even a kill leaves a part of it behind.

use std::fs::File;
use std::io::{self, Seek};
use std::path::{Path, PathBuf};

pub struct Draft {
    file: File,
    /// The file that it will be, or replace.
    target: PathBuf,
}

impl Draft {
    /// Also gives a handle to write with.
    pub fn start(path: &Path) -> io::Result<(Draft, File)> {
        // Through a link, the file that it names is replaced.
        let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let file = tempfile::tempfile_in(folder_of(&target)).map_err(|error| error.kind())?;
        let writer = file.try_clone()?;
        Ok((Draft { file, target }, writer))
    }

    pub fn finish(mut self) -> io::Result<()> {
        let mut names = tempfile::Builder::new();
        let named = names
            .prefix(".plyscan-")
            .make_in(folder_of(&self.target), |path| give_name(&mut self.file, path))?;
        if let Ok(replaced) = self.target.metadata() {
            std::fs::set_permissions(named.path(), replaced.permissions())?;
        }
        named.into_temp_path().persist(&self.target).map_err(|failed| failed.error)
    }
}

fn folder_of(target: &Path) -> &Path {
    target.parent().unwrap_or(target)
}

/// Only Linux can link a file that has no name. Elsewhere it is copied.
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
