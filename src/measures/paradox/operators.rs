//! The value type, and the operators that work on numbers alone.

use crate::chess::State;

pub const EPSILON: f64 = 1e-6;
pub const MATE: f64 = 1e6;
pub const HORIZON: usize = 100;
const NOVIKOV_DAMPING: f64 = 0.95;

#[derive(Clone, Copy, Debug)]
pub struct Constants {
    /// The firewall blocks a branch whose entropy is above this.
    pub entropy_cutoff: f64,
    /// A score that is no mate is at most this many times the entropy in size.
    pub cap_per_entropy: f64,
    /// Whether Novikov damps a score that the transposition table contradicts.
    pub table_adjusts: bool,
}

impl Default for Constants {
    fn default() -> Constants {
        Constants { entropy_cutoff: 5.0, cap_per_entropy: 1e4, table_adjusts: true }
    }
}

/// Scores are from White's side.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Evaluation {
    Finite(f64),
    Uncertain {
        mean: f64,
        entropy: f64,
    },
    Oscillation(f64, f64),
    /// The event horizon: a position that a deeper search can resolve.
    Receipt {
        state: State,
        entropy: f64,
        score: f64,
    },
    /// The firewall: a branch that was not searched, and can be reopened.
    Blocked(Blockage),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blockage {
    Entropy,
    CannotBeatBest,
}

impl Evaluation {
    /// A blocked branch is worth nothing that is known.
    pub fn worth(&self) -> Option<f64> {
        match *self {
            Evaluation::Finite(score)
            | Evaluation::Uncertain { mean: score, .. }
            | Evaluation::Receipt { score, .. } => Some(score),
            Evaluation::Oscillation(a, b) => Some(a.midpoint(b)),
            Evaluation::Blocked(_) => None,
        }
    }
}

/// Division by at least epsilon in size, clamped to a mate.
pub fn shield(dividend: f64, divisor: f64) -> f64 {
    let divisor = if divisor.abs() < EPSILON { EPSILON.copysign(divisor) } else { divisor };
    let quotient = dividend / divisor;
    if quotient.is_nan() { 0.0 } else { quotient.clamp(-MATE, MATE) }
}

pub fn projective_divide(dividend: f64, divisor: f64) -> f64 {
    match (dividend, divisor) {
        (0.0, 0.0) => 0.0,
        (_, 0.0) => MATE.copysign(dividend),
        _ => shield(dividend, divisor),
    }
}

/// What is left of a mate's score at a distance in plies.
pub fn radiance(mate: f64, plies: usize) -> f64 {
    shield(mate * HORIZON.saturating_sub(plies) as f64, HORIZON as f64)
}

pub fn flip(balance: f64) -> Evaluation {
    Evaluation::Oscillation(balance, -balance)
}

pub fn uncertain_quotient(balance: f64, legal_moves: usize, entropy: f64) -> Evaluation {
    Evaluation::Uncertain { mean: projective_divide(balance, 1.0 + 0.1 * legal_moves as f64), entropy }
}

/// `remembered` is the transposition table's score for the position.
pub fn novikov(score: f64, repeated: bool, remembered: Option<f64>) -> f64 {
    match remembered {
        _ if repeated => 0.0,
        Some(remembered) if remembered * score < 0.0 => score * NOVIKOV_DAMPING,
        _ => score,
    }
}

pub fn entropy_cap(score: f64, entropy: f64, constants: &Constants) -> f64 {
    let limit = entropy * constants.cap_per_entropy;
    score.min(limit).max(-limit)
}
