//! This module describes what the tables and functions of a session read.
//!
//! Nothing here depends on DataFusion, and all of it can be made again from a path and some texts. That lets a node of
//! a cluster open the same tables and functions as its client.

use std::sync::{Arc, Mutex, PoisonError};

use plyscan_engine::language::{Expr, Library, Query, Subtree};
use plyscan_engine::measures::power::Weights;
use plyscan_store::analysis::players::AskedNames;
use plyscan_store::columns::{Column, TableKind};
use plyscan_store::corpus::Corpus;
use plyscan_store::scan::RowSample;

use crate::Result;

/// The corpus of a session, with the definitions that its queries may use and the weights of Power of Position. It is
/// unrelated to DataFusion's catalog of schemas.
#[derive(Debug)]
pub struct Catalog {
    pub corpus: Corpus,
    pub library: Library,
    pub weights: Weights,
    /// The players that calls of query functions have asked for, and that nobody has been warned of yet.
    asked_names: Mutex<AskedNames>,
}

impl Catalog {
    pub fn new(corpus: Corpus, library: Library, weights: Weights) -> Catalog {
        Catalog { corpus, library, weights, asked_names: Mutex::default() }
    }

    /// Notes the players that an expression asks for.
    pub fn note_names(&self, tree: Subtree<'_>) {
        self.asked_names.lock().unwrap_or_else(PoisonError::into_inner).add(tree);
    }

    /// Returns the players that have been noted since the last call.
    pub fn take_names(&self) -> AskedNames {
        std::mem::take(&mut self.asked_names.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// Returns the warnings about the players that have been noted since the last call.
    pub fn take_name_warnings(&self) -> Result<Vec<String>> {
        let names = self.take_names();
        Ok([names.warnings(&self.corpus)?, names.warnings_of_absent(&self.corpus)?].concat())
    }
}

/// The rows that a table reads: those of `games`, `plies`, `moves` or `nodes`, either all or those that match a query.
#[derive(Clone, Debug)]
pub struct TableSource {
    pub catalog: Arc<Catalog>,
    pub kind: TableKind,
    /// The text of the query, from which another machine makes the same source. `None` selects all rows.
    pub query: Option<String>,
    /// The parsed query, as a condition that each row must pass.
    pub filter: Expr,
    /// Whether one row may stand for several equal ones. The table then has one more column, with their count.
    pub is_tallied: bool,
    /// The sample that an export or a training set takes of the rows. A sampled table is not sent to a cluster.
    pub sample: RowSample,
    /// The further columns of a training set. A table that has any is not sent to a cluster.
    pub training_columns: Vec<Column>,
}

impl TableSource {
    /// Returns the columns of the table, without the count of a tallied one.
    pub fn columns(&self) -> Vec<Column> {
        [self.catalog.corpus.columns(self.kind), self.training_columns.clone()].concat()
    }

    pub fn new(catalog: &Arc<Catalog>, kind: TableKind, query: Option<&str>) -> Result<TableSource> {
        let parsed = query.map(|text| Query::parse_with(text, &catalog.library)).transpose()?;
        let filter = match (parsed, kind) {
            (None, _) => Expr::Constant(true),
            (Some(query), TableKind::Games) => query.to_game_expr(),
            (Some(query), TableKind::Plies | TableKind::Nodes) => query.into_ply_expr(),
            (Some(query), TableKind::Moves) => query.into_ply_expr().one_ply_later(),
        };
        Ok(TableSource {
            catalog: catalog.clone(),
            kind,
            query: query.map(str::to_owned),
            filter,
            is_tallied: false,
            sample: RowSample::default(),
            training_columns: Vec::new(),
        })
    }

    #[must_use]
    pub fn tallied(self, is_tallied: bool) -> TableSource {
        TableSource { is_tallied, ..self }
    }
}
