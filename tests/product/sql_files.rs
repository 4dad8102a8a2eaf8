//! The files that `COPY` writes, and values that come back from other programs' files.

use crate::support::{BINARY, FEW, Sandbox};

/// It fails at its last row, after more than DataFusion keeps in memory has been written.
const FAILS_LATE: &str = "SELECT value % 2 AS part, repeat('x', 1000) AS text, 1 / (30000 - value) AS n \
    FROM generate_series(1, 30000)";

#[test]
fn a_copy_that_fails_leaves_nothing_and_keeps_the_old_file() {
    let sandbox = Sandbox::with_corpus(FEW);
    sandbox.write("out/old.csv", "kept");
    for target in ["'out/old.csv'", "'out/new.json'", "'out/' STORED AS CSV PARTITIONED BY (part)"] {
        sandbox.fails(&["sql", "c", &format!("COPY ({FAILS_LATE}) TO {target}")], "Divide by zero");
        assert_eq!(sandbox.files("out"), ["out/old.csv"]);
        assert_eq!(sandbox.read("out/old.csv"), "kept");
    }
}

#[test]
fn a_session_keeps_its_tables_after_a_copy() {
    let sandbox = Sandbox::with_corpus(FEW);
    let script = "CREATE TABLE t AS SELECT 1 AS n; COPY t TO 't.csv'; SELECT count(*) FROM games, t";
    assert_eq!(sandbox.rows("c", script).lines().last(), Some("4"));
}

#[test]
fn a_copy_writes_every_row_in_order() {
    let sandbox = Sandbox::with_corpus(FEW);
    let query = "SELECT value, repeat('x', 500) AS text FROM generate_series(1, 30000) ORDER BY value DESC";
    assert_eq!(sandbox.rows("c", &format!("COPY ({query}) TO 'new/large.csv'")), "30000");
    assert!(sandbox.read("new/large.csv") == sandbox.ok(&["sql", "c", query, "--format", "csv"]));

    sandbox.ok(&["sql", "c", "COPY games TO 'parts' STORED AS PARQUET PARTITIONED BY (game_id)"]);
    assert_eq!(sandbox.files("parts").len(), 4);
    sandbox.ok(&["sql", "c", "EXPLAIN ANALYZE COPY (SELECT 1 AS n) TO 'one.json'"]);
    assert_eq!(sandbox.read("one.json"), "{\"n\":1}\n");
}

#[test]
fn a_copy_guards_csv_as_the_command_does() {
    let sandbox = Sandbox::with_corpus(FEW);
    let query = "SELECT '=1+1' AS \"@name\", arrow_cast('a;=A1', 'Dictionary(Int8, Utf8)') AS b, -5 AS c";
    let copy = format!("COPY ({query}) TO 'out.csv'");
    let (_, said) = sandbox.both(&["sql", "c", &copy]);
    assert!(said.contains("changed 3 cells"), "{said}");
    assert_eq!(sandbox.read("out.csv"), sandbox.ok(&["sql", "c", query, "--format", "csv"]));
    for exact in [vec![&*copy, "--exact"], vec![&format!("{copy} OPTIONS (exact true)")]] {
        sandbox.ok(&[&["sql", "c"], &exact[..]].concat());
        assert_eq!(sandbox.read("out.csv"), "@name,b,c\n=1+1,a;=A1,-5\n");
    }
}

#[cfg(unix)]
#[test]
fn a_sort_spills_more_runs_than_it_may_open_files() {
    let sandbox = Sandbox::with_corpus(FEW);
    let sort =
        "SELECT value, repeat('x', 300) FROM generate_series(1, 400000) ORDER BY value * 7919 % 1000003";
    let script = "ulimit -n 32; exec \"$0\" sql c \"$1\" --threads 1 --memory-limit 6M -o sorted.parquet";
    let output = sandbox.program("sh", &["-c", script, BINARY, sort]).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    let total = sandbox.listed(&["sql", "c", "SELECT sum(value) FROM sorted", "--table", "sorted.parquet"]);
    assert_eq!(total, "80000200000");
}

#[test]
fn boards_and_scores_are_taken_in_the_types_of_other_programs() {
    let sandbox = Sandbox::with_corpus(FEW);
    let of_boards =
        "SELECT fen(board), holds(board, 'in_check'), number(board, 'popcount(pieces(\"P\"))') FROM";
    for binary in ["Binary", "LargeBinary", "BinaryView"] {
        let saved = format!("(SELECT arrow_cast(board, '{binary}') AS board FROM plies)");
        assert_eq!(
            sandbox.rows("c", &format!("{of_boards} {saved}")),
            sandbox.rows("c", &format!("{of_boards} plies"))
        );
    }
    sandbox.fails(&["sql", "c", "SELECT fen(X'00')"], "not a board");

    let of_scores =
        "SELECT fen_at(score, -1), first_ply(score, 'in_check'), count_plies(score, 'phase(endgame)') FROM";
    let saved = "(SELECT named_struct(
        'endgame_ply', score['endgame_ply']::DOUBLE,
        'game_id', score['game_id'],
        'middlegame_ply', score['middlegame_ply']::BIGINT,
        'moves', arrow_cast(score['moves'], 'LargeList(Int64)'),
        'start', arrow_cast(score['start'], 'LargeBinary')) AS score FROM games)";
    assert_eq!(
        sandbox.rows("c", &format!("{of_scores} {saved}")),
        sandbox.rows("c", &format!("{of_scores} games"))
    );
}

#[test]
fn the_file_of_a_table_is_never_overwritten() {
    let sandbox = Sandbox::with_corpus(FEW);
    sandbox.write("mine/a.csv", "n\n1\n");
    for table in ["t=mine/a.csv", "t=mine", "t=mine/*.csv"] {
        let copy = "COPY t TO 'other.csv'";
        sandbox.fails(&["sql", "c", "--table", table, copy, "-o", "mine/a.csv"], "would be lost");
        assert!(!sandbox.path("other.csv").exists());
    }
    for target in ["mine/a.csv", "absent/../mine/a.csv", "mine/absent/../a.csv"] {
        let copy = format!("COPY (SELECT 2 AS n) TO '{target}'");
        sandbox.fails(&["sql", "c", "--table", "mine/a.csv", &copy], "would be lost");
    }
    assert_eq!(sandbox.read("mine/a.csv"), "n\n1\n");
    sandbox.fails(&["sql", "c", "COPY (SELECT 2 AS n) TO 'absent/../c/a.csv'"], "inside the corpus");
}

#[test]
fn a_table_of_the_user_can_replace_only_annotations() {
    let sandbox = Sandbox::with_corpus(FEW);
    sandbox.write("plies.csv", "n\n1\n");
    sandbox.fails(&["sql", "c", "--table", "plies.csv", "SELECT 1"], "plies is a built-in table");
    let replaced = ["sql", "c", "--table", "annotations=plies.csv", "SELECT * FROM annotations"];
    assert_eq!(sandbox.listed(&replaced), "1");
}

#[test]
fn a_table_stays_if_the_query_that_replaces_it_fails() {
    let sandbox = Sandbox::with_corpus(FEW);
    let corpus = plyscan::Corpus::open(sandbox.path("c")).unwrap();
    let session = plyscan::Session::new(&corpus, &Default::default()).unwrap();
    session.sql("CREATE TABLE t AS SELECT value FROM range(3)").unwrap();
    assert!(session.sql("CREATE OR REPLACE TABLE t AS SELECT 1 / value FROM t").is_err());
    let rows = session.sql("SELECT value FROM t").unwrap();
    assert_eq!(rows.map(|batch| batch.unwrap().num_rows()).sum::<usize>(), 3);
}
