//! This module defines the two requests that plyscan makes of a server: to send a file, and to list a folder.

use std::ops::Range;

use bytes::Bytes;

use super::failure::Failure;

/// A bucket of S3, or the web. Each call makes one attempt, and blocks until that has ended.
pub trait Server: Send + Sync {
    /// Asks for a file, or for a range of it. `key` is the file's key in a bucket, or its whole URL on the web.
    fn get(&self, key: &str, range: Option<Range<u64>>) -> Result<Reply, Failure>;

    fn list(&self, key: &str) -> Result<Listing, Failure>;
}

pub struct Reply {
    /// The length of the whole file, if the server has stated it.
    pub file_len: Option<u64>,
    /// A text that changes when the file does, if the server has given one.
    pub version: Option<String>,
    /// The bytes, in the pieces in which they arrive.
    pub body: Box<dyn Iterator<Item = Result<Bytes, Failure>> + Send>,
}

impl Reply {
    /// Reads the whole body, which may have at most `limit` bytes.
    pub fn into_bytes(self, limit: usize) -> Result<Vec<u8>, Failure> {
        let mut bytes = Vec::new();
        for piece in self.body {
            bytes.extend_from_slice(&piece?);
            if bytes.len() > limit {
                return Err(Failure::TooLong(limit));
            }
        }
        Ok(bytes)
    }
}

/// The names of what lies directly in a folder.
pub struct Listing {
    pub folders: Vec<String>,
    pub files: Vec<String>,
}
