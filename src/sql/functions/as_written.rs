//! Defines `as_written(x)`, which returns `x` unchanged.
//!
//! DataFusion's simplifier does not look through a function, so plyscan's rules wrap in this one the expressions that
//! the simplifier would get wrong.

use std::sync::{Arc, LazyLock};

use arrow::datatypes::{DataType, FieldRef};
use datafusion::error::Result;
use datafusion::logical_expr::interval_arithmetic::Interval;
use datafusion::logical_expr::{
    ColumnarValue, Expr as SqlExpr, ReturnFieldArgs, ScalarFunctionArgs, ScalarUDF, ScalarUDFImpl, Signature,
    Volatility,
};

pub static AS_WRITTEN: LazyLock<ScalarUDF> =
    LazyLock::new(|| AsWritten(Signature::any(1, Volatility::Immutable)).into());

pub fn as_written(expr: SqlExpr) -> SqlExpr {
    AS_WRITTEN.call(vec![expr])
}

#[derive(Debug, PartialEq, Eq, Hash)]
struct AsWritten(Signature);

impl ScalarUDFImpl for AsWritten {
    fn name(&self) -> &str {
        "as_written"
    }

    fn signature(&self) -> &Signature {
        &self.0
    }

    fn return_type(&self, given: &[DataType]) -> Result<DataType> {
        Ok(given[0].clone())
    }

    fn return_field_from_args(&self, call: ReturnFieldArgs<'_>) -> Result<FieldRef> {
        Ok(Arc::new(call.arg_fields[0].as_ref().clone().with_name(self.name())))
    }

    /// Passes on the range of the argument. Without a range, a window cannot be ordered by a function of the result.
    fn evaluate_bounds(&self, ranges: &[&Interval]) -> Result<Interval> {
        Ok(ranges[0].clone())
    }

    fn invoke_with_args(&self, mut call: ScalarFunctionArgs) -> Result<ColumnarValue> {
        Ok(call.args.swap_remove(0))
    }
}
