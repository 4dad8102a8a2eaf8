//! Rows of `plies`, rebuilt from the move words.

use std::ops::Range;
use std::sync::Arc;

use arrow::array::{ArrayRef, Float64Array, StringArray, UInt32Array};
use arrow::compute::take;
use arrow::datatypes::{DataType, Field as ArrowField};

use super::{Plan, ScanOptions, Tracer};
use crate::Result;
use crate::chess::State;
use crate::corpus::{Corpus, GameColumn, PlyColumn, PlyRow, Unit, board};
use crate::kernel::Bits;
use crate::language::{Expr, Field};

const BATCH_ROWS: usize = 8192;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PlyTableColumn {
    Stored(PlyColumn),
    San,
    Uci,
    TimeSpent,
    Board,
    Game(GameColumn),
}

impl PlyTableColumn {
    pub fn all() -> impl Iterator<Item = PlyTableColumn> {
        use PlyTableColumn::*;
        let of_game = GameColumn::stored().filter(|&column| column != GameColumn::Id).map(Game);
        PlyColumn::all().map(Stored).chain([San, Uci, TimeSpent, Board]).chain(of_game)
    }

    pub fn field(self) -> ArrowField {
        match self {
            PlyTableColumn::Stored(column) => column.field(),
            PlyTableColumn::San => ArrowField::new("san", DataType::Utf8, true),
            PlyTableColumn::Uci => ArrowField::new("uci", DataType::Utf8, true),
            PlyTableColumn::TimeSpent => ArrowField::new("time_spent", DataType::Float64, true),
            PlyTableColumn::Board => ArrowField::new("board", board::TYPE, false),
            PlyTableColumn::Game(column) => column.field(),
        }
    }

    /// The column of `games` that it repeats, if it needs no replay.
    pub fn of_game(self) -> Option<GameColumn> {
        match self {
            PlyTableColumn::Stored(PlyColumn::GameId) => Some(GameColumn::Id),
            PlyTableColumn::Game(column) => Some(column),
            _ => None,
        }
    }

    fn reads_notes(self) -> bool {
        use PlyColumn::{Clock, EvalCentipawns, EvalMate};
        matches!(self, PlyTableColumn::TimeSpent | PlyTableColumn::Stored(Clock | EvalCentipawns | EvalMate))
    }
}

/// Consecutive plies of the game at a place.
#[derive(Clone, Debug)]
pub struct Stretch {
    pub place: usize,
    pub plies: Range<usize>,
}

/// Finds the plies at which an expression holds.
pub struct PlyScan {
    /// Selects the games to look at.
    pub plan: Plan,
    tracer: Option<Tracer>,
}

impl PlyScan {
    pub fn new(expr: &Expr, options: ScanOptions) -> PlyScan {
        let (_, of_plies) = expr.clone().split_by_level();
        PlyScan {
            plan: Plan::candidates(expr, options),
            tracer: (of_plies != Expr::Constant(true)).then(|| Tracer::new(&[of_plies], options)),
        }
    }

    pub fn filters_plies(&self) -> bool {
        self.tracer.is_some()
    }

    /// In order, for games that the plan has selected.
    pub fn stretches(&self, unit: &Unit, games: &Bits) -> Result<Vec<Stretch>> {
        let Some(tracer) = &self.tracer else {
            let scores = unit.scores(false)?;
            return Ok(games
                .iter()
                .map(|place| Stretch { place, plies: 0..scores.positions(place) })
                .collect());
        };
        let mut stretches = Vec::new();
        tracer.trace_unit(unit, games, |place, _, trace| {
            stretches.extend(trace.runs().map(|plies| Stretch { place, plies }))
        })?;
        Ok(stretches)
    }

    /// Folds every unit's stretches, in parallel, and merges the results.
    pub fn fold<T: Default + Send>(
        &self,
        corpus: &Corpus,
        of_unit: impl Fn(&Unit, &[Stretch]) -> Result<T> + Sync,
        merge: impl Fn(T, T) -> T + Sync,
    ) -> Result<T> {
        use rayon::prelude::*;
        let units = corpus.units();
        let results =
            units.par_iter().map(|unit| of_unit(unit, &self.stretches(unit, &self.plan.select(unit)?.0)?));
        results.try_reduce(T::default, |a, b| Ok(merge(a, b)))
    }

    /// The rows of some stretches, a batch at a time: the number of rows, and the columns.
    pub fn batches(
        unit: Unit,
        stretches: Vec<Stretch>,
        columns: Arc<[PlyTableColumn]>,
    ) -> Result<impl Iterator<Item = Result<(usize, Vec<ArrayRef>)>> + Send + use<>> {
        let mut places: Vec<usize> = stretches.iter().map(|stretch| stretch.place).collect();
        places.dedup();
        let of_games = columns
            .iter()
            .map(|column| column.of_game().map(|column| unit.array(column, &places)).transpose());
        let of_games = of_games.collect::<Result<_>>()?;
        Ok(Batches { unit, stretches, done: 0, places, columns, of_games })
    }
}

struct Batches {
    unit: Unit,
    stretches: Vec<Stretch>,
    done: usize,
    places: Vec<usize>,
    columns: Arc<[PlyTableColumn]>,
    /// For each column of `games`, its values at `places`.
    of_games: Vec<Option<ArrayRef>>,
}

/// What the columns that need replay are made from.
#[derive(Default)]
struct Replayed {
    rows: Vec<PlyRow>,
    sans: Vec<Option<String>>,
    spent: Vec<Option<f64>>,
}

impl Iterator for Batches {
    type Item = Result<(usize, Vec<ArrayRef>)>;

    fn next(&mut self) -> Option<Self::Item> {
        let (start, mut rows) = (self.done, 0);
        while let Some(stretch) = self.stretches.get(self.done).filter(|_| rows < BATCH_ROWS) {
            rows += stretch.plies.len();
            self.done += 1;
        }
        (rows > 0).then(|| Ok((rows, self.arrays(&self.stretches[start..self.done])?)))
    }
}

impl Batches {
    fn arrays(&self, stretches: &[Stretch]) -> Result<Vec<ArrayRef>> {
        let replayed = if self.of_games.iter().any(Option::is_none) {
            self.replay(stretches)?
        } else {
            Replayed::default()
        };
        let mut games = Vec::new();
        for stretch in stretches.iter().filter(|_| self.of_games.iter().any(Option::is_some)) {
            games.resize(
                games.len() + stretch.plies.len(),
                self.places.partition_point(|&place| place < stretch.place) as u32,
            );
        }
        let games = UInt32Array::from(games);
        let positions = || replayed.rows.iter().map(|row| &row.position);
        let array = |(column, of_games): (&PlyTableColumn, &Option<ArrayRef>)| -> Result<ArrayRef> {
            Ok(match (column, of_games) {
                (_, Some(values)) => take(values, &games, None)?,
                (PlyTableColumn::Stored(column), _) => column.array(&replayed.rows),
                (PlyTableColumn::San, _) => {
                    Arc::new(replayed.sans.iter().map(Option::as_deref).collect::<StringArray>())
                }
                (PlyTableColumn::Uci, _) => Arc::new(
                    positions().map(|ply| Some(ply.last_move.parts()?.uci())).collect::<StringArray>(),
                ),
                (PlyTableColumn::TimeSpent, _) => Arc::new(replayed.spent.iter().collect::<Float64Array>()),
                _ => board::array(positions(), None),
            })
        };
        self.columns.iter().zip(&self.of_games).map(array).collect()
    }

    fn replay(&self, stretches: &[Stretch]) -> Result<Replayed> {
        let (wants_san, wants_spent) =
            (self.columns.contains(&PlyTableColumn::San), self.columns.contains(&PlyTableColumn::TimeSpent));
        let scores = self.unit.scores(self.columns.iter().any(|column| column.reads_notes()))?;
        let increment = self.unit.values(Field::TimeIncrement)?;
        let mut replayed = Replayed::default();
        replayed.rows.reserve(stretches.iter().map(|stretch| stretch.plies.len()).sum());
        for of_game in stretches.chunk_by(|a, b| a.place == b.place) {
            let place = of_game[0].place;
            let score = scores.get(place)?;
            let (mut wanted, mut before) = (of_game, None::<State>);
            for row in PlyRow::all(self.unit.id(place), score) {
                let Some((stretch, later)) = wanted.split_first() else { break };
                if stretch.plies.contains(&row.ply) {
                    replayed.rows.push(row);
                    if wants_san {
                        replayed.sans.push(before.map(|before| before.san(row.position.last_move)));
                    }
                    if wants_spent {
                        replayed.spent.push(score.seconds_spent(row.ply, increment(place).unwrap_or(0)));
                    }
                }
                wanted = if row.ply + 1 == stretch.plies.end { later } else { wanted };
                before = Some(row.position.state);
            }
        }
        Ok(replayed)
    }
}
