//! The files that sorts and groupings spill to.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bytes::Bytes;
use datafusion::error::Result;
use datafusion::execution::spill_file::{SpillFile, SpillWriter, TempFileFactory};
use futures::stream::{self, BoxStream, StreamExt};

const READ_BYTES: u64 = 128 << 10;

/// DataFusion's own files have names, and would stay in the temporary folder after Ctrl-C.
pub struct NamelessFiles;

impl TempFileFactory for NamelessFiles {
    fn create_temp_file(&self, _: &str) -> Result<Arc<dyn SpillFile>> {
        Ok(Arc::new(Spill(Arc::new(Mutex::new(tempfile::tempfile().map_err(no_room)?)))))
    }
}

fn no_room(error: io::Error) -> io::Error {
    let folder = std::env::temp_dir();
    io::Error::new(error.kind(), format!("the query cannot spill to {}: {error}", folder.display()))
}

/// Its readers and its writer share one position, so each seeks under the lock.
#[derive(Clone)]
struct Spill(Arc<Mutex<File>>);

impl Spill {
    fn at(&self, position: SeekFrom) -> io::Result<MutexGuard<'_, File>> {
        let mut file = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(position)?;
        Ok(file)
    }
}

impl SpillFile for Spill {
    fn size(&self) -> Option<u64> {
        self.at(SeekFrom::End(0)).ok()?.stream_position().ok()
    }

    fn read_stream(&self) -> Result<BoxStream<'static, Result<Bytes>>> {
        let (spill, mut position) = (self.clone(), 0);
        let mut read = move || -> Result<Option<Bytes>> {
            let mut bytes = Vec::with_capacity(READ_BYTES as usize);
            position +=
                (&*spill.at(SeekFrom::Start(position))?).take(READ_BYTES).read_to_end(&mut bytes)? as u64;
            Ok((!bytes.is_empty()).then(|| bytes.into()))
        };
        Ok(stream::iter(std::iter::from_fn(move || read().transpose())).boxed())
    }

    fn open_writer(&self) -> Result<Box<dyn SpillWriter>> {
        Ok(Box::new(self.clone()))
    }
}

impl Write for Spill {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.at(SeekFrom::End(0))?.write(bytes).map_err(no_room)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl SpillWriter for Spill {
    fn finish(&mut self) -> Result<()> {
        Ok(())
    }
}
