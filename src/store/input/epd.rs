//! This module converts a line of FEN or EPD to a game that has a start position and no moves.
//!
//! Each EPD operation becomes a tag that is named after its opcode. The position itself is validated later, by the PGN
//! reader.

use std::borrow::Cow;

use plyscan_engine::chess::Tags;
use plyscan_engine::pgn::{Defect, limits};

use super::game_record::GameRecord;

/// The tag that keeps any text after a position that is not an operation.
const COMMENT_TAG: &str = "Comment";

/// Returns whether the first word of `text` has the form of a FEN's eight ranks.
pub fn begins_with_board(text: &str) -> bool {
    let board = text.trim_start_matches('"').split_whitespace().next().unwrap_or("");
    board.split('/').count() == 8 && board.chars().all(|letter| "/12345678pnbrqkPNBRQK".contains(letter))
}

pub fn is_comment(line: &str) -> bool {
    line.starts_with(['#', '%', ';']) || line.starts_with("//")
}

pub fn read(line: &str) -> Result<GameRecord, Defect> {
    let line = as_typed(line);
    let (mut fields, rest) = position(line.trim());
    let mut tags = Tags::default();
    for operation in operations(rest)? {
        let (opcode, operands) = operation.split_once(char::is_whitespace).unwrap_or((operation, ""));
        let is_opcode = opcode.starts_with(|first: char| first.is_ascii_alphabetic())
            && opcode.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
            && opcode.len() < 256
            && !["FEN", "SetUp"].iter().any(|own| own.eq_ignore_ascii_case(opcode));
        let (name, value) =
            if is_opcode { (opcode, unquoted(operands.trim())) } else { (COMMENT_TAG, operation) };
        let value = tags.get(name).map_or_else(|| value.to_owned(), |earlier| format!("{earlier}; {value}"));
        tags.set(name, &value);
    }
    if fields.len() == 4 {
        let counter = |opcode, usual| tags.get(opcode).filter(|value| is_number(value)).unwrap_or(usual);
        fields.extend([counter("hmvc", "0"), counter("fmvn", "1")]);
    }
    let fen = fields.join(" ");
    let tags = [("SetUp", "1"), ("FEN", &fen)].into_iter().chain(tags.iter()).collect();
    GameRecord::new(tags, String::new())
}

/// Restores the ASCII hyphens and quotes that a word processor has replaced.
fn as_typed(line: &str) -> Cow<'_, str> {
    if line.is_ascii() {
        return Cow::Borrowed(line);
    }
    let line = if line.contains('"') { line.to_owned() } else { line.replace(['“', '”', '„'], "\"") };
    let (position, quoted) = line.split_at(line.find('"').unwrap_or(line.len()));
    Cow::Owned(position.replace(['–', '—'], "-") + quoted)
}

/// Splits a line into the fields of its FEN, of which the later ones may be missing, and the text after them.
fn position(line: &str) -> (Vec<&str>, &str) {
    let is_gap = |letter: char| letter.is_whitespace() || matches!(letter, ';' | ',' | '"' | '|');
    let (mut fields, mut rest) = (Vec::new(), line.strip_prefix('"').unwrap_or(line));
    loop {
        let text = rest.trim_start();
        let (field, after) = text.split_at(text.find(is_gap).unwrap_or(text.len()));
        let fits = match fields.len() {
            _ if field.is_empty() => false,
            // A wrong board or side to move is accepted here, so that the FEN parser can report it.
            0 | 1 => true,
            2 => field == "-" || field.len() <= 4 && !is_usual_opcode(field),
            3 => {
                field == "-" || field.ends_with(|last: char| last.is_ascii_digit()) && !is_usual_opcode(field)
            }
            4 | 5 => is_number(field),
            _ => false,
        };
        if !fits {
            let rest = if line.starts_with('"') { text.strip_prefix('"').unwrap_or(text) } else { text };
            return (fields, rest.trim_start_matches([',', '|']));
        }
        fields.push(field);
        rest = after;
    }
}

fn is_usual_opcode(word: &str) -> bool {
    matches!(word, "bm" | "am" | "id" | "pv" | "dm" | "c0")
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Splits the text into operations at the semicolons outside quotes. A quotation mark opens a quote only at the start
/// of a word or straight after the opcode, so that the one in a time such as `0'40"` does not.
fn operations(text: &str) -> Result<Vec<&str>, Defect> {
    let (mut is_quoted, mut previous) = (false, ';');
    // This is true while the operation so far is one word that begins with a letter.
    let mut is_in_opcode = false;
    let mut is_at_start = true;
    let ends_operation = |letter: char| {
        if letter == '"' {
            is_quoted = !is_quoted && (is_at_start || is_in_opcode || previous.is_whitespace());
        }
        let is_end = letter == ';' && !is_quoted;
        is_in_opcode =
            if is_at_start { letter.is_alphabetic() } else { is_in_opcode && letter.is_alphanumeric() };
        is_at_start = is_end || (is_at_start && letter.is_whitespace());
        previous = letter;
        is_end
    };
    let operations: Vec<&str> = text
        .split(ends_operation)
        .map(str::trim)
        .filter(|text| !text.is_empty())
        .take(limits::TAGS + 1)
        .collect();
    if is_quoted {
        Err(Defect::BadRecord("a quote is not closed".to_owned()))
    } else if operations.len() > limits::TAGS {
        Err(Defect::TooManyTags)
    } else if text.len() > limits::TAG_BYTES {
        Err(Defect::BadRecord(format!(
            "the operations are longer than the limit of {} KiB",
            limits::TAG_BYTES >> 10
        )))
    } else {
        Ok(operations)
    }
}

fn unquoted(text: &str) -> &str {
    let inside = text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    inside.filter(|inside| !inside.contains('"')).unwrap_or(text)
}
