//! This module edits the tags of a game that has already been parsed.
//!
//! A game's header holds values that were parsed from its tags, so every edit rebuilds the header. New values are
//! checked more strictly than those of an input file, and the tags on which the moves depend cannot be edited.

use super::{pair, values};
use crate::chess::{Game, Outcome, Tags};
use crate::error::Invalid;
use crate::pgn::limits;

/// The maximum length of a new value. Escapes may double it, and the tag pair must still be within the limit of a tag.
const VALUE_BYTES: usize = limits::TAG_BYTES / 2 - 1024;

/// The reason why an edit of a tag is refused.
#[derive(Debug, thiserror::Error)]
pub enum BadTag {
    #[error("{0:?} is not the name of a tag, which is a letter and then letters, digits or _")]
    Name(String),
    #[error("{0} cannot be changed, as the moves depend on it")]
    AffectsMoves(String),
    #[error("a value for {0} has a line break or another control character, or is longer than {limit} KiB", limit = VALUE_BYTES >> 10)]
    Value(String),
    #[error("{0}")]
    Doubtful(String),
    #[error("a game would have more than the limit of {} tags", limits::TAGS)]
    TooMany,
}

impl Invalid for BadTag {}

/// A validated set of new tag values. An empty value removes its tag.
#[derive(Clone, Debug)]
pub struct TagChanges(Tags);

impl TagChanges {
    pub fn new(pairs: &[(impl AsRef<str>, impl AsRef<str>)]) -> Result<TagChanges, BadTag> {
        let mut tags = Tags::default();
        for (name, value) in pairs {
            let (name, value) = (name.as_ref().trim(), value.as_ref().trim());
            let name = pair::usual_name(name).unwrap_or(name);
            check(name, value)?;
            tags.set(name, value);
        }
        let mut doubts = Vec::new();
        let header = values::header(&tags, None, &[], &mut doubts);
        // In an input file, a word in such a tag means "unknown" and gives no warning. Here it is an error.
        for (name, is_read, kind) in [
            ("Date", header.date.year().is_some(), "a date"),
            ("WhiteElo", header.ratings.white.is_some(), "a rating"),
            ("BlackElo", header.ratings.black.is_some(), "a rating"),
            ("ECO", header.eco.is_some(), "an ECO code"),
        ] {
            if let Some(value) =
                tags.known(name).filter(|value| !is_read && value.contains(char::is_alphabetic))
            {
                doubts.push(format!("{name} {value:?} is not {kind}"));
            }
        }
        match doubts.pop() {
            Some(doubt) => Err(BadTag::Doubtful(doubt.replace(", and is left unknown", ""))),
            None => Ok(TagChanges(tags)),
        }
    }

    pub fn would_change(&self, tags: &Tags) -> bool {
        self.0.iter().any(|(name, value)| tags.get(name).unwrap_or("") != value)
    }

    pub fn apply(&self, game: &mut Game) -> Result<(), BadTag> {
        for (name, value) in self.0.iter() {
            if value.is_empty() {
                game.tags.remove(name);
            } else {
                game.tags.set(name, value);
            }
        }
        if game.tags.iter().len() > limits::TAGS {
            return Err(BadTag::TooMany);
        }
        // The result that closed the movetext is not stored, except in the header.
        let played = if self.0.get("Result").is_some() { Outcome::Unknown } else { game.header.outcome };
        read_header_again(game, played);
        Ok(())
    }
}

/// Rebuilds the header from the game's tags. `played` is the result to use if the tags give none.
pub fn read_header_again(game: &mut Game, played: Outcome) {
    game.header = values::header(&game.tags, Some(played), &game.clocks, &mut Vec::new());
}

/// Checks that a user may set this tag, and that export could write the pair so that it reads back the same.
pub fn check(name: &str, value: &str) -> Result<(), BadTag> {
    let is_name = name.starts_with(|letter: char| letter.is_ascii_alphabetic())
        && name.len() < 256
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    if !is_name {
        Err(BadTag::Name(name.to_owned()))
    } else if ["FEN", "SetUp", "Variant"].contains(&name) {
        Err(BadTag::AffectsMoves(name.to_owned()))
    } else if value.contains(char::is_control) || value.len() > VALUE_BYTES {
        Err(BadTag::Value(name.to_owned()))
    } else {
        Ok(())
    }
}
