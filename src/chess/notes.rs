//! Clocks, times and evaluations, as comments give them for a ply.

use bytemuck::{Pod, Zeroable};
use shakmaty::Color;

/// What a game may have beside its moves. Each is stored apart, and read only when it is asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sidecar {
    Clocks,
    Evals,
    Annotations,
    Elapsed,
}

impl Sidecar {
    pub const ALL: [Sidecar; 4] = [Sidecar::Clocks, Sidecar::Evals, Sidecar::Annotations, Sidecar::Elapsed];

    /// Also that of its part in a segment.
    pub fn name(self) -> &'static str {
        match self {
            Sidecar::Clocks => "clocks",
            Sidecar::Evals => "evaluations",
            Sidecar::Annotations => "annotations",
            Sidecar::Elapsed => "elapsed",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sidecars(u8);

impl Sidecars {
    pub const NONE: Sidecars = Sidecars(0);
    pub const ALL: Sidecars = Sidecars(0b1111);

    #[must_use]
    pub fn with(self, others: Sidecars) -> Sidecars {
        Sidecars(self.0 | others.0)
    }

    pub fn contains(self, sidecar: Sidecar) -> bool {
        self.0 >> sidecar as u8 & 1 == 1
    }
}

impl FromIterator<Sidecar> for Sidecars {
    fn from_iter<I: IntoIterator<Item = Sidecar>>(sidecars: I) -> Sidecars {
        Sidecars(sidecars.into_iter().fold(0, |bits, sidecar| bits | 1 << sidecar as u8))
    }
}

impl From<Sidecar> for Sidecars {
    fn from(sidecar: Sidecar) -> Sidecars {
        Sidecars::from_iter([sidecar])
    }
}

/// The mover's remaining time in milliseconds, or nothing.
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

/// The time that a comment says a move took, or nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Elapsed(pub Clock);

impl Elapsed {
    pub const NONE: Elapsed = Elapsed(Clock::NONE);
}

/// An engine's verdict from White's side: centipawns, a mate, or nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Eval(i32);

/// A mate in `n` is stored as `MATE + n`, with the winner's sign.
const MATE: i32 = 1 << 30;

impl Eval {
    pub const NONE: Eval = Eval(i32::MIN);
    /// What a mate counts as where centipawns are compared.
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

    /// Moves to mate, negative where Black mates.
    pub fn mate(self) -> Option<i32> {
        (self != Eval::NONE && self.centipawns().is_none()).then(|| self.0 - self.0.signum() * MATE)
    }

    /// The column `eval_cp`. A mate in 0 has no sign to name the winner, so it has centipawns too.
    pub fn centipawns_column(self) -> Option<i32> {
        if self.mate() == Some(0) { self.comparable() } else { self.centipawns() }
    }

    /// Centipawns, with a mate as [`Eval::MATE_CENTIPAWNS`].
    pub fn comparable(self) -> Option<i32> {
        self.centipawns().or_else(|| self.mate().map(|_| self.0.signum() * Eval::MATE_CENTIPAWNS))
    }
}
