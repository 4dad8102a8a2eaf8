//! Writes results for people and for other programs: tables, files, boards and pictures.
//!
//! [`write_rows`] streams Arrow batches in a [`Format`] to a [`Destination`], which handles terminals, paging and the
//! atomic replacement of files. The formats that hold games read them from the corpus by their ids. The other
//! submodules each render one kind of result, such as a board, a report or a heatmap, as text, SVG or HTML.

pub mod board;
mod chart;
mod colors;
mod csv_rows;
mod destination;
pub mod diagram;
mod dossier;
mod draft;
mod epd;
mod error;
mod exercise;
mod extension;
mod formats;
mod games;
pub mod graph_files;
pub mod heatmap;
mod html;
#[cfg(feature = "python")]
pub mod notebook;
mod options;
mod pager;
pub mod paradox;
pub mod power;
pub mod reference;
mod sheet;
pub mod study;
mod svg;
mod table;
mod terminal;
mod text;

pub use destination::Destination;
pub use extension::{check_extension, extension};
pub use formats::{write_rows, write_typed_rows};
pub use options::{Format, OutputOptions, WriteOptions, WriteSummary};
#[cfg(feature = "sql")]
pub use sheet::MOST_DIAGRAMS;
pub use terminal::{printable, thousands, wrapped};
pub use text::{for_each_row, json_lines};
