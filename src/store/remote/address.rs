//! This module parses the URL of a remote file or folder, and makes requests for it until they succeed or clearly cannot.

use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use url::Url;

use super::failure::Failure;
use super::server::{Listing, Reply, Server};
use super::settings;
use crate::background::check_cancelled;
use crate::{Error, Result, urls, wildcards};

/// The pauses before the second and each later attempt at a request.
const PAUSES_MS: [u64; 5] = [100, 200, 400, 800, 1600];
/// For this long after a request has been given up, other requests fail with it. Otherwise each thread that has waited for
/// it would go through all the attempts in its turn.
const SHARED_FAILURE: Duration = Duration::from_millis(100);

/// The kinds of thing that a pattern can stand for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Listed {
    Files,
    Folders,
}

/// A remote file or folder.
#[derive(Clone)]
pub struct Address {
    connection: Arc<Connection>,
    /// The key in a bucket of S3, or the whole URL on the web.
    key: String,
    /// The URL without any secret.
    shown: PathBuf,
}

/// The state that an address shares with all those that are made from it.
struct Connection {
    server: Box<dyn Server>,
    /// The name of the bucket of S3, or `None` on the web.
    bucket: Option<String>,
    timeout: Duration,
    last_failure: Mutex<Option<(Instant, Failure)>>,
}

#[cfg(feature = "remote")]
fn server(_: &Path, bucket: Option<&str>, timeout: Duration) -> Result<Box<dyn Server>> {
    Ok(Box::new(super::client::Client::new(bucket, timeout)?))
}

#[cfg(not(feature = "remote"))]
fn server(url: &Path, _: Option<&str>, _: Duration) -> Result<Box<dyn Server>> {
    Err(Error::input(url.display(), "this plyscan was built without the feature remote, and reads no URL"))
}

fn is_bucket_name(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_alphanumeric())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-._".contains(&byte))
}

impl Address {
    /// Parses a URL, and makes no request. Returns `None` for the path of a local file.
    pub fn parse(path: &Path) -> Result<Option<Address>> {
        let Some((scheme, rest)) = urls::split(path) else { return Ok(None) };
        let shown = urls::without_secrets(path);
        let refusal = |reason: &dyn fmt::Display| Error::input(shown.display(), reason);
        if urls::has_user(rest) {
            return Err(refusal(
                &"a URL may hold no user or password; the keys for S3 go in the environment",
            ));
        }
        let (bucket, key) = match &*scheme.to_ascii_lowercase() {
            "s3" => match rest.split_once('/').unwrap_or((rest, "")) {
                (bucket, key) if is_bucket_name(bucket) => (Some(bucket), key.trim_matches('/').to_owned()),
                _ => return Err(refusal(&"the name of a bucket must follow s3://")),
            },
            "http" | "https" => {
                let mut url = Url::parse(&path.to_string_lossy()).map_err(|error| refusal(&error))?;
                url.set_fragment(None);
                (None, url.into())
            }
            _ => return Err(refusal(&"a URL must begin with s3://, https:// or http://")),
        };
        let timeout = settings::timeout()?;
        let (server, bucket) = (server(&shown, bucket, timeout)?, bucket.map(str::to_owned));
        let connection = Arc::new(Connection { server, bucket, timeout, last_failure: Mutex::default() });
        Ok(Some(Address { connection, key, shown }))
    }

    /// Returns the URL by which messages name this.
    pub fn shown(&self) -> &Path {
        &self.shown
    }

    pub fn is_on_s3(&self) -> bool {
        self.connection.bucket.is_some()
    }

    pub fn has_query(&self) -> bool {
        !self.is_on_s3() && self.key.contains('?')
    }

    pub fn is_pattern(&self) -> bool {
        wildcards::has_wildcard(&self.shown.to_string_lossy())
    }

    /// Returns the address of something in this folder, which must have no query.
    pub fn join(&self, name: impl AsRef<Path>) -> Address {
        let add = |folder: &str| {
            let parts = name.as_ref().iter().map(|part| format!("/{}", part.display()));
            folder.trim_end_matches('/').to_owned() + &parts.collect::<String>()
        };
        Address {
            connection: self.connection.clone(),
            key: add(&self.key).trim_start_matches('/').to_owned(),
            shown: add(&self.shown.to_string_lossy()).into(),
        }
    }

    /// Returns the files or the folders that fit this pattern, in the order of their names. Where the last part of the
    /// pattern has no wildcard, they need not exist.
    pub fn expand(&self, wanted: Listed) -> Result<Vec<Address>> {
        let Some(bucket) = &self.connection.bucket else { return Err(Failure::NoListing.at(&self.shown)) };
        let shown = format!("s3://{bucket}").into();
        let mut found = vec![Address { connection: self.connection.clone(), key: String::new(), shown }];
        let mut parts = self.key.split('/').peekable();
        while let Some(part) = parts.next() {
            if !wildcards::has_wildcard(part) {
                found = found.iter().map(|folder| folder.join(part)).collect();
                continue;
            }
            let wants_files = wanted == Listed::Files && parts.peek().is_none();
            for folder in std::mem::take(&mut found) {
                let listing = folder.list().map_err(|failure| failure.at(&folder.shown))?;
                let mut names = if wants_files { listing.files } else { listing.folders };
                names.retain(|name| wildcards::matches(part.as_ref(), name.as_ref()));
                names.sort();
                found.extend(names.iter().map(|name| folder.join(name)));
            }
        }
        Ok(found)
    }

    pub fn list(&self) -> Result<Listing, Failure> {
        self.with_retries(|| self.connection.server.list(&self.key))
    }

    /// Returns whether this is known to be a folder, which only S3 can tell.
    pub fn is_folder(&self) -> bool {
        self.is_on_s3() && self.list().is_ok_and(|found| !found.files.is_empty() || !found.folders.is_empty())
    }

    /// Reads the whole file, which may have at most `limit` bytes.
    pub fn read(&self, limit: usize) -> Result<Vec<u8>, Failure> {
        self.with_retries(|| self.get(None)?.into_bytes(limit))
    }

    /// Reads a range of the file, which must have `file_len` bytes.
    pub(super) fn read_range(&self, range: Range<usize>, file_len: usize) -> Result<Vec<u8>, Failure> {
        // A server may answer a range that covers the file as if none had been asked for.
        let asked = (range.len() < file_len).then_some(range.start as u64..range.end as u64);
        self.with_retries(|| {
            let reply = self.get(asked.clone())?;
            if reply.file_len.is_some_and(|len| len != file_len as u64) {
                return Err(Failure::OtherLength);
            }
            let bytes = reply.into_bytes(range.len())?;
            if bytes.len() < range.len() { Err(Failure::CutOff) } else { Ok(bytes) }
        })
    }

    /// Makes one attempt at a request for the file.
    pub(super) fn get(&self, range: Option<Range<u64>>) -> Result<Reply, Failure> {
        self.connection.server.get(&self.key, range)
    }

    /// Repeats an attempt that fails for a passing reason. No attempt begins after twice the time-out.
    pub(super) fn with_retries<T>(
        &self,
        mut attempt: impl FnMut() -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let last_failure = || self.connection.last_failure.lock().unwrap_or_else(PoisonError::into_inner);
        let (start, mut pauses) = (Instant::now(), PAUSES_MS.into_iter());
        loop {
            if let Some((time, failure)) = &*last_failure()
                && start <= *time + SHARED_FAILURE
            {
                return Err(failure.clone());
            }
            let failure = match attempt() {
                Err(failure) if failure.is_transient() => failure,
                result => return result,
            };
            let Some(pause) = pauses.next().filter(|_| start.elapsed() < 2 * self.connection.timeout) else {
                *last_failure() = Some((Instant::now(), failure.clone()));
                return Err(failure);
            };
            std::thread::sleep(Duration::from_millis(pause));
            check_cancelled().map_err(|_| Failure::Cancelled)?;
        }
    }
}

impl fmt::Debug for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.shown.fmt(f)
    }
}
