//! This module writes results for people and for other programs: tables, files, boards and pictures.
//!
//! `ResultSet::write_to` streams rows in a [`Format`] to a [`Destination`], which handles terminals, paging and the
//! atomic replacement of files. The formats that hold games read them from the corpus by their ids. The other
//! submodules each render one kind of result, such as a board, a report or a heatmap, as text, SVG or HTML.

mod destination;
mod draft;
mod error;
mod html;
mod options;
pub mod paradox;
mod pictures;
pub mod reference;
mod report_page;
mod rows;
pub mod study;
mod terminal;
mod worksheet;

pub use self::destination::{Destination, check_extension, extension};
pub use self::options::{Format, WriteOptions, WriteSummary};
pub use self::pictures::{diagram, heatmap, power};
pub use self::rows::csv::guarded_cells_text;
pub use self::rows::table::labelled_row;
pub use self::rows::text::{for_each_row, json_lines};
pub use self::rows::{graph_files, notebook};
pub use self::terminal::{board, printable, spinner, wrapped};
pub use self::worksheet::{MOST_DIAGRAMS, fitting_a_worksheet};
pub use crate::wording::{counted, thousands};
