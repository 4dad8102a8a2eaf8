//! This module lists the columns of the tables `games`, `plies`, `moves` and `nodes`, and defines [`Column`], which is a
//! column of any of them.
//!
//! `games` has one row for each game, `plies` has one for each position of a main line, and `nodes` also has those of the
//! variations. `moves` has the rows of `plies` to which a move leads, but shows the position before that move. A column gives
//! its name, its type and the data that it needs, so that a scan can read only that data.

use std::sync::Arc;

use arrow::array::{Array, AsArray, RecordBatch};
use arrow::datatypes::{DataType, Field, Schema, SchemaRef};
use plyscan_engine::chess::{EventKind, Keyword, Sidecar};
use shakmaty::Color;

use super::{
    AnalysisColumn, BeforeColumn, ColumnError, GameColumn, LineColumn, MoveColumn, PlyColumn, TrainingColumn,
    UserColumn, board,
};
use crate::{Error, Result};

/// A stream of record batches that are computed on demand.
pub type Batches = Box<dyn Iterator<Item = Result<RecordBatch>> + Send>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum TableKind {
    Games,
    Plies,
    Moves,
    Nodes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Column {
    /// A column of `games`. In `plies`, its value is repeated for each ply of the game.
    Game(GameColumn),
    /// A column that the plies Parquet file stores.
    Ply(PlyColumn),
    San,
    Uci,
    TimeSpent,
    Board,
    Mover(MoverColumn),
    Move(MoveColumn),
    Line(LineColumn),
    Analysis(AnalysisColumn),
    User(UserColumn),
    Before(BeforeColumn),
    Training(TrainingColumn),
}

/// A column that describes the player who has just moved, or that player's opponent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MoverColumn {
    Name,
    Rating,
    OpponentName,
    OpponentRating,
}

impl MoverColumn {
    /// Returns the column of `games` whose value this column has after a move by `color`.
    pub fn game_column_for(self, color: Color) -> GameColumn {
        match self {
            MoverColumn::Name => GameColumn::Player(color),
            MoverColumn::Rating => GameColumn::rating(color),
            MoverColumn::OpponentName => GameColumn::Player(!color),
            MoverColumn::OpponentRating => GameColumn::rating(!color),
        }
    }
}

impl TableKind {
    pub fn name(self) -> &'static str {
        match self {
            TableKind::Games => "games",
            TableKind::Plies => "plies",
            TableKind::Moves => "moves",
            TableKind::Nodes => "nodes",
        }
    }

    /// Returns the table's built-in columns. Users rely on their order, so a new column must come last.
    pub fn columns(self) -> Vec<Column> {
        match self {
            TableKind::Games => GameColumn::all().map(Column::Game).collect(),
            TableKind::Plies => {
                let derived = [Column::San, Column::Uci, Column::TimeSpent, Column::Board];
                let of_game = GameColumn::all().filter(|column| {
                    !matches!(column, GameColumn::Id | GameColumn::Score | GameColumn::OpeningName)
                });
                let of_move = MoveColumn::all()
                    .map(Column::Move)
                    .chain([MoverColumn::Name, MoverColumn::Rating].map(Column::Mover));
                PlyColumn::all()
                    .map(Column::Ply)
                    .chain(derived)
                    .chain(of_game.map(Column::Game))
                    .chain(of_move)
                    .chain([Column::Game(GameColumn::OpeningName)])
                    .chain(AnalysisColumn::all().map(Column::Analysis))
                    .collect()
            }
            TableKind::Moves => {
                use MoverColumn::{Name, OpponentName, OpponentRating, Rating};
                let of_game =
                    GameColumn::all().filter(|column| !matches!(column, GameColumn::Id | GameColumn::Score));
                let after_move =
                    [PlyColumn::Move, PlyColumn::Clock, PlyColumn::EvalCentipawns, PlyColumn::EvalMate];
                (self.order().iter().copied())
                    .chain(BeforeColumn::ALL.iter().map(|&(column, _)| Column::Before(column)))
                    .chain([Column::San, Column::Uci, Column::TimeSpent])
                    .chain(after_move.map(Column::Ply))
                    .chain(MoveColumn::all().map(Column::Move))
                    .chain([Column::Analysis(AnalysisColumn::BetterMove)])
                    .chain([Name, Rating, OpponentName, OpponentRating].map(Column::Mover))
                    .chain(of_game.map(Column::Game))
                    .collect()
            }
            TableKind::Nodes => {
                TableKind::Plies.columns().into_iter().chain(LineColumn::all().map(Column::Line)).collect()
            }
        }
    }

    /// Finds a built-in column by a name that a user typed.
    pub fn column(self, name: &str) -> Result<Column, ColumnError> {
        self.find(self.columns(), name)
    }

    /// Finds one of these columns of the table by its name, ignoring case and surrounding spaces.
    pub fn find(self, columns: Vec<Column>, name: &str) -> Result<Column, ColumnError> {
        let wanted = name.trim().to_lowercase();
        let found = columns.iter().copied().find(|column| column.name() == wanted);
        found.ok_or_else(|| ColumnError::Unknown {
            table: self.name(),
            name: name.to_owned(),
            known: columns.iter().map(|column| column.name().to_owned()).collect(),
        })
    }

    /// Returns the columns by which the rows are sorted, in ascending order.
    pub fn order(self) -> &'static [Column] {
        match self {
            TableKind::Games => &[Column::Game(GameColumn::Id)],
            TableKind::Plies | TableKind::Moves => {
                &[Column::Ply(PlyColumn::GameId), Column::Ply(PlyColumn::Ply)]
            }
            TableKind::Nodes => {
                &[Column::Ply(PlyColumn::GameId), Column::Line(LineColumn::Line), Column::Ply(PlyColumn::Ply)]
            }
        }
    }
}

impl Column {
    pub fn schema(columns: &[Column]) -> SchemaRef {
        Arc::new(Schema::new(columns.iter().map(|column| column.field()).collect::<Vec<_>>()))
    }

    pub fn name(&self) -> &str {
        match self {
            Column::Game(column) => column.name(),
            Column::Ply(column) => column.name(),
            Column::San => "san",
            Column::Uci => "uci",
            Column::TimeSpent => "time_spent",
            Column::Board => "board",
            Column::Mover(MoverColumn::Name) => "mover_name",
            Column::Mover(MoverColumn::Rating) => "mover_elo",
            Column::Mover(MoverColumn::OpponentName) => "opponent_name",
            Column::Mover(MoverColumn::OpponentRating) => "opponent_elo",
            Column::Before(column) => column.name(),
            Column::Training(column) => column.name(),
            Column::Move(column) => column.name(),
            Column::Line(column) => column.name(),
            Column::Analysis(column) => column.name(),
            Column::User(column) => column.name.as_str(),
        }
    }

    pub fn field(self) -> Field {
        match self {
            Column::Game(column) => column.field(),
            Column::Ply(column) => column.field(),
            Column::San | Column::Uci => Field::new(self.name(), DataType::Utf8, true),
            Column::TimeSpent => Field::new(self.name(), DataType::Float64, true),
            Column::Board => Field::new(self.name(), board::TYPE, false),
            Column::Mover(column) => column.game_column_for(Color::White).field().with_name(self.name()),
            Column::Move(column) => Field::new(self.name(), column.data_type(), true),
            Column::Line(column) => column.field(),
            Column::Analysis(column) => column.field(),
            Column::User(column) => column.field(),
            Column::Before(column) => column.field(),
            Column::Training(column) => column.field(),
        }
    }

    /// Returns the possible values of a text column that has a fixed list of them. The list is empty for other columns.
    pub fn categories(self) -> Vec<&'static str> {
        match self {
            Column::Game(GameColumn::Header(column)) => column.categories(),
            Column::Game(GameColumn::EventKind) => EventKind::names().collect(),
            Column::Ply(column) => column.categories(),
            Column::Move(column) => column.categories(),
            Column::Before(BeforeColumn::Phase) => PlyColumn::Phase.categories(),
            Column::Game(_)
            | Column::San
            | Column::Uci
            | Column::TimeSpent
            | Column::Board
            | Column::Mover(_)
            | Column::Line(_)
            | Column::Analysis(_)
            | Column::User(_)
            | Column::Before(_)
            | Column::Training(_) => Vec::new(),
        }
    }

    /// Returns the column of `games` that this column is or repeats, or `None` if its value depends on the ply.
    pub fn game_column(self) -> Option<GameColumn> {
        match self {
            Column::Game(column) => Some(column),
            Column::Ply(PlyColumn::GameId) => Some(GameColumn::Id),
            Column::Ply(_)
            | Column::San
            | Column::Uci
            | Column::TimeSpent
            | Column::Board
            | Column::Mover(_)
            | Column::Move(_)
            | Column::Line(_)
            | Column::Analysis(_)
            | Column::User(_)
            | Column::Before(_)
            | Column::Training(_) => None,
        }
    }

    /// Returns the columns of `games` that this column is computed from.
    pub fn sources(self) -> Vec<GameColumn> {
        match self {
            Column::TimeSpent => vec![GameColumn::Tags],
            Column::Mover(column) => Color::ALL.map(|color| column.game_column_for(color)).to_vec(),
            _ => self.game_column().into_iter().collect(),
        }
    }

    /// Returns the optional per-move data that the column is computed from. It is NULL in a game that has none of that
    /// data.
    pub fn sidecars(self) -> &'static [Sidecar] {
        match self {
            Column::TimeSpent => &[Sidecar::Clocks, Sidecar::Elapsed],
            Column::Ply(PlyColumn::Clock) | Column::Before(BeforeColumn::Clock) => &[Sidecar::Clocks],
            Column::Ply(PlyColumn::EvalCentipawns | PlyColumn::EvalMate)
            | Column::Analysis(_)
            | Column::Before(BeforeColumn::BestMove) => &[Sidecar::Evals],
            Column::Move(column) => column.sidecars(),
            Column::Game(_)
            | Column::Ply(_)
            | Column::San
            | Column::Uci
            | Column::Board
            | Column::Mover(_)
            | Column::Line(_)
            | Column::User(_)
            | Column::Before(_)
            | Column::Training(_) => &[],
        }
    }
}

/// Boxes a stream of batches. If the stream could not be started, the result yields that one error.
pub fn batches_or_error<I, E, F>(started: Result<I, F>) -> Batches
where
    I: Iterator<Item = Result<RecordBatch, E>> + Send + 'static,
    Error: From<E> + From<F>,
{
    match started {
        Ok(batches) => Box::new(batches.map(|batch| Ok(batch?))),
        Err(error) => Box::new(std::iter::once(Err(error.into()))),
    }
}

/// The most rows in a batch. This alone would not bound memory, as a game's tags and moves can be very long.
pub const BATCH_ROWS: usize = 8192;
/// The number of bytes of text and moves at which a batch ends. Ordinary rows never come near it.
pub const BATCH_BYTES: usize = 8 << 20;

/// Returns the number of bytes of text in one row of a column of `games`. Each pair of a map counts 8 bytes more.
pub fn row_bytes(array: &dyn Array, row: usize) -> usize {
    let text_bytes = |texts: &dyn Array, first: usize, end: usize| match texts.as_string_opt::<i32>() {
        Some(texts) => (texts.value_offsets()[end] - texts.value_offsets()[first]) as usize,
        None => 0,
    };
    match array.as_map_opt() {
        Some(map) => {
            let (first, end) = (map.value_offsets()[row] as usize, map.value_offsets()[row + 1] as usize);
            text_bytes(map.keys(), first, end) + text_bytes(map.values(), first, end) + 8 * (end - first)
        }
        None => text_bytes(array, row, row + 1),
    }
}
