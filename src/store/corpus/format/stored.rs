//! Maps the files of a segment, and finds its named parts in them.
//!
//! Version 1 has a file for each part. Later versions have one segment file, which ends in a directory of the parts.
//! Both become a [`StoredSegment`], so other code can look parts up by name in any version.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bytes::Bytes;

use super::manifest::{self, FORMAT_VERSION, SEGMENT, SegmentEntry, VERSION_1_FILES, file_path};
use super::part::{ALIGNMENT, Directory};
use crate::corpus::CorpusErrorKind;
use crate::corpus::storage::paging::Paging;
use crate::corpus::storage::verified_bytes::VerifiedBytes;
use crate::corpus::storage::{trash, verified_bytes};
use crate::{Error, Result};

pub struct StoredPart {
    pub bytes: VerifiedBytes,
    /// Whether a reader that does not know this part must refuse the segment.
    pub required: bool,
    /// Whether the part is a file of its own, and not a range of the segment file.
    pub is_file: bool,
}

pub struct StoredSegment {
    pub parts: BTreeMap<String, StoredPart>,
    /// The path of the file that holds the checksums.
    pub path: Arc<PathBuf>,
    sums: Bytes,
    sums_checksum: u32,
    /// The padding after each part, which must be all zeros.
    padding: Vec<Bytes>,
}

impl StoredSegment {
    pub fn open(folder: &Path, entry: &SegmentEntry) -> Result<StoredSegment> {
        let map = |kind: &str| -> Result<(Arc<PathBuf>, Bytes)> {
            let name = file_path(kind, entry.number);
            let unlisted =
                || Error::damaged(&folder.join(manifest::FILE_NAME), format!("it lacks {}", name.display()));
            let (path, len) = (folder.join(&name), *entry.files.get(kind).ok_or_else(unlisted)?);
            // A writer may have retired the file since the corpus was opened.
            let bytes = verified_bytes::map(&path, len).or_else(|error| {
                verified_bytes::map(&trash::path_in_trash(&name, folder), len).map_err(|_| error)
            })?;
            Ok((Arc::new(path), bytes))
        };
        match entry.version {
            1 => open_version_1(entry, map),
            2..=FORMAT_VERSION => open_with_directory(entry, map),
            version => {
                Err(CorpusErrorKind::TooNew { found: version.into(), known: FORMAT_VERSION }.at(folder))
            }
        }
    }

    /// Checks every part against its checksums, the checksums against their own, and that the padding is zero.
    pub fn verify(&self) -> Result<()> {
        if crc32fast::hash(&self.sums) != self.sums_checksum {
            return Err(Error::damaged(&self.path, "its checksums do not match their own"));
        } else if self.padding.iter().flatten().any(|&byte| byte != 0) {
            return Err(Error::damaged(&self.path, "it has stray bytes between its parts"));
        }
        self.parts.values().try_for_each(|part| part.bytes.all::<u8>().map(drop))
    }
}

fn open_version_1(
    entry: &SegmentEntry,
    map: impl Fn(&str) -> Result<(Arc<PathBuf>, Bytes)>,
) -> Result<StoredSegment> {
    let [kinds @ .., sums_kind] = VERSION_1_FILES;
    let (path, sums) = map(sums_kind)?;
    let (mut parts, mut unread_sums) = (BTreeMap::new(), sums.clone());
    for kind in kinds.into_iter().filter(|&kind| kind != manifest::PLIES || entry.files.contains_key(kind)) {
        let (path, bytes) = map(kind)?;
        let bytes = VerifiedBytes::new(&path, 0, bytes, Paging::Separate, &unread_sums)?;
        unread_sums = unread_sums.slice(Paging::Separate.pages(0..bytes.size()).len() * 4..);
        parts.insert(kind.to_owned(), StoredPart { bytes, required: false, is_file: true });
    }
    Ok(StoredSegment { parts, path, sums, sums_checksum: entry.checksum, padding: Vec::new() })
}

/// Opens a segment of version 2 or later.
fn open_with_directory(
    entry: &SegmentEntry,
    map: impl Fn(&str) -> Result<(Arc<PathBuf>, Bytes)>,
) -> Result<StoredSegment> {
    let (path, file) = map(SEGMENT)?;
    let bad_directory = || Error::damaged(&path, "its directory does not match its checksum");
    let (body, len) = file.split_last_chunk::<4>().ok_or_else(bad_directory)?;
    let start = body.len().checked_sub(u32::from_le_bytes(*len) as usize).ok_or_else(bad_directory)?;
    if crc32fast::hash(&body[start..]) != entry.checksum {
        return Err(bad_directory());
    }
    let directory: Directory = serde_json::from_slice(&body[start..]).map_err(|_| bad_directory())?;
    let slice = |from: u64, end: u64| {
        let is_inside = from <= end && end <= start as u64;
        if is_inside { Ok(file.slice(from as usize..end as usize)) } else { Err(bad_directory()) }
    };

    let (mut parts, mut padding) = (BTreeMap::new(), Vec::new());
    for (name, part) in directory.parts {
        let sums = slice(directory.sums_at.saturating_add(part.first_sum.saturating_mul(4)), start as u64)?;
        let bytes = match part.at {
            Some(at) => {
                let bytes = slice(at, at.saturating_add(part.len))?;
                padding.push(slice(at + part.len, at + part.len.next_multiple_of(ALIGNMENT))?);
                VerifiedBytes::new(&path, at as usize, bytes, part.sums, &sums)?
            }
            None => {
                let (path, bytes) = map(&name)?;
                VerifiedBytes::new(&path, 0, bytes, part.sums, &sums)?
            }
        };
        parts.insert(name, StoredPart { bytes, required: part.required, is_file: part.at.is_none() });
    }
    let sums = slice(directory.sums_at, start as u64)?;
    Ok(StoredSegment { parts, path, sums, sums_checksum: directory.sums_checksum, padding })
}
