//! This module defines [`Repertoire`] and reads one from a file of games or from a corpus.
//!
//! A file is compiled anew each time, so that a chapter which cannot be read draws a warning each time.

#![warn(missing_docs)]

use std::path::Path;
use std::sync::Arc;

use arrow::array::RecordBatch;
use plyscan_engine::chess::{GameTree, Keyword};
use plyscan_engine::chess::{MoveWord, State};
use plyscan_engine::error::Invalid;
use plyscan_engine::pgn;
use shakmaty::Color;

use super::book::{Book, PositionId};
use crate::columns::TableBuilder;
use crate::compile::{CompileOptions, compile};
use crate::corpus::Corpus;
use crate::{Error, Result, wildcards};

#[derive(Debug, thiserror::Error)]
enum RepertoireError {
    #[error("the side of a repertoire is white or black, and not {0:?}")]
    NoSide(String),
    #[error("the repertoire has no moves{}", .0.first().map_or(String::new(), |first| format!("; {first}")))]
    NoMoves(Vec<String>),
}

impl Invalid for RepertoireError {}

/// The opening repertoire of one side. Its *book* is every position in any line of its games, with the moves given there.
///
/// ```
/// # use plyscan_store as plyscan;
/// let repertoire = plyscan::Repertoire::from_bytes(b"1. e4 (1. d4) e5 2. Nf3 *", "white")?;
/// assert_eq!((repertoire.positions(), repertoire.choices()?.num_rows()), (5, 1));
/// # Ok::<(), plyscan::Error>(())
/// ```
#[derive(Clone)]
pub struct Repertoire {
    pub(super) book: Arc<Book>,
    pub(super) side: Color,
    warnings: Vec<String>,
}

impl Repertoire {
    /// Reads the repertoire of `side`, which is `white` or `black`, from a file of games or from a corpus.
    pub fn read(path: impl AsRef<Path>, side: &str) -> Result<Repertoire> {
        let side = Color::from_name(side).ok_or_else(|| RepertoireError::NoSide(side.to_owned()))?;
        let path = wildcards::expand_one(path.as_ref())?;
        if path.is_dir() {
            let corpus = Corpus::open(&path)?;
            let warning = format!("warning: {} has refused games, which are not in the book", path.display());
            return Repertoire::from_corpus(
                &corpus,
                side,
                Vec::from_iter((corpus.rejects() > 0).then_some(warning)),
            );
        }
        let folder = temporary_folder()?;
        let report =
            compile(&[path], folder.path(), &CompileOptions { lean: true, ..CompileOptions::default() })?;
        Repertoire::from_corpus(&Corpus::open(folder.path())?, side, report.messages)
    }

    pub(crate) fn side(&self) -> Color {
        self.side
    }

    /// Returns the moves that the book gives in a position.
    pub(crate) fn moves_in(&self, state: &State) -> &[MoveWord] {
        self.book.find(state).map_or(&[], |id| &self.book[id].moves)
    }

    /// Does what [`read`](Repertoire::read) does, given the content of a file.
    pub fn from_bytes(bytes: &[u8], side: &str) -> Result<Repertoire> {
        const NAME: &str = "repertoire";
        let folder = temporary_folder()?;
        let path = folder.path().join(NAME);
        std::fs::write(&path, bytes).map_err(Error::at(&path))?;
        let without_folder = |message: &str| message.replace(&path.display().to_string(), NAME);
        let mut repertoire = Repertoire::read(&path, side)
            .map_err(|error| UnreadableContent(without_folder(&error.to_string())))?;
        repertoire.warnings.iter_mut().for_each(|warning| *warning = without_folder(warning));
        Ok(repertoire)
    }

    fn from_corpus(corpus: &Corpus, side: Color, warnings: Vec<String>) -> Result<Repertoire> {
        let mut book = Book::default();
        for game in corpus.all_games() {
            let (_, mut game) = game?;
            // A corpus of an earlier release has its variations only as text.
            pgn::build_tree(&mut game);
            book.add(&GameTree::of_game(&game))?;
        }
        if book.ids().all(|id| book[id].moves.is_empty()) {
            return Err(RepertoireError::NoMoves(warnings).into());
        }
        Ok(Repertoire { book: Arc::new(book), side, warnings })
    }

    /// Returns a message for each game or variation that could not be read in full, or for the first few of many.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Returns the number of positions in the book.
    pub fn positions(&self) -> usize {
        self.book.len()
    }

    /// Returns a row for each position at which the book gives its own side more than one move. The columns are the
    /// `line` that leads there, the moves of the `book`, and the `fen`.
    pub fn choices(&self) -> Result<RecordBatch> {
        let ids: Vec<PositionId> = self.choice_positions().collect();
        let mut table = TableBuilder::new(&ids);
        table.text("line", |&id| Some(self.book.line_text(id)));
        table.text("book", |&id| self.book.moves_text(id));
        table.text("fen", |&id| Some(self.book[id].state.fen()));
        table.finish()
    }

    pub(super) fn choice_positions(&self) -> impl Iterator<Item = PositionId> {
        self.book.ids().filter(|&id| self.is_own_turn(id) && self.book[id].moves.len() > 1)
    }

    pub(super) fn is_own_turn(&self, id: PositionId) -> bool {
        self.book[id].state.turn == self.side
    }
}

/// The text of an error, without the name of the temporary file that it was about.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct UnreadableContent(String);

impl Invalid for UnreadableContent {}

fn temporary_folder() -> Result<tempfile::TempDir> {
    tempfile::tempdir().map_err(Error::at(&std::env::temp_dir()))
}
