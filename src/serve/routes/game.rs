//! This module answers the routes for one game: as plain PGN, or as JSON with its themes and the evaluation, clock and
//! Power of Position at each ply.

use axum::http::header;
use axum::response::IntoResponse;
use plyscan_engine::chess::{Game, GameId, Keyword, LineId, Verdict};
use plyscan_engine::measures::power::ControlField;
use plyscan_engine::pgn;
use plyscan_store::analysis::themes::occurrences;
use plyscan_store::openings::opening_name;
use serde::Deserialize;
use serde_json::{Value, json};

use super::download::PGN_TYPE;
use crate::serve::api_error::{ApiError, ApiResult};
use crate::serve::request_context::{RequestContext, as_json};
use crate::{Error, SearchRequest};

/// Reads the game whose id is the last segment of the path.
fn named_game(context: &RequestContext<'_>) -> Result<(GameId, Game), ApiError> {
    let missing = || ApiError::NotFound(format!("game {}", context.last_segment()));
    let id = GameId(context.last_segment().parse().map_err(|_| missing())?);
    context.corpus().locate(id)?.ok_or_else(missing)?;
    Ok((id, context.corpus().read_game(id)?))
}

#[derive(Deserialize)]
struct LineParameters {
    #[serde(default)]
    line: LineId,
}

/// Returns a game. If the request names a line, the answer has that line's moves, and the matches in it.
pub fn game(context: &RequestContext<'_>) -> ApiResult {
    let (id, game) = named_game(context)?;
    let search: SearchRequest = context.request(&["query"])?;
    let LineParameters { line } = context.parameters()?;
    let (moves, of_line) = (game.moves(), pgn::line_as_game(game.clone(), line).map_err(Error::from)?);
    let matches =
        context.corpus().matching_nodes(id, &search.query)?.into_iter().filter(|node| node.line == line);
    let plies = moves.plies().enumerate().map(|(ply, position)| {
        json!({
            "eval_cp": moves.eval_at(ply).centipawns_column(),
            "eval_mate": moves.eval_at(ply).mate(),
            "clock": moves.clock_at(ply).seconds(),
            "judgement": Verdict::at_ply(&moves, ply).and_then(Verdict::judgement).map(Keyword::name),
            "better_move": moves.better_san_to(ply),
            "power": ControlField::new(&position.state, &context.settings.session.weights).differential(),
        })
    });
    as_json(json!({
        "game_id": id.0,
        "pgn": pgn::game_text(&game, None),
        "opening_name": opening_name(&game),
        "plies": plies.collect::<Vec<Value>>(),
        "themes": occurrences(moves)?,
        "line": of_line.moves().transitions().filter_map(|transition| transition.san()).collect::<Vec<_>>(),
        "matches": matches.map(|node| node.ply).collect::<Vec<_>>(),
    }))
}

pub fn pgn(context: &RequestContext<'_>) -> ApiResult {
    let (_, game) = named_game(context)?;
    Ok(([(header::CONTENT_TYPE, PGN_TYPE)], pgn::game_text(&game, None)).into_response())
}
