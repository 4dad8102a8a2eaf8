//! This module adds up the factors of Power of Position into the scores of a side.
//!
//! The basic score uses only piece weights, mobility, centrality and control. The expanded score uses every factor.
//! [`ControlField::terms`] splits the expanded score into parts that add up to it, to show where it comes from.

use shakmaty::Color;

use super::{ControlField, Influence};

/// The names of the parts of the expanded score. The first is the score without any factor, and each later one is what
/// its factor adds when the factors are switched on in this order.
pub const TERMS: [&str; 9] = [
    "base",
    "weight",
    "centrality",
    "battery",
    "tension",
    "king_gravity",
    "friction",
    "brittleness",
    "tempo",
];

impl ControlField<'_> {
    /// Returns the sum over a side's pieces of weight x (mobility + centrality + control).
    pub fn basic(&self, color: Color) -> f64 {
        let piece_score = |piece: Influence| {
            let control: f64 =
                piece.controlled().into_iter().map(|square| self.control(&piece, square)).sum();
            self.weights.piece_weight(piece.role)
                * (f64::from(piece.mobility) + self.centrality(piece.square) + control)
        };
        self.pieces(color).map(piece_score).sum()
    }

    /// Returns the sum of each piece's activity and of its pressure on each square, weighted by the square's stake.
    pub fn expanded(&self, color: Color) -> f64 {
        let mut stakes = [0.0; 64];
        for square in shakmaty::Square::ALL {
            stakes[square as usize] = self.stake(color, square);
        }
        let piece_score = |piece: Influence| {
            let squares = piece
                .controlled()
                .into_iter()
                .map(|square| stakes[square as usize] * self.pressure(&piece, square));
            squares.sum::<f64>() + self.activity(&piece)
        };
        self.pieces(color).map(piece_score).sum()
    }

    /// Returns White's expanded score minus Black's.
    pub fn differential(&self) -> f64 {
        self.expanded(Color::White) - self.expanded(Color::Black)
    }

    /// Returns the parts of the expanded score, in the order of [`TERMS`]. They add up to that score.
    pub fn terms(&self, color: Color) -> [f64; TERMS.len()] {
        let mut terms = [0.0; TERMS.len()];
        // Switching a factor on adds the product so far times (factor - 1).
        let mut switch_on = |mut product: f64, first: usize, factors: &[f64]| {
            terms[0] += product;
            for (term, factor) in terms[first..].iter_mut().zip(factors) {
                *term += product * (factor - 1.0);
                product *= factor;
            }
        };
        for piece in self.pieces(color) {
            for square in piece.controlled() {
                let factors = [
                    self.weights.piece_weight(piece.role),
                    self.centrality(square),
                    self.synergy(&piece, square),
                    self.tension(square),
                    self.gravity(color, square),
                ];
                switch_on(self.control(&piece, square), 1, &factors);
            }
            switch_on(
                piece.mobility.into(),
                6,
                &[self.friction_factor(&piece), self.brittleness(&piece), self.tempo(&piece)],
            );
        }
        terms
    }
}
