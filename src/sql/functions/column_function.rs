//! This module turns a closure over Arrow columns into a scalar function of DataFusion's.
//!
//! [`ColumnFunction`] coerces and checks the arguments, and expands scalars to columns. The closure therefore always
//! gets columns of equal length, with at least one row. As a rule it returns NULL for a row with a NULL argument.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, new_empty_array};
use arrow::datatypes::{DataType, Field, FieldRef, Int64Type};
use datafusion::common::plan_err;
use datafusion::logical_expr::{
    ColumnarValue, Expr as SqlExpr, ReturnFieldArgs, ScalarFunctionArgs, ScalarUDFImpl, Signature,
};
use plyscan_engine::chess::{Keyword, Ply};
use plyscan_store::background::check_cancelled;
use plyscan_store::columns::board;
use shakmaty::Color;

use super::argument_type::{self, ArgumentType, compared_by_identity};
use crate::Result;
use crate::catalog::Catalog;
use crate::errors::{SqlError, into_datafusion};

type Compute = dyn Fn(&Arguments) -> Result<ArrayRef> + Send + Sync;

type TypeForText = dyn Fn(&str) -> Result<DataType> + Send + Sync;

pub struct ColumnFunction {
    /// The form of a call, such as `name(first, second[, third])`, for help and errors. It also gives the function's
    /// name, and the number of parameters that may be left out.
    usage: &'static str,
    meaning: &'static str,
    parameters: &'static [ArgumentType],
    returns: DataType,
    /// The type of the result, if it depends on a second argument. That must then be a literal number.
    returns_for_size: Option<fn(i64) -> Result<DataType>>,
    run: Box<Compute>,
    /// The type of the result, if the second argument is a literal text. This also checks that text.
    returns_for_text: Option<Box<TypeForText>>,
    /// The catalog that `run` depends on, which a cluster sends with the function. It is `None` if the function is the
    /// same in every session.
    pub catalog: Option<Arc<Catalog>>,
}

compared_by_identity!(ColumnFunction);

impl ColumnFunction {
    pub fn new(
        usage: &'static str,
        parameters: &'static [ArgumentType],
        returns: DataType,
        run: impl Fn(&Arguments) -> Result<ArrayRef> + Send + Sync + 'static,
    ) -> ColumnFunction {
        ColumnFunction {
            usage,
            meaning: "",
            parameters,
            returns,
            returns_for_size: None,
            run: Box::new(run),
            returns_for_text: None,
            catalog: None,
        }
    }

    /// Sets the text that the help shows. A function that only the planner calls has none.
    pub fn meaning(self, meaning: &'static str) -> ColumnFunction {
        ColumnFunction { meaning, ..self }
    }

    /// Makes the type of the result depend on the second argument, in a call that has one.
    pub fn sized(self, returns: fn(i64) -> Result<DataType>) -> ColumnFunction {
        ColumnFunction { returns_for_size: Some(returns), ..self }
    }

    /// Makes the type of the result depend on the second argument, in a call in which that is a literal text.
    pub fn typed_by_text(
        self,
        returns: impl Fn(&str) -> Result<DataType> + Send + Sync + 'static,
    ) -> ColumnFunction {
        ColumnFunction { returns_for_text: Some(Box::new(returns)), ..self }
    }

    /// Returns the name, which identifies a function within a session.
    fn identity(&self) -> &str {
        self.name()
    }

    /// Records the catalog that the function depends on, so that a cluster sends it along.
    pub fn belonging_to(mut self, catalog: &Arc<Catalog>) -> ColumnFunction {
        self.catalog = Some(catalog.clone());
        self
    }

    /// Returns the function's usage and meaning.
    pub fn help(&self) -> (String, String) {
        (self.usage.to_owned(), self.meaning.to_owned())
    }
}

impl ScalarUDFImpl for ColumnFunction {
    fn name(&self) -> &str {
        self.usage.split('(').next().unwrap_or(self.usage)
    }

    fn signature(&self) -> &Signature {
        &argument_type::SIGNATURE
    }

    fn coerce_types(&self, given: &[DataType]) -> datafusion::error::Result<Vec<DataType>> {
        Ok(argument_type::coerce(self.parameters, given))
    }

    fn return_type(&self, _: &[DataType]) -> datafusion::error::Result<DataType> {
        Ok(self.returns.clone())
    }

    fn return_field_from_args(&self, call: ReturnFieldArgs<'_>) -> datafusion::error::Result<FieldRef> {
        let optional = self.usage.matches('[').count();
        argument_type::check(self.usage, self.parameters, optional, call.arg_fields)
            .map_err(into_datafusion)?;
        let data_type = match (self.returns_for_size, call.scalar_arguments.get(1)) {
            (_, Some(Some(text)))
                if let Some(type_for_text) = &self.returns_for_text
                    && !text.is_null() =>
            {
                type_for_text(&text.to_string()).map_err(into_datafusion)?
            }
            (Some(type_for_size), Some(size)) => match size.and_then(|size| size.to_string().parse().ok()) {
                Some(size) => type_for_size(size).map_err(into_datafusion)?,
                None => return plan_err!("the second argument of {} is a plain number", self.usage),
            },
            _ => self.returns.clone(),
        };
        Ok(Arc::new(Field::new(self.name(), data_type, true)))
    }

    fn invoke_with_args(&self, call: ScalarFunctionArgs) -> datafusion::error::Result<ColumnarValue> {
        if call.number_rows == 0 {
            return Ok(ColumnarValue::Array(new_empty_array(call.return_type())));
        }
        check_cancelled().map_err(into_datafusion)?;
        let (mut columns, returns) = (Vec::new(), call.return_type().clone());
        for (argument, parameter) in call.args.into_iter().zip(self.parameters) {
            columns
                .push(parameter.prepared(argument.into_array(call.number_rows)?).map_err(into_datafusion)?);
        }
        Ok(ColumnarValue::Array((self.run)(&Arguments { columns, returns }).map_err(into_datafusion)?))
    }
}

/// Returns the name and the arguments of a call of a [`ColumnFunction`]. Returns `None` for any other expression,
/// including a call of a user's definition of the same name.
pub fn as_column_function(expr: &SqlExpr) -> Option<(&str, &[SqlExpr])> {
    let SqlExpr::ScalarFunction(call) = expr else { return None };
    Some((call.func.inner().downcast_ref::<ColumnFunction>()?.name(), &call.args))
}

/// Parses an argument that names a side.
pub fn side(text: &str) -> Result<Color> {
    Color::from_name(text).ok_or_else(|| SqlError::NotASide(text.to_owned()).into())
}

/// The arguments of a call, as columns of equal length that have the types of the function's parameters.
pub struct Arguments {
    pub columns: Vec<ArrayRef>,
    /// The type of the result, as the statement was planned.
    pub returns: DataType,
}

impl Arguments {
    #[inline(always)]
    pub fn boards(&self, index: usize) -> Result<impl Iterator<Item = Option<Ply>>> {
        let array = &self.columns[index];
        let nulls = array.nulls();
        let known = move |row: usize| nulls.is_none_or(|nulls| nulls.is_valid(row));
        Ok(board::read(array)?.enumerate().map(
            #[inline(always)]
            move |(row, ply)| known(row).then_some(ply),
        ))
    }

    pub fn texts(&self, index: usize) -> impl Iterator<Item = Option<&str>> {
        self.columns[index].as_string::<i32>().iter()
    }

    /// Iterates over an integer argument, and then repeats `default` without end. So every row gets `default` if the
    /// argument is left out.
    pub fn integers(&self, index: usize, default: Option<i64>) -> impl Iterator<Item = Option<i64>> {
        let given = self.columns.get(index).map(|array| array.as_primitive::<Int64Type>());
        given.into_iter().flatten().chain(std::iter::repeat(default))
    }

    /// Computes a value from each board of the first argument.
    pub fn map_boards<T, A: FromIterator<Option<T>> + Array + 'static>(
        &self,
        value: impl Fn(&Ply) -> T,
    ) -> Result<ArrayRef> {
        Ok(Arc::new(self.boards(0)?.map(|ply| ply.as_ref().map(&value)).collect::<A>()))
    }

    /// Pairs each board of the first argument with what `read` makes of the text in the second. A row is `None` if
    /// either is NULL.
    pub fn boards_with<T: Copy>(&self, read: impl Fn(&str) -> Result<T>) -> Result<Vec<Option<(Ply, T)>>> {
        let mut last: Option<(&str, T)> = None;
        let mut rows = Vec::with_capacity(self.columns[0].len());
        for (ply, text) in self.boards(0)?.zip(self.texts(1)) {
            if let Some(text) = text
                && last.is_none_or(|(known, _)| known != text)
            {
                last = Some((text, read(text)?));
            }
            rows.push(ply.zip(text.and(last)).map(|(ply, (_, value))| (ply, value)));
        }
        Ok(rows)
    }
}
