//! Evaluates an expression of the query language on a column of boards (positions) or of scores (the moves of games).
//!
//! A [`Question`] compiles its expression at most once for each of the two, and reuses the result for every batch.

use std::sync::{Arc, OnceLock};

use arrow::array::{Array, ArrayRef, BooleanArray, Int32Array};
use arrow::buffer::BooleanBuffer;
use arrow::datatypes::DataType;
use plyscan_engine::chess::Ply;
use plyscan_engine::cpu::VectorLevel;
use plyscan_engine::kernel::{Boards, Evaluator, Program};
use plyscan_engine::language::Expr;
use plyscan_store::background::check_cancelled;
use plyscan_store::columns::{board, score};
use plyscan_store::corpus::Corpus;
use plyscan_store::scan::{PlyMatcher, ScanOptions, Trace};

use crate::Result;

/// The result that a function derives from the plies at which its expression holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    /// The result says whether the expression holds at the board, or at some ply of the game.
    Holds,
    FirstPly,
    Count,
}

impl Answer {
    pub fn data_type(self) -> DataType {
        match self {
            Answer::Holds => DataType::Boolean,
            Answer::FirstPly | Answer::Count => DataType::Int32,
        }
    }

    fn value_from_trace(self, trace: Trace<'_>) -> Option<i32> {
        match self {
            Answer::Holds => Some(trace.first().is_some().into()),
            Answer::FirstPly => trace.first().map(|ply| ply as i32),
            Answer::Count => Some(trace.count() as i32),
        }
    }

    fn array(self, values: Vec<Option<i32>>) -> ArrayRef {
        match self {
            Answer::Holds => {
                Arc::new(values.into_iter().map(|value| Some(value? != 0)).collect::<BooleanArray>())
            }
            Answer::FirstPly | Answer::Count => Arc::new(Int32Array::from(values)),
        }
    }
}

/// A parsed call of a query function, without its board or score.
pub struct Question {
    pub function: String,
    pub arguments: Vec<String>,
    pub answer: Answer,
    pub expr: Expr,
    /// The program for boards. It and `for_scores` are compiled on first use, as a question that moves into the scan
    /// needs neither.
    for_boards: OnceLock<Program>,
    for_scores: OnceLock<PlyMatcher>,
}

impl Question {
    pub fn new(function: &str, arguments: &[String], answer: Answer, expr: Expr) -> Question {
        Question {
            function: function.to_owned(),
            arguments: arguments.to_vec(),
            answer,
            expr,
            for_boards: OnceLock::new(),
            for_scores: OnceLock::new(),
        }
    }

    pub fn ask(&self, corpus: &Corpus, subjects: &dyn Array) -> Result<ArrayRef> {
        if !score::is_score(subjects.data_type()) {
            return self.ask_boards(subjects);
        }
        let matcher = self
            .for_scores
            .get_or_init(|| PlyMatcher::new(std::slice::from_ref(&self.expr), ScanOptions::default()));
        Ok(self.answer.array(ask_scores(corpus, matcher, &[self.answer], subjects)?.swap_remove(0)))
    }

    fn ask_boards(&self, boards: &dyn Array) -> Result<ArrayRef> {
        let program = self.for_boards.get_or_init(|| Program::plain([&self.expr]));
        let (mut evaluator, mut words) = (Evaluator::new(program, VectorLevel::best()), Vec::new());
        for start in (0..boards.len()).step_by(Boards::AT_A_TIME) {
            check_cancelled()?;
            let plies: Vec<Ply> =
                board::read(&boards.slice(start, Boards::AT_A_TIME.min(boards.len() - start)))?.collect();
            for holds in evaluator.run(&mut Boards::new(&plies), &[]) {
                words.extend_from_slice(holds.words());
            }
        }
        Ok(Arc::new(BooleanArray::new(
            BooleanBuffer::new(words.into(), 0, boards.len()),
            boards.logical_nulls(),
        )))
    }
}

/// Replays each game once, and returns a column of answers for each of the matcher's expressions. `answers` says what
/// to compute for each expression.
pub fn ask_scores(
    corpus: &Corpus,
    matcher: &PlyMatcher,
    answers: &[Answer],
    scores: &dyn Array,
) -> Result<Vec<Vec<Option<i32>>>> {
    let column = score::ScoreColumn::read(scores)?;
    let rows: Vec<_> = (0..scores.len()).map(|row| column.get(row)).collect();
    let mut values = vec![vec![None; rows.len()]; answers.len()];
    matcher.trace_rows(corpus, &rows, |row, expr, trace| {
        values[expr][row] = answers[expr].value_from_trace(trace)
    })?;
    Ok(values)
}
