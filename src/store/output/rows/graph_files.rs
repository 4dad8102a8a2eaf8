//! This module writes one table of the knowledge graph as a Parquet file and as a CSV file.
//!
//! The CSV file has the form that `neo4j-admin database import` takes: its heading gives the types, and an extra column
//! holds the label of the node or the type of the relationship. Both files are written in one pass.

use std::path::Path;
use std::sync::Arc;

use arrow::array::{ArrayRef, RecordBatch, StringArray};
use arrow::datatypes::{DataType, Field, Schema, SchemaRef};

use super::csv::Csv;
use super::formats::parquet_writer;
use crate::Result;
use crate::analysis::graph::GraphTable;
use crate::columns::from_parquet;
use crate::output::{Destination, WriteOptions, WriteSummary};

/// Writes both files of a table. With `exact`, the CSV file does not guard text that looks like a formula.
///
/// The files are returned unfinished, so that the caller can put those of all tables in place together.
pub fn write(
    table: &GraphTable,
    batches: impl Iterator<Item = Result<RecordBatch>>,
    folder: &Path,
    exact: bool,
) -> Result<(WriteSummary, [Destination; 2])> {
    let subfolder = if table.ends.is_some() { "relationships" } else { "nodes" };
    let path = |extension| folder.join(format!("{subfolder}/{}.{extension}", table.file_name()));
    let open = |extension| Destination::open(Some(&path(extension)));
    let (mut csv_file, mut parquet_file, labelled) = (open("csv")?, open("parquet")?, neo4j_schema(table));
    let options = WriteOptions { exact, ..WriteOptions::default() };
    let (mut csv, mut parquet, mut rows) =
        (Csv::start(&labelled, &options), parquet_writer(&mut parquet_file, &table.schema())?, 0);
    csv.write(&RecordBatch::new_empty(labelled.clone()), &mut csv_file)?;
    for batch in batches {
        let batch = batch?;
        let names: ArrayRef = Arc::new(StringArray::new_repeated(table.name, batch.num_rows()));
        let with_names =
            RecordBatch::try_new(labelled.clone(), batch.columns().iter().cloned().chain([names]).collect())?;
        let (as_csv, as_parquet) =
            rayon::join(|| csv.write(&with_names, &mut csv_file), || parquet.write(&batch));
        as_csv?;
        as_parquet.map_err(from_parquet)?;
        rows += batch.num_rows() as u64;
    }
    parquet.close().map_err(from_parquet)?;
    let guarded_cells = csv_file.guarded_cells();
    Ok((WriteSummary { rows, guarded_cells }, [csv_file, parquet_file]))
}

fn neo4j_schema(table: &GraphTable) -> SchemaRef {
    let heading = |field: &Field| match (field.name().as_str(), table.ends, field.data_type()) {
        ("key", ..) => format!("key:ID({})", table.name),
        ("source", Some([source, _]), _) => format!(":START_ID({source})"),
        ("target", Some([_, target]), _) => format!(":END_ID({target})"),
        (name, _, DataType::Int64) => format!("{name}:long"),
        (name, _, DataType::Float64) => format!("{name}:double"),
        (name, _, DataType::Boolean) => format!("{name}:boolean"),
        (name, ..) => name.to_owned(),
    };
    let schema = table.schema();
    let fields =
        schema.fields().iter().map(|field| Field::new(heading(field), field.data_type().clone(), true));
    let label = Field::new(if table.ends.is_some() { ":TYPE" } else { ":LABEL" }, DataType::Utf8, false);
    Arc::new(Schema::new(fields.chain([label]).collect::<Vec<_>>()))
}

/// Estimates the size of the rows as CSV, in bytes.
pub fn csv_bytes(table: &GraphTable, batch: &RecordBatch) -> Result<usize> {
    let mut bytes = 0;
    super::text::for_each_row(batch, |cells| {
        bytes += cells.iter().map(|cell| cell.len() + 1).sum::<usize>() + table.name.len() + 1;
        Ok(())
    })?;
    Ok(bytes)
}
