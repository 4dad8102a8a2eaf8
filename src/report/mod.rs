//! Results for people and for other programs: tables, files, boards and pictures.

pub mod board;
mod categories;
mod destination;
mod formats;
pub mod heatmap;
mod pgn;
pub mod reference;
mod svg;
mod table;
mod terminal;
mod text;

pub use categories::Categories;
pub use destination::Destination;
pub use formats::{Format, Layout, write_rows};
pub use terminal::{printable, thousands};
