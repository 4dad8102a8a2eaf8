//! This module runs plyscan's tables and functions on a cluster, with Apache DataFusion Ballista.
//!
//! [`run_scheduler`] and [`run_executor`] start the servers, and [`connect`] makes a session send its plans to them.
//! The `Codec` serializes plyscan's parts of a plan. Each part names its corpus by its path or URL, and a node keeps the corpora
//! that it has opened in `Catalogs`.

mod catalogs;
mod client;
mod codec;
mod placement;
mod servers;
mod stages;
mod windows;

use std::io;
use std::net::SocketAddr;
use std::path::PathBuf;

use plyscan_engine::error::Invalid;

pub use self::client::connect;
pub use self::servers::{Executor, Listener, run_executor, run_scheduler};
use crate::Error;

const SAME_CORPUS: &str = "every node must see the same corpus at that path or URL";

/// The errors of starting a cluster, connecting to it and passing plans between its nodes.
#[derive(Debug, thiserror::Error)]
enum ClusterError {
    #[error("{0:?} is not a scheduler's URL, such as df://localhost:50050")]
    NotAUrl(String),
    #[error("no scheduler answers at {host}:{port}: {source}")]
    NoScheduler { host: String, port: u16, source: io::Error },
    #[error("the cluster has no executor; start one with `plyscan cluster executor`")]
    NoExecutor,
    #[error("a server that listens on every address needs --external-host, to be found by")]
    NoExternalHost,
    #[error("the server on {address} has stopped: {cause}")]
    Stopped { address: SocketAddr, cause: String },
    #[error("a plan cannot be passed between nodes: {0}")]
    MalformedPlan(String),
    #[error("a node runs plyscan {ours}, and the query comes from {theirs}; all must run the same")]
    OtherVersion { ours: &'static str, theirs: String },
    #[error("a node cannot open {0}; {SAME_CORPUS}")]
    NoCorpus(Box<Error>),
    #[error("a node has a different corpus at {}; {SAME_CORPUS}. If it has just changed, open it again", .0.display())]
    OtherCorpus(PathBuf),
}

impl Invalid for ClusterError {}

fn malformed(cause: impl ToString) -> Error {
    ClusterError::MalformedPlan(cause.to_string()).into()
}
