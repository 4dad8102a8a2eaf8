//! Power of Position is a score for how much of the board a side's pieces control, and how freely they move.
//!
//! A [`ControlField`] analyzes one position under a set of [`Weights`], and gives an [`Influence`] for each piece. Its
//! methods compute the single factors and combine them into a side's scores, which [`TERMS`] breaks down.
//! `docs/power.md` has the formulas.

mod field;
mod totals;
mod weights;

pub use field::{ControlField, Friction, Influence};
pub use totals::TERMS;
pub use weights::Weights;

#[cfg(test)]
mod tests;
