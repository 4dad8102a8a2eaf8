//! Output harms no input, and is whole or not there.

use std::fs;

use crate::support::{BINARY, FEW, Sandbox};

const LOST: &str = "is read by this command";

#[test]
fn no_output_replaces_a_file_that_the_command_reads() {
    let (sandbox, games) = (Sandbox::new(), fs::read_to_string(FEW).unwrap());
    let files =
        [("a.pgn", &*games), ("in/b.pgn", &games), ("mine.txt", "define x = gm"), ("w.txt", "queen = 9")];
    files.iter().for_each(|(name, text)| sandbox.write(name, text));
    fs::hard_link(sandbox.path("a.pgn"), sandbox.path("link.pgn")).unwrap();
    let commands = [
        "search a.pgn gm -o a.pgn",
        "search a.pgn gm -o in/../a.pgn",
        "search a.pgn gm -o link.pgn",
        "search a.pgn x --library mine.txt -o mine.txt",
        "power a.pgn 0 --weights w.txt -o w.txt",
        "heatmap a.pgn N --svg a.pgn",
        "compile in -o c --dedupe --list-duplicates in/b.pgn",
    ];
    for command in commands {
        sandbox.fails(&command.split(' ').collect::<Vec<_>>(), LOST);
    }
    sandbox.fails(&["power", "a.pgn", "0", "--svg", "x", "-o", "x"], "two outputs");
    assert!(files.iter().all(|(name, text)| sandbox.read(name) == *text));
}

#[cfg(feature = "sql")]
#[test]
fn nor_a_file_that_sql_reads() {
    let sandbox = Sandbox::with_corpus(FEW);
    sandbox.ok(&["export", "c", "plies", "-o", "p.parquet"]);
    sandbox.write("t.csv", "a\n1\n");
    sandbox.write("q.txt", "SELECT 1");
    let external = "CREATE EXTERNAL TABLE t STORED AS CSV LOCATION 't*.csv'";
    sandbox.fails(&["sql", "c", "SELECT ply FROM read_plies('p.parquet')", "-o", "p.parquet"], LOST);
    sandbox.fails(&["sql", "c", &format!("{external}; SELECT * FROM t"), "-o", "t.csv"], LOST);
    sandbox.fails(&["sql", "c", &format!("{external}; COPY (SELECT 2 AS a) TO 't.csv'")], LOST);
    sandbox.fails(&["sql", "c", "COPY (SELECT 1) TO 'c/games/x.parquet'"], "inside the corpus");
    sandbox.fails(&["sql", "c", "COPY (SELECT 1) TO 'c/games/' STORED AS PARQUET"], "inside the corpus");
    sandbox.fails(&["sql", "c", "-f", "q.txt", "-o", "q.txt"], LOST);
    let mut piped = sandbox.program(BINARY, &["sql", "c", "-o", "q.txt"]);
    assert!(!piped.stdin(fs::File::open(sandbox.path("q.txt")).unwrap()).output().unwrap().status.success());
    assert_eq!([sandbox.read("t.csv"), sandbox.read("q.txt")], ["a\n1\n", "SELECT 1"]);
}

#[test]
fn no_output_goes_into_a_corpus() {
    let sandbox = Sandbox::with_corpus(FEW);
    let before = sandbox.files("c");
    for output in ["c/plyscan.json", "c/new.csv", "c/games/new.parquet", "c/scan/../plies/000000.parquet"] {
        sandbox.fails(&["search", FEW, "gm", "-o", output], "inside the corpus");
    }
    sandbox.fails(&["graph", "c", "-o", "c/graph"], "inside the corpus");
    sandbox.fails(&["compile", FEW, "-o", "c/games", "--overwrite"], "inside the corpus");
    assert_eq!(sandbox.files("c"), before);
    fs::create_dir(sandbox.path("c/mine")).unwrap();
    (0..2).for_each(|_| drop(sandbox.ok(&["search", "c", "gm", "-o", "c/mine/found.csv"])));
}

#[test]
fn a_name_that_promises_another_format_is_refused() {
    let sandbox = Sandbox::with_corpus(FEW);
    let commands = [
        "search c gm -o x.XLSX",
        "search c gm --count -o x.csv.gz",
        "show c 0 -o x.png",
        "power c 0 -o x.csv",
        "info c -o x.png",
    ];
    for command in commands {
        sandbox.fails(&command.split(' ').collect::<Vec<_>>(), "does not write");
    }
    sandbox.ok(&["search", "c", "checkmate", "--count", "-o", "x.out"]);
    sandbox.ok(&["search", "c", "checkmate", "--count", "-o", "x.parquet"]);
    sandbox.ok(&["search", "c", "checkmate", "--format", "csv", "-o", "x.xls"]);
    assert_eq!(sandbox.read("x.out"), "1\n");
    assert!(fs::read(sandbox.path("x.parquet")).unwrap().starts_with(b"PAR1"));
}

#[cfg(feature = "sql")]
#[test]
fn a_file_holds_one_result_with_distinct_names() {
    let sandbox = Sandbox::with_corpus(FEW);
    let twins =
        "SELECT a.white, b.white, 1 AS white_1 FROM games a JOIN games b ON b.game_id = 2 AND a.game_id = 0";
    assert_eq!(
        sandbox.ok(&["sql", "c", twins, "--format", "json"]),
        "{\"white\":\"Alpha\",\"white_2\":\"Beta\",\"white_1\":1}\n"
    );
    sandbox.ok(&[
        "sql",
        "c",
        "CREATE TABLE t (a INT); INSERT INTO t VALUES (7); SELECT * FROM t",
        "-o",
        "x.csv",
    ]);
    sandbox.fails(&["sql", "c", "SELECT 1; SELECT 2", "-o", "x.csv"], "holds one result");
    assert_eq!(sandbox.read("x.csv"), "a\n7\n");

    let categories = "SELECT arrow_cast(CAST(value AS TEXT), 'Dictionary(Int32, Utf8)') FROM range(20000)";
    sandbox.ok(&["sql", "c", categories, "-o", "x.arrow"]);
    let batches = plyscan::arrow::ipc::reader::FileReader::try_new(
        fs::File::open(sandbox.path("x.arrow")).unwrap(),
        None,
    );
    assert_eq!(batches.unwrap().map(|batch| batch.unwrap().num_rows()).sum::<usize>(), 20000);
}

#[cfg(target_os = "linux")]
#[test]
fn a_regular_file_is_replaced_also_below_dev_and_keeps_its_mode() {
    use std::os::unix::fs::PermissionsExt;
    let (sandbox, folder) = (Sandbox::with_corpus(FEW), tempfile::tempdir_in("/dev/shm").unwrap());
    let file = folder.path().join("count.txt");
    fs::write(&file, "old\n").unwrap();
    fs::set_permissions(&file, fs::Permissions::from_mode(0o640)).unwrap();
    sandbox.ok(&["search", "c", "checkmate", "--count", "-o", file.to_str().unwrap()]);
    assert_eq!(fs::read_to_string(&file).unwrap(), "1\n");
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[cfg(feature = "sql")]
#[test]
fn a_kill_leaves_neither_a_draft_nor_a_spill_file() {
    use std::io::BufRead;
    let sandbox = Sandbox::with_corpus(FEW);
    fs::create_dir(sandbox.path("out")).unwrap();
    // Its warning shows that the query is about to start.
    sandbox.write("mine.ply", "define fen = gm");
    let endless = "SELECT value FROM range(1000000000000) ORDER BY value % 7";
    let arguments = ["sql", "c", endless, "--memory-limit", "4M", "--library", "mine.ply", "-o", "out/x.csv"];
    let mut command = sandbox.program(BINARY, &arguments);
    let mut child =
        command.env("TMPDIR", sandbox.path("out")).stderr(std::process::Stdio::piped()).spawn().unwrap();
    std::io::BufReader::new(child.stderr.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
    std::thread::sleep(std::time::Duration::from_secs(1));
    assert!(child.try_wait().unwrap().is_none());
    child.kill().and_then(|()| child.wait()).unwrap();
    assert_eq!(fs::read_dir(sandbox.path("out")).unwrap().count(), 0);
}

#[cfg(feature = "sql")]
#[test]
fn insert_writes_no_files() {
    let sandbox = Sandbox::with_corpus(crate::support::FEW);
    sandbox.write("mine/a.csv", "a\nx\n");
    let sql =
        "CREATE EXTERNAL TABLE t (a TEXT) STORED AS CSV LOCATION 'mine/'; INSERT INTO t VALUES ('=1+1')";
    sandbox.fails(&["sql", "c", sql], "write COPY");
    assert_eq!(sandbox.files("mine").len(), 1);
    sandbox.fails(&["sql", "c", "SELECT cardinality(tags) ^ 2 FROM games"], "power");
}
