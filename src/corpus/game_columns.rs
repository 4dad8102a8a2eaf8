//! The columns of `games`, as they are stored and as SQL shows them.

use std::sync::{Arc, LazyLock};

use arrow::array::{
    Array, ArrayRef, AsArray, Date32Array, Int32Array, Int64Array, MapBuilder, MapFieldNames, RecordBatch,
    StringArray, StringBuilder,
};
use arrow::datatypes::{DataType, Date32Type, Field as ArrowField, Schema, SchemaRef};
use shakmaty::Color::{self, Black, White};

use super::score;
use crate::chess::{Date, Eco, Game, GameId, Keyword, Outcome, Speed, Tags, Termination};
use crate::language::Field;
use crate::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GameColumn {
    Id,
    Player(Color),
    /// A header field that is a plain number.
    Number(Field),
    /// A header field that has a name.
    Named(Field),
    Date,
    Year,
    /// The value of this tag.
    Tag(&'static str),
    Tags,
    Score,
}

impl Keyword for GameColumn {
    const ALL: &[(GameColumn, &str)] = &[
        (GameColumn::Id, "game_id"),
        (GameColumn::Player(White), "white"),
        (GameColumn::Player(Black), "black"),
        (GameColumn::Number(Field::Rating(White)), "white_elo"),
        (GameColumn::Number(Field::Rating(Black)), "black_elo"),
        (GameColumn::Named(Field::Outcome), "result"),
        (GameColumn::Named(Field::Eco), "eco"),
        (GameColumn::Tag("Opening"), "opening"),
        (GameColumn::Date, "date"),
        (GameColumn::Year, "year"),
        (GameColumn::Number(Field::Month), "month"),
        (GameColumn::Number(Field::Day), "day"),
        (GameColumn::Number(Field::TimeBase), "tc_base"),
        (GameColumn::Number(Field::TimeIncrement), "tc_increment"),
        (GameColumn::Named(Field::Speed), "tc_category"),
        (GameColumn::Named(Field::Termination), "termination"),
        (GameColumn::Number(Field::Plies), "ply_count"),
        (GameColumn::Tag("Event"), "event"),
        (GameColumn::Tag("Site"), "site"),
        (GameColumn::Tag("Round"), "round"),
        (GameColumn::Tags, "tags"),
        (GameColumn::Score, "score"),
    ];
}

fn tags_builder() -> MapBuilder<StringBuilder, StringBuilder> {
    let names = MapFieldNames { entry: "key_value".into(), key: "key".into(), value: "value".into() };
    MapBuilder::new(Some(names), StringBuilder::new(), StringBuilder::new())
}

impl GameColumn {
    pub fn all() -> impl Iterator<Item = GameColumn> {
        GameColumn::ALL.iter().map(|&(column, _)| column)
    }

    /// All but `score`, which comes last, so that a column's place is its [index](Keyword::index).
    pub fn stored() -> impl Iterator<Item = GameColumn> {
        GameColumn::all().filter(|&column| column != GameColumn::Score)
    }

    pub fn stored_schema() -> SchemaRef {
        static SCHEMA: LazyLock<SchemaRef> = LazyLock::new(|| {
            Arc::new(Schema::new(GameColumn::stored().map(GameColumn::field).collect::<Vec<_>>()))
        });
        SCHEMA.clone()
    }

    pub fn field(self) -> ArrowField {
        let data_type = match self {
            GameColumn::Id => DataType::Int64,
            GameColumn::Number(_) | GameColumn::Year => DataType::Int32,
            GameColumn::Player(_) | GameColumn::Named(_) | GameColumn::Tag(_) => DataType::Utf8,
            GameColumn::Date => DataType::Date32,
            GameColumn::Tags => tags_builder().finish().data_type().clone(),
            GameColumn::Score => score::data_type(),
        };
        let always_known = matches!(
            self,
            GameColumn::Id | GameColumn::Named(Field::Outcome) | GameColumn::Number(Field::Plies)
        );
        ArrowField::new(self.name(), data_type, !always_known)
    }

    /// The header field that the column shows, if it shows one.
    pub fn header_field(self) -> Option<Field> {
        match self {
            GameColumn::Number(field) | GameColumn::Named(field) => Some(field),
            GameColumn::Date | GameColumn::Year => Some(Field::Date),
            _ => None,
        }
    }

    /// The column from the values of its [header field](GameColumn::header_field).
    pub fn of_values(self, values: impl Iterator<Item = Option<i64>>) -> ArrayRef {
        fn names<K: Keyword>(values: impl Iterator<Item = Option<i64>>) -> ArrayRef {
            Arc::new(values.map(|index| Some(K::ALL.get(index? as usize)?.1)).collect::<StringArray>())
        }
        static ECO_CODES: LazyLock<Vec<String>> =
            LazyLock::new(|| (0..).map_while(Eco::from_index).map(|eco| eco.to_string()).collect());
        let date = |value: Option<i64>| value.map(|value| Date(value as u32));
        match self {
            GameColumn::Named(Field::Outcome) => names::<Outcome>(values),
            GameColumn::Named(Field::Termination) => names::<Termination>(values),
            GameColumn::Named(Field::Speed) => names::<Speed>(values),
            GameColumn::Named(_) => {
                Arc::new(values.map(|index| ECO_CODES.get(index? as usize)).collect::<StringArray>())
            }
            GameColumn::Date => Arc::new(
                values
                    .map(|value| date(value)?.complete().map(Date32Type::from_naive_date))
                    .collect::<Date32Array>(),
            ),
            GameColumn::Year => {
                Arc::new(values.map(|value| Some(date(value)?.year()? as i32)).collect::<Int32Array>())
            }
            _ => Arc::new(values.map(|value| Some(value? as i32)).collect::<Int32Array>()),
        }
    }

    /// The stored columns of consecutive games.
    pub fn batch(first: GameId, games: &[Game]) -> Result<RecordBatch> {
        let columns = GameColumn::stored().map(|column| -> Result<ArrayRef> {
            Ok(match (column, column.header_field()) {
                (_, Some(field)) => column.of_values(games.iter().map(|game| field.of(game))),
                (GameColumn::Id, _) => {
                    Arc::new(Int64Array::from_iter_values((first.0 as i64..).take(games.len())))
                }
                (GameColumn::Player(color), _) => {
                    Arc::new(games.iter().map(|game| game.player(color)).collect::<StringArray>())
                }
                (GameColumn::Tag(name), _) => {
                    Arc::new(games.iter().map(|game| game.tags.known(name)).collect::<StringArray>())
                }
                _ => tags_array(games)?,
            })
        });
        Ok(RecordBatch::try_new(GameColumn::stored_schema(), columns.collect::<Result<_>>()?)?)
    }
}

fn tags_array(games: &[Game]) -> Result<ArrayRef> {
    let mut builder = tags_builder();
    for game in games {
        for (name, value) in game.tags.iter() {
            builder.keys().append_value(name);
            builder.values().append_value(value);
        }
        builder.append(true)?;
    }
    Ok(Arc::new(builder.finish()))
}

/// The pairs of each row of a `tags` column.
pub fn tag_pairs(array: &dyn Array) -> Result<impl Iterator<Item = impl Iterator<Item = (&str, &str)>>> {
    let parts = array.as_map_opt().and_then(|map| {
        Some((map, map.keys().as_string_opt::<i32>()?, map.values().as_string_opt::<i32>()?))
    });
    let (map, names, values) =
        parts.ok_or_else(|| Error::Invalid("the tags column is not a map of text".to_owned()))?;
    let pairs = move |ends: &[i32]| {
        (ends[0] as usize..ends[1] as usize).map(move |at| (names.value(at), values.value(at)))
    };
    Ok(map.value_offsets().windows(2).map(pairs))
}

pub fn read_tags(array: &dyn Array) -> Result<Vec<Tags>> {
    Ok(tag_pairs(array)?.map(Iterator::collect).collect())
}
