//! The squares of a move, as sets.

use shakmaty::{Bitboard, Square, attacks};

use super::{Keyword, MoveWord};

/// In castling the king is the piece that moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MoveSquares {
    From,
    To,
    /// Those between the two.
    Through,
    /// Where it ends, and where the rook does in castling.
    Arrivals,
}

impl Keyword for MoveSquares {
    const ALL: &[(MoveSquares, &str)] = &[
        (MoveSquares::From, "moved_from"),
        (MoveSquares::To, "moved_to"),
        (MoveSquares::Through, "moved_through"),
        (MoveSquares::Arrivals, "moved_pieces"),
    ];
}

/// A set for each move, but for what it takes.
type ByMove = [u64; MoveWord::QUIET];

struct SquareTables {
    /// In the order of [`MoveSquares`].
    named: [ByMove; 4],
    touched: ByMove,
    /// The first two of `named` as squares, which take less of the cache.
    ends: [[Square; 2]; MoveWord::QUIET],
    victims: [Square; MoveWord::QUIET],
}

static TABLES: SquareTables = {
    let mut tables = SquareTables {
        named: [[0; _]; 4],
        touched: [0; _],
        ends: [[Square::A1; 2]; _],
        victims: [Square::A1; _],
    };
    let mut word = 0;
    while word < MoveWord::QUIET {
        if let Some(parts) = MoveWord(word as u16).parts() {
            let (from, to) = (1 << parts.from as u32, 1 << parts.target() as u32);
            let rook = if let Some(wing) = parts.wing() { 1 << wing.rook_to(parts.color) as u32 } else { 0 };
            tables.named[MoveSquares::From as usize][word] = from;
            tables.named[MoveSquares::To as usize][word] = to;
            tables.named[MoveSquares::Through as usize][word] =
                attacks::between(parts.from, parts.target()).0;
            tables.named[MoveSquares::Arrivals as usize][word] = to | rook;
            tables.ends[word] = [parts.from, parts.target()];
            tables.victims[word] = parts.victim_square();
            tables.touched[word] = from | 1 << parts.victim_square() as u32;
        }
        word += 1;
    }
    tables
};

impl MoveWord {
    /// Empty for a word that names no move.
    #[inline(always)]
    pub fn squares(self, which: MoveSquares) -> Bitboard {
        Bitboard(TABLES.named[which as usize][self.quiet_index()])
    }

    /// Where the moving piece starts and lands.
    #[inline(always)]
    pub fn ends(self) -> [Square; 2] {
        TABLES.ends[self.quiet_index()]
    }

    /// Where the piece that it takes stands, if it takes one.
    #[inline(always)]
    pub fn victim_square(self) -> Square {
        TABLES.victims[self.quiet_index()]
    }

    /// The squares of the pieces that it moves or takes, and maybe an empty one.
    #[inline(always)]
    pub fn touched_squares(self) -> Bitboard {
        Bitboard(TABLES.touched[self.quiet_index()])
    }

    /// Where the pieces on these squares are after it.
    #[inline(always)]
    pub fn carry(self, pieces: Bitboard) -> Bitboard {
        let Some(parts) = self.parts() else { return pieces };
        // In castling, the second of these is the rook's square.
        let mut after = pieces.without(parts.from).without(parts.victim_square());
        if pieces.contains(parts.from) {
            after.add(parts.target());
        }
        if let Some(wing) = parts.wing()
            && pieces.contains(parts.to)
        {
            after.add(wing.rook_to(parts.color));
        }
        after
    }
}
