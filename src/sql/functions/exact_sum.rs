//! Defines the accumulators that add integers up in 128 bits, for a `sum` that never wraps around.
//!
//! No table has enough rows to overflow 128 bits, so only the final sum has to be checked. Whether a sum is an error
//! therefore does not depend on the order of the rows or on the number of threads.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, BooleanArray};
use arrow::datatypes::{DataType, Decimal128Type, FieldRef, Int64Type, UInt64Type};
use arrow::error::ArrowError;
use datafusion::common::{ScalarValue, internal_err};
use datafusion::error::Result;
use datafusion::logical_expr::{Accumulator, EmitTo, GroupsAccumulator};
use foldhash::HashMap;

use super::imported::exact_cast;

const DIGITS: u8 = 38;
/// Arrow's only type of 128 bits is a decimal.
const WIDE: DataType = DataType::Decimal128(DIGITS, 0);

/// Returns the field in which integers are added up, or `None` if `result` does not hold integers.
pub fn widened_field(result: &FieldRef) -> Option<FieldRef> {
    result.data_type().is_integer().then(|| Arc::new(result.as_ref().clone().with_data_type(WIDE)))
}

fn widened(arguments: &[ArrayRef]) -> Result<[ArrayRef; 1]> {
    let integers = &arguments[0];
    let wide = match integers.data_type() {
        DataType::Int64 => integers.as_primitive::<Int64Type>().unary::<_, Decimal128Type>(i128::from),
        DataType::UInt64 => integers.as_primitive::<UInt64Type>().unary::<_, Decimal128Type>(i128::from),
        _ => return Ok([exact_cast(integers, &WIDE)?]),
    };
    Ok([Arc::new(wide.with_data_type(WIDE))])
}

/// Wraps one of DataFusion's accumulators of decimals.
#[derive(Debug)]
pub struct ExactSum<A> {
    pub decimals: A,
    pub result_type: DataType,
}

impl<A> ExactSum<A> {
    fn narrowed(&self, sums: &dyn Array) -> Result<ArrayRef> {
        let overflow = |_| ArrowError::ArithmeticOverflow("a sum needs more than 64 bits".to_owned());
        Ok(exact_cast(sums, &self.result_type).map_err(overflow)?)
    }
}

impl Accumulator for ExactSum<Box<dyn Accumulator>> {
    fn update_batch(&mut self, values: &[ArrayRef]) -> Result<()> {
        self.decimals.update_batch(&widened(values)?)
    }

    fn supports_retract_batch(&self) -> bool {
        self.decimals.supports_retract_batch()
    }

    fn retract_batch(&mut self, values: &[ArrayRef]) -> Result<()> {
        self.decimals.retract_batch(&widened(values)?)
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
        self.decimals.update_batch(&widened(values)?, groups, filter, group_count)
    }

    fn convert_to_state(&self, values: &[ArrayRef], filter: Option<&BooleanArray>) -> Result<Vec<ArrayRef>> {
        self.decimals.convert_to_state(&widened(values)?, filter)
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

/// The accumulator for `sum(DISTINCT x)` of decimals in a moving window. DataFusion has one only for 64 bits.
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
        Ok(ScalarValue::Decimal128(sum, DIGITS, 0))
    }

    fn size(&self) -> usize {
        size_of_val(self) + self.counts.capacity() * size_of::<(i128, usize)>()
    }
}
