//! This module defines the book of a repertoire: every position in any line of its games, with the moves given there.
//!
//! Positions are equal as in the rule of repetition, so lines that transpose share their positions.

use foldhash::fast::RandomState;
use indexmap::IndexMap;
use plyscan_engine::chess::{GameTree, MoveWord, State};
use plyscan_engine::error::Invalid;
use plyscan_engine::pgn;

use crate::Result;
use crate::corpus::ListedPosition;

const MOST_POSITIONS: usize = 1_000_000;

#[derive(Debug, thiserror::Error)]
#[error(
    "a repertoire has at most {MOST_POSITIONS} positions; is this the file of games, and not the repertoire?"
)]
struct TooManyPositions;

impl Invalid for TooManyPositions {}

/// The index of a position in a [`Book`]. Positions are numbered in the order in which they were first read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct PositionId(pub usize);

pub struct BookPosition {
    pub state: State,
    /// The moves that the repertoire gives here, in the order in which it first gives them. A null move is not among them.
    pub moves: Vec<MoveWord>,
    /// The position and the move from which this one was first reached, or `None` if a game starts from it.
    pub first_reached: Option<(PositionId, MoveWord)>,
}

/// Some moves, with the position from which they are played.
#[derive(Clone)]
pub struct MoveOrder {
    pub start: State,
    pub words: Vec<MoveWord>,
}

impl MoveOrder {
    /// Writes the moves in SAN, with their numbers.
    pub fn text(&self) -> String {
        pgn::line_text(&self.start, &self.words)
    }
}

#[derive(Default)]
pub struct Book(IndexMap<ListedPosition, BookPosition, RandomState>);

impl Book {
    pub fn add(&mut self, tree: &GameTree<'_>) -> Result<()> {
        self.insert(*tree.main.start, None);
        tree.for_each_move(|before, word, _| {
            let id = self.insert(*before, None);
            let moves = &mut self.0[id.0].moves;
            if !word.is_null() && !moves.contains(&word) {
                moves.push(word);
            }
            self.insert(before.after(word), Some((id, word)));
        });
        if self.len() > MOST_POSITIONS { Err(TooManyPositions.into()) } else { Ok(()) }
    }

    fn insert(&mut self, state: State, first_reached: Option<(PositionId, MoveWord)>) -> PositionId {
        let entry = self.0.entry(ListedPosition::new(&state));
        let id = PositionId(entry.index());
        entry.or_insert_with(|| BookPosition { state, moves: Vec::new(), first_reached });
        id
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn ids(&self) -> impl Iterator<Item = PositionId> + use<> {
        (0..self.len()).map(PositionId)
    }

    pub fn find(&self, state: &State) -> Option<PositionId> {
        self.0.get_index_of(&ListedPosition::new(state)).map(PositionId)
    }

    /// Returns the position from which the repertoire's lines are followed. That is the usual start if the book has it,
    /// and else the start of its first game.
    pub fn root(&self) -> PositionId {
        self.find(&State::INITIAL).unwrap_or(PositionId(0))
    }

    /// Returns the moves by which the repertoire first reaches a position.
    pub fn line_to(&self, mut id: PositionId) -> MoveOrder {
        let mut words = Vec::new();
        while let Some((before, word)) = self[id].first_reached {
            words.push(word);
            id = before;
        }
        words.reverse();
        MoveOrder { start: self[id].state, words }
    }

    /// Writes that line for a table, in which the empty line is `start`.
    pub fn line_text(&self, id: PositionId) -> String {
        let line = self.line_to(id);
        if line.words.is_empty() { "start".to_owned() } else { line.text() }
    }

    /// Writes the book's moves in a position in SAN, with spaces between them. Returns `None` if it has none.
    pub fn moves_text(&self, id: PositionId) -> Option<String> {
        let BookPosition { state, moves, .. } = &self[id];
        (!moves.is_empty()).then(|| moves.iter().map(|&word| state.san(word)).collect::<Vec<_>>().join(" "))
    }
}

impl std::ops::Index<PositionId> for Book {
    type Output = BookPosition;

    fn index(&self, id: PositionId) -> &BookPosition {
        &self.0[id.0]
    }
}
