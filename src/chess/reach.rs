//! What pieces can reach, in tables that are small enough to stay in the cache.

use shakmaty::{Bitboard, Color, Piece, Rank, Role, Square, attacks};

use super::{PIECES, Planes, piece_index};

/// Where a piece could come from on an empty board: by piece, whether it captures, and target.
/// A pawn's promotions are left out.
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

/// The squares between two on a line, moved so that the lower of those is square 0. It is indexed by how
/// many ranks and files lie from that to the other, which keeps it small.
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

/// On a board of sixteen files, where each pair of steps along rank and file has a number of its own.
#[inline(always)]
const fn distance(low: Square, high: Square) -> usize {
    let (low, high) = (low as usize, high as usize);
    (high + (high & 56) - low - (low & 56)) % 128
}

/// From where a piece could come to `to` on an empty board. A pawn's promotions are left out.
#[inline(always)]
pub fn origins(piece: Piece, captures: bool, to: Square) -> Bitboard {
    Bitboard(ORIGINS[piece_index(piece)][usize::from(captures)][to as usize])
}

#[inline(always)]
pub fn is_clear(from: Square, to: Square, occupied: Bitboard) -> bool {
    let (low, high) = (from.min(to), from.max(to));
    occupied.0 >> low as u32 & BETWEEN[distance(low, high)] == 0
}

/// From where each kind of piece could take a king on an empty board.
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
        let of = |role: Role| origins(role.of(Color::White), true, king);
        Threats {
            pawn: attacks::pawn_attacks(color, king),
            knight: of(Role::Knight),
            diagonal: of(Role::Bishop),
            straight: of(Role::Rook),
            king: of(Role::King),
        }
    }
}

/// Whether one of the pieces that would attack `target` on an empty board has nothing in its way. They are
/// seldom more than one, and that one is tried without a branch.
#[inline(always)]
pub fn any_is_clear(aligned: Bitboard, target: Square, occupied: Bitboard) -> bool {
    let first = Square::new(aligned.0.trailing_zeros() % 64);
    let others = Bitboard(aligned.0 & aligned.0.wrapping_sub(1));
    (aligned.any() & is_clear(first, target, occupied))
        | others.into_iter().any(|from| is_clear(from, target, occupied))
}

/// [`Planes::in_check`] without the large tables of sliding attacks.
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
