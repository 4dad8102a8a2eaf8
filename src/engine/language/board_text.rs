//! This module reads a board that a user gives as a FEN, or as the moves that lead to it from the initial position.

use shakmaty::Board;

use crate::chess::{Planes, State};
use crate::error::Invalid;
use crate::pgn;

const WHAT_A_FEN_IS: &str = "a FEN: it needs eight ranks of eight squares, such as 8/8/p7/8/8/1B3N2/8/8";

#[derive(Debug, thiserror::Error)]
#[error("the position is not {expected}")]
pub struct NotABoard {
    /// The words that follow "is not".
    pub expected: String,
}

impl Invalid for NotABoard {}

/// Reads the board of a FEN, whose later fields are ignored, or the board after some moves.
pub fn read_board(text: &str) -> Result<Planes, NotABoard> {
    if let Some(state) = after_moves(text)? {
        return Ok(state.planes);
    }
    let board = text.split_whitespace().next().unwrap_or("").parse::<Board>();
    board
        .map(|board| Planes::from_board(&board))
        .map_err(|_| NotABoard { expected: WHAT_A_FEN_IS.to_owned() })
}

/// Returns the position after the moves, or `None` if the text is empty or begins like a FEN.
pub fn after_moves(text: &str) -> Result<Option<State>, NotABoard> {
    if text.split_whitespace().next().is_none_or(|first| first.contains('/')) {
        return Ok(None);
    }
    match pgn::read_line(text, &State::INITIAL) {
        Ok(words) if !words.is_empty() => Ok(Some(words.into_iter().fold(State::INITIAL, State::after))),
        Ok(_) => Err(NotABoard { expected: WHAT_A_FEN_IS.to_owned() }),
        Err(defect) => Err(NotABoard { expected: format!("a FEN, nor moves from the start: {defect}") }),
    }
}
