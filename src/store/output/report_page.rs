//! This module renders a report as one self-contained page of HTML.
//!
//! Each section becomes a table or a chart, as its [`Layout`] and its [`CellStyle`]s say, and each notable game becomes
//! a card with a diagram. All text from games is escaped.

#![warn(missing_docs)]

use std::fmt::Write;

use arrow::array::RecordBatch;
use plyscan_engine::chess::State;
use plyscan_engine::pgn;

use super::html::{escaped, page};
use super::pictures::chart::{self, Curve};
use super::pictures::diagram::Diagram;
use super::rows::text::for_each_row;
use super::terminal::board;
use crate::Result;
use crate::analysis::report::{CellStyle, Dossier, Layout, NotableGame, Picture, Section};

/// A table with at most this many rows is kept on one sheet of paper when it is printed.
const SHORT_ROWS: usize = 16;

impl Dossier {
    /// Returns the report as a page of HTML that needs no other file.
    pub fn html(&self) -> Result<String> {
        let summary: String =
            self.summary.iter().map(|line| format!("<li>{}</li>\n", escaped(line))).collect();
        let diagram = |state: State| Diagram::without_move(state.planes).svg();
        let mut body = format!(
            "<header>\n<div><h1>{}</h1>\n<ul>\n{summary}</ul></div>\n{}</header>\n",
            escaped(&self.title),
            self.position.map(diagram).unwrap_or_default()
        );
        for section @ Section { name, title, note, .. } in &self.sections {
            let (content, is_short) = match section.layout {
                Layout::Curve { x, y, series, .. } => {
                    (chart::svg(&curves(&section.table, x, y, series)?), true)
                }
                Layout::Table | Layout::Tree { .. } => (
                    with_pictures(table(section)?, &section.pictures),
                    section.table.num_rows() <= SHORT_ROWS,
                ),
            };
            let class = if is_short { " class=\"short\"" } else { "" };
            let _ = writeln!(
                body,
                "<section id=\"{name}\"{class}>\n<h2>{title}</h2>\n<p class=\"note\">{note}</p>\n{content}</section>"
            );
        }
        let cards: String = self.games.iter().map(card).collect();
        if !cards.is_empty() {
            let _ = writeln!(
                body,
                "<section id=\"games\">\n<h2>Games worth a look</h2>\n<div class=\"cards\">\n{cards}</div>\n</section>"
            );
        }
        Ok(page(&self.title, &body))
    }
}

/// Puts pictures before a table. A single one stands beside it, where there is room.
fn with_pictures(table: String, pictures: &[Picture]) -> String {
    if pictures.is_empty() {
        return table;
    }
    let figure = |picture: &Picture| {
        format!("<figure>{}<figcaption>{}</figcaption></figure>\n", picture.svg(), escaped(&picture.caption))
    };
    format!("<div class=\"illustrated\">\n{}{table}</div>\n", pictures.iter().map(figure).collect::<String>())
}

/// Returns the cell of a row in the column `name`, or an empty text if the table has no such column.
fn cell<'a>(table: &RecordBatch, row: &'a [String], name: &str) -> &'a str {
    table.schema_ref().index_of(name).map_or("", |column| &row[column])
}

/// Returns the curves of a table. The other arguments are those of [`Layout::Curve`].
fn curves(table: &RecordBatch, x: &str, y: &str, series: Option<&str>) -> Result<Vec<Curve>> {
    let mut curves: Vec<Curve> = Vec::new();
    for_each_row(table, |row| {
        let point = || {
            let mut parts = cell(table, row, x).split('-').map(|part| part.parse::<f64>().ok());
            let (year, month) = (parts.next()??, parts.next().flatten().unwrap_or(1.0));
            Some((year + (month - 1.0) / 12.0, cell(table, row, y).parse().ok()?))
        };
        let name = series.map_or("", |column| cell(table, row, column));
        match curves.last_mut() {
            Some(last) if last.name == name => last.points.extend(point()),
            _ => curves.push(Curve { name: name.to_owned(), points: point().into_iter().collect() }),
        }
        Ok(())
    })?;
    Ok(curves)
}

/// Renders a section that is a table or a tree.
fn table(Section { table, layout, shown_columns, .. }: &Section) -> Result<String> {
    let class_of = |name: &str| if table[name].data_type().is_numeric() { " class=\"number\"" } else { "" };
    let mut html = "<table>\n<thead><tr>".to_owned();
    for (name, style) in shown_columns {
        let heading = name.replace("_elo", " Elo").replace('_', " ");
        let above_bar = if *style == CellStyle::ScoreWithBar { "<th></th>" } else { "" };
        let _ = write!(html, "<th{}>{heading}</th>{above_bar}", class_of(name));
    }
    html.push_str("</tr></thead>\n");
    let mut opening_above = String::new();
    for_each_row(table, |row| {
        let level = if matches!(layout, Layout::Tree { .. }) { cell(table, row, "level") } else { "" };
        html.push_str(if level == "0" { "<tr class=\"first\">" } else { "<tr>" });
        for (name, style) in shown_columns {
            let (text, class) = (escaped(cell(table, row, name)), class_of(name));
            let _ = match style {
                CellStyle::Moves => write!(
                    html,
                    "<td class=\"brief\" style=\"padding-left:calc(.55rem + {level} * .8rem)\">{text}</td>"
                ),
                CellStyle::Opening if text == std::mem::replace(&mut opening_above, text.clone()) => {
                    write!(html, "<td></td>")
                }
                CellStyle::Opening => write!(html, "<td class=\"opening\">{text}</td>"),
                CellStyle::OneLine => write!(html, "<td class=\"brief\">{text}</td>"),
                CellStyle::Theme => write!(html, "<td>{}</td>", text.replace('_', " ")),
                CellStyle::ScoreWithBar => write!(html, "<td{class}>{text}</td>{}", bar(table, row)),
                CellStyle::Plain
                | CellStyle::Detail
                | CellStyle::GameLink
                | CellStyle::Line { .. }
                | CellStyle::Errors { .. } => {
                    write!(html, "<td{class}>{text}</td>")
                }
            };
        }
        html.push_str("</tr>\n");
        Ok(())
    })?;
    Ok(html + "</table>\n")
}

/// Renders the wins, draws and losses of a row as a bar.
fn bar(table: &RecordBatch, row: &[String]) -> String {
    let [wins, draws, losses] = ["wins", "draws", "losses"].map(|name| cell(table, row, name));
    let parts = [wins, draws, losses].map(|games| format!("<i style=\"flex:{games}\"></i>")).concat();
    format!("<td><div class=\"bar\" title=\"+{wins} ={draws} -{losses}\">{parts}</div></td>")
}

/// Renders a notable game as a diagram with its caption and its moves.
fn card(notable: &NotableGame) -> String {
    let NotableGame { reason, id, game, side, turning_point } = notable;
    let (game_moves, ply) = (game.moves(), notable.shown_ply());
    let diagram =
        Diagram { planes: game_moves.planes_at(ply), last_move: game_moves.move_to(ply), bottom: *side };
    let error = turning_point.and_then(|ply| board::last_move(&game_moves.transition_to(ply)?));
    let site =
        game.tags.known("Link").or(game.tags.known("Site")).filter(|site| site.starts_with("https://"));
    let number = match site {
        Some(site) => format!("<a href=\"{}\" rel=\"noreferrer\">game {id}</a>", escaped(site)),
        None => format!("game {id}"),
    };
    format!(
        "<figure>{}<figcaption><b>{reason}{}</b><br>{}<span>{} {number}</span>\
         <details><summary>Moves</summary>{}</details></figcaption></figure>\n",
        diagram.svg(),
        error.map(|played| format!(": {played}?")).unwrap_or_default(),
        escaped(&game.caption()),
        escaped(&game.occasion()) + " ·",
        pgn::moves_text(game_moves)
    )
}
