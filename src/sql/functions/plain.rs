//! A function from columns to a column. A row with a NULL argument is NULL.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray};
use arrow::datatypes::{DataType, Int64Type};
use datafusion::logical_expr::{ColumnarValue, ScalarFunctionArgs, ScalarUDFImpl, Signature};

use super::parameters::{self, Parameter, identified_by_name};
use crate::Result;
use crate::chess::Ply;
use crate::corpus::board;

type Run = dyn Fn(&Arguments) -> Result<ArrayRef> + Send + Sync;

pub struct Plain {
    /// `name(first, second[, third])`: what is in brackets may be left out.
    usage: &'static str,
    meaning: &'static str,
    parameters: &'static [Parameter],
    returns: DataType,
    run: Arc<Run>,
}

identified_by_name!(Plain);

impl Plain {
    pub fn new(
        usage: &'static str,
        meaning: &'static str,
        parameters: &'static [Parameter],
        returns: DataType,
        run: impl Fn(&Arguments) -> Result<ArrayRef> + Send + Sync + 'static,
    ) -> Plain {
        Plain { usage, meaning, parameters, returns, run: Arc::new(run) }
    }

    pub fn help(&self) -> (String, String) {
        (self.usage.to_owned(), self.meaning.to_owned())
    }
}

impl ScalarUDFImpl for Plain {
    fn name(&self) -> &str {
        self.usage.split('(').next().unwrap_or(self.usage)
    }

    fn signature(&self) -> &Signature {
        &parameters::SIGNATURE
    }

    fn coerce_types(&self, given: &[DataType]) -> datafusion::error::Result<Vec<DataType>> {
        parameters::coerce(
            self.usage,
            self.parameters,
            self.parameters.len() - self.usage.matches('[').count(),
            given,
        )
    }

    fn return_type(&self, _: &[DataType]) -> datafusion::error::Result<DataType> {
        Ok(self.returns.clone())
    }

    fn invoke_with_args(&self, call: ScalarFunctionArgs) -> datafusion::error::Result<ColumnarValue> {
        let arrays = call.args.into_iter().map(|argument| argument.into_array(call.number_rows));
        Ok(ColumnarValue::Array((self.run)(&Arguments(arrays.collect::<Result<_, _>>()?))?))
    }
}

/// Columns of equal length, of the types of the function's parameters.
pub struct Arguments(pub Vec<ArrayRef>);

impl Arguments {
    pub fn boards(&self, place: usize) -> Result<impl Iterator<Item = Option<Ply>>> {
        let array = &self.0[place];
        Ok(board::read(array)?.enumerate().map(|(row, ply)| array.is_valid(row).then_some(ply)))
    }

    pub fn texts(&self, place: usize) -> impl Iterator<Item = Option<&str>> {
        self.0[place].as_string::<i32>().iter()
    }

    /// `default` for every row, if the argument is left out.
    pub fn integers(&self, place: usize, default: Option<i64>) -> impl Iterator<Item = Option<i64>> {
        let given = self.0.get(place).map(|array| array.as_primitive::<Int64Type>());
        given.into_iter().flatten().chain(std::iter::repeat(default))
    }

    /// A value from the board of each row.
    pub fn map_boards<T, A: FromIterator<Option<T>> + Array + 'static>(
        &self,
        value: impl Fn(&Ply) -> T,
    ) -> Result<ArrayRef> {
        Ok(Arc::new(self.boards(0)?.map(|ply| ply.as_ref().map(&value)).collect::<A>()))
    }

    /// Each row's board with what `read` makes of its text.
    pub fn boards_with<T: Copy>(&self, read: impl Fn(&str) -> Result<T>) -> Result<Vec<Option<(Ply, T)>>> {
        let mut last: Option<(&str, T)> = None;
        let mut rows = Vec::with_capacity(self.0[0].len());
        for (ply, text) in self.boards(0)?.zip(self.texts(1)) {
            if let Some(text) = text.filter(|&text| last.is_none_or(|(known, _)| known != text)) {
                last = Some((text, read(text)?));
            }
            rows.push(ply.zip(text.and(last)).map(|(ply, (_, value))| (ply, value)));
        }
        Ok(rows)
    }
}
