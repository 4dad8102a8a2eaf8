//! Defines a table function, such as `graph_controls('QUERY')`, for each relation of the knowledge graph.
//!
//! Its rows are computed from the games that match the query, or from all games if the call has no argument.

use std::sync::Arc;

use plyscan_store::analysis::graph::RELATIONS;
use plyscan_store::columns::TableKind;

use super::derived_table::DerivedTable;
use super::provider::Provider;
use super::source::TableSource;
use super::table_functions::{NamedTableFunction, text_table_function};
use crate::errors::into_datafusion;
use crate::session::catalog::Catalog;

pub fn functions(catalog: &Arc<Catalog>) -> impl Iterator<Item = NamedTableFunction> {
    RELATIONS.iter().map(|relation| {
        let catalog = catalog.clone();
        text_table_function(format!("graph_{}", relation.file_name()), move |query| {
            let weights = catalog.weights;
            Ok(Arc::new(Provider(DerivedTable {
                name: relation.name,
                schema: relation.schema(),
                games: TableSource::new(catalog.clone(), TableKind::Games, query).map_err(into_datafusion)?,
                rows: Arc::new(move |scan| Box::new(relation.batches(scan, weights))),
            })))
        })
    })
}
