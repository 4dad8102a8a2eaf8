//! Reads, writes and verifies the stored format, which `docs/format.md` describes.
//!
//! A corpus is a folder with a [`Manifest`] and immutable segments. A segment holds up to 2^20 games in named parts,
//! such as the headers, the moves, the indexes and the Parquet files.
//!
//! A reader opens a [`Corpus`], which maps each [`Segment`] and divides it into [`Morsel`]s, the ranges of games that
//! one thread scans at a time. Parts are read through [`VerifiedBytes`], which checks each page against its checksum.
//!
//! A writer begins a [`Transaction`]. A [`Grouper`] collects games into [`Group`]s, the thread pool encodes them, and
//! the transaction appends them to new segments. Replacing the manifest commits the change.

#[cfg(target_endian = "big")]
compile_error!("the files of a corpus are mapped as they are, and they are little-endian");

mod bit_columns;
mod checked;
mod chunks;
mod codec;
mod column_chunk;
mod copy;
mod departures;
mod endings;
mod error;
mod facts;
mod found;
mod games;
mod group;
mod headers;
mod indexes;
mod lock;
mod manifest;
mod materials;
mod morsel;
mod open;
mod opening_names;
mod packed_games;
mod paging;
mod parquet;
mod part;
mod ply_encoder;
mod positions;
mod protected;
mod records;
mod rejects;
mod row_encoder;
mod run_encoder;
mod score_reader;
mod scores;
mod segment;
mod segment_file;
mod segment_writer;
mod sink;
mod sizes;
mod skip;
mod stored;
mod table_file;
mod tag_parts;
mod transaction;
mod trash;
mod verify;
mod whole_games;
mod write_games;

#[cfg(any(test, feature = "fuzzing"))]
pub mod forge;
#[cfg(test)]
mod tests;

pub use self::checked::VerifiedBytes;
pub use self::copy::CopyChanges;
pub use self::error::{CorpusErrorKind, NoSuchGame};
pub use self::facts::{Coverage, SegmentFacts};
pub use self::group::{EncodedGroup, Group, Grouper};
pub use self::headers::{Codes, FieldLayout, MORSEL_GAMES};
pub use self::lock::WhenLocked;
pub use self::manifest::{
    FILE_NAME as MANIFEST_FILE, FORMAT_VERSION, Manifest, PLIES, SegmentEntry, file_path,
};
pub use self::materials::{ListedMaterial, MOST_LISTED_PIECES};
pub use self::morsel::{Morsel, MorselId};
pub use self::open::Corpus;
pub use self::ply_encoder::encode_plies;
pub use self::positions::{Highlights, ListedPosition, MoveTotals, Visit};
pub use self::protected::Protected;
pub use self::rejects::Reject;
pub use self::scores::MorselMoves;
pub use self::segment::Segment;
pub use self::segment_writer::SEGMENT_GAMES;
pub use self::sizes::Sizes;
pub use self::skip::Feature;
pub use self::transaction::{Mode, Transaction};
pub use self::whole_games::whole_games;
