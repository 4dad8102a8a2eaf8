//! Files as the operating system has them: maps, checksummed pages, locks, and the deletion of retired files.

pub mod lock;
pub mod not_found;
pub mod paging;
pub mod protected;
pub mod sink;
pub mod trash;
pub mod verified_bytes;
