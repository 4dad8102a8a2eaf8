//! `replay_once(score, '["ever", "P"]', ...)`: a list with the answers of several game functions.
//! The planner writes these calls.

use std::sync::{Arc, Mutex, PoisonError};

use arrow::array::ListArray;
use arrow::datatypes::{DataType, Int32Type};
use datafusion::common::ScalarValue;
use datafusion::logical_expr::{
    ColumnarValue, Expr as SqlExpr, ScalarFunctionArgs, ScalarUDF, ScalarUDFImpl, Signature, Volatility, lit,
};

use super::parameters::identified_by_name;
use super::query::{Answer, LiteralCall, QueryFunction, answer_scores};
use crate::scan::{ScanOptions, Tracer};
use crate::sql::catalog::Catalog;
use crate::{Error, Result};

pub struct ReplayOnce {
    pub catalog: Arc<Catalog>,
    signature: Signature,
    last: Mutex<Option<Arc<Compiled>>>,
}

identified_by_name!(ReplayOnce);

struct Compiled {
    calls: Vec<String>,
    answers: Vec<Answer>,
    tracer: Tracer,
}

impl ReplayOnce {
    pub fn new(catalog: &Arc<Catalog>) -> ReplayOnce {
        ReplayOnce {
            catalog: catalog.clone(),
            signature: Signature::variadic_any(Volatility::Immutable),
            last: Mutex::default(),
        }
    }

    pub fn call(catalog: &Arc<Catalog>, score: SqlExpr, calls: &[LiteralCall<'_>]) -> SqlExpr {
        let encoded = calls.iter().map(|call| {
            let words: serde_json::Value =
                [call.function.name().to_owned()].into_iter().chain(call.arguments.clone()).collect();
            lit(words.to_string())
        });
        ScalarUDF::from(ReplayOnce::new(catalog)).call([score].into_iter().chain(encoded).collect())
    }

    fn compile<'a>(&self, calls: impl Iterator<Item = Option<&'a ScalarValue>>) -> Result<Arc<Compiled>> {
        let malformed = || Error::Invalid("replay_once is for the planner's own use".to_owned());
        let calls: Vec<String> = calls
            .map(|call| call.map(ScalarValue::to_string))
            .collect::<Option<_>>()
            .ok_or_else(malformed)?;
        let mut last = self.last.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(compiled) = last.as_ref().filter(|compiled| compiled.calls == calls) {
            return Ok(compiled.clone());
        }
        let (mut answers, mut exprs) = (Vec::new(), Vec::new());
        for call in &calls {
            let words: Vec<String> = serde_json::from_str(call).map_err(|_| malformed())?;
            let (name, arguments) = words.split_first().ok_or_else(malformed)?;
            let function = QueryFunction::all(&self.catalog)
                .find(|function| function.name() == name)
                .ok_or_else(malformed)?;
            answers.push(function.answer());
            exprs.push(function.expr(arguments)?);
        }
        Ok(last
            .insert(Arc::new(Compiled {
                calls,
                answers,
                tracer: Tracer::new(&exprs, ScanOptions::default()),
            }))
            .clone())
    }
}

impl ScalarUDFImpl for ReplayOnce {
    fn name(&self) -> &str {
        "replay_once"
    }

    fn signature(&self) -> &Signature {
        &self.signature
    }

    fn return_type(&self, _: &[DataType]) -> datafusion::error::Result<DataType> {
        Ok(DataType::new_list(DataType::Int32, true))
    }

    fn invoke_with_args(&self, call: ScalarFunctionArgs) -> datafusion::error::Result<ColumnarValue> {
        let literals = call
            .args
            .iter()
            .skip(1)
            .map(|argument| if let ColumnarValue::Scalar(value) = argument { Some(value) } else { None });
        let compiled = self.compile(literals)?;
        let answers = answer_scores(
            &self.catalog,
            &compiled.tracer,
            &compiled.answers,
            &call.args[0].to_array(call.number_rows)?,
        )?;
        let lists = (0..call.number_rows).map(|row| Some(answers.iter().map(move |values| values[row])));
        Ok(ColumnarValue::Array(Arc::new(ListArray::from_iter_primitive::<Int32Type, _, _>(lists))))
    }
}
