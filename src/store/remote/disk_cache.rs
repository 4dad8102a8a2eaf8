//! This module keeps fetched ranges of remote files on disk, and deletes the least recently used to stay within a limit.
//!
//! Each remote file has a folder, in which each range is a file named `START-END`. Processes share the cache without a lock:
//! a range appears at once by a rename, and one that vanishes is fetched again. The bytes may be outdated or damaged, so
//! whoever reads them must check them.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, SystemTime};

use twox_hash::XxHash3_128;
use walkdir::WalkDir;

use super::settings;
use crate::Result;
use crate::cache_folder::cache_folder;

/// A full cache is cut back by this fraction of its limit, so that it need not be listed for each new range.
const ROOM_DIVISOR: u64 = 16;
/// A file takes a whole number of blocks of this size on most disks.
const BLOCK_BYTES: u64 = 4096;
/// A range that is read is marked as used unless it has been within this time.
const USE_PRECISION: Duration = Duration::from_secs(60);

/// The bytes that this process may still add before it must list the cache again.
static ROOM: Mutex<u64> = Mutex::new(0);

/// The cached ranges of one remote file.
pub struct DiskCache {
    /// The folder of the whole cache.
    root: PathBuf,
    folder: PathBuf,
    limit: u64,
}

impl DiskCache {
    /// Returns the cache of the file with this URL and length, or `None` if the user has no cache folder.
    pub fn new(url: &Path, len: usize) -> Result<Option<DiskCache>> {
        let limit = settings::cache_limit()?;
        let name = format!("{:032x}", XxHash3_128::oneshot(format!("{len} {}", url.display()).as_bytes()));
        let root = cache_folder().map(|folder| folder.join("remote"));
        Ok(root.map(|root| DiskCache { folder: root.join(name), root, limit }))
    }

    fn path_of(&self, range: &Range<usize>) -> PathBuf {
        self.folder.join(format!("{}-{}", range.start, range.end))
    }

    /// Lists the cached ranges, which may overlap.
    pub fn ranges(&self) -> Vec<Range<usize>> {
        let range_of = |entry: fs::DirEntry| {
            let name = entry.file_name();
            let (start, end) = name.to_str()?.split_once('-')?;
            Some(start.parse().ok()?..end.parse().ok()?)
        };
        self.folder.read_dir().into_iter().flatten().flatten().filter_map(range_of).collect()
    }

    /// Reads `wanted`, which lies within the cached range `cached`.
    pub fn read(&self, cached: &Range<usize>, wanted: Range<usize>) -> io::Result<Vec<u8>> {
        let mut file = File::open(self.path_of(cached))?;
        if file.metadata()?.modified()?.elapsed().is_ok_and(|age| age > USE_PRECISION) {
            let writable = File::options().write(true).open(self.path_of(cached));
            let _ = writable.and_then(|file| file.set_modified(SystemTime::now()));
        }
        let mut bytes = vec![0; wanted.len()];
        file.seek(SeekFrom::Start((wanted.start - cached.start) as u64))?;
        file.read_exact(&mut bytes)?;
        Ok(bytes)
    }

    /// Stores the bytes of a range. It fails if they do not fit, or the folder cannot be written.
    pub fn write(&self, range: &Range<usize>, bytes: &[u8]) -> io::Result<()> {
        let needed = (bytes.len() as u64).next_multiple_of(BLOCK_BYTES);
        // The lock is held until the file is there, so that the next listing counts it.
        let mut room = ROOM.lock().unwrap_or_else(PoisonError::into_inner);
        if needed > *room {
            let wanted = needed.max(self.limit / ROOM_DIVISOR);
            shrink(&self.root, self.limit.checked_sub(wanted).ok_or(io::ErrorKind::StorageFull)?);
            *room = wanted;
        }
        *room -= needed;
        fs::create_dir_all(&self.folder)?;
        let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
        file.write_all(bytes)?;
        file.persist(self.path_of(range))?;
        Ok(())
    }

    pub fn clear(&self) {
        let _ = fs::remove_dir_all(&self.folder);
    }
}

/// Deletes the least recently used ranges until the rest take at most `most_bytes`.
fn shrink(root: &Path, most_bytes: u64) {
    let is_ours = |entry: &walkdir::DirEntry| {
        let folder = entry.path().parent().and_then(Path::file_name).unwrap_or_default();
        folder.len() == 32 && folder.as_encoded_bytes().iter().all(u8::is_ascii_hexdigit)
    };
    let describe = |entry: walkdir::DirEntry| {
        let metadata = entry.metadata().ok()?;
        Some((metadata.modified().ok()?, metadata.len().next_multiple_of(BLOCK_BYTES), entry.into_path()))
    };
    let entries = WalkDir::new(root).min_depth(2).max_depth(2).into_iter().flatten();
    let mut files: Vec<_> = entries.filter(is_ours).filter_map(describe).collect();
    files.sort();
    let mut total: u64 = files.iter().map(|(_, bytes, _)| bytes).sum();
    for (_, bytes, path) in files {
        if total <= most_bytes {
            break;
        }
        total -= bytes;
        let _ = fs::remove_file(&path);
        // This removes the folder only if it is empty now.
        let _ = path.parent().map(fs::remove_dir);
    }
}
