//! This module defines and builds the columns of `plies` that describe the last move, and judge it by the evaluations.
//!
//! They are not stored. They are computed from a game's 16-bit move words and evaluations, without replaying boards.
//! All are NULL at ply 0, to which no move leads. A null move has a mover, but no piece and no squares.

use std::ops::Range;
use std::sync::Arc;

use arrow::array::{ArrayRef, Float64Builder, Int32Builder, StringArray};
use arrow::buffer::{BooleanBuffer, NullBuffer, OffsetBuffer};
use arrow::datatypes::DataType;
use plyscan_engine::chess::{
    Eval, GameMoves, Judgement, Keyword, MoveWord, Origins, Sidecar, Verdict, role_name,
};
use shakmaty::{Color, Role, Square};

use crate::Result;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MoveColumn {
    Mover,
    Piece,
    From,
    To,
    Captured,
    PieceOrigin,
    CapturedOrigin,
    EvalBefore,
    MateBefore,
    CentipawnLoss,
    Accuracy,
    Judgement,
}

impl Keyword for MoveColumn {
    const ALL: &[(MoveColumn, &str)] = &[
        (MoveColumn::Mover, "mover"),
        (MoveColumn::Piece, "piece"),
        (MoveColumn::From, "from_square"),
        (MoveColumn::To, "to_square"),
        (MoveColumn::Captured, "captured"),
        (MoveColumn::PieceOrigin, "piece_origin"),
        (MoveColumn::CapturedOrigin, "captured_origin"),
        (MoveColumn::EvalBefore, "eval_cp_before"),
        (MoveColumn::MateBefore, "eval_mate_before"),
        (MoveColumn::CentipawnLoss, "cp_loss"),
        (MoveColumn::Accuracy, "accuracy"),
        (MoveColumn::Judgement, "judgement"),
    ];
}

const SQUARE_NAMES: &str = "a1b1c1d1e1f1g1h1a2b2c2d2e2f2g2h2a3b3c3d3e3f3g3h3a4b4c4d4e4f4g4h4\
    a5b5c5d5e5f5g5h5a6b6c6d6e6f6g6h6a7b7c7d7e7f7g7h7a8b8c8d8e8f8g8h8";

impl MoveColumn {
    pub fn all() -> impl Iterator<Item = MoveColumn> {
        MoveColumn::ALL.iter().map(|&(column, _)| column)
    }

    pub fn data_type(self) -> DataType {
        match self {
            MoveColumn::EvalBefore | MoveColumn::MateBefore | MoveColumn::CentipawnLoss => DataType::Int32,
            MoveColumn::Accuracy => DataType::Float64,
            _ => DataType::Utf8,
        }
    }

    /// Returns the possible values of a text column. The list is empty for other columns.
    pub fn categories(self) -> Vec<&'static str> {
        use MoveColumn::{
            Accuracy, Captured, CapturedOrigin, CentipawnLoss, EvalBefore, From, MateBefore, Mover, Piece,
            PieceOrigin, To,
        };
        match self {
            Mover => Color::names().collect(),
            Piece | Captured => Role::ALL.map(role_name).to_vec(),
            From | To | PieceOrigin | CapturedOrigin => {
                (0..64).map(|square| &SQUARE_NAMES[2 * square..][..2]).collect()
            }
            MoveColumn::Judgement => Judgement::names().collect(),
            EvalBefore | MateBefore | CentipawnLoss | Accuracy => Vec::new(),
        }
    }

    /// Returns whether a row's value depends on all the moves from the start of the game.
    pub fn follows_pieces(self) -> bool {
        matches!(self, MoveColumn::PieceOrigin | MoveColumn::CapturedOrigin)
    }

    /// Returns the optional per-move data that the column needs beside the moves.
    pub fn sidecars(self) -> &'static [Sidecar] {
        let needs_evals = self == MoveColumn::Judgement || self.data_type() != DataType::Utf8;
        if needs_evals { &[Sidecar::Evals] } else { &[] }
    }
}

/// The category index that stands for NULL.
const NO_CATEGORY: u8 = u8::MAX;
/// The longest run of plies that is copied at this fixed length, which takes a single store.
const SHORT_RUN: usize = 16;

pub struct MoveColumnBuilder {
    column: MoveColumn,
    /// The category index of each row. Only one of `categories`, `integers` and `fractions` is used, by the column's
    /// type.
    categories: Vec<u8>,
    integers: Int32Builder,
    fractions: Float64Builder,
    /// A reusable buffer for the category of every ply of one game.
    game_buffer: Vec<u8>,
}

impl MoveColumnBuilder {
    pub fn new(column: MoveColumn) -> MoveColumnBuilder {
        MoveColumnBuilder {
            column,
            categories: Vec::new(),
            integers: Int32Builder::new(),
            fractions: Float64Builder::new(),
            game_buffer: Vec::new(),
        }
    }

    /// Appends a row for each ply in `runs`, which are non-empty ranges of one game's plies in ascending order.
    #[inline(always)]
    pub fn append(
        &mut self,
        moves: &GameMoves<'_>,
        runs: impl DoubleEndedIterator<Item = Range<usize>> + Clone,
    ) {
        let before = |ply: usize| ply.checked_sub(1).map_or(Eval::NONE, |earlier| moves.eval_at(earlier));
        let verdict = |ply: usize| Verdict::at_ply(moves, ply);
        let square = |square: Square| square as u8;
        let role = |role: Role| role as u8 - 1;
        match self.column {
            MoveColumn::Mover => self.append_from_words(moves, runs, |word| Some(word.color().index() as u8)),
            MoveColumn::Piece => self.append_from_words(moves, runs, |word| Some(role(word.parts()?.role))),
            MoveColumn::From => {
                self.append_from_words(moves, runs, |word| (!word.is_null()).then(|| square(word.ends()[0])))
            }
            MoveColumn::To => {
                self.append_from_words(moves, runs, |word| (!word.is_null()).then(|| square(word.ends()[1])))
            }
            MoveColumn::Captured => {
                self.append_from_words(moves, runs, |word| word.parts()?.captured.map(role))
            }
            MoveColumn::PieceOrigin => self.append_from_origins(moves, runs, |origins, word| {
                (!word.is_null()).then(|| origins.play(word))
            }),
            MoveColumn::CapturedOrigin => self.append_from_origins(moves, runs, |origins, word| {
                if word.is_null() {
                    return None;
                }
                let victim = origins.victim_origin(word);
                origins.play(word);
                victim
            }),
            MoveColumn::EvalBefore => {
                self.integers.extend(runs.flatten().map(|ply| before(ply).centipawns_column()))
            }
            MoveColumn::MateBefore => self.integers.extend(runs.flatten().map(|ply| before(ply).mate())),
            MoveColumn::CentipawnLoss => {
                self.integers.extend(runs.flatten().map(|ply| verdict(ply).map(Verdict::centipawn_loss)));
            }
            MoveColumn::Accuracy => {
                self.fractions.extend(runs.flatten().map(|ply| verdict(ply).map(Verdict::accuracy)))
            }
            MoveColumn::Judgement => self.categories.extend(runs.flatten().map(|ply| {
                verdict(ply)
                    .and_then(Verdict::judgement)
                    .map_or(NO_CATEGORY, |judgement| judgement.index() as u8)
            })),
        }
    }

    /// Appends the rows of a column whose category index follows from the move word alone.
    #[inline(always)]
    fn append_from_words(
        &mut self,
        moves: &GameMoves<'_>,
        runs: impl Iterator<Item = Range<usize>>,
        category: impl Fn(MoveWord) -> Option<u8>,
    ) {
        for plies in runs {
            let words = &moves.words[self.moves_to(plies)];
            self.categories.extend(words.iter().map(|&word| category(word).unwrap_or(NO_CATEGORY)));
        }
    }

    /// Appends the rows of a column that needs the starting square of a piece. `play` is called for every move from the
    /// start of the game to the end of the last run.
    #[inline(always)]
    fn append_from_origins(
        &mut self,
        moves: &GameMoves<'_>,
        runs: impl DoubleEndedIterator<Item = Range<usize>> + Clone,
        play: impl Fn(&mut Origins, MoveWord) -> Option<Square>,
    ) {
        let played = runs.clone().next_back().map_or(0, |last| last.end - 1);
        let mut origins = Origins::AT_START;
        let squares = moves.words[..played].iter().map(|&word| play(&mut origins, word));
        self.game_buffer.clear();
        self.game_buffer.push(NO_CATEGORY);
        self.game_buffer.extend(squares.map(|square| square.map_or(NO_CATEGORY, |square| square as u8)));
        self.game_buffer.extend([NO_CATEGORY; SHORT_RUN]);
        for plies in runs {
            if plies.len() <= SHORT_RUN {
                let end = self.categories.len() + plies.len();
                self.categories.extend_from_slice(&self.game_buffer[plies.start..][..SHORT_RUN]);
                self.categories.truncate(end);
            } else {
                self.categories.extend_from_slice(&self.game_buffer[plies]);
            }
        }
    }

    /// Returns the indices of the moves that lead to these plies. If they include ply 0, to which no move leads, it
    /// also appends that ply's NULL row.
    #[inline(always)]
    fn moves_to(&mut self, plies: Range<usize>) -> Range<usize> {
        if plies.start == 0 {
            self.categories.push(NO_CATEGORY);
        }
        plies.start.saturating_sub(1)..plies.end - 1
    }

    /// Takes the rows so far out of the builder of a text column, as indices into its categories. NULL has a greater
    /// index than any category.
    #[inline(always)]
    pub fn drain_categories(&mut self) -> impl Iterator<Item = u8> {
        self.categories.drain(..)
    }

    pub fn finish(mut self) -> Result<ArrayRef> {
        Ok(match self.column.data_type() {
            DataType::Int32 => Arc::new(self.integers.finish()),
            DataType::Float64 => Arc::new(self.fractions.finish()),
            _ => Arc::new(category_strings(&self.categories, &self.column.categories())?),
        })
    }
}

/// Builds a string column from indices into `names`, where [`NO_CATEGORY`] is NULL.
fn category_strings(indices: &[u8], names: &[&str]) -> Result<StringArray> {
    /// The length to which every name is padded; no name is longer. A copy of a fixed length is a single store.
    const PADDED_LEN: usize = 16;
    let mut padded = [([0u8; PADDED_LEN], 0); 256];
    for ((letters, len), name) in padded.iter_mut().zip(names) {
        letters[..name.len()].copy_from_slice(name.as_bytes());
        *len = name.len();
    }
    let longest = names.iter().map(|name| name.len()).max().unwrap_or(0);
    let (mut text, mut end) = (vec![0; longest * indices.len() + PADDED_LEN], 0);
    let mut ends = Vec::with_capacity(indices.len() + 1);
    ends.push(0);
    ends.extend(indices.iter().map(|&index| {
        let (letters, len) = &padded[usize::from(index)];
        text[end..end + PADDED_LEN].copy_from_slice(letters);
        end += len;
        end as i32
    }));
    text.truncate(end);
    let known =
        NullBuffer::new(BooleanBuffer::collect_bool(indices.len(), |row| indices[row] != NO_CATEGORY));
    Ok(StringArray::try_new(OffsetBuffer::new(ends.into()), text.into(), Some(known))?)
}
