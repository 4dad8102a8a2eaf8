//! This module defines [`GraphTable`], one table of the knowledge graph, and produces its rows.
//!
//! Each table names a function that adds its rows for the board, for one game or for one ply. This file does the
//! iteration and the replay for those functions. Rows come in the order of the games, and a node that several games
//! share is emitted only once.

use std::sync::Arc;

use arrow::array::{AsArray, BooleanArray, RecordBatch};
use arrow::compute::filter_record_batch;
use arrow::datatypes::{Field, Schema, SchemaRef};
use foldhash::HashSet;
use plyscan_engine::chess::{Game, GameId, PieceIds};
use plyscan_engine::measures::power::{ControlField, Weights};

use super::rows::{CellType, PlyContext, RowBuilder};
use crate::Result;
use crate::columns::Batches;
use crate::parallel::map_in_order;
use crate::scan::Scan;

/// The number of games that a thread turns into one batch.
const GAMES_PER_BATCH: usize = 8;

/// A table of nodes or of relationships. The first column of a node table is `key`, and the first two columns of a
/// relationship table are `source` and `target`.
pub struct GraphTable {
    /// A label such as `PlyState`, or a type such as `CONTROLS`.
    pub name: &'static str,
    /// The labels of the source and target nodes of a relationship, or `None` for a table of nodes.
    pub ends: Option<[&'static str; 2]>,
    pub(super) properties: &'static [(&'static str, CellType)],
    pub(super) source: RowSource,
}

/// The function that adds the rows of a table. The variant says how often it is called.
pub(super) enum RowSource {
    /// The function is called once, as its rows describe the board and depend on no game.
    Board(fn(&mut RowBuilder)),
    /// The function is called once for each game.
    Game(fn(GameId, &Game, &Weights, &mut RowBuilder)),
    /// The function is called once for each game, and adds nodes that other games may add too.
    SharedNodes(fn(GameId, &Game, &Weights, &mut RowBuilder)),
    /// The function is called once for each ply of each game.
    Ply(fn(&PlyContext<'_>, &mut RowBuilder)),
}

impl GraphTable {
    /// Returns the name in snake case, such as `ply_state`. It is the stem of the table's file names, and with the
    /// prefix `graph_` it names the SQL function.
    pub fn file_name(&self) -> String {
        let mut name = String::new();
        for letter in self.name.chars() {
            if letter.is_uppercase() && name.ends_with(char::is_lowercase) {
                name.push('_');
            }
            name.push(letter);
        }
        name.to_lowercase()
    }

    fn columns(&self) -> impl Iterator<Item = (&'static str, CellType)> {
        let keys: &[_] = if self.ends.is_some() { &["source", "target"] } else { &["key"] };
        keys.iter().map(|&name| (name, CellType::Text)).chain(self.properties.iter().copied())
    }

    pub fn schema(&self) -> SchemaRef {
        let fields = self.columns().map(|(name, column)| Field::new(name, column.data_type(), true));
        Arc::new(Schema::new(fields.collect::<Vec<_>>()))
    }

    /// Returns whether the rows depend on the games at all.
    pub fn is_of_games(&self) -> bool {
        !matches!(self.source, RowSource::Board(_))
    }

    /// Builds the rows for these games. It does not remove duplicates of shared nodes.
    pub fn batch(&self, games: &[(GameId, Game)], weights: &Weights) -> Result<RecordBatch> {
        let mut rows = RowBuilder::new(self.columns().map(|(_, column)| column));
        match self.source {
            RowSource::Board(add) => add(&mut rows),
            RowSource::Game(add) | RowSource::SharedNodes(add) => {
                for (id, game) in games {
                    add(*id, game, weights, &mut rows);
                }
            }
            RowSource::Ply(add) => {
                for &(id, ref game) in games {
                    let (game_moves, castling_mode) = (game.moves(), game.castling_mode);
                    let piece_ids = &mut PieceIds::new(&game_moves.start.planes);
                    for transition in game_moves.transitions() {
                        piece_ids.play(transition.ply.last_move);
                        let field = ControlField::new(&transition.ply.state, weights);
                        add(&PlyContext { game: id, castling_mode, transition, field, piece_ids }, &mut rows);
                    }
                }
            }
        }
        Ok(RecordBatch::try_new(self.schema(), rows.finish())?)
    }

    /// Streams the rows for the games of a scan, in the order of the games. The work runs on rayon's current thread
    /// pool.
    pub fn batches(&'static self, scan: Scan, weights: Weights) -> Batches {
        if !self.is_of_games() {
            return Box::new(std::iter::once(self.batch(&[], &weights)));
        }
        let mut games = scan.games().peekable();
        let chunks = std::iter::from_fn(move || {
            games.peek()?;
            Some(games.by_ref().take(GAMES_PER_BATCH).collect::<Result<Vec<_>>>())
        });
        let batches = map_in_order(chunks, 2, move |games| self.batch(&games?, &weights));
        if !matches!(self.source, RowSource::SharedNodes(_)) {
            return Box::new(batches);
        }
        let mut seen = HashSet::default();
        Box::new(batches.map(move |batch| {
            let batch = batch?;
            let keys = batch.column(0).as_string::<i32>();
            let is_new: BooleanArray = keys.iter().map(|key| Some(seen.insert(key?.to_owned()))).collect();
            Ok(filter_record_batch(&batch, &is_new)?)
        }))
    }
}
