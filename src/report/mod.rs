//! Results for people and for other programs: tables, files, boards and pictures.

pub mod board;
mod destination;
mod draft;
mod error;
mod extension;
mod formats;
pub mod graph_files;
pub mod heatmap;
pub mod paradox;
mod pgn;
pub mod power;
pub mod reference;
pub mod study;
mod svg;
mod table;
mod terminal;
mod text;

pub use destination::Destination;
pub use extension::{check_extension, extension};
pub use formats::{Format, OutputOptions, write_rows};
pub use terminal::{printable, thousands, wrapped};
pub use text::for_each_row;
