use std::process::Stdio;

use crate::support::{BINARY, FEW, SAMPLE, Sandbox, without_heading};

#[test]
fn search_shows_the_ply_that_matched() {
    let sandbox = Sandbox::with_corpus(FEW);
    let found = without_heading(&sandbox.ok(&[
        "search",
        "c",
        "result(W) and Ever(checkmate) or max_ply(0)",
        "--format",
        "csv",
    ]));
    let mate = "0,Alpha,Beta,1500,1900,1-0,C23,2020,7,7,Qxf7#,r1bqkb1r/pppp1Qpp/2n2n2/4p3/2B1P3/8/PPPP1PPP/RNB1K1NR b KQkq - 0 4";
    assert_eq!(found.lines().collect::<Vec<_>>(), [mate, "3,,,,,*,,,0,,,"]);
    assert!(sandbox.both(&["search", "c", "not castled(black)", "--count"]).1.contains("Never"));
}

#[test]
fn explain_counts_the_games_after_each_stage() {
    let stages = Sandbox::with_corpus(FEW).ok(&[
        "search",
        "c",
        "on('Q', h5) and min_ply(1) and Never(checkmate)",
        "--explain",
        "--format",
        "csv",
    ]);
    assert_eq!(
        stages.lines().skip(1).map(|line| line.split(',').nth(1).unwrap()).collect::<Vec<_>>(),
        ["4", "3", "1", "0"]
    );
    let mut rows = csv::Reader::from_reader(stages.as_bytes()).into_records().map(Result::unwrap);
    let (headers, replay) = (rows.nth(1).unwrap(), rows.nth(1).unwrap());
    assert_eq!(&headers[3], "min_ply(1)");
    assert!(
        replay[3].starts_with("not Ever(") && replay[3].ends_with(" and Ever(any(queens(white) & \"h5\"))"),
        "{stages}"
    );
}

#[cfg(feature = "sql")]
#[test]
fn pgn_compiles_back_to_the_same_games() {
    for input in [FEW, SAMPLE] {
        let sandbox = Sandbox::with_corpus(input);
        sandbox.ok(&["export", "c", "games", "-o", "out.pgn"]);
        sandbox.ok(&["compile", "out.pgn", "-o", "again", "--strict"]);
        let games = "SELECT * EXCLUDE tags FROM games ORDER BY game_id";
        for sql in [games, "SELECT game_id, ply, clock, eval_cp, eval_mate FROM plies ORDER BY 1, 2"] {
            assert_eq!(sandbox.rows("again", sql), sandbox.rows("c", sql));
        }
    }
}

#[cfg(feature = "sql")]
#[test]
fn pgn_marks_the_ply_and_holds_each_game_once() {
    let sandbox = Sandbox::with_corpus(FEW);
    assert!(
        sandbox
            .ok(&["search", "c", "en_passant_made", "--format", "pgn", "--mark"])
            .contains("4. dxe6 { match } 4... Qxd1+")
    );
    assert_eq!(
        sandbox
            .ok(&["sql", "c", "SELECT game_id FROM plies WHERE game_id < 2", "--format", "pgn"])
            .matches("[Event")
            .count(),
        2
    );
    sandbox.write("kept.pgn", "precious");
    sandbox
        .fails(&["sql", "c", "SELECT white FROM games", "-o", "kept.pgn"], "needs an integer column game_id");
    sandbox.fails(&["sql", "c", "SELECT 99 AS game_id", "-o", "kept.pgn"], "there is no game 99");
    assert_eq!(sandbox.read("kept.pgn"), "precious");
}

#[cfg(feature = "sql")]
#[test]
fn text_stays_text() {
    let sandbox = Sandbox::with_corpus(FEW);
    let export = |extra: &[&str]| {
        sandbox
            .ok(&[&["export", "c", "games", "--where", "eco_eq(D00)", "--columns", "white,year"], extra]
                .concat())
    };
    assert_eq!(export(&["--format", "csv"]), "white,year\n'=1+1,1921\n");
    assert_eq!(export(&["--format", "csv", "--exact"]), "white,year\n=1+1,1921\n");
    assert_eq!(export(&["--format", "csv", "--spreadsheet"]), "\u{feff}white,year\n'=1+1,1921\n");
    assert_eq!(export(&["--format", "json"]), "{\"white\":\"=1+1\",\"year\":1921}\n");
    sandbox.ok(&["power", "c", "1", "--svg", "power.svg"]);
    assert!(sandbox.read("power.svg").contains("&quot;&lt;G&gt;&quot; &amp; co"));

    sandbox.write("escape.pgn", "[White \"a\x1b[2Jb\u{9b}\"] [Date \"\x1b1\"] 1. e4 *");
    for arguments in [&["search", "escape.pgn", "min_ply(0)"][..], &["show", "escape.pgn", "0"]] {
        let (stdout, stderr) = sandbox.both(arguments);
        assert!(stdout.contains("a\\u001b[2Jb\\u009b") && !stderr.contains('\x1b'), "{stdout}");
    }
}

#[cfg(feature = "sql")]
#[test]
fn a_closed_pipe_is_quiet() {
    let sandbox = Sandbox::with_corpus(SAMPLE);
    for format in ["table", "csv", "json", "parquet", "arrow", "pgn"] {
        let mut command = sandbox.program(BINARY, &["export", "c", "plies", "--format", format]);
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        drop(child.stdout.take());
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{format}: {output:?}");
    }
}

#[test]
fn the_explorer_merges_transpositions() {
    let sandbox = Sandbox::new();
    let games = [
        "[WhiteElo \"2000\"] [BlackElo \"2100\"] 1. d4 d5 2. Nf3 Nf6 1-0",
        "[Event \"\"] 1. Nf3 d5 2. d4 Nf6 1/2-1/2",
        "[Event \"\"] 1. d4 d5 2. Nf3 c5 0-1",
    ];
    sandbox.write("games.pgn", games.join("\n"));
    let explore = |extra: &[&str]| {
        without_heading(
            &sandbox.ok(&[&["explore", "games.pgn", "1.d4 d5 2.Nf3", "--format", "csv"], extra].concat()),
        )
    };
    assert_eq!(explore(&[]), "Nf6,g8f6,2,1,1,0,75.0,2050,2100,1200,,0\nc5,c7c5,1,0,0,1,0.0,,,,,2");
    assert_eq!(explore(&["--where", "result(B)"]), "c5,c7c5,1,0,0,1,0.0,,,,,2");
    sandbox.fails(&["explore", "games.pgn", "1.d5"], "illegal move 1. d5");
}

#[test]
fn the_explorer_tells_apart_positions_with_other_rights() {
    let sandbox = Sandbox::new();
    let games = "1. e4 e6 2. e5 d5 3. exd6 *\n1. e4 d5 2. e5 e6 3. d4 *\n1. Nf3 Nf6 2. Rg1 Ng8 3. Rh1 Nf6 4. b3 *\n\
                 1. e4 e6 2. e5 d5 3. Nf3 Nh6 4. Ng1 Ng8 5. a3 *";
    sandbox.write("games.pgn", games);
    let replies = |position: &[&str]| {
        let rows =
            without_heading(&sandbox.ok(&[&["explore", "games.pgn", "--format", "csv"], position].concat()));
        let mut sans: Vec<&str> = rows.lines().map(|row| row.split(',').next().unwrap()).collect();
        sans.sort();
        sans.join(" ")
    };
    let knights_out = "rnbqkb1r/pppppppp/5n2/8/8/5N2/PPPPPPPP/RNBQKB1R w";
    assert_eq!(replies(&["1.e4 e6 2.e5 d5"]), "Nf3 exd6");
    assert_eq!(replies(&["1.e4 d5 2.e5 e6"]), "a3 d4");
    assert_eq!(replies(&["--fen", knights_out]), "Rg1");
    assert_eq!(replies(&["--fen", &format!("{knights_out} Qkq -")]), "b3");
}

#[test]
fn a_partial_date_is_in_a_range_that_holds_all_its_days() {
    let sandbox = Sandbox::new();
    let dates = ["1972.??.??", "1972.02.??", "1972.??.15", "1972.02.10", "????.02.10"];
    sandbox.write("games.pgn", dates.map(|date| format!("[Date \"{date}\"] *\n")).concat());
    let count =
        |first, last| sandbox.ok(&["search", "games.pgn", &format!("date_in({first}, {last})"), "--count"]);
    assert_eq!(count("1972-01-01", "1972-12-31"), "4\n");
    assert_eq!(count("1972-01-15", "1972-12-15"), "3\n");
    assert_eq!(count("1972-02-01", "1972-02-29"), "2\n");
    assert_eq!(count("1972-02-01", "1972-02-28"), "1\n");
    assert_eq!(count("1972-02-02", "1980-01-01"), "1\n");
}

#[test]
fn a_heatmap_counts_positions() {
    let sandbox = Sandbox::with_corpus(FEW);
    let table =
        sandbox.ok(&["heatmap", "c", "Q", "--where", "result(W)", "--format", "csv", "--svg", "map.svg"]);
    assert_eq!(
        table.lines().filter(|line| !line.ends_with(",0,0.0")).collect::<Vec<_>>(),
        ["square,positions,share", "d1,5,0.625", "h5,2,0.25", "f7,1,0.125"]
    );
    assert!(sandbox.read("map.svg").contains(">62.5<"));
}

#[test]
fn a_definition_wins_over_a_built_in_with_one_warning() {
    let sandbox = Sandbox::with_corpus(FEW);
    sandbox.write("mine.ply", "\ndefine checkmate = min_ply(1)");
    let (count, log) = sandbox.both(&["search", "c", "checkmate", "--count", "--library", "mine.ply"]);
    assert_eq!(count, "3\n");
    assert_eq!(log, "warning: mine.ply:2: checkmate takes the place of the built-in checkmate\n");
}

#[test]
fn show_draws_a_ply() {
    let sandbox = Sandbox::with_corpus(FEW);
    let shown = sandbox.ok(&["show", "c", "0", "5"]);
    assert!(shown.contains("5  .  .  .  .  p  .  .  Q\n") && shown.contains("after 3. Qh5"), "{shown}");
    assert!(shown.contains("https://lichess.org/analysis/standard/r1bqkbnr/pppp1ppp/2n5/4p2Q/2B1P3/8/PPPP1PPP/RNB1K1NR_b_KQkq_-_3_3"));
    sandbox.fails(&["show", "c", "0", "8"], "there is no ply 8");
}

#[cfg(feature = "sql")]
#[test]
fn weights_reach_the_log_and_sql() {
    let sandbox = Sandbox::with_corpus(FEW);
    sandbox.write("weights.toml", "queen = 20");
    let log = sandbox.ok(&["power", "c", "--where", "max_ply(0)", "--weights", "weights.toml"]);
    let logged =
        &serde_json::from_str::<serde_json::Value>(&log).unwrap()["position_metrics"]["white_total_pop"];
    let sql =
        format!("SELECT abs(pop(board, 'white') - {logged}) < 1e-9 AS same FROM plies WHERE game_id = 3");
    assert_eq!(
        sandbox.ok(&["sql", "c", &sql, "--weights", "weights.toml", "--format", "csv"]),
        "same\ntrue\n"
    );
    assert_eq!(sandbox.rows("c", &sql), "false");
}

#[test]
fn paradox_prints_a_line_and_refuses_what_is_past_its_limits() {
    let (sandbox, fen) = (Sandbox::new(), "1r4k1/5ppp/q7/q7/8/8/4R1PP/4R2K w - - 0 1");
    assert!(sandbox.ok(&["paradox", fen, "--depth", "3"]).contains("line     1. Re8+ Rxe8 2. Rxe8#"));
    assert!(sandbox.ok(&["paradox", fen, "--depth", "1", "--tree"]).contains("\"kind\":\"receipt\""));
    sandbox.fails(&["paradox", fen, "--depth", "13"], "limit of 12");
    sandbox.fails(&["paradox", "k7/8/8/8/8/8/8/R6K w - -"], "not to move is in check");
}
