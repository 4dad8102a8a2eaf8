use crate::support::{FEW, SAMPLE, Sandbox, in_repository, without_heading};

#[test]
fn every_route_to_an_answer_agrees() {
    let sandbox = Sandbox::with_corpus(SAMPLE);
    sandbox.ok(&["export", "c", "plies", "-o", "all.parquet"]);
    sandbox.ok(&["compile", SAMPLE, "-o", "lean", "--lean"]);
    let expected = sandbox.ok(&["search", "c", "passed_pawn(white, a)", "--count"]);
    let on_boards =
        |table| format!("SELECT count(DISTINCT game_id) FROM {table} WHERE passed_pawn(board, 'white', 'a')");
    let queries = [
        "SELECT count(*) FROM search('passed_pawn(white, a)')".to_owned(),
        "SELECT count(*) FROM games WHERE count_plies(score, 'passed_pawn(white, a)') > 0".to_owned(),
        "SELECT sum(ever(score, 'passed_pawn(white, a)')::INT) FROM games".to_owned(),
        "SELECT count(DISTINCT CASE WHEN holds(board, 'passed_pawn(white, a)') THEN game_id END) FROM plies"
            .to_owned(),
        on_boards("plies"),
        on_boards("read_plies('c/plies/*.parquet')"),
        on_boards("read_plies('all.parquet')"),
    ];
    assert_ne!(expected.trim(), "0");
    queries.iter().for_each(|query| assert_eq!(sandbox.rows("lean", query), expected.trim(), "{query}"));
}

#[test]
fn the_graph_has_the_pins_of_the_language() {
    let sandbox = Sandbox::with_corpus(SAMPLE);
    let of_graph =
        "SELECT DISTINCT game_id, at_ply FROM graph_pinning() WHERE type = 'absolute' AND game_id < 20";
    let of_language = "SELECT game_id, ply FROM search_plies('pinned_piece') WHERE game_id < 20";
    let [of_graph, of_language] =
        [of_graph, of_language].map(|sql| sandbox.rows("c", &format!("{sql} ORDER BY 1, 2")));
    assert!(of_graph.lines().count() > 20);
    assert_eq!(of_graph, of_language);
}

#[test]
fn plans_put_headers_first_prune_through_joins_and_share_a_replay() {
    let sandbox = Sandbox::with_corpus(FEW);
    let plan = |sql: &str| sandbox.rows("c", sql);
    let pushed = plan(
        "EXPLAIN SELECT white FROM games WHERE ever(score, 'queens_off') AND event LIKE 'T%' AND white_elo > 2000",
    );
    assert!(
        pushed.contains("1_headers=[white_elo >= 2001 and event")
            && pushed.contains("3_replay=[Ever(none(queens))]")
            && !pushed.contains("FilterExec"),
        "{pushed}"
    );

    for joined in [
        "JOIN games g USING (game_id) WHERE g.eco = 'D00'",
        "WHERE game_id IN (SELECT game_id FROM games WHERE eco = 'D00')",
        "WHERE game_id IN (1, 9)",
    ] {
        let run = plan(&format!("EXPLAIN ANALYZE SELECT max(san) FROM plies {joined}"));
        let scan = run.lines().find(|line| line.contains("table=[plies]")).unwrap();
        assert!(scan.contains("games_after_headers=1,"), "{run}");
    }

    let shared =
        plan("EXPLAIN SELECT first_ply(score, 'in_check'), count_plies(score, 'queens_off') + 1 FROM games");
    assert_eq!(shared.split("physical_plan").nth(1).unwrap().matches("replay_once(").count(), 1, "{shared}");
}

#[test]
fn one_min_or_max_hides_no_game_from_another() {
    let sandbox = Sandbox::new();
    sandbox.write("late.pgn", "[Date \"2020.01.01\"] 1. e4 *");
    sandbox.write("long.pgn", "[Date \"2010.01.01\"] 1. e4 e5 2. Nf3 Nc6 *");
    for file in ["late.pgn", "late.pgn", "late.pgn", "late.pgn", "long.pgn"] {
        sandbox.ok(&["compile", file, "-o", "c", "--append"]);
    }
    let sql = "SELECT max(year), max(ply_count / 2) FROM games";
    let found = sandbox.ok(&["sql", "c", sql, "--threads", "2", "--format", "csv"]);
    assert_eq!(without_heading(&found), "2020,2");
}

#[test]
fn a_library_serves_search_and_sql() {
    let (sandbox, library) = (Sandbox::with_corpus(SAMPLE), in_repository("data/structures.ply"));
    let count = sandbox.ok(&["search", "c", "maroczy(white)", "--count", "--library", &library]);
    let sql = "SELECT count(DISTINCT game_id) AS n FROM plies WHERE maroczy(board, 'white')";
    assert_eq!(
        sandbox.ok(&["sql", "c", sql, "--library", &library, "--format", "csv"]),
        format!("n\n{count}")
    );
    assert_ne!(count, "0\n");

    sandbox.write(
        "gift.pgn",
        "1. e4 e6 2. d4 d5 3. Nc3 Nf6 4. e5 Nfd7 5. Nf3 Bb4 6. Bd3 O-O 7. Bxh7+ Kxh7 8. Ng5+ *",
    );
    assert_eq!(
        sandbox.ok(&[
            "sql",
            "gift.pgn",
            "SELECT greek_gift(score) AS g FROM games",
            "--library",
            &library,
            "--format",
            "csv"
        ]),
        "g\ntrue\n"
    );
    sandbox.write("clash.ply", "define abs = queens_off");
    sandbox.fails(&["sql", "c", "SELECT 1", "--library", "clash.ply"], "would shadow the SQL function");
}

#[test]
fn a_definition_is_the_sql_function_of_its_name() {
    let sandbox = Sandbox::with_corpus(FEW);
    let definitions = "define low(side, s: text) = clock(side, <, s)
        define several(letters: text) = popcount(pieces(letters)) > 2
        define stalemate = checkmate
        define fen = result(W)";
    sandbox.write("mine.ply", definitions);
    let run = |sql| sandbox.both(&["sql", "c", sql, "--library", "mine.ply", "--format", "csv"]);
    let (rows, log) =
        run("SELECT low(score, 'black', 55), fen(score), stalemate(score) FROM games WHERE game_id < 2");
    assert_eq!(without_heading(&rows), "true,true,true\nfalse,false,false");
    assert_eq!(log.matches("takes the place of").count(), 2, "{log}");
    // What a board can answer, a game answers too: at some ply.
    for table in
        ["plies WHERE several(board, 'Qq') OR several(board, 'Nn')", "games WHERE several(score, 'Nn')"]
    {
        let sql = format!("SELECT count(DISTINCT game_id) FROM {table}");
        let (rows, _) = sandbox.both(&["sql", "c", &sql, "--library", "mine.ply", "--format", "csv"]);
        assert_eq!(without_heading(&rows), "3");
    }
}

#[test]
fn a_score_from_another_corpus_answers_from_its_own_moves_or_not_at_all() {
    let sandbox = Sandbox::with_corpus(FEW);
    sandbox.write("other.pgn", "[White \"Other\"] 1. c4 *");
    sandbox.ok(&["export", "other.pgn", "games", "-o", "other.parquet"]);
    let ask = |query: &str| {
        format!(
            "CREATE EXTERNAL TABLE t STORED AS PARQUET LOCATION 'other.parquet'; SELECT matches(score, '{query}') FROM t"
        )
    };
    assert_eq!(sandbox.rows("c", &ask("played(white, c4)")), "true");
    assert_eq!(sandbox.rows("other.pgn", &ask("white_name(Other)")), "true");
    sandbox.fails(&["sql", "c", &ask("white_name(Alpha)")], "from another corpus");
}

#[test]
fn read_plies_sees_a_corpus_through_its_manifest_and_checksums() {
    let sandbox = Sandbox::with_corpus(FEW);
    let stored = std::fs::read(sandbox.path("c/plies/000000.parquet")).unwrap();
    let count = |path: &str| format!("SELECT count(fen(board)) FROM read_plies('{path}')");
    sandbox.write("c/plies/000777.parquet", &stored);
    let mut damaged = stored.clone();
    damaged[40] ^= 1;
    for path in ["c", "c/plies", "c/plies/*.parquet", "c/plies/000000.parquet"] {
        sandbox.write("c/plies/000000.parquet", &damaged);
        sandbox.fails(&["sql", "c", &count(path)], "000000.parquet is damaged");
        sandbox.write("c/plies/000000.parquet", &stored);
        assert_eq!(sandbox.rows("c", &count(path)), "23");
    }

    let session =
        plyscan::Session::new(&plyscan::Corpus::open(sandbox.path("c")).unwrap(), &Default::default());
    let planned =
        session.unwrap().sql(&format!("SELECT ply FROM read_plies('{}')", sandbox.path("c").display()));
    sandbox.ok(&["compile", SAMPLE, "-o", "c", "--overwrite", "--lean"]);
    assert_eq!(planned.unwrap().map(|batch| batch.unwrap().num_rows()).sum::<usize>(), 23);
}

#[cfg(unix)]
#[test]
fn read_plies_keeps_few_files_open() {
    let sandbox = Sandbox::with_corpus(FEW);
    sandbox.ok(&[&["join", "-o", "many"], &["c"; 100][..]].concat());
    for path in ["many", "many/plies/*.parquet"] {
        let script = format!(
            "ulimit -n 40; exec \"$0\" sql c \"SELECT sum(ply) FROM read_plies('{path}')\" --threads 2"
        );
        let output = sandbox.program("sh", &["-c", &script, crate::support::BINARY]).output().unwrap();
        assert!(String::from_utf8_lossy(&output.stdout).contains("8600"), "{output:?}");
    }
}

#[test]
fn a_reply_counts_once_in_a_game_that_repeats_its_position() {
    let sandbox = Sandbox::new();
    sandbox.write("games.pgn", "[WhiteElo \"2000\"] 1. e4 c5 2. Nf3 d6 3. Nc3 Nf6 4. Nb1 Ng8 5. d4 *");
    let found = sandbox.ok(&[
        "sql",
        "games.pgn",
        "-f",
        &in_repository("sql/replies_by_rating.sql"),
        "--format",
        "csv",
    ]);
    assert_eq!(without_heading(&found), "2000,Nc3,1,100.0");
}

#[test]
fn an_alias_does_not_change_what_a_column_means() {
    let sandbox = Sandbox::new();
    sandbox.write("a.pgn", "1. e4 e5 2. Nf3 *");
    for (sql, rows) in [
        ("SELECT count(*) FROM plies NATURAL JOIN (SELECT 'knight' AS piece) v", "1"),
        ("WITH games AS (SELECT 1 AS id, 'x' AS event_kind) SELECT * FROM games", "1,x"),
        ("SELECT upper(piece) AS piece FROM plies WHERE piece = 'knight'", "KNIGHT"),
    ] {
        assert_eq!(sandbox.rows("a.pgn", sql), rows, "{sql}");
    }
}
