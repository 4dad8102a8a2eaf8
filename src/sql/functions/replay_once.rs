//! Defines `replay_once(score)`, which answers several questions about a game in one replay of its moves.
//!
//! Its result is a list with one integer for each question, in their order. Only the planner makes this function, and
//! no session knows it by name.

use std::sync::Arc;

use arrow::array::ListArray;
use arrow::datatypes::{DataType, Int32Type};
use datafusion::error::Result;
use datafusion::logical_expr::{ColumnarValue, ScalarFunctionArgs, ScalarUDFImpl, Signature, Volatility};
use plyscan_store::scan::{PlyMatcher, ScanOptions};

use super::argument_type::compared_by_identity;
use super::question::{Question, ask_scores};
use crate::errors::into_datafusion;
use crate::session::catalog::Catalog;

pub struct ReplayOnce {
    pub catalog: Arc<Catalog>,
    pub questions: Vec<Arc<Question>>,
    matcher: PlyMatcher,
    signature: Signature,
}

compared_by_identity!(ReplayOnce);

impl ReplayOnce {
    pub fn new(catalog: Arc<Catalog>, questions: Vec<Arc<Question>>) -> ReplayOnce {
        let exprs: Vec<_> = questions.iter().map(|question| question.expr.clone()).collect();
        let matcher = PlyMatcher::new(&exprs, ScanOptions::default());
        ReplayOnce { catalog, questions, matcher, signature: Signature::any(1, Volatility::Immutable) }
    }

    fn identity(&self) -> Vec<(&str, &[String])> {
        self.questions.iter().map(|question| (&*question.function, &*question.arguments)).collect()
    }
}

impl ScalarUDFImpl for ReplayOnce {
    fn name(&self) -> &str {
        "replay_once"
    }

    fn signature(&self) -> &Signature {
        &self.signature
    }

    fn return_type(&self, _: &[DataType]) -> Result<DataType> {
        Ok(DataType::new_list(DataType::Int32, true))
    }

    fn invoke_with_args(&self, call: ScalarFunctionArgs) -> Result<ColumnarValue> {
        let answers: Vec<_> = self.questions.iter().map(|question| question.answer).collect();
        let scores =
            super::imported::restored(call.args[0].to_array(call.number_rows)?).map_err(into_datafusion)?;
        let columns =
            ask_scores(&self.catalog.corpus, &self.matcher, &answers, &scores).map_err(into_datafusion)?;
        let lists = (0..call.number_rows).map(|row| Some(columns.iter().map(move |values| values[row])));
        Ok(ColumnarValue::Array(Arc::new(ListArray::from_iter_primitive::<Int32Type, _, _>(lists))))
    }
}
