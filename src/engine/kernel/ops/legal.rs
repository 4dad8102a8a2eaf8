//! This module answers the questions that need legal moves, one position at a time.
//!
//! Move generation, which shakmaty does, is far slower than the vector kernels, so it is meant for the few positions
//! that cheaper tests leave. A board that is not a legal position counts as having no moves, but is neither mate nor
//! stalemate.

use shakmaty::{Bitboard, Color, File, Move, MoveList, Position, Rank, Role, Square, attacks};

use crate::chess::{MoveWord, Planes, State, origins};
use crate::language::Legal;

#[inline(always)]
pub fn holds(question: Legal, state: &State) -> bool {
    match question {
        Legal::CanTakeEnPassant => state.en_passant().is_some(),
        Legal::Rights { castling, en_passant } => {
            state.castling == castling && state.en_passant() == en_passant
        }
        Legal::NoMove => state.to_chess().is_some_and(|position| position.legal_moves().is_empty()),
        Legal::CanDiscoverCheck => can_discover_check(state),
        Legal::CanMate => {
            let movers = may_mate(state);
            movers.any() && can_mate(state, movers)
        }
    }
}

/// Returns the legal moves, or an empty list if the board is not a legal position.
fn legal_moves(state: &State) -> MoveList {
    state.to_chess().map(|position| position.legal_moves()).unwrap_or_default()
}

pub fn count(state: &State) -> usize {
    legal_moves(state).len()
}

pub fn origins_of_moves(state: &State) -> Bitboard {
    legal_moves(state).iter().filter_map(|m| m.from()).collect()
}

/// Returns the squares to which the pieces on `movers` can legally move. For castling, that is the king's destination.
pub fn targets(state: &State, movers: Bitboard) -> Bitboard {
    if (movers & state.planes.side(state.turn)).is_empty() {
        return Bitboard::EMPTY;
    }
    let moves = legal_moves(state).into_iter().filter(|m| m.from().is_some_and(|from| movers.contains(from)));
    moves.map(|m| m.castling_side().map_or(m.to(), |wing| wing.king_to(state.turn))).collect()
}

fn checkers_after(state: &State, m: Move) -> Bitboard {
    let after = state.planes ^ *MoveWord::from_move(state.turn, m).delta();
    after
        .pieces((!state.turn).king())
        .first()
        .map_or(Bitboard::EMPTY, |king| after.attackers(king, state.turn))
}

fn can_discover_check(state: &State) -> bool {
    legal_moves(state).iter().any(|&m| !m.is_castle() && checkers_after(state, m).without(m.to()).any())
}

/// Returns whether one of the pieces on `movers` can give mate.
fn can_mate(state: &State, movers: Bitboard) -> bool {
    let Some(position) = state.to_chess() else { return false };
    let tried =
        position.legal_moves().into_iter().filter(|m| m.from().is_some_and(|from| movers.contains(from)));
    tried.filter(|&m| checkers_after(state, m).any()).any(|m| {
        let mut after = position.clone();
        after.play_unchecked(m);
        after.legal_moves().is_empty()
    })
}

/// Returns the pieces that may give mate. It leaves out a piece if, after each of its checks, the king can step away or
/// the piece can be taken.
///
/// This examines each check separately, whereas the vector test takes all together. It takes a fraction of the time
/// that generating the moves does.
#[inline(always)]
fn may_mate(state: &State) -> Bitboard {
    let (planes, mover) = (state.planes, state.turn);
    let (occupied, own) = (planes.occupied(), planes.side(mover));
    let Some(king) = planes.pieces((!mover).king()).first() else {
        return Bitboard::EMPTY;
    };
    // Promotions, en passant and castling pass unexamined.
    let pawns = planes.pieces(mover.pawn());
    let mut movers =
        if state.en_passant().is_some() { pawns } else { pawns & mover.relative_rank(Rank::Seventh) };
    if (state.castling & own).any()
        && (king.rank() == mover.backrank() || matches!(king.file(), File::D | File::F))
    {
        movers |= planes.pieces(mover.king());
    }
    let (diagonal, straight) =
        (attacks::bishop_attacks(king, occupied), attacks::rook_attacks(king, occupied));
    let checking = [
        attacks::pawn_attacks(!mover, king),
        attacks::knight_attacks(king),
        diagonal,
        straight,
        diagonal | straight,
        Bitboard::EMPTY,
    ];
    let without_king = planes.without(king);
    for (role, checks) in Role::ALL.into_iter().zip(checking) {
        let piece = role.of(mover);
        for from in planes.pieces(piece) {
            let lifted = without_king.without(from);
            let uncovers = (diagonal | straight).contains(from) && lifted.attackers(king, mover).any();
            let wanted = if uncovers { Bitboard::FULL } else { checks };
            if role != Role::Pawn && (origins(piece, true, from) & wanted).is_empty() {
                continue;
            }
            for to in state.pseudo_legal_targets(piece, from) & wanted {
                let after = lifted.without(to) ^ Planes::only(piece, Bitboard::from(to).0);
                if !has_flight(&after, king, !mover) && !can_take(&after, king, !mover, to) {
                    movers.add(from);
                }
            }
        }
    }
    movers
}

/// Returns whether the king has a safe square to step to. `planes` must lack the king, which cannot hide behind itself.
#[inline(always)]
fn has_flight(planes: &Planes, king: Square, color: Color) -> bool {
    for flight in attacks::king_attacks(king) & !planes.side(color) {
        if planes.attackers(flight, !color).is_empty() {
            return true;
        }
    }
    false
}

/// Returns whether a piece other than the king can capture on `square` and leave the king safe. `planes` must lack that
/// king.
#[inline(always)]
fn can_take(planes: &Planes, king: Square, color: Color, square: Square) -> bool {
    let taken = planes.without(square) ^ Planes::only(color.pawn(), Bitboard::from(square).0);
    let takers = (*planes ^ Planes::only(color.pawn(), Bitboard::from(king).0)).attackers(square, color);
    takers.without(king).into_iter().any(|taker| taken.without(taker).attackers(king, !color).is_empty())
}
