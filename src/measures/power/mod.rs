//! Power of Position: how much of the board a side's pieces control, and how freely they move.

mod field;
mod totals;
mod weights;

pub use field::{ControlField, Friction, Influence};
pub use totals::TERMS;
pub use weights::Weights;

#[cfg(test)]
mod tests;
