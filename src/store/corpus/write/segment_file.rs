//! This module writes the segment file, which holds the parts that searches map, or an attachment, which has the same
//! layout.
//!
//! The parts are written one after another, each at a multiple of [`ALIGNMENT`] bytes. After them come the page
//! checksums of all parts, including the Parquet files, then the directory as JSON, and last its length.

use std::collections::BTreeMap;
use std::io::{self, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

use bytemuck::Pod;
use tempfile::SpooledTempFile;

use crate::corpus::format::manifest::{SEGMENT, SegmentEntry, file_path};
use crate::corpus::format::part::{ALIGNMENT, Directory, Part, PartEntry};
use crate::corpus::storage::sink::{Sink, Written};
use crate::corpus::storage::verified_bytes::Paging;
use crate::{Error, Result};

/// A [`Spool`] moves from memory to a temporary file when it exceeds this many bytes.
const SPOOL_BYTES: usize = 4 << 20;

pub struct SegmentFile {
    sink: Sink,
    /// The offset in the file at which the current part begins.
    part_start: u64,
    directory: Directory,
    sums: Vec<u32>,
    files: BTreeMap<String, u64>,
}

impl SegmentFile {
    /// Creates a file of the kind `segment` or `attachment`.
    pub(crate) fn create(folder: &Path, kind: &str, number: u32) -> Result<SegmentFile> {
        Ok(SegmentFile {
            sink: Sink::create(folder.join(file_path(kind, number)))?.in_huge_pages(),
            part_start: 0,
            directory: Directory::default(),
            sums: Vec::new(),
            files: BTreeMap::new(),
        })
    }

    /// Begins a part. The caller must end it by calling [`SegmentFile::end_part`] with the same name.
    pub fn start_part(&mut self, name: &str) {
        // Only the moves are read in small scattered ranges, which need the small pages of running checksums.
        self.sink.restart(if name == Part::Moves.name() { Paging::Running } else { Paging::Separate });
    }

    pub fn put_part(&mut self, name: &str, bytes: &[u8], required: bool) -> Result<()> {
        self.start_part(name);
        self.put(bytes)?;
        self.end_part(name, required)
    }

    pub fn put<T: Pod>(&mut self, values: &[T]) -> Result<()> {
        self.sink.put(values)
    }

    /// Ends the current part, pads it and lists it in the directory. An empty part is not listed.
    pub fn end_part(&mut self, name: &str, required: bool) -> Result<()> {
        let written = self.sink.restart(Paging::default());
        let (start, len) = (self.part_start, written.len);
        if len > 0 {
            self.list(name, Some(start), written, required);
        }
        self.sink.put(&vec![0u8; (len.next_multiple_of(ALIGNMENT) - len) as usize])?;
        self.part_start += len + self.sink.restart(Paging::default()).len;
        Ok(())
    }

    pub(crate) fn put_spooled(&mut self, name: &str, spool: Spool, required: bool) -> Result<()> {
        self.start_part(name);
        let Spool { file, folder, .. } = spool;
        let copy = |sink: &mut Sink| {
            let mut file = file.into_inner()?;
            file.rewind()?;
            io::copy(&mut io::BufReader::with_capacity(256 << 10, file), sink)
        };
        copy(&mut self.sink).map_err(|error| error.downcast().unwrap_or_else(Error::at(&folder)))?;
        self.end_part(name, required)
    }

    /// Syncs what has been written so far, so that [`SegmentFile::finish`] has less to wait for.
    pub fn sync(&self) -> Result<()> {
        self.sink.sync()
    }

    /// Lists one of the segment's other files, such as a Parquet file, in the directory.
    pub(crate) fn add_file(&mut self, kind: &str, written: Written, required: bool) {
        self.files.insert(kind.to_owned(), written.len);
        self.list(kind, None, written, required);
    }

    fn list(&mut self, name: &str, at: Option<u64>, written: Written, required: bool) {
        let entry = PartEntry {
            at,
            len: written.len,
            first_sum: self.sums.len() as u64,
            sums: written.paging,
            required,
        };
        self.directory.parts.insert(name.to_owned(), entry);
        self.sums.extend(written.sums);
    }

    /// Writes the checksums and the directory, and returns the length of the file and the checksum of the directory.
    pub(crate) fn write_directory(&mut self) -> Result<(u64, u32)> {
        self.directory.sums_at = self.part_start;
        self.directory.sums_checksum = crc32fast::hash(bytemuck::cast_slice(&self.sums));
        let directory = serde_json::to_vec(&self.directory).unwrap_or_default();
        self.sink.put(&self.sums)?;
        self.sink.put(&directory)?;
        self.sink.put(&[directory.len() as u32])?;
        Ok((self.part_start + self.sink.finish()?.len, crc32fast::hash(&directory)))
    }

    /// Completes a segment's own file, and returns `entry` with its file lengths and checksum filled in.
    pub(crate) fn finish(mut self, entry: SegmentEntry) -> Result<SegmentEntry> {
        let (len, checksum) = self.write_directory()?;
        self.files.insert(SEGMENT.to_owned(), len);
        Ok(SegmentEntry { files: self.files, checksum, ..entry })
    }
}

/// A buffer for a part that is produced while another part is being written to the file.
pub struct Spool {
    file: BufWriter<SpooledTempFile>,
    folder: PathBuf,
    len: u64,
}

impl Spool {
    pub fn new(folder: &Path) -> Spool {
        Spool {
            file: BufWriter::new(tempfile::spooled_tempfile_in(SPOOL_BYTES, folder)),
            folder: folder.to_owned(),
            len: 0,
        }
    }

    pub fn len(&self) -> u64 {
        self.len
    }

    pub fn put<T: Pod>(&mut self, values: &[T]) -> Result<()> {
        self.len += size_of_val(values) as u64;
        self.file.write_all(bytemuck::cast_slice(values)).map_err(Error::at(&self.folder))
    }
}
