//! This module tells a weak line from one that only looks weak, by a permutation test.
//!
//! Among hundreds of lines, some have bad results by chance. So the results are shuffled among the games many times, and each
//! line is compared with the *worst* line of each shuffle. This is the method of Westfall and Young, which bounds the chance
//! of even one false finding.

use rand::prelude::*;
use rayon::prelude::*;

use super::games::OpponentGame;
use super::lines::Line;
use crate::Result;
use crate::background::check_cancelled;

const SHUFFLES: u64 = 200;
/// A line is a weakness if the worst line is as bad as it in less than this share of the shuffles.
const SIGNIFICANCE: f64 = 0.05;

pub struct Evidence {
    /// By how many standard deviations, up to a common factor, the line's results are worse than those of all games.
    pub strength: f64,
    /// The share of the shuffles whose worst line is at least as bad.
    pub chance: f64,
}

impl Evidence {
    pub fn is_significant(&self) -> bool {
        self.chance < SIGNIFICANCE
    }
}

/// Compares the weighted results of a line with those of all games.
struct Contrast<'a> {
    line: &'a Line,
    /// The line's share of all weight.
    share: f64,
    /// The root of the sum of the squared coefficients, to which the standard deviation is proportional.
    norm: f64,
}

impl Contrast<'_> {
    /// `shortfalls` has a weighted value for each game, and `total` is their sum.
    fn strength(&self, shortfalls: &[f64], total: f64) -> f64 {
        let of_line: f64 = self.line.visits.iter().map(|&(index, _)| shortfalls[index as usize]).sum();
        // Rounding must not decide a tie, and a line with all the games is compared with nothing.
        if self.norm < 1e-6 { 0.0 } else { (1e9 * (of_line - self.share * total) / self.norm).round() / 1e9 }
    }
}

/// Returns the evidence that each line is a weakness.
pub fn weigh(lines: &[Line], games: &[OpponentGame]) -> Result<Vec<Evidence>> {
    let sums = |games: &mut dyn Iterator<Item = &OpponentGame>| {
        games
            .fold((0.0, 0.0), |(sum, squares), game| (sum + game.weight, squares + game.weight * game.weight))
    };
    let (all_weight, all_squares) = sums(&mut games.iter());
    let contrast = |line| {
        let (weight, squares) = sums(&mut Line::games(line, games));
        let share = weight / all_weight;
        let variance = (1.0 - share).powi(2) * squares + share.powi(2) * (all_squares - squares);
        Contrast { line, share, norm: variance.max(0.0).sqrt() }
    };
    let contrasts: Vec<Contrast<'_>> = lines.iter().map(contrast).collect();
    let strengths = |unexplained: &[f64]| {
        let shortfalls: Vec<f64> =
            games.iter().zip(unexplained).map(|(game, points)| game.weight * points).collect();
        let total = shortfalls.iter().sum();
        contrasts.iter().map(|contrast| contrast.strength(&shortfalls, total)).collect::<Vec<f64>>()
    };
    let unexplained = unexplained_shortfalls(games);
    let worst_of_shuffle = |seed| {
        check_cancelled()?;
        let mut shuffled = unexplained.clone();
        shuffled.shuffle(&mut SmallRng::seed_from_u64(seed));
        Ok(strengths(&shuffled).into_iter().fold(f64::MIN, f64::max))
    };
    let worst: Vec<f64> = (0..SHUFFLES).into_par_iter().map(worst_of_shuffle).collect::<Result<_>>()?;
    let evidence = |strength: f64| {
        // The real results count as one more shuffle.
        let as_bad = 1 + worst.iter().filter(|&&worst| worst >= strength).count();
        Evidence { strength, chance: as_bad as f64 / (SHUFFLES + 1) as f64 }
    };
    Ok(strengths(&unexplained).into_iter().map(evidence).collect())
}

/// Returns for each game how far its result lies below the straight line that fits all results to their predictions. Where the
/// ratings predict little, a line is thus not blamed for having been played against weaker players.
fn unexplained_shortfalls(games: &[OpponentGame]) -> Vec<f64> {
    let mean_expected = games.iter().map(|game| game.expected_points).sum::<f64>() / games.len() as f64;
    let centred = |game: &OpponentGame| game.expected_points - mean_expected;
    let spread: f64 = games.iter().map(|game| centred(game).powi(2)).sum();
    let covariance: f64 = games.iter().map(|game| centred(game) * game.points).sum();
    let slope = if spread > 1e-9 { (covariance / spread).clamp(0.0, 1.0) } else { 0.0 };
    games.iter().map(|game| slope * game.expected_points - game.points).collect()
}
