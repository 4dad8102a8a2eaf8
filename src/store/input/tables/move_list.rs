//! This module converts moves that a program wrote into a cell as a list to PGN movetext.
//!
//! PGN would take `['e4', 'e5']` for a tag, `{e4,e5}` for a comment, and all after the first move of
//! `e4;e5` for a comment too. Each would then be read as a game that has lost its moves.

use std::borrow::Cow;

use plyscan_engine::pgn;
use plyscan_engine::pgn::{Defect, TagLine};

/// Gives the items of a list with spaces between them, if all are moves. Other text stays as it is.
pub fn as_movetext(cell: Cow<'_, str>) -> Cow<'_, str> {
    // Data for language models begins each game with a semicolon.
    if let Some(moves) = cell.strip_prefix(';').filter(|rest| rest.starts_with("1.")) {
        return Cow::Owned(moves.to_owned());
    }
    let is_wrapped = cell.starts_with('[')
        || cell.starts_with("c(")
        || (cell.starts_with(['(', '{']) && cell.ends_with([')', '}']));
    if !is_wrapped && !cell.starts_with("W1.") && memchr::memchr(b';', cell.as_bytes()).is_none() {
        return cell;
    }
    let is_gap = |sign: char| {
        sign.is_whitespace() || ",;'\"".contains(sign) || (is_wrapped && "[](){}".contains(sign))
    };
    let mut movetext = String::new();
    for item in cell.strip_prefix("c(").unwrap_or(&cell).split(is_gap) {
        // python-chess prints a move as `Move.from_uci('e2e4')`.
        if item.is_empty() || item == "Move.from_uci" {
            continue;
        }
        let item = without_side(item);
        if !pgn::is_movetext_word(item) {
            return cell;
        }
        movetext.extend([item, " "]);
    }
    Cow::Owned(movetext)
}

/// Strips the letter of the side from `W1.e4` and `B1.e5`.
fn without_side(item: &str) -> &str {
    let is_numbered = |rest: &&str| pgn::numbered_move(rest.as_bytes()).is_some();
    item.strip_prefix(['W', 'B']).filter(is_numbered).unwrap_or(item)
}

/// Estimates the number of half-moves in the main line from the look of its words. The moves are not played.
pub fn count_plies(text: &str) -> usize {
    let mut main_line = String::new();
    let (mut depth, mut comment_end) = (0usize, None);
    for sign in text[pgn::tag_text(text).len()..].chars() {
        match (comment_end, sign) {
            (Some(end), _) if sign == end => comment_end = None,
            (Some(_), _) => {}
            (None, '{') => comment_end = Some('}'),
            (None, ';') => comment_end = Some('\n'),
            (None, '(') => depth += 1,
            (None, ')') => depth = depth.saturating_sub(1),
            (None, _) if depth == 0 => {
                main_line.push(sign);
                continue;
            }
            (None, _) => {}
        }
        main_line.push(' ');
    }
    let is_move = |word: &&str| {
        let has_square = word.as_bytes().windows(2).any(|pair| matches!(pair, [b'a'..=b'h', b'1'..=b'8']));
        has_square || ["O-O", "o-o", "0-0"].iter().any(|castling| word.starts_with(castling))
    };
    main_line.split(|sign: char| sign.is_whitespace() || ".,".contains(sign)).filter(is_move).count()
}

/// Refuses a list that [`as_movetext`] could not read.
pub fn check(text: &str) -> Result<(), Defect> {
    let is_list = match text.as_bytes() {
        [b'[', b'%', ..] => false,
        [b'[', ..] => TagLine::from_line(text.as_bytes()).is_none(),
        [b'(', b'\'' | b'"', ..] => true,
        _ => false,
    };
    if is_list {
        Err(Defect::BadRecord("the list of moves has an item that is no move".to_owned()))
    } else {
        Ok(())
    }
}
