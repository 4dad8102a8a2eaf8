//! Questions that need the legal moves, for the few positions that vector filters leave.

use shakmaty::{Move, Position};

use crate::chess::{MoveWord, State};
use crate::language::Legal;

pub fn holds(question: Legal, state: &State) -> bool {
    let Some(position) = state.to_chess() else {
        return false;
    };
    let mover = state.turn;
    let Some(enemy_king) = position.board().king_of(!mover) else {
        return false;
    };
    let checkers = |m: Move| (state.planes ^ *MoveWord::of(mover, m).delta()).attackers(enemy_king, mover);
    let moves = position.legal_moves();
    match question {
        Legal::NoMove => moves.is_empty(),
        Legal::CanDiscoverCheck => moves.iter().any(|&m| !m.is_castle() && checkers(m).without(m.to()).any()),
        Legal::CanMate => moves.iter().filter(|&&m| checkers(m).any()).any(|&m| {
            let mut after = position.clone();
            after.play_unchecked(m);
            after.legal_moves().is_empty()
        }),
    }
}
