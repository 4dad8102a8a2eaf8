//! One column of bits: the games that end in mate or stalemate.

use shakmaty::{Bitboard, Position, attacks};

use super::Morsel;
use super::part::Part;
use crate::Result;
use crate::chess::{GameMoves, Planes, is_checked};

pub const COLUMNS: usize = 1;

/// `last` is the game's last board.
#[inline(always)]
pub fn is_stuck(score: GameMoves<'_>, last: &Planes) -> bool {
    let turn = score.turn_at(score.words.len());
    // The king can nearly always step aside, which is quicker to see than all moves.
    let can_step = last.pieces(turn.king()).first().is_some_and(|king| {
        let mut steps = (attacks::king_attacks(king) & !last.side(turn)).into_iter();
        steps.any(|to| {
            !is_checked(
                &(last.without(king).without(to) ^ Planes::only(turn.king(), Bitboard::from(to).0)),
                turn,
            )
        })
    });
    let position = || score.state_at(score.words.len())?.to_chess();
    !can_step && position().is_some_and(|position| position.legal_moves().is_empty())
}

impl Morsel {
    /// One bit for each game whose last position has no legal move; `None` if the segment does not tell.
    pub fn stuck_games(&self) -> Result<Option<&[u64]>> {
        self.bit_column(Part::Endings, COLUMNS, 0)
    }
}
