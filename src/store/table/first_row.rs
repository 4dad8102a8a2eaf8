//! This module tells whether the row that was taken for the heading of a user's table is data.
//!
//! A table without a heading would otherwise lose its first row. The row is data if it has a number, or if one of its
//! cells is like those below it. Plain words above other words show nothing, so they are a heading only if they are
//! usual names of columns, or if the user refers to a column by one of them.

use super::layout::{heads_numbers, is_usual_column};
use super::row::TableRow;
use super::totals::words;
use super::values::{is_code, is_missing_number, is_number_or_date};

/// Words of which the names of columns are often made.
const HEADING_WORDS: &str = "\
    name names surname first last full given family old new alias player opponent user username account id white \
    black team club school group section class country federation fed city town region title rating elo event \
    tournament site opening variation result type category status note notes comment who spieler verein fen eco \
    moves line theme game date url link label key value text tag code";

/// A form that values have, and the names of columns seldom do.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Shape {
    /// A name such as `Carlsen, Magnus`.
    SurnameFirst,
    Fen,
    Moves,
    Eco,
    /// A result, a time control or a time of day.
    Code,
    /// A web address or an email address.
    Address,
}

/// Returns a cell that shows the row of `names` to be data. `below` has the next rows.
pub(super) fn value_among(names: &[String], below: &[TableRow]) -> Option<String> {
    // No column is named as a missing value is.
    let missing = || names.iter().find(|name| matches!(name.as_str(), "NA" | "#N/A" | "NaN" | "NULL"));
    if let Some(value) = number_among(names).or_else(missing) {
        return Some(value.clone());
    }
    let is_value = |&column: &usize| {
        let values = below.iter().map(|row| row.cells.text(column)).filter(|cell| !is_missing_number(cell));
        shared_shape(&names[column], values).is_some()
    };
    if let Some(column) = (0..names.len()).find(is_value) {
        return Some(names[column].clone());
    }
    // A list of names without quotes is cut into two columns at their commas. Only a space after the comma shows that.
    let whole_row = names.join(", ");
    let lines = below.iter().map(|row| String::from_utf8_lossy(row.text.trim_ascii()));
    let is_name = lines.clone().all(|line| line.contains(", ") || !line.contains(','))
        && shared_shape(&whole_row, lines) == Some(Shape::SurnameFirst);
    is_name.then_some(whole_row)
}

/// Returns whether the row of `names` is surely a heading. `below` has the next rows.
pub(super) fn is_evident_heading(names: &[String], below: &[TableRow]) -> bool {
    // A word such as `White` or `Player` may well be a value beside a name, so one such cell is not enough.
    let is_column_name = |name: &String| name.len() <= 1 || is_made_of_heading_words(name);
    names.first().is_some_and(|first| first.is_empty() || is_usual_column(first))
        || names.iter().all(is_column_name)
        || (0..names.len()).any(|column| heads_numbers(&names[column], below, column))
}

/// Returns a number or a date that cannot name a column. The rounds of a crosstable can, and so can a year beside `name`.
fn number_among(names: &[String]) -> Option<&String> {
    let numbers: Vec<&String> = names.iter().filter(|name| is_number_or_date(name)).collect();
    let integers: Vec<i64> = numbers.iter().filter_map(|name| name.parse().ok()).collect();
    let counts_up =
        integers.len() > 1 && integers.windows(2).all(|pair| pair[0].checked_add(1) == Some(pair[1]));
    // pandas and R give no name to the column of the rows' labels.
    let has_names =
        names.first().is_some_and(String::is_empty) || names.iter().any(|name| is_usual_column(name));
    numbers.first().copied().filter(|_| !counts_up && !has_names)
}

fn is_heading_word(word: &str) -> bool {
    let word = word.trim_end_matches(|letter: char| letter.is_ascii_digit());
    HEADING_WORDS.split(' ').any(|usual| usual == word)
}

pub(super) fn is_made_of_heading_words(cell: &str) -> bool {
    let words = words(cell);
    !words.is_empty() && words.iter().all(|word| is_heading_word(word))
}

/// Returns the shape of `cell`, if at least half of the values below it have that shape too.
fn shared_shape(cell: &str, below: impl Iterator<Item = impl AsRef<str>>) -> Option<Shape> {
    let shape = Shape::from_cell(cell)?;
    if shape == Shape::SurnameFirst && words(cell).iter().any(|word| is_heading_word(word)) {
        return None;
    }
    let shapes: Vec<Option<Shape>> = below.map(|value| Shape::from_cell(value.as_ref())).collect();
    let alike = shapes.iter().filter(|other| **other == Some(shape)).count();
    (alike > 0 && 2 * alike >= shapes.len()).then_some(shape)
}

impl Shape {
    fn from_cell(cell: &str) -> Option<Shape> {
        let is_capitalised = |word: &str| word.trim_start().starts_with(char::is_uppercase);
        let first_word = cell.split(' ').next().unwrap_or(cell);
        let is_email = cell.split_once('@').is_some_and(|(_, host)| host.contains('.'));
        if first_word.matches('/').count() == 7 {
            Some(Shape::Fen)
        } else if cell.contains("://") || is_email {
            Some(Shape::Address)
        } else if matches!(cell.as_bytes(), [b'A'..=b'E', b'0'..=b'9', b'0'..=b'9']) {
            Some(Shape::Eco)
        } else if is_code(cell) {
            Some(Shape::Code)
        } else if cell.contains(' ') && cell.split_whitespace().all(plyscan_engine::pgn::is_movetext_word) {
            Some(Shape::Moves)
        } else if let [surname, given] = cell.split(',').collect::<Vec<_>>()[..] {
            (surname.split(' ').any(is_capitalised) && is_capitalised(given)).then_some(Shape::SurnameFirst)
        } else {
            None
        }
    }
}
