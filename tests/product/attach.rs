//! `plyscan attach`, and the user's columns in searches and in SQL.

use crate::support::{FEW, Sandbox};

/// The games of `FEW` have 7, 10, 2 and 0 half-moves.
const MODEL: &str =
    "game_id,ply,surprise,rank\n1,3,0.95,7\n0,2,0.25,-1\n1,4,0.91,\n3,0,1e-3,2\n1,5,,0\n0,7,0.99,3\n";
const STORED: &str = "2,0.25,-1\n7,0.99,3\n3,0.95,7\n4,0.91,\n5,,0\n0,0.001,2";

fn attached() -> Sandbox {
    let sandbox = Sandbox::with_corpus(FEW);
    sandbox.write("model.csv", MODEL);
    sandbox.ok(&["attach", "c", "model.csv"]);
    sandbox
}

fn values(sandbox: &Sandbox, corpus: &str) -> String {
    let query = "column(surprise) >= 0 or column(rank) >= 0";
    sandbox.listed(&["search", corpus, query, "--every-ply", "--columns", "ply,surprise,rank"])
}

#[test]
fn columns_are_listed_searched_sorted_and_dropped() {
    let sandbox = attached();
    assert_eq!(values(&sandbox, "c"), STORED);
    let found =
        |query: &str| sandbox.listed(&["search", "c", query, "--every-ply", "--columns", "game_id,ply"]);
    for (query, expected) in [
        ("column(surprise) > 0.9", "0,7\n1,3\n1,4"),
        ("Held(column(surprise) > 0.9, 2)", "1,4"),
        ("column(Rank) = -1", "0,2"),
        ("column(rank) * column(surprise) + 1 > 7.6", "1,3"),
        ("column(surprise) < Prev(column(surprise))", "1,4"),
        ("column(surprise) != 0.25 and checkmate", "0,7"),
        ("100 * column(surprise) >= 2 * popcount(occupied) + 30.5", "0,7\n1,3"),
    ] {
        assert_eq!(found(query), expected, "{query}");
    }
    let sorted =
        |order: &str, columns: &str| sandbox.listed(&["search", "c", "--sort", order, "--columns", columns]);
    assert_eq!(sorted("column(surprise)", "game_id,sort_value"), "0,0.99\n1,0.95\n3,0.001\n2,");
    assert_eq!(sorted("-column(rank)", "game_id"), "0\n1\n3\n2");
    let by_name =
        ["search", "c", "column(rank) > 0", "--every-ply", "--sort", "-surprise", "--columns", "rank"];
    assert_eq!(sandbox.listed(&by_name), "3\n7\n2");

    assert!(sandbox.ok(&["info", "c"]).contains("surprise (floats,"));
    sandbox.ok(&["attach", "c", "--drop", "Surprise"]);
    assert!(!sandbox.ok(&["info", "c"]).contains("surprise"));
    sandbox.fails(
        &["search", "c", "column(surprise) > 0"],
        "no column \"surprise\" among yours, which are rank",
    );
    sandbox.fails(&["attach", "c", "--drop", "surprise"], "no column \"surprise\"");
}

#[cfg(feature = "sql")]
#[test]
fn sql_has_the_columns_and_parquet_gives_them_back() {
    let sandbox = attached();
    let all =
        "SELECT ply, surprise, rank FROM plies WHERE surprise IS NOT NULL OR rank >= 0 ORDER BY game_id, ply";
    assert_eq!(sandbox.rows("c", all), STORED);
    for (sql, expected) in [
        ("SELECT count(*) FROM plies WHERE surprise > 0.91", "2"),
        ("SELECT count(*) FROM plies WHERE rank <> 0 AND rank < 2.5", "2"),
        ("SELECT count(*) FROM plies WHERE rank IN (0, 7, 8, 9) OR surprise IS NULL", "19"),
        ("SELECT sum(rank), count(surprise) FROM nodes", "11,5"),
        (
            "SELECT number(score, 'column(surprise)'), numbers(score, 'column(rank)')[1] FROM games WHERE game_id = 3",
            "0.001,2.0",
        ),
        (
            "SELECT number(board, '0.5 * popcount(pawns & army(white))') FROM plies WHERE game_id = 0 AND ply = 0",
            "4.0",
        ),
    ] {
        assert_eq!(sandbox.rows("c", sql), expected, "{sql}");
    }
    assert!(sandbox.rows("c", "EXPLAIN SELECT san FROM plies WHERE surprise > 0.5").contains("column("));
    sandbox.ok(&["export", "c", "plies", "--columns", "rank,ply,game_id,surprise,san", "-o", "all.parquet"]);
    sandbox.ok(&["compile", FEW, "-o", "fresh"]);
    sandbox.fails(&["attach", "fresh", "all.parquet"], "--columns");
    sandbox.ok(&["attach", "fresh", "all.parquet", "--columns", "surprise,rank"]);
    assert_eq!(values(&sandbox, "fresh"), STORED);
}

#[test]
fn a_further_file_changes_only_its_own_plies_and_their_indexes() {
    let sandbox = attached();
    sandbox.ok(&["index", "c", "column(rank) > 5"]);
    sandbox.write("more.csv", ",Game_ID,ply,rank\n0,1,3,\n1,2.0,2,5.5\n");
    sandbox.ok(&["attach", "c", "more.csv"]);
    assert_eq!(
        values(&sandbox, "c"),
        "2,0.25,-1.0\n7,0.99,3.0\n3,0.95,\n4,0.91,\n5,,0.0\n2,,5.5\n0,0.001,2.0"
    );
    assert_eq!(sandbox.listed(&["search", "c", "column(rank) > 5", "--columns", "game_id"]), "2");
    sandbox.fails(&["attach", "c", "--drop", "rank"], "drop that index first");
    sandbox.ok(&["verify", "c"]);
}

#[test]
fn a_bad_table_is_named_and_changes_nothing() {
    let sandbox = attached();
    let (manifest, files) = (sandbox.read("c/plyscan.json"), sandbox.files("c"));
    for (table, cause) in [
        ("game_id,ply,x\n0,1,1\n2,3,1\n", "row 2 is for ply 3 of game 2, which has only the plies 0 to 2"),
        ("game_id,ply,x\n0,-1,1\n", "ply -1 of game 0"),
        ("game_id,ply,x\n4,0,1\n", "ply 0 of game 4, and the corpus has no such game"),
        ("game_id,ply,x\n0,1,1\n1,1,1\n0,1,2\n", "two rows for ply 1 of game 0"),
        ("game_id,ply,x\n0,1.5,1\n", "row 1 has no whole number in the column ply"),
        ("game_id,x\n0,1\n", "no column \"ply\""),
        ("game_id,ply\n0,1\n", "no column of numbers"),
        ("game_id,ply,x\n0,1,high\n", "holds text"),
        ("game_id,ply,eval_cp\n0,1,5\n", "built-in column"),
        ("game_id,ply,x\n0,1,9007199254740993\n", "cannot be stored exactly"),
    ] {
        sandbox.write("bad.csv", table);
        sandbox.fails(&["attach", "c", "bad.csv"], cause);
        assert_eq!((&sandbox.read("c/plyscan.json"), &sandbox.files("c")), (&manifest, &files), "{table}");
    }
}

#[test]
fn columns_survive_every_change() {
    let sandbox = attached();
    sandbox.ok(&["compile", FEW, "-o", "plain"]);
    for (command, corpus) in [
        (&["subset", "c", "--where", "max_ply(999)", "-o", "subset"][..], "subset"),
        (&["join", "plain", "c", "-o", "joined"], "joined"),
        (&["compact", "joined"], "joined"),
        (&["edit", "c", "--where", "max_ply(7)", "--set", "Event=Edited"], "c"),
        (&["compile", FEW, "-o", "c", "--append"], "c"),
        (&["remove", "c", "--where", "chess960"], "c"),
    ] {
        sandbox.ok(command);
        assert_eq!(values(&sandbox, corpus), STORED, "{command:?}");
        sandbox.ok(&["verify", corpus]);
    }
    // A game that stays gets the values of its copy.
    sandbox.ok(&["remove", "joined", "--duplicates"]);
    assert!(sandbox.games("joined") < 8);
    assert_eq!(values(&sandbox, "joined"), STORED);

    sandbox.copy_in("tests/data/corpus-v1", "old");
    sandbox.write("one.csv", "game_id,ply,surprise,rank\n0,1,0.5,1\n");
    sandbox.ok(&["attach", "old", "one.csv"]);
    sandbox.ok(&["upgrade", "old"]);
    assert_eq!(values(&sandbox, "old"), "1,0.5,1");
}

#[test]
fn the_tablebases_must_be_named() {
    let sandbox = Sandbox::with_corpus(FEW);
    sandbox.fails(&["search", "c", "wdl(board) = 2"], "--syzygy");
    sandbox.fails(&["search", "c", "dtz > 0", "--syzygy", "c"], "has no Syzygy table");
    sandbox.fails(&["search", "c", "wdl = 2", "--syzygy", "absent"], "absent");
}

/// Only a debug build has the fault points.
#[cfg(debug_assertions)]
#[test]
fn a_fault_at_any_step_leaves_the_old_values_or_the_new() {
    let sandbox = attached();
    sandbox.write("more.csv", "game_id,ply,surprise,rank\n0,2,0.5,4\n");
    let new = STORED.replace("2,0.25,-1", "2,0.5,4");
    for action in ["kill", "fail"] {
        for point in 1.. {
            sandbox.ok(&["attach", "c", "model.csv"]);
            assert_eq!(sandbox.files("c").iter().filter(|file| file.ends_with(".attachment")).count(), 2);
            let mut command = sandbox.program(crate::support::BINARY, &["attach", "c", "more.csv"]);
            let output = command.env("PLYSCAN_FAULT", format!("{action}:{point}")).output().unwrap();
            let after = values(&sandbox, "c");
            match output.status.code() {
                Some(0) => assert_eq!(after, new),
                Some(1) => assert_eq!(after, STORED),
                _ => assert!(after == STORED || after == new, "{action}:{point}"),
            }
            if !String::from_utf8_lossy(&output.stderr).contains("fault point") {
                assert!(point > 5);
                break;
            }
        }
    }
}

#[test]
fn the_row_numbers_of_pandas_and_r_are_left_out() {
    for table in [",game_id,ply,s\n0,0,1,0.5\n", "\"\",\"game_id\",\"ply\",\"s\"\n\"1\",0,1,0.5\n"] {
        let sandbox = Sandbox::with_corpus(FEW);
        sandbox.write("frame.csv", table);
        assert!(sandbox.both(&["attach", "c", "frame.csv"]).1.contains("this will attach s to 1 game"));
    }
}

#[cfg(feature = "sql")]
#[test]
fn an_export_of_plies_has_the_columns() {
    let exported = attached().ok(&["export", "c", "plies", "--format", "csv"]);
    assert!(exported.lines().next().unwrap().ends_with(",surprise,rank"));
}
