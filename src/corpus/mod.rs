//! The stored format: reading, writing and verifying it. `docs/format.md` describes it.

#[cfg(target_endian = "big")]
compile_error!("the files of a corpus are mapped as they are, and they are little-endian");

mod checked;
mod error;
mod group;
mod headers;
mod join;
mod lock;
mod manifest;
mod morsel;
mod open;
mod parquet;
mod ply_encoder;
mod protected;
mod records;
mod rejects;
mod run_encoder;
mod segment;
mod segment_writer;
mod sink;
mod skip;
mod table_file;
mod transaction;
mod trash;
mod verify;

#[cfg(test)]
mod tests;

pub use self::checked::Checked;
pub use self::error::{NoSuchGame, Unusable};
pub use self::group::{EncodedGroup, Group};
pub use self::headers::{Codes, FieldLayout};
pub use self::join::join;
pub use self::lock::WhenLocked;
pub use self::manifest::Manifest;
pub use self::morsel::{MORSEL_GAMES, Morsel, Scores};
pub use self::open::Corpus;
pub use self::ply_encoder::encode_plies;
pub use self::protected::Protected;
pub use self::rejects::Reject;
pub use self::segment::Segment;
pub use self::skip::Feature;
pub use self::transaction::{Mode, Transaction};
