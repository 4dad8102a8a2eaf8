//! From the text of tags to header values.

use shakmaty::ByColor;

use super::text::asciify;
use super::{Defect, date, spelling};
use crate::chess::{Date, Eco, Header, Keyword, Outcome, Speed, State, Tags, Termination, TimeControl};

/// The position that the game starts from.
pub fn start(tags: &Tags) -> Result<State, Defect> {
    const CHESS: [&str; 17] = [
        "",
        "standard",
        "standardchess",
        "chess",
        "normal",
        "classic",
        "classical",
        "fromposition",
        "setup",
        "chess960",
        "960",
        "fischerandom",
        "fischerrandom",
        "fischerrandomchess",
        "frc",
        "freestyle",
        "wildfr",
    ];
    if let Some(variant) = tags.known("Variant") {
        let letters: String = variant.chars().filter(|letter| letter.is_alphanumeric()).collect();
        if !CHESS.contains(&letters.to_lowercase().as_str()) {
            return Err(Defect::Variant(variant.to_owned()));
        }
    }
    tags.known("FEN").map_or(Ok(State::INITIAL), |fen| State::from_fen(fen).map_err(Defect::Fen))
}

/// `played` is the result that closes the movetext.
pub fn header(tags: &Tags, played: Option<Outcome>, warnings: &mut Vec<String>) -> Header {
    let (time_control, speed) = time_control(tags, warnings);
    Header {
        outcome: outcome(tags, played, warnings),
        termination: tags.known("Termination").map(termination),
        eco: tags.get("ECO").and_then(Eco::from_prefix),
        ratings: ByColor::new_with(|color| rating(tags, color.fold_wb("WhiteElo", "BlackElo"), warnings)),
        date: game_date(tags, warnings),
        time_control,
        speed,
    }
}

fn outcome(tags: &Tags, played: Option<Outcome>, warnings: &mut Vec<String>) -> Outcome {
    let Some(text) = tags.known("Result") else {
        return played.unwrap_or_default();
    };
    let ascii = asciify(text.as_bytes());
    let tagged = spelling::outcome(&ascii).map(|(outcome, _)| outcome).or_else(|| {
        match &ascii.to_ascii_lowercase()[..] {
            b"+/-" | b"+:-" | b"+-" | b"+--" | b"+ -" => Some(Outcome::WhiteWins),
            b"-/+" | b"-:+" | b"-+" | b"--+" | b"- +" => Some(Outcome::BlackWins),
            b"=" | b"=-=" | b"=:=" | b"draw" | b"drawn" | b"remis" | b"0.5" => Some(Outcome::Draw),
            b"0-0" | b"0:0" | b"-:-" | b"-/-" => Some(Outcome::Unknown),
            _ => None,
        }
    });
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

fn termination(text: &str) -> Termination {
    use Termination::{Abandoned, Adjudication, Normal, Other, Rules, Time, Unterminated};
    const CLUES: [(&str, Termination); 10] = [
        ("abandon", Abandoned),
        ("time", Time),
        ("rules", Rules),
        ("adjudicat", Adjudication),
        ("unterminated", Unterminated),
        ("normal", Normal),
        ("mate", Normal),
        ("resign", Normal),
        ("draw", Normal),
        ("by ", Normal),
    ];
    let text = text.to_ascii_lowercase();
    // The winner's name may hold any of the clues.
    let manner = text.rsplit(" won ").next().unwrap_or(&text);
    CLUES.iter().find(|(clue, _)| manner.contains(clue)).map_or(Other, |&(_, kind)| kind)
}

/// `2100`, also as `2,100`, `2100.0`, `(2100)`, or provisional: `1500?`, `1500P12`.
fn rating(tags: &Tags, name: &str, warnings: &mut Vec<String>) -> Option<i32> {
    let text = tags.known(name)?;
    let number = text.parse().ok().or_else(|| {
        let mut groups =
            text.trim_start_matches(['(', '~', '+']).split(|letter: char| !letter.is_ascii_digit());
        let first = groups.next()?;
        let thousands = groups.next().filter(|group| first.len() == 1 && group.len() == 3);
        format!("{first}{}", thousands.unwrap_or("")).parse().ok()
    });
    if number.is_none() && text.contains(|letter: char| letter.is_ascii_digit()) {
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

fn time_control(tags: &Tags, warnings: &mut Vec<String>) -> (Option<TimeControl>, Option<Speed>) {
    const DAY: f64 = 86_400.0;
    let Some(text) = tags.known("TimeControl") else {
        return (None, None);
    };
    if text == "-" {
        let on_lichess = tags.get("Site").is_some_and(|site| site.to_ascii_lowercase().contains("lichess"));
        return (None, on_lichess.then_some(Speed::Correspondence));
    }
    let Some((moves, base, increment)) = first_period(&text.to_ascii_lowercase()) else {
        warnings.push(format!("TimeControl {text:?} is not understood, and is left unknown"));
        return (None, None);
    };
    let daily = moves == Some(1) && base >= DAY;
    let speed = if daily { Speed::Correspondence } else { Speed::of(base, increment) };
    let fits = base.max(increment) <= f64::from(i32::MAX);
    (fits.then_some(TimeControl { base: base as i32, increment: increment as i32 }), Some(speed))
}

/// Moves, seconds and increment of `40/5400+30:1800`, `*180`, `G/90+30`, `90min + 30sec`, `3 days`.
fn first_period(text: &str) -> Option<(Option<u32>, f64, f64)> {
    let period = text.split([':', ';']).next()?.trim_start_matches('*');
    let (period, daily) = period.split_once("day").map_or((period, false), |(days, _)| (days, true));
    let (base, increment) = period.split_once(['+', '|']).unwrap_or((period, "0"));
    let (moves, base, unit) = match base.split_once('/') {
        _ if daily => (Some(1), base, 86_400.0),
        Some((moves, base)) if moves.trim() == "g" => (None, base, 60.0),
        Some((moves, base)) => (Some(moves.trim().parse().ok()?), base, 1.0),
        None => (None, base, 1.0),
    };
    Some((moves, seconds(base, unit)?, seconds(increment, 1.0)?))
}

fn seconds(text: &str, default_unit: f64) -> Option<f64> {
    let text = text.trim();
    let digits = text.find(|letter: char| !letter.is_ascii_digit() && letter != '.').unwrap_or(text.len());
    let unit = match text[digits..].trim().trim_end_matches("/move") {
        "" => default_unit,
        "s" | "sec" | "secs" | "second" | "seconds" | "\"" | "''" => 1.0,
        "m" | "min" | "mins" | "minute" | "minutes" | "'" => 60.0,
        "h" | "hour" | "hours" => 3600.0,
        _ => return None,
    };
    Some(text[..digits].parse::<f64>().ok()? * unit)
}
