//! This module defines the arguments that several commands share.

pub mod engine;
pub mod files;
pub mod options;
pub mod output;
