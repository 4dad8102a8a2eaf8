//! This module defines the columns of `games` that show a field of the game's header.
//!
//! A header field is an integer that was worked out when the game was compiled. A [`HeaderColumn`] presents it as a
//! number, a date or a name, so these columns can be built without the tags.

use std::sync::{Arc, LazyLock};

use arrow::array::{ArrayRef, Date32Array, Int32Array, StringArray};
use arrow::datatypes::{DataType, Date32Type};
use plyscan_engine::chess::{Date, Eco, HeaderField, Keyword, Outcome, Speed, Termination};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HeaderColumn {
    /// A column that shows the field's integer value unchanged.
    Number(HeaderField),
    Outcome,
    Termination,
    Speed,
    Eco,
    Date,
    Year,
}

impl HeaderColumn {
    pub fn field(self) -> HeaderField {
        match self {
            HeaderColumn::Number(field) => field,
            HeaderColumn::Outcome => HeaderField::Outcome,
            HeaderColumn::Termination => HeaderField::Termination,
            HeaderColumn::Speed => HeaderField::Speed,
            HeaderColumn::Eco => HeaderField::Eco,
            HeaderColumn::Date | HeaderColumn::Year => HeaderField::Date,
        }
    }

    pub fn data_type(self) -> DataType {
        match self {
            HeaderColumn::Number(_) | HeaderColumn::Year => DataType::Int32,
            HeaderColumn::Date => DataType::Date32,
            HeaderColumn::Outcome | HeaderColumn::Termination | HeaderColumn::Speed | HeaderColumn::Eco => {
                DataType::Utf8
            }
        }
    }

    /// Returns the names of a text column's values, indexed by the value of its field. The list is empty for other
    /// columns.
    pub fn categories(self) -> Vec<&'static str> {
        static ECO_CODES: LazyLock<Vec<String>> =
            LazyLock::new(|| (0..).map_while(Eco::from_index).map(|eco| eco.to_string()).collect());
        match self {
            HeaderColumn::Outcome => Outcome::names().collect(),
            HeaderColumn::Termination => Termination::names().collect(),
            HeaderColumn::Speed => Speed::names().collect(),
            HeaderColumn::Eco => ECO_CODES.iter().map(String::as_str).collect(),
            HeaderColumn::Number(_) | HeaderColumn::Date | HeaderColumn::Year => Vec::new(),
        }
    }

    /// Builds the column from the values of its header field.
    pub fn array(self, values: impl Iterator<Item = Option<i64>>) -> ArrayRef {
        let date = |value: Option<i64>| value.map(|value| Date(value as u32));
        match self {
            HeaderColumn::Number(_) => {
                Arc::new(values.map(|value| Some(value? as i32)).collect::<Int32Array>())
            }
            HeaderColumn::Year => {
                Arc::new(values.map(|value| Some(date(value)?.year()? as i32)).collect::<Int32Array>())
            }
            HeaderColumn::Date => {
                let days = values.map(|value| date(value)?.complete().map(Date32Type::from_naive_date));
                Arc::new(days.collect::<Date32Array>())
            }
            HeaderColumn::Outcome | HeaderColumn::Termination | HeaderColumn::Speed | HeaderColumn::Eco => {
                let names = self.categories();
                Arc::new(values.map(|value| names.get(value? as usize).copied()).collect::<StringArray>())
            }
        }
    }
}
