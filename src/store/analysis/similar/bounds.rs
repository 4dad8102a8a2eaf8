//! This module bounds from below how near a game can come to a board, without replaying it.
//!
//! The skip index tells on which squares a piece never stood, and how few of each kind there ever were. That rules out whole
//! games. In the others, the captures tell at which plies the material is near enough.

use std::ops::Range;

use plyscan_engine::chess::{GameMoves, PIECES, Planes, absent_cost, moved_cost, piece_index};
use plyscan_engine::cpu::VectorLevel;
use plyscan_engine::kernel::for_each_material_change;
use shakmaty::Piece;

use crate::Result;
use crate::corpus::{Feature, Morsel};

/// The greatest bound for a game. Costs that could take the sum past it are left out.
pub const GREATEST_BOUND: u8 = u8::MAX - 1;

/// For each byte, this has its eight bits as eight bytes.
static BITS_AS_BYTES: [u64; 256] = {
    let mut table = [0; 256];
    let mut index = 0;
    while index < 256 * 8 {
        let (byte, bit) = (index / 8, index % 8);
        table[byte] |= ((byte >> bit & 1) as u64) << (8 * bit);
        index += 1;
    }
    table
};

pub struct BoardBounds {
    /// Features of the skip index, each with what it adds to every distance in a game that lacks it.
    costs: Vec<(Feature, u8)>,
    counts: [i32; 12],
    /// The surplus of the usual starting position.
    at_usual_start: Surplus,
}

/// The number of pieces of each kind that a board has more than the target, and what that adds to the distance.
#[derive(Clone, Copy)]
struct Surplus {
    by_piece: [i32; 12],
    cost: i32,
}

impl Surplus {
    fn new(board: &Planes, target_counts: &[i32; 12]) -> Surplus {
        let by_piece =
            PIECES.map(|piece| board.pieces(piece).count() as i32 - target_counts[piece_index(piece)]);
        let costs =
            PIECES.iter().zip(by_piece).map(|(piece, more)| absent_cost(piece.role) as i32 * more.abs());
        Surplus { by_piece, cost: costs.sum() }
    }

    #[inline(always)]
    fn add(&mut self, piece: Piece, change: i32) {
        let surplus = &mut self.by_piece[piece_index(piece)];
        self.cost += absent_cost(piece.role) as i32 * ((*surplus + change).abs() - surplus.abs());
        *surplus += change;
    }
}

impl BoardBounds {
    pub fn new(board: Planes) -> BoardBounds {
        let (mut costs, counts) = (Vec::new(), PIECES.map(|piece| board.pieces(piece).count() as i32));
        for piece in PIECES {
            // A piece that is not on its square has moved or is absent, and an absent king costs nothing more.
            let squares = board.pieces(piece);
            if absent_cost(piece.role) > 0 || squares.count() == 1 {
                costs.extend(
                    squares.into_iter().map(|square| (Feature::Stood(piece, square), moved_cost(piece.role))),
                );
            }
            let too_many = (squares.count()..8).map(|most| Feature::AtMost(piece, most));
            costs.extend(too_many.map(|feature| (feature, absent_cost(piece.role))));
        }
        let mut sum = 0;
        costs.retain(|(feature, cost)| {
            sum += feature.column().map_or(0, |_| *cost);
            feature.column().is_some() && sum <= GREATEST_BOUND.into()
        });
        let costs = costs.into_iter().map(|(feature, cost)| (feature, cost as u8)).collect();
        BoardBounds { costs, counts, at_usual_start: Surplus::new(&Planes::INITIAL, &counts) }
    }

    /// Returns a distance for each game of a morsel that none of its positions falls below.
    pub fn of_games(&self, morsel: &Morsel) -> Result<Vec<u8>> {
        // Each word holds the sums of eight games, none of which overflows its byte.
        let mut sums = vec![0_u64; morsel.len().div_ceil(8)];
        for &(feature, cost) in &self.costs {
            let Some(may_have) = morsel.feature(feature)? else { continue };
            for (sum, games) in sums.iter_mut().zip(bytemuck::cast_slice::<u64, u8>(may_have)) {
                *sum += BITS_AS_BYTES[usize::from(!games)] * u64::from(cost);
            }
        }
        Ok(bytemuck::cast_slice(&sums)[..morsel.len()].to_vec())
    }

    /// Returns a range that holds every ply at which the material alone adds at most `most` to the distance.
    #[inline]
    pub fn plies_within(&self, moves: &GameMoves<'_>, most: i32, level: VectorLevel) -> Option<Range<usize>> {
        let mut surplus = if moves.start.planes == Planes::INITIAL {
            self.at_usual_start
        } else {
            Surplus::new(&moves.start.planes, &self.counts)
        };
        // `since` is the first ply that has the present material.
        let (mut first, mut end, mut since) = (usize::MAX, 0, 0);
        let mut close = |surplus: &Surplus, until: usize| {
            if surplus.cost <= most {
                (first, end) = (first.min(since), until);
            }
            since = until;
        };
        for_each_material_change(level, moves.words, |index| {
            close(&surplus, index + 1);
            let word = moves.words[index];
            if let Some(victim) = word.victim() {
                surplus.add(victim, -1);
            }
            if word.is_promotion()
                && let Some(role) = word.parts().and_then(|parts| parts.promotion())
            {
                surplus.add(word.color().pawn(), -1);
                surplus.add(role.of(word.color()), 1);
            }
        });
        close(&surplus, moves.positions());
        (first < end).then_some(first..end)
    }
}
