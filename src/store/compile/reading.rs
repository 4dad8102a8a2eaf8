//! This module parses one batch of input records into games.
//!
//! This is the parallel stage of a compilation. It keeps no state between batches, so any thread can take any batch. It
//! also adds opening names, drops unwanted annotations and looks for bytes that do not fit the encoding.

use encoding_rs::Encoding;
use plyscan_engine::encoding;
use plyscan_engine::pgn::{Entry, EntrySink, LimitedEntries, ReadOptions};

use super::CompileOptions;
use crate::Result;
use crate::input::{ChosenColumns, InputBatch, UnpackOptions};
use crate::openings::Openings;

/// The memory that the entries of a batch may take at once, in addition to twice the size of the batch. Usual games
/// stay far below it.
pub const PARSED_BYTES: usize = 2 << 20;

/// The validated options of a compilation that affect how its inputs are read.
pub struct Reading {
    pub unpacking: UnpackOptions,
    pgn_options: ReadOptions,
    openings: Option<Openings>,
    annotations: bool,
}

/// The games and refusals of one batch, and the first bytes in it that do not fit the encoding.
pub struct ReadBatch {
    pub entries: Vec<Entry>,
    /// Whether `entries` is known to have all the entries of the batch. Otherwise it has only the first ones.
    pub is_whole: bool,
    pub encoding_mismatch: Option<EncodingMismatch>,
}

/// The location of bytes that are not valid in the input's encoding.
pub struct EncodingMismatch {
    pub line: u64,
    /// The encoding that the user gave, or `None` if UTF-8 was expected.
    pub encoding: Option<&'static Encoding>,
}

impl Reading {
    pub fn new(options: &CompileOptions) -> Result<Reading> {
        let &CompileOptions { chunk_bytes, salvage, annotations, .. } = options;
        let encoding = options.encoding.as_deref().map(encoding::for_label).transpose()?;
        let letters = options.piece_letters.as_deref().map(str::parse).transpose()?;
        let columns = ChosenColumns::new(&options.columns)?;
        Ok(Reading {
            unpacking: UnpackOptions {
                chunk_bytes,
                encoding,
                salvage,
                columns,
                scratch: std::env::temp_dir(),
            },
            pgn_options: ReadOptions { letters, salvage },
            openings: options.openings.as_deref().map(Openings::read).transpose()?,
            annotations,
        })
    }

    /// Parses a batch, and stops early if its entries take too much memory.
    pub fn read(&self, batch: &InputBatch) -> ReadBatch {
        let mut parsed = LimitedEntries::new(PARSED_BYTES + 2 * batch.size());
        self.parse(batch, &mut parsed);
        self.apply_options(&mut parsed.entries);
        let encoding = self.unpacking.encoding;
        let line = batch.line_with(if encoding.is_some() { find_replacement } else { find_bad_utf8 });
        let line =
            line.or_else(|| batch.game_in_other_alphabet(&parsed.entries).filter(|_| encoding.is_none()));
        ReadBatch {
            is_whole: !parsed.is_closed(),
            entries: parsed.entries,
            encoding_mismatch: line.map(|line| EncodingMismatch { line, encoding }),
        }
    }

    pub fn parse(&self, batch: &InputBatch, entries: &mut dyn EntrySink) {
        batch.parse(&self.pgn_options, &self.unpacking.columns, entries);
    }

    /// Adds the names of openings to the games, and drops their annotations, as far as the options ask for that.
    pub fn apply_options(&self, entries: &mut [Entry]) {
        for entry in entries {
            let Entry::Accepted { game, broken_variations, .. } = entry else { continue };
            if let Some(openings) = &self.openings {
                openings.add_tags(game);
            }
            if !self.annotations {
                game.clear_annotations();
                broken_variations.clear();
            }
        }
    }
}

fn find_replacement(text: &[u8]) -> Option<usize> {
    memchr::memmem::find(text, "\u{fffd}".as_bytes())
}

/// Returns the offset of the first invalid UTF-8. A character that the end of the text cuts in two does not count.
fn find_bad_utf8(text: &[u8]) -> Option<usize> {
    let error = str::from_utf8(text).err()?;
    error.error_len().map(|_| error.valid_up_to())
}
