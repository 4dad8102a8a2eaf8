//! This module runs requests on the threads and connections that the whole process shares, and turns every bad reply into a
//! [`Failure`].
//!
//! The callers block, and some of them are threads of another Tokio runtime. So a request runs on a runtime of its own, and
//! its result comes back through a channel.

use std::error::Error;
use std::sync::mpsc::{RecvTimeoutError, sync_channel};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use async_trait::async_trait;
use object_store::ClientOptions;
use object_store::client::{
    HttpClient, HttpConnector, HttpError, HttpErrorKind, HttpRequest, HttpResponse, HttpService,
    ReqwestConnector,
};
use tokio::runtime::Runtime;

use crate::background::{POLL, check_cancelled};
use crate::remote::failure::Failure;

/// The length that a reply is given if it states none, as `object_store` refuses such a reply.
pub const UNKNOWN_LENGTH: u64 = u64::MAX;
const MOST_THREADS: usize = 8;

struct Network {
    /// The id of the process that has the runtime's threads. A forked child lacks them, and starts its own.
    process: u32,
    runtime: Runtime,
    connections: HttpClient,
}

fn network() -> Result<&'static Network, Failure> {
    static NETWORK: Mutex<Option<&Network>> = Mutex::new(None);
    let (mut current, process) = (NETWORK.lock().unwrap_or_else(PoisonError::into_inner), std::process::id());
    if let Some(network) = current.filter(|network| network.process == process) {
        return Ok(network);
    }
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .worker_threads(std::thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS))
        .thread_name("plyscan-network")
        .enable_all()
        .build();
    // The time-outs are those of `wait_for`.
    let options =
        ClientOptions::new().with_allow_http(true).with_timeout_disabled().with_connect_timeout_disabled();
    let connections = ReqwestConnector::default().connect(&options).map_err(|error| failure_of(&error))?;
    let runtime = runtime.map_err(|error| failure_of(&error))?;
    Ok(current.insert(Box::leak(Box::new(Network { process, runtime, connections }))))
}

/// Runs one step of a request, and waits until it ends, its time is up, or the work of this thread is cancelled.
pub fn wait_for<T: Send + 'static>(
    timeout: Duration,
    step: impl Future<Output = T> + Send + 'static,
) -> Result<T, Failure> {
    let (sender, receiver) = sync_channel(1);
    let task =
        network()?.runtime.spawn(async move { drop(sender.send(tokio::time::timeout(timeout, step).await)) });
    while check_cancelled().is_ok() {
        match receiver.recv_timeout(POLL) {
            Ok(result) => return result.map_err(|_| Failure::TimedOut(timeout)),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => {
                return Err(Failure::Other("it has ended early".to_owned()));
            }
        }
    }
    task.abort();
    Err(Failure::Cancelled)
}

/// Returns the innermost cause of an error. The outer ones name the request's URL.
fn root_cause<'a>(error: &'a (dyn Error + 'static)) -> &'a (dyn Error + 'static) {
    error.source().map_or(error, root_cause)
}

/// Recovers the failure that [`Transport`] has reported, or else describes the error.
pub fn failure_of(error: &(dyn Error + 'static)) -> Failure {
    let cause = root_cause(error);
    cause.downcast_ref().cloned().unwrap_or_else(|| Failure::Other(cause.to_string()))
}

/// The connector that every store is given.
#[derive(Debug)]
pub struct Transport;

impl HttpConnector for Transport {
    fn connect(&self, _: &ClientOptions) -> object_store::Result<HttpClient> {
        Ok(HttpClient::new(Transport))
    }
}

#[async_trait]
impl HttpService for Transport {
    async fn call(&self, request: HttpRequest) -> Result<HttpResponse, HttpError> {
        send(request).await.map_err(|failure| HttpError::new(HttpErrorKind::Unknown, failure))
    }
}

async fn send(request: HttpRequest) -> Result<HttpResponse, Failure> {
    let wants_range = request.headers().contains_key("range");
    let mut reply = network()?.connections.execute(request).await.map_err(|error| {
        let cause = root_cause(&error).to_string();
        if error.kind() == HttpErrorKind::Unknown {
            Failure::Other(cause)
        } else {
            Failure::Connection(cause)
        }
    })?;
    let region = reply.headers().get("x-amz-bucket-region").and_then(|region| region.to_str().ok());
    match (reply.status().as_u16(), region) {
        (200, _) if wants_range => Err(Failure::NoRanges),
        (200, _) => Ok(()),
        (206, _) if wants_range => Ok(()),
        (301, Some(region)) => Err(Failure::OtherRegion(region.to_owned())),
        (401 | 403, _) => Err(Failure::Denied),
        (404 | 410, _) => Err(Failure::NotFound),
        (416, _) => Err(Failure::OtherLength),
        (code, _) => Err(Failure::Status { code, reason: reply.status().canonical_reason().unwrap_or("") }),
    }?;
    reply.headers_mut().entry("content-length").or_insert(UNKNOWN_LENGTH.into());
    Ok(reply)
}
