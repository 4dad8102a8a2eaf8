//! Answers the routes of a search: its count, its rows and its heatmap.
//!
//! All three take the matching games from the snapshot's cache, so a query that is counted and then listed scans the
//! corpus only once.

use plyscan_engine::chess::{Outcome, PieceSet};
use plyscan_engine::language::{Expr, Fact, Query};
use plyscan_store::analysis::explorer::ResultTotals;
use plyscan_store::analysis::heatmap::Heatmap;
use plyscan_store::scan::{Matches, Order};
use serde::Deserialize;
use serde_json::json;

use crate::Error;
use crate::serve::api_error::{ApiError, ApiResult};
use crate::serve::limits;
use crate::serve::request_context::{RequestContext, as_json};
use crate::serve::table::JsonTable;

const DEFAULT_ROWS: usize = 20;
/// The most games in a heatmap. More would not change the picture, and would take seconds.
const HEATMAP_GAMES: usize = 100_000;
const COLUMNS: [&str; 12] = [
    "game_id",
    "white",
    "black",
    "white_elo",
    "black_elo",
    "result",
    "year",
    "event",
    "ply",
    "san",
    "uci",
    "fen",
];

#[derive(Deserialize)]
pub struct SearchParameters {
    #[serde(default)]
    query: String,
    #[serde(default)]
    sort: String,
    #[serde(default)]
    offset: usize,
    pub limit: Option<usize>,
}

impl SearchParameters {
    pub fn query(&self, context: &RequestContext<'_>) -> Result<Query, ApiError> {
        context.query(&self.query)
    }

    pub fn order(&self, context: &RequestContext<'_>) -> Result<Order, ApiError> {
        if self.sort.trim().is_empty() {
            return Ok(Order::default());
        }
        Ok(Order::parse(&self.sort, &context.settings.session.library)?)
    }
}

pub fn count(context: &RequestContext<'_>) -> ApiResult {
    let (corpus, query) = (context.corpus(), context.parameters::<SearchParameters>()?.query(context)?);
    let totals = ResultTotals::from_scan(&context.snapshot.found(&query)?.scan(corpus))?.totals;
    as_json(json!({
        "games": totals.games(),
        "of": corpus.games(),
        "white_wins": totals.of(Outcome::WhiteWins),
        "draws": totals.of(Outcome::Draw),
        "black_wins": totals.of(Outcome::BlackWins),
        "white_score": totals.white_score(),
        "mean_elo": totals.mean_rating(),
        "why_empty": if totals.games() == 0 { Some(corpus.explain_empty(&query)?) } else { None },
    }))
}

/// Returns one page of the matching games. If the query has no single ply to show, a row shows the end of its game.
pub fn rows(context: &RequestContext<'_>) -> ApiResult {
    let search: SearchParameters = context.parameters()?;
    let end = search.offset.saturating_add(search.limit.unwrap_or(DEFAULT_ROWS));
    ApiError::check_rows(end, limits::ROWS)?;
    let query = search.query(context)?;
    let shown = query.of_games().witness().unwrap_or(Expr::Fact(Fact::LastPly));
    let matches = Matches::showing(context.snapshot.found(&query)?.scan(context.corpus()), Some(shown));
    let matches = matches
        .ordered_by(search.order(context)?)
        .with_columns(&COLUMNS)?
        .limit(end)
        .memory_limit(context.settings.session.memory_limit);
    as_json(JsonTable::of_range(&matches.schema(), matches, search.offset..end)?)
}

#[derive(Deserialize)]
struct HeatmapParameters {
    pieces: String,
}

pub fn heatmap(context: &RequestContext<'_>) -> ApiResult {
    let pieces =
        PieceSet::from_letters(&context.parameters::<HeatmapParameters>()?.pieces).map_err(Error::from)?;
    let query = context.parameters::<SearchParameters>()?.query(context)?;
    let games = context.snapshot.found(&query)?.thinned(HEATMAP_GAMES);
    let map = Heatmap::from_matches(context.corpus(), pieces, &query, games)?;
    as_json(json!({ "games": map.games, "positions": map.positions, "squares": map.counts[..] }))
}
