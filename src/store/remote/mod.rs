//! This module reads files from S3 and from web servers. It knows nothing of what they hold.
//!
//! An [`Address`] names a file or a folder, and repeats any request that fails for a passing reason. A [`Download`] streams
//! a whole file, and a [`CachedFile`] reads ranges of one through a cache on disk. The requests themselves are made by a
//! `Server`, which exists only with the cargo feature `remote`.

mod address;
mod cached_file;
#[cfg(feature = "remote")]
mod client;
mod disk_cache;
mod download;
pub mod failure;
pub mod server;
pub mod settings;

pub use self::address::{Address, Listed};
pub use self::cached_file::CachedFile;
pub use self::download::Download;
pub use self::failure::Failure;
