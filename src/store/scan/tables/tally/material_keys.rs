//! This module gives each ply the [`MaterialKey`] of its board, without building that board.
//!
//! A key is a sum of fields, and the word of a move says what it captures and promotes to. So each move adds a fixed
//! amount to the key.

use std::sync::LazyLock;

use plyscan_engine::chess::{
    GameMoves, MaterialKey, MoveParts, MoveWord, PIECES, Planes, Special, piece_index,
};
use plyscan_engine::cpu::VectorLevel;
use plyscan_engine::kernel::for_each_material_change;
use shakmaty::{Color, Piece, Role, Square};

use crate::scan::PlyRange;

/// Fewer moves than this are added one by one. Among more, a vector test finds those that change the material.
const FEW_MOVES: usize = 24;

/// What a move that is no promotion adds to a key, modulo 2^64. The index is [`MoveWord::capture_and_color`].
static CHANGES: LazyLock<[u64; 16]> = LazyLock::new(|| {
    let mut changes = [0; _];
    for color in Color::ALL {
        for victim in Role::ALL.into_iter().filter(|&role| role != Role::King) {
            let (role, captured, special) = (Role::Rook, Some(victim), Special::None);
            let capture = MoveParts { color, role, from: Square::A1, to: Square::A2, captured, special };
            changes[capture.word().capture_and_color()] = change_by(capture);
        }
    }
    changes
});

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
    let changes = &*CHANGES;
    let after = |material: u64, word: &MoveWord| {
        if word.is_promotion() {
            return material.wrapping_add(word.parts().map_or(0, change_by));
        }
        material.wrapping_add(changes[word.capture_and_color()])
    };
    let (mut material, mut played) = (MaterialKey::from_planes(&moves.start.planes).0, 0);
    for PlyRange { plies, .. } in ranges {
        let passed = &moves.words[played..plies.start];
        if passed.len() < FEW_MOVES {
            material = passed.iter().fold(material, after);
        } else {
            for_each_material_change(VectorLevel::best(), passed, |at| {
                material = after(material, &passed[at])
            });
        }
        played = plies.end - 1;
        if plies.len() == 1 {
            keys.push(material);
            continue;
        }
        let start = keys.len();
        keys.resize(start + plies.len(), material);
        for (key, word) in keys[start + 1..].iter_mut().zip(&moves.words[plies.start..played]) {
            material = after(material, word);
            *key = material;
        }
    }
}
