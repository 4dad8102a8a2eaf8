//! Runs plyscan's tables and functions on a cluster, with Apache DataFusion Ballista.
//!
//! [`run_scheduler`] and [`run_executor`] start the servers, and [`connect`] makes a session send its plans to them.
//! The `Codec` serializes plyscan's parts of a plan. Each part names its corpus by path, and a node keeps the corpora
//! that it has opened in `Catalogs`.

mod catalogs;
mod client;
mod codec;
mod error;
mod functions;
mod servers;

pub use client::connect;
pub use servers::{Executor, Listener, run_executor, run_scheduler};
