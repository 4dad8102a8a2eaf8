//! This module makes requests with the crate `object_store`, and waits for them.
//!
//! That crate's own retries are off, so that one rule covers a failed request and a reply that is cut off.

mod s3;
mod transport;

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use futures::StreamExt;
use futures::stream::BoxStream;
use object_store::http::HttpBuilder;
use object_store::path::Path as Key;
use object_store::{GetOptions, ObjectStore, RetryConfig};

use self::transport::{Transport, UNKNOWN_LENGTH, failure_of, wait_for};
use super::failure::Failure;
use super::server::{Listing, Reply, Server};
use crate::Result;

pub struct Client {
    /// The store of a bucket of S3, or `None` for the web.
    bucket: Option<Arc<dyn ObjectStore>>,
    timeout: Duration,
}

fn without_retries() -> RetryConfig {
    RetryConfig { max_retries: 0, ..RetryConfig::default() }
}

impl Client {
    pub fn new(bucket: Option<&str>, timeout: Duration) -> Result<Client> {
        let builder = bucket.map(s3::builder).transpose()?;
        let store = builder
            .map(|builder| builder.with_retry(without_retries()).with_http_connector(Transport).build());
        let bucket = store.transpose().map_err(s3::BadSettings)?.map(|store| Arc::new(store) as _);
        Ok(Client { bucket, timeout })
    }

    /// Returns the store that has a file, and the file's key in that store.
    fn locate(&self, key: &str) -> Result<(Arc<dyn ObjectStore>, Key), Failure> {
        if let Some(bucket) = &self.bucket {
            return Ok((bucket.clone(), Key::parse(key).map_err(|error| failure_of(&error))?));
        }
        // A store for this one URL sends it as it is, with its query.
        let builder = HttpBuilder::new().with_url(key).with_retry(without_retries());
        let store = builder.with_http_connector(Transport).build().map_err(|error| failure_of(&error))?;
        Ok((Arc::new(store), Key::default()))
    }

    fn explain(&self, error: &object_store::Error) -> Failure {
        match failure_of(error) {
            Failure::Denied if self.bucket.is_some() => Failure::DeniedByS3,
            failure => failure,
        }
    }
}

impl Server for Client {
    fn get(&self, key: &str, range: Option<Range<u64>>) -> Result<Reply, Failure> {
        let (store, key) = self.locate(key)?;
        let options = GetOptions { range: range.map(Into::into), ..GetOptions::default() };
        let reply = wait_for(self.timeout, async move { store.get_opts(&key, options).await })?;
        let reply = reply.map_err(|error| self.explain(&error))?;
        let modified = Some(reply.meta.last_modified.timestamp()).filter(|&seconds| seconds != 0);
        Ok(Reply {
            file_len: Some(reply.meta.size).filter(|&len| len != UNKNOWN_LENGTH),
            version: reply.meta.e_tag.clone().or(modified.map(|seconds| seconds.to_string())),
            body: Box::new(Body { stream: Some(reply.into_stream()), timeout: self.timeout }),
        })
    }

    fn list(&self, key: &str) -> Result<Listing, Failure> {
        if self.bucket.is_none() {
            return Err(Failure::NoListing);
        }
        let (store, key) = self.locate(key)?;
        let listed = wait_for(self.timeout, async move { store.list_with_delimiter(Some(&key)).await })?;
        let listed = listed.map_err(|error| self.explain(&error))?;
        let name = |key: &Key| key.filename().map(str::to_owned);
        Ok(Listing {
            folders: listed.common_prefixes.iter().filter_map(name).collect(),
            files: listed.objects.iter().filter_map(|object| name(&object.location)).collect(),
        })
    }
}

struct Body {
    /// The rest of the body. It is `None` after a time-out.
    stream: Option<BoxStream<'static, object_store::Result<Bytes>>>,
    timeout: Duration,
}

impl Iterator for Body {
    type Item = Result<Bytes, Failure>;

    fn next(&mut self) -> Option<Self::Item> {
        match wait_for(self.timeout, self.stream.take()?.into_future()) {
            Ok((piece, rest)) => {
                self.stream = Some(rest);
                piece.map(|piece| piece.map_err(|_| Failure::CutOff))
            }
            Err(failure) => Some(Err(failure)),
        }
    }
}
