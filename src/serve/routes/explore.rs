//! This module answers the routes of the opening explorer: the moves of a position, their opening names, their trend
//! and top games.
//!
//! These are separate routes so that the page can show the moves, which are ready at once, without waiting for the
//! rest.

use std::collections::BTreeMap;

use plyscan_engine::chess::{Keyword, State};
use plyscan_engine::pgn;
use plyscan_store::analysis::explorer::{
    self, ExploreOptions, GameOrder, GameSummary, Interval, OpeningLabels, TopGames,
};
use plyscan_store::columns::TableBuilder;
use serde::Deserialize;
use serde_json::json;

use crate::Error;
use crate::serve::api_error::{ApiError, ApiResult};
use crate::serve::limits;
use crate::serve::request_context::{RequestContext, as_json};
use crate::serve::table::JsonTable;

/// Reads the parameters that give a position and the games that count. It returns the moves, and the other options.
fn request(context: &RequestContext<'_>) -> Result<(String, ExploreOptions), ApiError> {
    let mut options: ExploreOptions = context.request(&["fen", "where"])?;
    options.memory_limit = context.settings.session.memory_limit;
    Ok((context.parameter("moves").unwrap_or_default(), options))
}

pub fn moves(context: &RequestContext<'_>) -> ApiResult {
    let (moves, options) = request(context)?;
    as_json(JsonTable::from_batch(&context.corpus().explore(&moves, &options)?)?)
}

/// Returns the opening name of the position, and the names that its moves lead to.
pub fn names(context: &RequestContext<'_>) -> ApiResult {
    let (fen, moves) = (context.parameter("fen"), context.parameter("moves").unwrap_or_default());
    let (start, line) = explorer::parse_start_and_moves(fen.as_deref(), &moves)?;
    let OpeningLabels { position: here, replies } =
        OpeningLabels::new(&context.settings.openings, &start, &line);
    let state = line.into_iter().fold(start, State::after);
    let moves: BTreeMap<_, _> = replies.into_iter().map(|(word, label)| (state.san(word), label)).collect();
    as_json(json!({ "opening": here, "moves": moves }))
}

#[derive(Deserialize)]
struct TrendParameters {
    #[serde(default)]
    by: Interval,
}

/// Returns the results of each move of the position, period by period.
pub fn trend(context: &RequestContext<'_>) -> ApiResult {
    let ((moves, options), TrendParameters { by }) = (request(context)?, context.parameters()?);
    as_json(JsonTable::from_batch(&context.corpus().trend(&moves, &options, by)?)?)
}

#[derive(Deserialize)]
struct GamesParameters {
    reply: Option<String>,
    #[serde(default)]
    by: GameOrder,
    limit: Option<usize>,
}

/// Returns the top games that reach the position, or only those that continue with the move `reply`.
pub fn games(context: &RequestContext<'_>) -> ApiResult {
    const DEFAULT_GAMES: usize = 10;
    let (moves, options) = request(context)?;
    let GamesParameters { reply, by, limit } = context.parameters()?;
    let state = explorer::position(options.fen.as_deref(), &moves)?;
    let reply = match pgn::read_line(reply.as_deref().unwrap_or(""), &state).map_err(Error::from)?[..] {
        [] => None,
        [word] => Some(word),
        _ => return Err(ApiError::Parameter("reply is one move".to_owned())),
    };
    let count = ApiError::check_rows(limit.unwrap_or(DEFAULT_GAMES), limits::LISTED)?;
    let top_games = TopGames { order: by, reply, count };
    let games = top_games.find(context.corpus(), &state, options.games())?;
    let mut table = TableBuilder::<GameSummary>::new(&games);
    table.count("game_id", |game| game.id.0 as i64);
    table.text("white", |game| game.players.white.as_ref());
    table.text("black", |game| game.players.black.as_ref());
    table.integer("white_elo", |game| game.ratings.white);
    table.integer("black_elo", |game| game.ratings.black);
    table.text("result", |game| Some(game.outcome.name()));
    table.integer("year", |game| game.date.year().map(|year| year as i32));
    table.text("event", |game| game.event.as_ref());
    table.integer("ply", |game| Some(game.ply as i32));
    table.text("reply", |game| Some(state.san(game.reply)));
    as_json(JsonTable::from_batch(&table.finish()?)?)
}
