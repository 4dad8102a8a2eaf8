//! Our rewrites of logical plans. Three of them guard against wrong answers of DataFusion's.

mod add;
mod context;
mod counted_sets;
mod grouped_text;
mod in_subquery;
mod known_position;
mod names;
mod shared_replay;
mod shield;

pub use self::add::add;
