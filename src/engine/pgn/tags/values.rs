//! This module parses the text of a game's tags into its [`Header`]: the result, ratings, date, time control and so on.
//!
//! A bad value never causes a game to be refused. The field is left unknown, in most cases with a warning.

use shakmaty::ByColor;

use super::{date, termination, time_control};
use crate::chess::{Clock, Date, Eco, Header, Keyword, Outcome, Speed, Tags, TimeControl};
use crate::pgn::movetext::spelling;
use crate::pgn::text::AsciiText;

/// Builds the header of a game. `played` is the result that closes the movetext, if there is one. `clocks` help to
/// decide the unit of the time control.
pub fn header(tags: &Tags, played: Option<Outcome>, clocks: &[Clock], warnings: &mut Vec<String>) -> Header {
    let (time_control, speed) = time_control(tags, clocks, warnings);
    Header {
        outcome: outcome(tags, played, warnings),
        termination: termination::read(tags),
        eco: tags.get("ECO").and_then(Eco::from_prefix),
        ratings: ByColor::new_with(|color| rating(tags, color.fold_wb("WhiteElo", "BlackElo"), warnings)),
        date: game_date(tags, warnings),
        time_control,
        speed,
    }
}

fn outcome(tags: &Tags, played: Option<Outcome>, warnings: &mut Vec<String>) -> Outcome {
    // Editors leave the tag at `*` when a result is typed after the moves.
    let Some(text) = tags.known("Result").filter(|text| *text != "*") else {
        return played.unwrap_or_default();
    };
    let tagged = tagged_outcome(text);
    match (tagged, played) {
        (Some(tagged), Some(played)) if tagged != played => warnings.push(format!(
            "the Result tag says {} and the movetext {}; the tag is kept",
            tagged.name(),
            played.name()
        )),
        (None, None) => warnings.push(format!("Result {text:?} is not a result, and is left unknown")),
        _ => {}
    }
    tagged.or(played).unwrap_or_default()
}

/// Reads the text of a Result tag, or returns `None` if it is not understood.
pub fn tagged_outcome(text: &str) -> Option<Outcome> {
    let ascii = AsciiText::new(text.as_bytes());
    spelling::outcome(&ascii).map(|(outcome, _)| outcome).or_else(|| match &ascii.to_ascii_lowercase()[..] {
        b"+/-" | b"+:-" | b"+-" | b"+--" | b"+ -" => Some(Outcome::WhiteWins),
        b"-/+" | b"-:+" | b"-+" | b"--+" | b"- +" => Some(Outcome::BlackWins),
        b"=" | b"=-=" | b"=:=" | b"draw" | b"drawn" | b"remis" | b"0.5" => Some(Outcome::Draw),
        b"0-0" | b"0:0" | b"-:-" | b"-/-" => Some(Outcome::Unknown),
        _ => None,
    })
}

/// Returns whether the text of a Result tag says no more than one of PGN's four results does. A forfeit says more.
pub fn is_plain_result(text: &str) -> bool {
    let ascii = AsciiText::new(text.as_bytes());
    match spelling::outcome(&ascii) {
        Some((_, len)) => ascii[len..].trim_ascii().is_empty(),
        None => tagged_outcome(text) == Some(Outcome::Draw),
    }
}

/// Parses a rating such as `2100`, `2,100`, `2100.0` or `(2100)`, or a provisional one such as `1500?` or `1500P12`.
fn rating(tags: &Tags, name: &str, warnings: &mut Vec<String>) -> Option<i32> {
    let text = tags.known(name)?;
    let number = text.parse().ok().or_else(|| {
        let mut groups =
            text.trim_start_matches(['(', '~', '+']).split(|letter: char| !letter.is_ascii_digit());
        let first = groups.next()?;
        let thousands = groups.next().filter(|group| first.len() == 1 && group.len() == 3);
        format!("{first}{}", thousands.unwrap_or("")).parse().ok()
    });
    if number.is_none() && text.contains(char::is_numeric) {
        warnings.push(format!("{name} {text:?} is not a rating, and is left unknown"));
    }
    number.filter(|&rating| rating > 0)
}

fn game_date(tags: &Tags, warnings: &mut Vec<String>) -> Date {
    let mut read = |name: &str| {
        let text = tags.known(name)?;
        let (date, doubt) = date::read(text);
        if let Some(doubt) = doubt {
            warnings.push(format!("{name} {text:?} {doubt}"));
        }
        date.year().map(|_| date)
    };
    read("Date").or_else(|| read("UTCDate")).unwrap_or_default()
}

fn time_control(
    tags: &Tags,
    clocks: &[Clock],
    warnings: &mut Vec<String>,
) -> (Option<TimeControl>, Option<Speed>) {
    let Some(text) = tags.known("TimeControl") else {
        return (None, None);
    };
    if text == "-" {
        let on_lichess = tags.get("Site").is_some_and(|site| site.to_ascii_lowercase().contains("lichess"));
        return (None, on_lichess.then_some(Speed::Correspondence));
    }
    if ["inf", "infinite", "unlimited"].iter().any(|word| word.eq_ignore_ascii_case(text)) {
        return (None, None);
    }
    let Some(schedule) = time_control::read(text, clocks) else {
        warnings.push(format!("TimeControl {text:?} is not understood, and is left unknown"));
        return (None, None);
    };
    (schedule.time_control(), Some(schedule.speed()))
}
