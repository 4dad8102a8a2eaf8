//! Defines the accumulator for a `sum` of intervals, which reports an overflow where DataFusion's wraps around.

use arrow::array::{Array, ArrayRef, ArrowNativeTypeOp, ArrowNumericType, AsArray};
use arrow::compute::sum_checked;
use arrow::datatypes::{IntervalDayTimeType, IntervalMonthDayNanoType, IntervalUnit, IntervalYearMonthType};
use datafusion::common::ScalarValue;
use datafusion::error::Result;
use datafusion::logical_expr::Accumulator;

pub fn accumulator(unit: IntervalUnit) -> Box<dyn Accumulator> {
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
