//! This module defines [`ResultSet`], the form in which the rows of any result reach a front end or a file.
//!
//! A result set can be read any number of times, and computes its batches anew for each reader. It knows where its rows
//! come from, so that every front end writes the same file of them without asking what kind of result it has.

use std::sync::{Arc, Mutex, PoisonError};

use arrow::array::RecordBatch;
use arrow::datatypes::SchemaRef;
use plyscan_engine::chess::{Eval, Game, GameId, MoveWord};

use super::matches::Matches;
use crate::Result;
use crate::columns::{Batches, Categories};
use crate::corpus::Corpus;
use crate::scan::SearchTerms;

#[derive(Clone)]
pub struct ResultSet {
    pub schema: SchemaRef,
    start: Arc<dyn Fn() -> Result<Batches> + Send + Sync>,
    /// The corpus to which a column `game_id` refers. Without it, the rows cannot be written as games.
    pub corpus: Option<Corpus>,
    /// The search that found the rows. If there is one, the columns mean what they do in `games` and `plies`.
    pub search: Option<Arc<SearchTerms>>,
    /// If the rows are the lines of a tree, this builds the tree, as which they are written in PGN.
    pub tree: Option<Arc<dyn Fn() -> Result<Game> + Send + Sync>>,
    /// If the rows are puzzles, these are what PGN, EPD and a worksheet show.
    pub puzzles: Option<Arc<PuzzleSet>>,
}

pub struct PuzzleSet {
    /// The heading of their worksheet.
    pub title: String,
    pub puzzles: Vec<Puzzle>,
}

/// A position of a game in which one move wins.
pub struct Puzzle {
    pub id: GameId,
    pub ply: usize,
    /// A game from that position, whose moves are the solution. It has the tags of the whole game.
    pub game: Game,
    pub eval: Eval,
    /// The move that was played, unless the game ended there.
    pub played: Option<MoveWord>,
    pub themes: Vec<String>,
}

impl ResultSet {
    /// Creates a result set whose batches come from `start`, which is called once for each reader.
    pub fn new(schema: SchemaRef, start: impl Fn() -> Result<Batches> + Send + Sync + 'static) -> ResultSet {
        ResultSet { schema, start: Arc::new(start), corpus: None, search: None, tree: None, puzzles: None }
    }

    /// Keeps those of these columns that the rows have, in this order.
    pub fn with_only(&self, names: &[&str]) -> Result<ResultSet> {
        let kept: Vec<usize> = names.iter().filter_map(|name| self.schema.index_of(name).ok()).collect();
        Ok(self.converted(self.schema.project(&kept)?.into(), move |batches| {
            let kept = kept.clone();
            Box::new(batches.map(move |batch| Ok(batch?.project(&kept)?)))
        }))
    }

    /// Creates a result set of rows of `corpus`. Its first reader gets `first`, and `again` is called for each later one.
    pub fn started(
        schema: SchemaRef,
        first: Batches,
        again: impl Fn() -> Result<Batches> + Send + Sync + 'static,
        corpus: &Corpus,
    ) -> ResultSet {
        let first = Mutex::new(Some(first));
        let start = move || {
            let unread = first.lock().unwrap_or_else(PoisonError::into_inner).take();
            unread.map_or_else(&again, Ok)
        };
        ResultSet::new(schema, start).of_corpus(corpus.clone())
    }

    /// Says that the column `game_id` refers to the games of `corpus`.
    #[must_use]
    pub fn of_corpus(self, corpus: Corpus) -> ResultSet {
        ResultSet { corpus: Some(corpus), ..self }
    }

    pub fn from_batches(schema: SchemaRef, batches: Vec<RecordBatch>) -> ResultSet {
        ResultSet::new(schema, move || Ok(Box::new(batches.clone().into_iter().map(Ok))))
    }

    pub fn batches(&self) -> Result<Batches> {
        (self.start)()
    }

    /// Returns a result set of the same origin, whose batches have passed through `convert` and then have `schema`.
    pub fn converted(
        &self,
        schema: SchemaRef,
        convert: impl Fn(Batches) -> Batches + Send + Sync + 'static,
    ) -> ResultSet {
        let start = self.start.clone();
        ResultSet { schema, start: Arc::new(move || start().map(&convert)), ..self.clone() }
    }

    /// Encodes the columns of a search that have a fixed list of values as categories. Other results stay as they are.
    pub fn with_categories(&self) -> ResultSet {
        if self.search.is_none() {
            return self.clone();
        }
        let plain = self.schema.clone();
        self.converted(Categories::new(&plain).schema(), move |batches| {
            let categories = Categories::new(&plain);
            Box::new(batches.map(move |batch| categories.apply(&batch?)))
        })
    }
}

impl From<RecordBatch> for ResultSet {
    fn from(batch: RecordBatch) -> ResultSet {
        ResultSet::from_batches(batch.schema(), vec![batch])
    }
}

impl From<Matches> for ResultSet {
    fn from(matches: Matches) -> ResultSet {
        let (corpus, search, copy) = (matches.corpus().clone(), matches.terms(), matches.again());
        let rows = ResultSet::started(
            matches.schema(),
            Box::new(matches),
            move || Ok(Box::new(copy.again())),
            &corpus,
        );
        ResultSet { search: Some(Arc::new(search)), ..rows }
    }
}
