//! The twelve kinds of piece, with their indices, names and values.

use shakmaty::{Color, Piece, Role};

/// The twelve kinds of piece: white pawn to king, then black pawn to king.
pub const PIECES: [Piece; 12] = {
    let mut pieces = [Color::White.pawn(); 12];
    let mut index = 0;
    while index < 12 {
        pieces[index] = Role::ALL[index % 6].of(Color::from_white(index < 6));
        index += 1;
    }
    pieces
};

/// Returns the index of a piece in [`PIECES`].
#[inline(always)]
pub const fn piece_index(piece: Piece) -> usize {
    piece.role as usize - 1 + if piece.color.is_white() { 0 } else { 6 }
}

pub const fn role_name(role: Role) -> &'static str {
    ["pawn", "knight", "bishop", "rook", "queen", "king"][role as usize - 1]
}

/// Returns the customary value of a role in pawns. A king counts as 0.
pub const fn role_value(role: Role) -> i64 {
    [1, 3, 3, 5, 9, 0][role as usize - 1]
}
