//! Results for people and for other programs: tables, files, boards and pictures.

pub mod board;
mod categories;
mod destination;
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

pub use categories::Categories;
pub use destination::Destination;
pub use formats::{Format, Layout, write_rows};
pub use terminal::{printable, thousands};
