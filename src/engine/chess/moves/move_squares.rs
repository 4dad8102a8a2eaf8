//! This module defines the squares that a move involves, looked up by its move word.
//!
//! Scans ask for these squares at every ply, so tables built at compile time replace the decoding of the word. The
//! squares do not depend on what is captured, so the tables are indexed by [`MoveWord::quiet_index`].

use shakmaty::{Bitboard, Square, attacks};

use crate::chess::{Keyword, MoveWord};

/// A set of squares of a move that a query can name. In castling, the king is the piece that moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MoveSquares {
    From,
    To,
    /// The squares strictly between the origin and the target.
    Through,
    /// The target, and in castling also the square on which the rook lands.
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

/// A bitboard for each move, indexed by [`MoveWord::quiet_index`].
type ByMove = [u64; MoveWord::QUIET];

struct SquareTables {
    /// One table for each variant of [`MoveSquares`], in the order of the variants.
    named: [ByMove; 4],
    touched: ByMove,
    reach: ByMove,
    /// The origin and the target of each move. They repeat the first two tables of `named`, but take less of the cache.
    ends: [[Square; 2]; MoveWord::QUIET],
    victims: [Square; MoveWord::QUIET],
}

static TABLES: SquareTables = {
    let mut tables = SquareTables {
        named: [[0; _]; 4],
        touched: [0; _],
        reach: [0; _],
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
            let arrived = if let Some(role) = parts.promotion() { role } else { parts.role };
            tables.reach[word] = attacks::attacks(parts.target(), arrived.of(parts.color), Bitboard::EMPTY).0;
            tables.ends[word] = [parts.from, parts.target()];
            tables.victims[word] = parts.victim_square();
            tables.touched[word] = from | 1 << parts.victim_square() as u32;
        }
        word += 1;
    }
    tables
};

impl MoveWord {
    /// Returns one set of squares of this move. The set is empty for a word that names no move.
    #[inline(always)]
    pub fn squares(self, which: MoveSquares) -> Bitboard {
        Bitboard(TABLES.named[which as usize][self.quiet_index()])
    }

    /// Returns the squares that the moved piece would attack from its target on an empty board.
    #[inline(always)]
    pub fn reach(self) -> Bitboard {
        Bitboard(TABLES.reach[self.quiet_index()])
    }

    /// Returns the squares on which the moving piece starts and lands.
    #[inline(always)]
    pub fn ends(self) -> [Square; 2] {
        TABLES.ends[self.quiet_index()]
    }

    /// Returns the square of the captured piece. The result is meaningful only for a capture.
    #[inline(always)]
    pub fn victim_square(self) -> Square {
        TABLES.victims[self.quiet_index()]
    }

    /// Returns the squares, before the move, of the pieces that it moves or captures. If the move captures nothing, the
    /// set may also hold its empty target.
    #[inline(always)]
    pub fn touched_squares(self) -> Bitboard {
        Bitboard(TABLES.touched[self.quiet_index()])
    }

    /// Returns the squares on which the pieces on `pieces` stand after this move. A captured piece drops out.
    #[inline(always)]
    pub fn carry(self, pieces: Bitboard) -> Bitboard {
        let Some(parts) = self.parts() else { return pieces };
        // In castling, `victim_square` is the rook's square.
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
