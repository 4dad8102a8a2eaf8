//! One record of JSON: a game of Lichess or Chess.com, or else a row of a table.

use std::borrow::Cow;

use serde::Deserialize;
use serde_json::{Map, Value};

use super::game_record::GameRecord;
use super::heading::Heading;
use super::{chess_com, lichess_fields};
use crate::chess::Tags;
use crate::pgn::Defect;

pub fn read(text: &str) -> Result<GameRecord, Defect> {
    // Nearly every record that is read in bulk is Lichess's.
    let as_lichess = serde_json::from_str::<lichess_fields::LichessGame>(text);
    let why_not_lichess = match as_lichess {
        Ok(game) => return game.record(),
        Err(error) => error,
    };
    let value: Value = serde_json::from_str(text).map_err(|error| malformed("this is not JSON", &error))?;
    match value {
        Value::Object(ref fields) if fields.get("players").is_some_and(Value::is_object) => {
            Err(malformed("this is not a game of Lichess", &why_not_lichess))
        }
        Value::Object(ref fields)
            if fields.get("white").is_some_and(Value::is_object) || is_of_chess_com(fields) =>
        {
            let game = chess_com::ChessComGame::deserialize(&value);
            game.map_err(|error| malformed("this is not a game of Chess.com", &error))?.record()
        }
        Value::Object(fields) => row(&fields),
        Value::String(pgn) => GameRecord::new(Tags::default(), pgn),
        _ => Err(Defect::OfRecord("the record is not an object".to_owned())),
    }
}

fn is_of_chess_com(fields: &Map<String, Value>) -> bool {
    fields.contains_key("rules") && fields.contains_key("url")
}

/// The line that the error gives is that within the record.
fn malformed(what: &str, error: &serde_json::Error) -> Defect {
    let error = error.to_string();
    Defect::OfRecord(format!("{what}: {}", error.replace(" at line 1 column", " at column")))
}

fn row(fields: &Map<String, Value>) -> Result<GameRecord, Defect> {
    let heading = Heading::of(&fields.keys().collect::<Vec<_>>());
    let heading = heading
        .ok_or_else(|| Defect::OfRecord("the record has no pgn, movetext, moves or fen".to_owned()))?;
    heading.record(fields.values().map(cell))
}

/// The items of a list have spaces between them.
fn cell(value: &Value) -> Cow<'_, str> {
    match value {
        Value::Null => Cow::Borrowed(""),
        Value::String(text) => Cow::Borrowed(text),
        Value::Array(items) => items.iter().map(cell).collect::<Vec<_>>().join(" ").into(),
        Value::Bool(_) | Value::Number(_) | Value::Object(_) => value.to_string().into(),
    }
}
