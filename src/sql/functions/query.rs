//! This module defines the SQL functions that evaluate the query language on a `board` (a position) or a `score` (the
//! moves of a game). They are the position predicates, the user's definitions, and functions such as `holds` and
//! `matches` that take a query as text.
//!
//! While a statement is planned, a call whose other arguments are literals is *bound*: its function is replaced by one
//! that holds the [`ParsedCall`].

use std::sync::{Arc, Mutex, PoisonError};

use arrow::array::{Array, ArrayRef, AsArray, UInt32Array, new_null_array};
use arrow::compute::{interleave, take};
use arrow::datatypes::{DataType, Field, FieldRef};
use datafusion::common::ScalarValue;
use datafusion::logical_expr::simplify::{ExprSimplifyResult, SimplifyContext};
use datafusion::logical_expr::{
    ColumnarValue, Expr as SqlExpr, ReturnFieldArgs, ScalarFunctionArgs, ScalarUDF, ScalarUDFImpl, Signature,
};
use foldhash::HashMap;
use indexmap::IndexMap;
use plyscan_engine::language::{Definition, Expr, Query, ResultType, Subtree};

use super::argument_type::{self, ArgumentType, compared_by_identity};
use super::parsed_call::{Answer, ParsedCall};
use crate::Result;
use crate::catalog::Catalog;
use crate::errors::{SqlError, into_datafusion};

/// The usage, the answer and the meaning of a function.
type Description<'a> = (&'a str, Answer, &'a str);

const MATCHED_PLY: Description =
    ("matched_ply(score, 'QUERY')", Answer::FirstPly, "The ply that a search shows for the game, or NULL");
/// The functions that take the text of a query about a game.
const ON_SCORES: [Description; 5] = [
    ("matches(score, 'QUERY')", Answer::Holds, "The game matches"),
    ("ever(score, 'P')", Answer::Holds, "P holds at some ply"),
    ("first_ply(score, 'P')", Answer::FirstPly, "The first ply at which P holds, or NULL"),
    MATCHED_PLY,
    ("count_plies(score, 'P')", Answer::Count, "The number of plies at which P holds"),
];
const ON_BOARDS: Description =
    ("holds(board, 'P')", Answer::Holds, "An expression of position predicates holds at the board");

/// The total number of conditions in a function's cached calls, past which the cache is cleared.
const RECENT_CONDITIONS: usize = 200_000;
/// The least number of conditions that a cached call counts as. Even the smallest call takes memory for its
/// programs.
const MIN_CALL_WEIGHT: usize = 20;

/// A cache of parsed calls. It is needed because the planner asks about a call many times before it is bound, and
/// arguments that are columns are never bound.
#[derive(Default)]
struct RecentCalls {
    by_arguments: HashMap<Vec<String>, Arc<ParsedCall>>,
    conditions: usize,
}

#[derive(Clone)]
pub struct QueryFunction {
    name: String,
    usage: String,
    meaning: String,
    /// The definition that the function calls. It is `None` if the function takes the text of a query instead.
    pub definition: Option<Arc<Definition>>,
    /// The type of the first argument, which is a board, a score or either.
    pub subject: ArgumentType,
    answer: Answer,
    pub catalog: Arc<Catalog>,
    /// The literal arguments of the call in parsed form, or `None` if the function is not bound.
    pub bound: Option<Arc<ParsedCall>>,
    recent: Arc<Mutex<RecentCalls>>,
}

compared_by_identity!(QueryFunction);

impl QueryFunction {
    fn new(
        catalog: &Arc<Catalog>,
        subject: ArgumentType,
        (usage, answer, meaning): Description,
    ) -> QueryFunction {
        QueryFunction {
            name: usage.split('(').next().unwrap_or(usage).to_lowercase(),
            usage: usage.to_owned(),
            meaning: meaning.to_owned(),
            definition: None,
            subject,
            answer,
            catalog: catalog.clone(),
            bound: None,
            recent: Arc::default(),
        }
    }

    pub fn all(catalog: &Arc<Catalog>) -> Vec<QueryFunction> {
        let mut all = vec![QueryFunction::new(catalog, ArgumentType::Board, ON_BOARDS)];
        all.extend(
            ON_SCORES.map(|description| QueryFunction::new(catalog, ArgumentType::Score, description)),
        );
        for definition in catalog.library.definitions() {
            let Some((name, subject)) = name_and_subject(definition) else { continue };
            let parameters = match definition.signature.text.split_once('(') {
                Some((_, rest)) if !definition.signature.parameters.is_empty() => {
                    format!(", {}", rest.trim().trim_end_matches(')'))
                }
                _ => String::new(),
            };
            let first = if subject == ArgumentType::Score { "score" } else { "board" };
            let usage = format!("{name}({first}{parameters})");
            let function = QueryFunction::new(catalog, subject, (&usage, Answer::Holds, &definition.meaning));
            all.push(QueryFunction { definition: Some(definition.clone()), ..function });
        }
        all
    }

    /// Returns the built-in `matched_ply`, even if the library defines that name.
    pub fn matched_ply(catalog: &Arc<Catalog>) -> ScalarUDF {
        QueryFunction::new(catalog, ArgumentType::Score, MATCHED_PLY).into()
    }

    fn identity(&self) -> (&str, Option<&[String]>) {
        (&self.name, self.bound.as_ref().map(|parsed| &parsed.arguments[..]))
    }

    pub fn is_builtin(&self) -> bool {
        self.definition.as_ref().is_none_or(|definition| definition.is_builtin)
    }

    pub fn help(&self) -> (String, String) {
        (self.usage.clone(), self.meaning.clone())
    }

    pub fn bind(&self, arguments: &[String]) -> Result<ScalarUDF> {
        Ok(QueryFunction { bound: Some(self.parsed_call(arguments)?), ..self.clone() }.into())
    }

    /// Parses the arguments after the board or score, unless they are bound or cached. The catalog notes
    /// the players that they ask for.
    pub fn parsed_call(&self, arguments: &[String]) -> Result<Arc<ParsedCall>> {
        if let Some(bound) = &self.bound
            && bound.arguments == arguments
        {
            return Ok(bound.clone());
        }
        let mut recent = self.recent.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(parsed) = recent.by_arguments.get(arguments) {
            self.catalog.note_names(Subtree::Condition(&parsed.expr));
            return Ok(parsed.clone());
        }
        if recent.conditions > RECENT_CONDITIONS {
            *recent = RecentCalls::default();
        }
        let parsed = Arc::new(self.parse(arguments)?);
        self.catalog.note_names(Subtree::Condition(&parsed.expr));
        recent.conditions += parsed.expr.size().max(MIN_CALL_WEIGHT);
        recent.by_arguments.insert(arguments.to_vec(), parsed.clone());
        Ok(parsed)
    }

    fn parse(&self, arguments: &[String]) -> Result<ParsedCall> {
        let library = &self.catalog.library;
        let query = match &self.definition {
            None => Query::parse_with(arguments.first().map_or("", String::as_str), library)?,
            Some(definition) => Query::call(definition, arguments, library)?,
        };
        let expr = if self.definition.is_none() && self.name == "matched_ply" {
            Expr::and([query.to_game_expr(), query.to_game_expr().witness().unwrap_or(Expr::Constant(false))])
        } else {
            query.into_ply_expr()
        };
        if self.subject != ArgumentType::Score && !expr.fits_a_board() {
            return Err(SqlError::NeedsGame(self.name.clone()).into());
        }
        Ok(ParsedCall::new(&self.name, arguments, self.answer, expr))
    }

    /// Returns the parameter types for a call with `given` arguments. For a definition any number passes here, as the
    /// definition counts its own arguments and gives a better message.
    fn parameters(&self, given: usize) -> Vec<ArgumentType> {
        let texts = if self.definition.is_none() { 1 } else { given.saturating_sub(1) };
        [self.subject].into_iter().chain(std::iter::repeat_n(ArgumentType::Text, texts)).collect()
    }

    /// Evaluates rows that all have the same arguments. `arguments` is `None` if one of them is NULL.
    fn evaluate(&self, subjects: &dyn Array, arguments: Option<&[String]>) -> Result<ArrayRef> {
        match arguments {
            Some(arguments) => self.parsed_call(arguments)?.evaluate(&self.catalog.corpus, subjects),
            None => Ok(new_null_array(&self.answer.data_type(), subjects.len())),
        }
    }

    /// Evaluates a call whose arguments differ from row to row, as in `in_check(board, side_to_move)`. Rows with equal
    /// arguments are evaluated together.
    fn evaluate_by_row(&self, subjects: &dyn Array, arguments: &[ArrayRef]) -> Result<ArrayRef> {
        let mut groups: IndexMap<Option<Vec<&str>>, Vec<u32>> = IndexMap::new();
        let mut sources = Vec::with_capacity(subjects.len());
        for row in 0..subjects.len() {
            let texts = arguments.iter().map(|column| column.as_string::<i32>());
            let entry =
                groups.entry(texts.map(|texts| texts.is_valid(row).then(|| texts.value(row))).collect());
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

/// Returns the SQL name of a definition and the type of its first argument, or `None` if the definition is no SQL
/// function.
fn name_and_subject(definition: &Definition) -> Option<(&str, ArgumentType)> {
    match (definition.is_builtin && !definition.is_theme, definition.result_type(), definition.name()) {
        // `ANY` is a keyword of SQL, and `holds` can express both `any` and `none`.
        (_, _, "any" | "none") | (_, ResultType::Set | ResultType::Number, _) => None,
        (true, _, "InPhase") => Some(("in_phase", ArgumentType::Score)),
        (true, ResultType::Position, name) => Some((name, ArgumentType::Board)),
        (true, ResultType::Game | ResultType::Trace, _) => None,
        (false, ResultType::Position, name) => Some((name, ArgumentType::BoardOrScore)),
        (false, ResultType::Game | ResultType::Trace, name) => Some((name, ArgumentType::Score)),
    }
}

fn literal_text(value: &ScalarValue) -> Option<String> {
    (!value.is_null()).then(|| value.to_string())
}

/// Returns the text of the arguments after the board or score, if all are literals and none is NULL.
fn literal_arguments(arguments: &[SqlExpr]) -> Option<Vec<String>> {
    arguments.iter().skip(1).map(|argument| literal_text(argument.as_literal()?)).collect()
}

impl ScalarUDFImpl for QueryFunction {
    fn name(&self) -> &str {
        &self.name
    }

    fn signature(&self) -> &Signature {
        &argument_type::SIGNATURE
    }

    fn coerce_types(&self, given: &[DataType]) -> datafusion::error::Result<Vec<DataType>> {
        Ok(argument_type::coerce(&self.parameters(given.len()), given))
    }

    fn return_type(&self, _: &[DataType]) -> datafusion::error::Result<DataType> {
        Ok(self.answer.data_type())
    }

    /// Also reports a malformed query while the statement is planned, whether or not it has rows.
    fn return_field_from_args(&self, call: ReturnFieldArgs<'_>) -> datafusion::error::Result<FieldRef> {
        argument_type::check(&self.usage, &self.parameters(call.arg_fields.len()), 0, call.arg_fields)
            .map_err(into_datafusion)?;
        let literals: Option<Vec<String>> =
            call.scalar_arguments.iter().skip(1).map(|value| literal_text((*value)?)).collect();
        if let Some(literals) = literals
            && literals.len() + 1 == call.arg_fields.len()
        {
            self.parsed_call(&literals).map_err(into_datafusion)?;
        }
        Ok(Arc::new(Field::new(&self.name, self.answer.data_type(), true)))
    }

    fn simplify(
        &self,
        arguments: Vec<SqlExpr>,
        _: &SimplifyContext,
    ) -> datafusion::error::Result<ExprSimplifyResult> {
        if self.bound.is_none()
            && let Some(literals) = literal_arguments(&arguments)
        {
            let bound = self.bind(&literals).map_err(into_datafusion)?;
            return Ok(ExprSimplifyResult::Simplified(bound.call(arguments)));
        }
        Ok(ExprSimplifyResult::Original(arguments))
    }

    fn invoke_with_args(&self, call: ScalarFunctionArgs) -> datafusion::error::Result<ColumnarValue> {
        let (subjects, arguments) = (call.args[0].to_array(call.number_rows)?, &call.args[1..]);
        let subjects = self.subject.prepared(subjects).map_err(into_datafusion)?;
        let scalar = |argument: &ColumnarValue| match argument {
            ColumnarValue::Scalar(value) => Some(literal_text(value)),
            ColumnarValue::Array(_) => None,
        };
        let answers = match arguments.iter().map(scalar).collect::<Option<Vec<_>>>() {
            _ if subjects.is_empty() => self.evaluate(&subjects, None),
            Some(scalars) => {
                self.evaluate(&subjects, scalars.into_iter().collect::<Option<Vec<_>>>().as_deref())
            }
            None => self.evaluate_by_row(&subjects, &ColumnarValue::values_to_arrays(arguments)?),
        };
        Ok(ColumnarValue::Array(answers.map_err(into_datafusion)?))
    }
}

/// A call of a [`QueryFunction`] in which all arguments after the board or score (the `subject`) are literals.
pub struct LiteralCall<'a> {
    pub function: &'a QueryFunction,
    pub subject: &'a SqlExpr,
    pub parsed: Arc<ParsedCall>,
}

impl LiteralCall<'_> {
    /// Returns `None` if the expression is no such call, or if its arguments do not parse.
    pub fn from_expr(expr: &SqlExpr) -> Option<LiteralCall<'_>> {
        let SqlExpr::ScalarFunction(call) = expr else { return None };
        let function: &QueryFunction = call.func.inner().downcast_ref()?;
        let parsed = function.parsed_call(&literal_arguments(&call.args)?).ok()?;
        Some(LiteralCall { function, subject: call.args.first()?, parsed })
    }

    pub fn takes_score(&self) -> bool {
        self.function.subject == ArgumentType::Score
    }
}
