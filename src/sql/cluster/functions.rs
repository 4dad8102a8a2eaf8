//! Serializes the SQL functions that depend on a session's catalog, so that a plan can take them to other nodes.
//!
//! A function is sent as its name, its catalog and any literal arguments that the planner has bound to it. The
//! receiving node parses those arguments again.

use std::sync::Arc;

use datafusion::error::Result;
use datafusion::execution::FunctionRegistry;
use datafusion::logical_expr::ScalarUDF;
use serde::{Deserialize, Serialize};

use super::catalogs::{self, Catalogs};
use super::error::malformed;
use crate::errors::into_datafusion;
use crate::functions::{ColumnFunction, QueryFunction, ReplayOnce};

/// The literal arguments that the planner has bound to a function.
#[derive(Serialize, Deserialize)]
enum BoundFunction {
    None,
    Arguments(Vec<String>),
    /// The name and the arguments of each call that a `replay_once` combines.
    Calls(Vec<(String, Vec<String>)>),
}

/// Appends the function to `out`. Returns false, and writes nothing, if the function needs no catalog.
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
    catalogs::encode(catalog, binding, out).map_err(into_datafusion)?;
    Ok(true)
}

pub fn decode(catalogs: &Catalogs, name: &str, bytes: &[u8]) -> Result<Arc<ScalarUDF>> {
    let (opened, binding) = catalogs.decode(bytes).map_err(into_datafusion)?;
    let query_function = |name: &str| -> Result<QueryFunction> {
        let function = opened.state.udf(name)?.inner().downcast_ref::<QueryFunction>().cloned();
        function.ok_or_else(|| malformed(format!("{name} takes no query"))).map_err(into_datafusion)
    };
    match binding {
        BoundFunction::None => opened.state.udf(name),
        BoundFunction::Arguments(arguments) => {
            Ok(Arc::new(query_function(name)?.bind(&arguments).map_err(into_datafusion)?))
        }
        BoundFunction::Calls(calls) => {
            let mut questions = Vec::new();
            for (name, arguments) in calls {
                questions.push(query_function(&name)?.question(&arguments).map_err(into_datafusion)?);
            }
            Ok(Arc::new(ReplayOnce::new(opened.catalog.clone(), questions).into()))
        }
    }
}
