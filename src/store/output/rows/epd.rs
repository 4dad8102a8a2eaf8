//! This module writes a position of a game as a line of EPD.
//!
//! The reader of EPD keeps each operation as a tag of a game without moves. They are written back here, so that
//! positions chosen from a test suite keep their best moves and their names.

use std::fmt::Write;

use plyscan_engine::chess::{Game, GameId, State};

/// These tags are written as the position and its counters.
const POSITION_TAGS: [&str; 4] = ["FEN", "SetUp", "hmvc", "fmvn"];
/// The operands of these opcodes are moves or numbers, which take no quotes.
const UNQUOTED_OPCODES: [&str; 14] =
    ["acd", "acn", "acs", "am", "bm", "ce", "dm", "pm", "pv", "rc", "sm", "sv", "tcgs", "ts"];

/// Formats the position at `ply` as a line of EPD. The line has the move that was played next as `sm`, the game's id as
/// `id`, and its players as `c0`, unless the position came with operations of those names.
pub fn line(id: GameId, game: &Game, ply: usize) -> String {
    let Some(state) = game.moves().state_at(ply) else { return String::new() };
    let own = if ply == 0 { own_operations(game) } else { Vec::new() };
    let added = [
        ("sm", game.words.get(ply).map(|&word| state.san(word))),
        ("id", Some(id.to_string())),
        ("c0", Some(caption(game))),
    ];
    let added = added.iter().filter_map(|(opcode, value)| Some((*opcode, value.as_deref()?)));
    let added = added.filter(|(opcode, _)| own.iter().all(|(known, _)| known != opcode));
    position_line(&state, own.iter().copied().chain(added))
}

/// Returns the players and the result of a game, without the signs that would end an operation.
pub fn caption(game: &Game) -> String {
    game.caption().replace([';', '\\'], " ").replace('"', "'")
}

/// Formats a position as a line of EPD, with its counters and these pairs of opcode and value.
pub fn position_line<'a>(state: &State, operations: impl Iterator<Item = (&'a str, &'a str)>) -> String {
    let mut line = format!("{} hmvc {}; fmvn {};", state.epd(), state.halfmove_clock, state.move_number);
    for (opcode, value) in operations {
        let _ = write!(line, " {opcode}{};", operands(opcode, value));
    }
    line + "\n"
}

/// Gives the tags that are about a set-up position. If the game has moves, those are the tags in lower case, as the
/// standard's opcodes are; the others are about the game.
fn own_operations(game: &Game) -> Vec<(&str, &str)> {
    if game.tags.get("FEN").is_none() {
        return Vec::new();
    }
    let is_operation = |&(name, value): &(&str, &str)| {
        let is_opcode = name.starts_with(|first: char| first.is_ascii_alphabetic())
            && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
        let is_standard = name.starts_with(|first: char| first.is_ascii_lowercase());
        let is_unknown = matches!(value, "" | "?" | "*" | "????.??.??");
        is_opcode && !POSITION_TAGS.contains(&name) && (is_standard || (game.words.is_empty() && !is_unknown))
    };
    game.tags.iter().filter(is_operation).collect()
}

/// Gives the text that follows an opcode. EPD has no escapes, so what would end the operation early is replaced.
fn operands(opcode: &str, value: &str) -> String {
    let value = value.replace(char::is_control, " ").replace('\\', " ");
    let has_whole_strings = value.matches('"').count().is_multiple_of(2);
    let has_bare_semicolon = value.split('"').step_by(2).any(|outside| outside.contains(';'));
    let is_operand_list = UNQUOTED_OPCODES.contains(&opcode) || value.starts_with('"');
    if value.is_empty() {
        value
    } else if is_operand_list && has_whole_strings && !has_bare_semicolon {
        format!(" {value}")
    } else {
        format!(" \"{}\"", value.replace('"', "'"))
    }
}
