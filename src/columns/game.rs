//! The columns of `games`, as they are stored and as SQL shows them.

use std::sync::{Arc, LazyLock};

use arrow::array::{
    Array, ArrayRef, AsArray, Int64Array, MapBuilder, MapFieldNames, RecordBatch, StringArray, StringBuilder,
};
use arrow::datatypes::{DataType, Field, Schema, SchemaRef};
use shakmaty::Color::{self, Black, White};

use super::{ColumnError, HeaderColumn, score};
use crate::Result;
use crate::chess::{EventKind, Game, GameId, HeaderField, Keyword, Tags};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GameColumn {
    Id,
    Player(Color),
    Header(HeaderColumn),
    /// The value of this tag.
    Tag(&'static str),
    Tags,
    Score,
    /// It is not stored, so that every corpus has today's guess.
    EventKind,
}

impl Keyword for GameColumn {
    const ALL: &[(GameColumn, &str)] = &[
        (GameColumn::Id, "game_id"),
        (GameColumn::Player(White), "white"),
        (GameColumn::Player(Black), "black"),
        (GameColumn::Header(HeaderColumn::Number(HeaderField::Rating(White))), "white_elo"),
        (GameColumn::Header(HeaderColumn::Number(HeaderField::Rating(Black))), "black_elo"),
        (GameColumn::Header(HeaderColumn::Outcome), "result"),
        (GameColumn::Header(HeaderColumn::Eco), "eco"),
        (GameColumn::Tag("Opening"), "opening"),
        (GameColumn::Header(HeaderColumn::Date), "date"),
        (GameColumn::Header(HeaderColumn::Year), "year"),
        (GameColumn::Header(HeaderColumn::Number(HeaderField::Month)), "month"),
        (GameColumn::Header(HeaderColumn::Number(HeaderField::Day)), "day"),
        (GameColumn::Header(HeaderColumn::Number(HeaderField::TimeBase)), "tc_base"),
        (GameColumn::Header(HeaderColumn::Number(HeaderField::TimeIncrement)), "tc_increment"),
        (GameColumn::Header(HeaderColumn::Speed), "tc_category"),
        (GameColumn::Header(HeaderColumn::Termination), "termination"),
        (GameColumn::Header(HeaderColumn::Number(HeaderField::Plies)), "ply_count"),
        (GameColumn::Tag("Event"), "event"),
        (GameColumn::Tag("Site"), "site"),
        (GameColumn::Tag("Round"), "round"),
        (GameColumn::Tags, "tags"),
        (GameColumn::Score, "score"),
        (GameColumn::EventKind, "event_kind"),
    ];
}

/// With room for so many pairs, and so many bytes of their text.
fn tags_builder(pairs: usize, bytes: usize) -> MapBuilder<StringBuilder, StringBuilder> {
    let names = MapFieldNames { entry: "key_value".into(), key: "key".into(), value: "value".into() };
    let texts = || StringBuilder::with_capacity(pairs, bytes);
    MapBuilder::new(Some(names), texts(), texts())
}

impl GameColumn {
    pub fn all() -> impl Iterator<Item = GameColumn> {
        GameColumn::ALL.iter().map(|&(column, _)| column)
    }

    /// Those of the games Parquet.
    pub fn stored() -> impl Iterator<Item = GameColumn> {
        GameColumn::all().filter(|column| !matches!(column, GameColumn::Score | GameColumn::EventKind))
    }

    pub fn stored_schema() -> SchemaRef {
        static SCHEMA: LazyLock<SchemaRef> = LazyLock::new(|| {
            Arc::new(Schema::new(GameColumn::stored().map(GameColumn::field).collect::<Vec<_>>()))
        });
        SCHEMA.clone()
    }

    /// Whether it needs the games Parquet.
    pub fn is_of_tags(self) -> bool {
        matches!(self, GameColumn::Tag(_) | GameColumn::Tags | GameColumn::EventKind)
    }

    pub fn field(self) -> Field {
        let data_type = match self {
            GameColumn::Id => DataType::Int64,
            GameColumn::Header(column) => column.data_type(),
            GameColumn::Player(_) | GameColumn::Tag(_) | GameColumn::EventKind => DataType::Utf8,
            GameColumn::Tags => tags_builder(0, 0).finish().data_type().clone(),
            GameColumn::Score => score::data_type(),
        };
        let always_known = matches!(
            self,
            GameColumn::Id
                | GameColumn::Header(HeaderColumn::Outcome)
                | GameColumn::Header(HeaderColumn::Number(HeaderField::Plies))
        );
        Field::new(self.name(), data_type, !always_known)
    }

    /// The stored columns of games with these ids.
    pub fn batch(ids: &[GameId], games: &[Game]) -> Result<RecordBatch> {
        let columns = GameColumn::stored().map(|column| column.array(ids, games));
        Ok(RecordBatch::try_new(GameColumn::stored_schema(), columns.collect::<Result<_>>()?)?)
    }

    pub fn array(self, ids: &[GameId], games: &[Game]) -> Result<ArrayRef> {
        Ok(match self {
            GameColumn::Id => Arc::new(Int64Array::from_iter_values(ids.iter().map(|id| id.0 as i64))),
            GameColumn::Header(column) => column.array(games.iter().map(|game| column.field().of(game))),
            GameColumn::Player(color) => {
                Arc::new(games.iter().map(|game| game.player(color)).collect::<StringArray>())
            }
            GameColumn::Tag(name) => {
                Arc::new(games.iter().map(|game| game.tags.known(name)).collect::<StringArray>())
            }
            GameColumn::Tags => tags_array(games)?,
            GameColumn::EventKind => event_kind_array(EventKind::guess(
                games.iter().map(|game| (game.tags.known("Event"), game.tags.known("Site"))),
            )),
            GameColumn::Score => {
                score::array(&ids.iter().copied().zip(games.iter().map(Game::score)).collect::<Vec<_>>())?
            }
        })
    }
}

pub fn event_kind_array(kinds: Vec<Option<EventKind>>) -> ArrayRef {
    Arc::new(kinds.into_iter().map(|kind| kind.map(EventKind::name)).collect::<StringArray>())
}

fn tags_array(games: &[Game]) -> Result<ArrayRef> {
    let pairs = games.iter().map(|game| game.tags.iter().len()).sum();
    let mut builder = tags_builder(pairs, games.iter().map(|game| game.tags.bytes()).sum());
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
    let (map, names, values) = parts.ok_or(ColumnError::NotTags)?;
    let pairs = move |ends: &[i32]| {
        (ends[0] as usize..ends[1] as usize).map(move |at| (names.value(at), values.value(at)))
    };
    Ok(map.value_offsets().windows(2).map(pairs))
}

pub fn read_tags(array: &dyn Array) -> Result<Vec<Tags>> {
    Ok(tag_pairs(array)?.map(Iterator::collect).collect())
}
