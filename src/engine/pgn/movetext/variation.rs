//! Extracts the moves from the text of a variation.
//!
//! Variations are stored as text, and their moves are never played, so nothing here checks that they are legal.

use std::ops::ControlFlow;

use pgn_reader::{Reader, SanPlus, Visitor};

use crate::pgn::limits;
use crate::pgn::text::AsciiText;

/// Returns the moves of a variation in SAN, without move numbers, comments or nested variations.
pub fn variation_moves(text: &str) -> String {
    let ascii = AsciiText::new(text.as_bytes());
    // An empty line would end the game for this reader.
    let lines: Vec<&[u8]> =
        ascii.split(|&byte| byte == b'\n').filter(|line| !line.trim_ascii().is_empty()).collect();
    let movetext = lines.join(&b'\n');
    let mut reader = Reader::build(&movetext[..])
        .set_supported_comment_length(movetext.len().min(limits::COMMENT_BYTES))
        .finish();
    reader.read_game(&mut MoveLister).ok().flatten().unwrap_or_default().join(" ")
}

struct MoveLister;

impl Visitor for MoveLister {
    type Tags = ();
    type Movetext = Vec<String>;
    type Output = Vec<String>;

    fn begin_tags(&mut self) -> ControlFlow<Vec<String>> {
        ControlFlow::Continue(())
    }

    fn begin_movetext(&mut self, (): ()) -> ControlFlow<Vec<String>, Vec<String>> {
        ControlFlow::Continue(Vec::new())
    }

    fn san(&mut self, moves: &mut Vec<String>, san: SanPlus) -> ControlFlow<Vec<String>> {
        moves.push(san.to_string());
        ControlFlow::Continue(())
    }

    fn end_game(&mut self, moves: Vec<String>) -> Vec<String> {
        moves
    }
}
