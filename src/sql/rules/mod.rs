//! Our rewrites of logical plans. Three of them guard against wrong answers of DataFusion's.

mod add;
mod context;
mod counted_sets;
mod in_subquery;
mod shared_replay;
mod shield;

pub use self::add::add;
