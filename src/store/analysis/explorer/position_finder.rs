//! This module finds any of a set of positions in a game, with one replay of its pieces.

use foldhash::HashMap;
use plyscan_engine::chess::{GameMoves, State};

use crate::corpus::ListedPosition;
use crate::openings::BoardFilter;

/// The pieces are counted once in this many plies, to see whether a position of the set can still come.
const PLIES_BETWEEN_COUNTS: usize = 4;

/// A finder refers to a position by its index in the list that it was made from.
pub struct PositionFinder {
    indices: HashMap<ListedPosition, u32>,
    boards: BoardFilter,
}

impl PositionFinder {
    pub fn new(states: &[State]) -> PositionFinder {
        PositionFinder {
            indices: states.iter().map(ListedPosition::new).zip(0..).collect(),
            boards: BoardFilter::new(states.iter().map(|state| &state.planes)),
        }
    }

    pub fn index_of(&self, state: &State) -> Option<u32> {
        self.indices.get(&ListedPosition::new(state)).copied()
    }

    /// Calls `visit` with each ply at which the game has one of the positions, and with that position's index.
    pub fn for_each_position(&self, moves: &GameMoves<'_>, mut visit: impl FnMut(usize, u32)) {
        let (mut state, mut played) = (*moves.start, 0);
        self.boards.for_each_candidate::<PLIES_BETWEEN_COUNTS>(moves.start, moves.words, |ply, _| {
            moves.words[played..ply].iter().for_each(|&word| state.play(word));
            played = ply;
            if let Some(index) = self.index_of(&state) {
                visit(ply, index);
            }
        });
    }

    /// Returns the last ply at which the game has one of the positions, and that position's index.
    pub fn last_position(&self, moves: &GameMoves<'_>) -> Option<(usize, u32)> {
        let mut last = None;
        self.for_each_position(moves, |ply, index| last = Some((ply, index)));
        last
    }
}
