//! This module gives each ply the [`MaterialKey`] of its board, without building that board.
//!
//! A key is a sum of fields, and the word of a move says what it captures and promotes to. So each move adds a fixed
//! amount to the key.

use std::sync::LazyLock;

use plyscan_engine::chess::{GameMoves, MaterialKey, MoveParts, MoveWord, PIECES, Planes, piece_index};
use shakmaty::Piece;

use crate::scan::PlyRange;

/// What each move word adds to a key, modulo 2^64.
static CHANGES: LazyLock<Vec<u64>> =
    LazyLock::new(|| (0..=u16::MAX).map(|word| MoveWord(word).parts().map_or(0, change_by)).collect());

fn change_by(parts: MoveParts) -> u64 {
    static UNITS: LazyLock<[u64; 12]> =
        LazyLock::new(|| PIECES.map(|piece| MaterialKey::from_planes(&Planes::only(piece, 1)).0));
    let unit = |piece: Piece| UNITS[piece_index(piece)];
    let lost = parts.captured.map_or(0, |role| unit(role.of(!parts.color)));
    let gained =
        parts.promotion().map_or(0, |role| unit(role.of(parts.color)).wrapping_sub(unit(parts.color.pawn())));
    gained.wrapping_sub(lost)
}

/// Appends the keys for `ranges`, which are of one game. If this were inlined into code for AVX-512, its sums would
/// become slow gathers.
#[inline(never)]
pub fn append(moves: &GameMoves<'_>, ranges: &[PlyRange], keys: &mut Vec<u64>) {
    let changes = &CHANGES[..=usize::from(u16::MAX)];
    let after = |material: u64, word: &MoveWord| material.wrapping_add(changes[usize::from(word.0)]);
    let (mut material, mut played) = (MaterialKey::from_planes(&moves.start.planes).0, 0);
    for PlyRange { plies, .. } in ranges {
        material = moves.words[played..plies.start].iter().fold(material, after);
        played = plies.end - 1;
        let start = keys.len();
        keys.resize(start + plies.len(), material);
        for (key, word) in keys[start + 1..].iter_mut().zip(&moves.words[plies.start..played]) {
            material = after(material, word);
            *key = material;
        }
    }
}
