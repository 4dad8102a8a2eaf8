//! This module rates a side's play over a whole game, as Lichess does.
//!
//! Lichess gives the first position a fixed evaluation, so the first move counts too. It has none for a checkmate, so the
//! mating move does not count. Unlike on Lichess, a set-up position does not get the fixed evaluation.

use shakmaty::Color;

use super::verdict::{RelativeEval, accuracy_of_loss, win_chance};
use crate::chess::{Eval, GameMoves, State};

/// The evaluation of the usual first position and of those of Chess960, in centipawns for White.
const FIRST_EVAL: i32 = 15;

/// The evaluations of a game as one side sees them.
pub struct SideEvals {
    /// The capped evaluation in centipawns at each ply, up to the last that has one.
    centipawns: Vec<Option<i32>>,
    /// The plies to which the side's moves lead, without null moves.
    plies: Vec<usize>,
}

impl SideEvals {
    pub fn new(game: &GameMoves<'_>, side: Color) -> SideEvals {
        let is_usual_start = game.start.half_moves_played() == 0
            && game.start.planes.occupied() == State::INITIAL.planes.occupied();
        let first = if is_usual_start { Eval::from_centipawns(FIRST_EVAL) } else { game.eval_at(0) };
        let capped = |&eval: &Eval| {
            RelativeEval::from_eval(eval, side).filter(|_| eval.mate() != Some(0)).map(RelativeEval::capped)
        };
        let mut centipawns: Vec<_> = [first].iter().chain(game.evals).map(capped).collect();
        while centipawns.last() == Some(&None) {
            centipawns.pop();
        }
        let is_own_move = |&ply: &usize| game.turn_at(ply) != side && !game.move_to(ply).is_null();
        SideEvals { plies: (1..centipawns.len()).filter(is_own_move).collect(), centipawns }
    }

    /// Returns the mean centipawn loss, or `None` if no move has an evaluation before and after it.
    pub fn mean_centipawn_loss(&self) -> Option<f64> {
        let loss = |&ply: &usize| Some(f64::from((self.centipawns[ply - 1]? - self.centipawns[ply]?).max(0)));
        mean(&self.plies.iter().filter_map(loss).collect::<Vec<_>>())
    }

    /// Returns the accuracy from 0 to 100, or `None` if no move can be rated.
    ///
    /// It lies midway between two means of the moves' accuracies. One is the harmonic mean. The other weights each move by
    /// the standard deviation of the winning chances in a window of plies that ends with it.
    pub fn accuracy(&self) -> Option<f64> {
        let chances: Vec<_> = self.centipawns.iter().map(|&known| Some(win_chance(known?.into()))).collect();
        let window_len = (chances.len().saturating_sub(1) / 10).clamp(2, 8);
        let (mut weighted_sum, mut weights, mut inverses) = (0.0, 0.0, Vec::new());
        for &ply in &self.plies {
            // The first moves share the first whole window.
            let end = (ply + 1).max(window_len);
            let window: Option<Vec<f64>> = chances[end - window_len..end].iter().copied().collect();
            let (Some(window), Some(before), Some(after)) = (window, chances[ply - 1], chances[ply]) else {
                continue;
            };
            let accuracy = accuracy_of_loss((before - after).max(0.0));
            let weight = standard_deviation(&window)?.clamp(0.005, 0.12);
            weighted_sum += weight * accuracy;
            weights += weight;
            inverses.push(1.0 / accuracy.max(1.0));
        }
        let harmonic_mean = 1.0 / mean(&inverses)?;
        Some(f64::midpoint(weighted_sum / weights, harmonic_mean).min(100.0))
    }
}

fn mean(values: &[f64]) -> Option<f64> {
    (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
}

fn standard_deviation(values: &[f64]) -> Option<f64> {
    let middle = mean(values)?;
    Some((values.iter().map(|value| (value - middle).powi(2)).sum::<f64>() / values.len() as f64).sqrt())
}
