//! Turns the figures of the king-attack study into one-word verdicts, by fixed thresholds.
//!
//! A channel is one way to encode the attack on a king as a vector. Its rho is the rank correlation between the change
//! of that vector under a move and the move's illegality.

/// Returns the verdict on a channel, given the largest absolute value of its rho.
pub fn of_channel(largest_rho: Option<f64>) -> &'static str {
    match largest_rho {
        None => "undefined",
        Some(rho) if rho > 0.3 => "viable",
        Some(rho) if rho < 0.1 => "null",
        Some(_) => "ambiguous",
    }
}

/// Returns the verdict on two channels, given the correlation of their cosines. It is `None` between the thresholds.
pub fn of_pair(correlation: f64) -> Option<&'static str> {
    match correlation.abs() {
        size if size > 0.5 => Some("redundant"),
        size if size < 0.2 => Some("independent"),
        _ => None,
    }
}

/// Returns the verdict on the Laplacian channel, given the share of the variance that it explains.
pub fn of_variance(variance: f64) -> &'static str {
    if variance < 0.8 { "unfaithful" } else { "faithful" }
}
