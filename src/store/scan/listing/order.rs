//! This module parses the sort order of a search, and encodes the sort columns of each row as one byte string.
//!
//! The strings are in Arrow's row format, so comparing their bytes compares the rows. That lets rows of different
//! morsels be sorted, and spilled to disk, without their columns.

#![warn(missing_docs)]

use std::sync::Arc;

use arrow::array::{ArrayRef, AsArray, UInt64Array};
use arrow::compute::SortOptions;
use arrow::row::{RowConverter, SortField};
use plyscan_engine::chess::{ColumnName, DistanceTarget, HeaderField, PlayOrder, Round, rating_sum};
use plyscan_engine::error::Invalid;
use plyscan_engine::language::{Library, Quantity, Ranking};
use serde::{Deserialize, Deserializer};
use shakmaty::{ByColor, Color};

use super::{FoundRow, ListedColumn};
use crate::columns::{Column, GameColumn, HeaderColumn, UserColumn};
use crate::corpus::{Corpus, Morsel};
use crate::{QueryError, Result, deserialize};

const DATE: ListedColumn = ListedColumn::Column(Column::Game(GameColumn::Header(HeaderColumn::Date)));
const ROUND: ListedColumn = ListedColumn::Column(Column::Game(GameColumn::ROUND));

/// The order in which a search is [sorted](crate::scan::Matches::ordered_by): by columns, or by a number of the query
/// language.
///
/// ```
/// # use plyscan_store as plyscan;
/// let library = plyscan::Library::default();
/// plyscan::Order::parse("-date, white", &library)?;
/// plyscan::Order::parse("Longest(queens_off)", &library)?;
/// # Ok::<(), plyscan::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Order {
    pub(crate) ranking: Option<Ranking>,
    pub(crate) columns: Vec<SortColumn>,
    /// Whether the games are ranked as top games are, by [`rating_sum`].
    is_by_rating_sum: bool,
    /// The board from which the ranking measures, in a search for similar positions. It is boxed, because a board
    /// needs a stricter alignment than Python gives to its objects.
    pub(crate) target: Option<Box<DistanceTarget>>,
    /// If the order is one name that is not built in, this says why it is no number of the language either.
    not_a_number: Option<QueryError>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct SortColumn {
    pub column: ListedColumn,
    descending: bool,
}

impl SortColumn {
    /// Reads the name of a column, with a `-` before it for descending order. Any single word may name a user's column.
    fn named(text: &str) -> Result<SortColumn> {
        let (name, descending) = text.trim().strip_prefix('-').map_or((text, false), |name| (name, true));
        let is_word = name.trim().chars().all(|letter| letter.is_alphanumeric() || letter == '_');
        let column = match (ListedColumn::named(name), ColumnName::new(name)) {
            (Err(_), Ok(name)) if is_word => {
                ListedColumn::Column(Column::User(UserColumn { name, whole: false }))
            }
            (built_in, _) => built_in?,
        };
        Ok(SortColumn { column, descending })
    }
}

#[derive(Debug, thiserror::Error)]
#[error("games cannot be sorted by {0}")]
struct Unsortable(String);

impl Invalid for Unsortable {}

impl From<Ranking> for Order {
    fn from(ranking: Ranking) -> Order {
        Order { ranking: Some(ranking), ..Order::default() }
    }
}

/// An order is deserialised from the text that [`Order::parse`] takes.
impl<'de> Deserialize<'de> for Order {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Order, D::Error> {
        deserialize::parsed(source, Order::parse)
    }
}

impl Order {
    /// Parses an order. A list of columns, separated by commas, sorts in ascending order, or in descending order for a
    /// column after a `-`. Any other text is a [`Ranking`]. Unknown values always come last.
    ///
    /// `date` sorts in the order of play: by date, also a partial one, then by time of day, by round and by id.
    /// `round` sorts by its numbers. A name that is not built in is taken for an attached column, and is an error only
    /// in a search of a corpus that lacks it.
    pub fn parse(text: &str, library: &Library) -> Result<Order> {
        let (columns, not_a_number) = match text.split(',').map(SortColumn::named).collect::<Result<Vec<_>>>()
        {
            Ok(columns)
                if columns.len() > 1
                    || !matches!(columns[0].column, ListedColumn::Column(Column::User(_))) =>
            {
                (columns, None)
            }
            Ok(columns) => match Ranking::parse_with(text, library) {
                Ok(ranking) => return Ok(ranking.into()),
                Err(error) => (columns, Some(error)),
            },
            Err(unknown) if text.contains(',') && !text.contains('(') => return Err(unknown),
            Err(_) => return Ok(Ranking::parse_with(text, library)?.into()),
        };
        let is_unsortable = |column: ListedColumn| {
            column == ListedColumn::SortValue || column.field().data_type().is_nested()
        };
        match columns.iter().find(|by| is_unsortable(by.column)) {
            Some(by) => Err(Unsortable(by.column.name().to_owned()).into()),
            None => Ok(Order { columns, not_a_number, ..Order::default() }),
        }
    }

    /// Fails if the order names a column that is neither built in nor attached to the corpus.
    #[doc(hidden)]
    pub fn check(&self, corpus: &Corpus) -> Result<()> {
        for by in &self.columns {
            if let Err(unknown) = ListedColumn::named_in(corpus, by.column.name()) {
                return Err(self.not_a_number.clone().map_or(unknown.into(), Into::into));
            }
        }
        Ok(())
    }

    /// Returns the order of top games.
    pub(crate) fn by_rating_sum() -> Order {
        Order { is_by_rating_sum: true, ..Order::default() }
    }

    /// Returns the order in which the game that comes nearest to a board is first.
    pub(crate) fn by_distance(target: DistanceTarget) -> Order {
        Order {
            target: Some(Box::new(target)),
            ..Ranking::least_first(Quantity::Distance(target).into()).into()
        }
    }

    pub(crate) fn is_by_id(&self) -> bool {
        self.ranking.is_none() && self.columns.is_empty() && !self.is_by_rating_sum
    }

    /// Returns a key for each row, whose bytes sort as the row's columns do. `rows` must be in ascending order.
    #[doc(hidden)]
    pub fn keys(&self, morsel: &Morsel, rows: &[FoundRow]) -> Result<Vec<Box<[u8]>>> {
        let mut keys: Vec<SortKey> = Vec::new();
        if self.is_by_rating_sum {
            let [white, black] = Color::ALL.map(|color| morsel.values(HeaderField::Rating(color)));
            let ratings = ByColor { white: white?, black: black? };
            let sum =
                |row: &FoundRow| rating_sum(ratings.as_ref().map(|rating| Some(rating(row.index)? as i32)));
            keys.push(SortKey::from_numbers(rows.iter().map(|row| Some(sum(row))), true));
        }
        for &SortColumn { column, descending } in &self.columns {
            if column == DATE {
                let dates = morsel.values(HeaderField::Date)?;
                keys.push(SortKey::from_numbers(
                    rows.iter().map(|row| Some(dates(row.index)? as u64)),
                    descending,
                ));
                continue;
            }
            let values = ListedColumn::batch(&[column], morsel, rows)?.column(0).clone();
            if column == ROUND {
                let rounds = values.as_string::<i32>().iter().map(|text| text.map(Round::read));
                let numbers = rounds.map(|round| round.filter(|round| round.is_known()).map(Round::packed));
                keys.push(SortKey::from_numbers(numbers, descending));
            }
            keys.push(SortKey { values, descending });
        }
        if let Some(by_date) = self.columns.iter().find(|by| by.column == DATE) {
            let orders = play_orders(morsel, rows)?;
            let fields: [fn(&PlayOrder) -> u64; 3] =
                [|order| order.time.0.into(), |order| order.round.packed(), |order| order.id.0];
            keys.extend(fields.map(|field| {
                SortKey::from_numbers(orders.iter().map(|order| Some(field(order))), by_date.descending)
            }));
        }
        if keys.is_empty() {
            return Ok(vec![Box::default(); rows.len()]);
        }
        let field = |key: &SortKey| {
            let options = SortOptions { descending: key.descending, nulls_first: false };
            SortField::new_with_options(key.values.data_type().clone(), options)
        };
        let converter = RowConverter::new(keys.iter().map(field).collect())?;
        let bytes = converter.convert_columns(&keys.into_iter().map(|key| key.values).collect::<Vec<_>>())?;
        Ok(bytes.iter().map(|row| row.data().into()).collect())
    }
}

/// One value for each row, by which the rows are sorted.
struct SortKey {
    values: ArrayRef,
    descending: bool,
}

impl SortKey {
    fn from_numbers(numbers: impl Iterator<Item = Option<u64>>, descending: bool) -> SortKey {
        SortKey { values: Arc::new(numbers.collect::<UInt64Array>()), descending }
    }
}

/// Returns, for each row, where its game comes in the order of play. A game may have several rows.
fn play_orders(morsel: &Morsel, rows: &[FoundRow]) -> Result<Vec<PlayOrder>> {
    let games = || rows.chunk_by(|a, b| a.index == b.index);
    let orders = morsel.play_orders(&games().map(|rows| rows[0].index).collect::<Vec<_>>())?;
    Ok(games().zip(orders).flat_map(|(rows, order)| std::iter::repeat_n(order, rows.len())).collect())
}
