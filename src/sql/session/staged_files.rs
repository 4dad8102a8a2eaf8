//! This module implements the object store that `COPY ... TO` writes to. Files can only be written, and none has a name
//! until all are whole.
//!
//! DataFusion's own store names each file as it goes, so an error or Ctrl-C would leave parts behind.

use std::fmt;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use async_trait::async_trait;
use datafusion::object_store::local::LocalFileSystem;
use datafusion::object_store::path::Path as Location;
use datafusion::object_store::{
    self, CopyOptions, GetOptions, GetResult, ListResult, MultipartUpload, ObjectMeta, ObjectStore,
    PutMultipartOptions, PutOptions, PutPayload, PutResult, Result as StoreResult, UploadPart,
};
use futures::stream::{self, BoxStream, StreamExt};
use plyscan_store::output::Destination;

use crate::{Error, Result};

const STORE_NAME: &str = "the output of COPY";
const WRITTEN: PutResult = PutResult { e_tag: None, version: None };

/// The files that a `COPY` has written and not yet published. Clones share one list.
#[derive(Clone, Default)]
pub struct StagedFiles(Arc<Mutex<Vec<(PathBuf, StagedContent)>>>);

enum StagedContent {
    /// DataFusion hands over a file of under 10 MiB in one piece. It stays in memory, as there may be more
    /// partitions than the process may have open files.
    Small(PutPayload),
    /// A larger file is already on disk, and only lacks its name.
    Unnamed(Destination),
}

impl StagedFiles {
    fn files(&self) -> MutexGuard<'_, Vec<(PathBuf, StagedContent)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Gives the files their names. If one fails, those before it are removed again. That loses nothing,
    /// as DataFusion gives several files new, random names.
    pub fn publish(&self) -> Result<()> {
        let mut published = Vec::new();
        for (path, content) in std::mem::take(&mut *self.files()) {
            if let Err(error) = content.finish(&path) {
                for path in published {
                    let _ = std::fs::remove_file(path);
                }
                return Err(error);
            }
            published.push(path);
        }
        Ok(())
    }
}

impl StagedContent {
    fn finish(self, path: &Path) -> Result<()> {
        match self {
            StagedContent::Unnamed(destination) => destination.finish(),
            StagedContent::Small(bytes) => {
                let mut destination = start_file(path)?;
                append(&mut destination, &bytes, path)?;
                destination.finish()
            }
        }
    }
}

fn start_file(path: &Path) -> Result<Destination> {
    if let Some(folder) = path.parent() {
        std::fs::create_dir_all(folder).map_err(Error::at(folder))?;
    }
    Destination::open(Some(path))
}

fn append(destination: &mut Destination, bytes: &PutPayload, path: &Path) -> Result<()> {
    bytes.iter().try_for_each(|chunk| destination.write_all(chunk)).map_err(Error::at(path))
}

fn store_error(error: Error) -> object_store::Error {
    object_store::Error::Generic { store: STORE_NAME, source: Box::new(error) }
}

fn only_writes() -> object_store::Error {
    store_error(Error::Sql("COPY can only write files".to_owned()))
}

#[async_trait]
impl ObjectStore for StagedFiles {
    async fn put_opts(
        &self,
        location: &Location,
        bytes: PutPayload,
        _: PutOptions,
    ) -> StoreResult<PutResult> {
        let path = LocalFileSystem::new().path_to_filesystem(location)?;
        self.files().push((path, StagedContent::Small(bytes)));
        Ok(WRITTEN)
    }

    async fn put_multipart_opts(
        &self,
        location: &Location,
        _: PutMultipartOptions,
    ) -> StoreResult<Box<dyn MultipartUpload>> {
        let path = LocalFileSystem::new().path_to_filesystem(location)?;
        let destination = Some(start_file(&path).map_err(store_error)?);
        Ok(Box::new(LargeFile { path, destination, staged: self.clone() }))
    }

    async fn get_opts(&self, _: &Location, _: GetOptions) -> StoreResult<GetResult> {
        Err(only_writes())
    }

    fn delete_stream(
        &self,
        _: BoxStream<'static, StoreResult<Location>>,
    ) -> BoxStream<'static, StoreResult<Location>> {
        stream::iter([Err(only_writes())]).boxed()
    }

    fn list(&self, _: Option<&Location>) -> BoxStream<'static, StoreResult<ObjectMeta>> {
        stream::iter([Err(only_writes())]).boxed()
    }

    async fn list_with_delimiter(&self, _: Option<&Location>) -> StoreResult<ListResult> {
        Err(only_writes())
    }

    async fn copy_opts(&self, _: &Location, _: &Location, _: CopyOptions) -> StoreResult<()> {
        Err(only_writes())
    }
}

/// A file that DataFusion hands over in parts.
struct LargeFile {
    path: PathBuf,
    /// The open file. It is `None` once the upload is complete or aborted.
    destination: Option<Destination>,
    staged: StagedFiles,
}

#[async_trait]
impl MultipartUpload for LargeFile {
    /// The part is written at once, which keeps the parts in their order.
    fn put_part(&mut self, bytes: PutPayload) -> UploadPart {
        let written = match &mut self.destination {
            Some(destination) => append(destination, &bytes, &self.path),
            None => Err(Error::Cancelled),
        };
        Box::pin(std::future::ready(written.map_err(store_error)))
    }

    async fn complete(&mut self) -> StoreResult<PutResult> {
        let destination = self.destination.take().ok_or_else(|| store_error(Error::Cancelled))?;
        self.staged.files().push((self.path.clone(), StagedContent::Unnamed(destination)));
        Ok(WRITTEN)
    }

    async fn abort(&mut self) -> StoreResult<()> {
        self.destination = None;
        Ok(())
    }
}

impl fmt::Display for StagedFiles {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(STORE_NAME)
    }
}

impl fmt::Debug for StagedFiles {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(STORE_NAME)
    }
}

impl fmt::Debug for LargeFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.path.fmt(f)
    }
}
