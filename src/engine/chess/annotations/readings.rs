//! This module defines the clocks, move times and evaluations that PGN comments give for a ply.
//!
//! Each value takes four bytes and reserves one bit pattern for "none", so a list of them can be cast to and from
//! bytes.

use bytemuck::{Pod, Zeroable};
use shakmaty::Color;

/// The mover's remaining time in milliseconds, or [`Clock::NONE`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Clock(u32);

impl Clock {
    pub const NONE: Clock = Clock(u32::MAX);

    pub fn from_millis(millis: u64) -> Option<Clock> {
        u32::try_from(millis).ok().map(Clock).filter(|&clock| clock != Clock::NONE)
    }

    pub fn millis(self) -> Option<u32> {
        (self != Clock::NONE).then_some(self.0)
    }

    pub fn seconds(self) -> Option<f64> {
        self.millis().map(|millis| f64::from(millis) / 1000.0)
    }
}

/// The time that a comment says a move took, or [`Elapsed::NONE`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Elapsed(pub Clock);

impl Elapsed {
    pub const NONE: Elapsed = Elapsed(Clock::NONE);
}

/// An engine's evaluation from White's point of view: centipawns, a mate, or [`Eval::NONE`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable, serde::Serialize, serde::Deserialize)]
#[repr(transparent)]
pub struct Eval(i32);

/// A mate in `n` is stored as `MATE + n`, with the winner's sign.
const MATE: i32 = 1 << 30;

impl Eval {
    pub const NONE: Eval = Eval(i32::MIN);
    /// The value of a mate where evaluations are compared in centipawns.
    pub const MATE_CENTIPAWNS: i32 = 100_000;

    pub fn from_centipawns(centipawns: i32) -> Eval {
        Eval(centipawns.clamp(1 - MATE, MATE - 1))
    }

    pub fn from_mate(winner: Color, moves: u16) -> Eval {
        Eval(winner.fold_wb(1, -1) * (MATE + i32::from(moves)))
    }

    pub fn centipawns(self) -> Option<i32> {
        (self.0.unsigned_abs() < MATE as u32).then_some(self.0)
    }

    /// Returns the number of moves to mate, which is negative if Black mates, or `None` if this is not a mate.
    pub fn mate(self) -> Option<i32> {
        (self != Eval::NONE && self.centipawns().is_none()).then(|| self.0 - self.0.signum() * MATE)
    }

    /// Returns the value of the column `eval_cp`. A mate in 0 has no sign to name the winner, so it gets centipawns
    /// too.
    pub fn centipawns_column(self) -> Option<i32> {
        if self.mate() == Some(0) { self.comparable() } else { self.centipawns() }
    }

    /// Returns the evaluation in centipawns, where a mate counts as [`Eval::MATE_CENTIPAWNS`] with the winner's sign.
    pub fn comparable(self) -> Option<i32> {
        self.centipawns().or_else(|| self.mate().map(|_| self.0.signum() * Eval::MATE_CENTIPAWNS))
    }
}
