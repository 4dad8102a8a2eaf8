//! This module answers the routes that describe the corpus, its players and the predicates of the language, and the
//! route that checks a query without running it.

use plyscan_engine::language::Query;
use plyscan_store::analysis::players;
use plyscan_store::output::MOST_DIAGRAMS;
use serde::Deserialize;
use serde_json::json;

use crate::serve::api_error::{ApiError, ApiResult};
use crate::serve::limits;
use crate::serve::request_context::{RequestContext, as_json};
use crate::serve::table::JsonTable;

pub fn corpus(context: &RequestContext<'_>) -> ApiResult {
    let corpus = context.corpus();
    as_json(json!({
        "name": context.source.name(),
        "version": context.snapshot.version,
        "games": corpus.games(),
        "half_moves": corpus.half_moves(),
        "engine": context.settings.engines.as_ref().map(|engines| engines.name()),
        "limits": { "rows": limits::ROWS, "download": limits::DOWNLOAD_GAMES, "worksheet": MOST_DIAGRAMS },
    }))
}

#[derive(Deserialize)]
struct PlayersParameters {
    #[serde(default)]
    name: String,
    limit: Option<usize>,
}

/// Returns the players whose names complete the parameter `name`.
pub fn players(context: &RequestContext<'_>) -> ApiResult {
    let PlayersParameters { name, limit } = context.parameters()?;
    let limit = ApiError::check_rows(limit.unwrap_or(limits::LISTED), limits::LISTED)?;
    let mut rows = players::completions(context.corpus(), &name)?;
    rows.truncate(limit);
    as_json(JsonTable::from_batch(&players::table(&rows)?)?)
}

pub fn predicates(context: &RequestContext<'_>) -> ApiResult {
    as_json(json!({ "predicates": crate::predicates(&context.settings.session.library) }))
}

#[derive(Deserialize)]
struct CheckParameters {
    query: String,
}

/// Parses a query, and returns its fault or warnings. A fault is this route's normal result, and not an HTTP error.
pub fn check(context: &RequestContext<'_>) -> ApiResult {
    let CheckParameters { query } = context.parameters()?;
    as_json(match Query::parse_with(&query, &context.settings.session.library) {
        Ok(query) => {
            json!({ "fault": null, "warning": query.warning(), "name_warnings": context.corpus().name_warnings(&query)? })
        }
        Err(error) => {
            let span = error.span().unwrap_or(0..query.len());
            json!({ "fault": { "message": error.message(), "start": span.start, "end": span.end }, "warning": null, "name_warnings": [] })
        }
    })
}
