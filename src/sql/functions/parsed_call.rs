//! This module evaluates an expression of the query language on a column of boards (positions) or of scores (the moves
//! of games).
//!
//! A [`ParsedCall`] compiles its expression at most once for each of the two, and reuses the result for every batch.

use std::sync::{Arc, OnceLock};

use arrow::array::{Array, ArrayRef, BooleanArray, Int32Array, ListArray};
use arrow::buffer::BooleanBuffer;
use arrow::datatypes::{DataType, Int32Type};
use datafusion::logical_expr::{ColumnarValue, ScalarFunctionArgs, ScalarUDFImpl, Signature, Volatility};
use plyscan_engine::chess::Ply;
use plyscan_engine::cpu::VectorLevel;
use plyscan_engine::kernel::{Boards, Evaluator, Program};
use plyscan_engine::language::Expr;
use plyscan_store::background::check_cancelled;
use plyscan_store::columns::{board, score};
use plyscan_store::corpus::Corpus;
use plyscan_store::scan::{PlyMatcher, ScanOptions, Trace};

use super::argument_type::compared_by_identity;
use super::imported::restored;
use crate::Result;
use crate::catalog::Catalog;
use crate::errors::into_datafusion;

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
pub struct ParsedCall {
    pub function: String,
    pub arguments: Vec<String>,
    pub answer: Answer,
    pub expr: Expr,
    /// The program for boards. It and `for_scores` are compiled on first use, as a call that moves into the scan
    /// needs neither.
    for_boards: OnceLock<Program>,
    for_scores: OnceLock<PlyMatcher>,
}

impl ParsedCall {
    pub fn new(function: &str, arguments: &[String], answer: Answer, expr: Expr) -> ParsedCall {
        ParsedCall {
            function: function.to_owned(),
            arguments: arguments.to_vec(),
            answer,
            expr,
            for_boards: OnceLock::new(),
            for_scores: OnceLock::new(),
        }
    }

    pub fn evaluate(&self, corpus: &Corpus, subjects: &dyn Array) -> Result<ArrayRef> {
        if !score::is_score(subjects.data_type()) {
            return self.evaluate_boards(subjects);
        }
        let matcher = self
            .for_scores
            .get_or_init(|| PlyMatcher::new(std::slice::from_ref(&self.expr), ScanOptions::default()));
        Ok(self.answer.array(evaluate_scores(corpus, matcher, &[self.answer], subjects)?.swap_remove(0)))
    }

    fn evaluate_boards(&self, boards: &dyn Array) -> Result<ArrayRef> {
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
        evaluator.check()?;
        let values = BooleanBuffer::new(words.into(), 0, boards.len());
        Ok(Arc::new(BooleanArray::new(values, boards.logical_nulls())))
    }
}

/// Replays each game once, and returns a column of answers for each of the matcher's expressions. `answers` says what
/// to compute for each expression.
fn evaluate_scores(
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

/// The function `replay_once(score)`, which answers several calls on a game in one replay of its moves. Its result is a
/// list with one integer for each call, in their order. Only the planner makes it, and no session knows it by name.
pub struct ReplayOnce {
    pub catalog: Arc<Catalog>,
    pub parsed_calls: Vec<Arc<ParsedCall>>,
    matcher: PlyMatcher,
    signature: Signature,
}

compared_by_identity!(ReplayOnce);

impl ReplayOnce {
    pub fn new(catalog: Arc<Catalog>, parsed_calls: Vec<Arc<ParsedCall>>) -> ReplayOnce {
        let exprs: Vec<_> = parsed_calls.iter().map(|parsed| parsed.expr.clone()).collect();
        let matcher = PlyMatcher::new(&exprs, ScanOptions::default());
        ReplayOnce { catalog, parsed_calls, matcher, signature: Signature::any(1, Volatility::Immutable) }
    }

    fn identity(&self) -> Vec<(&str, &[String])> {
        self.parsed_calls.iter().map(|parsed| (&*parsed.function, &*parsed.arguments)).collect()
    }
}

impl ScalarUDFImpl for ReplayOnce {
    fn name(&self) -> &str {
        "replay_once"
    }

    fn signature(&self) -> &Signature {
        &self.signature
    }

    fn return_type(&self, _: &[DataType]) -> datafusion::error::Result<DataType> {
        Ok(DataType::new_list(DataType::Int32, true))
    }

    fn invoke_with_args(&self, call: ScalarFunctionArgs) -> datafusion::error::Result<ColumnarValue> {
        let answers: Vec<_> = self.parsed_calls.iter().map(|parsed| parsed.answer).collect();
        let scores = restored(call.args[0].to_array(call.number_rows)?).map_err(into_datafusion)?;
        let columns = evaluate_scores(&self.catalog.corpus, &self.matcher, &answers, &scores)
            .map_err(into_datafusion)?;
        let lists = (0..call.number_rows).map(|row| Some(columns.iter().map(move |values| values[row])));
        Ok(ColumnarValue::Array(Arc::new(ListArray::from_iter_primitive::<Int32Type, _, _>(lists))))
    }
}
