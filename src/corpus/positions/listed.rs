//! The records of the position index that have a fixed size.

use bytemuck::{Pod, Zeroable};
use shakmaty::{Bitboard, Color, Square};

use crate::chess::{Planes, State};

/// What the rule of repetition compares beside the board.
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
    pub fn of(state: &State) -> Rights {
        Rights {
            castling: [state.castling.0 as u8, (state.castling.0 >> 56) as u8],
            en_passant: state.en_passant().map_or(0, |square| square as u8),
            black_to_move: state.turn.is_black().into(),
        }
    }
}

/// A position of the index. They are sorted. A board that is there at all is there with all the rights
/// that it has in any game.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(C)]
pub struct ListedPosition {
    pub(super) planes: [u64; 4],
    pub(super) rights: Rights,
    /// Of its replies, in their part.
    pub(super) len: u32,
    pub(super) offset: u64,
}

impl ListedPosition {
    /// Returns a position without replies. Two of these are equal if their positions are by the rule of repetition.
    pub fn new(state: &State) -> ListedPosition {
        ListedPosition { planes: state.planes.0, rights: Rights::of(state), len: 0, offset: 0 }
    }

    /// With the counters of a game's start.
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
