//! This module reads what has been attached to the games of a morsel: an engine's analysis, and the user's columns.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::ops::Range;

use plyscan_engine::chess::{Analysis, Attached, ColumnName, ColumnValues, Eval, Sidecar};
use plyscan_engine::error::Invalid;

use crate::Result;
use crate::columns::{Column, ColumnError, GameColumn, TableKind, UserColumn};
use crate::corpus::format::attached::{ANALYSIS, VALUES, VALUES_INDEX, column_attachment};
use crate::corpus::format::chunks::{self, Chunks};
use crate::corpus::format::codec::Coded;
use crate::corpus::{Corpus, Morsel, Segment};

#[derive(Debug, thiserror::Error)]
pub enum NoSuchColumn {
    #[error("there is no column {0:?}: this corpus has no columns of yours, and `plyscan attach` adds them")]
    NoneAttached(String),
    #[error("there is no column {name:?} among yours, which are {known}")]
    Other { name: String, known: String },
}

impl Invalid for NoSuchColumn {}

impl Corpus {
    /// Returns the columns that the user has attached, in the order in which they came.
    #[doc(hidden)]
    pub fn user_columns(&self) -> &[UserColumn] {
        &self.manifest().columns
    }

    #[doc(hidden)]
    pub fn user_column(&self, name: &str) -> Result<UserColumn, NoSuchColumn> {
        let (columns, wanted) = (self.user_columns(), ColumnName::new(name).ok());
        columns.iter().copied().find(|column| Some(column.name) == wanted).ok_or_else(|| {
            let known: Vec<&str> = columns.iter().map(|column| column.name.as_str()).collect();
            if known.is_empty() {
                NoSuchColumn::NoneAttached(name.to_owned())
            } else {
                NoSuchColumn::Other { name: name.to_owned(), known: known.join(", ") }
            }
        })
    }

    /// Returns the columns of a table: the built-in ones, and then those that this corpus adds.
    #[doc(hidden)]
    pub fn columns(&self, table: TableKind) -> Vec<Column> {
        table.columns().into_iter().chain(self.added_columns(table)).collect()
    }

    /// Returns the columns that this corpus adds to a table: those of a union, and then the user's.
    #[doc(hidden)]
    pub fn added_columns(&self, table: TableKind) -> impl Iterator<Item = Column> {
        let of_union =
            GameColumn::OF_UNION.map(Column::Game).into_iter().filter(|_| self.union_size().is_some());
        let of_user = self.user_columns().iter().filter(move |_| table != TableKind::Games);
        of_union.chain(of_user.map(|&column| Column::User(column)))
    }

    /// Finds a column of a table by a name that a user typed.
    #[doc(hidden)]
    pub fn column(&self, table: TableKind, name: &str) -> Result<Column, ColumnError> {
        table.find(self.columns(table), name)
    }

    /// Returns the size in bytes of a user's column on disk.
    #[doc(hidden)]
    pub fn column_bytes(&self, name: ColumnName) -> u64 {
        let attachment = column_attachment(name);
        self.entries()
            .iter()
            .filter_map(|entry| entry.attachments.get(&attachment))
            .map(|file| file.len)
            .sum()
    }

    /// Counts the games that have been analysed.
    #[doc(hidden)]
    pub fn analysed_games(&self) -> Result<AnalysedGames> {
        let mut analysed = AnalysedGames::default();
        for morsel in self.morsels() {
            if !self.entry_of(morsel).attachments.contains_key(ANALYSIS) {
                continue;
            }
            let morsel = self.morsel(morsel)?;
            let morsel_moves = morsel.moves(Sidecar::Evals.into())?;
            for index in morsel.may_have_attached(ANALYSIS)?.into_iter().flatten() {
                let Some(analysis) = morsel_moves.get(index)?.analysis_at(0) else { continue };
                *analysed.by_engine.entry((analysis.engine.clone(), analysis.nodes)).or_default() += 1;
                analysed.without_own_evals += u64::from(!morsel_moves.has_own_evals(index)?);
            }
        }
        Ok(analysed)
    }
}

#[derive(Default)]
pub struct AnalysedGames {
    /// The number of games for each engine and number of nodes.
    pub by_engine: BTreeMap<(String, u64), u64>,
    pub without_own_evals: u64,
}

impl Segment {
    /// Returns the chunks of an attachment that overlap these games, or `None` if there are none.
    pub(crate) fn attached_chunks<T: Coded>(
        &self,
        attachment: &str,
        games: &Range<usize>,
    ) -> Result<Option<Chunks<'_, T>>> {
        let parts = self.attached_part(attachment, VALUES).zip(self.attached_part(attachment, VALUES_INDEX));
        let Some((values, index)) = parts else { return Ok(None) };
        let entries = chunks::overlapping(index, games)?;
        Ok((!entries.is_empty()).then(|| Chunks::new(VALUES, values, entries)))
    }
}

impl Morsel {
    /// Returns ranges of game indices that contain every game with a value in the column. It fails if the corpus has no such
    /// column.
    pub fn may_have_column(&self, name: ColumnName) -> Result<Vec<Range<usize>>> {
        self.corpus().user_column(name.as_str())?;
        self.may_have_attached(&column_attachment(name))
    }

    pub(super) fn may_have_attached(&self, attachment: &str) -> Result<Vec<Range<usize>>> {
        match self.segment().attached_part(attachment, VALUES_INDEX) {
            Some(index) => chunks::games_in(index, &self.range()),
            None => Ok(Vec::new()),
        }
    }
}

/// A reader of the attached data that has been asked for. It puts a game's data together when that is first needed.
#[derive(Default)]
pub struct AttachedReader<'a> {
    analysis: Option<Chunks<'a, Analysis>>,
    columns: Vec<(ColumnName, Chunks<'a, ColumnValues>)>,
    /// This has a cell for each game of the morsel. It is empty if there is nothing to read.
    by_game: Vec<OnceCell<Attached>>,
}

impl<'a> AttachedReader<'a> {
    pub fn add_analysis(&mut self, morsel: &'a Morsel) -> Result<()> {
        self.analysis = morsel.segment().attached_chunks(ANALYSIS, &morsel.range())?;
        self.make_cells(morsel);
        Ok(())
    }

    /// Fails if the corpus has no such column.
    pub fn add_column(&mut self, morsel: &'a Morsel, name: ColumnName) -> Result<()> {
        morsel.corpus().user_column(name.as_str())?;
        if self.columns.iter().all(|(added, _)| *added != name) {
            let chunks = morsel.segment().attached_chunks(&column_attachment(name), &morsel.range())?;
            self.columns.extend(chunks.map(|chunks| (name, chunks)));
            self.make_cells(morsel);
        }
        Ok(())
    }

    fn make_cells(&mut self, morsel: &Morsel) {
        if self.has_analysis() || !self.columns.is_empty() {
            self.by_game.resize_with(morsel.len(), OnceCell::new);
        }
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.by_game.is_empty()
    }

    pub fn has_analysis(&self) -> bool {
        self.analysis.is_some()
    }

    /// Returns the data of a game, given its index in the segment, its number of moves and its own evaluations.
    pub fn read(&self, game: usize, half_moves: usize, own_evals: &[Eval]) -> Result<Attached> {
        let analysis = self.analysis.as_ref().map(|chunks| chunks.get(game, half_moves)).transpose()?;
        let mut columns = Vec::new();
        for (name, chunks) in &self.columns {
            columns.extend(chunks.get(game, half_moves)?.first().map(|values| (*name, values.clone())));
        }
        Ok(Attached::new(analysis.and_then(<[_]>::first).cloned(), columns, own_evals))
    }

    /// Returns what `read` gives for the game with this index in the morsel, and calls it only once.
    pub fn cached(&self, index: usize, read: impl FnOnce() -> Result<Attached>) -> Result<&Attached> {
        match self.by_game[index].get() {
            Some(attached) => Ok(attached),
            None => read().map(|attached| self.by_game[index].get_or_init(|| attached)),
        }
    }
}
