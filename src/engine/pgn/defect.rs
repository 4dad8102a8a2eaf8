//! This module defines the reasons why a game is refused, and the message that the user sees for each.

use super::limits;
use crate::chess::FenError;
use crate::error::Invalid;

/// The reason why a game is refused. A variant about a move holds that move as it was written, with its number.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Defect {
    #[error("illegal move {0}")]
    IllegalMove(String),
    #[error("ambiguous move {0}")]
    AmbiguousMove(String),
    #[error("garbled move {0}")]
    GarbledMove(String),
    #[error(
        "garbled move {0}; if the letters are another language's, give them with --piece-letters, as in KDTLS"
    )]
    ForeignLetter(String),
    #[error("null move {0}, where the side to move is in check or has no move")]
    NullMove(String),
    #[error("move {0}, which is numbered for the side that is not to move")]
    OtherSide(String),
    #[error("the game is cut off inside move {0}")]
    CutInMove(String),
    #[error("move {0} follows the result")]
    MoveAfterResult(String),
    #[error("a tag is cut off, or longer than the limit of {} KiB", limits::TAG_BYTES >> 10)]
    CutInTag,
    #[error("a comment is not closed, or longer than the limit of {} MiB", limits::COMMENT_BYTES >> 20)]
    OpenComment,
    #[error("a variation is not closed")]
    OpenVariation,
    #[error("'{0}' closes nothing, so the main line is unknown")]
    StrayCloser(char),
    #[error("variant {0:?} is not supported: only standard chess and Chess960 are")]
    Variant(String),
    #[error("the game is Chess960, but has no FEN tag to say where the pieces start")]
    Chess960WithoutFen,
    #[error("{0}")]
    Fen(FenError),
    #[error("UTF-16 text inside a file of another encoding; convert the parts before joining them")]
    MixedEncoding,
    #[error("more than the limit of {} tags", limits::TAGS)]
    TooManyTags,
    #[error("more than the limit of {} half-moves", limits::PLIES)]
    TooManyPlies,
    #[error("more than the limit of {} comments, glyphs and variations", limits::ANNOTATIONS)]
    TooManyAnnotations,
    #[error("more than the limit of {} half-moves in variations", limits::VARIATION_PLIES)]
    TooManyNodes,
    #[error("variations are nested deeper than the limit of {}", limits::VARIATION_DEPTH)]
    TooDeep,
    #[error("the game is longer than the limit of {} MiB", limits::GAME_BYTES >> 20)]
    TooLarge,
    #[error("the file is cut off inside this game")]
    CutOff,
    /// A fault in a record of a format other than PGN, with its message.
    #[error("{0}")]
    BadRecord(String),
    /// A number in a table that cannot be read as a result, with its message. It stops the run, because the results of
    /// the other rows are then in doubt too.
    #[error("{0}")]
    UnknownScale(String),
}

impl Invalid for Defect {}
