//! This module opens a file that ends in a directory of named parts, as a segment file and an attachment do.
//!
//! Opening reads only the directory and the page checksums. Other code then looks a part up by its name, and need not
//! know in which file or version of the format it is stored.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use bytes::Bytes;

use super::manifest::{SegmentEntry, file_path};
use super::part::{ALIGNMENT, Directory};
use crate::corpus::storage::files::{MANIFEST_FILE, OpenFile, Storage};
use crate::corpus::storage::verified_bytes::VerifiedBytes;
use crate::{Error, Result};

pub struct StoredPart {
    pub bytes: VerifiedBytes,
    /// Whether a reader that does not know this part must refuse the segment.
    pub required: bool,
    /// Whether the part is a file of its own, and not a range of the segment file.
    pub is_file: bool,
}

/// The parts that one directory lists.
pub struct StoredParts {
    pub parts: BTreeMap<String, StoredPart>,
    /// The file that holds the checksums.
    pub file: Arc<OpenFile>,
    pub sums: Bytes,
    pub sums_checksum: u32,
    /// The range of the padding after each part, which must be all zeros.
    pub padding: Vec<Range<usize>>,
}

/// Opens the segment's file of this kind.
pub fn open_file(storage: &dyn Storage, entry: &SegmentEntry, kind: &str) -> Result<Arc<OpenFile>> {
    let name = file_path(kind, entry.number);
    let unlisted =
        || Error::damaged(&storage.path().join(MANIFEST_FILE), format!("it lacks {}", name.display()));
    OpenFile::open(storage, &name, *entry.files.get(kind).ok_or_else(unlisted)?)
}

/// Reads the checksums of pages. Those of a file that is not mapped are verified at once: they could otherwise come from an
/// older file of the same name, and confirm that file's pages.
pub fn read_sums(file: &OpenFile, range: Range<usize>, checksum: u32) -> Result<Bytes> {
    let sums = file.read(range)?;
    if file.handle.mapped().is_none() {
        verify_sums(file, &sums, checksum)?;
    }
    Ok(sums)
}

fn verify_sums(file: &OpenFile, sums: &[u8], checksum: u32) -> Result<()> {
    if crc32fast::hash(sums) != checksum {
        return Err(file.damaged("its checksums do not match their own"));
    }
    Ok(())
}

impl StoredParts {
    /// Reads the directory of `file`, which must have this checksum. `open_other` opens a part that is a file of its
    /// own.
    pub fn open(
        file: Arc<OpenFile>,
        checksum: u32,
        open_other: impl Fn(&str) -> Result<Arc<OpenFile>>,
    ) -> Result<StoredParts> {
        file.past_cache(|| StoredParts::read_directory(file.clone(), checksum, &open_other))
    }

    fn read_directory(
        file: Arc<OpenFile>,
        checksum: u32,
        open_other: impl Fn(&str) -> Result<Arc<OpenFile>>,
    ) -> Result<StoredParts> {
        let bad_directory = || file.damaged("its directory does not match its checksum");
        let end = file.len.checked_sub(4).ok_or_else(bad_directory)?;
        let len: u32 = bytemuck::pod_read_unaligned(&file.read(end..file.len)?);
        let start = end.checked_sub(len as usize).ok_or_else(bad_directory)?;
        let text = file.read(start..end)?;
        if crc32fast::hash(&text) != checksum {
            return Err(bad_directory());
        }
        let directory: Directory = serde_json::from_slice(&text).map_err(|_| bad_directory())?;
        let inside = |from: u64, end: u64| {
            if from <= end && end <= start as u64 {
                Ok(from as usize..end as usize)
            } else {
                Err(bad_directory())
            }
        };

        let sums = read_sums(&file, inside(directory.sums_at, start as u64)?, directory.sums_checksum)?;
        let (mut parts, mut padding) = (BTreeMap::new(), Vec::new());
        for (name, part) in directory.parts {
            let own_sums = sums.slice(part.first_sum.saturating_mul(4).min(sums.len() as u64) as usize..);
            let bytes = match part.at {
                Some(at) => {
                    let range = inside(at, at.saturating_add(part.len))?;
                    padding.push(inside(at + part.len, at + part.len.next_multiple_of(ALIGNMENT))?);
                    VerifiedBytes::new(&file, range, part.sums, &own_sums)?
                }
                None => {
                    let other = open_other(&name)?;
                    VerifiedBytes::new(&other, 0..other.len, part.sums, &own_sums)?
                }
            };
            parts.insert(name, StoredPart { bytes, required: part.required, is_file: part.at.is_none() });
        }
        Ok(StoredParts { parts, file, sums, sums_checksum: directory.sums_checksum, padding })
    }

    pub fn get(&self, name: &str) -> Option<&VerifiedBytes> {
        self.parts.get(name).map(|part| &part.bytes)
    }

    /// Checks every part against its checksums, the checksums against their own, and that the padding is zero.
    pub fn verify(&self) -> Result<()> {
        verify_sums(&self.file, &self.sums, self.sums_checksum)?;
        for range in &self.padding {
            if self.file.read(range.clone())?.iter().any(|&byte| byte != 0) {
                return Err(self.file.damaged("it has stray bytes between its parts"));
            }
        }
        self.parts.values().flat_map(|part| part.bytes.pieces()).try_for_each(|piece| piece.map(drop))
    }
}
