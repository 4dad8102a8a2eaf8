//! Our functions as they travel with a plan: by name, and with what was bound to them.

use std::sync::Arc;

use datafusion::error::Result;
use datafusion::execution::FunctionRegistry;
use datafusion::logical_expr::ScalarUDF;
use serde::{Deserialize, Serialize};

use super::catalogs::{self, Catalogs};
use super::error::malformed;
use crate::sql::functions::{ColumnFunction, QueryFunction, ReplayOnce};

#[derive(Serialize, Deserialize)]
enum BoundFunction {
    None,
    Arguments(Vec<String>),
    /// For `replay_once`: the name and the arguments of each call.
    Calls(Vec<(String, Vec<String>)>),
}

/// False if the function is not one that needs a catalog.
pub fn encode(function: &ScalarUDF, out: &mut Vec<u8>) -> Result<bool> {
    let inner = function.inner();
    let (catalog, binding) = if let Some(function) = inner.downcast_ref::<QueryFunction>() {
        let arguments = function.bound.as_ref().map(|question| question.arguments.clone());
        (&function.catalog, arguments.map_or(BoundFunction::None, BoundFunction::Arguments))
    } else if let Some(shared) = inner.downcast_ref::<ReplayOnce>() {
        let calls =
            shared.questions.iter().map(|question| (question.function.clone(), question.arguments.clone()));
        (&shared.catalog, BoundFunction::Calls(calls.collect()))
    } else if let Some(ColumnFunction { catalog: Some(catalog), .. }) = inner.downcast_ref() {
        (catalog, BoundFunction::None)
    } else {
        return Ok(false);
    };
    catalogs::encode(catalog, binding, out)?;
    Ok(true)
}

pub fn decode(catalogs: &Catalogs, name: &str, bytes: &[u8]) -> Result<Arc<ScalarUDF>> {
    let (opened, binding) = catalogs.decode(bytes)?;
    let query_function = |name: &str| -> Result<QueryFunction> {
        let function = opened.state.udf(name)?.inner().downcast_ref::<QueryFunction>().cloned();
        Ok(function.ok_or_else(|| malformed(format!("{name} takes no query")))?)
    };
    match binding {
        BoundFunction::None => opened.state.udf(name),
        BoundFunction::Arguments(arguments) => Ok(Arc::new(query_function(name)?.bind(&arguments)?)),
        BoundFunction::Calls(calls) => {
            let mut questions = Vec::new();
            for (name, arguments) in calls {
                questions.push(query_function(&name)?.question(&arguments)?);
            }
            Ok(Arc::new(ReplayOnce::new(opened.catalog.clone(), questions).into()))
        }
    }
}
