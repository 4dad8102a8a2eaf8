//! Defines `checked_chain`: `checked_chain('+-', a, b, c)` is `a + b - c` on integers of one type, with a test for
//! overflow at each step.
//!
//! DataFusion's time to plan nested functions grows with the cube of their depth, and a cluster cannot decode deep
//! ones. So a sequence of checked operators becomes one call.

use std::sync::{Arc, LazyLock};

use arrow::datatypes::{DataType, Field, FieldRef};
use datafusion::common::ScalarValue;
use datafusion::error::{DataFusionError, Result};
use datafusion::logical_expr::interval_arithmetic::Interval;
use datafusion::logical_expr::{
    ColumnarValue, Expr as SqlExpr, ReturnFieldArgs, ScalarFunctionArgs, ScalarUDF, ScalarUDFImpl, Signature,
    Volatility, lit,
};

use super::operators::IntegerOperation;
use crate::errors::{SqlError, into_datafusion};

const SIGNS: [(char, IntegerOperation); 3] =
    [('+', IntegerOperation::Add), ('-', IntegerOperation::Subtract), ('*', IntegerOperation::Multiply)];

static SIGNATURE: LazyLock<Signature> = LazyLock::new(|| Signature::variadic_any(Volatility::Immutable));

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct OperatorChain;

impl OperatorChain {
    /// Builds the call for `left operation right`. If `left` is checked arithmetic too, the call extends its chain.
    pub fn call(left: SqlExpr, operation: IntegerOperation, right: SqlExpr) -> SqlExpr {
        let (Some(sign), Some((mut signs, operands))) = (sign_of(operation), as_chain(&left)) else {
            return operation.call(vec![left, right]);
        };
        signs.push(sign);
        ScalarUDF::from(OperatorChain).call([&[lit(signs)], operands, &[right]].concat())
    }
}

fn sign_of(operation: IntegerOperation) -> Option<char> {
    SIGNS.into_iter().find(|(_, known)| *known == operation).map(|(sign, _)| sign)
}

/// Returns the signs and the operands of a call of checked arithmetic, or `None` for any other expression.
fn as_chain(expr: &SqlExpr) -> Option<(String, &[SqlExpr])> {
    let SqlExpr::ScalarFunction(call) = expr else { return None };
    if let Some(&operation) = call.func.inner().downcast_ref::<IntegerOperation>() {
        return Some((sign_of(operation)?.to_string(), &call.args));
    }
    call.func.inner().downcast_ref::<OperatorChain>()?;
    let (signs, operands) = call.args.split_first()?;
    Some((signs.as_literal()?.try_as_str()??.to_owned(), operands))
}

fn unfit_arguments() -> DataFusionError {
    into_datafusion(SqlError::WrongArguments { usage: "checked_chain('+-', a, b, c)".to_owned() })
}

impl ScalarUDFImpl for OperatorChain {
    fn name(&self) -> &str {
        "checked_chain"
    }

    fn signature(&self) -> &Signature {
        &SIGNATURE
    }

    fn return_type(&self, given: &[DataType]) -> Result<DataType> {
        given.get(1).filter(|first| first.is_integer()).cloned().ok_or_else(unfit_arguments)
    }

    fn return_field_from_args(&self, call: ReturnFieldArgs<'_>) -> Result<FieldRef> {
        let types: Vec<DataType> = call.arg_fields.iter().map(|field| field.data_type().clone()).collect();
        let is_nullable = call.arg_fields.iter().any(|field| field.is_nullable());
        Ok(Arc::new(Field::new(self.name(), self.return_type(&types)?, is_nullable)))
    }

    fn is_strict(&self) -> bool {
        true
    }

    /// Without a range of the right type, a window cannot be ordered by a function of the result.
    fn evaluate_bounds(&self, ranges: &[&Interval]) -> Result<Interval> {
        Interval::make_unbounded(&ranges.get(1).map_or(DataType::Null, |range| range.data_type()))
    }

    fn invoke_with_args(&self, call: ScalarFunctionArgs) -> Result<ColumnarValue> {
        let [ColumnarValue::Scalar(ScalarValue::Utf8(Some(signs))), first, others @ ..] = &call.args[..]
        else {
            return Err(unfit_arguments());
        };
        if signs.len() != others.len() {
            return Err(unfit_arguments());
        }
        let mut result = first.clone();
        for (sign, operand) in signs.chars().zip(others) {
            let (_, operation) =
                SIGNS.into_iter().find(|(known, _)| *known == sign).ok_or_else(unfit_arguments)?;
            result = operation.evaluate(&[result, operand.clone()], call.return_type())?;
        }
        Ok(result)
    }
}
