//! This module answers the routes of a report on a player or an opening: its figures as JSON, and an HTML page to
//! download.

use plyscan_engine::chess::Keyword;
use plyscan_store::analysis::report::{Arrow, CLOCK_BANDS, Dossier, NotableGame, Picture, Section};
use serde::Serialize;
use serde_json::{Value, json};

use super::download::{HTML_TYPE, attachment};
use crate::serve::api_error::{ApiError, ApiResult};
use crate::serve::request_context::{RequestContext, as_json};
use crate::serve::table::JsonTable;

#[derive(Serialize)]
struct JsonReport<'a> {
    title: &'a str,
    summary: &'a [String],
    /// With this name, the predicate `player` selects just the games of the report's player.
    player: Option<&'a str>,
    /// The moves of the opening, in standard algebraic notation.
    moves: Option<&'a str>,
    /// The seconds at which each band of the section `accuracy_by_clock` ends, and its label. The last has no end.
    clock_bands: &'a [(f64, &'a str)],
    sections: Vec<JsonSection>,
    games: Vec<Value>,
}

#[derive(Serialize)]
struct JsonSection {
    #[serde(flatten)]
    section: Section,
    table: JsonTable,
    pictures: Vec<Value>,
}

fn dossier(context: &RequestContext<'_>) -> Result<Dossier, ApiError> {
    Ok(context.corpus().report(&context.request(&["player", "moves", "where"])?)?)
}

pub fn figures(context: &RequestContext<'_>) -> ApiResult {
    as_json_report(&dossier(context)?)
}

pub fn as_json_report(Dossier { title, summary, player, moves, sections, games, .. }: &Dossier) -> ApiResult {
    let section = |section: &Section| {
        let pictures = section.pictures.iter().map(picture).collect();
        Ok(JsonSection { section: section.clone(), table: JsonTable::from_batch(&section.table)?, pictures })
    };
    let sections = sections.iter().map(section).collect::<Result<_, ApiError>>()?;
    as_json(JsonReport {
        title,
        summary,
        player: player.as_deref(),
        moves: moves.as_deref(),
        clock_bands: &CLOCK_BANDS,
        sections,
        games: games.iter().map(notable).collect(),
    })
}

fn picture(Picture { caption, board, bottom, last_move, arrows }: &Picture) -> Value {
    let arrow =
        |arrow: &Arrow| json!({ "uci": format!("{}{}", arrow.from, arrow.to), "colour": arrow.colour });
    json!({
        "caption": caption,
        "board": board.to_board().to_string(),
        "bottom": bottom.name(),
        "last_move": last_move.parts().map(|parts| format!("{}{}", parts.from, parts.target())),
        "arrows": arrows.iter().map(arrow).collect::<Vec<_>>(),
    })
}

fn notable(notable: &NotableGame) -> Value {
    let NotableGame { reason, id, game, side, .. } = notable;
    json!({
        "game_id": id.0,
        "reason": reason,
        "caption": game.caption(),
        "occasion": game.occasion(),
        "side": side.name(),
        "ply": notable.shown_ply(),
        "fen": game.moves().state_at(notable.shown_ply()).map(|state| state.fen()),
    })
}

pub fn page(context: &RequestContext<'_>) -> ApiResult {
    attachment("report.html", HTML_TYPE, dossier(context)?.html()?.into())
}
