//! Facts that only some games have. Each file lists its records by rising place in the segment.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::board::Packed;

pub trait Record: Pod {
    fn game(&self) -> u32;
}

/// A start position other than the usual one.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Start {
    pub board: Packed,
    pub game: u32,
    pub unused: u32,
}

/// A value that is too large for its ScoreHeader field.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Oversize {
    pub game: u32,
    /// Its place in [`STORED_FIELDS`](super::headers::STORED_FIELDS).
    pub field: u32,
    pub value: i64,
}

/// Where a game's clocks and evaluations start in the notes file, counted in four-byte values.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Noted {
    pub game: u32,
    pub clocks: u32,
    pub evals: u32,
}

impl Noted {
    pub const ABSENT: u32 = u32::MAX;
}

impl Record for Start {
    fn game(&self) -> u32 {
        self.game
    }
}

impl Record for Oversize {
    fn game(&self) -> u32 {
        self.game
    }
}

impl Record for Noted {
    fn game(&self) -> u32 {
        self.game
    }
}

/// The records of a range of games, each with its game's place in that range.
pub fn within<R: Record>(records: &[R], games: Range<usize>) -> impl Iterator<Item = (usize, &R)> {
    let first = records.partition_point(|record| (record.game() as usize) < games.start);
    records[first..].iter().map_while(move |record| {
        let game = record.game() as usize;
        games.contains(&game).then(|| (game - games.start, record))
    })
}
