//! This module finds where each game left a repertoire, and sums that up.
//!
//! A game's *departure* is the last ply whose position is in the book, so a game may leave the book and come back. A game
//! that has no position of the book has no departure.

use std::sync::Arc;

use arrow::array::RecordBatch;
use arrow::datatypes::Schema;
use foldhash::HashMap;
use plyscan_engine::chess::{GameMoves, HeaderField, Keyword, MoveWord, Outcome, Sidecars};
use shakmaty::Color;

use super::book::PositionId;
use super::read::Repertoire;
use crate::Result;
use crate::analysis::explorer::PositionFinder;
use crate::columns::{Batches, GameColumn, TableBuilder, TableKind};
use crate::corpus::{Morsel, MoveTotals};
use crate::parallel::each_or_error;
use crate::scan::{ResultSet, Scan, Selection};

/// The columns of `games` that a row has after its own.
const GAME_COLUMNS: [&str; 4] = ["white", "black", "result", "year"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LeftBy {
    Own,
    Opponent,
    BookEnded,
    GameEnded,
}

impl Keyword for LeftBy {
    const ALL: &[(LeftBy, &str)] = &[
        (LeftBy::Own, "own"),
        (LeftBy::Opponent, "opponent"),
        (LeftBy::BookEnded, "book_ended"),
        (LeftBy::GameEnded, "game_ended"),
    ];
}

/// The last position of the book in a game, and the move that was played there.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Departure {
    pub position: PositionId,
    /// This is [`MoveWord::NONE`] if the game ends there.
    pub played: MoveWord,
    pub left_by: LeftBy,
}

struct DepartedGame {
    index: usize,
    ply: usize,
    fen: String,
    departure: Departure,
}

/// Games in which the repertoire's own side played the same wrong move in one position.
pub struct Lapse {
    pub departure: Departure,
    pub totals: MoveTotals,
    /// The points that these games fall short of the side's score in the games in which it did not leave the book. It is
    /// `None` if either score is unknown.
    pub cost: Option<f64>,
}

/// The results of the games that have a departure.
pub struct DepartureSummary {
    side: Color,
    pub by_departure: HashMap<Departure, MoveTotals>,
}

pub struct DepartureFinder {
    repertoire: Repertoire,
    positions: PositionFinder,
}

impl DepartureFinder {
    pub fn new(repertoire: &Repertoire) -> DepartureFinder {
        let states: Vec<_> = repertoire.book.ids().map(|id| repertoire.book[id].state).collect();
        DepartureFinder { repertoire: repertoire.clone(), positions: PositionFinder::new(&states) }
    }

    /// Returns a game's departure and its ply.
    fn find(&self, moves: &GameMoves<'_>) -> Option<(usize, Departure)> {
        let (ply, index) = self.positions.last_position(moves)?;
        let (position, played) = (PositionId(index as usize), moves.move_to(ply + 1));
        let left_by = if played == MoveWord::NONE {
            LeftBy::GameEnded
        } else if self.repertoire.book[position].moves.is_empty() {
            LeftBy::BookEnded
        } else if self.repertoire.is_own_turn(position) {
            LeftBy::Own
        } else {
            LeftBy::Opponent
        };
        Some((ply, Departure { position, played, left_by }))
    }

    /// Returns a row for each game of the scan that has a departure.
    pub fn rows(self, scan: Scan) -> Result<ResultSet> {
        let (own, corpus) = (self.own_columns(&[], &[])?.schema(), scan.corpus().clone());
        let of_games = game_columns().map(|column| Arc::new(column.field()));
        let schema = Arc::new(Schema::new(own.fields().iter().cloned().chain(of_games).collect::<Vec<_>>()));
        let (finder, of_batches) = (Arc::new(self), schema.clone());
        let start = move || -> Result<Batches> {
            let (finder, schema) = (finder.clone(), of_batches.clone());
            Ok(Box::new(
                scan.clone()
                    .map(move |selection| finder.batches(&selection, &schema))
                    .flat_map(each_or_error),
            ))
        };
        Ok(ResultSet::new(schema, start).of_corpus(corpus))
    }

    fn batches(
        &self,
        Selection { morsel, games, .. }: &Selection,
        schema: &Arc<Schema>,
    ) -> Result<Vec<RecordBatch>> {
        let (morsel_moves, mut departed) = (morsel.moves(Sidecars::NONE)?, Vec::new());
        for index in games.iter() {
            let moves = morsel_moves.get(index)?;
            if let Some((ply, departure)) = self.find(&moves) {
                let fen = moves.state_at(ply).map(|state| state.fen()).unwrap_or_default();
                departed.push(DepartedGame { index, ply, fen, departure });
            }
        }
        let (indices, columns): (Vec<usize>, Vec<GameColumn>) =
            (departed.iter().map(|game| game.index).collect(), game_columns().collect());
        let batch = |run: std::ops::Range<usize>| {
            let ids: Vec<i64> = morsel.ids(&indices[run.clone()]).into_iter().map(|id| id.0 as i64).collect();
            let mut arrays = self.own_columns(&ids, &departed[run.clone()])?.columns().to_vec();
            for &column in &columns {
                arrays.push(morsel.array(column, &indices[run.clone()])?);
            }
            Ok(RecordBatch::try_new(schema.clone(), arrays)?)
        };
        morsel.portions(&columns, &indices)?.into_iter().map(batch).collect()
    }

    fn own_columns(&self, ids: &[i64], games: &[DepartedGame]) -> Result<RecordBatch> {
        let (book, rows): (_, Vec<_>) = (&self.repertoire.book, ids.iter().zip(games).collect());
        let mut table = TableBuilder::new(&rows);
        table.count("game_id", |(id, _)| **id);
        table.integer("ply", |(_, game)| Some(game.ply as i32));
        table.text("left_by", |(_, game)| Some(game.departure.left_by.name()));
        table.text("played", |(_, DepartedGame { departure, .. })| {
            (departure.left_by != LeftBy::GameEnded)
                .then(|| book[departure.position].state.san(departure.played))
        });
        table.text("book", |(_, game)| book.moves_text(game.departure.position));
        table.text("fen", |(_, game)| Some(&game.fen));
        table.finish()
    }

    pub fn summary(&self, scan: &Scan) -> Result<DepartureSummary> {
        let merge = |mut all: HashMap<Departure, MoveTotals>, more: HashMap<Departure, MoveTotals>| {
            more.into_iter().for_each(|(departure, totals)| *all.entry(departure).or_default() += totals);
            all
        };
        let by_departure =
            scan.fold(|Selection { morsel, games, .. }| self.count(&morsel, games.iter()), merge)?;
        Ok(DepartureSummary { side: self.repertoire.side, by_departure })
    }

    fn count(
        &self,
        morsel: &Morsel,
        games: impl Iterator<Item = usize>,
    ) -> Result<HashMap<Departure, MoveTotals>> {
        let (morsel_moves, outcomes) = (morsel.moves(Sidecars::NONE)?, morsel.values(HeaderField::Outcome)?);
        let mut counts: HashMap<Departure, [u64; 4]> = HashMap::default();
        for index in games {
            if let Some((_, departure)) = self.find(&morsel_moves.get(index)?) {
                let outcome = outcomes(index).and_then(|outcome| Outcome::from_index(outcome as usize));
                counts.entry(departure).or_default()[outcome.unwrap_or_default().index()] += 1;
            }
        }
        Ok(counts
            .into_iter()
            .map(|(departure, counts)| (departure, MoveTotals::from_outcomes(counts)))
            .collect())
    }
}

fn game_columns() -> impl Iterator<Item = GameColumn> {
    GAME_COLUMNS.into_iter().filter_map(|name| TableKind::Games.column(name).ok()?.game_column())
}

impl DepartureSummary {
    /// Adds up the games whose way of leaving the book passes a test.
    pub fn totals(&self, is_counted: impl Fn(LeftBy) -> bool) -> MoveTotals {
        let mut all = MoveTotals::default();
        self.by_departure
            .iter()
            .filter(|(departure, _)| is_counted(departure.left_by))
            .for_each(|(_, totals)| all += *totals);
        all
    }

    /// Returns the points that some games fall short of the side's score in the games in which it did not leave the book.
    pub fn cost(&self, games: &MoveTotals) -> Option<f64> {
        points_lost(games, &self.totals(|left_by| left_by != LeftBy::Own), self.side)
    }

    /// Returns the lapses, the most frequent first.
    pub fn lapses(&self) -> Vec<Lapse> {
        let kept_to_book = self.totals(|left_by| left_by != LeftBy::Own);
        let own = self.by_departure.iter().filter(|(departure, _)| departure.left_by == LeftBy::Own);
        let mut lapses: Vec<Lapse> = own
            .map(|(&departure, &totals)| Lapse {
                departure,
                totals,
                cost: points_lost(&totals, &kept_to_book, self.side),
            })
            .collect();
        lapses.sort_by_key(|Lapse { departure, totals, .. }| {
            (-totals.games(), departure.position, departure.played.0)
        });
        lapses
    }
}

fn points_lost(games: &MoveTotals, standard: &MoveTotals, side: Color) -> Option<f64> {
    Some(games.finished() as f64 * (standard.share_of_points(side)? - games.share_of_points(side)?))
}
