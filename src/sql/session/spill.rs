//! This module provides the temporary file that sorts and groupings spill to.
//!
//! DataFusion's own files have names, and would stay in the temporary folder after Ctrl-C. A file without a name has to
//! stay open, and a sort may spill more runs than a process may have open files. So all runs of a session share one
//! such file, in which each run owns some blocks. The file is deleted when its last run is dropped.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use bytes::Bytes;
use datafusion::error::Result;
use datafusion::execution::spill_file::{SpillFile, SpillWriter, TempFileFactory};
use futures::stream::{self, BoxStream, StreamExt};

use crate::Error;

const BLOCK_BYTES: usize = 128 << 10;

/// The factory of a session's spilled runs. It creates the shared file when a run needs one.
#[derive(Default)]
pub struct SpillSpace(Mutex<Weak<Mutex<BlockFile>>>);

impl TempFileFactory for SpillSpace {
    fn create_temp_file(&self, _: &str) -> Result<Arc<dyn SpillFile>> {
        let mut current = locked(&self.0);
        let file = match current.upgrade() {
            Some(file) => file,
            None => {
                let file = tempfile::tempfile().map_err(spill_error)?;
                Arc::new(Mutex::new(BlockFile { file, end: 0, free_blocks: Vec::new() }))
            }
        };
        *current = Arc::downgrade(&file);
        Ok(Arc::new(SpilledRun(Arc::new(Mutex::new(RunBlocks { file, blocks: Vec::new(), len: 0 })))))
    }
}

fn locked<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

fn spill_error(error: io::Error) -> io::Error {
    let folder = std::env::temp_dir();
    io::Error::other(Error::Internal(format!("the query cannot spill to {}: {error}", folder.display())))
}

/// The shared file, divided into blocks of [`BLOCK_BYTES`]. A block is identified by the offset at which it starts.
struct BlockFile {
    file: File,
    /// The offset after the last block that was ever given out.
    end: u64,
    free_blocks: Vec<u64>,
}

impl BlockFile {
    fn allocate(&mut self) -> u64 {
        if let Some(block) = self.free_blocks.pop() {
            return block;
        }
        let block = self.end;
        self.end += BLOCK_BYTES as u64;
        block
    }
}

/// The blocks of one run, in order. All but the last are full.
struct RunBlocks {
    file: Arc<Mutex<BlockFile>>,
    blocks: Vec<u64>,
    /// The length of the run in bytes.
    len: usize,
}

impl RunBlocks {
    /// Writes up to the end of a block, and gives the number of bytes written.
    fn append(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut shared = locked(&self.file);
        let (block, used) = (self.len / BLOCK_BYTES, self.len % BLOCK_BYTES);
        if block == self.blocks.len() {
            self.blocks.push(shared.allocate());
        }
        shared.file.seek(SeekFrom::Start(self.blocks[block] + used as u64))?;
        let written = shared.file.write(&bytes[..bytes.len().min(BLOCK_BYTES - used)])?;
        self.len += written;
        Ok(written)
    }

    /// Reads from `position` up to the end of its block. Returns `None` at the end of the run.
    fn read_at(&self, position: usize) -> io::Result<Option<Bytes>> {
        if position >= self.len {
            return Ok(None);
        }
        let (block, skipped) = (position / BLOCK_BYTES, position % BLOCK_BYTES);
        let mut bytes = vec![0; (self.len - position).min(BLOCK_BYTES - skipped)];
        let mut shared = locked(&self.file);
        shared.file.seek(SeekFrom::Start(self.blocks[block] + skipped as u64))?;
        shared.file.read_exact(&mut bytes)?;
        Ok(Some(bytes.into()))
    }
}

impl Drop for RunBlocks {
    fn drop(&mut self) {
        locked(&self.file).free_blocks.append(&mut self.blocks);
    }
}

/// A handle to one run, which DataFusion treats as a file. The run's readers and its writer are clones of the handle.
#[derive(Clone)]
struct SpilledRun(Arc<Mutex<RunBlocks>>);

impl SpillFile for SpilledRun {
    fn size(&self) -> Option<u64> {
        Some(locked(&self.0).len as u64)
    }

    fn read_stream(&self) -> Result<BoxStream<'static, Result<Bytes>>> {
        let (run, mut position) = (self.clone(), 0);
        let mut read = move || -> Result<Option<Bytes>> {
            let bytes = locked(&run.0).read_at(position)?;
            position += bytes.as_ref().map_or(0, Bytes::len);
            Ok(bytes)
        };
        Ok(stream::iter(std::iter::from_fn(move || read().transpose())).boxed())
    }

    fn open_writer(&self) -> Result<Box<dyn SpillWriter>> {
        Ok(Box::new(self.clone()))
    }
}

impl Write for SpilledRun {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        locked(&self.0).append(bytes).map_err(spill_error)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl SpillWriter for SpilledRun {
    fn finish(&mut self) -> Result<()> {
        Ok(())
    }
}
