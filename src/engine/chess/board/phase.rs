//! This module divides a game into opening, middlegame and endgame.
//!
//! The endgame starts when at most six knights, bishops, rooks and queens remain. The middlegame starts once more than
//! twenty half-moves have been played and a queen has left its home square, or with the endgame if that comes first. A
//! game never returns to an earlier phase, so two ply numbers give the phase of every position.

use std::ops::Range;

use shakmaty::{Bitboard, Color, Square};

use crate::chess::{Keyword, MoveWord, Planes, State};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Phase {
    Opening,
    Middlegame,
    Endgame,
}

impl Keyword for Phase {
    const ALL: &[(Phase, &str)] =
        &[(Phase::Opening, "opening"), (Phase::Middlegame, "middlegame"), (Phase::Endgame, "endgame")];
}

/// The first ply past the opening, and the first ply of the endgame. Either is [`Phases::NEVER`] if the game does not
/// get that far.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Phases {
    pub middlegame: u16,
    pub endgame: u16,
}

/// The endgame starts when at most this many knights, bishops, rooks and queens remain, of both sides together.
const ENDGAME_OFFICERS: usize = 6;
const OPENING_HALF_MOVES: u64 = 20;

impl Phases {
    /// The ply of a phase that the game does not reach.
    pub const NEVER: u16 = u16::MAX;

    pub fn from_moves(start: &State, words: &[MoveWord]) -> Phases {
        Milestones::from_moves(start, words).phases(start, words.len())
    }

    /// Returns the phases of the rest of a game from `ply` on, with plies that count from there.
    #[inline]
    #[must_use]
    pub fn from_ply(self, ply: u16) -> Phases {
        let later = |first: u16| if first == Phases::NEVER { first } else { first.saturating_sub(ply) };
        Phases { middlegame: later(self.middlegame), endgame: later(self.endgame) }
    }

    #[inline]
    pub fn at(self, ply: usize) -> Phase {
        if ply >= usize::from(self.endgame) {
            Phase::Endgame
        } else if ply >= usize::from(self.middlegame) {
            Phase::Middlegame
        } else {
            Phase::Opening
        }
    }

    /// Returns the plies of a phase. The range may run past the end of the game.
    pub fn plies(self, phase: Phase) -> Range<usize> {
        let (middlegame, endgame) = (usize::from(self.middlegame), usize::from(self.endgame));
        match phase {
            Phase::Opening => 0..middlegame,
            Phase::Middlegame => middlegame..endgame,
            Phase::Endgame => endgame..usize::MAX,
        }
    }
}

/// The plies from which the phases of a line follow. Either is [`Phases::NEVER`] if the line does not get that far.
#[derive(Clone, Copy)]
pub struct Milestones {
    /// The first ply at which a queen is not on its home square.
    developed: u16,
    endgame: u16,
}

impl Milestones {
    pub fn from_moves(start: &State, words: &[MoveWord]) -> Milestones {
        let ply =
            |found: Option<usize>| found.and_then(|ply| u16::try_from(ply).ok()).unwrap_or(Phases::NEVER);
        let queens_home = |planes: &Planes| {
            planes.pieces(Color::White.queen()).contains(Square::D1)
                && planes.pieces(Color::Black.queen()).contains(Square::D8)
        };
        // While both queens are at home, a move from or to one of their squares moves or takes a queen.
        let developed = ply(first_ply(words, !queens_home(&start.planes), |word| {
            let homes = Bitboard::from(Square::D1) | Square::D8;
            word.parts().is_some_and(|parts| (homes & (Bitboard::from(parts.from) | parts.to)).any())
        }));
        let mut officers = start.planes.officers();
        let endgame = ply(first_ply(words, officers <= ENDGAME_OFFICERS, |word| {
            officers = officers.wrapping_add_signed(word.officer_change());
            officers <= ENDGAME_OFFICERS
        }));
        Milestones { developed, endgame }
    }

    /// Returns the milestones of a line that follows this one up to the ply `branch`, where the position is `state`, and
    /// goes on with `words`.
    #[must_use]
    pub fn continued(self, branch: usize, state: &State, words: &[MoveWord]) -> Milestones {
        let (later, branch) =
            (Milestones::from_moves(state, words), u16::try_from(branch).unwrap_or(Phases::NEVER));
        let first =
            |shared: u16, later: u16| if shared <= branch { shared } else { later.saturating_add(branch) };
        Milestones {
            developed: first(self.developed, later.developed),
            endgame: first(self.endgame, later.endgame),
        }
    }

    /// Returns the phases of a line of this many half-moves from `start`.
    pub fn phases(self, start: &State, half_moves: usize) -> Phases {
        let early = (OPENING_HALF_MOVES + 1).saturating_sub(start.half_moves_played()) as u16;
        let middlegame = self.developed.max(early).min(self.endgame);
        let reached = usize::from(middlegame) <= half_moves;
        Phases { middlegame: if reached { middlegame } else { Phases::NEVER }, endgame: self.endgame }
    }
}

/// Returns the first ply at which a condition holds. `at_start` is its value at ply 0, and `after` gives its value
/// after each move in turn.
fn first_ply(words: &[MoveWord], at_start: bool, after: impl FnMut(&MoveWord) -> bool) -> Option<usize> {
    if at_start { Some(0) } else { words.iter().position(after).map(|moves_before| moves_before + 1) }
}
