//! This module answers the routes of a search: its count, its rows and its heatmap.
//!
//! All three take the matching games from the snapshot's cache, so a query that is counted and then listed scans the
//! corpus only once.

use plyscan_engine::chess::Outcome;
use plyscan_engine::language::{Expr, Fact, LineWitness};
use plyscan_store::analysis::explorer::ResultTotals;
use plyscan_store::scan::ShownBy;
use serde::Deserialize;
use serde_json::json;

use crate::serve::api_error::{ApiError, ApiResult};
use crate::serve::limits;
use crate::serve::request_context::{RequestContext, as_json};
use crate::serve::table::JsonTable;
use crate::{Matches, SearchRequest};

const DEFAULT_ROWS: usize = 20;
/// The most games in a heatmap. More would not change the picture, and would take seconds.
const HEATMAP_GAMES: usize = 100_000;
pub const COLUMNS: &str = "game_id,white,black,white_elo,black_elo,result,year,event,line,ply,san,uci,fen";

pub fn count(context: &RequestContext<'_>) -> ApiResult {
    let (corpus, search) = (context.corpus(), context.request(&["query"])?);
    let totals = ResultTotals::from_scan(&context.snapshot.found(&search)?.scan(corpus))?.totals;
    as_json(json!({
        "games": totals.games(),
        "of": corpus.games(),
        "white_wins": totals.count(Outcome::WhiteWins),
        "draws": totals.count(Outcome::Draw),
        "black_wins": totals.count(Outcome::BlackWins),
        "white_score": totals.white_score(),
        "mean_elo": totals.mean_rating(),
        "why_empty": if totals.games() == 0 { Some(corpus.explain_empty(&search.query)?) } else { None },
    }))
}

#[derive(Deserialize)]
struct PageParameters {
    #[serde(default)]
    offset: usize,
}

/// Returns one page of the matching games. If the query has no single ply to show, a row shows the end of its line.
pub fn rows(context: &RequestContext<'_>) -> ApiResult {
    let mut search: SearchRequest = context.request(&["query", "sort", "limit"])?;
    let PageParameters { offset } = context.parameters()?;
    let end =
        ApiError::check_rows(offset.saturating_add(search.limit.unwrap_or(DEFAULT_ROWS)), limits::ROWS)?;
    search.limit = Some(end);
    search.columns = Some(COLUMNS.split(',').map(str::to_owned).collect());
    search.memory_limit = context.settings.session.memory_limit;
    let last_ply = Expr::Fact(Fact::LastPly);
    let shown = match ShownBy::from_query(&search.query) {
        Some(ShownBy::AnyLine(LineWitness { condition, shows_ply: false })) => {
            ShownBy::AnyLine(LineWitness { condition: Expr::and([condition, last_ply]), shows_ply: true })
        }
        shown => shown.unwrap_or(ShownBy::MainLine(last_ply)),
    };
    let found = context.snapshot.found(&search)?.scan(context.corpus());
    let matches = search.list(Matches::showing(found, Some(shown)))?;
    as_json(JsonTable::from_range(&matches.schema(), matches, offset..end)?)
}

/// Counts over the plies that show why the games match. If no single ply shows that, it counts over all their plies.
pub fn heatmap(context: &RequestContext<'_>) -> ApiResult {
    let (pieces, search) = (context.parameter("pieces").unwrap_or_default(), context.request(&["query"])?);
    let games = context.snapshot.found(&search)?.thinned(HEATMAP_GAMES);
    let plies = ShownBy::from_query(&search.query).unwrap_or(ShownBy::MainLine(Expr::Constant(true)));
    let map = context.corpus().heatmap_among(&pieces, plies, Some(games))?;
    as_json(json!({ "games": map.games, "positions": map.positions, "squares": map.counts[..] }))
}
