//! The ways from some squares to others.

use shakmaty::Color;

use crate::chess::Keyword;

/// As White sees the board: north is toward the eighth rank, east toward the h-file.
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

/// From each square of a set to some others, whatever stands on the board.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    Shift(Direction),
    /// Every square beyond it, to the edge.
    Ray(Direction),
    /// The same two the way that a side's pawns go, which no symmetry of the squares turns.
    Forward(Color),
    Ahead(Color),
    /// Its whole file.
    Files,
    /// The squares to its left and right.
    Beside,
    /// The two squares that a pawn of this colour attacks.
    Pawn(Color),
    /// The squares ahead, for this colour, on its file and the two beside it.
    Span(Color),
    Knight,
    King,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Lines {
    Straight,
    Diagonal,
}
