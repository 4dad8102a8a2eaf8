//! This module reads the environment variables that bear on remote files.

use std::time::Duration;

use plyscan_engine::error::Invalid;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(20);
const DEFAULT_CACHE_BYTES: u64 = 4_000_000_000;

/// The error for a variable with a bad value. It does not show the value, which may be a secret.
#[derive(Debug, thiserror::Error)]
#[error("the environment variable {name} must be {expected}")]
pub struct BadVariable {
    pub name: &'static str,
    pub expected: &'static str,
}

impl Invalid for BadVariable {}

/// Returns a variable's value without any space around it, or `None` if that is empty.
pub fn variable(name: &str) -> Option<String> {
    let value = std::env::var_os(name)?.to_string_lossy().trim().to_owned();
    (!value.is_empty()).then_some(value)
}

/// Returns the time for which a server may be silent.
pub fn timeout() -> Result<Duration, BadVariable> {
    let name = "PLYSCAN_NETWORK_TIMEOUT";
    let Some(text) = variable(name) else { return Ok(DEFAULT_TIMEOUT) };
    let seconds = text.parse().ok().filter(|seconds| (0.001..=86_400.0).contains(seconds));
    seconds
        .map(Duration::from_secs_f64)
        .ok_or(BadVariable { name, expected: "a number of seconds above 0, and at most 86400" })
}

/// Returns the most bytes that the cache of remote corpora may hold.
pub fn cache_limit() -> Result<u64, BadVariable> {
    let name = "PLYSCAN_REMOTE_CACHE_SIZE";
    let Some(text) = variable(name) else { return Ok(DEFAULT_CACHE_BYTES) };
    parse_size::parse_size(text).map_err(|_| BadVariable { name, expected: "a size such as 500M or 20G" })
}
