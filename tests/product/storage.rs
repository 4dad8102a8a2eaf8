use std::fs;
use std::io::Write;
use std::process::Stdio;
use std::time::Duration;

use crate::support::{ANNOTATED, BINARY, FEW, SAMPLE, Sandbox, in_repository};

/// Never write these corpora again: they stand for those that users have stored.
#[cfg(feature = "sql")]
#[test]
fn a_stored_corpus_of_each_format_version_opens_whole() {
    let sandbox = Sandbox::with_corpus(FEW);
    let assert_same = |stored: &str| {
        for sql in [
            "SELECT * FROM games ORDER BY game_id",
            "SELECT * FROM plies ORDER BY game_id, ply",
            "SELECT * FROM annotations",
            "SELECT line, reason FROM rejects",
        ] {
            assert_eq!(sandbox.rows(stored, sql), sandbox.rows("c", sql));
        }
        let query = "on('n', g1) or white_elo_ge(66000) and queens_off";
        assert_eq!(sandbox.ok(&["search", stored, query, "--count"]), "2\n");
        sandbox.ok(&["verify", stored])
    };
    assert_eq!(assert_same(&in_repository("tests/data/corpus-v1")), "ok: 4 games and 19 half-moves\n");
    sandbox.copy_in("tests/data/corpus-v1", "upgraded");
    sandbox.ok(&["upgrade", "upgraded"]);
    assert_same("upgraded");

    sandbox.ok(&["compile", ANNOTATED, "-o", "c", "--append"]);
    sandbox.ok(&["remove", "c", "--where", "tag(Event, Plain)"]);
    assert_eq!(assert_same(&in_repository("tests/data/corpus-v2")), "ok: 6 games and 28 half-moves\n");
}

/// Nor this one. `verify` makes each index afresh, so it fails if the layout of one has changed.
#[test]
fn the_stored_indexes_of_version_2_keep_their_meaning() {
    let (sandbox, stored) = (Sandbox::new(), in_repository("tests/data/corpus-v2-indexed"));
    assert_eq!(sandbox.ok(&["verify", &stored]), "ok: 7 games and 27 half-moves\n");
    let after_e5 = "position('rnbqkbnr/pppp1ppp/8/4p3/4P3/8/PPPP1PPP/RNBQKBNR w')";
    for (query, games) in
        [(after_e5, "5\n"), ("material(KQRvKR)", "1\n"), ("checkmate", "1\n"), ("in_check", "2\n")]
    {
        assert_eq!(sandbox.ok(&["search", &stored, query, "--count"]), games, "{query}");
    }
}

#[cfg(feature = "sql")]
#[test]
fn appending_keeps_ids_and_dedupe_skips_what_is_there() {
    let sandbox = Sandbox::with_corpus(FEW);
    let reader = plyscan::Corpus::open(sandbox.path("c")).unwrap();
    sandbox.write("more.pgn", "[White \"New\"] 1. c4 *\n[White \"New\"] 1. c4 *");
    let (_, summary) = sandbox.both(&["compile", FEW, "more.pgn", "-o", "c", "--append", "--dedupe"]);
    assert!(summary.contains("compiled 1 game,") && summary.contains("5 duplicates skipped"), "{summary}");
    assert_eq!(
        sandbox.rows("c", "SELECT game_id FROM search('white_name(Alpha) or white_name(New)') ORDER BY 1"),
        "0\n4"
    );
    sandbox.ok(&["verify", "c"]);
    sandbox.ok(&["compile", "more.pgn", "-o", "c", "--overwrite"]);
    assert_eq!((reader.games(), reader.verify().ok(), sandbox.games("c")), (4, Some(()), 2));
}

#[test]
fn nothing_is_overwritten_unasked_and_no_foreign_file_is_deleted() {
    let sandbox = Sandbox::with_corpus(FEW);
    sandbox.fails(&["compile", FEW, "-o", "c"], "already holds a corpus");
    sandbox.fails(&["compile", FEW, "-o", "c", "--append", "--lean"], "is not lean");
    sandbox.write("mine/games/000000.parquet", "mine");
    sandbox.fails(&["compile", FEW, "-o", "mine", "--append"], "is not empty");
    assert_eq!(sandbox.files("mine").len(), 1);
    (0..2).for_each(|_| drop(sandbox.ok(&["compile", FEW, "-o", "mine", "--overwrite"])));
    assert_eq!(
        (sandbox.read("mine/games/000000.parquet").as_str(), sandbox.files("mine/games").len()),
        ("mine", 2)
    );
}

#[cfg(feature = "sql")]
#[test]
fn a_second_writer_is_refused_while_readers_go_on() {
    let sandbox = Sandbox::with_corpus(FEW);
    let mut writer = sandbox
        .program(BINARY, &["compile", "-", "-o", "c", "--append"])
        .stdin(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    while !sandbox.path("c/.plyscan-staging").exists() {
        assert!(writer.try_wait().unwrap().is_none());
        std::thread::sleep(Duration::from_millis(5));
    }
    sandbox.fails(&["compile", FEW, "-o", "c", "--append"], "another process is writing");
    assert_eq!(sandbox.rows("c", "SELECT count(*) FROM games"), "4");
    writer.stdin.take().unwrap().write_all(b"1. e4 *").unwrap();
    assert!(writer.wait().unwrap().success());
    assert_eq!(sandbox.games("c"), 5);
}

/// The corpus is the old one or the new one, and after the next run the folder holds nothing else.
fn assert_whole_and_tidied(sandbox: &Sandbox, games: [u64; 2]) {
    let corpus = plyscan::Corpus::open(sandbox.path("c")).unwrap();
    assert!(games.contains(&corpus.games()), "{} games", corpus.games());
    corpus.verify().unwrap();
    // Windows keeps the files of an open corpus in the trash.
    drop(corpus);
    let mut options = plyscan::CompileOptions::default();
    options.mode = plyscan::Mode::Overwrite;
    plyscan::compile(&[FEW], sandbox.path("c"), &options).unwrap();
    assert_eq!(sandbox.files("c").len(), 7, "{:?}", sandbox.files("c"));
}

/// Only a debug build has the fault points.
#[cfg(debug_assertions)]
#[test]
fn a_kill_or_a_failure_at_any_point_of_a_commit_leaves_a_whole_corpus() {
    let sandbox = Sandbox::with_corpus(FEW);
    sandbox.write("more.pgn", "1. e4 e5 2. Nf3 *\n".repeat(10));
    let mut points = std::collections::BTreeSet::new();
    for (action, flag, new_games) in [
        ("kill", "--append", 14),
        ("kill", "--overwrite", 10),
        ("fail", "--append", 14),
        ("fail", "--overwrite", 10),
    ] {
        for point in 1.. {
            let mut writer = sandbox.program(BINARY, &["compile", "more.pgn", "-o", "c", flag]);
            let output = writer.env("PLYSCAN_FAULT", format!("{action}:{point}")).output().unwrap();
            let log = String::from_utf8(output.stderr).unwrap();
            let name = log.split("fault point ").nth(1).map(|rest| rest.trim().to_owned());
            let games = match (output.status.code(), name.as_deref()) {
                (Some(0), _) | (Some(99), Some("retire")) => [new_games; 2],
                (Some(99), Some("clear")) => [4, new_games],
                (Some(1 | 99), Some(_)) => [4; 2],
                _ => panic!("{action}:{point} {flag}: {log}"),
            };
            assert_whole_and_tidied(&sandbox, games);
            let Some(name) = name else { break };
            points.insert(name);
        }
    }
    assert_eq!(Vec::from_iter(points), ["append", "clear", "journal", "move", "plyscan.json", "retire"]);
}

#[test]
fn a_corpus_whose_manifest_is_damaged_or_lost_is_replaced_whole() {
    let sandbox = Sandbox::with_corpus(FEW);
    for damage in [Some("{\"format_version\": 1, \"le"), Some(""), None] {
        sandbox.ok(&["compile", FEW, "-o", "c", "--append"]);
        match damage {
            Some(text) => sandbox.write("c/plyscan.json", text),
            None => fs::remove_file(sandbox.path("c/plyscan.json")).unwrap(),
        }
        sandbox.write("c/games/000099.parquet", "mine");
        assert_eq!(sandbox.run(&["compile", FEW, "-o", "c", "--append"]).status.code(), Some(1));
        sandbox.ok(&["compile", FEW, "-o", "c", "--overwrite"]);
        fs::remove_file(sandbox.path("c/games/000099.parquet")).unwrap();
        assert_eq!((sandbox.games("c"), sandbox.files("c").len()), (4, 7));
    }
}

#[test]
fn skipped_games_are_listed_with_their_twins() {
    let sandbox = Sandbox::with_corpus(FEW);
    sandbox.write(
        "more.pgn",
        "[White \"Tal, Mikhail\"] 1. c4 *\n[Event \"No moves\"] *\n[White \"Tal,M\"] 1. c4 *",
    );
    sandbox.ok(&[
        "compile",
        "more.pgn",
        "-o",
        "c",
        "--append",
        "--dedupe",
        "--list-duplicates",
        "skipped.csv",
    ]);
    assert_eq!(sandbox.read("skipped.csv"), "file,line,game_id\nmore.pgn,2,3\nmore.pgn,3,4\n");
}

#[cfg(unix)]
#[test]
fn a_failed_write_is_named_and_leaves_the_old_corpus() {
    let sandbox = Sandbox::with_corpus(FEW);
    for blocks in [0, 1, 8, 30, 100, 250] {
        let script = format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$0\" compile \"$1\" -o c --overwrite");
        let output = sandbox.program("sh", &["-c", &script, BINARY, SAMPLE]).output().unwrap();
        let error = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(1) && error.contains("File too large") && error.contains("c/"),
            "{blocks}: {error}"
        );
        assert_whole_and_tidied(&sandbox, [4, 4]);
    }
}

#[cfg(feature = "sql")]
#[test]
fn damage_to_any_file_is_a_clear_error() {
    let sandbox = Sandbox::with_corpus(FEW);
    let everything = "SELECT max(fen(board)), max(clock), max(white), max(white_elo), max(event), (SELECT max(reason) FROM rejects) FROM plies WHERE queens_off(board) OR ply > 0";
    let intact = sandbox.rows("c", everything);
    for file in sandbox.files("c").iter().filter(|file| !file.contains(".plyscan")) {
        let bytes = fs::read(sandbox.path(file)).unwrap();
        let mut flipped = bytes.clone();
        flipped[bytes.len() / 2] ^= 1;
        for damaged in [&flipped[..], &bytes[..bytes.len() / 2]] {
            sandbox.write(file, damaged);
            sandbox.fails(&["verify", "c"], &format!("{file} is damaged"));
            let query = sandbox.run(&["sql", "c", everything, "--format", "csv"]);
            let refused = query.status.code() == Some(1)
                && String::from_utf8_lossy(&query.stderr).contains("is damaged");
            assert!(refused || String::from_utf8_lossy(&query.stdout).contains(&intact), "{file}: {query:?}");
        }
        fs::remove_file(sandbox.path(file)).unwrap();
        sandbox.fails(&["info", "c"], if file.ends_with(".json") { "not a corpus" } else { "it is missing" });
        sandbox.write(file, bytes);
    }
    sandbox.write("c/plyscan.json", r#"{"format_version": 4, "shape": "new"}"#);
    sandbox.fails(&["info", "c"], "format version 4 is newer");
    sandbox.fails(&["compile", FEW, "-o", "c", "--overwrite"], "format version 4 is newer");
}
