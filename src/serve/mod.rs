//! This module implements `plyscan serve`, which offers the library over HTTP, with a page that uses it. No other
//! module names axum.
//!
//! [`WebServer`] accepts connections on one thread, and `Guard` checks the sender, the token and the limits of each
//! request. `WorkerPools` then lends the request a thread pool, on which a route turns a `RequestContext` into a
//! response or an `ApiError`. The route reads one `Snapshot` of the [`LiveCorpus`], which is reopened when the corpus
//! changes. SQL runs in a child process, `SqlProcess`, so that it can be stopped at any time.

mod api_error;
mod browser;
mod guard;
mod limits;
mod live_corpus;
mod memory_cap;
mod page;
mod request_context;
mod routes;
mod server;
mod settings;
mod snapshot;
mod sql_child;
mod sql_process;
mod table;
mod token;
mod worker_pools;

pub use self::browser::open_in_browser;
pub use self::limits::DEFAULT_SECONDS;
pub use self::live_corpus::LiveCorpus;
pub use self::memory_cap::CappedAllocator;
pub use self::page::HOW_TO_GET_THE_PAGE;
pub use self::server::WebServer;
pub use self::settings::{Launcher, ServerSettings};
pub use self::sql_child::{CHILD_FLAG, run_sql_child};
pub use self::token::{AccessToken, TOKEN_VARIABLE};
