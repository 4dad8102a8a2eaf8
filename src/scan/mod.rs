//! The planner and the executor: header predicates, then the skip index, then replay.

mod bounds;
mod header_tests;
mod matches;
mod plan;
mod plies;
mod replay_stage;
mod sieve;
mod tracer;
mod window;

pub use matches::Matches;
pub use plan::{Plan, ScanOptions};
pub use plies::{PlyScan, PlyTableColumn, Stretch};
pub use tracer::{Trace, Tracer};

#[cfg(test)]
mod tests;
