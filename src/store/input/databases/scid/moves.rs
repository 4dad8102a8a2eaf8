//! This module decodes the moves of a game in a Scid database, with their glyphs, variations and comments.
//!
//! They are stored in the order of PGN, mostly in one byte each. The codes that the king does not need for its moves are
//! markers. The texts of the comments follow the last move.

use super::pieces::PieceLists;
use super::text::{decode_text, terminated};
use crate::input::databases::damage::Damage;
use crate::input::databases::stored::DatabaseOptions;
use crate::input::databases::writer::GameWriter;

const GLYPH: u8 = 11;
const COMMENT: u8 = 12;
const OPEN_VARIATION: u8 = 13;
const CLOSE_VARIATION: u8 = 14;
const END: u8 = 15;

/// Writes the moves in `data`. `fen` is the game's start, if that is stored.
pub fn write(
    data: &[u8],
    fen: Option<&str>,
    options: DatabaseOptions,
    out: &mut GameWriter,
) -> Result<(), Damage> {
    let (mut codes, mut comments) = split(data, options)?;
    let start = fen.map_or(Some(PieceLists::usual()), PieceLists::from_fen);
    let mut lists = start.ok_or_else(|| Damage::new("its first position has too many pieces"))?;
    // These are the lists before the last move, and both lists of each line that an open variation has branched from.
    let (mut before, mut outer) = (lists, Vec::new());
    comments.write_unmarked(out);
    while let Some(&code) = codes.split_off_first() {
        match code {
            GLYPH => out.glyph(codes.split_off_first().copied().unwrap_or(0)),
            COMMENT => comments.write_marked(out)?,
            OPEN_VARIATION => {
                out.open_variation()?;
                outer.push((before, std::mem::replace(&mut lists, before)));
                comments.write_unmarked(out);
            }
            CLOSE_VARIATION => {
                (before, lists) =
                    outer.pop().ok_or_else(|| Damage::new("a variation ends that has not begun"))?;
                out.close_variation();
            }
            _ if out.is_past_illegal_move() => comments.write_unmarked(out),
            _ => {
                let stored = lists.decode(code, &mut codes, out);
                let word = out.play(stored.ok_or_else(|| Damage::new("one of its moves is garbled"))?)?;
                before = lists;
                lists.play(word);
                comments.write_unmarked(out);
            }
        }
    }
    if outer.is_empty() && comments.texts.is_empty() {
        Ok(())
    } else {
        Err(Damage::new("its moves end too early"))
    }
}

/// The comments that have not been written yet.
struct Comments<'a> {
    texts: &'a [u8],
    /// The number of markers that are still to come. After the last of them, each move and each start of a line gets the
    /// next text.
    markers: usize,
    options: DatabaseOptions,
}

/// Splits the moves from the comments after them.
fn split(data: &[u8], options: DatabaseOptions) -> Result<(&[u8], Comments<'_>), Damage> {
    let (mut at, mut markers) = (0, 0);
    while let Some(&code) = data.get(at) {
        match code {
            END => return Ok((&data[..at], Comments { texts: &data[at + 1..], markers, options })),
            GLYPH => at += 1,
            COMMENT => markers += 1,
            _ => {}
        }
        at += 1;
    }
    Err(Damage::new("its moves have no end"))
}

impl Comments<'_> {
    fn write_marked(&mut self, out: &mut GameWriter) -> Result<(), Damage> {
        let bytes =
            terminated(&mut self.texts).ok_or_else(|| Damage::new("one of its comments is missing"))?;
        out.comment(&decode_text(bytes, self.options));
        self.markers = self.markers.saturating_sub(1);
        Ok(())
    }

    #[inline]
    fn write_unmarked(&mut self, out: &mut GameWriter) {
        if self.markers == 0
            && !self.texts.is_empty()
            && let Some(bytes) = terminated(&mut self.texts)
        {
            out.comment(&decode_text(bytes, self.options));
        }
    }
}
