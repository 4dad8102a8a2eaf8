//! This module reads tables that are saved as text: CSV, TSV and their like.
//!
//! Games, `--table`, openings and renames all come through this module, so a file that one of them
//! reads is cut into the same cells by the others. A [`TableLayout`] says where the heading is and
//! which character separates the cells. A [`TableReader`] then gives the rows in bounded memory. It leaves out only
//! rows without values and repeats of the heading; a malformed row is given with its defect.
//!
//! [`CsvFile`] holds a small table whole, and [`read_typed`] builds on it to make typed Arrow columns without the rows
//! of totals. [`guard_formulas`] is for the writers of CSV.

mod file;
mod first_row;
mod formulas;
mod layout;
mod reader;
mod row;
mod serial_dates;
mod stray_quotes;
#[cfg(test)]
mod tests;
mod totals;
mod typed;
mod values;

pub use file::{CsvFile, is_parquet};
pub use formulas::guard_formulas;
pub use layout::{TITLE_LINES, TableLayout};
pub use reader::TableReader;
pub use row::{Cells, RowDefect, TableRow};
pub use serial_dates::from_serial_date;
pub use totals::is_footer;
pub use typed::{column_names, read_typed};
pub use values::{is_missing, is_spreadsheet_error, whole_number};
