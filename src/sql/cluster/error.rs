//! Defines the errors of starting a cluster, connecting to it and passing plans between its nodes.

use std::io;
use std::net::SocketAddr;
use std::path::PathBuf;

use plyscan_engine::error::Invalid;

use crate::Error;

const SAME_CORPUS: &str = "every node must see the same corpus at that path";

#[derive(Debug, thiserror::Error)]
pub enum ClusterError {
    #[error("{0:?} is not a scheduler's URL, such as df://localhost:50050")]
    NotAUrl(String),
    #[error("no scheduler answers at {host}:{port}: {source}")]
    NoScheduler { host: String, port: u16, source: io::Error },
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
    #[error("a node has a different corpus at {}; {SAME_CORPUS}", .0.display())]
    OtherCorpus(PathBuf),
}

impl Invalid for ClusterError {}

pub fn malformed(cause: impl ToString) -> Error {
    ClusterError::MalformedPlan(cause.to_string()).into()
}
