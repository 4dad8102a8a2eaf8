//! Builds and reads the endings index, which has one bit for each game that says whether it ends in mate or stalemate.
//!
//! With it, a search for either can skip the other games without replaying them.

use plyscan_engine::chess::{GameMoves, Planes, is_checked};
use shakmaty::{Bitboard, Position, attacks};

use crate::Result;
use crate::corpus::Morsel;
use crate::corpus::format::part::Part;

pub const COLUMNS: usize = 1;

/// Returns whether the side to move has no legal move at the end of the game. `last` is the game's final board.
#[inline(always)]
pub fn ends_without_moves(score: GameMoves<'_>, last: &Planes) -> bool {
    let turn = score.turn_at(score.words.len());
    // The king nearly always has a legal step, and finding one is quicker than generating all moves.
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
    /// Returns a bit for each game, set if its final position has no legal move. Returns `None` if the segment lacks
    /// this index.
    pub fn mate_or_stalemate_games(&self) -> Result<Option<&[u64]>> {
        self.bit_column(Part::Endings, COLUMNS, 0)
    }
}
