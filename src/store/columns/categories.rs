//! This module encodes the text columns that have a fixed list of values as Arrow dictionaries.
//!
//! pandas and polars read those as categories. Every batch gets the same dictionaries, as an Arrow file requires.

use std::sync::Arc;

use arrow::array::{ArrayRef, AsArray, DictionaryArray, Int16Array, RecordBatch, StringArray};
use arrow::datatypes::{DataType, Field, Schema, SchemaRef};
use foldhash::HashMap;

use super::TableKind;
use crate::Result;

/// A converter of batches to dictionary columns. It recognises columns by name, so it is only for results whose columns
/// mean what they do in `games` and `plies`.
pub struct Categories {
    schema: SchemaRef,
    /// The dictionary of each column, or `None` for a column that stays as it is.
    dictionaries: Vec<Option<Dictionary>>,
}

struct Dictionary {
    values: ArrayRef,
    keys: HashMap<&'static str, i16>,
}

impl Dictionary {
    fn for_field(field: &Field) -> Option<Dictionary> {
        let names = TableKind::Plies.column(field.name()).ok()?.categories();
        if names.is_empty() || *field.data_type() != DataType::Utf8 {
            return None;
        }
        Some(Dictionary {
            keys: names.iter().copied().zip(0..).collect(),
            values: Arc::new(StringArray::from(names)),
        })
    }

    fn encode(&self, texts: &ArrayRef) -> Result<ArrayRef> {
        let keys: Int16Array =
            texts.as_string::<i32>().iter().map(|text| self.keys.get(text?).copied()).collect();
        Ok(Arc::new(DictionaryArray::try_new(keys, self.values.clone())?))
    }
}

impl Categories {
    pub fn new(plain: &Schema) -> Categories {
        let (mut fields, mut dictionaries) = (Vec::new(), Vec::new());
        for field in plain.fields() {
            let (mut field, dictionary) = (Field::clone(field), Dictionary::for_field(field));
            if dictionary.is_some() {
                field
                    .set_data_type(DataType::Dictionary(Box::new(DataType::Int16), Box::new(DataType::Utf8)));
            }
            fields.push(field);
            dictionaries.push(dictionary);
        }
        Categories { schema: Arc::new(Schema::new(fields)), dictionaries }
    }

    pub fn schema(&self) -> SchemaRef {
        self.schema.clone()
    }

    pub fn apply(&self, batch: &RecordBatch) -> Result<RecordBatch> {
        let mut arrays = batch.columns().to_vec();
        for (array, dictionary) in arrays.iter_mut().zip(&self.dictionaries) {
            if let Some(dictionary) = dictionary {
                *array = dictionary.encode(array)?;
            }
        }
        Ok(RecordBatch::try_new(self.schema(), arrays)?)
    }
}
