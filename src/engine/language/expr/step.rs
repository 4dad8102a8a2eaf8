//! This module defines the geometric operations on sets of squares: shifts, rays, and the attacks of pawns, knights and
//! kings.
//!
//! A [`Step`] does not depend on the pieces on the board. Sliding attacks do, so they are a separate operation, for
//! which [`Lines`] gives the directions.

use shakmaty::Color;

use crate::chess::Keyword;

/// An offset in files and ranks, as White sees the board: north is toward the eighth rank, and east toward the h-file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Direction {
    pub files: i8,
    pub ranks: i8,
}

impl Direction {
    pub const NORTH: Direction = Direction::new(0, 1);
    pub const SOUTH: Direction = Direction::new(0, -1);

    pub const fn new(files: i8, ranks: i8) -> Direction {
        Direction { files, ranks }
    }

    pub fn forward(color: Color) -> Direction {
        color.fold_wb(Direction::NORTH, Direction::SOUTH)
    }
}

impl Keyword for Direction {
    const ALL: &[(Direction, &str)] = &[
        (Direction::NORTH, "north"),
        (Direction::SOUTH, "south"),
        (Direction::new(1, 0), "east"),
        (Direction::new(-1, 0), "west"),
        (Direction::new(1, 1), "northeast"),
        (Direction::new(-1, 1), "northwest"),
        (Direction::new(1, -1), "southeast"),
        (Direction::new(-1, -1), "southwest"),
    ];
}

/// A mapping from each square of a set to some other squares, whatever stands on the board.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    Shift(Direction),
    /// Every square in that direction, up to the edge.
    Ray(Direction),
    /// The next square in the direction of this side's pawns. Unlike a `Shift`, it is not turned by a rotation.
    Forward(Color),
    /// Every square in the direction of this side's pawns. Unlike a `Ray`, it is not turned by a rotation.
    Ahead(Color),
    /// The square's whole file.
    Files,
    /// The squares to the left and to the right.
    Beside,
    /// The two squares that a pawn of this colour attacks.
    Pawn(Color),
    /// The squares ahead, for this colour, on the same file and on the two adjacent files.
    Span(Color),
    Knight,
    King,
}

/// The lines along which a piece slides: those of a rook, or those of a bishop.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Lines {
    Straight,
    Diagonal,
}
