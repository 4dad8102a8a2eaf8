//! This module answers `/masters`, `/lichess` and `/player` in the format of Lichess's opening explorer, so that its
//! clients can use a local corpus.
//!
//! Lichess has a database for each route, but here all three search the whole corpus. [`Filters`] turns the parameters
//! into a condition on games, and [`Exploration`] builds the parts of the response.

mod answer;
mod parameters;

use axum::http::header;
use axum::response::IntoResponse;
use plyscan_engine::chess::Keyword;
use plyscan_engine::language::Expr;
use plyscan_store::analysis::explorer::ListLengths;
use plyscan_store::analysis::players;
use serde::Deserialize;
use serde_json::json;
use shakmaty::Color;

use self::answer::{Exploration, games};
use self::parameters::{Filters, ListSizes};
use crate::serve::api_error::{ApiError, ApiResult};
use crate::serve::request_context::{RequestContext, as_json};

// These are the lengths that Lichess gives its lists if a request names none.
const DEFAULT_MOVES: usize = 12;
const DEFAULT_MASTER_GAMES: usize = 15;
const DEFAULT_LICHESS_GAMES: usize = 4;
const DEFAULT_PLAYER_GAMES: usize = 8;

pub fn masters(context: &RequestContext<'_>) -> ApiResult {
    let sizes: ListSizes = context.parameters()?;
    let exploration =
        Exploration::new(context, context.parameters::<Filters>()?.for_masters_route().games()?)?;
    let top_games = sizes.top_games.unwrap_or(DEFAULT_MASTER_GAMES);
    let overview = exploration.overview(ListLengths { top_games, latest_games: 0 })?;
    let mut answer = exploration.moves(&overview, sizes.moves.unwrap_or(DEFAULT_MOVES), None)?;
    answer["topGames"] = games(&overview.top_games);
    as_json(answer)
}

pub fn lichess(context: &RequestContext<'_>) -> ApiResult {
    let sizes: ListSizes = context.parameters()?;
    let exploration = Exploration::new(context, context.parameters::<Filters>()?.games()?)?;
    let overview = exploration.overview(ListLengths {
        top_games: sizes.top_games.unwrap_or(DEFAULT_LICHESS_GAMES),
        latest_games: sizes.recent_games.unwrap_or(DEFAULT_LICHESS_GAMES),
    })?;
    let mut answer = exploration.moves(&overview, sizes.moves.unwrap_or(DEFAULT_MOVES), None)?;
    answer["topGames"] = games(&overview.top_games);
    answer["recentGames"] = games(&overview.latest_games);
    if sizes.wants_history() {
        answer["history"] = exploration.history()?;
    }
    as_json(answer)
}

#[derive(Deserialize)]
struct PlayerParameters {
    player: String,
    color: String,
}

/// Answers `/player` with one line of JSON. Lichess streams a new line whenever it has read more games, but here the
/// first line is already complete.
pub fn player(context: &RequestContext<'_>) -> ApiResult {
    let (PlayerParameters { player, color }, sizes): (_, ListSizes) =
        (context.parameters()?, context.parameters()?);
    let side =
        Color::from_name(&color).ok_or_else(|| ApiError::Parameter("color is white or black".to_owned()))?;
    let plays = match players::identify(context.corpus(), &players::parse_name(&player)?)? {
        Some(identity) => players::plays(&identity.query, side),
        None => Expr::Constant(false),
    };
    let filters = context.parameters::<Filters>()?.for_player_route();
    let exploration = Exploration::new(context, Expr::and([plays, filters.games()?]))?;
    let latest_games = sizes.recent_games.unwrap_or(DEFAULT_PLAYER_GAMES);
    let overview = exploration.overview(ListLengths { top_games: 0, latest_games })?;
    let mut answer = exploration.moves(&overview, sizes.moves.unwrap_or(usize::MAX), Some(side))?;
    answer["recentGames"] = games(&overview.latest_games);
    answer["queuePosition"] = json!(0);
    Ok(([(header::CONTENT_TYPE, "application/x-ndjson")], format!("{answer}\n")).into_response())
}
