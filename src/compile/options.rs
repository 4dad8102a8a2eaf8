//! The settings of a compilation.

use std::path::PathBuf;

use crate::corpus::Mode;

/// The usual size of a batch of records.
pub(super) const CHUNK_BYTES: usize = 256 << 10;

/// How to compile. Start from [`Default`] and set the fields that you need.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CompileOptions {
    /// What to do if the output folder is not empty.
    pub mode: Mode,
    /// Leave out the plies Parquet, which replay can rebuild. Every query still works.
    pub lean: bool,
    /// Keep comments, glyphs and variations. Clocks and evaluations are kept in any case.
    pub annotations: bool,
    /// Fail at the first game that is refused.
    pub strict: bool,
    /// Skip a game that the corpus already has, and give that one all that the copy knows. When in doubt, both are kept.
    pub dedupe: bool,
    /// List the games that `dedupe` skips, in [`Report::skipped`](crate::Report::skipped).
    pub list_duplicates: bool,
    /// A table of openings, to name the games that lack an ECO or Opening tag.
    pub openings: Option<PathBuf>,
    /// Keep the whole games of an input that is cut off, and of a game with an illegal or null move
    /// the moves before it.
    pub salvage: bool,
    /// The label of the inputs' encoding, such as `windows-1251`. Without it they are UTF-8 or UTF-16, and
    /// Windows-1252 where they are neither.
    pub encoding: Option<String>,
    /// The letters of king, queen, rook, bishop and knight, such as `KDTLS`, if they are not English.
    pub piece_letters: Option<String>,
    /// Names the columns of a table of games that plyscan does not know: `("white", "w_user")` reads White
    /// from the column `w_user`. The first of each pair is `moves`, `winner` or a tag.
    pub columns: Vec<(String, String)>,
    /// How much text a thread takes at a time. It has no effect on the corpus.
    pub(crate) chunk_bytes: usize,
}

impl Default for CompileOptions {
    fn default() -> CompileOptions {
        CompileOptions {
            mode: Mode::Create,
            lean: false,
            annotations: true,
            strict: false,
            dedupe: false,
            list_duplicates: false,
            openings: None,
            salvage: false,
            encoding: None,
            piece_letters: None,
            columns: Vec::new(),
            chunk_bytes: CHUNK_BYTES,
        }
    }
}
