//! This module formats and recognises the comment that export writes for a clock and an evaluation: `{ [%eval 0.35]
//! [%clk 0:03:00] }`.
//!
//! Most comments of online games have exactly this form. Export can regenerate such a comment from its values, so its
//! text need not be stored.

use crate::chess::{Clock, Elapsed, Eval, Tags};

/// The number of decimals with which an evaluation is written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Decimals {
    Two,
    /// One decimal if the second would be 0, and otherwise two, as Lichess writes them.
    Fewest,
}

impl Decimals {
    pub fn from_tags(tags: &Tags) -> Decimals {
        if tags.get("Site").is_some_and(|site| site.contains("lichess.org")) {
            Decimals::Fewest
        } else {
            Decimals::Two
        }
    }
}

/// Formats an `[%eval]` command, or returns `None` if the evaluation is unknown.
pub fn eval_command(eval: Eval, decimals: Decimals) -> Option<String> {
    let Some(centipawns) = eval.centipawns() else { return Some(format!("[%eval #{}]", eval.mate()?)) };
    let places = if decimals == Decimals::Fewest && centipawns % 10 == 0 { 1 } else { 2 };
    Some(format!("[%eval {:.places$}]", f64::from(centipawns) / 100.0))
}

/// Formats a `[%clk]` command, or returns `None` if the clock is unknown.
pub fn clock_command(clock: Clock) -> Option<String> {
    time_command("clk", clock)
}

/// Formats an `[%emt]` command, or returns `None` if the time of the move is unknown.
pub fn elapsed_command(Elapsed(time): Elapsed) -> Option<String> {
    time_command("emt", time)
}

fn time_command(name: &str, clock: Clock) -> Option<String> {
    Some(format!("[%{name} {}]", clock_text(clock)?))
}

/// Formats a time as `1:05:30.5`, or returns `None` if it is unknown.
pub fn clock_text(clock: Clock) -> Option<String> {
    let (seconds, millis) = (clock.millis()? / 1000, clock.millis()? % 1000);
    let fraction = format!(".{millis:03}");
    let fraction = fraction.trim_end_matches('0').trim_end_matches('.');
    Some(format!("{}:{:02}:{:02}{fraction}", seconds / 3600, seconds / 60 % 60, seconds % 60))
}

/// The unparsed values of a comment that is spelled exactly as export would write it.
pub struct UsualCommands<'a> {
    pub eval: Option<&'a [u8]>,
    pub clock: Option<&'a [u8]>,
}

impl<'a> UsualCommands<'a> {
    /// Returns `None` unless the comment has export's spelling. `text` is what stands between the braces. One space at
    /// each end of it is ignored, as PGN readers drop it.
    pub fn read(text: &'a [u8], decimals: Decimals) -> Option<UsualCommands<'a>> {
        let text = text.strip_prefix(b" ").unwrap_or(text);
        let text = text.strip_suffix(b" ").unwrap_or(text).strip_suffix(b"]")?;
        let Some(rest) = text.strip_prefix(b"[%eval ") else {
            let clock = text.strip_prefix(b"[%clk ").filter(|clock| is_usual_clock(clock))?;
            return Some(UsualCommands { eval: None, clock: Some(clock) });
        };
        let (eval, clock) = match rest.iter().position(|&byte| byte == b']') {
            Some(end) => (&rest[..end], Some(rest[end..].strip_prefix(b"] [%clk ")?)),
            None => (rest, None),
        };
        (is_usual_eval(eval, decimals) && clock.is_none_or(is_usual_clock))
            .then_some(UsualCommands { eval: Some(eval), clock })
    }
}

/// Returns whether `digits` is a number of at most three digits, without a leading zero.
fn is_number(digits: &[u8]) -> bool {
    matches!(digits, [b'0'] | [b'1'..=b'9', ..]) && digits.len() <= 3 && digits.iter().all(u8::is_ascii_digit)
}

fn is_usual_clock(text: &[u8]) -> bool {
    let (whole, fraction) = text.split_at(text.iter().position(|&byte| byte == b'.').unwrap_or(text.len()));
    let fraction_is_usual = match fraction {
        [] => true,
        [_, digits @ .., b'1'..=b'9'] => digits.len() < 3 && digits.iter().all(u8::is_ascii_digit),
        _ => false,
    };
    let [hours @ .., b':', b'0'..=b'5', b'0'..=b'9', b':', b'0'..=b'5', b'0'..=b'9'] = whole else {
        return false;
    };
    fraction_is_usual && is_number(hours)
}

fn is_usual_eval(text: &[u8], decimals: Decimals) -> bool {
    if matches!(text, b"#-0" | b"-0.0" | b"-0.00") {
        return false;
    }
    let unsigned = |text: &'_ [u8]| -> bool { is_number(text.strip_prefix(b"-").unwrap_or(text)) };
    match (text, decimals) {
        ([b'#', moves @ ..], _) => unsigned(moves),
        ([pawns @ .., b'.', b'0'..=b'9', b'1'..=b'9'], _)
        | ([pawns @ .., b'.', b'0'..=b'9', b'0'], Decimals::Two)
        | ([pawns @ .., b'.', b'0'..=b'9'], Decimals::Fewest) => unsigned(pawns),
        _ => false,
    }
}
