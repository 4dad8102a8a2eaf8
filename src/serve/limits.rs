//! What one request may ask for, and how many may ask. docs/serve.md lists these.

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
