//! Names, and the people behind them.
//!
//! Collections write one person in many ways (`Polgar, Judit`, `Polgar,Ju`, `Judit Polgár`), and
//! several people in one way. This module is the only place that compares names. The predicate
//! `player`, the list of players, reports and the search for duplicates all ask it, so they agree.

mod career;
mod fide_id;
mod found;
mod likeness;
mod name_query;
mod name_word;
mod people;
mod player_name;
mod renames;
#[cfg(test)]
mod tests;

pub use self::career::{Career, Continuity};
pub use self::fide_id::FideId;
pub use self::found::{FoundPerson, FoundSpellings};
pub use self::likeness::{Resemblance, ResemblanceFilter, sound_keys};
pub use self::name_query::NameQuery;
pub use self::name_word::NameWord;
pub use self::people::{People, Person, PlayerSpelling};
pub use self::player_name::PlayerName;
pub use self::renames::Renames;
