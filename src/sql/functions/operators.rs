//! This module defines integer operators as functions, for the cases that DataFusion's own operators get wrong or lack.
//!
//! DataFusion's `+`, `-`, `*` and shifts wrap around. The functions here give the exact result or an error, and a
//! rewrite rule substitutes them for the operators. They are functions, and not settings of the operators, because a
//! function reaches the nodes of a cluster by its name.
//!
//! DataFusion's time to plan nested functions grows with the cube of their depth, and a cluster cannot decode deep
//! ones. So a sequence of checked operators becomes one call of [`IntegerOperation::Chain`].

use std::sync::{Arc, LazyLock};

use arrow::array::{Array, ArrayRef, AsArray, Datum, Int64Array, UInt64Array, downcast_integer_array};
use arrow::compute::kernels::{bitwise, numeric};
use arrow::compute::try_binary;
use arrow::datatypes::{
    DataType, Decimal32Type, Decimal64Type, Decimal128Type, Decimal256Type, DecimalType, Field, FieldRef,
    Int64Type, UInt64Type,
};
use arrow::error::ArrowError;
use datafusion::common::ScalarValue;
use datafusion::error::{DataFusionError, Result};
use datafusion::logical_expr::binary::BinaryTypeCoercer;
use datafusion::logical_expr::interval_arithmetic::Interval;
use datafusion::logical_expr::{
    ColumnarValue, Expr as SqlExpr, Operator, ReturnFieldArgs, ScalarFunctionArgs, ScalarUDF, ScalarUDFImpl,
    Signature, Volatility, lit,
};
use datafusion::physical_expr_common::datum::apply;
use plyscan_engine::chess::Keyword;

use super::imported::{bitboards, exact_cast};
use crate::errors::{SqlError, into_datafusion};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum IntegerOperation {
    Add,
    Subtract,
    Multiply,
    /// Only a quotient of decimals needs this check, as it can have more digits than its type.
    Divide,
    ShiftLeft,
    ShiftRight,
    BitwiseNot,
    /// Gives the 64 bits of an integer as a bitboard, also if the integer is negative.
    ToBitboard,
    /// Applies several operations to integers of one type: `checked_chain('+-', a, b, c)` is `a + b - c`, with a test
    /// for overflow at each step.
    Chain,
}

impl Keyword for IntegerOperation {
    const ALL: &[(IntegerOperation, &str)] = &[
        (IntegerOperation::Add, "checked_add"),
        (IntegerOperation::Subtract, "checked_sub"),
        (IntegerOperation::Multiply, "checked_mul"),
        (IntegerOperation::Divide, "checked_div"),
        (IntegerOperation::ShiftLeft, "checked_shl"),
        (IntegerOperation::ShiftRight, "checked_shr"),
        (IntegerOperation::BitwiseNot, "bitwise_not"),
        (IntegerOperation::ToBitboard, "to_bitboard"),
        (IntegerOperation::Chain, "checked_chain"),
    ];
}

/// The operations that a chain can have, each with its sign.
const SIGNS: [(char, IntegerOperation); 3] =
    [('+', IntegerOperation::Add), ('-', IntegerOperation::Subtract), ('*', IntegerOperation::Multiply)];

impl IntegerOperation {
    /// Returns the binary operator that this operation replaces, or `None` if it replaces none.
    fn operator(self) -> Option<Operator> {
        match self {
            IntegerOperation::Add => Some(Operator::Plus),
            IntegerOperation::Subtract => Some(Operator::Minus),
            IntegerOperation::Multiply => Some(Operator::Multiply),
            IntegerOperation::Divide => Some(Operator::Divide),
            IntegerOperation::ShiftLeft => Some(Operator::BitwiseShiftLeft),
            IntegerOperation::ShiftRight => Some(Operator::BitwiseShiftRight),
            IntegerOperation::BitwiseNot | IntegerOperation::ToBitboard | IntegerOperation::Chain => None,
        }
    }

    pub fn replacing(operator: Operator) -> Option<IntegerOperation> {
        IntegerOperation::ALL
            .iter()
            .map(|&(operation, _)| operation)
            .find(|operation| operation.operator() == Some(operator))
    }

    pub fn call(self, operands: Vec<SqlExpr>) -> SqlExpr {
        ScalarUDF::from(self).call(operands)
    }

    /// Builds the call for `left self right`. If `left` is checked arithmetic too, the call extends its chain.
    pub fn chained(self, left: SqlExpr, right: SqlExpr) -> SqlExpr {
        let (Some(sign), Some((mut signs, operands))) = (self.sign(), as_chain(&left)) else {
            return self.call(vec![left, right]);
        };
        signs.push(sign);
        IntegerOperation::Chain.call([&[lit(signs)], operands, &[right]].concat())
    }

    fn sign(self) -> Option<char> {
        SIGNS.into_iter().find(|(_, known)| *known == self).map(|(sign, _)| sign)
    }

    fn unfit_operands(self) -> DataFusionError {
        let usage = match self {
            IntegerOperation::BitwiseNot => "~integer".to_owned(),
            IntegerOperation::ToBitboard => "to_bitboard(integer)".to_owned(),
            IntegerOperation::Chain => "checked_chain('+-', a, b, c)".to_owned(),
            _ => format!("{}(integer, integer)", Keyword::name(self)),
        };
        into_datafusion(SqlError::WrongArguments { usage })
    }

    fn evaluate(self, operands: &[ColumnarValue], result_type: &DataType) -> Result<ColumnarValue> {
        let arithmetic = |kernel: Kernel| {
            apply(&operands[0], &operands[1], |left, right| within_precision(kernel(left, right)?))
        };
        let arrays = || ColumnarValue::values_to_arrays(operands);
        match self {
            IntegerOperation::Add => arithmetic(numeric::add),
            IntegerOperation::Subtract => arithmetic(numeric::sub),
            IntegerOperation::Multiply => arithmetic(numeric::mul),
            IntegerOperation::Divide => arithmetic(numeric::div),
            IntegerOperation::ShiftLeft | IntegerOperation::ShiftRight => {
                Ok(self.shift(&arrays()?, result_type)?.into())
            }
            IntegerOperation::BitwiseNot => Ok(complement(&exact_cast(&arrays()?[0], result_type)?)?.into()),
            IntegerOperation::ToBitboard => Ok(bitboards(&arrays()?[0])?.into()),
            IntegerOperation::Chain => evaluate_chain(operands, result_type),
        }
    }

    /// Shifts the first operand by the second. Bits that leave a bitboard are dropped, like pieces that leave the
    /// board. A signed number must keep all its bits in a shift to the left.
    fn shift(self, operands: &[ArrayRef], result_type: &DataType) -> Result<ArrayRef, ArrowError> {
        let counts = exact_cast(&operands[1], &DataType::Int64)?;
        let counts = counts.as_primitive::<Int64Type>();
        let shift_amount = |count: i64| {
            if count < 0 {
                return Err(ArrowError::InvalidArgumentError(format!("a shift by {count} is negative")));
            }
            Ok(count.min(64) as u32)
        };
        if *result_type == DataType::UInt64 {
            let values = exact_cast(&operands[0], result_type)?;
            let shifted: UInt64Array =
                try_binary(values.as_primitive::<UInt64Type>(), counts, |bits, count| {
                    Ok(match self {
                        IntegerOperation::ShiftLeft => bits.unbounded_shl(shift_amount(count)?),
                        _ => bits.unbounded_shr(shift_amount(count)?),
                    })
                })?;
            return Ok(Arc::new(shifted));
        }
        let values = exact_cast(&operands[0], &DataType::Int64)?;
        let shifted: Int64Array = try_binary(values.as_primitive::<Int64Type>(), counts, |value, count| {
            let wide = match self {
                IntegerOperation::ShiftLeft => i128::from(value) << shift_amount(count)?,
                _ => i128::from(value) >> shift_amount(count)?,
            };
            i64::try_from(wide).map_err(|_| ArrowError::ArithmeticOverflow(format!("{value} << {count}")))
        })?;
        exact_cast(&shifted, result_type)
    }
}

/// Returns the signs and the operands of a call of checked arithmetic, or `None` for any other expression.
fn as_chain(expr: &SqlExpr) -> Option<(String, &[SqlExpr])> {
    let SqlExpr::ScalarFunction(call) = expr else { return None };
    let operation = *call.func.inner().downcast_ref::<IntegerOperation>()?;
    if operation != IntegerOperation::Chain {
        return Some((operation.sign()?.to_string(), &call.args));
    }
    let (signs, operands) = call.args.split_first()?;
    Some((signs.as_literal()?.try_as_str()??.to_owned(), operands))
}

fn evaluate_chain(arguments: &[ColumnarValue], result_type: &DataType) -> Result<ColumnarValue> {
    let unfit = || IntegerOperation::Chain.unfit_operands();
    let [ColumnarValue::Scalar(ScalarValue::Utf8(Some(signs))), first, others @ ..] = arguments else {
        return Err(unfit());
    };
    if signs.len() != others.len() {
        return Err(unfit());
    }
    let mut result = first.clone();
    for (sign, operand) in signs.chars().zip(others) {
        let (_, operation) = SIGNS.into_iter().find(|(known, _)| *known == sign).ok_or_else(unfit)?;
        result = operation.evaluate(&[result, operand.clone()], result_type)?;
    }
    Ok(result)
}

type Kernel = fn(&dyn Datum, &dyn Datum) -> Result<ArrayRef, ArrowError>;

/// Reports an overflow if a decimal has more digits than its type allows. Arrow accepts such a decimal, and then prints
/// it without the last digits.
fn within_precision(result: ArrayRef) -> Result<ArrayRef, ArrowError> {
    check_digits::<Decimal32Type>(&result)?;
    check_digits::<Decimal64Type>(&result)?;
    check_digits::<Decimal128Type>(&result)?;
    check_digits::<Decimal256Type>(&result)?;
    Ok(result)
}

/// Checks the digits of `result` if it holds decimals of the type `T`.
fn check_digits<T: DecimalType>(result: &ArrayRef) -> Result<(), ArrowError> {
    let Some(decimals) = result.as_primitive_opt::<T>() else { return Ok(()) };
    let digits = decimals.precision();
    decimals
        .validate_decimal_precision(digits)
        .map_err(|_| ArrowError::ArithmeticOverflow(format!("a result has more than {digits} digits")))
}

fn complement(integers: &dyn Array) -> Result<ArrayRef, ArrowError> {
    downcast_integer_array!(
        integers => Ok(Arc::new(bitwise::bitwise_not(integers)?)),
        other => Err(ArrowError::InvalidArgumentError(format!("{other} has no complement")))
    )
}

static ONE_OPERAND: LazyLock<Signature> = LazyLock::new(|| Signature::any(1, Volatility::Immutable));
static MORE_OPERANDS: LazyLock<Signature> = LazyLock::new(|| Signature::variadic_any(Volatility::Immutable));

impl ScalarUDFImpl for IntegerOperation {
    fn name(&self) -> &str {
        Keyword::name(*self)
    }

    fn signature(&self) -> &Signature {
        let is_unary = matches!(self, IntegerOperation::BitwiseNot | IntegerOperation::ToBitboard);
        if is_unary { &ONE_OPERAND } else { &MORE_OPERANDS }
    }

    fn return_type(&self, given: &[DataType]) -> Result<DataType> {
        match (self.operator(), given) {
            (Some(operator), [left, right]) => {
                BinaryTypeCoercer::new(left, &operator, right).get_result_type()
            }
            (None, [_, first, ..]) if first.is_integer() && *self == IntegerOperation::Chain => {
                Ok(first.clone())
            }
            (None, [operand]) if operand.is_integer() && *self == IntegerOperation::BitwiseNot => {
                Ok(operand.clone())
            }
            // The difference of a bitboard and a signed number, as in `~(pawns - 1)`, is a decimal.
            (None, [DataType::Decimal128(_, 0) | DataType::Null]) => Ok(DataType::UInt64),
            (None, [operand]) if operand.is_integer() => Ok(DataType::UInt64),
            _ => Err(self.unfit_operands()),
        }
    }

    fn return_field_from_args(&self, call: ReturnFieldArgs<'_>) -> Result<FieldRef> {
        let types: Vec<DataType> = call.arg_fields.iter().map(|field| field.data_type().clone()).collect();
        let is_nullable = call.arg_fields.iter().any(|field| field.is_nullable());
        Ok(Arc::new(Field::new(Keyword::name(*self), self.return_type(&types)?, is_nullable)))
    }

    fn is_strict(&self) -> bool {
        true
    }

    /// Without a range of the right type, a window cannot be ordered by a function of the result.
    fn evaluate_bounds(&self, ranges: &[&Interval]) -> Result<Interval> {
        let types: Vec<DataType> = ranges.iter().map(|range| range.data_type()).collect();
        Interval::make_unbounded(&self.return_type(&types).unwrap_or(DataType::Null))
    }

    fn invoke_with_args(&self, call: ScalarFunctionArgs) -> Result<ColumnarValue> {
        self.evaluate(&call.args, call.return_type())
    }
}
