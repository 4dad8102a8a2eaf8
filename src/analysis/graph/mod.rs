//! Games as a knowledge graph: tables of nodes and of relationships.

mod relations;
mod rows;

use std::sync::Arc;

use arrow::array::{ArrayRef, AsArray, BooleanArray, RecordBatch};
use arrow::compute::filter_record_batch;
use arrow::datatypes::{Field, Schema, SchemaRef};
use foldhash::HashSet;
use rayon::prelude::*;

pub use relations::RELATIONS;

use self::rows::{Column, Moment, Rows};
use crate::Result;
use crate::chess::{Game, GameId, Roster};
use crate::measures::power::{self, Weights};

/// The games that a thread turns into one batch.
const GAMES_PER_BATCH: usize = 8;

/// A table of nodes, whose first column is `key`; or of relationships, whose first two are `source` and `target`.
pub struct Relation {
    /// A label such as `PlyState`, or a type such as `CONTROLS`.
    pub name: &'static str,
    /// For relationships, the labels of the two ends.
    pub ends: Option<[&'static str; 2]>,
    properties: &'static [(&'static str, Column)],
    source: Source,
}

enum Source {
    Board(fn(&mut Rows)),
    Game(fn(GameId, &Game, &Weights, &mut Rows)),
    /// Nodes that several games share.
    Shared(fn(&Game, &mut Rows)),
    Ply(fn(&Moment<'_>, &mut Rows)),
}

impl Relation {
    /// `ply_state`, `controls`: the name of its files, and after `graph_` of its SQL function.
    pub fn file_name(&self) -> String {
        self.name.replace("yS", "y_s").to_lowercase()
    }

    fn columns(&self) -> impl Iterator<Item = (&'static str, Column)> {
        let keys: &[_] = if self.ends.is_some() { &["source", "target"] } else { &["key"] };
        keys.iter().map(|&name| (name, Column::Text)).chain(self.properties.iter().copied())
    }

    pub fn schema(&self) -> SchemaRef {
        Arc::new(Schema::new(
            self.columns()
                .map(|(name, column)| Field::new(name, column.data_type(), true))
                .collect::<Vec<_>>(),
        ))
    }

    /// Whether its rows depend on the games at all.
    pub fn is_of_games(&self) -> bool {
        !matches!(self.source, Source::Board(_))
    }

    pub fn batch(&self, games: &[(GameId, Game)], weights: &Weights) -> Result<RecordBatch> {
        let mut rows = Rows::new(self.columns().map(|(_, column)| column));
        match self.source {
            Source::Board(add) => add(&mut rows),
            Source::Game(add) => games.iter().for_each(|(id, game)| add(*id, game, weights, &mut rows)),
            Source::Shared(add) => games.iter().for_each(|(_, game)| add(game, &mut rows)),
            Source::Ply(add) => {
                for (id, game) in games {
                    let (mut roster, mut before) = (Roster::new(&game.score().start.planes), None);
                    for (ply, position) in game.score().plies().enumerate() {
                        roster.play(position.last_move);
                        let field = power::Field::new(&position.state, weights);
                        add(
                            &Moment {
                                game: *id,
                                ply,
                                field,
                                roster: &roster,
                                last_move: position.last_move,
                                before,
                            },
                            &mut rows,
                        );
                        before = Some(position.state);
                    }
                }
            }
        }
        let columns: Vec<ArrayRef> = rows.finish();
        Ok(RecordBatch::try_new(self.schema(), columns)?)
    }

    /// The rows for `games`, in their order, on rayon's current thread pool.
    pub fn batches(
        &'static self,
        mut games: impl Iterator<Item = Result<(GameId, Game)>> + Send + 'static,
        weights: Weights,
    ) -> impl Iterator<Item = Result<RecordBatch>> + Send {
        let once = (!self.is_of_games()).then(|| self.batch(&[], &weights));
        let waves = std::iter::from_fn(move || {
            let wanted =
                if self.is_of_games() { 2 * GAMES_PER_BATCH * rayon::current_num_threads() } else { 0 };
            let batches: Vec<_> = match games.by_ref().take(wanted).collect::<Result<Vec<_>>>() {
                Ok(wave) => {
                    wave.par_chunks(GAMES_PER_BATCH).map(|games| self.batch(games, &weights)).collect()
                }
                Err(error) => vec![Err(error)],
            };
            (!batches.is_empty()).then_some(batches)
        });
        let mut seen = HashSet::default();
        once.into_iter().chain(waves.flatten()).map(move |batch| {
            let batch = batch?;
            if !matches!(self.source, Source::Shared(_)) {
                return Ok(batch);
            }
            let is_new: BooleanArray = batch
                .column(0)
                .as_string::<i32>()
                .iter()
                .map(|key| Some(seen.insert(key?.to_owned())))
                .collect();
            Ok(filter_record_batch(&batch, &is_new)?)
        })
    }
}
