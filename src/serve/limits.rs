//! What one request may ask for, and how many may ask. docs/serve.md lists these.

use std::time::Duration;

/// Of the path with its parameters.
pub const ADDRESS_BYTES: usize = 32 << 10;
pub const BODY_BYTES: usize = 256 << 10;
/// Of the rows of one answer.
pub const ANSWER_BYTES: usize = 16 << 20;
/// Of one answer, with those that a search skips.
pub const ROWS: usize = 10_000;
pub const DOWNLOAD_GAMES: usize = 200_000;
/// Of the lists beside the explorer's moves, and of names.
pub const LISTED: usize = 100;
/// Unless the user sets another. The wait for a desk counts.
pub const SECONDS: u64 = 60;
/// Requests that are worked on at once.
pub const DESKS: usize = 8;
/// With those that wait for a desk.
pub const REQUESTS: usize = 64;
/// How long a client may take to send the head of a request, unless the time limit is shorter. An idle
/// connection is closed after the same time.
pub const HEAD_TIME: Duration = Duration::from_secs(10);

/// The heap of a process whose sorts, groupings and joins may take so many bytes. A grouping may double its
/// tables before it sees that it must spill. The rest is for the batches on their way, and for the answer.
pub fn heap_bytes(memory_limit: usize) -> usize {
    memory_limit.saturating_mul(2).saturating_add(256 << 20)
}
