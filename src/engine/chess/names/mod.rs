//! This module reads players' names, and works out the people behind them.
//!
//! Collections write one person in many ways (`Polgar, Judit`, `Polgar,Ju`, `Judit Polgár`), and several people in one
//! way. Only this module compares names. The predicate `player`, the list of players, reports and the search for
//! duplicates all ask it, so they agree.
//!
//! A [`PlayerName`] is a text parsed into [`NameWord`]s. [`People`] groups the spellings of a corpus into [`Person`]s,
//! by name, [`FideId`](crate::chess::FideId) and [`Career`], and a [`NameQuery`] selects among them. [`Resemblance`] suggests names that
//! grouping kept apart, and [`Renames`] records the changes that a user has asked for.

mod career;
mod changed_name;
mod found;
mod likeness;
mod name_query;
mod name_word;
mod people;
mod person;
mod player_name;
mod renames;
#[cfg(test)]
mod tests;

pub use self::career::{Career, Continuity};
pub use self::found::{FoundPerson, FoundSpellings};
pub use self::likeness::{Resemblance, ResemblanceFilter, sound_keys};
pub use self::name_query::NameQuery;
pub use self::name_word::NameWord;
pub use self::people::People;
pub use self::person::{Person, PlayerSpelling};
pub use self::player_name::PlayerName;
pub use self::renames::Renames;
