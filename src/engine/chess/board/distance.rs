//! This module defines the distance between two boards, by which similar positions are found.
//!
//! The distance is a sum over the twelve kinds of piece. If the boards have `a` and `b` of a kind, and `s` of those stand on
//! the same squares, the kind adds `moved * (min(a, b) - s) + absent * |a - b|`.

use shakmaty::Role;

use super::planes::{PIECES, Planes};

/// Returns what a piece adds that both boards have, but on different squares.
#[inline(always)]
pub const fn moved_cost(role: Role) -> u32 {
    match role {
        Role::Pawn => 3,
        Role::Knight | Role::Bishop | Role::Rook | Role::Queen => 1,
        Role::King => 2,
    }
}

/// Returns what a piece adds that only one board has.
#[inline(always)]
pub const fn absent_cost(role: Role) -> u32 {
    match role {
        Role::Pawn | Role::Knight | Role::Bishop => 4,
        Role::Rook => 6,
        Role::Queen => 10,
        Role::King => 0,
    }
}

/// The board from which distances are measured.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DistanceTarget {
    pub board: Planes,
    /// Whether the board with its colours reversed counts too, if that is nearer.
    pub either_colour: bool,
}

impl DistanceTarget {
    /// Returns the boards of which the nearest counts.
    pub fn boards(&self) -> impl Iterator<Item = Planes> + use<> {
        [self.board].into_iter().chain(self.either_colour.then(|| self.board.with_colours_reversed()))
    }

    /// Returns whether `other` is nearer to the board with its colours reversed.
    pub fn is_nearer_reversed(&self, other: &Planes) -> bool {
        self.boards().any(|board| board.distance_to(other) < self.board.distance_to(other))
    }
}

impl Planes {
    pub fn distance_to(&self, other: &Planes) -> u32 {
        let of_kind = |piece| {
            let (own, others) = (self.pieces(piece), other.pieces(piece));
            let [a, b, same] = [own, others, own & others].map(|squares| squares.count() as u32);
            moved_cost(piece.role) * (a.min(b) - same) + absent_cost(piece.role) * a.abs_diff(b)
        };
        PIECES.into_iter().map(of_kind).sum()
    }

    /// Returns the board on which each side has the other's pieces, with the ranks mirrored.
    #[must_use]
    pub fn with_colours_reversed(&self) -> Planes {
        Planes::from_board(&self.to_board().into_mirrored())
    }
}
