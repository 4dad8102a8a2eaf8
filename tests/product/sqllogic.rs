//! Runs the sqllogictest files of tests/sql on tests/data/few.pgn, under each of several settings.
//! With `PLYSCAN_UPDATE` set, it first writes what it finds into the files.

use std::num::NonZeroUsize;

use plyscan::arrow::datatypes::DataType;
use plyscan::{CompileOptions, Corpus, Error, Session, SessionOptions};
use plyscan_store::output::for_each_row;
use sqllogictest::{
    DB, DBOutput, DefaultColumnType, Runner, default_normalizer, default_validator, strict_column_validator,
};

use crate::support::{FEW, Sandbox, files_named};

struct Engine {
    session: Session,
    /// What `$CORPUS` stands for: a corpus that has the plies Parquet.
    stored: String,
}

impl DB for Engine {
    type Error = Error;
    type ColumnType = DefaultColumnType;

    fn run(&mut self, sql: &str) -> Result<DBOutput<DefaultColumnType>, Error> {
        let batches = self.session.sql(&sql.replace("$CORPUS", &self.stored))?;
        let types = batches.schema().fields().iter().map(|field| column_type(field.data_type())).collect();
        let mut rows = Vec::new();
        for batch in batches {
            let (batch, mut row) = (batch?, 0);
            for_each_row(&batch, |cells| {
                let nulls = batch
                    .columns()
                    .iter()
                    .map(|column| column.logical_nulls().is_some_and(|nulls| nulls.is_null(row)));
                rows.push(cells.iter().zip(nulls).map(|(cell, is_null)| shown(cell, is_null)).collect());
                row += 1;
                Ok(())
            })?;
        }
        Ok(DBOutput::Rows { types, rows })
    }
}

fn column_type(data_type: &DataType) -> DefaultColumnType {
    if data_type.is_integer() {
        DefaultColumnType::Integer
    } else if data_type.is_floating() {
        DefaultColumnType::FloatingPoint
    } else {
        DefaultColumnType::Text
    }
}

fn shown(cell: &str, is_null: bool) -> String {
    match cell {
        _ if is_null => "NULL".to_owned(),
        "" => "(empty)".to_owned(),
        _ => cell.to_owned(),
    }
}

#[test]
fn queries_give_their_expected_rows() {
    let sandbox = Sandbox::with_corpus(FEW);
    let mut lean = CompileOptions::default();
    lean.lean = true;
    plyscan::compile(&[FEW], sandbox.path("lean"), &lean).unwrap();
    let stored = sandbox.path("c").to_str().unwrap().to_owned();
    for file in files_named("tests/sql", ".slt") {
        for (corpus, threads) in [("c", 1), ("lean", 4)] {
            let corpus = Corpus::open(sandbox.path(corpus)).unwrap();
            let mut options = SessionOptions::default();
            options.threads = NonZeroUsize::new(threads);
            let runner = || {
                let mut runner = Runner::new(|| async {
                    Ok(Engine { session: Session::new(&corpus, &options)?, stored: stored.clone() })
                });
                runner.with_column_validator(strict_column_validator);
                runner
            };
            if threads == 1 && std::env::var_os("PLYSCAN_UPDATE").is_some() {
                let mut runner = runner();
                let update = runner.update_test_file(
                    &file,
                    " ",
                    default_validator,
                    default_normalizer,
                    strict_column_validator,
                );
                futures::executor::block_on(update).unwrap();
            }
            if let Err(error) = runner().run_file(&file) {
                panic!("with {threads} threads: {}", error.display(false));
            }
        }
    }
}
