//! Defines the fixed-size record that the position index stores for each position.
//!
//! The records are sorted by board, so a board is found by binary search. Their layout is part of the stored format.

use bytemuck::{Pod, Zeroable};
use plyscan_engine::chess::{Planes, State};
use shakmaty::{Bitboard, Color, Square};

/// The side to move and the castling and en passant rights, which the repetition rule compares along with the board.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(C)]
pub struct Rights {
    /// The files of the rooks that may castle: White's, then Black's.
    castling: [u8; 2],
    /// The square of a legal en passant capture, or 0.
    en_passant: u8,
    black_to_move: u8,
}

impl Rights {
    #[inline]
    pub fn from_state(state: &State) -> Rights {
        Rights {
            castling: [state.castling.0 as u8, (state.castling.0 >> 56) as u8],
            en_passant: state.en_passant().map_or(0, |square| square as u8),
            black_to_move: state.turn.is_black().into(),
        }
    }
}

/// A position in the index. If a board is listed at all, it is listed with every value of [`Rights`] that it has in any
/// game of the segment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(C)]
pub struct ListedPosition {
    pub(super) planes: [u64; 4],
    pub(super) rights: Rights,
    /// The length in bytes of the position's replies, which begin at `offset` in the part `positions.replies`.
    pub(super) len: u32,
    pub(super) offset: u64,
}

impl ListedPosition {
    /// Returns a position without replies. Two of these are equal if their positions are by the rule of repetition.
    pub fn new(state: &State) -> ListedPosition {
        ListedPosition { planes: state.planes.0, rights: Rights::from_state(state), len: 0, offset: 0 }
    }

    /// Returns the position, with the move counters of the start of a game.
    pub fn state(&self) -> State {
        let Rights { castling: [white, black], en_passant, black_to_move } = self.rights;
        State {
            planes: Planes(self.planes),
            turn: Color::from_black(black_to_move != 0),
            castling: Bitboard(u64::from(white) | u64::from(black) << 56),
            passed: Square::try_from(en_passant).ok().filter(|_| en_passant != 0),
            ..State::INITIAL
        }
    }
}
