//! This module hashes positions, so that those which are the same by the rule of repetition have the same key.

use std::hash::{BuildHasher, Hasher};

use foldhash::quality::FixedState;
use plyscan_engine::chess::State;

/// A hash of a position.
pub type PositionKey = u64;

/// This hashes plain numbers, because the derived `Hash` of their types is not inlined, and then takes several times as
/// long.
#[inline(always)]
pub fn position_key(state: &State) -> PositionKey {
    let (planes, turn, castling, en_passant) = state.repetition_key();
    let mut hasher = FixedState::default().build_hasher();
    for plane in planes.0 {
        hasher.write_u64(plane);
    }
    hasher.write_u64(castling.0);
    hasher.write_u8(turn.is_white().into());
    hasher.write_u8(en_passant.map_or(u8::MAX, u8::from));
    hasher.finish()
}
