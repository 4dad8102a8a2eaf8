//! This module implements `plyscan info`, which reports a corpus's counts, its size on disk, and how many games have
//! optional data such as clocks. People get aligned text, and every other format gets one row.

use std::sync::Arc;

use arrow::array::{ArrayRef, BooleanArray, Int64Array, RecordBatch, StringArray};
use indicatif::DecimalBytes;
use plyscan_store::corpus::{Corpus, FORMAT_VERSION, Sizes};
use plyscan_store::output::{Format, counted, labelled_row, thousands};

use crate::Result;
use crate::cli::args::options::Source;
use crate::cli::args::output::Output;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: Source,
    #[command(flatten)]
    output: Output,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let corpus = self.source.open()?;
        if self.output.format() == Format::Table {
            self.output.put(&text(&corpus)?)
        } else {
            self.output.write_batch(row(&corpus)?)
        }
    }
}

fn counts(corpus: &Corpus) -> [(&'static str, u64); 5] {
    [
        ("games", corpus.games()),
        ("half_moves", corpus.half_moves()),
        ("rejects", corpus.rejects()),
        ("segments", corpus.entries().len() as u64),
        ("format_version", corpus.manifest().format_version.into()),
    ]
}

fn row(corpus: &Corpus) -> Result<RecordBatch> {
    let number =
        |name: String, number: u64| (name, Arc::new(Int64Array::from(vec![number as i64])) as ArrayRef);
    let sizes = Sizes::from_corpus(corpus)?;
    let mut columns = counts(corpus).map(|(name, count)| number(name.to_owned(), count)).to_vec();
    columns.push(number("bytes".to_owned(), sizes.total()));
    columns.push(("lean".to_owned(), Arc::new(BooleanArray::from(vec![corpus.manifest().lean]))));
    columns
        .extend(corpus.coverage()?.named().map(|(name, games)| number(format!("games_with_{name}"), games)));
    let parts = sizes.in_scan.iter().chain(&sizes.tables);
    columns.extend(parts.map(|(name, &bytes)| number(format!("{name}_bytes"), bytes)));
    columns.push(number("games_analysed".to_owned(), corpus.analysed_games()?.by_engine.values().sum()));
    let names: Vec<&str> = corpus.user_columns().iter().map(|column| column.name.as_str()).collect();
    columns.push(("your_columns".to_owned(), Arc::new(StringArray::from(vec![names.join(",")]))));
    Ok(RecordBatch::try_from_iter(columns)?)
}

fn text(corpus: &Corpus) -> Result<String> {
    let (sizes, games) = (Sizes::from_corpus(corpus)?, corpus.games().max(1));
    let size = |bytes: u64| format!("{} ({} bytes a game)", DecimalBytes(bytes), bytes / games);
    let mut text = String::new();
    let mut add = |label: &str, value: &str| text += &labelled_row(label, 15, &[value], 0);
    add("corpus", &corpus.path().display().to_string());
    if let Some(corpora) = corpus.union_size() {
        add("corpora", &thousands(corpora as u64));
    }
    for (name, count) in counts(corpus) {
        add(&name.replace("half_", "half-").replace('_', " "), &thousands(count));
    }
    let old = corpus.entries().iter().filter(|entry| entry.version < FORMAT_VERSION).count();
    if old > 0 {
        add("old segments", &format!("{} (`plyscan upgrade` rewrites them)", thousands(old as u64)));
    }
    let renames = corpus.manifest().renames.len();
    if renames > 0 {
        add("renames", &format!("{} (they apply to games that are added)", thousands(renames as u64)));
    }

    add("size", &size(sizes.total()));
    add("  scan/", &size(sizes.in_scan.values().sum()));
    for (name, &bytes) in sizes.in_scan.iter().filter(|&(_, &bytes)| bytes > 0) {
        add(&format!("    {name}"), &size(bytes));
    }
    for (name, &bytes) in &sizes.tables {
        let shown = if bytes == 0 { "none: the corpus is lean".to_owned() } else { size(bytes) };
        add(&format!("  {name}/"), &shown);
    }

    add("games with", "");
    for (name, count) in corpus.coverage()?.named() {
        add(&format!("  {name}"), &format!("{} ({}%)", thousands(count), 100 * count / games));
    }
    for ((engine, nodes), games) in corpus.analysed_games()?.by_engine {
        add("analysed", &format!("{} by {engine}, at {}", counted(games, "game"), counted(nodes, "node")));
    }
    for column in corpus.user_columns() {
        let (kind, bytes) =
            (if column.whole { "integers" } else { "floats" }, corpus.column_bytes(column.name));
        add("your column", &format!("{} ({kind}, {})", column.name, DecimalBytes(bytes)));
    }
    Ok(text)
}
