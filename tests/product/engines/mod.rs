//! `analyse` and `puzzles`, with a scripted engine. tests/python/test_engines.py has the tests with Stockfish.

mod faults;
pub mod script;

use crate::support::{FEW, Sandbox};

/// Black's second move hangs the queen, which White takes. In the second game, White misses a mate.
const GAMES: &str = r#"
[White "A"] [Black "B\nquit"] [Event "go infinite"]
1. e4 e5 2. Nf3 {setoption name Debug} Qh4 3. Nxh4 1-0

[White "A"] [Black "C"]
1. e4 e5 2. Bc4 Nc6 3. Qh5 Nf6 4. Qf3 *

[White "C"] [Black "A"]
1. d4 {[%eval 0.5]} d5 {[%eval 0.6]} 2. c4 *
"#;

fn with_games(games: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("games.pgn", games);
    sandbox.ok(&["compile", "games.pgn", "-o", "c", "--strict"]);
    script::install(&sandbox, "none", 0);
    sandbox
}

fn analyse(sandbox: &Sandbox, flags: &[&str]) -> String {
    sandbox.both(&[&["analyse", "c", "--engine", "./engine"], flags].concat()).1
}

/// Returns all that the engine has stored, and the evaluations that are in use.
fn analysis(sandbox: &Sandbox, corpus: &str) -> String {
    let columns = "ply,eval_cp,eval_mate,best_move,engine,engine_nodes";
    sandbox.listed(&["search", corpus, "max_ply(999)", "--every-ply", "--columns", columns])
}

fn at(sandbox: &Sandbox, query: &str, columns: &str) -> String {
    sandbox.listed(&["search", "c", query, "--every-ply", "--columns", columns])
}

#[test]
fn an_analysis_is_stored_beside_the_segment_and_used_everywhere() {
    let sandbox = with_games(GAMES);
    assert!(sandbox.ok(&["report", "c", "--moves", "1.e4"]).contains("`plyscan analyse` adds them"));
    let segment = std::fs::read(sandbox.path("c/scan/000000.segment")).unwrap();
    let said = analyse(&sandbox, &["--where", "white_name(A)", "--nodes", "500"]);
    assert!(said.contains("Scripted 1 will search 500 nodes in each of 14 positions of 2 games"), "{said}");
    assert_eq!(std::fs::read(sandbox.path("c/scan/000000.segment")).unwrap(), segment);

    let columns = "game_id,san,judgement,best_move,engine,engine_nodes";
    assert_eq!(
        at(&sandbox, "eval(>, 500)", columns).lines().next(),
        Some("0,Qh4,blunder,f3h4,Scripted 1,500")
    );
    assert_eq!(at(&sandbox, "played(white, Qf3)", "judgement,better_move"), "blunder,Qxf7#");
    assert!(sandbox.ok(&["info", "c"]).contains("2 games by Scripted 1, at 500 nodes"));
    let pgn = sandbox.ok(&["search", "c", "black_name(C)", "--format", "pgn"]).replace('\n', " ");
    assert!(
        pgn.contains("Nf6 { Blunder.") && pgn.contains("[%eval #1] } 4. Qf3 { Blunder. Qxf7# was best. }"),
        "{pgn}"
    );
    sandbox.ok(&["report", "c", "--player", "A", "-o", "a.html"]);
    assert!(sandbox.read("a.html").contains("4. Qxf7#"));
    sandbox.ok(&["verify", "c"]);
}

#[test]
fn a_games_own_evaluations_stay_in_use_unless_replaced_and_are_never_lost() {
    let sandbox = with_games(GAMES);
    let evals = || at(&sandbox, "white_name(C) and eval(>, -999)", "ply,eval_cp");
    analyse(&sandbox, &[]);
    let with_gap_filled = evals();
    assert!(with_gap_filled.starts_with("1,50\n2,60\n3,"), "{with_gap_filled}");
    let searches = sandbox.read("commands").matches("go nodes").count();
    assert!(analyse(&sandbox, &["--replace"]).contains("the engine's evaluations in 1 game"));
    assert!(!evals().contains(",50\n"));
    sandbox.ok(&["edit", "c", "--where", "white_name(C)", "--set", "Event=Edited"]);
    analyse(&sandbox, &[]);
    assert_eq!((evals(), sandbox.read("commands").matches("go nodes").count()), (with_gap_filled, searches));
    analyse(&sandbox, &["--replace"]);
    sandbox.ok(&["analyse", "c", "--drop"]);
    assert_eq!(evals(), "1,50\n2,60");
    assert!(!sandbox.files("c").iter().any(|file| file.ends_with(".attachment")));
}

#[test]
fn only_a_deeper_search_replaces_an_analysis() {
    let sandbox = with_games(GAMES);
    analyse(&sandbox, &["--nodes", "500"]);
    assert!(analyse(&sandbox, &["--nodes", "400"]).contains("has already analysed 3 games"));
    assert!(
        analyse(&sandbox, &["--nodes", "600", "--where", "white_name(C)"])
            .contains("the earlier analysis of 1 game")
    );
    assert_eq!(at(&sandbox, "ply(=, 0)", "engine_nodes"), "500\n500\n600");
}

#[test]
fn the_result_does_not_depend_on_the_threads() {
    let sandbox = Sandbox::new();
    script::install(&sandbox, "none", 0);
    let results = ["1", "3"].map(|threads| {
        sandbox.ok(&["subset", crate::support::SAMPLE, "--where", "max_ply(70)", "-o", "c", "--overwrite"]);
        analyse(&sandbox, &["--replace", "--threads", threads]);
        (analysis(&sandbox, "c"), sandbox.ok(&["puzzles", "c", "--engine", "./engine", "--threads", threads]))
    });
    assert!(results[0].0.lines().count() > 500 && results[0].1.lines().count() > 3);
    assert_eq!(results[0], results[1]);
}

#[test]
fn the_engine_gets_positions_and_no_text_of_a_game() {
    let sandbox = with_games(GAMES);
    sandbox.ok(&["compile", FEW, "-o", "c", "--append"]);
    sandbox.ok(&["compile", &crate::support::in_repository("tests/data/trees.pgn"), "-o", "c", "--append"]);
    analyse(&sandbox, &[]);
    sandbox.ok(&["puzzles", "c", "--engine", "./engine"]);
    assert_eq!(
        at(&sandbox, "chess960 and ply(=, 0)", "eval_cp").lines().filter(|cp| !cp.is_empty()).count(),
        1
    );
    for command in sandbox.read("commands").lines() {
        let is_known = match command.split(' ').collect::<Vec<_>>()[..] {
            ["uci" | "isready" | "ucinewgame"]
            | ["setoption", "name", "MultiPV" | "UCI_Chess960", "value", _] => true,
            ["go", "nodes", nodes] => nodes.parse::<u32>().is_ok(),
            // The engine would have failed on a position that is not legal.
            ["position", "fen", ..] => true,
            _ => false,
        };
        assert!(is_known, "{command}");
    }
}

#[test]
fn an_index_on_evaluations_follows_the_analysis() {
    let sandbox = with_games(GAMES);
    sandbox.ok(&["index", "c", "eval(>, 500)"]);
    let count = || sandbox.ok(&["search", "c", "eval(>, 500)", "--count"]);
    analyse(&sandbox, &[]);
    assert_eq!(count(), "2\n");
    sandbox.ok(&["analyse", "c", "--drop", "--where", "black_name(C)"]);
    assert_eq!(count(), "1\n");
    sandbox.ok(&["verify", "c"]);
}

#[test]
fn an_analysis_survives_every_change() {
    let sandbox = Sandbox::new();
    script::install(&sandbox, "none", 0);
    for stored in ["corpus-v1", "corpus-v2"] {
        sandbox.copy_in(&format!("tests/data/{stored}"), "c");
        analyse(&sandbox, &["--replace"]);
        let expected = analysis(&sandbox, "c");
        assert!(expected.contains("Scripted"));
        for (command, corpus) in [
            (&["subset", "c", "--where", "max_ply(999)", "-o", "other", "--overwrite"][..], "other"),
            (&["join", "c", "-o", "other", "--overwrite"], "other"),
            (&["upgrade", "c"], "c"),
            (&["edit", "c", "--where", "max_ply(999)", "--set", "Event=Edited"], "c"),
            (&["rename", "c", "Alpha", "Omega"], "c"),
            (&["compact", "c"], "c"),
        ] {
            sandbox.ok(command);
            assert_eq!(analysis(&sandbox, corpus), expected, "{stored} {command:?}");
            sandbox.ok(&["verify", corpus]);
        }
    }
}

#[test]
fn puzzles_have_their_solution_in_each_format() {
    let sandbox = with_games(GAMES);
    let puzzles = |flags: &[&str]| sandbox.ok(&[&["puzzles", "c", "--engine", "./engine"], flags].concat());
    let rows = puzzles(&["--format", "json"]);
    let rows: Vec<serde_json::Value> = rows.lines().map(|row| serde_json::from_str(row).unwrap()).collect();
    let cells = |name: &str| rows.iter().map(|row| row[name].to_string()).collect::<Vec<_>>().join(" ");
    assert_eq!(cells("solution"), r#""3. Nxh4" "4. Qxf7#""#);
    assert_eq!((cells("ply"), cells("played")), ("4 6".to_owned(), r#""Nxh4" "Qf3""#.to_owned()));
    assert!(cells("themes").contains("mate_in_1 opening"));

    let missed = |format: &str| puzzles(&["--player", "A", "--format", format]);
    assert!(missed("epd").starts_with("r1bqkb1r/pppp1ppp/2n2n2/4p2Q/2B1P3/8/PPPP1PPP/RNB1K1NR w KQkq -"));
    assert!(missed("epd").contains("bm Qxf7#;") && missed("epd").lines().count() == 1);
    assert!(missed("pgn").contains("[FEN \"r1bqkb1r/") && missed("pgn").trim_end().ends_with("4. Qxf7# *"));
    assert!(missed("html").contains("<h2>Solutions</h2>") && !missed("html").contains("Qf3"));
    assert_eq!(puzzles(&["--limit", "1", "--format", "epd"]).lines().count(), 1);
    assert_eq!(puzzles(&["--min-moves", "2", "--format", "epd"]), "");
    // The mate was missed, so only the solution shows the theme.
    assert_eq!(puzzles(&["checkmate", "--player", "A", "--format", "epd"]), missed("epd"));
    assert_eq!(puzzles(&["castled", "--player", "A", "--format", "epd"]), "");
    sandbox.fails(&["puzzles", "c", "--engine", "./engine", "--player", "Nobody"], "Nobody");
    sandbox.fails(&["puzzles", "c", "--engine", "./absent", "-o", "absent/p.pgn"], "absent/p.pgn");
}

#[test]
fn taking_back_is_a_puzzle_only_for_the_player_who_missed_it() {
    let sandbox = with_games("[White \"A\"] [Black \"B\"] 1. e4 e5 2. Nf3 Qh4 3. d3 Qxe4+ 4. Be2 *");
    let solutions = |flags: &[&str]| {
        sandbox.ok(&[&["puzzles", "c", "--engine", "./engine", "--format", "csv"], flags].concat())
    };
    assert!(solutions(&[]).contains("3. Nxh4") && !solutions(&[]).contains("4. dxe4"));
    assert!(solutions(&["--player", "A"]).contains("4. dxe4"));
}

#[test]
fn a_move_of_an_exported_game_has_one_judgement() {
    let sandbox = with_games(
        "1. e4 e5 2. Bc4 Nc6 3. Qh5 Nf6 {[%eval 3]} 4. Qf3 { Mistake. d3 was best. } {[%eval 0]} {Too fast.} *",
    );
    let after_the_move = || {
        let pgn = sandbox.ok(&["search", "c", "max_ply(9)", "--format", "pgn"]).replace('\n', " ");
        pgn.split_once("4. Qf3").unwrap().1.to_owned()
    };
    analyse(&sandbox, &[]);
    assert!(after_the_move().contains("Mistake. d3 was best.") && !after_the_move().contains("Qxf7#"));
    analyse(&sandbox, &["--replace"]);
    assert!(after_the_move().contains("{Too fast.} { Blunder. Qxf7# was best. }"), "{}", after_the_move());
    assert!(!after_the_move().contains("Mistake"));
}

#[test]
fn replacing_an_analysis_is_announced() {
    let sandbox = with_games(GAMES);
    analyse(&sandbox, &["--nodes", "10"]);
    let said = analyse(&sandbox, &["--nodes", "20"]);
    assert!(said.contains("the earlier analysis of 3 games, by Scripted 1 at 10 nodes"), "{said}");
    let said = sandbox.both(&["compile", "games.pgn", "-o", "c", "--overwrite"]).1;
    assert!(said.contains("--overwrite discards the engine's analysis of 3 games"), "{said}");
}
