//! This module encodes the times, evaluations, annotations or variations of one game as bytes that compress well.
//!
//! Numbers are LEB128 varints, and most are differences from an earlier value. The encodings are part of the stored
//! format. A decoder returns `None` for malformed bytes.

use integer_encoding::VarInt;
use plyscan_engine::chess::{
    Annotation, AnnotationKind, Clock, Eval, LineId, MoveWord, Phases, TreeNode, Variations,
};

/// The encoding of the values of this type. Every [sidecar](plyscan_engine::chess::Sidecar) with such values has it.
pub trait Coded: Clone + Sized + 'static {
    /// Returns whether these can be all the values of a game of so many half-moves.
    fn fit(values: &[Self], half_moves: usize) -> bool {
        values.len() == half_moves
    }

    fn encode(values: &[Self], out: &mut Vec<u8>);

    /// Decodes `count` values into `out`, and advances `bytes` past them. Returns `None` if the bytes are truncated or
    /// malformed.
    fn decode(bytes: &mut &[u8], count: usize, out: &mut Vec<Self>) -> Option<()>;
}

/// Appends a number as a varint.
pub fn put(number: u64, out: &mut Vec<u8>) {
    let mut buffer = [0; 10];
    let len = number.encode_var(&mut buffer);
    out.extend_from_slice(&buffer[..len]);
}

/// Reads a varint, and advances `bytes` past it.
#[inline(always)]
pub fn take(bytes: &mut &[u8]) -> Option<u64> {
    // Most numbers have one byte.
    let (number, len) = match *bytes.first()? {
        small @ ..0x80 => (small.into(), 1),
        _ => u64::decode_var(bytes)?,
    };
    *bytes = &bytes[len..];
    Some(number)
}

/// Appends 0 for a missing value, and otherwise 1 more than the zigzag-coded difference from `last`, which it updates.
pub fn put_difference(value: Option<i64>, last: &mut i64, out: &mut Vec<u8>) {
    let Some(value) = value else { return out.push(0) };
    let difference = value - std::mem::replace(last, value);
    put((difference << 1 ^ difference >> 63) as u64 + 1, out);
}

#[inline]
pub fn take_difference(bytes: &mut &[u8], last: &mut i64) -> Option<Option<i64>> {
    let Some(code) = take(bytes)?.checked_sub(1) else { return Some(None) };
    *last = last.wrapping_add((code >> 1) as i64 ^ -((code & 1) as i64));
    Some(Some(*last))
}

/// Each clock is stored as the difference from the same player's previous clock, in the coarsest unit that divides all
/// clocks of the game.
impl Coded for Clock {
    fn encode(clocks: &[Clock], out: &mut Vec<u8>) {
        let divides =
            |unit: &u32| clocks.iter().filter_map(|clock| clock.millis()).all(|millis| millis % unit == 0);
        let unit = [1000, 100, 10].into_iter().find(divides).unwrap_or(1);
        put(unit.into(), out);
        let mut last = [0; 2];
        for (index, clock) in clocks.iter().enumerate() {
            put_difference(clock.millis().map(|millis| (millis / unit).into()), &mut last[index % 2], out);
        }
    }

    fn decode(bytes: &mut &[u8], count: usize, out: &mut Vec<Clock>) -> Option<()> {
        let (unit, mut last) = (take(bytes)?, [0; 2]);
        for index in 0..count {
            out.push(match take_difference(bytes, &mut last[index % 2])? {
                Some(units) => Clock::from_millis((units as u64).checked_mul(unit)?)?,
                None => Clock::NONE,
            });
        }
        Some(())
    }
}

/// Each evaluation is stored as the difference from the previous one.
impl Coded for Eval {
    fn encode(evals: &[Eval], out: &mut Vec<u8>) {
        let mut last = 0;
        for &eval in evals {
            put_difference(
                (eval != Eval::NONE).then(|| bytemuck::cast::<_, i32>(eval).into()),
                &mut last,
                out,
            );
        }
    }

    fn decode(bytes: &mut &[u8], count: usize, out: &mut Vec<Eval>) -> Option<()> {
        let mut last = 0;
        for _ in 0..count {
            out.push(
                take_difference(bytes, &mut last)?.map_or(Eval::NONE, |code| bytemuck::cast(code as i32)),
            );
        }
        Some(())
    }
}

impl Coded for Annotation {
    fn fit(_: &[Annotation], _: usize) -> bool {
        true
    }

    fn encode(annotations: &[Annotation], out: &mut Vec<u8>) {
        let mut last_ply = 0;
        for Annotation { ply, kind, text } in annotations {
            for number in [ply - std::mem::replace(&mut last_ply, *ply), *kind as usize, text.len()] {
                put(number as u64, out);
            }
            out.extend_from_slice(text.as_bytes());
        }
    }

    fn decode(bytes: &mut &[u8], count: usize, out: &mut Vec<Annotation>) -> Option<()> {
        let mut ply = 0u16;
        for _ in 0..count {
            ply = ply.checked_add(take(bytes)?.try_into().ok()?)?;
            let kind = *AnnotationKind::ALL.get(take(bytes)? as usize)?;
            let len = take(bytes)? as usize;
            let text = str::from_utf8(bytes.split_off(..len)?).ok()?;
            out.push(Annotation { ply: ply.into(), kind, text: text.into() });
        }
        Some(())
    }
}

/// A game's variations are stored as their number, the number of their moves, all those moves, and then five numbers
/// for each: how far its parent lies before it, the ply from which it starts, its length, and the two plies of its phases.
impl Coded for Variations {
    fn fit(values: &[Variations], half_moves: usize) -> bool {
        matches!(values, [variations] if variations.fit_main_line(half_moves))
    }

    fn encode(values: &[Variations], out: &mut Vec<u8>) {
        for variations in values {
            put(variations.all().len() as u64, out);
            put(variations.words().len() as u64, out);
            out.extend(variations.words().iter().flat_map(|word| word.0.to_le_bytes()));
            for (before, variation) in (0..).zip(variations.all()) {
                put((before - variation.parent.0).into(), out);
                // A phase that never comes is stored as 0.
                let Phases { middlegame, endgame } = variation.phases;
                let length = variation.last_ply - variation.branch;
                for number in [variation.branch, length, middlegame.wrapping_add(1), endgame.wrapping_add(1)]
                {
                    put(number.into(), out);
                }
            }
        }
    }

    fn decode(bytes: &mut &[u8], count: usize, out: &mut Vec<Variations>) -> Option<()> {
        let take_short = |bytes: &mut &[u8]| u16::try_from(take(bytes)?).ok();
        for _ in 0..count {
            let (lines, moves) = (u32::try_from(take(bytes)?).ok()?, usize::try_from(take(bytes)?).ok()?);
            let (mut words, _) = bytes.split_off(..moves.checked_mul(2)?)?.as_chunks::<2>();
            let mut variations = Variations::with_capacity(moves.min(lines as usize), moves);
            for before in 0..lines {
                let parent = LineId(before.checked_sub(take(bytes)?.try_into().ok()?)?);
                let (branch, length) = (take_short(bytes)?, take_short(bytes)?);
                let (middlegame, endgame) =
                    (take_short(bytes)?.wrapping_sub(1), take_short(bytes)?.wrapping_sub(1));
                let own =
                    words.split_off(..length.into())?.iter().map(|&word| MoveWord(u16::from_le_bytes(word)));
                variations.push(
                    TreeNode { line: parent, ply: branch.into() },
                    Phases { middlegame, endgame },
                    own,
                )?;
            }
            out.push(variations);
        }
        Some(())
    }
}
