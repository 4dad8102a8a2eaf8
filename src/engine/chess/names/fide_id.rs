//! The number under which FIDE lists a player.
//!
//! Where games have such an id, it identifies a player more reliably than any comparison of names.

use std::fmt;
use std::num::NonZeroU32;

use shakmaty::Color;

use crate::chess::Tags;

/// A FIDE id. Two games with one id have the same player, however they spell the name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
pub struct FideId(pub NonZeroU32);

impl FideId {
    /// The tags that hold White's id and Black's.
    pub const TAGS: [&str; 2] = ["WhiteFideId", "BlackFideId"];

    /// Reads the digits of an id. Collections write 0 or a dash for a player who has none.
    pub fn read(text: &str) -> Option<FideId> {
        text.trim().parse().ok().map(FideId)
    }

    pub fn from_tags(tags: &Tags, color: Color) -> Option<FideId> {
        let [white, black] = FideId::TAGS;
        FideId::read(tags.get(color.fold_wb(white, black))?)
    }
}

impl fmt::Display for FideId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
