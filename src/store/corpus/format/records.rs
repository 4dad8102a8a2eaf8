//! This module defines the fixed-size records for data that only some games have, such as a set-up position or FIDE
//! ids.
//!
//! Each kind of record has its own part of the segment, sorted by the game's index in the segment, so [`within`] finds
//! a range of games by binary search. The layouts are part of the stored format.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use plyscan_engine::chess::{FideId, Ply, State, Tags};
use shakmaty::{ByColor, CastlingMode, Color};

use crate::columns::board::Packed;

/// The starting position of a Chess960 game, of a game from a set-up position, or of a game with a null move.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Start {
    board: Packed,
    pub game: u32,
    /// This is 1 if the main line has a null move, and else 0.
    has_null_move: u32,
}

impl Start {
    pub fn new(game: u32, state: &State, castling_mode: CastlingMode, has_null_move: bool) -> Start {
        let mut board = Packed::new(&Ply::alone(*state));
        board.is_chess960 = castling_mode.is_chess960().into();
        Start { board, game, has_null_move: has_null_move.into() }
    }

    pub fn has_null_move(&self) -> bool {
        self.has_null_move != 0
    }

    pub fn castling_mode(&self) -> CastlingMode {
        CastlingMode::from_chess960(self.board.is_chess960 != 0 || self.state().needs_chess960())
    }

    pub fn state(&self) -> State {
        self.board.unpack().state
    }
}

/// A value that is too large for its ScoreHeader field.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Oversize {
    pub game: u32,
    /// The field's index in [`STORED_FIELDS`](super::headers::STORED_FIELDS).
    pub field: u32,
    pub value: i64,
}

/// The FIDE ids of a game that has at least one. An unknown id is 0.
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct FideIdRecord {
    pub game: u32,
    white: u32,
    black: u32,
}

impl FideIdRecord {
    pub fn from_tags(game: u32, tags: &Tags) -> Option<FideIdRecord> {
        let [white, black] =
            Color::ALL.map(|color| FideId::from_tags(tags, color).map_or(0, |id| id.0.get()));
        (white != 0 || black != 0).then_some(FideIdRecord { game, white, black })
    }

    pub fn ids(&self) -> ByColor<Option<FideId>> {
        ByColor { white: self.white, black: self.black }.map(|id| id.try_into().ok().map(FideId))
    }
}

/// Returns the records of a range of games, each with its game's index relative to the start of that range. `game`
/// gives the index in the segment of a record's game.
pub fn within<R>(
    records: &[R],
    games: Range<usize>,
    game: impl Fn(&R) -> u32,
) -> impl Iterator<Item = (usize, &R)> {
    let first = records.partition_point(|record| (game(record) as usize) < games.start);
    records[first..].iter().map_while(move |record| {
        let game = game(record) as usize;
        games.contains(&game).then(|| (game - games.start, record))
    })
}

/// A game's index in its segment, stored in three bytes.
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(transparent)]
pub struct PackedGame([u8; 3]);

impl PackedGame {
    pub fn new(index: u32) -> PackedGame {
        let [low, middle, high, _] = index.to_le_bytes();
        PackedGame([low, middle, high])
    }

    #[inline]
    pub fn index(self) -> usize {
        let [low, middle, high] = self.0;
        u32::from_le_bytes([low, middle, high, 0]) as usize
    }
}
