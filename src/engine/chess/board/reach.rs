//! This module tests of attacks and checks that use only small tables.
//!
//! The usual lookup of sliding attacks needs tables too large to stay in the cache. These functions first find the
//! pieces that would reach a square on an empty board, and then test that the squares between are empty. Few pieces
//! pass the first step, so the second is cheap.

use shakmaty::{Bitboard, Color, Piece, Rank, Role, Square, attacks};

use crate::chess::{PIECES, Planes, piece_index};

/// The squares from which a piece could reach a target on an empty board. The indices are the piece, whether it
/// captures, and the target. A pawn's promotions are left out.
static ORIGINS: [[[u64; 64]; 2]; 12] = {
    let mut origins = [[[0; 64]; 2]; 12];
    let mut index = 0;
    while index < 12 * 64 {
        let (piece, to) = (PIECES[index / 64], Square::ALL[index % 64]);
        let attackers = attacks::attacks(to, piece.role.of(piece.color.other()), Bitboard::EMPTY).0;
        let here = Bitboard::from_square(to).0;
        let pushers = match piece.color {
            Color::White => here >> 8 | (here >> 16 & Bitboard::from_rank(Rank::Second).0),
            Color::Black => here << 8 | (here << 16 & Bitboard::from_rank(Rank::Seventh).0),
        };
        let [quiet, capture] = match piece.role {
            Role::Pawn if here & Bitboard::BACKRANKS.0 != 0 => [0, 0],
            Role::Pawn => [pushers, attackers],
            _ => [attackers, attackers],
        };
        origins[index / 64][0][index % 64] = quiet;
        origins[index / 64][1][index % 64] = capture;
        index += 1;
    }
    origins
};

/// The squares between two squares on a line, shifted so that the lower of the two is square 0. The index is the
/// [`distance`] in ranks and files from the lower square to the higher, which keeps the table small.
static BETWEEN: [u64; 128] = {
    let mut between = [0; 128];
    let mut index = 0;
    while index < 64 * 64 {
        let (low, high) = (Square::ALL[index / 64], Square::ALL[index % 64]);
        if (low as u32) < high as u32 {
            between[distance(low, high)] = attacks::between(low, high).0 >> low as u32;
        }
        index += 1;
    }
    between
};

/// Returns the difference of two squares on a 0x88 board. With sixteen files, each offset in ranks and files has a
/// number of its own.
#[inline(always)]
const fn distance(low: Square, high: Square) -> usize {
    let (low, high) = (low as usize, high as usize);
    (high + (high & 56) - low - (low & 56)) % 128
}

/// Returns the squares from which a piece could reach `to` on an empty board. A pawn's promotions are left out.
#[inline(always)]
pub fn origins(piece: Piece, captures: bool, to: Square) -> Bitboard {
    Bitboard(ORIGINS[piece_index(piece)][usize::from(captures)][to as usize])
}

/// Returns whether no occupied square lies between two squares. That is always so if they are not on one line.
#[inline(always)]
pub fn is_clear(from: Square, to: Square, occupied: Bitboard) -> bool {
    let (low, high) = (from.min(to), from.max(to));
    occupied.0 >> low as u32 & BETWEEN[distance(low, high)] == 0
}

/// The squares from which each kind of enemy piece would attack a king on an empty board.
pub struct Threats {
    pub pawn: Bitboard,
    pub knight: Bitboard,
    pub diagonal: Bitboard,
    pub straight: Bitboard,
    pub king: Bitboard,
}

impl Threats {
    #[inline(always)]
    pub fn to(king: Square, color: Color) -> Threats {
        let attackers = |role: Role| origins(role.of(Color::White), true, king);
        Threats {
            pawn: attacks::pawn_attacks(color, king),
            knight: attackers(Role::Knight),
            diagonal: attackers(Role::Bishop),
            straight: attackers(Role::Rook),
            king: attackers(Role::King),
        }
    }
}

/// Returns whether any piece of `aligned` has nothing in its way to `target`. `aligned` holds pieces that would attack
/// `target` on an empty board. There is seldom more than one, so the first is tested without a branch.
#[inline(always)]
pub fn any_is_clear(aligned: Bitboard, target: Square, occupied: Bitboard) -> bool {
    let first = Square::new(aligned.0.trailing_zeros() % 64);
    let others = Bitboard(aligned.0 & aligned.0.wrapping_sub(1));
    (aligned.any() & is_clear(first, target, occupied))
        | others.into_iter().any(|from| is_clear(from, target, occupied))
}

/// Returns whether this side is in check, as [`Planes::in_check`] does, but without the large tables of sliding
/// attacks.
#[inline(always)]
pub fn is_checked(planes: &Planes, color: Color) -> bool {
    let Some(king) = planes.pieces(color.king()).first() else { return false };
    let Threats { pawn, knight, diagonal, straight, king: adjacent } = Threats::to(king, color);
    let aligned = (planes.role(Role::Pawn) & pawn)
        | (planes.role(Role::Knight) & knight)
        | (planes.role(Role::King) & adjacent)
        | planes.sliders(diagonal.0, straight.0);
    any_is_clear(aligned & planes.side(!color), king, planes.occupied())
}
