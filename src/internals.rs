//! This module exposes what the binary needs beyond the public API.
//!
//! The binary is a separate crate, so these items must be public, but users should not rely on them.

pub use crate::cli::main;
#[cfg(feature = "sql")]
pub use crate::serve::CappedAllocator;
