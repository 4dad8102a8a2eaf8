//! This module parses the comments of engine matches: `+0.35/18 0.5s` from cutechess and fastchess, and `d=30, mt=9000,
//! tl=296000, wv=0.25` from TCEC.
//!
//! These programs write evaluations and times without `[%name]` commands. The patterns are strict, so that a person's
//! remark is not taken for data.

use shakmaty::Color;

use super::comment;
use super::readings::Readings;
use crate::chess::{Clock, Elapsed, Eval};

/// Returns the values that an engine's comment gives for a move. `turn` is the side to move after that move.
pub fn read(text: &[u8], turn: Color) -> Readings {
    if memchr::memchr2(b'/', b'=', text).is_none() {
        return Readings::default();
    }
    let Ok(text) = str::from_utf8(text) else { return Readings::default() };
    let words = text.split([',', ' ', '\n']).filter(|word| !word.is_empty());
    let opening = score_and_time(words.clone(), !turn);
    let fields = words.filter_map(|word| word.split_once('='));
    // One field alone could be a person's remark.
    if opening.is_none() && fields.clone().count() < 2 {
        return Readings::default();
    }
    let field = |name: &str| fields.clone().find(|field| field.0 == name).map(|field| field.1);
    opening.unwrap_or_default().or(Readings {
        clock: field("tl").and_then(time),
        elapsed: field("mt").and_then(time).map(Elapsed),
        eval: field("wv").and_then(|text| score(text, Color::White)),
    })
}

/// Parses `score/depth time`. The time must have its unit, as programs that omit it differ in whose point of view the
/// score takes.
fn score_and_time<'a>(words: impl Iterator<Item = &'a str>, mover: Color) -> Option<Readings> {
    // The move that the engine expected may come first.
    let mut words = words.skip_while(|word| word.starts_with('(') && word.ends_with(')'));
    let (text, depth) = words.next()?.split_once('/')?;
    comment::digits(depth.as_bytes())?;
    let elapsed = words.next().filter(|word| word.ends_with('s')).and_then(time)?;
    Some(Readings { clock: None, elapsed: Some(Elapsed(elapsed)), eval: Some(score(text, mover)?) })
}

/// Parses a score in pawns, or a mate such as `-M6`, from the point of view of `viewer`. A mate counts plies from
/// before the move.
fn score(text: &str, viewer: Color) -> Option<Eval> {
    let leader = if text.starts_with('-') { !viewer } else { viewer };
    let size = text.strip_prefix(['+', '-']).unwrap_or(text);
    if let Some(plies) = size.strip_prefix('M') {
        return Some(Eval::from_mate(leader, plies.parse::<u16>().ok()? / 2));
    }
    if !size.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.') {
        return None;
    }
    let centipawns = (size.parse::<f64>().ok()? * 100.0).round() as i32;
    Some(Eval::from_centipawns(leader.fold_wb(centipawns, -centipawns)))
}

/// Parses a time written as `0.5s`, as `01:59:00`, or as a number of milliseconds.
fn time(text: &str) -> Option<Clock> {
    match comment::digits(text.strip_suffix("ms").unwrap_or(text).as_bytes()) {
        Some(millis) => Clock::from_millis(millis),
        None => comment::clock(text.strip_suffix('s').unwrap_or(text).as_bytes()),
    }
}
