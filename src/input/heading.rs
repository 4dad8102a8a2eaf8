//! The names of a table's columns: which holds the games, and which tags the others give.

use std::borrow::Cow;

use super::game_record::GameRecord;
use crate::chess::Tags;
use crate::pgn::{self, Defect, limits};

/// The first of these that a table has holds its games.
const GAME_COLUMNS: [&str; 3] = ["pgn", "movetext", "moves"];

/// Other names for usual tags, in small letters and without signs.
const ALIASES: [(&str, &str); 11] = [
    ("whiteusername", "White"),
    ("blackusername", "Black"),
    ("whiteplayer", "White"),
    ("blackplayer", "Black"),
    ("whitename", "White"),
    ("blackname", "Black"),
    ("whiterating", "WhiteElo"),
    ("blackrating", "BlackElo"),
    ("openingeco", "ECO"),
    ("openingname", "Opening"),
    ("initialfen", "FEN"),
];

/// Of Lichess's puzzles. Older files, and parts of a file, come without them.
pub const PUZZLE_COLUMNS: [&str; 10] = [
    "PuzzleId",
    "FEN",
    "Moves",
    "Rating",
    "RatingDeviation",
    "Popularity",
    "NbPlays",
    "Themes",
    "GameUrl",
    "OpeningTags",
];

#[derive(Debug)]
pub struct Heading {
    /// For each column.
    tags: Vec<Option<String>>,
    /// `None` in a table of positions.
    games: Option<usize>,
}

impl Heading {
    /// `None` if no column holds games or positions.
    pub fn of(names: &[impl AsRef<str>]) -> Option<Heading> {
        let keys: Vec<String> = names.iter().map(|name| key(name.as_ref())).collect();
        let find = |wanted: &str| keys.iter().position(|key| key == wanted);
        let games = GAME_COLUMNS.into_iter().find_map(find);
        if (games.is_none() && find("fen").is_none()) || names.len() > limits::TAGS {
            return None;
        }
        let mut taken = Tags::default();
        let tag = |(index, (name, key)): (usize, (&str, &String))| {
            if name.trim().is_empty() || GAME_COLUMNS.contains(&key.as_str()) {
                return None;
            }
            let alias =
                ALIASES.iter().find(|&&(alias, tag)| alias == key && find(&tag.to_lowercase()).is_none());
            let of_puzzle = PUZZLE_COLUMNS.into_iter().find(|column| column.eq_ignore_ascii_case(key));
            let mut tag = match pgn::usual_name(key).or(alias.map(|&(_, tag)| tag)).or(of_puzzle) {
                Some(usual) => usual.to_owned(),
                None => tag_name(name),
            };
            if tag.is_empty() || taken.get(&tag).is_some() {
                tag = format!("Column{}", index + 1);
            }
            taken.set(&tag, "");
            Some(tag)
        };
        let tags = names.iter().map(AsRef::as_ref).zip(&keys).enumerate().map(tag).collect();
        Some(Heading { tags, games })
    }

    pub fn len(&self) -> usize {
        self.tags.len()
    }

    pub fn tag(&self, column: usize) -> Option<&str> {
        self.tags.get(column)?.as_deref()
    }

    pub fn is_read(&self, column: usize) -> bool {
        self.games == Some(column) || self.tag(column).is_some()
    }

    /// An empty cell gives no tag.
    pub fn record<'a>(&self, cells: impl Iterator<Item = Cow<'a, str>>) -> Result<GameRecord, Defect> {
        let (mut tags, mut text) = (Tags::with_capacity(self.len(), 256), String::new());
        for (column, cell) in cells.enumerate() {
            if self.games == Some(column) {
                text = cell.into_owned();
            } else if let Some(name) = self.tag(column)
                && !cell.trim().is_empty()
            {
                tags.set(name, cell.trim());
            }
        }
        GameRecord::new(tags, text)
    }
}

fn key(name: &str) -> String {
    name.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// As much of a name as a tag can have: a letter, and then letters, digits and `_`.
fn tag_name(name: &str) -> String {
    let words: Vec<&str> = name
        .trim_start_matches(|letter: char| !letter.is_ascii_alphabetic())
        .split(|letter: char| !letter.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect();
    let mut name = words.join("_");
    name.truncate(255);
    name
}
