//! Parses one batch of input records into games.
//!
//! This is the parallel stage of a compilation. It keeps no state between batches, so any thread can take any batch. It
//! also adds opening names, drops unwanted annotations and looks for bytes that do not fit the encoding.

use encoding_rs::Encoding;

use super::CompileOptions;
use crate::input::{ChosenColumns, InputBatch, UnpackOptions};
use crate::openings::Openings;
use crate::pgn::{Entry, ReadOptions};
use crate::{Result, encoding};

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
        Ok(Reading {
            unpacking: UnpackOptions {
                chunk_bytes,
                encoding,
                salvage,
                columns: ChosenColumns::new(&options.columns)?,
            },
            pgn_options: ReadOptions { letters, salvage },
            openings: options.openings.as_deref().map(Openings::read).transpose()?,
            annotations,
        })
    }

    pub fn read(&self, batch: &InputBatch) -> ReadBatch {
        let mut entries = batch.entries(&self.pgn_options, &self.unpacking.columns);
        for entry in &mut entries {
            let Entry::Accepted { game, .. } = entry else { continue };
            if let Some(openings) = &self.openings {
                openings.add_tags(game);
            }
            if !self.annotations {
                game.annotations = Vec::new();
            }
        }
        let encoding = self.unpacking.encoding;
        let line = batch.line_with(if encoding.is_some() { find_replacement } else { find_bad_utf8 });
        ReadBatch { entries, encoding_mismatch: line.map(|line| EncodingMismatch { line, encoding }) }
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
