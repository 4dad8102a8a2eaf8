//! This module keeps a statement from reading a user's table whose first row may wrongly have been taken for its
//! heading.
//!
//! No reader can tell the heading `Joueur,Equipe` from the data `Anna,Seniors`. But a user who refers to a column by one
//! of those words means them as names. Until some SQL has done so, a statement that reads the table is refused, because
//! its answer could lack the first row.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::errors::SqlError;
use crate::syntax::statement::words_of;

/// The tables whose heading no SQL has confirmed yet, each with the names of its columns.
#[derive(Default)]
pub struct DoubtfulHeadings(Mutex<BTreeMap<String, Vec<String>>>);

impl DoubtfulHeadings {
    pub fn add(&self, table: &str, columns: Vec<String>) {
        self.tables().insert(table.to_owned(), columns);
    }

    pub fn remove(&self, table: &str) {
        self.tables().remove(table);
    }

    /// Accepts the heading of each table that the SQL names together with one of its columns. Fails if the SQL names a
    /// table without any of its columns.
    pub fn check(&self, sql: &str) -> Result<(), SqlError> {
        let mut tables = self.tables();
        if tables.is_empty() {
            return Ok(());
        }
        let words = words_of(sql);
        tables.retain(|table, columns| {
            !words.contains(table) || !columns.iter().any(|name| words.contains(name))
        });
        match tables.iter().find(|(table, _)| words.contains(*table)) {
            Some((table, columns)) => {
                Err(SqlError::DoubtfulHeading { table: table.clone(), row: columns.join(",") })
            }
            None => Ok(()),
        }
    }

    fn tables(&self) -> MutexGuard<'_, BTreeMap<String, Vec<String>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
