//! This module sets the limits on what one request may ask for, and on how many requests are served at once.
//!
//! They bound the time and memory that a client can use. docs/serve.md lists them, and must change with them.

use std::time::Duration;

/// The greatest length of a request's path and query string.
pub const ADDRESS_BYTES: usize = 32 << 10;
pub const BODY_BYTES: usize = 256 << 10;
/// The greatest size of a repertoire's file, which is the only body that may be larger.
pub const REPERTOIRE_BYTES: usize = 8 << 20;
/// The greatest size of the rows of one response, as JSON.
pub const ANSWER_BYTES: usize = 16 << 20;
/// The most rows in one response, counting the rows that a search skips by its offset.
pub const ROWS: usize = 10_000;
pub const DOWNLOAD_GAMES: usize = 200_000;
/// The most entries in a list of the explorer's games or of players' names.
pub const LISTED: usize = 100;
/// The most nodes for which the engine evaluates one position.
pub const ENGINE_NODES: u64 = 10_000_000;
/// The default time limit of a request. It includes the wait for a worker pool.
pub const DEFAULT_SECONDS: u64 = 60;
/// The number of worker pools, and so of requests that are worked on at once.
pub const WORKER_POOLS: usize = 8;
/// The most requests in progress, counting those that wait for a worker pool.
pub const REQUESTS: usize = 64;
/// How long a client may take to send the head of a request, unless the time limit is shorter. An idle
/// connection is closed after the same time.
pub const HEAD_TIME: Duration = Duration::from_secs(10);

/// Returns the cap on the heap of a process whose sorts, groupings and joins may take `memory_limit` bytes. A grouping
/// may double its tables before it sees that it must spill. The rest is for batches in flight, and for the response.
pub fn heap_bytes(memory_limit: usize) -> usize {
    memory_limit.saturating_mul(2).saturating_add(256 << 20)
}
