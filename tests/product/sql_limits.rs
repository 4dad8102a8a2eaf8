//! SQL that is large, or whose rows are.

use plyscan::{Corpus, Session};

use crate::support::{FEW, Sandbox, without_heading};

fn joined(terms: usize, between: &str, term: impl Fn(usize) -> String) -> String {
    (0..terms).map(term).collect::<Vec<_>>().join(between)
}

#[test]
fn long_chains_are_answered() {
    let sandbox = Sandbox::with_corpus(FEW);
    let filters = [
        (joined(3000, " OR ", |n| format!("game_id = {}", n + 2)), "2"),
        (joined(1000, " AND ", |n| format!("game_id <> {}", n + 1)), "1"),
        (joined(1000, " OR ", |n| format!("matches(score, 'min_ply({}) and checkmate')", n + 1)), "1"),
        (format!("game_id IN ({})", joined(60_000, ",", |n| (n + 3).to_string())), "1"),
        (format!("(game_id, 0) IN ({})", joined(20_000, ",", |n| format!("({}, 0)", n + 3))), "1"),
        (format!("(game_id, 0) NOT IN ({})", joined(500, ",", |n| format!("({}, 0)", n + 3))), "3"),
        (format!("({0}game_id) < ({0}2)", "0, ".repeat(600)), "2"),
        (format!("{} = 400", joined(400, " + ", |_| "game_id".to_owned())), "1"),
    ];
    for (filter, count) in filters {
        sandbox.write("long.sql", format!("SELECT count(*) FROM games WHERE {filter}"));
        assert_eq!(without_heading(&sandbox.ok(&["sql", "c", "-f", "long.sql", "--format", "csv"])), count);
    }
}

#[test]
fn sql_past_a_limit_is_refused() {
    let sandbox = Sandbox::with_corpus(FEW);
    let doubling =
        joined(40, ", ", |n| format!("t{} AS (SELECT * FROM t{n} UNION ALL SELECT * FROM t{n})", n + 1));
    let cases = [
        (format!("SELECT 1 {}", " ".repeat(5 << 20)), "limit of 4 MiB"),
        (format!("SELECT 1{}", "+1".repeat(200_000)), "names and operators"),
        (format!("SELECT 1{}", "+1".repeat(40_000)), "deeper than the limit"),
        (format!("SELECT 1{}", "::INT".repeat(20_000)), "deeper than the limit"),
        (format!("SELECT {}1{}", "(".repeat(100_000), ")".repeat(100_000)), "nested deeper"),
        (format!("SELECT {}1{}", "coalesce(".repeat(30), ", 1)".repeat(30)), "expands to more"),
        (
            format!("SELECT 1 FROM games GROUP BY CUBE({})", joined(30, ",", |n| format!("year + {n}"))),
            "CUBE has",
        ),
        (format!("SELECT {}true{}", "(".repeat(20), ", 1) < (true, 2)".repeat(20)), "expands to more"),
        (format!("SELECT ({0}1) < ({0}2)", "0,".repeat(200_000)), "expands to more"),
        (joined(5000, " UNION ", |n| format!("SELECT {n}")), "tables"),
        (format!("SELECT 1 FROM {}", joined(300, ", ", |n| format!("games g{n}"))), "joins"),
        (format!("WITH t0 AS (SELECT 1), {doubling} SELECT * FROM t40"), "tables"),
    ];
    for (sql, cause) in cases {
        sandbox.write("long.sql", sql);
        sandbox.fails(&["sql", "c", "-f", "long.sql"], cause);
    }
}

#[test]
fn batches_of_wide_rows_are_short() {
    let sandbox = Sandbox::new();
    let tags = joined(8, "\n", |n| format!("[Tag{n} \"{}\"]", "x".repeat(60_000)));
    let long = format!("{tags} {} *\n", "Nf3 Nf6 Ng1 Ng8 ".repeat(100));
    sandbox.write("wide.pgn", long + &format!("{tags} *\n").repeat(150));
    sandbox.ok(&["compile", "wide.pgn", "-o", "c", "--lean"]);
    let session = Session::new(&Corpus::open(sandbox.path("c")).unwrap(), &Default::default()).unwrap();
    for (sql, all) in [("SELECT tags FROM games", 151), ("SELECT tags FROM plies WHERE ply % 2 = 0", 351)] {
        let rows: Vec<usize> = session.sql(sql).unwrap().map(|batch| batch.unwrap().num_rows()).collect();
        assert_eq!(rows.iter().sum::<usize>(), all);
        assert!(rows.iter().all(|rows| rows * 480_000 < 48 << 20), "{sql}: {rows:?}");
    }
}

#[test]
fn batches_of_computed_rows_are_short() {
    let sandbox = Sandbox::with_corpus(FEW);
    let session = Session::new(&Corpus::open(sandbox.path("c")).unwrap(), &Default::default()).unwrap();
    for value in ["repeat('x', 100000)", "repeat('x', 100000 + value % 2)", "range(value, value + 12500)"] {
        let batches = session.sql(&format!("SELECT {value} FROM range(700)")).unwrap();
        let rows: Vec<usize> = batches.map(|batch| batch.unwrap().num_rows()).collect();
        assert_eq!(rows.iter().sum::<usize>(), 700);
        assert!(rows.iter().all(|rows| rows * 100_000 <= 16 << 20), "{value}: {rows:?}");
    }
}

#[test]
fn under_a_memory_limit_sorts_and_groupings_spill_and_a_join_fails() {
    let sandbox = Sandbox::with_corpus(FEW);
    let limited = |sql| ["sql", "c", sql, "--memory-limit", "8M", "--threads", "1", "--format", "csv"];
    let spills =
        |sql| sandbox.ok(&limited(sql)).split("spill_count=").skip(1).any(|count| !count.starts_with('0'));
    assert!(spills("EXPLAIN ANALYZE SELECT value, value * 2 FROM range(700000) ORDER BY value % 1000"));
    assert!(spills("EXPLAIN ANALYZE SELECT value * 7, count(*) FROM range(700000) GROUP BY 1"));
    sandbox.fails(
        &limited("SELECT count(*) FROM range(3000000) a JOIN range(3000000) b ON a.value * 3 = b.value * 7"),
        "more memory than the limit allows; a join must hold",
    );
}

#[test]
fn a_sort_of_wide_computed_rows_spills() {
    let sandbox = Sandbox::with_corpus(FEW);
    let limited = |sql| ["sql", "c", sql, "--memory-limit", "8M", "--threads", "2", "--format", "csv"];
    let sql = "SELECT value, repeat((9999 - value)::TEXT, 10000) AS wide FROM range(600) ORDER BY wide";
    let sorted = sandbox.ok(&limited(sql));
    let values = sorted.lines().skip(1).map(|line| line.split(',').next().unwrap().parse::<u32>().unwrap());
    assert!(values.eq((0..600).rev()));
    sandbox.fails(
        &limited("SELECT repeat(value::TEXT, 9000000) AS wide FROM range(3) ORDER BY wide"),
        "a sort spills to disk, but must hold some of its rows",
    );
}

#[test]
fn a_sort_of_wide_computed_rows_spills_in_a_statement_that_writes() {
    let sandbox = Sandbox::with_corpus(FEW);
    let query = "SELECT value, repeat((9999 - value)::TEXT, 10000) AS wide FROM range(600) ORDER BY wide";
    let expected: Vec<String> = (0..600).rev().map(|value| value.to_string()).collect();
    for statements in [
        format!("CREATE TABLE t AS {query}"),
        format!("CREATE TABLE t (value BIGINT, wide TEXT); INSERT INTO t {query}"),
        format!(
            "COPY ({query}) TO 't.parquet'; CREATE EXTERNAL TABLE t STORED AS PARQUET LOCATION 't.parquet'"
        ),
    ] {
        let sql = format!("{statements}; SELECT value FROM t ORDER BY value DESC");
        sandbox.ok(&["sql", "c", &sql, "--memory-limit", "8M", "--threads", "2", "-o", "values.csv"]);
        assert!(sandbox.read("values.csv").lines().skip(1).eq(&expected), "{statements}");
    }
}

#[test]
fn the_sorts_of_several_threads_share_little_memory() {
    let sandbox = Sandbox::with_corpus(crate::support::SAMPLE);
    let sql = "SELECT game_id, ply, repeat(site, 200) FROM plies ORDER BY ply DESC, game_id";
    let run = |extra: &[&str]| {
        sandbox.ok(&[&["sql", "c", sql, "--threads", "3", "--format", "csv"], extra].concat())
    };
    assert!(run(&["--memory-limit", "24M"]) == run(&[]));
}
