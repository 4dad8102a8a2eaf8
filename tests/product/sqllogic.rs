//! This module runs the sqllogictest files of tests/sql on tests/data/few.pgn, and those of tests/sql/sample on
//! data/sample.pgn, under each of several settings. A statement that is a path such as `sql/openings.sql` stands for
//! that file's text. With `PLYSCAN_UPDATE` set, it first writes what it finds into the files.

use std::fs;
use std::num::NonZeroUsize;
use std::path::Path;

use plyscan::arrow::datatypes::DataType;
use plyscan::{CompileOptions, Corpus, Error, Session, SessionOptions};
use plyscan_store::output::for_each_row;
use sqllogictest::{
    DB, DBOutput, DefaultColumnType, Runner, default_normalizer, default_validator, strict_column_validator,
};

use crate::support::{FEW, SAMPLE, Sandbox, files_named, in_repository};

struct Database {
    session: Session,
    /// What `$CORPUS` stands for: a corpus that has the plies Parquet.
    stored: String,
}

impl DB for Database {
    type Error = Error;
    type ColumnType = DefaultColumnType;

    fn run(&mut self, sql: &str) -> Result<DBOutput<DefaultColumnType>, Error> {
        let sql = if sql.ends_with(".sql") {
            fs::read_to_string(in_repository(sql)).unwrap()
        } else {
            sql.replace("$CORPUS", &self.stored)
        };
        let batches = self.session.sql(&sql)?;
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
    run_files("tests/sql", FEW);
}

#[test]
fn every_worked_query_gives_its_expected_rows() {
    let tested = fs::read_to_string(in_repository("tests/sql/sample/worked_queries.slt")).unwrap();
    for file in files_named("sql", ".sql") {
        assert!(
            tested.lines().any(|line| line.ends_with(".sql") && Path::new(&file).ends_with(line)),
            "{file}"
        );
    }
    run_files("tests/sql/sample", SAMPLE);
}

fn run_files(folder: &str, pgn: &str) {
    let sandbox = Sandbox::with_corpus(pgn);
    let mut lean = CompileOptions::default();
    lean.lean = true;
    plyscan::compile(&[pgn], sandbox.path("lean"), &lean).unwrap();
    let stored = sandbox.path("c").to_str().unwrap().to_owned();
    for file in files_named(folder, ".slt") {
        for (corpus, threads) in [("c", 1), ("lean", 4)] {
            let corpus = Corpus::open(sandbox.path(corpus)).unwrap();
            let mut options = SessionOptions::default();
            options.threads = NonZeroUsize::new(threads);
            let runner = || {
                let mut runner = Runner::new(|| async {
                    Ok(Database { session: Session::new(&corpus, &options)?, stored: stored.clone() })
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
