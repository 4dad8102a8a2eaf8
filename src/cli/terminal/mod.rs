//! What the command says beside its results: help, messages and progress.

pub mod help;
pub mod messages;
pub mod progress;
