//! This module defines the columns of `games`, and builds them from parsed games.
//!
//! `GameColumn::ALL` gives the names and the order that SQL shows. Most of the columns are also stored in the games
//! Parquet file of a corpus, and the others are computed when they are read.

use std::sync::Arc;

use arrow::array::{
    Array, ArrayRef, AsArray, Int64Array, MapBuilder, MapFieldNames, RecordBatch, StringArray, StringBuilder,
    TimestampMillisecondArray,
};
use arrow::datatypes::{DataType, Field, Schema, SchemaRef, TimeUnit};
use chrono::NaiveTime;
use plyscan_engine::chess::{EventKind, EventTags, Game, GameId, HeaderField, Keyword, Tags};
use plyscan_engine::pgn;
use shakmaty::Color::{self, Black, White};

use super::{ColumnError, HeaderColumn, score};
use crate::Result;
use crate::openings::opening_name;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GameColumn {
    Id,
    Player(Color),
    Header(HeaderColumn),
    /// The value of the named tag. For `Opening`, the value is that of [`Tags::opening`].
    Tag(&'static str),
    Tags,
    Score,
    /// The kind of event, as guessed from the tags. It is not stored, so that old corpora get the current guess.
    EventKind,
    /// The time at which the game began, in UTC. It is not stored.
    Timestamp,
    /// The name of the game's last position that has an opening name. It is not stored, so that old corpora get the
    /// current names.
    OpeningName,
    /// The name of the game's corpus, and its id there. Only the tables of a union list these two.
    Corpus,
    IdInCorpus,
}

impl Keyword for GameColumn {
    const ALL: &[(GameColumn, &str)] = &[
        (GameColumn::Id, "game_id"),
        (GameColumn::Player(White), "white"),
        (GameColumn::Player(Black), "black"),
        (GameColumn::rating(White), "white_elo"),
        (GameColumn::rating(Black), "black_elo"),
        (GameColumn::Header(HeaderColumn::Outcome), "result"),
        (GameColumn::Header(HeaderColumn::Eco), "eco"),
        (GameColumn::OPENING, "opening"),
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
        (GameColumn::ROUND, "round"),
        (GameColumn::Tags, "tags"),
        (GameColumn::Score, "score"),
        (GameColumn::EventKind, "event_kind"),
        (GameColumn::Timestamp, "timestamp"),
        (GameColumn::OpeningName, "opening_name"),
        (GameColumn::Corpus, "corpus"),
        (GameColumn::IdInCorpus, "corpus_game_id"),
    ];
}

/// Returns a builder of the `tags` column, with capacity for `pairs` pairs and `bytes` bytes of text.
fn tags_builder(pairs: usize, bytes: usize) -> MapBuilder<StringBuilder, StringBuilder> {
    let names = MapFieldNames { entry: "key_value".into(), key: "key".into(), value: "value".into() };
    let texts = || StringBuilder::with_capacity(pairs, bytes);
    MapBuilder::new(Some(names), texts(), texts())
}

impl GameColumn {
    pub const OPENING: GameColumn = GameColumn::Tag("Opening");
    pub const ROUND: GameColumn = GameColumn::Tag("Round");
    pub const OF_UNION: [GameColumn; 2] = [GameColumn::Corpus, GameColumn::IdInCorpus];

    pub const fn rating(color: Color) -> GameColumn {
        GameColumn::Header(HeaderColumn::Number(HeaderField::Rating(color)))
    }

    /// Returns the columns that every corpus lists.
    pub fn all() -> impl Iterator<Item = GameColumn> {
        GameColumn::ALL
            .iter()
            .map(|&(column, _)| column)
            .filter(|column| !GameColumn::OF_UNION.contains(column))
    }

    /// Returns the columns that the games Parquet file stores.
    pub fn stored() -> impl Iterator<Item = GameColumn> {
        GameColumn::all().filter(|column| {
            !matches!(
                column,
                GameColumn::Score | GameColumn::EventKind | GameColumn::Timestamp | GameColumn::OpeningName
            )
        })
    }

    pub fn stored_schema() -> SchemaRef {
        Arc::new(Schema::new(GameColumn::stored().map(GameColumn::field).collect::<Vec<_>>()))
    }

    /// Returns whether the column is made from tags, and so may need the games Parquet file.
    pub fn needs_tags(self) -> bool {
        matches!(
            self,
            GameColumn::Tag(_)
                | GameColumn::Tags
                | GameColumn::EventKind
                | GameColumn::Timestamp
                | GameColumn::OpeningName
        )
    }

    pub fn field(self) -> Field {
        let data_type = match self {
            GameColumn::Id | GameColumn::IdInCorpus => DataType::Int64,
            GameColumn::Header(column) => column.data_type(),
            GameColumn::Player(_)
            | GameColumn::Tag(_)
            | GameColumn::EventKind
            | GameColumn::OpeningName
            | GameColumn::Corpus => DataType::Utf8,
            GameColumn::Tags => tags_builder(0, 0).finish().data_type().clone(),
            GameColumn::Score => score::data_type(),
            GameColumn::Timestamp => DataType::Timestamp(TimeUnit::Millisecond, None),
        };
        let always_known = matches!(
            self,
            GameColumn::Id
                | GameColumn::Header(HeaderColumn::Outcome)
                | GameColumn::Header(HeaderColumn::Number(HeaderField::Plies))
        );
        Field::new(self.name(), data_type, !always_known)
    }

    /// Builds a batch of the stored columns. `ids` has the id of each of `games`.
    pub fn batch(ids: &[GameId], games: &[Game]) -> Result<RecordBatch> {
        let columns = GameColumn::stored().map(|column| column.array(ids, games));
        Ok(RecordBatch::try_new(GameColumn::stored_schema(), columns.collect::<Result<_>>()?)?)
    }

    /// Builds the column for games that are in no corpus yet.
    pub fn array(self, ids: &[GameId], games: &[Game]) -> Result<ArrayRef> {
        Ok(match self {
            GameColumn::Corpus => Arc::new(StringArray::new_null(games.len())),
            GameColumn::Id | GameColumn::IdInCorpus => {
                Arc::new(Int64Array::from_iter_values(ids.iter().map(|id| id.0 as i64)))
            }
            GameColumn::Header(column) => {
                column.array(games.iter().map(|game| column.field().value_in(game)))
            }
            GameColumn::Player(color) => {
                Arc::new(games.iter().map(|game| game.player(color)).collect::<StringArray>())
            }
            GameColumn::Tag("Opening") => {
                Arc::new(games.iter().map(|game| game.tags.opening()).collect::<StringArray>())
            }
            GameColumn::Tag(name) => {
                Arc::new(games.iter().map(|game| game.tags.known(name)).collect::<StringArray>())
            }
            GameColumn::OpeningName => Arc::new(games.iter().map(opening_name).collect::<StringArray>()),
            GameColumn::Tags => tags_array(games)?,
            GameColumn::Timestamp => Arc::new(
                games.iter().map(|game| timestamp(game.tags.iter())).collect::<TimestampMillisecondArray>(),
            ),
            GameColumn::EventKind => {
                event_kind_array(EventKind::guess(games.iter().map(|game| EventTags::from_tags(&game.tags))))
            }
            GameColumn::Score => {
                score::array(&ids.iter().copied().zip(games.iter().map(Game::moves)).collect::<Vec<_>>())?
            }
        })
    }
}

pub fn event_kind_array(kinds: Vec<Option<EventKind>>) -> ArrayRef {
    Arc::new(kinds.into_iter().map(|kind| kind.map(EventKind::name)).collect::<StringArray>())
}

/// Returns the start of a game in milliseconds since the Unix epoch, or `None` without a full date and a UTCTime tag.
/// Other tags with a time of day are ignored, as their zone is unknown.
pub fn timestamp<'a>(tags: impl Iterator<Item = (&'a str, &'a str)>) -> Option<i64> {
    let (mut date, mut time) = (None, None);
    for (name, value) in tags {
        match name {
            "UTCDate" => date = Some(value),
            "Date" => date = date.or(Some(value)),
            "UTCTime" => time = Some(value),
            _ => {}
        }
    }
    let time: NaiveTime = time?.trim().parse().ok()?;
    Some(pgn::read_date(date?).0.complete()?.and_time(time).and_utc().timestamp_millis())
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

/// Returns the name and value pairs of each row of a `tags` column.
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
