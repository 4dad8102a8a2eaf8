//! What the thread that reads the inputs hands on.

use std::sync::Arc;

use crate::Error;

/// In input order. `T` is a batch of records, and later what became of them.
pub enum InputEvent<T> {
    Records(Arc<str>, T),
    End(FileEnd),
    /// A file in a folder or an archive, whose name is not that of a file of games.
    PassedOver(String),
    /// One with such a name, that holds something else.
    NoGames(Error),
    /// All that could be salvaged of this input has been given.
    CutOff(Arc<str>),
}

pub struct FileEnd {
    pub name: Arc<str>,
    /// It held no record, nor any other text.
    pub is_empty: bool,
    /// Why it cannot be compiled, should none of its records be a game.
    pub without_games: &'static str,
    /// Whether it may hold something else than games, without that being an error.
    pub is_optional: bool,
}

impl<T> InputEvent<T> {
    pub fn map<U>(self, read: impl FnOnce(T) -> U) -> InputEvent<U> {
        match self {
            InputEvent::Records(file, records) => InputEvent::Records(file, read(records)),
            InputEvent::End(end) => InputEvent::End(end),
            InputEvent::PassedOver(name) => InputEvent::PassedOver(name),
            InputEvent::NoGames(error) => InputEvent::NoGames(error),
            InputEvent::CutOff(name) => InputEvent::CutOff(name),
        }
    }
}
