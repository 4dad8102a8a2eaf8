//! Decides whether the last row of a table of games in CSV is cut off within its last cell.
//!
//! Many whole files lack their last line end, and moves that are cut at a space are still legal. So such a row is
//! refused only if the other rows, or its own count of plies, show that more should follow.

use plyscan_engine::pgn::Defect;

use super::heading::Heading;
use crate::table::TableRow;

const RESULTS: [&str; 4] = ["1-0", "0-1", "1/2-1/2", "*"];

/// Counts how the rows of a table end.
#[derive(Default)]
pub struct RowEndings {
    with_result: u64,
    without_result: u64,
}

impl RowEndings {
    /// Takes note of the next row, and returns its defect if it is cut off.
    pub fn check(&mut self, row: &TableRow, heading: &Heading) -> Option<Defect> {
        let text = row.text.trim_ascii_end();
        let unquoted = text.strip_suffix(b"\"").unwrap_or(text).trim_ascii_end();
        if ends_in_result(unquoted) {
            self.with_result += 1;
            return None;
        }
        let breaks_pattern = self.with_result > 0 && self.without_result == 0;
        self.without_result += 1;
        // A closing quote shows that the cell is whole.
        if row.has_line_end || text.ends_with(b"\"") {
            return None;
        }
        let last = heading.names().len() - 1;
        let may_lack_result = heading.is_column_of_moves(last)
            || RESULTS.iter().any(|result| result.as_bytes().starts_with(row.cells.bytes(last)));
        let evidence = if breaks_pattern && may_lack_result {
            "without the result in which every other row ends"
        } else if heading.is_column_of_moves(last) && heading.lacks_plies(&row.cells) {
            "with fewer moves than the row counts"
        } else {
            return None;
        };
        Some(Defect::BadRecord(format!(
            "the file ends {evidence}, and may be cut off; if this row is whole, add a line break after it"
        )))
    }
}

fn ends_in_result(text: &[u8]) -> bool {
    RESULTS.iter().any(|result| text.ends_with(result.as_bytes()))
}
