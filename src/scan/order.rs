//! The order of a search's rows.

use arrow::compute::SortOptions;
use arrow::row::{RowConverter, SortField};

use super::listing::{FoundRow, ListedColumn};
use crate::Result;
use crate::corpus::Morsel;
use crate::error::Invalid;
use crate::language::{Library, Ranking};

/// How to [sort](crate::Matches::ordered_by) a search: by columns, or by a number of the language.
///
/// ```
/// let library = plyscan::Library::default();
/// plyscan::Order::parse("-date, white", &library)?;
/// plyscan::Order::parse("Longest(queens_off)", &library)?;
/// # Ok::<(), plyscan::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Order {
    pub(super) ranking: Option<Ranking>,
    pub(super) columns: Vec<SortColumn>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct SortColumn {
    pub column: ListedColumn,
    descending: bool,
}

#[derive(Debug, thiserror::Error)]
#[error("games cannot be sorted by {0}")]
struct Unsortable(&'static str);

impl Invalid for Unsortable {}

impl From<Ranking> for Order {
    fn from(ranking: Ranking) -> Order {
        Order { ranking: Some(ranking), columns: Vec::new() }
    }
}

impl Order {
    /// Columns with commas between them sort from the least, or from the greatest after a `-`. Any other text is a
    /// [`Ranking`]. Unknown values always come last.
    pub fn parse(text: &str, library: &Library) -> Result<Order> {
        let column = |name: &str| {
            let (name, descending) = name.trim().strip_prefix('-').map_or((name, false), |name| (name, true));
            ListedColumn::named(name).map(|column| SortColumn { column, descending })
        };
        let columns: Vec<SortColumn> = match text.split(',').map(column).collect() {
            Ok(columns) => columns,
            Err(unknown) if text.contains(',') && !text.contains('(') => return Err(unknown.into()),
            Err(_) => return Ok(Ranking::parse_with(text, library)?.into()),
        };
        let is_unsortable = |column: ListedColumn| {
            column == ListedColumn::SortValue || column.field().data_type().is_nested()
        };
        match columns.iter().find(|by| is_unsortable(by.column)) {
            Some(by) => Err(Unsortable(by.column.name()).into()),
            None => Ok(Order { ranking: None, columns }),
        }
    }

    pub(super) fn is_by_id(&self) -> bool {
        self.ranking.is_none() && self.columns.is_empty()
    }

    /// For each row, bytes that sort as its columns do.
    pub(super) fn keys(&self, morsel: &Morsel, rows: &[FoundRow]) -> Result<Vec<Box<[u8]>>> {
        if self.columns.is_empty() {
            return Ok(vec![Box::default(); rows.len()]);
        }
        let field = |&SortColumn { column, descending }| {
            SortField::new_with_options(
                column.field().data_type().clone(),
                SortOptions { descending, nulls_first: false },
            )
        };
        let columns: Vec<ListedColumn> = self.columns.iter().map(|by| by.column).collect();
        let converter = RowConverter::new(self.columns.iter().map(field).collect())?;
        let keys = converter.convert_columns(ListedColumn::batch(&columns, morsel, rows)?.columns())?;
        Ok(keys.iter().map(|key| key.data().into()).collect())
    }
}
