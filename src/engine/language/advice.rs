//! This module adds advice to the errors of people who type what they want in their own words, such as a player's name,
//! moves, or `back rank mate`.
//!
//! Advice is worked out only after a query has been refused, so it cannot change what a query means.

use super::diagnostic::{Diagnostic, TextSpan};
use super::expr::quoted;
use super::names::{misspelt, same_name};
use super::syntax::Signatures;
use crate::chess::{Eco, State};
use crate::error::QueryErrorKind;
use crate::pgn;

/// The length in bytes above which a phrase is too long to be a name or an opening.
const LONGEST_PHRASE: usize = 200;

/// Words that people expect to be names in the language, each with advice on what to write instead.
const EXPECTED_WORDS: [(&[&str], &str); 9] = [
    (&["rating", "elo", "rated"], "write white_elo > 2600, black_elo > 2600, or both_elo_ge(2600) for both"),
    (&["white_rating"], "did you mean white_elo?"),
    (&["black_rating"], "did you mean black_elo?"),
    (&["date", "since", "until"], "write year >= 2020, or date_in(\"2020-03-01\", \"2020-08-31\")"),
    (&["moves", "length", "plies"], "ply_count is the number of half-moves"),
    (&["mate"], "did you mean checkmate?"),
    (&["win", "wins", "won", "winner", "draw", "drawn"], "write result(W), result(B) or result(D)"),
    (&["white", "black", "name"], "for a player, write player(\"Carlsen\") or player(\"Carlsen\", white)"),
    (&["event", "site", "round", "tournament"], "ask for a tag as in tag(Event, \"*Olympiad*\")"),
];

/// Adds advice to the error of a query, if the words at the error's span are recognised.
pub fn with_advice(error: Diagnostic, text: &str, library: &dyn Signatures) -> Diagnostic {
    if !matches!(error.kind, QueryErrorKind::Name | QueryErrorKind::Syntax | QueryErrorKind::Type) {
        return error;
    }
    let Some(span) = phrase_around(text, error.span.start) else { return error };
    let is_called = text[span.end..].trim_start().starts_with('(');
    let phrase = &text[span.clone()];
    let names = library.names();
    let advice = match advise_on_spaced_name(phrase, &names) {
        Some(advice) => advice,
        None if error.kind == QueryErrorKind::Name
            && let Some(advice) = advise_on_expected_word(phrase) =>
        {
            advice
        }
        None if is_called || is_argument(text, span.start, library) => return error,
        None => match advise_on_chess_text(phrase, &names) {
            Some(advice) => advice,
            None => return error,
        },
    };
    let what = if error.kind == QueryErrorKind::Name { "unknown name" } else { "this is no condition:" };
    Diagnostic::new(error.kind, &span, format!("{what} {phrase:?}; {advice}"))
}

/// Finds the words around a byte, up to the nearest bracket, operator or connective.
fn phrase_around(text: &str, at: usize) -> Option<TextSpan> {
    let has_calls = text.contains('(');
    let ends_phrase = |letter: char| "()\"&|<>=!#\n".contains(letter) || (letter == ',' && has_calls);
    let before = text.get(..at)?;
    let mut start = before.rfind(ends_phrase).map_or(0, |delimiter| delimiter + 1);
    let mut end = text[at..].find(ends_phrase).map_or(text.len(), |delimiter| at + delimiter);
    let mut word_start = start;
    for word in text[start..end].split(' ') {
        if ["and", "or", "not"].iter().any(|connective| word.eq_ignore_ascii_case(connective)) {
            if word_start >= at {
                end = word_start;
                break;
            }
            start = word_start + word.len();
        }
        word_start += word.len() + 1;
    }
    let words = text.get(start..end)?;
    let start = start + words.len() - words.trim_start().len();
    Some(start..start + words.trim().len()).filter(|span| (1..=LONGEST_PHRASE).contains(&span.len()))
}

/// Tells whether the text at this byte is an argument of a call that takes words, and not conditions.
fn is_argument(text: &str, at: usize, library: &dyn Signatures) -> bool {
    let mut depth = 0;
    let is_unclosed = |letter: char| {
        depth += i32::from(letter == ')') - i32::from(letter == '(');
        depth < 0
    };
    let Some(bracket) = text[..at].rfind(is_unclosed) else { return false };
    let called =
        text[..bracket].trim_end().rsplit(|letter: char| !letter.is_alphanumeric() && letter != '_').next();
    let signature = called.and_then(|name| library.signature(name));
    signature
        .is_some_and(|signature| !signature.parameters.iter().any(|parameter| parameter.kind.is_expression()))
}

/// Suggests the name that `phrase` spells with spaces, hyphens or apostrophes instead of underscores.
fn advise_on_spaced_name(phrase: &str, names: &[&str]) -> Option<String> {
    if !phrase.contains([' ', '-', '\'']) {
        return None;
    }
    let joined = phrase.replace([' ', '-', '\''], "");
    let words = phrase.split_whitespace().count();
    let long_enough = names.iter().copied().filter(|name| name.split('_').count() >= words);
    misspelt(&joined, long_enough).map(|name| format!("did you mean {name}?"))
}

fn advise_on_expected_word(word: &str) -> Option<String> {
    let known =
        EXPECTED_WORDS.iter().find(|(words, _)| words.iter().any(|expected| same_name(expected, word)));
    known.map(|(_, advice)| (*advice).to_owned())
}

/// Suggests a call if `phrase` is a result, an ECO code, moves, or a name with a capital letter.
fn advise_on_chess_text(phrase: &str, names: &[&str]) -> Option<String> {
    let text = quoted(phrase);
    if matches!(phrase, "1-0" | "0-1" | "1/2-1/2") {
        return Some(format!("for a result, write result({text})"));
    }
    if phrase.split('-').all(|code| code.len() == 3 && Eco::from_prefix(code).is_some()) {
        return Some(format!("for an ECO code, write eco({phrase})"));
    }
    if phrase.contains([' ', '.'])
        && pgn::read_line(phrase, &State::INITIAL).is_ok_and(|moves| !moves.is_empty())
    {
        return Some(format!("for an opening, write position({text})"));
    }
    if !phrase.starts_with(char::is_uppercase) {
        return None;
    }
    if phrase.contains(|letter: char| letter.is_ascii_digit()) || phrase.starts_with("O-O") {
        let is_move = phrase.starts_with(['K', 'Q', 'R', 'B', 'N', 'O']) && phrase.len() <= "Qa1xb2+".len();
        return is_move.then(|| format!("for a move, write played({text})"));
    }
    let first_word = phrase.split(' ').next()?;
    if misspelt(first_word, names.iter().copied()).is_some() {
        return None;
    }
    Some(format!("for a player, write player({text}), and for an opening, opening_name({text})"))
}
