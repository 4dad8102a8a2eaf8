//! This module defines the accumulators for sums that never wrap around. Integers, decimals and durations are added up
//! in a wider type.
//!
//! No table has enough rows to overflow the wider type, so only the result has to be checked. Whether such a sum is an
//! error therefore does not depend on the order of the rows or on the number of threads.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use arrow::array::{Array, ArrayRef, ArrowNativeTypeOp, ArrowNumericType, AsArray, BooleanArray};
use arrow::compute::sum_checked;
use arrow::datatypes::{
    DataType, Decimal128Type, Decimal256Type, Int64Type, IntervalDayTimeType, IntervalMonthDayNanoType,
    IntervalUnit, IntervalYearMonthType, UInt64Type,
};
use arrow::error::ArrowError;
use datafusion::common::{ScalarValue, internal_err};
use datafusion::error::Result;
use datafusion::logical_expr::{Accumulator, EmitTo, GroupsAccumulator};
use foldhash::HashMap;

use super::imported::exact_cast;

const DIGITS_OF_128_BITS: u8 = 38;
const DIGITS_OF_256_BITS: u8 = 76;
/// The digits that a value must leave free in the wider type. They are enough for the sum of 10^16 values.
const SPARE_DIGITS: u8 = 16;
/// Arrow's only type of 128 bits is a decimal.
pub const WIDE_INTEGER: DataType = DataType::Decimal128(DIGITS_OF_128_BITS, 0);

/// Returns the type in which values of this type are added up. Returns `None` for floats and intervals.
pub fn wide_type(values: &DataType) -> Option<DataType> {
    match *values {
        DataType::Decimal32(digits, scale)
        | DataType::Decimal64(digits, scale)
        | DataType::Decimal128(digits, scale)
            if digits + SPARE_DIGITS <= DIGITS_OF_128_BITS =>
        {
            Some(DataType::Decimal128(DIGITS_OF_128_BITS, scale))
        }
        DataType::Decimal128(_, scale) | DataType::Decimal256(_, scale) => {
            Some(DataType::Decimal256(DIGITS_OF_256_BITS, scale))
        }
        DataType::Duration(_) => Some(WIDE_INTEGER),
        _ if values.is_integer() => Some(WIDE_INTEGER),
        _ => None,
    }
}

fn widened(values: &dyn Array, wide_type: &DataType) -> Result<ArrayRef> {
    let integers = match values.data_type() {
        DataType::Int64 => values.as_primitive::<Int64Type>().unary::<_, Decimal128Type>(i128::from),
        DataType::UInt64 => values.as_primitive::<UInt64Type>().unary::<_, Decimal128Type>(i128::from),
        DataType::Duration(_) => return widened(&exact_cast(values, &DataType::Int64)?, wide_type),
        // No type is wider than this one, so the values themselves must leave room for their sum.
        DataType::Decimal256(..) => {
            let most = DIGITS_OF_256_BITS - SPARE_DIGITS;
            if values.as_primitive::<Decimal256Type>().validate_decimal_precision(most).is_err() {
                let detail = format!("a value to be added up has more than {most} digits");
                return Err(ArrowError::ArithmeticOverflow(detail).into());
            }
            return Ok(exact_cast(values, wide_type)?);
        }
        _ => return Ok(exact_cast(values, wide_type)?),
    };
    Ok(Arc::new(integers.with_data_type(WIDE_INTEGER)))
}

/// Wraps one of DataFusion's accumulators for the sum or the average of decimals.
#[derive(Debug)]
pub struct ExactSum<A> {
    pub decimals: A,
    /// The type of the values that `decimals` takes.
    pub wide_type: DataType,
    pub result_type: DataType,
}

impl<A> ExactSum<A> {
    fn widened(&self, arguments: &[ArrayRef]) -> Result<[ArrayRef; 1]> {
        Ok([widened(&arguments[0], &self.wide_type)?])
    }

    fn narrowed(&self, sums: &dyn Array) -> Result<ArrayRef> {
        let narrowed = match self.result_type {
            DataType::Duration(_) => exact_cast(sums, &DataType::Int64)
                .and_then(|integers| exact_cast(&integers, &self.result_type)),
            _ => exact_cast(sums, &self.result_type),
        };
        let overflow =
            |_| ArrowError::ArithmeticOverflow(format!("a sum does not fit the type {}", self.result_type));
        Ok(narrowed.map_err(overflow)?)
    }
}

impl Accumulator for ExactSum<Box<dyn Accumulator>> {
    fn update_batch(&mut self, values: &[ArrayRef]) -> Result<()> {
        self.decimals.update_batch(&self.widened(values)?)
    }

    fn supports_retract_batch(&self) -> bool {
        self.decimals.supports_retract_batch()
    }

    fn retract_batch(&mut self, values: &[ArrayRef]) -> Result<()> {
        self.decimals.retract_batch(&self.widened(values)?)
    }

    fn state(&mut self) -> Result<Vec<ScalarValue>> {
        self.decimals.state()
    }

    fn merge_batch(&mut self, states: &[ArrayRef]) -> Result<()> {
        self.decimals.merge_batch(states)
    }

    fn evaluate(&mut self) -> Result<ScalarValue> {
        let sum = self.decimals.evaluate()?;
        // A window asks once for each row, so the usual case makes no array.
        if let (ScalarValue::Decimal128(Some(sum), ..), DataType::Int64) = (&sum, &self.result_type)
            && let Ok(sum) = i64::try_from(*sum)
        {
            return Ok(sum.into());
        }
        ScalarValue::try_from_array(&self.narrowed(&sum.to_array()?)?, 0)
    }

    fn size(&self) -> usize {
        self.decimals.size()
    }
}

impl GroupsAccumulator for ExactSum<Box<dyn GroupsAccumulator>> {
    fn update_batch(
        &mut self,
        values: &[ArrayRef],
        groups: &[usize],
        filter: Option<&BooleanArray>,
        group_count: usize,
    ) -> Result<()> {
        self.decimals.update_batch(&self.widened(values)?, groups, filter, group_count)
    }

    fn convert_to_state(&self, values: &[ArrayRef], filter: Option<&BooleanArray>) -> Result<Vec<ArrayRef>> {
        self.decimals.convert_to_state(&self.widened(values)?, filter)
    }

    fn state(&mut self, emit_to: EmitTo) -> Result<Vec<ArrayRef>> {
        self.decimals.state(emit_to)
    }

    fn merge_batch(&mut self, states: &[ArrayRef], groups: &[usize], group_count: usize) -> Result<()> {
        self.decimals.merge_batch(states, groups, group_count)
    }

    fn evaluate(&mut self, emit_to: EmitTo) -> Result<ArrayRef> {
        let sums = self.decimals.evaluate(emit_to)?;
        self.narrowed(&sums)
    }

    fn size(&self) -> usize {
        self.decimals.size()
    }
}

/// The accumulator for `sum(DISTINCT x)` of [`WIDE_INTEGER`] in a moving window. DataFusion has one only for 64 bits.
#[derive(Debug, Default)]
pub struct SlidingDistinctSum {
    /// The number of times that each value occurs in the window.
    counts: HashMap<i128, usize>,
    sum: i128,
}

impl Accumulator for SlidingDistinctSum {
    fn update_batch(&mut self, values: &[ArrayRef]) -> Result<()> {
        for value in values[0].as_primitive::<Decimal128Type>().iter().flatten() {
            let count = self.counts.entry(value).or_default();
            if *count == 0 {
                self.sum += value;
            }
            *count += 1;
        }
        Ok(())
    }

    fn supports_retract_batch(&self) -> bool {
        true
    }

    fn retract_batch(&mut self, values: &[ArrayRef]) -> Result<()> {
        for value in values[0].as_primitive::<Decimal128Type>().iter().flatten() {
            if let Entry::Occupied(mut count) = self.counts.entry(value) {
                *count.get_mut() -= 1;
                if *count.get() == 0 {
                    count.remove();
                    self.sum -= value;
                }
            }
        }
        Ok(())
    }

    fn state(&mut self) -> Result<Vec<ScalarValue>> {
        internal_err!("the sum of a window has no partial state")
    }

    fn merge_batch(&mut self, _: &[ArrayRef]) -> Result<()> {
        internal_err!("the sum of a window has no partial state")
    }

    fn evaluate(&mut self) -> Result<ScalarValue> {
        let sum = if self.counts.is_empty() { None } else { Some(self.sum) };
        Ok(ScalarValue::Decimal128(sum, DIGITS_OF_128_BITS, 0))
    }

    fn size(&self) -> usize {
        size_of_val(self) + self.counts.capacity() * size_of::<(i128, usize)>()
    }
}

/// Returns the accumulator for a `sum` of intervals. They have no wider type, so each addition is checked.
pub fn interval_accumulator(unit: IntervalUnit) -> Box<dyn Accumulator> {
    match unit {
        IntervalUnit::YearMonth => IntervalSum::<IntervalYearMonthType>::boxed(),
        IntervalUnit::DayTime => IntervalSum::<IntervalDayTimeType>::boxed(),
        IntervalUnit::MonthDayNano => IntervalSum::<IntervalMonthDayNanoType>::boxed(),
    }
}

#[derive(Debug)]
struct IntervalSum<T: ArrowNumericType> {
    sum: T::Native,
    /// The number of values in the sum. The sum of none is NULL.
    count: u64,
}

impl<T: ArrowNumericType + std::fmt::Debug> IntervalSum<T> {
    fn boxed() -> Box<dyn Accumulator> {
        Box::new(IntervalSum::<T> { sum: T::Native::ZERO, count: 0 })
    }

    fn total(intervals: &ArrayRef) -> Result<T::Native> {
        Ok(sum_checked(intervals.as_primitive::<T>())?.unwrap_or(T::Native::ZERO))
    }
}

fn known_values(column: &ArrayRef) -> u64 {
    (column.len() - column.null_count()) as u64
}

impl<T: ArrowNumericType + std::fmt::Debug> Accumulator for IntervalSum<T> {
    fn update_batch(&mut self, values: &[ArrayRef]) -> Result<()> {
        self.sum = self.sum.add_checked(Self::total(&values[0])?)?;
        self.count += known_values(&values[0]);
        Ok(())
    }

    fn supports_retract_batch(&self) -> bool {
        true
    }

    fn retract_batch(&mut self, values: &[ArrayRef]) -> Result<()> {
        self.sum = self.sum.sub_checked(Self::total(&values[0])?)?;
        self.count -= known_values(&values[0]);
        Ok(())
    }

    fn state(&mut self) -> Result<Vec<ScalarValue>> {
        Ok(vec![self.evaluate()?])
    }

    /// A partial sum counts as one value. That is enough to tell whether the sum is NULL, as a window merges no states.
    fn merge_batch(&mut self, states: &[ArrayRef]) -> Result<()> {
        self.update_batch(states)
    }

    fn evaluate(&mut self) -> Result<ScalarValue> {
        let sum = if self.count == 0 { None } else { Some(self.sum) };
        ScalarValue::new_primitive::<T>(sum, &T::DATA_TYPE)
    }

    fn size(&self) -> usize {
        size_of_val(self)
    }
}
