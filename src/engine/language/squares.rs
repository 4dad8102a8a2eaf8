//! This module parses and prints the lists of squares that queries contain, such as `d4 e 7 c3-f6`.
//!
//! For any bitboard that is not empty, [`parse`] reads back what [`text`] writes.

use shakmaty::{Bitboard, File, Rank, Square};

#[derive(Debug, thiserror::Error)]
pub enum NotSquares {
    #[error("{0:?} is not a square (d4), a file (d), a rank (7) or a box (c3-f6)")]
    Item(String),
    #[error("the list of squares is empty")]
    Empty,
}

/// Parses a list of squares, files, ranks and boxes, such as `d4 e 7 c3-f6`.
pub fn parse(text: &str) -> Result<Bitboard, NotSquares> {
    let end = |end: &str| match end.to_ascii_lowercase().as_bytes() {
        &[file @ b'a'..=b'h'] => File::from_char(file.into()).map(Bitboard::from),
        &[rank @ b'1'..=b'8'] => Rank::from_char(rank.into()).map(Bitboard::from),
        square => Square::from_ascii(square).ok().map(Bitboard::from),
    };
    let item = |item: &str| match item.split_once('-') {
        Some((first, last)) if first.len() == last.len() => Some(bounding_box(end(first)? | end(last)?)),
        Some(_) => None,
        None if item.eq_ignore_ascii_case("any") => Some(Bitboard::FULL),
        None => end(item),
    };
    let mut found = Bitboard::EMPTY;
    for word in
        text.split(|letter: char| letter.is_whitespace() || letter == ',').filter(|word| !word.is_empty())
    {
        found |= item(word).ok_or_else(|| NotSquares::Item(word.to_owned()))?;
    }
    if found.any() { Ok(found) } else { Err(NotSquares::Empty) }
}

fn bounding_box(corners: Bitboard) -> Bitboard {
    let spanned = |square: Square, coordinate: fn(Square) -> u32| {
        let corners = || corners.into_iter().map(coordinate);
        corners().any(|low| low <= coordinate(square)) && corners().any(|high| high >= coordinate(square))
    };
    let inside =
        |&square: &Square| spanned(square, |s| s.file() as u32) && spanned(square, |s| s.rank() as u32);
    Square::ALL.into_iter().filter(inside).collect()
}

/// Writes a bitboard that is not empty as [`parse`] reads it: whole files, whole ranks, and then the other squares.
pub fn text(squares: Bitboard) -> String {
    if squares == Bitboard::FULL {
        return "any".to_owned();
    }
    let files = File::ALL.map(|file| (Bitboard::from(file), file.char()));
    let ranks = Rank::ALL.map(|rank| (Bitboard::from(rank), rank.char()));
    let (mut items, mut rest) = (Vec::new(), squares);
    for (line, name) in files.into_iter().chain(ranks) {
        if line.is_subset(squares) {
            items.push(name.to_string());
            rest &= !line;
        }
    }
    items.extend(rest.into_iter().map(|square| square.to_string()));
    items.join(" ")
}
