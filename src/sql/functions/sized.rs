//! Bounds the functions that make a value as large as an argument says.
//!
//! The limit of memory does not count their results, nor can they be cancelled. A command may die of one,
//! but a server has other requests in hand.

use std::sync::Arc;

use arrow::array::{ArrayRef, AsArray};
use arrow::compute::cast;
use arrow::datatypes::{DataType, FieldRef, Float64Type, IntervalMonthDayNanoType, TimeUnit};
use datafusion::common::exec_err;
use datafusion::error::Result;
use datafusion::execution::FunctionRegistry;
use datafusion::logical_expr::{
    ColumnarValue, Documentation, ReturnFieldArgs, ScalarFunctionArgs, ScalarUDF, ScalarUDFImpl, Signature,
};
use datafusion::prelude::SessionContext;

/// Of the results for one batch.
const MOST_BYTES: usize = 256 << 20;
/// About that of a number, or at most that of a letter.
const ITEM_BYTES: f64 = 8.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Swelling {
    /// The second argument counts copies of the first.
    Copies,
    /// The second argument is the length.
    Length,
    /// A start, a stop and a step; or just a stop.
    Steps,
}

const SWELLING: [(&str, Swelling); 7] = [
    ("repeat", Swelling::Copies),
    ("array_repeat", Swelling::Copies),
    ("lpad", Swelling::Length),
    ("rpad", Swelling::Length),
    ("array_resize", Swelling::Length),
    ("range", Swelling::Steps),
    ("generate_series", Swelling::Steps),
];

pub fn bound_sizes(context: &SessionContext) -> Result<()> {
    for (name, swelling) in SWELLING {
        context.register_udf(SizeChecked { inner: context.udf(name)?, swelling }.into());
    }
    Ok(())
}

impl Swelling {
    /// Roughly, for all rows.
    fn bytes(self, arguments: &[ArrayRef]) -> Result<f64> {
        let total =
            |counts: &ArrayRef| Ok::<f64, _>(numbers(counts)?.iter().map(|count| count.max(0.0)).sum());
        match (self, arguments) {
            (Swelling::Copies, [copied, counts]) => {
                let each = copied.to_data().get_slice_memory_size()? / copied.len().max(1);
                total(counts).map(|copies| copies * each as f64)
            }
            (Swelling::Length, [_, counts, ..]) | (Swelling::Steps, [counts]) => {
                total(counts).map(|items| items * ITEM_BYTES)
            }
            (Swelling::Steps, [starts, stops, steps @ ..]) => {
                let (starts, stops) = (numbers(starts)?, numbers(stops)?);
                let steps = steps.first().map_or_else(|| Ok(vec![1.0; starts.len()]), numbers)?;
                let counts =
                    starts.iter().zip(stops).zip(steps).map(|((start, stop), step)| (stop - start) / step);
                // A step of 0 has an error of its own.
                Ok(counts.filter(|count| count.is_finite() && *count > 0.0).sum::<f64>() * ITEM_BYTES)
            }
            _ => Ok(0.0),
        }
    }
}

/// Times and intervals are in seconds. NULL is not a number.
fn numbers(values: &ArrayRef) -> Result<Vec<f64>> {
    const DAY: f64 = 86_400.0;
    if let Some(intervals) = values.as_primitive_opt::<IntervalMonthDayNanoType>() {
        let seconds = intervals.iter().map(|interval| {
            interval.map_or(f64::NAN, |interval| {
                (30.0 * f64::from(interval.months) + f64::from(interval.days)) * DAY
                    + interval.nanoseconds as f64 / 1e9
            })
        });
        return Ok(seconds.collect());
    }
    let mut values = values.clone();
    if values.data_type().is_temporal() {
        values = cast(&cast(&values, &DataType::Timestamp(TimeUnit::Second, None))?, &DataType::Int64)?;
    }
    let values = cast(&values, &DataType::Float64)?;
    Ok(values.as_primitive::<Float64Type>().iter().map(|value| value.unwrap_or(f64::NAN)).collect())
}

#[derive(Debug, PartialEq, Eq, Hash)]
struct SizeChecked {
    inner: Arc<ScalarUDF>,
    swelling: Swelling,
}

impl ScalarUDFImpl for SizeChecked {
    fn name(&self) -> &str {
        self.inner.name()
    }

    fn aliases(&self) -> &[String] {
        self.inner.aliases()
    }

    fn signature(&self) -> &Signature {
        self.inner.signature()
    }

    fn documentation(&self) -> Option<&Documentation> {
        self.inner.documentation()
    }

    fn coerce_types(&self, given: &[DataType]) -> Result<Vec<DataType>> {
        self.inner.coerce_types(given)
    }

    fn return_type(&self, given: &[DataType]) -> Result<DataType> {
        self.inner.return_type(given)
    }

    fn return_field_from_args(&self, call: ReturnFieldArgs<'_>) -> Result<FieldRef> {
        self.inner.return_field_from_args(call)
    }

    fn invoke_with_args(&self, call: ScalarFunctionArgs) -> Result<ColumnarValue> {
        if self.swelling.bytes(&ColumnarValue::values_to_arrays(&call.args)?)? > MOST_BYTES as f64 {
            return exec_err!(
                "{} would make more than the limit of {} MiB at once",
                self.name(),
                MOST_BYTES >> 20
            );
        }
        self.inner.invoke_with_args(call)
    }
}
