//! ChessBase's `[%evp first,last,v0,v1,...]`: a whole game's evaluations, in centipawns and by ply.

use shakmaty::Color;

use super::limits;
use crate::chess::Eval;

const NO_VALUE: u32 = 32_767;
/// A mate is this, less the plies to it.
const MATE: u32 = 30_000;
const LONGEST_MATE: u32 = 1000;

/// The evaluation after each move, if the comment has a profile. `first_turn` moves at ply 0.
pub fn read(comment: &[u8], first_turn: Color) -> Option<Vec<Eval>> {
    let start = memchr::memchr_iter(b'%', comment).find(|&at| comment[at..].starts_with(b"%evp"))?;
    let command = &comment[start + "%evp".len()..];
    let text = str::from_utf8(&command[..memchr::memchr(b']', command)?]).ok()?;
    // Programs that wrap lines may break a number after its sign.
    let text: String = text.split_whitespace().collect();
    let mut fields = text.split(',');
    let mut ply_number = || fields.next()?.parse::<usize>().ok();
    let (first, last) = (ply_number()?, ply_number()?.min(limits::PLIES));

    let mut evals = Vec::new();
    for (ply, field) in (first..=last).zip(fields).filter(|&(ply, _)| ply > 0) {
        evals.resize(ply - 1, Eval::NONE);
        evals.push(field.parse().map_or(Eval::NONE, |value| eval(value, first_turn ^ (ply % 2 == 1))));
    }
    Some(evals)
}

fn eval(value: i32, turn: Color) -> Eval {
    match value.unsigned_abs() {
        NO_VALUE => Eval::NONE,
        // Its sign is the same whoever is mated.
        MATE => Eval::from_mate(!turn, 0),
        size if (MATE - LONGEST_MATE..MATE).contains(&size) => {
            Eval::from_mate(Color::from_white(value > 0), (MATE - size).div_ceil(2) as u16)
        }
        _ => Eval::from_centipawns(value),
    }
}
