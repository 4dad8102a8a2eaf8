//! This module times ordinary aggregates beside DuckDB, which reads the same columns from plyscan's Parquet export.
//!
//! Both run on all cores with their data open, and an answer that differs ends the run. DuckDB is run through its Python
//! package, if the `python3` on the `PATH` has that.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use plyscan::{Corpus, Session, SessionOptions};
use plyscan_store::output::for_each_row;

use crate::timing::{best, heading, plyscan, row, shown};

const RUNS: usize = 5;
const PLY_COLUMNS: &str = "game_id,ply,san,piece,to_square,mover_elo,phase,year,white_pawns";
/// The name and the statement of each aggregate. Every statement gives its rows in one order.
const AGGREGATES: [(&str, &str); 8] = [
    ("`GROUP BY san`", "SELECT san, count(*) FROM plies GROUP BY san ORDER BY 2 DESC, 1 LIMIT 20"),
    (
        "`GROUP BY piece, to_square`",
        "SELECT piece, to_square, count(*) FROM plies GROUP BY 1, 2 ORDER BY 3 DESC, 1, 2 LIMIT 20",
    ),
    (
        "by rating band and piece",
        "SELECT mover_elo / 100 AS band, piece, count(*) FROM plies GROUP BY 1, 2 ORDER BY 1, 2",
    ),
    (
        "`count(DISTINCT game_id)` by phase",
        "SELECT phase, count(DISTINCT game_id) FROM plies GROUP BY 1 ORDER BY 2, 1",
    ),
    (
        "`lag(san)` over the games from 2019 on",
        "SELECT count(*) FROM (SELECT lag(san) OVER (PARTITION BY game_id ORDER BY ply) AS p FROM plies \
         WHERE year >= 2019) WHERE p = 'e4'",
    ),
    ("`games`, by `white`", "SELECT white, count(*) FROM games GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 5"),
    (
        "`sum(popcount(white_pawns))` by ply",
        "SELECT ply, sum(popcount(white_pawns)) FROM plies GROUP BY 1 ORDER BY 1",
    ),
    ("`WHERE san = 'Rxc3'`", "SELECT count(*) FROM plies WHERE san = 'Rxc3'"),
];
/// A program that takes a statement and a number of runs. It prints the best time in seconds, and then the rows.
const DUCKDB: &str = r#"
import sys, time, duckdb
statement, runs = sys.argv[1].replace("popcount(", "bit_count("), int(sys.argv[2])
database = duckdb.connect()
database.execute("SET integer_division = true; SET enable_progress_bar = false")
for table in "games", "plies":
    database.execute(f"CREATE VIEW {table} AS FROM '{table}.parquet'")
times = []
for _ in range(runs):
    start = time.perf_counter()
    rows = database.execute(statement).fetchall()
    times.append(time.perf_counter() - start)
print(min(times))
for row in rows:
    print(*("" if cell is None else cell for cell in row), sep="\t")
"#;

/// Prints the table of times. The exports are written into `folder`.
pub fn compare(corpus: &Corpus, folder: &Path) {
    let has_duckdb = python()
        .args(["-c", "import duckdb"])
        .stderr(Stdio::null())
        .status()
        .is_ok_and(|status| status.success());
    if has_duckdb {
        for (table, columns) in [("games", "white"), ("plies", PLY_COLUMNS)] {
            let (corpus, file) = (corpus.path().to_str().unwrap(), folder.join(format!("{table}.parquet")));
            plyscan(&["export", corpus, table, "--columns", columns, "-o", file.to_str().unwrap()]);
        }
    }
    heading("Aggregates, on all cores", &["Query", "plyscan", "DuckDB", "Its time over ours"]);
    let session = Session::new(corpus, &SessionOptions::default()).unwrap();
    for (name, sql) in AGGREGATES {
        let (time, rows) = best(RUNS, || answer(&session, sql));
        if !has_duckdb {
            row(&[&name, &shown(time), &"", &""]);
            continue;
        }
        let (other, other_rows) = duckdb(folder, sql);
        assert_eq!(other_rows, rows, "DuckDB differs on {sql}");
        row(&[&name, &shown(time), &shown(other), &format!("{:.1}x", other.div_duration_f64(time))]);
    }
}

fn python() -> Command {
    let mut command = Command::new("python3");
    command.env("PYTHONUTF8", "1");
    command
}

/// Returns the rows of a statement, with tabs between their cells.
fn answer(session: &Session, sql: &str) -> Vec<String> {
    let mut rows = Vec::new();
    for batch in session.sql(sql).unwrap() {
        for_each_row(&batch.unwrap(), |cells| {
            rows.push(cells.join("\t"));
            Ok(())
        })
        .unwrap();
    }
    rows
}

/// Returns DuckDB's best time for a statement, and its rows as [`answer`] gives them.
fn duckdb(folder: &Path, sql: &str) -> (Duration, Vec<String>) {
    let output = python().args(["-c", DUCKDB, sql, &RUNS.to_string()]).current_dir(folder).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let text = String::from_utf8(output.stdout).unwrap();
    let mut lines = text.lines();
    let time = Duration::from_secs_f64(lines.next().unwrap().parse().unwrap());
    (time, lines.map(str::to_owned).collect())
}
