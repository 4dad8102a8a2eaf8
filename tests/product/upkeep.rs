use std::collections::BTreeSet;
use std::fs;

use plyscan::{Corpus, Mode};

use crate::support::{ANNOTATED, BINARY, FEW, Sandbox, in_repository, without_heading};

/// The first columns of a search.
fn found(sandbox: &Sandbox, corpus: &str, query: &str, columns: usize) -> Vec<String> {
    let rows = without_heading(&sandbox.ok(&["search", corpus, query, "--format", "csv"]));
    rows.lines().map(|row| row.split(',').take(columns).collect::<Vec<_>>().join(",")).collect()
}

#[test]
fn games_are_removed_edited_and_renamed_under_their_ids() {
    let sandbox = Sandbox::with_corpus(ANNOTATED);
    let says = |arguments: &[&str], expected: &str| {
        let (_, log) = sandbox.both(arguments);
        assert!(log.contains(expected), "{arguments:?}: {log}");
    };
    says(&["remove", "c", "--where", "white_name(Beta)"], "this will remove 1 game\n");
    says(&["remove", "c", "--where", "white_name(Beta)"], "nothing to do");
    sandbox.fails(&["show", "c", "2"], "there is no game 2: it has been removed");
    sandbox.ok(&["compile", ANNOTATED, "-o", "c", "--append"]);
    says(&["remove", "c", "--duplicates", "--yes"], "remove 2 games");
    says(
        &["edit", "c", "--where", "white_name(Delta)", "--set", "WhiteElo=2500", "--set", "Note=a=b"],
        "of 1 game",
    );
    says(&["rename", "c", "Alpha", "Epsilon"], "in 2 games");
    sandbox.write("pairs.csv", "Beta,Zeta\nNobody,Else\n");
    says(&["rename", "c", "--file", "pairs.csv"], "no game has the player \"Nobody\"");
    says(&["compact", "c"], "merge the segments of 3 games");
    assert_eq!(
        found(&sandbox, "c", "min_ply(0)", 4),
        ["0,Epsilon,Delta,", "1,Delta,Epsilon,2500", "5,Zeta,,"]
    );
    assert_eq!(found(&sandbox, "c", "tag(Note, 'a=b')", 1), ["1"]);
    sandbox.ok(&["verify", "c"]);

    says(&["subset", "c", "--where", "comment('*zugzwang*')", "-o", "part"], "copy 2 games to part");
    assert_eq!(found(&sandbox, "part", "comment('*zugzwang*')", 2), ["0,Epsilon", "1,Zeta"]);
    sandbox.fails(&["subset", "c", "--where", "checkmate", "-o", "c", "--overwrite"], "the games come from");
    says(&["join", "part", "c", "-o", "both", "--dedupe"], "copy 3 games, and skip 2 duplicates");
    sandbox.fails(&["remove", FEW, "--duplicates"], "is a file, and a corpus is a folder");
    sandbox.fails(&["compact", "nowhere"], "no such corpus");
    assert!(!sandbox.path("nowhere").exists());
}

#[test]
fn rejects_are_written_mended_and_cleared() {
    let sandbox = Sandbox::with_corpus(FEW);
    sandbox.ok(&["rejects", "c", "--clear", "-o", "mend.pgn"]);
    let text = sandbox.read("mend.pgn");
    assert!(
        text.starts_with("% ") && text.ends_with("\n[Event \"Refused\"]\n\n1. e4 e5 2. Ke3 *\n\n"),
        "{text}"
    );
    assert_eq!(sandbox.ok(&["rejects", "c"]), "");
    sandbox.write("mend.pgn", text.replace("Ke3", "Ke2").repeat(2));
    sandbox.ok(&["compile", "mend.pgn", "-o", "c", "--append", "--strict"]);
    assert_eq!(sandbox.ok(&["verify", "c"]), "ok: 6 games and 25 half-moves\n");
}

#[test]
fn a_corpus_of_the_first_release_takes_appends_and_joins() {
    let (sandbox, stored) = (Sandbox::with_corpus(ANNOTATED), in_repository("tests/data/corpus-v1"));
    sandbox.copy_in("tests/data/corpus-v1", "old");
    sandbox.ok(&["compile", ANNOTATED, "-o", "old", "--append"]);
    sandbox.ok(&["join", &stored, "c", "-o", "joined"]);
    assert!(sandbox.ok(&["info", "old"]).contains("old segments    1 "));
    for corpus in ["old", "joined"] {
        assert_eq!(sandbox.ok(&["verify", corpus]), "ok: 7 games and 30 half-moves\n");
        assert_eq!(found(&sandbox, corpus, "clock(white, <, 60) or nag('!!')", 1), ["0", "4"]);
    }
}

#[test]
fn info_counts_what_the_games_have_in_either_version() {
    let sandbox = Sandbox::with_corpus(FEW);
    sandbox.copy_in("tests/data/corpus-v1", "old");
    for corpus in ["c", "old"] {
        let info: serde_json::Value =
            serde_json::from_str(&sandbox.ok(&["info", corpus, "--format", "json"])).unwrap();
        let having = ["clocks", "evaluations", "ratings", "dates"]
            .map(|name| info[format!("games_with_{name}")].as_u64());
        assert_eq!(having, [1, 1, 1, 2].map(Some));
        assert_eq!(
            (info["moves_bytes"].as_u64(), info["headers_bytes"].as_u64()),
            (Some(2 * 19), Some(36 * 4))
        );
        let files = walkdir::WalkDir::new(sandbox.path(corpus)).min_depth(2).into_iter().flatten();
        assert_eq!(info["bytes"], files.map(|file| file.metadata().unwrap().len()).sum::<u64>());
    }
}

/// Only a debug build has the fault points.
#[cfg(debug_assertions)]
#[test]
fn a_fault_at_any_step_of_a_change_leaves_the_old_corpus_or_the_new() {
    let sandbox = Sandbox::new();
    let state = || {
        let corpus = Corpus::open(sandbox.path("c")).unwrap();
        corpus.verify().unwrap();
        let games: Vec<_> = (0..8).map(|id| corpus.pgn(&[id]).ok()).collect();
        (games, sandbox.read("c/plyscan.json"))
    };
    let mut points = BTreeSet::new();
    for (stored, command) in [
        ("corpus-v1", &["upgrade", "c"][..]),
        ("corpus-v2", &["remove", "c", "--where", "played_by(Alpha)"]),
        ("corpus-v2", &["edit", "c", "--where", "white_name(Beta)", "--set", "Event=Edited"]),
        ("corpus-v2", &["compact", "c"]),
        ("corpus-v2", &["rejects", "c", "--clear"]),
    ] {
        let restore = || sandbox.copy_in(&format!("tests/data/{stored}"), "c");
        restore();
        let old = state();
        sandbox.ok(command);
        let (new, files) = (state(), sandbox.files("c"));
        assert_ne!(old, new);
        for action in ["kill", "fail"] {
            for point in 1.. {
                restore();
                let output = sandbox
                    .program(BINARY, command)
                    .env("PLYSCAN_FAULT", format!("{action}:{point}"))
                    .output()
                    .unwrap();
                let (log, after) = (String::from_utf8(output.stderr).unwrap(), state());
                match output.status.code() {
                    Some(0) => assert_eq!(after, new),
                    Some(1) => assert_eq!(after, old),
                    _ => assert!(log.contains("killed at") && (after == old || after == new), "{log}"),
                }
                // The same command again finishes the job, and clears the remains.
                sandbox.ok(command);
                assert_eq!((&state(), &sandbox.files("c")), (&new, &files), "{command:?} {action}:{point}");
                match log.split("fault point ").nth(1) {
                    Some(name) => drop(points.insert(name.trim().to_owned())),
                    None if action == "kill" || point > 30 => break,
                    // A failure after the commit is left to the next writer.
                    None => {}
                }
            }
        }
    }
    assert_eq!(
        Vec::from_iter(points),
        ["append", "clear", "copy", "journal", "move", "plyscan.json", "retire"]
    );
}

/// More segments than are kept open, and than there are file handles.
#[cfg(unix)]
#[test]
fn many_segments_need_few_files_open() {
    let sandbox = Sandbox::new();
    sandbox.write("one.pgn", "1. e4 *");
    sandbox.ok(&["compile", "one.pgn", "-o", "one", "--lean"]);
    plyscan::join(&vec![Corpus::open(sandbox.path("one")).unwrap(); 600], sandbox.path("c"), Mode::Create)
        .unwrap();
    for (command, expected) in [
        ("search c 'on(P, e4)' --count", "600\n"),
        ("compact c", ""),
        ("verify c", "ok: 600 games and 600 half-moves\n"),
    ] {
        let output = sandbox
            .program("sh", &["-c", &format!("ulimit -n 32; exec \"$0\" {command}"), BINARY])
            .output()
            .unwrap();
        assert!(output.status.success() && output.stdout == expected.as_bytes(), "{output:?}");
    }
}

#[test]
fn a_query_opens_only_the_segments_that_can_hold_its_games() {
    let sandbox = Sandbox::new();
    for year in 2000..2012 {
        sandbox.write(
            "year.pgn",
            format!("[Date \"{year}.06.15\"] 1. e4 {{{year}}} *\n[Date \"{year}.??.??\"] 1. d4 *"),
        );
        sandbox.ok(&["compile", "year.pgn", "-o", "c", "--append"]);
    }
    for number in (0..12).filter(|&number| number != 2) {
        fs::remove_file(sandbox.path(&format!("c/scan/{number:06}.segment"))).unwrap();
    }
    sandbox.fails(&["search", "c", "on(P, e4)"], "it is missing");
    assert_eq!(found(&sandbox, "c", "date_in('2002-01-01', '2002-12-31')", 1), ["4", "5"]);
    assert_eq!(found(&sandbox, "c", "year_in(2002) and on(P, d4)", 1), ["5"]);
    #[cfg(feature = "sql")]
    for (sql, expected) in [
        ("SELECT year, white FROM games WHERE game_id = 5", "2002,"),
        ("SELECT max(san) FROM plies WHERE game_id IN (4, 5)", "e4"),
        ("SELECT game_id FROM games WHERE date BETWEEN '2002-03-01' AND '2002-12-01'", "4"),
        ("SELECT count(*) FROM games WHERE year IN (1990, 1991, 1992, 1993, 2002)", "2"),
        ("SELECT text FROM annotations WHERE game_id = 4", "2002"),
    ] {
        assert_eq!(sandbox.rows("c", sql), expected);
    }
}
