//! The Termination tag, as the standard, Lichess, Chess.com and engine tools write it.

use crate::chess::Tags;
use crate::chess::Termination::{self, Abandoned, Adjudication, Normal, Other, Rules, Time, Unterminated};

/// The first row with a clue in the text decides. A clue is the start of a word, or a whole word if a
/// space follows it; a space before it is implied. Chess.com writes in its user's language.
#[rustfmt::skip]
const CLUES: [(Termination, &[&str]); 8] = [
    (Unterminated, &["unterminated"]),
    (Adjudication, &["adjudicat", "tcec", "syzygy", "tablebase", "tb "]),
    // In these languages, to give up is "to abandon". An abandoned game has the participle.
    (Normal, &["par abandon ", "por abandono ", "per abbandono "]),
    (
        Abandoned,
        &["abandon", "abbandon", "verlassen", "abgebrochen", "verlaten", "porzuc", "покину", "disconnect", "stalled"],
    ),
    (
        Time,
        &[
            "time ", "timeout", "timed ", "timeforfeit", "outoftime", "flag", "temps ", "tiempo ", "tempo ", "zeit",
            "tijd", "czas", "времени", "время", "süre", "zaman",
        ],
    ),
    (Normal, &["50", "75", "fifty", "3 fold", "threefold", "repetition", "insufficient"]),
    (Rules, &["rules", "illegal", "infraction", "cheat", "fair play"]),
    (
        Normal,
        &[
            "normal", "by ", "agree",
            // Mate.
            "mate", "checkmate", "mat ", "matt", "schachmatt", "scaccomatto", "schaakmat", "мат",
            // Resignation.
            "resign", "aufgabe", "aufgegeben", "desist", "rendici", "opgave", "rezygnac", "podda", "сда",
            // A draw.
            "draw", "stalemate", "nul", "tablas", "empat", "remis", "patta", "ничья",
        ],
    ),
];

pub fn read(tags: &Tags) -> Option<Termination> {
    let text = tags.known("Termination")?;
    // Most games are Lichess's.
    match text {
        "Normal" => return Some(Normal),
        "Time forfeit" => return Some(Time),
        _ => {}
    }
    // The winner's name comes first, and may hold any of the clues.
    let text = text.to_lowercase();
    let after_name = ["White", "Black"].into_iter().find_map(|side| {
        text.strip_prefix(&tags.known(side)?.to_lowercase())?
            .strip_prefix(' ')
            .filter(|rest| rest.contains(' '))
    });
    let manner = after_name.unwrap_or(&text);
    let manner = manner.rsplit(" won ").next().unwrap_or(manner);

    let words: Vec<&str> = manner.split(|letter: char| !letter.is_alphanumeric()).collect();
    let spaced = format!(" {} ", words.join(" "));
    let has = |clue: &&str| spaced.match_indices(clue).any(|(at, _)| spaced[..at].ends_with(' '));
    Some(CLUES.iter().find(|(_, clues)| clues.iter().any(has)).map_or(Other, |&(kind, _)| kind))
}
