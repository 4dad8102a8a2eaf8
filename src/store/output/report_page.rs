//! Renders the report on a player or an opening as one self-contained page of HTML.
//!
//! Each section becomes a table or a chart, and each notable game becomes a card with a diagram. The layout depends on
//! the names of the sections and their columns, so renaming one of those changes the page.

use std::fmt::Write;

use arrow::array::RecordBatch;
use plyscan_engine::chess::MoveWord;
use plyscan_engine::pgn;
use shakmaty::Color;

use super::html::page;
use super::pictures::chart::{self, Curve};
use super::pictures::diagram::Diagram;
use super::pictures::svg::escaped;
use super::rows::text::for_each_row;
use super::terminal::board;
use crate::Result;
use crate::analysis::report::{Dossier, NotableGame, Section};

/// A table with at most this many rows is kept on one sheet of paper when it is printed.
const SHORT_ROWS: usize = 16;

impl Dossier {
    /// Returns the report as a page of HTML that needs no other file.
    pub fn html(&self) -> Result<String> {
        let summary: String =
            self.summary.iter().map(|line| format!("<li>{}</li>\n", escaped(line))).collect();
        let opening = self.position.map(|state| Diagram {
            planes: state.planes,
            last_move: MoveWord::NONE,
            bottom: Color::White,
        });
        let mut body = format!(
            "<header>\n<div><h1>{}</h1>\n<ul>\n{summary}</ul></div>\n{}</header>\n",
            escaped(&self.title),
            opening.map(|diagram| diagram.svg()).unwrap_or_default()
        );
        for Section { name, title, note, table: rows } in &self.sections {
            let (content, is_short) = match *name {
                "rating" => (chart::svg(&curves(rows, "month", "rating")?), true),
                "years" => (chart::svg(&curves(rows, "year", "share")?), true),
                _ => (table(rows)?, rows.num_rows() <= SHORT_ROWS),
            };
            let class = if is_short { " class=\"short\"" } else { "" };
            let _ = writeln!(
                body,
                "<section id=\"{name}\"{class}>\n<h2>{title}</h2>\n<p class=\"note\">{note}</p>\n{content}</section>"
            );
        }
        let cards: String = self.games.iter().map(card).collect();
        let _ = writeln!(
            body,
            "<section id=\"games\">\n<h2>Games worth a look</h2>\n<div class=\"cards\">\n{cards}</div>\n</section>"
        );
        Ok(page(&self.title, &body))
    }
}

/// The cells of one row, by the names of their columns.
struct NamedCells<'a> {
    table: &'a RecordBatch,
    cells: &'a [String],
}

impl NamedCells<'_> {
    fn get(&self, name: &str) -> Option<&str> {
        self.table.schema_ref().index_of(name).ok().map(|column| self.cells[column].as_str())
    }
}

/// Returns one curve for each speed, or a single curve if the table has no speeds. The column named by `time` holds a
/// year, or a year and a month.
fn curves(table: &RecordBatch, time: &str, value: &str) -> Result<Vec<Curve>> {
    let mut curves: Vec<Curve> = Vec::new();
    for_each_row(table, |cells| {
        let row = NamedCells { table, cells };
        let point = || {
            let mut parts = row.get(time)?.split('-').map(|part| part.parse::<f64>().ok());
            let (year, month) = (parts.next()??, parts.next().flatten().unwrap_or(1.0));
            Some((year + (month - 1.0) / 12.0, row.get(value)?.parse().ok()?))
        };
        let name = row.get("speed").unwrap_or("");
        match curves.last_mut() {
            Some(last) if last.name == name => last.points.extend(point()),
            _ => curves.push(Curve { name: name.to_owned(), points: point().into_iter().collect() }),
        }
        Ok(())
    })?;
    Ok(curves)
}

/// Renders a table, with a bar for the results. If the table has a column `level`, it is a tree of lines: each row
/// shows only its new moves, indented by its level.
fn table(table: &RecordBatch) -> Result<String> {
    let has = |name| table.column_by_name(name).is_some();
    let is_shown =
        |name: &str| !has("level") || !matches!(name, "line" | "level" | "wins" | "draws" | "losses");
    let fields = table.schema_ref().fields();
    let columns = fields
        .iter()
        .zip(table.columns())
        .filter(|(field, values)| is_shown(field.name()) && values.null_count() < values.len());
    let columns: Vec<(&str, bool)> =
        columns.map(|(field, _)| (field.name().as_str(), field.data_type().is_numeric())).collect();

    let mut html = "<table>\n<thead><tr>".to_owned();
    for &(name, is_number) in &columns {
        let class = if is_number { " class=\"number\"" } else { "" };
        let bar = if name == "score" && has("wins") { "<th></th>" } else { "" };
        let _ = write!(html, "<th{class}>{}</th>{bar}", name.replace("_elo", " Elo").replace('_', " "));
    }
    html.push_str("</tr></thead>\n");
    let mut opening_above = String::new();
    for_each_row(table, |cells| {
        let row = NamedCells { table, cells };
        html.push_str(if row.get("level") == Some("0") { "<tr class=\"first\">" } else { "<tr>" });
        for &(name, is_number) in &columns {
            let text = escaped(row.get(name).unwrap_or(""));
            let _ = match (name, row.get("level")) {
                ("moves", Some(level)) => write!(
                    html,
                    "<td class=\"brief\" style=\"padding-left:calc(.55rem + {level} * .8rem)\">{text}</td>"
                ),
                ("opening", _) if text == std::mem::replace(&mut opening_above, text.clone()) => {
                    write!(html, "<td></td>")
                }
                ("opening", _) => write!(html, "<td class=\"opening\">{text}</td>"),
                ("last_played" | "date", _) => write!(html, "<td class=\"brief\">{text}</td>"),
                ("theme", _) => write!(html, "<td>{}</td>", text.replace('_', " ")),
                _ if is_number => write!(html, "<td class=\"number\">{text}</td>"),
                _ => write!(html, "<td>{text}</td>"),
            };
            if name == "score" {
                html.extend(bar(&row));
            }
        }
        html.push_str("</tr>\n");
        Ok(())
    })?;
    Ok(html + "</table>\n")
}

/// Renders the wins, draws and losses of a row as a bar. Returns `None` if the table lacks those columns.
fn bar(row: &NamedCells<'_>) -> Option<String> {
    let (wins, draws, losses) = (row.get("wins")?, row.get("draws")?, row.get("losses")?);
    let parts = [wins, draws, losses].map(|games| format!("<i style=\"flex:{games}\"></i>")).concat();
    Some(format!("<td><div class=\"bar\" title=\"+{wins} ={draws} -{losses}\">{parts}</div></td>"))
}

/// Renders a notable game as a diagram with its caption and its moves.
fn card(notable: &NotableGame) -> String {
    let NotableGame { reason, id, game, side, turning_point } = notable;
    let (score, ply) = (game.score(), notable.shown_ply());
    let diagram = Diagram { planes: score.planes_at(ply), last_move: score.move_to(ply), bottom: *side };
    let error = turning_point.and_then(|ply| board::last_move(&score.transition_to(ply)?));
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
        pgn::moves_text(score)
    )
}
