//! The same tables and functions on Apache DataFusion Ballista.

mod catalogs;
mod client;
mod codec;
mod error;
mod functions;
mod servers;

pub use client::connect;
pub use servers::{Executor, Listener, run_executor, run_scheduler};
