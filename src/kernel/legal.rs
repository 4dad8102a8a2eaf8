//! Questions that need the legal moves, for the few positions that vector filters leave.

use shakmaty::{Bitboard, File, Move, Position, Rank, Role, attacks};

use crate::chess::{MoveWord, Planes, State};
use crate::language::Legal;

pub fn holds(question: Legal, state: &State) -> bool {
    if question == Legal::CanMate && !may_mate(state) {
        return false;
    }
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

/// False if after every check the king can step away. The vector test takes all checks together. That takes a
/// fraction of the time that generating the moves does.
fn may_mate(state: &State) -> bool {
    let (planes, mover) = (state.planes, state.turn);
    let (occupied, own) = (planes.occupied(), planes.side(mover));
    let Some(king) = planes.pieces((!mover).king()).first() else {
        return false;
    };
    let castling_checks = || king.rank() == mover.backrank() || matches!(king.file(), File::D | File::F);
    let promotes = (planes.pieces(mover.pawn()) & mover.relative_rank(Rank::Seventh)).any();
    if promotes || state.en_passant().is_some() || ((state.castling & own).any() && castling_checks()) {
        return true;
    }
    let screens = attacks::queen_attacks(king, occupied) & own;
    let without_king = planes ^ Planes::only((!mover).king(), Bitboard::from(king).0);
    Role::ALL.into_iter().any(|role| {
        let checks = attacks::attacks(king, role.of(!mover), occupied);
        planes.pieces(role.of(mover)).into_iter().any(|from| {
            let lifted = without_king.without(from);
            let uncovers = screens.contains(from) && lifted.attackers(king, mover).any();
            let targets = state.pseudo_legal_targets(role.of(mover), from)
                & if uncovers { Bitboard::FULL } else { checks };
            targets.into_iter().any(|to| {
                let after = lifted.without(to) ^ Planes::only(role.of(mover), Bitboard::from(to).0);
                (attacks::king_attacks(king) & !after.side(!mover))
                    .into_iter()
                    .all(|flight| after.attackers(flight, mover).any())
            })
        })
    })
}
