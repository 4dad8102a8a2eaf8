//! One game, with what plyscan knows of each of its plies.

use axum::http::header;
use axum::response::IntoResponse;
use serde::Deserialize;
use serde_json::{Value, json};

use super::asked::{Asked, as_json};
use super::denial::{Answered, Denial};
use super::download::PGN_TYPE;
use crate::analysis::themes::{Occurrence, occurrences};
use crate::chess::{Game, GameId, Keyword, Verdict};
use crate::measures::power::ControlField;
use crate::openings::opening_name;
use crate::pgn;

#[derive(Deserialize)]
struct GameParameters {
    #[serde(default)]
    query: String,
}

/// The one whose id ends the path.
fn named_game(asked: &Asked<'_>) -> Result<(GameId, Game), Denial> {
    let missing = || Denial::NotFound(format!("game {}", asked.last_segment()));
    let id = GameId(asked.last_segment().parse().map_err(|_| missing())?);
    asked.corpus().locate(id)?.ok_or_else(missing)?;
    Ok((id, asked.corpus().read_game(id)?))
}

pub fn game(asked: &Asked<'_>) -> Answered {
    let (id, game) = named_game(asked)?;
    let matches = match asked.filter(&asked.parameters::<GameParameters>()?.query)? {
        Some(query) => asked.corpus().matching_plies(id, &query)?,
        None => Vec::new(),
    };
    let score = game.score();
    let plies = score.plies().enumerate().map(|(ply, position)| {
        json!({
            "eval_cp": score.eval_at(ply).centipawns_column(),
            "eval_mate": score.eval_at(ply).mate(),
            "clock": score.clock_at(ply).seconds(),
            "judgement": Verdict::of(&score, ply).and_then(Verdict::judgement).map(Keyword::name),
            "power": ControlField::new(&position.state, &asked.settings.session.weights).differential(),
        })
    });
    let theme = |Occurrence { call, plies }| json!({ "query": call, "first_ply": plies.start(), "last_ply": plies.end() });
    as_json(json!({
        "game_id": id.0,
        "pgn": pgn::game_text(&game, None),
        "opening_name": opening_name(&game),
        "plies": plies.collect::<Vec<Value>>(),
        "themes": occurrences(score)?.into_iter().map(theme).collect::<Vec<Value>>(),
        "matches": matches,
    }))
}

pub fn pgn(asked: &Asked<'_>) -> Answered {
    let (_, game) = named_game(asked)?;
    Ok(([(header::CONTENT_TYPE, PGN_TYPE)], pgn::game_text(&game, None)).into_response())
}
