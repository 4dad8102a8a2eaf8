//! This module builds one column of the table `plies` from the moves of games.
//!
//! Each kind of column has its own builder, so that a query replays no more of a game than its columns need.

use std::ops::Range;
use std::sync::Arc;

use arrow::array::{ArrayRef, Float64Builder, Int32Builder};
use plyscan_engine::chess::{
    Elapsed, GameMoves, MoveText, Planes, SanTable, Sidecars, Tags, Variations, is_checked,
};
use plyscan_engine::pgn;
use plyscan_engine::real::Real;
use shakmaty::Color;
use shakmaty::attacks::king_attacks;

use crate::Result;
use crate::columns::{
    AnalysisColumn, AnalysisColumnBuilder, BeforeColumn, Column, LineColumn, MoveColumnBuilder, MoveTexts,
    PlyColumn, PlyRows, Texts, TrainingColumnBuilder, UserColumn, board,
};
use crate::corpus::{Morsel, MorselMoves};
use crate::scan::PlyRange;

/// The data that the column `time_spent` needs of a game besides its moves and clocks.
#[derive(Clone, Copy)]
pub struct ClockRules<'a> {
    /// The game's tags, which give its time control, or `None` if the game has no clocks.
    pub tags: Option<&'a Tags>,
    /// The time that the game states for each move, if it states any.
    pub elapsed: &'a [Elapsed],
}

impl ClockRules<'_> {
    /// Returns a function from a ply to the seconds spent on the move that led to it. A time that the game states is
    /// preferred to one that is worked out from its clocks.
    pub fn seconds_spent(self, moves: GameMoves<'_>) -> impl Fn(usize) -> Option<f64> {
        let by_clocks =
            self.tags.map_or(Vec::new(), |tags| pgn::timing(tags, moves.clocks).seconds_spent(moves));
        let stated = move |ply: usize| self.elapsed.get(ply.checked_sub(1)?)?.0.seconds();
        move |ply| stated(ply).or_else(|| *by_clocks.get(ply)?)
    }
}

pub enum ColumnBuilder {
    Stored(PlyColumn, Vec<u64>),
    San(MoveTexts),
    Uci(MoveTexts),
    TimeSpent(Float64Builder),
    Board(board::Builder),
    Move(MoveColumnBuilder),
    Line(LineColumn, Int32Builder),
    Analysis(AnalysisColumnBuilder),
    User(UserColumn, Vec<Real>),
    Fen(board::Builder),
    /// The clock of the side to move, which is the one that it had after its previous move.
    OwnClock(Float64Builder),
    Training(TrainingColumnBuilder),
}

/// To reach a board that is more plies ahead than this, it is faster to replay only the pieces from the game's start.
const MOST_PASSED_PLIES: usize = 24;

impl ColumnBuilder {
    /// Creates a builder with capacity for `rows` rows. Returns `None` for a column that repeats one of `games`.
    ///
    /// The builder of a column that [looks before the move](looks_before_move) must be given the plies before its rows.
    pub fn new(column: Column, rows: usize) -> Option<ColumnBuilder> {
        match column {
            Column::Game(_) | Column::Ply(PlyColumn::GameId) | Column::Mover(_) => None,
            Column::Move(column) => Some(ColumnBuilder::Move(MoveColumnBuilder::new(column))),
            Column::Ply(column) => Some(ColumnBuilder::Stored(column, Vec::with_capacity(rows))),
            Column::Line(column) => Some(ColumnBuilder::Line(column, Int32Builder::with_capacity(rows))),
            Column::Analysis(column) => Some(ColumnBuilder::Analysis(AnalysisColumnBuilder::new(column))),
            Column::User(column) => Some(ColumnBuilder::User(column, Vec::with_capacity(rows))),
            Column::San => Some(ColumnBuilder::San(MoveTexts::with_capacity(rows))),
            Column::Uci => Some(ColumnBuilder::Uci(MoveTexts::with_capacity(rows))),
            Column::TimeSpent => Some(ColumnBuilder::TimeSpent(Float64Builder::with_capacity(rows))),
            Column::Board => Some(ColumnBuilder::Board(board::Builder::with_capacity(rows))),
            Column::Before(BeforeColumn::MoveNumber) => {
                ColumnBuilder::new(Column::Ply(PlyColumn::MoveNumber), rows)
            }
            Column::Before(BeforeColumn::Phase) => ColumnBuilder::new(Column::Ply(PlyColumn::Phase), rows),
            Column::Before(BeforeColumn::Board) => ColumnBuilder::new(Column::Board, rows),
            Column::Before(BeforeColumn::BestMove) => {
                ColumnBuilder::new(Column::Analysis(AnalysisColumn::BestMove), rows)
            }
            Column::Before(BeforeColumn::Fen) => {
                Some(ColumnBuilder::Fen(board::Builder::with_capacity(rows)))
            }
            Column::Before(BeforeColumn::Clock) => {
                Some(ColumnBuilder::OwnClock(Float64Builder::with_capacity(rows)))
            }
            Column::Training(column) => {
                Some(ColumnBuilder::Training(TrainingColumnBuilder::new(column, rows)))
            }
        }
    }

    /// Appends the plies of `ranges`, which are of one line and in ascending order. `rows` must cover the plies from
    /// the start of the first range to the end of the last. `variations` are those of the line's game.
    #[inline(always)]
    pub fn append(
        &mut self,
        rows: &mut PlyRows<'_>,
        ranges: &[PlyRange],
        clock_rules: ClockRules<'_>,
        variations: &Variations,
    ) {
        let (moves, first) = (rows.moves, rows.plies.start);
        match self {
            ColumnBuilder::Stored(column, keys) => append_keys(*column, rows, ranges, keys),
            ColumnBuilder::Move(builder) => {
                builder.append(&moves, ranges.iter().map(|range| range.plies.clone()))
            }
            ColumnBuilder::Line(column, values) => {
                let value = column.value(ranges[0].line, variations);
                values.extend(plies_of(ranges).map(|_| value));
            }
            ColumnBuilder::Analysis(builder) => builder.append(&moves, plies_of(ranges)),
            ColumnBuilder::User(column, values) => {
                values.extend(plies_of(ranges).map(moves.column(column.name)))
            }
            ColumnBuilder::San(texts) => append_san(rows, ranges, texts),
            ColumnBuilder::Uci(texts) => {
                for ply in plies_of(ranges) {
                    texts.push(MoveText::uci_of_word(moves.move_to(ply), moves.castling_mode));
                }
            }
            ColumnBuilder::TimeSpent(seconds) => {
                let spent = clock_rules.seconds_spent(moves);
                seconds.extend(plies_of(ranges).map(spent));
            }
            ColumnBuilder::OwnClock(seconds) => {
                seconds.extend(plies_of(ranges).map(|ply| moves.clock_at(ply.checked_sub(1)?).seconds()));
            }
            ColumnBuilder::Training(builder) => builder.append(&moves, plies_of(ranges)),
            ColumnBuilder::Board(boards) | ColumnBuilder::Fen(boards) => {
                let (mut positions, mut next) = (moves.plies_in(rows.plies.clone()), first);
                for PlyRange { plies, .. } in ranges {
                    if plies.start > next + MOST_PASSED_PLIES {
                        (positions, next) = (moves.plies_in(plies.start..rows.plies.end), plies.start);
                    }
                    for (ply, position) in (next..plies.end).zip(&mut positions) {
                        if ply >= plies.start {
                            boards.push(&position, moves.castling_mode);
                        }
                    }
                    next = plies.end;
                }
            }
        }
    }

    pub fn finish(self, texts: &mut Texts) -> Result<ArrayRef> {
        match self {
            ColumnBuilder::Stored(column, keys) => Ok(column.array(keys, texts)),
            ColumnBuilder::San(texts) | ColumnBuilder::Uci(texts) => texts.finish(),
            ColumnBuilder::TimeSpent(mut seconds) | ColumnBuilder::OwnClock(mut seconds) => {
                Ok(Arc::new(seconds.finish()))
            }
            ColumnBuilder::Move(builder) => builder.finish(),
            ColumnBuilder::Line(_, mut values) => Ok(Arc::new(values.finish())),
            ColumnBuilder::Analysis(builder) => Ok(builder.finish()),
            ColumnBuilder::User(column, values) => Ok(column.array(&values)),
            ColumnBuilder::Board(boards) => Ok(boards.finish(None)),
            ColumnBuilder::Fen(boards) => Ok(boards.finish_as_fens()),
            ColumnBuilder::Training(builder) => builder.finish(),
        }
    }
}

/// Returns whether a column of `moves` is built from the ply before its row's.
pub fn looks_before_move(column: Column) -> bool {
    matches!(column, Column::Before(_) | Column::Training(_))
}

/// Returns a reader of the morsel's moves, with all that these columns need beside them.
pub fn moves_for<'a>(morsel: &'a Morsel, columns: &[Column]) -> Result<MorselMoves<'a>> {
    let of_user = columns.iter().filter_map(|column| match column {
        Column::User(column) => Some(column.name),
        _ => None,
    });
    let moves = morsel.moves(sidecars_for(columns))?.with_columns(of_user)?;
    if columns.contains(&Column::San) { moves.with_checks() } else { Ok(moves) }
}

pub fn sidecars_for(columns: &[Column]) -> Sidecars {
    columns.iter().flat_map(|column| column.sidecars()).copied().collect()
}

/// Returns the plies from the start of a game's first range to the end of its last.
#[inline(always)]
pub fn span(ranges: &[PlyRange]) -> Range<usize> {
    ranges[0].plies.start..ranges[ranges.len() - 1].plies.end
}

#[inline(always)]
pub fn plies_of(ranges: &[PlyRange]) -> impl Iterator<Item = usize> + Clone {
    ranges.iter().flat_map(|range| range.plies.clone())
}

/// Appends the keys of a stored column for `ranges`, whose [`span`] `rows` must cover.
#[inline(always)]
pub fn append_keys(column: PlyColumn, rows: &mut PlyRows<'_>, ranges: &[PlyRange], keys: &mut Vec<u64>) {
    if ranges.len() > 1 && !column.needs_replay() {
        for PlyRange { plies, .. } in ranges {
            column.keys(&mut PlyRows::new(rows.game, rows.moves, plies.clone(), &mut Vec::new()), keys);
        }
        return;
    }
    let (start, first) = (keys.len(), rows.plies.start);
    column.keys(rows, keys);
    let mut end = start + ranges[0].plies.len();
    for PlyRange { plies, .. } in &ranges[1..] {
        keys.copy_within(start + plies.start - first..start + plies.end - first, end);
        end += plies.len();
    }
    keys.truncate(end);
}

#[inline(always)]
fn append_san(rows: &mut PlyRows<'_>, ranges: &[PlyRange], texts: &mut MoveTexts) {
    let (moves, first) = (rows.moves, rows.plies.start);
    let boards = rows.boards();
    for range in ranges {
        if range.plies.start == 0 {
            texts.push(None);
        }
        for ply in range.plies.start.max(1)..range.plies.end {
            texts.push(san_at(&moves, ply, [&boards[ply - first], &boards[ply - first + 1]]));
        }
    }
}

/// Writes the move that leads to a ply after the first, given the boards before and after it.
#[inline(always)]
pub fn san_at(moves: &GameMoves<'_>, ply: usize, [before, after]: [&Planes; 2]) -> Option<MoveText> {
    let is_check = gives_check(moves, ply, after);
    // Only a game's last move can be mate.
    let suffix = if ply == moves.words.len() && is_check && !king_can_flee(after, moves.turn_at(ply)) {
        moves.state_at(ply).and_then(|state| state.check_suffix())
    } else {
        is_check.then_some(b'+')
    };
    SanTable::get().san(before, moves.words[ply - 1], suffix)
}

/// Returns whether the move that leads to a ply after the first gives check. `board` is the board of that ply.
#[inline(always)]
pub fn gives_check(moves: &GameMoves<'_>, ply: usize, board: &Planes) -> bool {
    match moves.checks {
        Some(checks) => checks.get(ply - 1),
        None => is_checked(board, moves.turn_at(ply)),
    }
}

/// Returns whether a side's king has a safe square to go to. That rules out most mates without generating moves.
fn king_can_flee(board: &Planes, color: Color) -> bool {
    let Some(king) = board.pieces(color.king()).first() else { return false };
    let without_king = board.without(king);
    let mut squares = (king_attacks(king) & !board.side(color)).into_iter();
    squares.any(|square| without_king.attackers(square, !color).is_empty())
}
