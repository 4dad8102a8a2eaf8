//! The settings of a compilation.

use std::path::PathBuf;

use crate::corpus::Mode;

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
    /// Skip a game that the corpus already has. When in doubt, both are kept.
    pub dedupe: bool,
    /// List the games that `dedupe` skips, in [`Report::skipped`](crate::Report::skipped).
    pub list_duplicates: bool,
    /// A table of openings, to name the games that lack an ECO or Opening tag.
    pub openings: Option<PathBuf>,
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
            chunk_bytes: 256 << 10,
        }
    }
}
