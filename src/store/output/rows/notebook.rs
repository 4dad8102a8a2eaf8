//! This module renders rows as the HTML preview that a Jupyter notebook shows for a result.
//!
//! Positions become small diagrams. All other cells are escaped, and long ones are truncated.

use std::fmt::Write;

use arrow::array::RecordBatch;
use plyscan_engine::chess::State;

use super::text::for_each_row;
use crate::Result;
use crate::columns::board;
use crate::output::html::{escaped, shortened};
use crate::output::pictures::diagram::Diagram;

/// Returns the rows as a table in HTML, with a diagram for each board and for each value of the column `fen`.
pub fn preview(batch: &RecordBatch) -> Result<String> {
    const MAX_CELL_CHARS: usize = 200;
    let fields = batch.schema_ref().fields();
    let heading: String = fields.iter().map(|field| format!("<th>{}</th>", escaped(field.name()))).collect();
    let mut html = format!("<table class=\"tex2jax_ignore mathjax_ignore\">\n<tr>{heading}</tr>\n");
    for_each_row(batch, |cells| {
        html.push_str("<tr>");
        for (cell, field) in cells.iter().zip(fields) {
            let is_position = field.name() == "fen" || *field.data_type() == board::TYPE;
            let _ = match State::from_fen(cell).ok().filter(|_| is_position) {
                Some(State { planes, .. }) => {
                    let svg = Diagram::without_move(planes).svg();
                    let small =
                        svg.replacen("<svg ", "<svg style=\"width:160px;height:160px;max-width:none\" ", 1);
                    write!(html, "<td title=\"{}\">{small}</td>", escaped(cell))
                }
                None => write!(html, "<td>{}</td>", escaped(&shortened(cell, MAX_CELL_CHARS))),
            };
        }
        html.push_str("</tr>\n");
        Ok(())
    })?;
    Ok(html + "</table>\n")
}
