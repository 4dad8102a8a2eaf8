//! Defines `sum` and `avg`, which replace DataFusion's functions of those names.
//!
//! Both also accept booleans, as 1 and 0. A sum of integers is exact or an error, where DataFusion's wraps
//! around. For everything else they call DataFusion's functions.

use std::sync::Arc;

use arrow::datatypes::{DataType, FieldRef};
use datafusion::common::types::{
    LogicalTypeRef, NativeType, logical_boolean, logical_float64, logical_int64,
};
use datafusion::error::Result;
use datafusion::functions_aggregate::average::avg_udaf;
use datafusion::functions_aggregate::sum::sum_udaf;
use datafusion::logical_expr::function::{AccumulatorArgs, StateFieldsArgs};
use datafusion::logical_expr::utils::AggregateOrderSensitivity;
use datafusion::logical_expr::{
    Accumulator, AggregateUDF, AggregateUDFImpl, Coercion, Documentation, GroupsAccumulator, ReversedUDAF,
    Signature, TypeSignature, TypeSignatureClass,
};

use super::exact_sum::{ExactSum, SlidingDistinctSum, widened_field};

pub fn aggregates() -> [Arc<AggregateUDF>; 2] {
    [
        Aggregate::new(sum_udaf(), logical_int64(), NativeType::Int64),
        Aggregate::new(avg_udaf(), logical_float64(), NativeType::Float64),
    ]
    .map(|function| Arc::new(function.into()))
}

/// A wrapper around `standard`, which is DataFusion's own `sum` or `avg`.
#[derive(Debug, PartialEq, Eq, Hash)]
struct Aggregate {
    standard: Arc<AggregateUDF>,
    signature: Signature,
}

impl Aggregate {
    /// Booleans are cast to the given type of number, which DataFusion wants in two forms.
    fn new(standard: Arc<AggregateUDF>, number: LogicalTypeRef, native: NativeType) -> Aggregate {
        let boolean_signature = TypeSignature::Coercible(vec![Coercion::new_implicit(
            TypeSignatureClass::Native(number),
            vec![TypeSignatureClass::Native(logical_boolean())],
            native,
        )]);
        let Signature { type_signature, volatility, .. } = standard.signature().clone();
        Aggregate {
            signature: Signature::one_of(vec![type_signature, boolean_signature], volatility),
            standard,
        }
    }
}

/// For a sum of integers, returns the type of the result and the arguments for the same sum of decimals. Returns `None`
/// for any other sum, and for `avg`, which never gives an integer.
fn as_decimal_sum<'a>(arguments: &AccumulatorArgs<'a>) -> Option<(DataType, AccumulatorArgs<'a>)> {
    let return_field = widened_field(&arguments.return_field)?;
    Some((arguments.return_type().clone(), AccumulatorArgs { return_field, ..arguments.clone() }))
}

impl AggregateUDFImpl for Aggregate {
    fn name(&self) -> &str {
        self.standard.name()
    }

    fn aliases(&self) -> &[String] {
        self.standard.aliases()
    }

    fn signature(&self) -> &Signature {
        &self.signature
    }

    fn documentation(&self) -> Option<&Documentation> {
        self.standard.documentation()
    }

    fn return_type(&self, given: &[DataType]) -> Result<DataType> {
        self.standard.return_type(given)
    }

    fn reverse_expr(&self) -> ReversedUDAF {
        ReversedUDAF::Identical
    }

    fn order_sensitivity(&self) -> AggregateOrderSensitivity {
        self.standard.order_sensitivity()
    }

    fn state_fields(&self, mut arguments: StateFieldsArgs) -> Result<Vec<FieldRef>> {
        if let Some(widened) = widened_field(&arguments.return_field) {
            arguments.return_field = widened;
        }
        self.standard.state_fields(arguments)
    }

    fn accumulator(&self, arguments: AccumulatorArgs) -> Result<Box<dyn Accumulator>> {
        let Some((result_type, widened)) = as_decimal_sum(&arguments) else {
            return self.standard.accumulator(arguments);
        };
        Ok(Box::new(ExactSum { decimals: self.standard.accumulator(widened)?, result_type }))
    }

    fn create_sliding_accumulator(&self, arguments: AccumulatorArgs) -> Result<Box<dyn Accumulator>> {
        let Some((result_type, widened)) = as_decimal_sum(&arguments) else {
            return self.standard.create_sliding_accumulator(arguments);
        };
        let decimals = if widened.is_distinct {
            Box::new(SlidingDistinctSum::default())
        } else {
            self.standard.create_sliding_accumulator(widened)?
        };
        Ok(Box::new(ExactSum { decimals, result_type }))
    }

    fn groups_accumulator_supported(&self, arguments: AccumulatorArgs) -> bool {
        self.standard.groups_accumulator_supported(arguments)
    }

    fn create_groups_accumulator(&self, arguments: AccumulatorArgs) -> Result<Box<dyn GroupsAccumulator>> {
        let Some((result_type, widened)) = as_decimal_sum(&arguments) else {
            return self.standard.create_groups_accumulator(arguments);
        };
        Ok(Box::new(ExactSum { decimals: self.standard.create_groups_accumulator(widened)?, result_type }))
    }
}
