//! What exported files hold: CSV that is safe to open, EPD with its operations, and rejects that are never lost.

use crate::support::Sandbox;

const FORMULAS: &str = "[White \"=1+1\"]\n[Black \"b;@SUM(A1)\"]\n[Round \"-\"]\n\n1. e4 *\n";

#[test]
fn csv_guards_formulas_and_counts_the_cells() {
    let sandbox = Sandbox::new();
    sandbox.write("a.pgn", FORMULAS);
    let search = ["search", "a.pgn", "1 = 1", "--columns", "white,black,round", "--format", "csv"];
    let (csv, log) = sandbox.both(&search);
    assert_eq!(csv, "white,black,round\n'=1+1,b;'@SUM(A1),-\n");
    assert!(log.contains("changed 2 cells"), "{log}");
    let (csv, log) = sandbox.both(&[&search[..], &["--exact"]].concat());
    assert_eq!((&*csv, &*log), ("white,black,round\n=1+1,b;@SUM(A1),-\n", ""));

    sandbox.ok(&["compile", "a.pgn", "-o", "c"]);
    let corpus = plyscan::Corpus::open(sandbox.path("c"));
    let matches = corpus.unwrap().search(&plyscan::Query::parse("1 = 1").unwrap());
    let written = matches.write_with_summary(sandbox.path("a.csv"), &Default::default()).unwrap();
    assert_eq!((written.rows, written.guarded_cells), (1, 2));
}

#[cfg(feature = "sql")]
#[test]
fn csv_guards_a_heading_and_leaves_a_negative_number() {
    let sandbox = Sandbox::new();
    sandbox.write("a.pgn", FORMULAS);
    let (csv, log) = sandbox.both(&["sql", "a.pgn", "SELECT -1 AS \"=A1\"", "--format", "csv"]);
    assert_eq!(csv, "'=A1\n-1\n");
    assert!(log.contains("changed 1 cell "), "{log}");
}

#[test]
fn the_lists_of_duplicates_and_rejects_are_guarded() {
    let sandbox = Sandbox::new();
    sandbox.write("=a.pgn", format!("{FORMULAS}\n{FORMULAS}\n[Event \"bad\"]\n\n1. e5 *\n"));
    let (_, log) = sandbox.both(&["compile", "=a.pgn", "-o", "c", "--dedupe", "--list-duplicates", "d.csv"]);
    assert!(sandbox.read("d.csv").contains("\n'=a.pgn,") && log.contains("changed 1 cell "), "{log}");
    assert!(sandbox.listed(&["rejects", "c"]).starts_with("'=a.pgn,"));
}

#[test]
fn the_files_of_a_graph_are_guarded() {
    let sandbox = Sandbox::new();
    sandbox.write("a.pgn", FORMULAS);
    let all_csv = |folder: &str, flags: &[&str]| -> String {
        sandbox.ok(&[&["graph", "a.pgn", "-o", folder], flags].concat());
        sandbox
            .files(folder)
            .iter()
            .filter(|name| name.ends_with(".csv"))
            .map(|name| sandbox.read(name))
            .collect()
    };
    let guarded = all_csv("guarded", &[]);
    assert!(guarded.contains("'=1+1"));
    assert_eq!(guarded.replace('\'', ""), all_csv("exact", &["--exact"]));
}
