//! This module holds the layout of what is stored: the manifest, the parts of a segment, and their records.

pub mod attached;
pub mod chunks;
pub mod codec;
pub mod conditions;
pub mod facts;
pub mod headers;
pub mod manifest;
pub mod part;
pub mod records;
pub mod stored;
