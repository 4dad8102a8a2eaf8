//! This module determines a game's variant and starting position from its Variant, FEN and SetUp tags.
//!
//! Only standard chess and Chess960 are accepted. Any other variant is a [`Defect`].

use shakmaty::CastlingMode;

use crate::chess::{State, Tags};
use crate::pgn::Defect;
use crate::pgn::text::letters_and_digits;

/// The values of the Variant tag that mean standard chess, in lower case and with only letters and digits.
const STANDARD: [&str; 9] =
    ["", "standard", "standardchess", "chess", "normal", "classic", "classical", "fromposition", "setup"];
/// The values of the Variant tag that mean Chess960, in lower case and with only letters and digits.
const CHESS960: [&str; 8] =
    ["chess960", "960", "fischerandom", "fischerrandom", "fischerrandomchess", "frc", "freestyle", "wildfr"];

pub fn castling_mode(tags: &Tags) -> Result<CastlingMode, Defect> {
    let variant = tags.known("Variant").unwrap_or("Standard");
    if variant == "Standard" {
        return Ok(CastlingMode::Standard);
    }
    match letters_and_digits(variant).as_str() {
        name if STANDARD.contains(&name) => Ok(CastlingMode::Standard),
        name if CHESS960.contains(&name) => Ok(CastlingMode::Chess960),
        _ => Err(Defect::Variant(variant.to_owned())),
    }
}

pub struct GameStart {
    pub state: State,
    /// The position of a FEN tag that `[SetUp "0"]` overrules. It is used if the moves cannot be played from `state`.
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
