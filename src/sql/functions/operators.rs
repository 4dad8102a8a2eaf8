//! Defines integer operators as functions, for the cases that DataFusion's own operators get wrong or lack.
//!
//! DataFusion's `+`, `-`, `*` and shifts wrap around. The functions here give the exact result or an error, and a
//! rewrite rule substitutes them for the operators. They are functions, and not settings of the operators, because a
//! function reaches the nodes of a cluster by its name.

use std::sync::{Arc, LazyLock};

use arrow::array::{Array, ArrayRef, AsArray, Datum, Int64Array, UInt64Array, downcast_integer_array};
use arrow::compute::kernels::{bitwise, numeric};
use arrow::compute::try_binary;
use arrow::datatypes::{
    DataType, Decimal32Type, Decimal64Type, Decimal128Type, Decimal256Type, DecimalType, Field, FieldRef,
    Int64Type, UInt64Type,
};
use arrow::error::ArrowError;
use datafusion::error::{DataFusionError, Result};
use datafusion::logical_expr::binary::BinaryTypeCoercer;
use datafusion::logical_expr::interval_arithmetic::Interval;
use datafusion::logical_expr::{
    ColumnarValue, Expr as SqlExpr, Operator, ReturnFieldArgs, ScalarFunctionArgs, ScalarUDF, ScalarUDFImpl,
    Signature, Volatility,
};
use datafusion::physical_expr_common::datum::apply;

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
}

impl IntegerOperation {
    pub const ALL: [IntegerOperation; 8] = [
        IntegerOperation::Add,
        IntegerOperation::Subtract,
        IntegerOperation::Multiply,
        IntegerOperation::Divide,
        IntegerOperation::ShiftLeft,
        IntegerOperation::ShiftRight,
        IntegerOperation::BitwiseNot,
        IntegerOperation::ToBitboard,
    ];

    pub fn name(self) -> &'static str {
        match self {
            IntegerOperation::Add => "checked_add",
            IntegerOperation::Subtract => "checked_sub",
            IntegerOperation::Multiply => "checked_mul",
            IntegerOperation::Divide => "checked_div",
            IntegerOperation::ShiftLeft => "checked_shl",
            IntegerOperation::ShiftRight => "checked_shr",
            IntegerOperation::BitwiseNot => "bitwise_not",
            IntegerOperation::ToBitboard => "to_bitboard",
        }
    }

    /// Returns the binary operator that this operation replaces, or `None` if the operation has one operand.
    fn operator(self) -> Option<Operator> {
        match self {
            IntegerOperation::Add => Some(Operator::Plus),
            IntegerOperation::Subtract => Some(Operator::Minus),
            IntegerOperation::Multiply => Some(Operator::Multiply),
            IntegerOperation::Divide => Some(Operator::Divide),
            IntegerOperation::ShiftLeft => Some(Operator::BitwiseShiftLeft),
            IntegerOperation::ShiftRight => Some(Operator::BitwiseShiftRight),
            IntegerOperation::BitwiseNot | IntegerOperation::ToBitboard => None,
        }
    }

    pub fn replacing(operator: Operator) -> Option<IntegerOperation> {
        IntegerOperation::ALL.into_iter().find(|operation| operation.operator() == Some(operator))
    }

    pub fn call(self, operands: Vec<SqlExpr>) -> SqlExpr {
        ScalarUDF::from(self).call(operands)
    }

    fn unfit_operands(self) -> DataFusionError {
        let usage = match self {
            IntegerOperation::BitwiseNot => "~integer".to_owned(),
            IntegerOperation::ToBitboard => format!("{}(integer)", self.name()),
            _ => format!("{}(integer, integer)", self.name()),
        };
        into_datafusion(SqlError::WrongArguments { usage })
    }

    pub(super) fn evaluate(
        self,
        operands: &[ColumnarValue],
        result_type: &DataType,
    ) -> Result<ColumnarValue> {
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
static TWO_OPERANDS: LazyLock<Signature> = LazyLock::new(|| Signature::any(2, Volatility::Immutable));

impl ScalarUDFImpl for IntegerOperation {
    fn name(&self) -> &str {
        IntegerOperation::name(*self)
    }

    fn signature(&self) -> &Signature {
        if self.operator().is_some() { &TWO_OPERANDS } else { &ONE_OPERAND }
    }

    fn return_type(&self, given: &[DataType]) -> Result<DataType> {
        match (self.operator(), given) {
            (Some(operator), [left, right]) => {
                BinaryTypeCoercer::new(left, &operator, right).get_result_type()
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
        Ok(Arc::new(Field::new(IntegerOperation::name(*self), self.return_type(&types)?, is_nullable)))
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
