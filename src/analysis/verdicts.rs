//! The thresholds of the king-attack study.

/// Of a channel, by the largest size of its rho.
pub fn of_channel(largest_rho: Option<f64>) -> &'static str {
    match largest_rho {
        None => "undefined",
        Some(rho) if rho > 0.3 => "viable",
        Some(rho) if rho < 0.1 => "null",
        Some(_) => "ambiguous",
    }
}

/// Of two channels, by the correlation of their cosines.
pub fn of_pair(correlation: f64) -> Option<&'static str> {
    match correlation.abs() {
        size if size > 0.5 => Some("redundant"),
        size if size < 0.2 => Some("independent"),
        _ => None,
    }
}

/// Of the Laplacian channel, by the variance that it explains.
pub fn of_variance(variance: f64) -> &'static str {
    if variance < 0.8 { "unfaithful" } else { "faithful" }
}
