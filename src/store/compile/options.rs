//! This module defines the options of a compilation, and their defaults.

#![warn(missing_docs)]

use std::path::PathBuf;

use crate::corpus::Mode;

/// The default size of a batch of records, in bytes.
pub(super) const CHUNK_BYTES: usize = 256 << 10;

/// The options of a compilation. Start from [`Default`] and set the fields that you need.
///
/// ```
/// # use plyscan_store as plyscan;
/// let options: plyscan::CompileOptions = serde_json::from_str(r#"{"mode": "append", "dedupe": true}"#)?;
/// assert!(options.dedupe && options.annotations);
/// # Ok::<(), serde_json::Error>(())
/// ```
#[derive(Clone, Debug, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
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
    /// Skip a game that the corpus already has, and add to the stored game any data that only the copy has. When in
    /// doubt, both are kept.
    pub dedupe: bool,
    /// List the games that `dedupe` skips, in [`Report::skipped`](crate::compile::Report::skipped).
    pub list_duplicates: bool,
    /// A table of openings, to name the games that lack an ECO or Opening tag.
    pub openings: Option<PathBuf>,
    /// Keep the complete games of an input that is cut off. Also keep a game with an illegal or ambiguous move,
    /// up to that move.
    pub salvage: bool,
    /// The label of the inputs' encoding, such as `windows-1251`. Without it they are UTF-8 or UTF-16, and
    /// Windows-1252 where they are neither.
    pub encoding: Option<String>,
    /// The letters of king, queen, rook, bishop and knight, such as `KDTLS`, if they are not English.
    pub piece_letters: Option<String>,
    /// Names the columns of a table of games that plyscan does not know: `("white", "w_user")` reads White
    /// from the column `w_user`. The first of each pair is `moves`, `winner` or a tag.
    pub columns: Vec<(String, String)>,
    /// The number of bytes of text that a thread takes at a time. It has no effect on the corpus.
    #[doc(hidden)]
    #[serde(skip)]
    pub chunk_bytes: usize,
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
