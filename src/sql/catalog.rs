//! What plyscan adds to a DataFusion session.

use std::sync::Arc;

use datafusion::catalog::TableProvider;
use datafusion::execution::{SessionState, SessionStateBuilder};
use datafusion::logical_expr::ScalarUDF;
use datafusion::prelude::SessionContext;

use super::errors::from_engine;
use super::streamed::Streamed;
use super::table::{Table, TableKind};
use super::{functions, graph_tables, read_plies, shared_replay, table_functions};
use crate::corpus::{Corpus, Reject};
use crate::language::Library;
use crate::measures::power::Weights;
use crate::{Error, Result};

/// What tables and functions share.
#[derive(Debug)]
pub struct Catalog {
    pub corpus: Corpus,
    pub library: Library,
    pub weights: Weights,
}

impl Catalog {
    /// `builder` has DataFusion's own functions.
    pub fn extend(self: &Arc<Self>, builder: SessionStateBuilder) -> Result<SessionState> {
        let mut state = builder.with_optimizer_rule(Arc::new(shared_replay::SharedReplay)).build();
        for function in functions::built_in(self) {
            register(&mut state, function)?;
        }
        for function in functions::defined(self) {
            let name = function.name();
            if state.scalar_functions().contains_key(name)
                || state.aggregate_functions().contains_key(name)
                || state.window_functions().contains_key(name)
            {
                return Err(Error::Invalid(format!(
                    "the definition {name} would shadow the SQL function of that name"
                )));
            }
            register(&mut state, function)?;
        }
        for (name, function) in table_functions::all(self)
            .into_iter()
            .chain([read_plies::function()])
            .chain(graph_tables::functions(self))
        {
            state.register_udtf(&name, function);
        }
        Ok(state)
    }

    pub fn register_tables(self: &Arc<Self>, context: &SessionContext) -> Result<()> {
        let corpus = self.corpus.clone();
        let tables: [(&str, Arc<dyn TableProvider>); 3] = [
            ("games", Arc::new(Table::new(self.clone(), TableKind::Games, None)?)),
            ("plies", Arc::new(Table::new(self.clone(), TableKind::Plies, None)?)),
            (
                "rejects",
                Streamed::table(Reject::schema(), move || Box::new(corpus.reject_batches()))
                    .map_err(from_engine)?,
            ),
        ];
        tables
            .into_iter()
            .try_for_each(|(name, table)| context.register_table(name, table).map(drop).map_err(from_engine))
    }
}

fn register(state: &mut SessionState, function: ScalarUDF) -> Result<()> {
    use datafusion::execution::FunctionRegistry;
    state.register_udf(Arc::new(function)).map(drop).map_err(from_engine)
}
