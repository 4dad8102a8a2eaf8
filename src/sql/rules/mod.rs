//! Checks and rewrites logical plans. Most of the rules guard against DataFusion's wrong answers, and the others save
//! work.
//!
//! [`add()`] installs them in order. `NumberPlanner` sees expressions as they are first planned, `DateCheck` runs
//! before type coercion, `Rewrites` applies most other rules after it, and `SharedReplay` runs in the optimiser. A rule
//! that depends on whether NULL counts as false learns that from its `NullContext`.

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
mod simplifier_workarounds;
mod subquery_values;
mod written_numbers;

pub use self::add::add;
