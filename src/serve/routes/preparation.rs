//! This module answers the routes for similar positions, typical plans, an opponent's weak lines and novelties.

use super::download::{HTML_TYPE, PGN_TYPE, attachment};
use super::report::as_json_report;
use super::search::COLUMNS;
use crate::serve::api_error::{ApiError, ApiResult};
use crate::serve::limits;
use crate::serve::request_context::{RequestContext, as_json};
use crate::serve::table::JsonTable;
use crate::{NoveltyOptions, PlanOptions, Plans, Preparation, PrepareOptions, Repertoire, SimilarOptions};

/// The routes below this path take the file of a repertoire, or nothing, as their body.
pub const PREPARE_PATH: &str = "/api/prepare";
const DEFAULT_ROWS: usize = 20;

fn checked_limit(limit: Option<usize>) -> Result<Option<usize>, ApiError> {
    ApiError::check_rows(limit.unwrap_or(DEFAULT_ROWS), limits::ROWS).map(Some)
}

pub fn similar(context: &RequestContext<'_>) -> ApiResult {
    let mut options: SimilarOptions = context.request(&["where", "limit", "either_colour"])?;
    options.limit = checked_limit(options.limit)?;
    options.columns = Some(COLUMNS.split(',').chain(["distance", "reversed"]).map(str::to_owned).collect());
    let matches = context.corpus().similar(&context.parameter("position").unwrap_or_default(), &options)?;
    as_json(JsonTable::from_range(&matches.schema(), matches, 0..usize::MAX)?)
}

pub fn novelties(context: &RequestContext<'_>) -> ApiResult {
    let mut options: NoveltyOptions = context.request(&["fen", "since", "where", "limit"])?;
    options.limit = checked_limit(options.limit)?;
    let rows = context.corpus().novelties(&context.parameter("moves").unwrap_or_default(), &options)?;
    as_json(JsonTable::from_batch(&rows)?)
}

fn find_plans(context: &RequestContext<'_>) -> Result<Plans, ApiError> {
    let mut options: PlanOptions = context.request(&["where"])?;
    options
        .set_subject(&context.parameter("query").unwrap_or_default(), &context.settings.session.library)?;
    Ok(context.corpus().plans(&options)?)
}

pub fn plans(context: &RequestContext<'_>) -> ApiResult {
    as_json_report(&find_plans(context)?.report)
}

pub fn plans_page(context: &RequestContext<'_>) -> ApiResult {
    attachment("plans.html", HTML_TYPE, find_plans(context)?.report.html()?.into())
}

fn preparation(context: &RequestContext<'_>) -> Result<Preparation, ApiError> {
    let options: PrepareOptions = context.request(&["against", "side", "where"])?;
    let repertoire = (!context.body.is_empty())
        .then(|| Repertoire::from_bytes(&context.body, &options.side))
        .transpose()?;
    let mut preparation = context.corpus().prepare(&options, repertoire.as_ref())?;
    preparation.report.summary.extend(repertoire.iter().flat_map(Repertoire::warnings).cloned());
    Ok(preparation)
}

pub fn prepare(context: &RequestContext<'_>) -> ApiResult {
    as_json_report(&preparation(context)?.report)
}

pub fn prepare_page(context: &RequestContext<'_>) -> ApiResult {
    attachment("prepare.html", HTML_TYPE, preparation(context)?.report.html()?.into())
}

pub fn prepare_pgn(context: &RequestContext<'_>) -> ApiResult {
    attachment("prepare.pgn", PGN_TYPE, preparation(context)?.pgn.into())
}
