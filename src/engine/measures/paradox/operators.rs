//! This module defines the value type of the paradox search, and its operators that work on numbers alone.
//!
//! Every division goes through [`shield`] or [`projective_divide`], whose result is a finite number of at most [`MATE`]
//! in size for any operands. The operators bear the names that `docs/paradox.md` defines. Entropy measures how
//! complicated a position is, by its legal moves and attacked pieces.

use crate::chess::State;

pub const EPSILON: f64 = 1e-6;
pub const MATE: f64 = 1e6;
/// The distance in plies at which the score of a mate has fallen to 0.
pub const HORIZON: usize = 100;
const NOVIKOV_DAMPING: f64 = 0.95;

/// The tunable settings of the evaluation and the search.
#[derive(Clone, Copy, Debug)]
pub struct Constants {
    /// The search blocks a branch whose entropy is above this. The manual calls this rule the firewall.
    pub entropy_cutoff: f64,
    /// A score that is not a mate is at most this many times the entropy in size.
    pub cap_per_entropy: f64,
    /// Whether `novikov` damps a score that the transposition table contradicts.
    pub table_adjusts: bool,
}

impl Default for Constants {
    fn default() -> Constants {
        Constants { entropy_cutoff: 5.0, cap_per_entropy: 1e4, table_adjusts: true }
    }
}

/// The value of a node of the search. Scores are from White's point of view.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Evaluation {
    Finite(f64),
    /// A static score, with the position's entropy as its uncertainty.
    Uncertain {
        mean: f64,
        entropy: f64,
    },
    /// A stalemate, as the material balance and its negation. Their midpoint, 0, is the score.
    Oscillation(f64, f64),
    /// A position at the depth limit, with its static score. A deeper search can resolve it.
    Receipt {
        state: State,
        entropy: f64,
        score: f64,
    },
    /// A branch that was not searched. A later search can reopen it.
    Blocked(Blockage),
}

/// The reason why a branch was not searched: its entropy was above the cutoff, or alpha-beta pruned it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blockage {
    Entropy,
    CannotBeatBest,
}

impl Evaluation {
    /// Returns the value as one number, or `None` for a blocked branch, whose value is unknown.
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

/// Divides safely. The divisor is raised to at least [`EPSILON`] in size, the quotient is clamped to the score of a
/// mate, and NaN becomes 0.
pub fn shield(dividend: f64, divisor: f64) -> f64 {
    let divisor = if divisor.abs() < EPSILON { EPSILON.copysign(divisor) } else { divisor };
    let quotient = dividend / divisor;
    if quotient.is_nan() { 0.0 } else { quotient.clamp(-MATE, MATE) }
}

/// Divides as [`shield`] does, except that a division by 0 gives a mate with the dividend's sign, and 0 / 0 gives 0.
pub fn projective_divide(dividend: f64, divisor: f64) -> f64 {
    match (dividend, divisor) {
        (0.0, 0.0) => 0.0,
        (_, 0.0) => MATE.copysign(dividend),
        _ => shield(dividend, divisor),
    }
}

/// Scales down the score of a mate linearly with its distance in plies, so that a nearer mate scores more.
pub fn radiance(mate: f64, plies: usize) -> f64 {
    shield(mate * HORIZON.saturating_sub(plies) as f64, HORIZON as f64)
}

/// Returns the value of a stalemate with this material balance.
pub fn flip(balance: f64) -> Evaluation {
    Evaluation::Oscillation(balance, -balance)
}

/// Scales down the material balance by the number of legal moves.
pub fn uncertain_quotient(balance: f64, legal_moves: usize, entropy: f64) -> Evaluation {
    Evaluation::Uncertain { mean: projective_divide(balance, 1.0 + 0.1 * legal_moves as f64), entropy }
}

/// Returns 0 for a repeated position, and damps a score whose sign contradicts `remembered`, which is the transposition
/// table's score for the position.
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
