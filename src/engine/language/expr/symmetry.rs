//! This module defines the symmetries of the board, and applies them to colours, pieces, squares, directions and
//! boards.
//!
//! Operators such as `FlipColor` and `Anywhere` transform a whole expression by applying these functions to its leaves.

use shakmaty::{Bitboard, Color, File, Rank};

use super::Direction;
use crate::chess::{PIECES, PieceSet, Planes};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Symmetry {
    /// Exchanges the colours, and mirrors the ranks.
    Colors,
    /// Mirrors the files, so that a and h are exchanged.
    Files,
    /// Rotates the board clockwise by this many quarter turns.
    Turn(u8),
    /// Shifts the board by some files and ranks.
    Shift(Direction),
}

impl Symmetry {
    pub(super) fn side(self, color: Color) -> Color {
        if self == Symmetry::Colors { !color } else { color }
    }

    pub(super) fn pieces(self, kinds: PieceSet) -> PieceSet {
        if self == Symmetry::Colors { kinds.swap_colors() } else { kinds }
    }

    pub(super) fn direction(self, direction: Direction) -> Direction {
        let Direction { files, ranks } = direction;
        match self {
            Symmetry::Colors => Direction::new(files, -ranks),
            Symmetry::Files => Direction::new(-files, ranks),
            Symmetry::Turn(0) | Symmetry::Shift(_) => direction,
            Symmetry::Turn(turns) => Symmetry::Turn(turns - 1).direction(Direction::new(ranks, -files)),
        }
    }

    /// Transforms a set of squares, or returns `None` if all of them leave the board. In a shift, a whole file or rank
    /// stays whole.
    pub(super) fn squares(self, squares: Bitboard) -> Option<Bitboard> {
        let mut moved = self.each_square(squares);
        if let Symmetry::Shift(Direction { files, ranks }) = self {
            for file in File::ALL.into_iter().filter(|&file| Bitboard::from(file).is_subset(squares)) {
                moved |= file.offset(files.into()).map_or(Bitboard::EMPTY, Bitboard::from);
            }
            for rank in Rank::ALL.into_iter().filter(|&rank| Bitboard::from(rank).is_subset(squares)) {
                moved |= rank.offset(ranks.into()).map_or(Bitboard::EMPTY, Bitboard::from);
            }
            if squares == Bitboard::FULL {
                moved = squares;
            }
        }
        (moved.any() || squares.is_empty()).then_some(moved)
    }

    /// Transforms a board, or returns `None` if a piece leaves it.
    pub(super) fn board(self, planes: &Planes) -> Option<Planes> {
        let moved = PIECES.map(|piece| {
            Planes::only(piece.role.of(self.side(piece.color)), self.each_square(planes.pieces(piece)).0)
        });
        let moved = moved.into_iter().fold(Planes::EMPTY, Planes::xor);
        (moved.occupied().count() == planes.occupied().count()).then_some(moved)
    }

    fn each_square(self, squares: Bitboard) -> Bitboard {
        match self {
            Symmetry::Colors => squares.flip_vertical(),
            Symmetry::Files => squares.flip_horizontal(),
            Symmetry::Turn(turns) => (0..turns).fold(squares, |squares, _| squares.rotate_90()),
            Symmetry::Shift(Direction { files, ranks }) => {
                let moved = squares.into_iter().filter_map(|square| {
                    Some(shakmaty::Square::from_coords(
                        square.file().offset(files.into())?,
                        square.rank().offset(ranks.into())?,
                    ))
                });
                moved.collect()
            }
        }
    }
}
