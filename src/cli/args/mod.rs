//! The arguments that several commands share.

pub mod confirm;
pub mod files;
pub mod options;
pub mod output;
