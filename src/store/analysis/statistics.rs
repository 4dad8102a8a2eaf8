//! This module computes the cosine similarity and the correlations that the king-attack study needs.
//!
//! A correlation with a constant series is undefined, so the functions return `None` for it.

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

pub fn squared_length(vector: &[f64]) -> f64 {
    dot(vector, vector)
}

/// Returns the cosine similarity, or 0 if either vector is zero. It is rounded to 1e-9, so that ties stay ties.
pub fn cosine(a: &[f64], b: &[f64]) -> f64 {
    let lengths = (squared_length(a) * squared_length(b)).sqrt();
    if lengths == 0.0 { 0.0 } else { (dot(a, b) / lengths * 1e9).round() / 1e9 + 0.0 }
}

pub fn mean(values: &[f64]) -> Option<f64> {
    (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
}

pub fn pearson(a: &[f64], b: &[f64]) -> Option<f64> {
    let centred = |values: &[f64]| {
        if values.iter().all(|&value| value == values[0]) {
            return None;
        }
        let mean = mean(values)?;
        Some(values.iter().map(|value| value - mean).collect::<Vec<_>>())
    };
    let (a, b) = (centred(a)?, centred(b)?);
    Some((dot(&a, &b) / (squared_length(&a) * squared_length(&b)).sqrt()).clamp(-1.0, 1.0))
}

/// Returns Spearman's rank correlation. Tied values share the mean of their ranks.
pub fn spearman(a: &[f64], b: &[f64]) -> Option<f64> {
    pearson(&ranks(a), &ranks(b))
}

fn ranks(values: &[f64]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..values.len()).collect();
    order.sort_unstable_by(|&a, &b| values[a].total_cmp(&values[b]));
    let (mut ranks, mut below) = (vec![0.0; values.len()], 0);
    for tied in order.chunk_by(|&a, &b| values[a] == values[b]) {
        for &index in tied.iter() {
            ranks[index] = below as f64 + (tied.len() + 1) as f64 / 2.0;
        }
        below += tied.len();
    }
    ranks
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ties_are_averaged_and_a_constant_is_undefined() {
        assert_eq!(ranks(&[5.0, 1.0, 5.0, 3.0]), [3.5, 1.0, 3.5, 2.0]);
        // This is the example from the documentation of scipy.stats.spearmanr.
        let rho = spearman(&[1.0, 2.0, 3.0, 4.0, 5.0], &[5.0, 6.0, 7.0, 8.0, 7.0]).unwrap();
        assert!((rho - 0.820_782_681_668_123_3).abs() < 1e-12);
        assert_eq!((spearman(&[0.1; 3], &[1.0, 2.0, 3.0]), pearson(&[], &[])), (None, None));
        assert_eq!((cosine(&[0.0, 0.0], &[1.0, 0.0]), cosine(&[0.1, 0.3], &[0.2, 0.6])), (0.0, 1.0));
    }
}
