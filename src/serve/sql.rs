//! SQL that only reads. It is the body of the request.

use serde::{Deserialize, Serialize};

use super::asked::{Asked, as_json};
use super::denial::{Answered, Denial};
use super::limits;
use super::table::JsonTable;

#[derive(Deserialize)]
struct SqlParameters {
    limit: Option<usize>,
}

#[derive(Serialize)]
struct SqlAnswer {
    #[serde(flatten)]
    table: JsonTable,
    has_more: bool,
}

/// Rows are left out only if the request has a limit of its own.
pub fn sql(asked: &Asked<'_>) -> Answered {
    let SqlParameters { limit } = asked.parameters()?;
    let wanted = Denial::check_rows(limit.unwrap_or(limits::ROWS), limits::ROWS)?;
    let text =
        str::from_utf8(&asked.body).map_err(|_| Denial::Parameter("the SQL is not UTF-8".to_owned()))?;
    let rows = asked.snapshot.session(&asked.settings.session)?.sql(text)?;
    let mut table = JsonTable::of_range(&rows.schema(), rows, 0..wanted + 1)?;
    let has_more = table.cut(wanted);
    if has_more && limit.is_none() {
        return Err(Denial::Rows(limits::ROWS));
    }
    as_json(SqlAnswer { table, has_more })
}
