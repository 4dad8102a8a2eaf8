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

#[test]
fn epd_keeps_the_operations_that_it_was_read_with() {
    let sandbox = Sandbox::new();
    let position = "6k1/5ppp/8/8/8/8/8/R3K3 w - -";
    let operations = "bm Ra8# Ra7; id \"Club.002\"; c0 \"one; two\"; ce -12; noop; Source \"a book\";";
    sandbox.write("a.epd", format!("{position} {operations} hmvc 3;\n"));
    sandbox.ok(&["search", "a.epd", "min_ply(0)", "-o", "b.epd"]);
    assert_eq!(sandbox.read("b.epd"), format!("{position} hmvc 3; fmvn 1; {operations}\n"));
    sandbox.ok(&["search", "b.epd", "min_ply(0)", "-o", "b.pgn"]);
    assert_eq!(sandbox.ok(&["search", "b.pgn", "min_ply(0)", "--format", "epd"]), sandbox.read("b.epd"));
}

#[test]
fn cleared_rejects_stay_in_their_file() {
    let sandbox = Sandbox::new();
    let add_reject = |note: &str| {
        sandbox.write(
            "a.pgn",
            format!("[Event \"ok\"]\n\n1. e4 *\n\n[Event \"bad\"]\n\n1. e4 e4 {{{note}}} *\n"),
        );
        sandbox.ok(&["compile", "a.pgn", "-o", "c", "--append"]);
    };
    let (write, clear) = (["rejects", "c", "-o", "mend.pgn"], ["rejects", "c", "-o", "mend.pgn", "--clear"]);
    add_reject("first note");
    for command in [&write[..], &clear, &clear, &write] {
        sandbox.ok(command);
        assert_eq!(sandbox.read("mend.pgn").matches("first note").count(), 1);
    }
    add_reject("second note");
    sandbox.ok(&clear);
    assert_eq!(sandbox.read("mend.pgn").matches(" note}").count(), 2);

    let clear_to_table = ["rejects", "c", "-o", "mend.csv", "--clear"];
    add_reject("third note");
    sandbox.ok(&clear_to_table);
    sandbox.ok(&clear_to_table);
    add_reject("fourth note");
    sandbox.fails(&clear_to_table, "only copy");
    assert!(
        sandbox.read("mend.csv").contains("third note")
            && sandbox.ok(&["rejects", "c"]).contains("fourth note")
    );
}
