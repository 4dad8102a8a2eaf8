//! This module reads, writes and verifies the stored format, which `docs/format.md` describes.
//!
//! A corpus is a folder with a [`Manifest`] and immutable segments. A segment holds up to 2^20 games in named parts,
//! such as the headers, the moves, the indexes and the Parquet files. Further parts can be added to it later, as an
//! [`Attachment`].
//!
//! A reader opens a [`Corpus`], which maps each [`Segment`] and divides it into [`Morsel`]s, the ranges of games that
//! one thread scans at a time. Parts are read through [`VerifiedBytes`], which checks each page against its checksum.
//! Every byte comes from a [`Storage`], which is a folder of mapped files, or a folder on S3 or on a web server.
//!
//! A writer begins a [`Transaction`]. A [`Grouper`] collects games into [`Group`]s, the thread pool encodes them, and
//! the transaction appends them to new segments. Replacing the manifest commits the change.
//!
//! Nothing here evaluates a query. A writer supplies an [`Indexer`] for the indexes that need the query engine.

#[cfg(target_endian = "big")]
compile_error!("the files of a corpus are mapped as they are, and they are little-endian");

mod format;
mod index;
mod parquet;
mod read;
mod rejects;
mod storage;
mod version_1;
mod write;

#[cfg(any(test, feature = "fuzzing"))]
pub mod test_builder;
#[cfg(test)]
mod tests;

pub use self::read::members::{member_folders, would_be_member};
pub use bytes::Bytes;
pub use plyscan_engine::CorpusErrorKind;

pub use self::format::attached::{ANALYSIS, column_attachment};
pub use self::format::conditions::{ConditionIndex, ConditionKey};
pub use self::format::facts::{Coverage, SegmentFacts};
pub use self::format::headers::{Codes, FieldLayout, MORSEL_GAMES};
pub use self::format::manifest::{Attachment, FORMAT_VERSION, Manifest, PLIES, SegmentEntry, file_path};
pub use self::index::batch::Indexer;
pub use self::index::materials::{ListedMaterial, MOST_LISTED_PIECES};
pub use self::index::positions::{Highlights, ListedPosition, MoveTotals, Visit};
pub use self::index::skip::Feature;
pub use self::parquet::ply_encoder::encode_plies;
pub use self::read::games::{NoSuchGame, whole_games};
pub use self::read::morsel::{Morsel, MorselId};
pub use self::read::moves::MorselMoves;
pub use self::read::open::Corpus;
pub use self::read::segment::Segment;
pub use self::read::sizes::Sizes;
pub use self::read::trees::{FIRST_VERSION_WITH_TREES, MorselTrees, UnbuiltTrees};
pub use self::rejects::Reject;
pub use self::storage::files::{FileHandle, MANIFEST_FILE, Storage};
pub use self::storage::lock::WhenLocked;
pub use self::storage::protected::ProtectedPaths;
pub use self::storage::verified_bytes::VerifiedBytes;
pub use self::write::attached::AttachedChange;
pub use self::write::copy::CopyChanges;
pub use self::write::group::{EncodedGroup, Group, Grouper};
pub use self::write::segment_writer::SEGMENT_GAMES;
pub use self::write::transaction::{Mode, Transaction};
