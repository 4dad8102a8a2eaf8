//! The rules of a game and the position that it starts from, by its tags.

use shakmaty::CastlingMode;

use super::Defect;
use crate::chess::{State, Tags};

/// The names of the Variant tag, in small letters and digits alone.
const STANDARD: [&str; 9] =
    ["", "standard", "standardchess", "chess", "normal", "classic", "classical", "fromposition", "setup"];
const CHESS960: [&str; 8] =
    ["chess960", "960", "fischerandom", "fischerrandom", "fischerrandomchess", "frc", "freestyle", "wildfr"];

pub fn castling_mode(tags: &Tags) -> Result<CastlingMode, Defect> {
    let variant = tags.known("Variant").unwrap_or("Standard");
    if variant == "Standard" {
        return Ok(CastlingMode::Standard);
    }
    let letters: String = variant.chars().filter(|letter| letter.is_alphanumeric()).collect();
    match letters.to_lowercase().as_str() {
        name if STANDARD.contains(&name) => Ok(CastlingMode::Standard),
        name if CHESS960.contains(&name) => Ok(CastlingMode::Chess960),
        _ => Err(Defect::Variant(variant.to_owned())),
    }
}

pub struct GameStart {
    pub state: State,
    /// A FEN that `[SetUp "0"]` overrules. It is the start if the moves fit no other.
    pub overruled: Option<State>,
    pub castling_mode: CastlingMode,
}

pub fn read(tags: &Tags, warnings: &mut Vec<String>) -> Result<GameStart, Defect> {
    let castling_mode = castling_mode(tags)?;
    let usual = GameStart { state: State::INITIAL, overruled: None, castling_mode };
    match (tags.known("FEN"), tags.get("SetUp")) {
        (fen, Some("0")) => {
            Ok(GameStart { overruled: fen.and_then(|fen| State::from_fen(fen).ok()), ..usual })
        }
        (Some(fen), _) => Ok(GameStart { state: State::from_fen(fen).map_err(Defect::Fen)?, ..usual }),
        (None, _) if castling_mode.is_chess960() => Err(Defect::Chess960WithoutFen),
        (None, Some("1")) => {
            warnings
                .push("SetUp is 1, but there is no FEN; the game is played from the usual start".to_owned());
            Ok(usual)
        }
        (None, _) => Ok(usual),
    }
}
