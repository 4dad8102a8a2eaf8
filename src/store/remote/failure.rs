//! This module names the ways in which a request can fail.
//!
//! No message has the body of a reply or the URL of a request, as either may repeat a secret.

use std::io;
use std::path::Path;
use std::time::Duration;

use crate::Error;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Failure {
    #[error("the server has no such file")]
    NotFound,
    #[error("there is no such bucket")]
    NoBucket,
    #[error("the server denies access")]
    Denied,
    #[error(
        "S3 denies access, or has no such file; check the name, AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"
    )]
    DeniedByS3,
    #[error("the bucket is in the region {0}; set AWS_REGION to that")]
    OtherRegion(String),
    #[error("the server answers with the status {code} {reason}")]
    Status { code: u16, reason: &'static str },
    #[error("the connection has failed: {0}")]
    Connection(String),
    #[error("the server has been silent for {} s; PLYSCAN_NETWORK_TIMEOUT sets how long to wait", .0.as_secs_f64())]
    TimedOut(Duration),
    #[error("the server's reply was cut off")]
    CutOff,
    #[error("the server's reply was cut off, and the server cannot continue it; download the file first")]
    CannotResume,
    #[error("the file has changed on the server while it was read")]
    Changed,
    #[error(
        "the server cannot send a range of a file, which a remote corpus needs; download the corpus, or use another server"
    )]
    NoRanges,
    #[error("a web server cannot list its files, so a pattern needs s3://")]
    NoListing,
    #[error("the file does not have the expected length")]
    OtherLength,
    #[error("the file has more than {0} bytes")]
    TooLong(usize),
    #[error("the request has failed: {0}")]
    Other(String),
    #[error("cancelled")]
    Cancelled,
}

impl Failure {
    /// Returns whether the same request may succeed a moment later.
    pub fn is_transient(&self) -> bool {
        match self {
            Failure::Connection(_) | Failure::TimedOut(_) | Failure::CutOff => true,
            Failure::Status { code, .. } => matches!(code, 408 | 429 | 500 | 502..),
            _ => false,
        }
    }

    /// Returns the error for the file that messages name by `path`.
    pub fn at(self, path: &Path) -> Error {
        let kind = match self {
            Failure::Cancelled => return Error::Cancelled,
            Failure::NotFound | Failure::NoBucket => io::ErrorKind::NotFound,
            Failure::Denied | Failure::DeniedByS3 => io::ErrorKind::PermissionDenied,
            Failure::TimedOut(_) => io::ErrorKind::TimedOut,
            _ => io::ErrorKind::Other,
        };
        Error::at(path)(io::Error::new(kind, self))
    }
}
