//! These tests read several corpora as one.

use std::fs;

use crate::support::{ANNOTATED, FEW, SAMPLE, Sandbox, in_repository};

/// Returns a sandbox with five corpora in `months`, of all ages and kinds, and with their join `c`.
fn with_months() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.ok(&["subset", SAMPLE, "--where", "year = 2024", "-o", "months/2024"]);
    sandbox.ok(&["subset", SAMPLE, "--where", "year = 2025", "-o", "months/2025"]);
    sandbox.ok(&["index", "months/2025", "fork"]);
    sandbox.ok(&[
        "compile",
        ANNOTATED,
        &in_repository("tests/data/trees.pgn"),
        "-o",
        "months/notes",
        "--lean",
    ]);
    sandbox.copy_in("tests/data/corpus-v1", "months/old-1");
    sandbox.copy_in("tests/data/corpus-v2-indexed", "months/old-2");
    sandbox.write("months/README.txt", "These are my games.");
    sandbox.ok(&["join", "months", "-o", "c"]);
    sandbox
}

#[test]
fn a_union_answers_as_its_join_does() {
    let sandbox = with_months();
    // The join has no gaps in its ids, so these commands show none past the first old corpus.
    let commands: [&[&str]; 11] = [
        &["search", "fork", "--columns", "white,date,ply,san"],
        &["search", "player('Stockfish 2400') and Held(rook_ending, 4)", "--sort", "-date", "--limit", "9"],
        &["search", "comment('*') or checkmate", "--format", "pgn"],
        &["explore", "1.e4", "--depth", "2"],
        &["players"],
        &["heatmap", "N"],
        &["report", "--player", "Stockfish 2400"],
        &["export", "moves", "--columns", "fen,uci,white,clock_before", "--per-game", "2", "--format", "csv"],
        &["sql", "SELECT white, count(*), max(acpl(score, 'white')) FROM games GROUP BY 1 ORDER BY 1"],
        &[
            "sql",
            "SELECT san, count(*) FROM plies JOIN games USING (game_id) WHERE games.result = '1-0' GROUP BY 1 ORDER BY 1",
        ],
        &["sql", "SELECT ply, kind, text FROM annotations ORDER BY 1, 2, 3"],
    ];
    for command in commands {
        let on = |corpus: &str| sandbox.ok(&[&command[..1], &[corpus], &command[1..]].concat());
        assert_eq!(on("months/*"), on("c"), "{command:?}");
    }
    assert_eq!(sandbox.ok(&["verify", "months"]), sandbox.ok(&["verify", "c"]));
    assert!(sandbox.ok(&["info", "months"]).contains("corpora"));
}

#[test]
fn a_game_keeps_its_corpus_and_its_id_there() {
    let sandbox = Sandbox::new();
    for name in ["years/1/a", "years/2/a"] {
        sandbox.ok(&["compile", ANNOTATED, "-o", name]);
    }
    sandbox.ok(&["remove", "years/1/a", "--where", "tag(Event, Plain)", "--yes"]);
    sandbox.write("own.csv", "game_id,ply,mark\n1,2,7\n");
    sandbox.ok(&["attach", "years/2/a", "own.csv"]);
    #[cfg(unix)]
    std::os::unix::fs::symlink("a", sandbox.path("years/2/latest")).unwrap();

    let ids = "SELECT game_id, corpus, corpus_game_id FROM games ORDER BY 1";
    assert_eq!(sandbox.rows("./years/*/*", ids), "0,1/a,0\n2,1/a,2\n3,2/a,0\n4,2/a,1\n5,2/a,2");
    assert_eq!(sandbox.rows("years/1", ids), "0,a,0\n2,a,2");
    let marked = [
        "search",
        "years/*/a",
        "column(mark) = 7",
        "--columns",
        "game_id,corpus,corpus_game_id,san",
        "--sort",
        "-corpus",
    ];
    assert_eq!(sandbox.listed(&marked), "4,2/a,1,c5");
    assert_eq!(
        sandbox.rows("years/*/a", "SELECT corpus, count(*) FROM moves GROUP BY 1 ORDER BY 1"),
        "1/a,9\n2/a,11"
    );
}

#[test]
fn a_filter_on_the_date_or_the_corpus_opens_only_those_that_fit() {
    let sandbox = with_months();
    let count =
        |filter: &str| sandbox.rows("months/20*", &format!("SELECT count(*) FROM games WHERE {filter}"));
    let of_2025 = count("year = 2025");
    fs::remove_dir_all(sandbox.path("months/2024/scan")).unwrap();
    for filter in
        ["year = 2025", "corpus = '2025'", "right(corpus, 1) = '5'", "corpus > '2024' OR date > '2030-01-01'"]
    {
        assert_eq!(count(filter), of_2025, "{filter}");
    }
    assert_eq!(sandbox.ok(&["search", "months/20*", "year = 2025", "--count"]).trim(), of_2025);
    sandbox.fails(&["search", "months", "checkmate", "--count"], "2024");

    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("unmounted/2023", sandbox.path("months/2023")).unwrap();
        sandbox.fails(&["info", "months"], "2023: this link leads nowhere");
        fs::remove_file(sandbox.path("months/2023")).unwrap();
    }
    sandbox.fails(&["sql", "c", "SELECT * FROM read_plies('months')"], "reads one corpus");
    fs::remove_file(sandbox.path("months/2025/plyscan.json")).unwrap();
    sandbox.fails(&["info", "months"], "2025: is part of a corpus");
}

#[test]
fn a_pattern_that_the_shell_has_expanded_draws_a_hint() {
    let sandbox = Sandbox::new();
    sandbox.ok(&["compile", FEW, "-o", "months/a"]);
    sandbox.ok(&["compile", FEW, "-o", "months/b"]);
    sandbox.fails(&["explore", "months/a", "months/b"], "a pattern in quotes");
    let refused = sandbox.run(&["search", "months/a", "months/b", "checkmate"]);
    assert!(String::from_utf8_lossy(&refused.stderr).contains("a pattern in quotes"));
}

#[test]
fn no_command_changes_a_union() {
    let sandbox = Sandbox::new();
    sandbox.ok(&["compile", FEW, "-o", "months/a"]);
    sandbox.ok(&["compile", FEW, "-o", "months/b"]);
    sandbox.write("own.csv", "game_id,ply,mark\n0,1,7\n");
    let before = sandbox.files("months");
    for union in ["months", "months/*"] {
        let commands: [&[&str]; 10] = [
            &["compile", FEW, "-o", union, "--append"],
            &["compile", FEW, "-o", union, "--overwrite"],
            &["join", "months/a", "-o", union, "--append"],
            &["remove", union, "--where", "checkmate", "--yes"],
            &["rename", union, "Alpha", "Omega", "--yes"],
            &["index", union, "fork"],
            &["attach", union, "own.csv"],
            &["analyse", union],
            &["compact", union],
            &["upgrade", union],
        ];
        commands.iter().for_each(|command| sandbox.fails(command, "names several corpora"));
        sandbox.fails(
            &["subset", union, "--where", "checkmate", "-o", "months/a", "--overwrite"],
            "that the games come from",
        );
        sandbox.fails(&["subset", union, "--where", "checkmate", "-o", "./months/new"], "count twice");
    }
    sandbox.fails(&["join", "months", "-o", "months/all"], "count twice");
    assert_eq!(sandbox.files("months"), before);
}
