//! PGN to segments, in parallel.

mod cache;
mod dedupe;
mod input;
mod openings;
mod pipeline;
mod report;

use std::path::{Path, PathBuf};

pub use cache::open_or_compile;
pub use report::{Observer, Report};

use crate::Result;
use crate::corpus::{Corpus, Mode, Transaction};

/// How to compile. Start from [`Default`] and set the fields that you need.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CompileOptions {
    /// What to do if the output folder is not empty.
    pub mode: Mode,
    /// Leave out the plies Parquet, which replay can rebuild. Every query still works.
    pub lean: bool,
    /// Fail at the first game that is refused.
    pub strict: bool,
    /// Skip a game whose players and moves the corpus already has.
    pub dedupe: bool,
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
            strict: false,
            dedupe: false,
            openings: None,
            chunk_bytes: 256 << 10,
        }
    }
}

/// Compiles PGN files, folders and archives (`-` is standard input) into the folder `output`, on
/// rayon's current thread pool. After an error, any corpus that was there is as it was.
///
/// The crate's front page has an example.
pub fn compile(
    inputs: &[impl AsRef<Path>],
    output: impl AsRef<Path>,
    options: &CompileOptions,
) -> Result<Report> {
    compile_observed(inputs, output.as_ref(), options, &())
}

pub fn compile_observed(
    inputs: &[impl AsRef<Path>],
    output: &Path,
    options: &CompileOptions,
    observer: &dyn Observer,
) -> Result<Report> {
    let inputs = input::Inputs::find(inputs)?;
    let openings = options.openings.as_deref().map(openings::Openings::read).transpose()?;
    let mut transaction = Transaction::begin(output, options.mode, options.lean, false)?;
    let seen = match options.dedupe {
        true if transaction.next_game().0 > 0 => Some(dedupe::Seen::in_corpus(&Corpus::open(output)?)?),
        true => Some(dedupe::Seen::default()),
        false => None,
    };
    let report =
        pipeline::run(inputs, &mut transaction, pipeline::Settings { options, openings, seen, observer })?;
    transaction.commit(None)?;
    Ok(report)
}
