//! This module classifies the Termination tag, as the PGN standard, Lichess, Chess.com and engine tools write it.
//!
//! The tag is free text, often a sentence in the user's language, so it is searched for keywords.

use crate::chess::Termination::{Abandoned, Adjudication, Normal, Other, Rules, Time, Unterminated};
use crate::chess::{Tags, Termination};

/// The keywords of each kind of termination. The first row with a keyword in the text decides. A keyword matches the
/// start of a word, or a whole word if it ends in a space. Chess.com writes in its user's language.
#[rustfmt::skip]
const KEYWORDS: [(Termination, &[&str]); 8] = [
    (Unterminated, &["unterminated"]),
    (Adjudication, &["adjudicat", "tcec", "syzygy", "tablebase", "tb "]),
    // In these languages, to resign is "to abandon". An abandoned game is described with the participle.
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
            // These words mean mate.
            "mate", "checkmate", "mat ", "matt", "schachmatt", "scaccomatto", "schaakmat", "мат",
            // These words mean resignation.
            "resign", "aufgabe", "aufgegeben", "desist", "rendici", "opgave", "rezygnac", "podda", "сда",
            // These words mean a draw.
            "draw", "stalemate", "nul", "tablas", "empat", "remis", "patta", "ничья",
        ],
    ),
];

/// Returns `None` if the tag is missing or unknown, and `Other` if it has no keyword.
pub fn read(tags: &Tags) -> Option<Termination> {
    let text = tags.known("Termination")?;
    // Most games come from Lichess, so its two common values skip the search.
    match text {
        "Normal" => return Some(Normal),
        "Time forfeit" => return Some(Time),
        _ => {}
    }
    // The winner's name comes first. It is removed, as it may contain any of the keywords.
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
    let has = |keyword: &&str| spaced.match_indices(keyword).any(|(at, _)| spaced[..at].ends_with(' '));
    Some(KEYWORDS.iter().find(|(_, keywords)| keywords.iter().any(has)).map_or(Other, |&(kind, _)| kind))
}
