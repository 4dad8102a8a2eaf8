//! Functions that ask the language about a `board` or a `score`: each position predicate, `holds`,
//! `matches` and their kin, and the user's definitions.

use std::sync::{Arc, Mutex, PoisonError};

use arrow::array::{Array, ArrayRef, AsArray, BooleanArray, Int32Array, UInt32Array, new_null_array};
use arrow::buffer::BooleanBuffer;
use arrow::compute::{interleave, take};
use arrow::datatypes::{DataType, Field, FieldRef};
use datafusion::common::ScalarValue;
use datafusion::logical_expr::{
    ColumnarValue, Expr as SqlExpr, ReturnFieldArgs, ScalarFunctionArgs, ScalarUDFImpl, Signature,
};
use foldhash::HashMap;
use indexmap::IndexMap;

use super::parameters::{self, Parameter, identified_by_name};
use crate::chess::Ply;
use crate::corpus::{board, score};
use crate::kernel::{Boards, Evaluator, Program, VectorLevel};
use crate::language::{Definition, Expr, Query, Yields};
use crate::scan::{ScanOptions, Trace, Tracer};
use crate::sql::catalog::Catalog;
use crate::{Error, Result};

/// How many different lists of arguments a function keeps compiled.
const CACHED: usize = 256;
/// Boards are taken this many at a time, so that they stay in the cache.
const BOARDS: usize = 1024;

/// What a function makes of the plies at which its expression holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    /// It holds at this board.
    AtBoard,
    Ever,
    FirstPly,
    Count,
}

impl Answer {
    pub fn data_type(self) -> DataType {
        if matches!(self, Answer::AtBoard | Answer::Ever) { DataType::Boolean } else { DataType::Int32 }
    }

    fn of_trace(self, trace: Trace<'_>) -> Option<i32> {
        match self {
            Answer::AtBoard | Answer::Ever => Some(trace.first().is_some().into()),
            Answer::FirstPly => trace.first().map(|ply| ply as i32),
            Answer::Count => Some(trace.count() as i32),
        }
    }

    fn array(self, values: Vec<Option<i32>>) -> ArrayRef {
        match self.data_type() {
            DataType::Boolean => {
                Arc::new(values.into_iter().map(|value| Some(value? != 0)).collect::<BooleanArray>())
            }
            _ => Arc::new(Int32Array::from(values)),
        }
    }
}

/// Each of the tracer's expressions, answered for a column of scores.
pub fn answer_scores(
    catalog: &Catalog,
    tracer: &Tracer,
    answers: &[Answer],
    scores: &dyn Array,
) -> Result<Vec<Vec<Option<i32>>>> {
    let column = score::Column::read(scores)?;
    let rows: Vec<_> = (0..scores.len()).map(|row| column.get(row)).collect();
    let mut values = vec![vec![None; rows.len()]; answers.len()];
    tracer.trace_rows(&catalog.corpus, &rows, |row, expr, trace| {
        values[expr][row] = answers[expr].of_trace(trace)
    })?;
    Ok(values)
}

enum Compiled {
    OnBoards(Program),
    OnScores(Tracer),
}

enum Source {
    /// The one argument is a query.
    Text,
    /// The arguments are those of a definition.
    Definition(Definition),
}

pub struct QueryFunction {
    name: String,
    usage: String,
    meaning: String,
    source: Source,
    answer: Answer,
    pub catalog: Arc<Catalog>,
    compiled: Mutex<HashMap<Vec<String>, Arc<Compiled>>>,
}

identified_by_name!(QueryFunction);

const OF_TEXT: [(&str, Answer, &str); 5] = [
    ("holds(board, 'P')", Answer::AtBoard, "An expression of position predicates holds at the board"),
    ("matches(score, 'QUERY')", Answer::Ever, "The game matches"),
    ("ever(score, 'P')", Answer::Ever, "P holds at some ply"),
    ("first_ply(score, 'P')", Answer::FirstPly, "The first ply at which P holds, or NULL"),
    ("count_plies(score, 'P')", Answer::Count, "The number of plies at which P holds"),
];

impl QueryFunction {
    pub fn all(catalog: &Arc<Catalog>) -> impl Iterator<Item = QueryFunction> {
        let function = |usage: String, answer, meaning: &str, source| QueryFunction {
            name: usage.split('(').next().unwrap_or_default().to_lowercase(),
            usage,
            meaning: meaning.to_owned(),
            source,
            answer,
            catalog: catalog.clone(),
            compiled: Mutex::default(),
        };
        let of_text =
            OF_TEXT.map(|(usage, answer, meaning)| function(usage.to_owned(), answer, meaning, Source::Text));
        let of_definitions = catalog.library.definitions().filter_map(move |definition| {
            let (name, subject, answer) = match (definition.yields, definition.name()) {
                // `ANY` is SQL's own word, and `holds` serves for both.
                (_, "any" | "none") => return None,
                (_, "InPhase") => ("in_phase", "score", Answer::Ever),
                (Yields::Position, name) => (name, "board", Answer::AtBoard),
                (Yields::Game | Yields::Trace, name) if !definition.is_builtin() => {
                    (name, "score", Answer::Ever)
                }
                _ => return None,
            };
            let rest =
                definition.signature.split_once('(').map(|(_, rest)| rest.trim()).filter(|rest| *rest != ")");
            let usage = format!(
                "{name}({subject}{}",
                rest.map_or_else(|| ")".to_owned(), |rest| format!(", {rest}"))
            );
            Some(function(usage, answer, &definition.meaning, Source::Definition(definition.clone())))
        });
        of_text.into_iter().chain(of_definitions)
    }

    pub fn is_builtin(&self) -> bool {
        !matches!(&self.source, Source::Definition(definition) if !definition.is_builtin())
    }

    pub fn help(&self) -> (String, String) {
        (self.usage.clone(), self.meaning.clone())
    }

    pub fn answer(&self) -> Answer {
        self.answer
    }

    /// What the arguments after the board or score ask, at each ply.
    pub fn expr(&self, arguments: &[String]) -> Result<Expr> {
        let library = &self.catalog.library;
        let query = match &self.source {
            Source::Text => Query::parse_with(arguments.first().map_or("", String::as_str), library),
            Source::Definition(definition) => Query::call(definition, arguments, library),
        };
        let expr = query?.of_plies();
        if self.answer == Answer::AtBoard && !expr.fits_a_board() {
            let advice = "a board has no game around it, so it cannot answer quantifiers, time operators or header predicates; \
                          use search_plies('P') or matches(score, 'QUERY')";
            return Err(Error::Invalid(format!("{}: {advice}", self.name)));
        }
        Ok(expr)
    }

    fn compile(&self, arguments: &[String]) -> Result<Arc<Compiled>> {
        let mut cache = self.compiled.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(compiled) = cache.get(arguments) {
            return Ok(compiled.clone());
        } else if cache.len() == CACHED {
            cache.clear();
        }
        let exprs = [self.expr(arguments)?];
        let compiled = match self.answer {
            Answer::AtBoard => Compiled::OnBoards(Program::new(&exprs)),
            _ => Compiled::OnScores(Tracer::new(&exprs, ScanOptions::default())),
        };
        Ok(cache.entry(arguments.to_vec()).or_insert(Arc::new(compiled)).clone())
    }

    /// For rows that share their arguments, which are `None` if one is NULL.
    fn evaluate(&self, subjects: &dyn Array, arguments: Option<&[String]>) -> Result<ArrayRef> {
        let Some(arguments) = arguments else {
            return Ok(new_null_array(&self.answer.data_type(), subjects.len()));
        };
        match &*self.compile(arguments)? {
            Compiled::OnScores(tracer) => Ok(self
                .answer
                .array(answer_scores(&self.catalog, tracer, &[self.answer], subjects)?.swap_remove(0))),
            Compiled::OnBoards(program) => {
                let (mut evaluator, mut words) = (Evaluator::new(program, VectorLevel::best()), Vec::new());
                for start in (0..subjects.len()).step_by(BOARDS) {
                    let plies: Vec<Ply> =
                        board::read(&subjects.slice(start, BOARDS.min(subjects.len() - start)))?.collect();
                    evaluator
                        .run(&Boards::new(&plies), &[])
                        .for_each(|holds| words.extend_from_slice(holds.words()));
                }
                Ok(Arc::new(BooleanArray::new(
                    BooleanBuffer::new(words.into(), 0, subjects.len()),
                    subjects.logical_nulls(),
                )))
            }
        }
    }

    /// Arguments that differ from row to row, as in `in_check(board, side_to_move)`.
    fn evaluate_by_row(&self, subjects: &dyn Array, arguments: &[ArrayRef]) -> Result<ArrayRef> {
        let mut groups: IndexMap<Option<Vec<&str>>, Vec<u32>> = IndexMap::new();
        let mut sources = Vec::with_capacity(subjects.len());
        for row in 0..subjects.len() {
            let entry = groups.entry(
                arguments
                    .iter()
                    .map(|texts| texts.is_valid(row).then(|| texts.as_string::<i32>().value(row)))
                    .collect(),
            );
            let (group, rows) = (entry.index(), entry.or_default());
            sources.push((group, rows.len()));
            rows.push(row as u32);
        }
        let answer = |(arguments, rows): (Option<Vec<&str>>, Vec<u32>)| {
            let arguments: Option<Vec<String>> =
                arguments.map(|texts| texts.into_iter().map(str::to_owned).collect());
            self.evaluate(&take(subjects, &UInt32Array::from(rows), None)?, arguments.as_deref())
        };
        let answers = groups.into_iter().map(answer).collect::<Result<Vec<_>>>()?;
        Ok(interleave(&answers.iter().map(AsRef::as_ref).collect::<Vec<_>>(), &sources)?)
    }
}

pub fn literal_text(value: &ScalarValue) -> Option<String> {
    (!value.is_null()).then(|| value.to_string())
}

impl ScalarUDFImpl for QueryFunction {
    fn name(&self) -> &str {
        &self.name
    }

    fn signature(&self) -> &Signature {
        &parameters::SIGNATURE
    }

    /// A definition counts its own arguments, and says more about them.
    fn coerce_types(&self, given: &[DataType]) -> datafusion::error::Result<Vec<DataType>> {
        let subject = if self.answer == Answer::AtBoard { Parameter::Board } else { Parameter::Score };
        let texts = if matches!(self.source, Source::Text) { 1 } else { given.len().saturating_sub(1) };
        let parameters: Vec<_> =
            [subject].into_iter().chain(std::iter::repeat_n(Parameter::Text, texts)).collect();
        parameters::coerce(&self.usage, &parameters, parameters.len(), given)
    }

    fn return_type(&self, _: &[DataType]) -> datafusion::error::Result<DataType> {
        Ok(self.answer.data_type())
    }

    /// Also reports a malformed query while the statement is planned, whether or not it has rows.
    fn return_field_from_args(&self, call: ReturnFieldArgs<'_>) -> datafusion::error::Result<FieldRef> {
        let literals: Option<Vec<String>> =
            call.scalar_arguments.iter().skip(1).map(|value| literal_text((*value)?)).collect();
        if let Some(literals) = literals.filter(|literals| literals.len() + 1 == call.arg_fields.len()) {
            self.compile(&literals)?;
        }
        Ok(Arc::new(Field::new(&self.name, self.answer.data_type(), true)))
    }

    fn invoke_with_args(&self, call: ScalarFunctionArgs) -> datafusion::error::Result<ColumnarValue> {
        let (subjects, arguments) = (call.args[0].to_array(call.number_rows)?, &call.args[1..]);
        let scalars: Option<Vec<_>> =
            arguments
                .iter()
                .map(|argument| {
                    if let ColumnarValue::Scalar(value) = argument { Some(literal_text(value)) } else { None }
                })
                .collect();
        let answers = match scalars {
            _ if subjects.is_empty() => self.evaluate(&subjects, None),
            Some(scalars) => {
                self.evaluate(&subjects, scalars.into_iter().collect::<Option<Vec<_>>>().as_deref())
            }
            None => self.evaluate_by_row(&subjects, &ColumnarValue::values_to_arrays(arguments)?),
        };
        Ok(ColumnarValue::Array(answers?))
    }
}

/// A call of a [`QueryFunction`] whose other arguments are literals.
pub struct LiteralCall<'a> {
    pub function: &'a QueryFunction,
    pub subject: &'a SqlExpr,
    pub arguments: Vec<String>,
}

impl LiteralCall<'_> {
    pub fn of(expr: &SqlExpr) -> Option<LiteralCall<'_>> {
        let SqlExpr::ScalarFunction(call) = expr else { return None };
        let (subject, rest) = call.args.split_first()?;
        Some(LiteralCall {
            function: call.func.inner().downcast_ref()?,
            subject,
            arguments: rest
                .iter()
                .map(|argument| literal_text(argument.as_literal()?))
                .collect::<Option<_>>()?,
        })
    }
}
