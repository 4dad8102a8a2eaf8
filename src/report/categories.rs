//! Columns with a fixed list of values, as Arrow dictionaries: categories, to pandas and polars.

use std::sync::Arc;

use arrow::array::{ArrayRef, AsArray, DictionaryArray, Int16Array, RecordBatch, StringArray};
use arrow::datatypes::{DataType, Schema, SchemaRef};
use foldhash::HashMap;
use shakmaty::Color;

use crate::Result;
use crate::chess::{Eco, Keyword, Outcome, Phase, Speed, Termination};

/// For results whose columns are those of `games` and `plies` by name and by meaning.
/// Every batch gets the same dictionaries, as an Arrow file requires.
pub struct Categories {
    schema: SchemaRef,
    columns: Vec<Option<(ArrayRef, HashMap<String, i16>)>>,
}

fn values_of(column: &str) -> Option<Vec<String>> {
    fn names<K: Keyword>() -> Vec<String> {
        K::ALL.iter().map(|&(_, name)| name.to_owned()).collect()
    }
    Some(match column {
        "result" => names::<Outcome>(),
        "termination" => names::<Termination>(),
        "tc_category" => names::<Speed>(),
        "phase" => names::<Phase>(),
        "side_to_move" => names::<Color>(),
        "eco" => (0..).map_while(Eco::from_index).map(|eco| eco.to_string()).collect(),
        _ => return None,
    })
}

impl Categories {
    pub fn new(plain: &Schema) -> Categories {
        let (mut fields, mut columns) = (Vec::new(), Vec::new());
        for field in plain.fields() {
            let values = values_of(field.name()).filter(|_| *field.data_type() == DataType::Utf8);
            let dictionary = DataType::Dictionary(Box::new(DataType::Int16), Box::new(DataType::Utf8));
            fields.push(if values.is_some() {
                Arc::new((**field).clone().with_data_type(dictionary))
            } else {
                field.clone()
            });
            columns.push(values.map(|values| {
                (
                    Arc::new(StringArray::from(values.clone())) as ArrayRef,
                    values.into_iter().zip(0..).collect(),
                )
            }));
        }
        Categories { schema: Arc::new(Schema::new(fields)), columns }
    }

    pub fn schema(&self) -> SchemaRef {
        self.schema.clone()
    }

    pub fn apply(&self, batch: &RecordBatch) -> Result<RecordBatch> {
        let mut arrays = batch.columns().to_vec();
        for (array, (values, keys)) in
            arrays.iter_mut().zip(&self.columns).filter_map(|(array, column)| Some((array, column.as_ref()?)))
        {
            let keys: Int16Array =
                array.as_string::<i32>().iter().map(|value| keys.get(value?).copied()).collect();
            *array = Arc::new(DictionaryArray::try_new(keys, values.clone())?);
        }
        Ok(RecordBatch::try_new(self.schema(), arrays)?)
    }
}
