//! This module defines `sum` and `avg`, which replace DataFusion's functions of those names.
//!
//! Both also accept booleans, as 1 and 0. Integers, decimals, durations and intervals are added up exactly or give an
//! error, where DataFusion's sums wrap around. For floats they call DataFusion's functions.

use std::sync::Arc;

use arrow::datatypes::{DataType, FieldRef};
use datafusion::common::not_impl_err;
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

use super::exact_sum::{ExactSum, SlidingDistinctSum, WIDE_INTEGER, interval_accumulator, wide_type};

pub fn aggregates() -> [Arc<AggregateUDF>; 2] {
    [sum(), Arc::new(Aggregate::new(avg_udaf(), logical_float64(), NativeType::Float64).into())]
}

pub fn sum() -> Arc<AggregateUDF> {
    Arc::new(Aggregate::new(sum_udaf(), logical_int64(), NativeType::Int64).into())
}

/// A wrapper around `standard`, which is DataFusion's own `sum` or `avg`.
#[derive(Debug, PartialEq, Eq, Hash)]
struct Aggregate {
    standard: Arc<AggregateUDF>,
    signature: Signature,
}

impl Aggregate {
    /// Wraps `standard` so that it also accepts booleans. They are cast to one type of number, which DataFusion wants
    /// both as `number` and as `native`.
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

    fn is_sum(&self) -> bool {
        self.standard.name() == "sum"
    }

    /// Returns the wider fields in which `standard` must compute, or `None` if its own cannot wrap around.
    fn wide_fields(&self, input: &FieldRef, result: &FieldRef) -> Option<WideFields> {
        // DataFusion's `avg` has a wider sum of its own for decimals of up to 128 bits.
        if !self.is_sum() && !matches!(input.data_type(), DataType::Duration(_) | DataType::Decimal256(..)) {
            return None;
        }
        let input_type = wide_type(input.data_type())?;
        let result_type = if self.is_sum() { input_type.clone() } else { wide_type(result.data_type())? };
        Some(WideFields {
            input: [Arc::new(input.as_ref().clone().with_data_type(input_type))],
            result: Arc::new(result.as_ref().clone().with_data_type(result_type)),
        })
    }

    fn wide_fields_of(&self, arguments: &AccumulatorArgs) -> Option<WideFields> {
        self.wide_fields(arguments.expr_fields.first()?, &arguments.return_field)
    }
}

/// The argument and the result of an aggregate, in the types in which it is computed.
struct WideFields {
    input: [FieldRef; 1],
    result: FieldRef,
}

impl WideFields {
    fn arguments<'a>(&'a self, narrow: &AccumulatorArgs<'a>) -> AccumulatorArgs<'a> {
        AccumulatorArgs { return_field: self.result.clone(), expr_fields: &self.input, ..narrow.clone() }
    }

    fn wrap<A>(&self, decimals: A, narrow: &AccumulatorArgs) -> Box<ExactSum<A>> {
        let wide_type = self.input[0].data_type().clone();
        Box::new(ExactSum { decimals, wide_type, result_type: narrow.return_type().clone() })
    }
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

    fn state_fields(&self, arguments: StateFieldsArgs) -> Result<Vec<FieldRef>> {
        let input = arguments.input_fields.first();
        let Some(wide) = input.and_then(|input| self.wide_fields(input, &arguments.return_field)) else {
            return self.standard.state_fields(arguments);
        };
        self.standard.state_fields(StateFieldsArgs {
            input_fields: &wide.input,
            return_field: wide.result.clone(),
            ..arguments
        })
    }

    fn accumulator(&self, arguments: AccumulatorArgs) -> Result<Box<dyn Accumulator>> {
        if let DataType::Interval(unit) = arguments.return_type() {
            if arguments.is_distinct {
                return not_impl_err!("sum(DISTINCT x) of intervals; select the distinct ones in a subquery");
            }
            return Ok(interval_accumulator(*unit));
        }
        let Some(wide) = self.wide_fields_of(&arguments) else {
            return self.standard.accumulator(arguments);
        };
        Ok(wide.wrap(self.standard.accumulator(wide.arguments(&arguments))?, &arguments))
    }

    fn create_sliding_accumulator(&self, arguments: AccumulatorArgs) -> Result<Box<dyn Accumulator>> {
        if let DataType::Interval(_) = arguments.return_type() {
            return self.accumulator(arguments);
        }
        let Some(wide) = self.wide_fields_of(&arguments) else {
            return self.standard.create_sliding_accumulator(arguments);
        };
        let decimals = if self.is_sum() && arguments.is_distinct && *wide.result.data_type() == WIDE_INTEGER {
            Box::new(SlidingDistinctSum::default())
        } else {
            self.standard.create_sliding_accumulator(wide.arguments(&arguments))?
        };
        Ok(wide.wrap(decimals, &arguments))
    }

    fn groups_accumulator_supported(&self, arguments: AccumulatorArgs) -> bool {
        !matches!(arguments.return_type(), DataType::Interval(_))
            && self.standard.groups_accumulator_supported(arguments)
    }

    fn create_groups_accumulator(&self, arguments: AccumulatorArgs) -> Result<Box<dyn GroupsAccumulator>> {
        let Some(wide) = self.wide_fields_of(&arguments) else {
            return self.standard.create_groups_accumulator(arguments);
        };
        Ok(wide.wrap(self.standard.create_groups_accumulator(wide.arguments(&arguments))?, &arguments))
    }
}
