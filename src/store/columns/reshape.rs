//! This module adapts the schema of any query result to what files and data frames can hold.
//!
//! A result may repeat a column name, or have dictionaries that differ between batches, which some formats forbid.

use std::sync::Arc;

use arrow::array::{RecordBatch, RecordBatchOptions};
use arrow::compute::cast;
use arrow::datatypes::{DataType, Field, Schema, SchemaRef};
use foldhash::HashSet;

use crate::Result;

/// Returns the schema with repeated names numbered: a second `white` becomes `white_1`.
pub fn with_unique_names(schema: &Schema) -> SchemaRef {
    let given: HashSet<&str> = schema.fields().iter().map(|field| field.name().as_str()).collect();
    let mut taken = HashSet::default();
    let fields = schema.fields().iter().map(|field| {
        let (mut name, mut number) = (field.name().clone(), 0);
        while taken.contains(&name) || (number > 0 && given.contains(name.as_str())) {
            number += 1;
            name = format!("{}_{number}", field.name());
        }
        taken.insert(name.clone());
        Field::clone(field).with_name(name)
    });
    Arc::new(Schema::new_with_metadata(fields.collect::<Vec<_>>(), schema.metadata().clone()))
}

/// Returns the schema with plain values in place of dictionaries, which may differ from batch to batch.
pub fn without_dictionaries(schema: &Schema) -> SchemaRef {
    let fields = schema.fields().iter().map(|field| match field.data_type() {
        DataType::Dictionary(_, values) => Field::clone(field).with_data_type(DataType::clone(values)),
        _ => Field::clone(field),
    });
    Arc::new(Schema::new_with_metadata(fields.collect::<Vec<_>>(), schema.metadata().clone()))
}

/// Casts the columns of a batch, by position, to the types of `schema`, and gives them its names.
pub fn reshaped(batch: &RecordBatch, schema: &SchemaRef) -> Result<RecordBatch> {
    let columns =
        batch.columns().iter().zip(schema.fields()).map(|(values, field)| cast(values, field.data_type()));
    let rows = RecordBatchOptions::new().with_row_count(Some(batch.num_rows()));
    Ok(RecordBatch::try_new_with_options(schema.clone(), columns.collect::<Result<_, _>>()?, &rows)?)
}
