//! This module times the exact themes, motifs and mates, beside a query that needs both sides' attacks at every ply.

use std::process::Command;
use std::time::Duration;

use plyscan::{Corpus, Library};
use plyscan_engine::language::Topic;

use crate::timing::{best, heading, row, shown};

const YARDSTICK: &str = "Count(hanging_piece(white)) > 30";
/// Names the `plyscan` that runs the yardstick, if it is not this one.
const OTHER_BINARY: &str = "PLYSCAN_BENCH_YARDSTICK";
const ROUNDS: usize = 5;

/// Gives what it prints.
fn run(binary: &str, arguments: &[&str]) -> String {
    let output = Command::new(binary).args(arguments).output().unwrap();
    assert!(output.status.success(), "{binary} {arguments:?} failed");
    String::from_utf8(output.stdout).unwrap()
}

/// Whole processes. All take turns, so that a slow minute of the machine spoils none.
pub fn compare(corpus: &Corpus, pgn: &std::path::Path) {
    let (own, other) = (env!("CARGO_BIN_EXE_plyscan"), std::env::var(OTHER_BINARY).ok());
    let (other, of_other) = (other.as_deref().unwrap_or(own), pgn.with_extension("yardstick"));
    let [of_other, of_own, pgn] = [&of_other, corpus.path(), pgn].map(|path| path.to_str().unwrap());
    run(other, &["compile", pgn, "-o", of_other, "--lean"]);

    let themes = [Topic::Themes, Topic::Motifs, Topic::Mates].into_iter().flat_map(Library::themes);
    let themes: Vec<String> = themes.map(|theme| theme.example()).collect();
    let jobs: Vec<_> = [(other, of_other, YARDSTICK)]
        .into_iter()
        .chain(themes.iter().map(|call| (own, of_own, call.as_str())))
        .collect();
    let mut results = vec![(Duration::MAX, String::new()); jobs.len()];
    for _ in 0..ROUNDS {
        for (&(binary, corpus, query), result) in jobs.iter().zip(&mut results) {
            let (time, games) =
                best(1, || run(binary, &["search", corpus, query, "--count", "--threads", "1"]));
            *result = (time.min(result.0), games);
        }
    }
    heading("Themes, on one thread", &["Query", "Games", "Whole process", "The first over it"]);
    for ((_, _, query), (time, games)) in jobs.iter().zip(&results) {
        row(&[
            &format!("`{query}`"),
            &games.trim(),
            &shown(*time),
            &format!("{:.1}x", results[0].0.div_duration_f64(*time)),
        ]);
    }
}
