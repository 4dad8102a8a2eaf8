//! This module formats the library of predicates as help text and as the reference page in Markdown.
//!
//! Both are generated from the definitions themselves, so they agree with what the query language accepts.

use std::fmt::Write;

use plyscan_engine::chess::Keyword;
use plyscan_engine::language::{Definition, Library, Measured};
use shakmaty::Color;

use super::rows::table::labelled_row;
use super::terminal::board;
use crate::Result;
use crate::analysis::themes;

const PREFACE: &str = "\
# Predicate reference

<!-- Made from the library table: plyscan predicates --markdown -o docs/predicates.md -->

[The language](language.md) tells how these combine. A `side`, `file` or `type` that is left out is
`any`, unless it shows another default. Every entry of type *position* but `any` and `none` is also a SQL function of `board`, and every theme
is one of `score`. The themes are written in [files](../src/engine/themes), and `plyscan predicates NAME` shows each with an example.

*Cycles* is the cost for one position, with the replay that it needs. *Games* is the share of 412,300
master games in which the call ever holds. [Benchmarks](benchmarks.md) gives the method.
";

fn cycles(measured: Measured) -> String {
    format!("{:.1}", measured.cycles)
}

fn share(measured: Measured) -> String {
    format!("{:.1}%", 100.0 * measured.share)
}

/// Lists the predicates by topic, with one line for each.
pub fn listing(library: &Library) -> String {
    let mut text = String::new();
    for definitions in library.by_topic().chunk_by(|a, b| a.0 == b.0) {
        let _ = writeln!(text, "{}", definitions[0].0.name());
        for (_, definition) in definitions {
            text += &labelled_row(&format!("  {}", definition.signature.text), 42, &[&definition.meaning], 0);
        }
        text.push('\n');
    }
    text + "`plyscan predicates NAME` says more about one.\n"
}

/// Returns the full help for one predicate.
pub fn entry(definition: &Definition) -> Result<String> {
    let mut text = format!("{}\n", definition.signature.text);
    let mut add = |label: &str, value: &str| {
        if !value.is_empty() {
            text += &labelled_row(&format!("  {label}"), 13, &[value], 0);
        }
    };
    add("type", definition.result_type().name());
    add("definition", &definition.meaning);
    let expression = if definition.is_theme {
        definition.source().replace("\n    ", "\n")
    } else {
        definition.expression()
    };
    add("expression", &expression);
    if let Some(measured) = definition.measured() {
        add("cost", &format!("{} cycles a position", cycles(measured)));
        add("share", &format!("{} of master games for Ever({})", share(measured), definition.example()));
    }
    add("notes", definition.notes);
    if let Some((example, transition)) = definition.theme_example.zip(themes::example(definition)?) {
        let after = board::last_move(&transition).map_or_else(String::new, |text| format!(", after {text}"));
        let (board, fen) = (board::draw(&transition.ply, Color::White, None), transition.ply.state.fen());
        add("example", &format!("{} in {}{after}\n{board}{fen}", example.call, example.title));
    }
    Ok(text)
}

/// Returns the reference page, with a table for each topic. A column that is empty throughout a table is left out.
pub fn markdown(library: &Library) -> String {
    let code = |text: &str| if text.is_empty() { String::new() } else { format!("`{text}`") };
    let mut page = PREFACE.to_owned();
    for definitions in library.by_topic().chunk_by(|a, b| a.0 == b.0) {
        let topic = definitions[0].0.name();
        let row = |definition: &Definition| {
            let measured = definition.measured();
            [
                code(&definition.signature.text),
                definition.result_type().name().to_owned(),
                format!("{}. {}", definition.meaning, definition.notes).trim_end().to_owned(),
                if definition.is_theme { String::new() } else { code(&definition.expression()) },
                measured.map(|_| code(&definition.example())).unwrap_or_default(),
                measured.map(cycles).unwrap_or_default(),
                measured.map(share).unwrap_or_default(),
            ]
        };
        let rows: Vec<_> = definitions.iter().map(|(_, definition)| row(definition)).collect();
        let heading = ["Signature", "Type", "Definition", "Expression", "Measured call", "Cycles", "Games"]
            .map(str::to_owned);
        let _ = writeln!(page, "\n## {topic}\n");
        for cells in [&heading, &heading.each_ref().map(|_| "---".to_owned())].into_iter().chain(&rows) {
            let used = (0..cells.len()).filter(|&column| rows.iter().any(|row| !row[column].is_empty()));
            let escaped: Vec<String> = used.map(|column| cells[column].replace('|', "\\|")).collect();
            let _ = writeln!(page, "| {} |", escaped.join(" | "));
        }
    }
    page
}
