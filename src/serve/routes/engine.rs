//! This module answers the routes that need the engine of `serve --engine`: the evaluation of a position, and puzzles.
//!
//! A request can set neither the program nor any of its options. Its position is parsed, and written anew for the engine.

use std::time::{Duration, Instant};

use plyscan_engine::chess::{GameMoves, Phases};
use plyscan_engine::pgn;
use plyscan_store::analysis::explorer::parse_start_and_moves;
use plyscan_store::analysis::puzzles::{PuzzleSearch, puzzle_table};
use plyscan_store::uci::Engines;
use serde::Deserialize;
use serde_json::json;

use crate::Error;
use crate::serve::api_error::{ApiError, ApiResult};
use crate::serve::limits;
use crate::serve::request_context::{RequestContext, as_json};
use crate::serve::table::JsonTable;

const DEFAULT_NODES: u64 = 300_000;
/// A request for puzzles begins no further game after this time.
const PUZZLE_TIME: Duration = Duration::from_secs(2);

fn engines<'a>(context: &RequestContext<'a>) -> Result<&'a Engines, ApiError> {
    context.settings.engines.as_deref().ok_or(ApiError::NoEngine)
}

#[derive(Deserialize)]
struct EvaluationParameters {
    fen: Option<String>,
    #[serde(default)]
    moves: String,
    nodes: Option<u64>,
}

/// Returns the evaluation of the position after some moves, with the engine's best line.
pub fn evaluate(context: &RequestContext<'_>) -> ApiResult {
    let EvaluationParameters { fen, moves, nodes } = context.parameters()?;
    let nodes = nodes.unwrap_or(DEFAULT_NODES);
    if !(1..=limits::ENGINE_NODES).contains(&nodes) {
        return Err(ApiError::Parameter(format!("nodes must be from 1 to {}", limits::ENGINE_NODES)));
    }
    let (start, words) = parse_start_and_moves(fen.as_deref(), &moves)?;
    let (moves, ply) = (GameMoves::bare(&start, &words, Phases::from_moves(&start, &words)), words.len());
    let (eval, line) = engines(context)?.with(|engine| engine.best_line(&moves, ply, nodes))?;
    let state =
        moves.state_at(ply).ok_or_else(|| Error::Internal("a line has no last position".to_owned()))?;
    as_json(json!({
        "eval_cp": eval.centipawns_column(),
        "eval_mate": eval.mate(),
        "best_move": line.first().map(|&word| state.san(word)),
        "line": pgn::line_text(&state, &line),
    }))
}

#[derive(Deserialize)]
struct PuzzleParameters {
    /// The number of games that earlier requests have examined.
    #[serde(default)]
    offset: usize,
}

/// Examines games until one has a puzzle, or for a short time. The client asks again with the `offset` that it gets.
pub fn puzzles(context: &RequestContext<'_>) -> ApiResult {
    let (engines, started) = (engines(context)?, Instant::now());
    let search = PuzzleSearch::new(context.corpus(), &context.request(&["query", "player", "seed"])?)?;
    let (PuzzleParameters { mut offset }, mut puzzles) = (context.parameters()?, Vec::new());
    while offset < search.games() {
        puzzles = search.examine(engines, offset)?;
        offset += 1;
        if !puzzles.is_empty() || started.elapsed() > PUZZLE_TIME {
            break;
        }
    }
    let table = JsonTable::from_batch(&puzzle_table(&puzzles)?)?;
    as_json(
        json!({ "puzzles": table, "offset": offset, "games": search.games(), "warnings": search.warnings() }),
    )
}
