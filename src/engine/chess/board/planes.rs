//! This module defines a board as four bit planes, which fit one 256-bit register.
//!
//! Each square has a four-bit piece code, and each plane is the bitboard of one bit of that code. An empty square is 0
//! in every plane. So a move changes a board by one XOR, and the bitboard of any piece takes a few bitwise operations.
//! The twelve kinds of piece are listed here too, with their indices, names and values.

use std::ops::{BitXor, BitXorAssign};

use shakmaty::{Bitboard, Board, ByColor, ByRole, Color, Piece, Role, Square, attacks};

/// The placement of the pieces. Bit `s` of plane `i` is bit `i` of the [code](Planes::code) of the piece on square `s`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(C, align(32))]
pub struct Planes(pub [u64; 4]);

// These are the indices of the planes. `STEPPER` holds pawns, knights and kings. `DIAGONAL` holds bishops, queens and
// knights, and `STRAIGHT` holds rooks, queens and kings.
const STEPPER: usize = 0;
const DIAGONAL: usize = 1;
const STRAIGHT: usize = 2;
const BLACK: usize = 3;

impl Planes {
    pub const EMPTY: Planes = Planes([0; 4]);
    pub const INITIAL: Planes = Planes::from_board(&Board::new());

    /// Returns the four-bit code of a piece; 0 is an empty square. A queen has the bits of both a bishop and a rook, so
    /// two planes suffice to find the diagonal sliders, or the straight ones.
    #[inline(always)]
    pub const fn code(piece: Piece) -> u8 {
        const ROLE_CODES: [u8; 7] = [0, 0b001, 0b011, 0b010, 0b100, 0b110, 0b101];
        ROLE_CODES[piece.role as usize] | if piece.color.is_black() { 1 << BLACK } else { 0 }
    }

    /// Returns a board with `piece` on each of `squares`, and nothing else.
    #[inline(always)]
    pub const fn only(piece: Piece, squares: u64) -> Planes {
        let code = Planes::code(piece) as u64;
        Planes([
            (code & 1) * squares,
            (code >> 1 & 1) * squares,
            (code >> 2 & 1) * squares,
            (code >> 3) * squares,
        ])
    }

    pub const fn from_board(board: &Board) -> Planes {
        Planes([
            board.steppers().0,
            board.bishops_and_queens().0 | board.knights().0,
            board.rooks_and_queens().0 | board.kings().0,
            board.black().0,
        ])
    }

    #[inline(always)]
    pub const fn xor(self, other: Planes) -> Planes {
        let (a, b) = (self.0, other.0);
        Planes([a[0] ^ b[0], a[1] ^ b[1], a[2] ^ b[2], a[3] ^ b[3]])
    }

    /// Returns the board with this square emptied.
    #[inline(always)]
    #[must_use]
    pub fn without(self, square: Square) -> Planes {
        Planes(self.0.map(|plane| plane & !(1 << square as u32)))
    }

    #[inline(always)]
    pub fn occupied(&self) -> Bitboard {
        Bitboard(self.0[STEPPER] | self.0[DIAGONAL] | self.0[STRAIGHT])
    }

    #[inline(always)]
    pub fn side(&self, color: Color) -> Bitboard {
        self.occupied() & (self.0[BLACK] ^ color.fold_wb(!0, 0))
    }

    #[inline(always)]
    pub fn role(&self, role: Role) -> Bitboard {
        let code = u64::from(Planes::code(role.of(Color::White)));
        let agrees = |plane: usize| self.0[plane] ^ (code >> plane & 1).wrapping_sub(1);
        Bitboard(agrees(STEPPER) & agrees(DIAGONAL) & agrees(STRAIGHT))
    }

    #[inline(always)]
    pub fn pieces(&self, piece: Piece) -> Bitboard {
        self.role(piece.role) & (self.0[BLACK] ^ piece.color.fold_wb(!0, 0))
    }

    /// Returns the squares that have this [code](Planes::code).
    #[inline(always)]
    pub fn with_code(&self, code: u8) -> Bitboard {
        let agrees = |plane: usize| self.0[plane] ^ u64::from(code >> plane & 1).wrapping_sub(1);
        Bitboard(agrees(STEPPER) & agrees(DIAGONAL) & agrees(STRAIGHT) & agrees(BLACK))
    }

    #[inline(always)]
    pub fn role_at(&self, square: Square) -> Option<Role> {
        use Role::{Bishop, King, Knight, Pawn, Queen, Rook};
        const ROLES: [Option<Role>; 8] =
            [None, Some(Pawn), Some(Bishop), Some(Knight), Some(Rook), Some(King), Some(Queen), None];
        let bit = |plane: usize| (self.0[plane] >> square as u32 & 1) << plane;
        ROLES[(bit(STEPPER) | bit(DIAGONAL) | bit(STRAIGHT)) as usize]
    }

    pub fn piece_at(&self, square: Square) -> Option<Piece> {
        let color = Color::from_black(Bitboard(self.0[BLACK]).contains(square));
        self.role_at(square).map(|role| role.of(color))
    }

    /// Returns the bishops and queens on the squares `diagonal`, and the rooks and queens on the squares `straight`, of
    /// both sides.
    #[inline(always)]
    pub fn sliders(&self, diagonal: u64, straight: u64) -> Bitboard {
        Bitboard((diagonal & self.0[DIAGONAL] | straight & self.0[STRAIGHT]) & !self.0[STEPPER])
    }

    /// Returns the pieces of `attacker` that attack `square`.
    #[inline(always)]
    pub fn attackers(&self, square: Square, attacker: Color) -> Bitboard {
        let occupied = self.occupied();
        let (diagonal, straight) =
            (attacks::bishop_attacks(square, occupied), attacks::rook_attacks(square, occupied));
        let all = self.sliders(diagonal.0, straight.0)
            | (attacks::knight_attacks(square) & self.role(Role::Knight))
            | (attacks::king_attacks(square) & self.role(Role::King))
            | (attacks::pawn_attacks(!attacker, square) & self.role(Role::Pawn));
        all & self.side(attacker)
    }

    #[inline(always)]
    pub fn in_check(&self, color: Color) -> bool {
        let king = self.pieces(color.king()).first();
        king.is_some_and(|king| self.attackers(king, !color).any())
    }

    /// Returns whether the two boards are the same except that one piece stands on another square.
    #[inline(always)]
    pub fn differs_by_one_piece_move(&self, other: &Planes) -> bool {
        let squares = self.occupied() ^ other.occupied();
        let changed = self.xor(*other).0;
        let is_one_piece =
            changed.iter().fold(true, |all, &plane| all & ((plane == 0) | (plane == squares.0)));
        is_one_piece & (squares.count() == 2) & (self.occupied().count() == other.occupied().count())
    }

    /// Returns a fast hash of the board that is `bits` bits wide. Different boards may collide.
    #[inline(always)]
    pub fn quick_hash(&self, bits: u32) -> usize {
        let [a, b, c, d] = self.0;
        let folded = a ^ b.rotate_left(13) ^ c.rotate_left(29) ^ d.rotate_left(47);
        (folded.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - bits)) as usize
    }

    /// Counts the officers of both sides: the knights, bishops, rooks and queens.
    pub fn officers(&self) -> usize {
        (self.occupied() & !self.role(Role::Pawn) & !self.role(Role::King)).count()
    }

    /// Returns White's material minus Black's, in pawns.
    pub fn material_balance(&self) -> i32 {
        let worth = |color| {
            Role::ALL
                .into_iter()
                .map(|role| role_value(role) as i32 * self.pieces(role.of(color)).count() as i32)
                .sum::<i32>()
        };
        worth(Color::White) - worth(Color::Black)
    }

    /// Converts the board to shakmaty's type. Squares with a code that names no piece become empty.
    pub fn to_board(self) -> Board {
        let by_role = ByRole::new_with(|role| self.role(role));
        let occupied = by_role.iter().fold(Bitboard::EMPTY, |all, &set| all | set);
        let by_color = ByColor::new_with(|color| self.side(color) & occupied);
        Board::try_from_bitboards(by_role, by_color).unwrap_or_else(|_| Board::empty())
    }
}

impl BitXor for Planes {
    type Output = Planes;

    #[inline(always)]
    fn bitxor(self, other: Planes) -> Planes {
        self.xor(other)
    }
}

impl BitXorAssign for Planes {
    #[inline(always)]
    fn bitxor_assign(&mut self, other: Planes) {
        *self = self.xor(other);
    }
}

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
