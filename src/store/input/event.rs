//! Defines the events that the thread which reads the inputs sends to the rest of a compilation.

use std::sync::Arc;

use crate::Error;

/// One step in reading the inputs. Events come in input order. `T` is first a batch of records, and later the result of
/// parsing it.
pub enum InputEvent<T> {
    /// The name of a file, and a batch of its records.
    Records(Arc<str>, T),
    End(FileEnd),
    /// A file in a folder or an archive that was skipped, because its name is not that of a file of games.
    PassedOver(String),
    /// A file in a folder or an archive whose name suggests games, but that holds something else.
    NoGames(Error),
    /// The name of a truncated input. All that could be salvaged of it has been sent.
    CutOff(Arc<str>),
}

/// What is known about a file once all its records have been sent.
pub struct FileEnd {
    pub name: Arc<str>,
    /// Whether the file held no record, nor any other text.
    pub is_empty: bool,
    /// The reason to report if none of the file's records turns out to be a game.
    pub without_games: &'static str,
    /// Whether the file may hold something other than games without that being an error.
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
