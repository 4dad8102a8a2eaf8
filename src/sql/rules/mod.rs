//! Our rewrites of logical plans. Most of them guard against wrong answers of DataFusion's.

mod add;
mod context;
mod counted_sets;
mod dates;
mod grouped_text;
mod in_subquery;
mod known_position;
mod names;
mod overflow;
mod shared_replay;
mod shield;
mod subquery_values;
mod written_numbers;

pub use self::add::add;
