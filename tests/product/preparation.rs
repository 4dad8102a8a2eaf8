//! These tests run the commands for preparation: `similar`, `plans`, `prepare` and `novelties`.

use crate::support::{SAMPLE, Sandbox};

const CARLSBAD: &str = "1. d4 d5 2. c4 e6 3. Nc3 Nf6 4. cxd5 exd5 5. Bg5 c6 6. e3 Be7";

fn with_games(games: &[String]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("games.pgn", games.concat());
    sandbox.ok(&["compile", "games.pgn", "-o", "c"]);
    sandbox
}

fn game(tags: &str, moves: &str) -> String {
    format!("{tags}\n\n{moves}\n\n")
}

#[test]
fn similar_lists_each_game_at_its_nearest_ply() {
    let games = [
        "1. d4 d5 *",
        "1. e4 c5 2. Nc3 Nc6 *",
        "1. c4 e5 2. g3 Nf6 *",
        "1. e4 c5 2. Nf3 Nf6 3. Nc3 Ng8 4. Nb1 *",
    ];
    let sandbox = with_games(&games.map(|moves| game("", moves)));
    let nearest = |flags: &[&str]| {
        sandbox.listed(
            &[&["similar", "c", "1.e4", "c5", "2.Nf3", "--columns", "game_id,ply,distance,reversed"], flags]
                .concat(),
        )
    };
    assert_eq!(nearest(&[]), "3,3,0,false\n1,2,1,false\n0,0,7,false\n2,0,7,false");
    assert_eq!(
        nearest(&["--either-colour", "--where", "max_ply(4)", "--limit", "2"]),
        "1,2,1,false\n2,2,1,true"
    );
    assert!(sandbox.ok(&["similar", "c", "1.d4", "--limit", "1", "--format", "pgn"]).contains("1. d4 d5"));
    assert_eq!(sandbox.ok(&["search", "c", "distance('1.e4 c5 2.Nf3', either) <= 1", "--count"]), "3\n");
    assert_eq!(sandbox.ok(&["search", "c", "FlipColor(distance('1.e4 c5') = 0)", "--count"]), "3\n");
    sandbox.fails(&["similar", "c", "1.e5"], "nor moves from the start");
    sandbox.fails(&["similar", "c", "8/8/8"], "eight ranks");
    sandbox.fails(&["similar", "c", "1.e4", "--columns", "distanse"], "distanse");
}

#[cfg(feature = "sql")]
#[test]
fn distance_is_a_function_of_boards_and_of_games() {
    let (sandbox, fen) = (Sandbox::with_corpus(SAMPLE), "8/5k2/5p2/3R4/r7/5P2/5KP1/8 w - - 0 1");
    let nearest = sandbox.listed(&["similar", "c", fen, "--columns", "game_id,distance"]);
    for rows in [
        format!("SELECT game_id, min(distance(board, '{fen}')) FROM plies GROUP BY 1"),
        format!("SELECT game_id, distance(score, '{fen}') FROM games"),
    ] {
        assert_eq!(sandbox.rows("c", &format!("{rows} ORDER BY 2, 1 LIMIT 20")), nearest);
    }
}

#[test]
fn plans_are_ranked_drawn_and_given_model_games() {
    let minority = format!("{CARLSBAD} 7. b4 Nbd7 8. b5 Nf8 9. Nf3 Ng6");
    let sandbox = with_games(&[
        game("[WhiteElo \"2000\"]", &format!("{minority} 1-0")),
        game("[WhiteElo \"2700\"]", &format!("{minority} 0-1")),
        game("[WhiteElo \"2500\"]", &format!("{minority} 1-0")),
        game("", &format!("{CARLSBAD} 7. f3 O-O 8. e4 1/2-1/2")),
        game("", "1. e4 e5 2. Nf3 Nc6 3. Bc4 Bc5 4. d3 d6 5. Nc3 Nf6 6. h3 O-O *").repeat(8),
    ]);
    let listed = sandbox.listed(&["plans", "c", "carlsbad(white)", "--top", "2"]);
    let rows: Vec<String> =
        listed.lines().map(|row| row.split(',').take(9).collect::<Vec<_>>().join(",")).collect();
    assert_eq!(rows[0], "white,break,b2-b4-b5,3,75.0,66.7,6.0,2,12");
    assert!(
        rows[1].starts_with("white,break,") && rows[1].ends_with("e3-e4,1,25.0,50.0,2.0,3,10"),
        "{rows:?}"
    );
    assert!(rows.contains(&"black,route,Nb8-d7-f8-g6,3,75.0,33.3,6.0,1,13".to_owned()), "{rows:?}");

    sandbox.ok(&["plans", "c", "carlsbad(white)", "--svg", "plans.svg", "-o", "plans.html"]);
    assert!(
        ["plans.svg", "plans.html"]
            .iter()
            .all(|file| sandbox.read(file).matches("class=\"arrow\"").count() >= 6)
    );
    assert!(
        sandbox
            .ok(&["plans", "c", "carlsbad(white)", "--format", "pgn"])
            .contains("{ White's plan: b2-b4-b5 }")
    );
    // The first three games come nearest with b4 already played.
    let of_board = sandbox.ok(&["plans", "c", &format!("{CARLSBAD} 7. b4 h6"), "--where", "min_ply(17)"]);
    assert!(of_board.contains("up to a distance of 3") && of_board.contains(" b4-b5 "), "{of_board}");
    // Eight games have this board, so the others are not needed.
    assert!(sandbox.ok(&["plans", "c", "1.e4 e5"]).contains("half-moves of 8 games"));
    sandbox.fails(&["plans", "c", "4k3/8/8/8/8/8/8/4K3"], "none comes within");
    sandbox.fails(&["plans", "c", "carlsbad(black)"], "no game to find plans in");
    sandbox.fails(&["plans", "c", "AnyLine(carlsbad)"], "main lines");
}

#[test]
fn prepare_writes_a_page_and_a_pgn_that_compiles() {
    let tags = "[White \"<b>} Me\"]\n[Black \"Rival, Rita\"]\n[Event \"Club blitz\"]";
    let games = ["1. e4 c5 1-0", "1. e4 e5 0-1", "1. d4 d5 0-1", "1. d4 Nf6 1-0"]
        .map(|moves| game(tags, moves).repeat(12));
    let sandbox = with_games(&games);
    let prepare = |flags: &[&str]| {
        sandbox.ok(&[&["prepare", "c", "--against", "Rita Rival", "--as", "white"], flags].concat())
    };
    let table = prepare(&[]);
    assert!(
        table.contains("100% of their weight is blitz") && table.contains("The first 2 lines are weaknesses"),
        "{table}"
    );

    sandbox.write("book.pgn", "1. d4 Nf6 2. c4 *");
    let in_book = prepare(&["--repertoire", "book.pgn"]);
    assert!(in_book.contains("1. d4 Nf6") && !in_book.contains("e4"), "{in_book}");
    prepare(&["-o", "lines.html"]);
    assert!(sandbox.read("lines.html").contains("&lt;b&gt;} Me"));
    prepare(&["-o", "lines.pgn"]);
    assert!(
        sandbox.both(&["compile", "lines.pgn", "-o", "lines"]).1.contains("3 games, 6 half-moves, 0 rejects")
    );
    assert_eq!(sandbox.ok(&["search", "lines", "AnyLine(comment('*Line 2 (weakness)*'))", "--count"]), "1\n");
    sandbox
        .fails(&["prepare", "c", "--against", "Rita Rival", "--as", "black"], "no finished game with white");
}

#[test]
fn novelties_are_sought_after_the_line_however_it_arose() {
    let dated = |year: u32, moves: &str| game(&format!("[Date \"{year}.01.01\"]"), moves);
    let sandbox = with_games(&[
        dated(2000, "1. d4 d5 2. c4 e6 3. Nc3 Nf6 4. Bg5 Be7 5. e3 *"),
        dated(2010, "1. d4 d5 2. c4 e6 3. Nc3 Be7 4. Bf4 1-0"),
        dated(2011, "1. d4 d5 2. c4 e6 3. Nc3 Be7 4. Bg5 Nf6 5. e3 h6 0-1"),
        dated(2012, "1. c4 e6 2. d4 d5 3. Nc3 Nf6 4. Bg5 Be7 *"),
        dated(2013, "1. d4 d5 2. c4 e6 3. Nc3 Be7 4. Bf4 0-1"),
        // This game has the board of the line, but not its rights to castle.
        dated(2013, "1. d4 d5 2. Kd2 Kd7 3. Ke1 Ke8 4. c4 e6 5. a3 *"),
    ]);
    let listed = |flags: &[&str]| {
        let rows = sandbox.listed(&[&["novelties", "c", "1.d4 d5 2.c4 e6"], flags].concat());
        rows.lines().map(|row| row.split(',').take(6).collect::<Vec<_>>().join(",")).collect::<Vec<_>>()
    };
    let latest = "2011-01-01,5... h6,3. Nc3 Be7 4. Bg5 Nf6 5. e3 h6,,1,100.0";
    assert_eq!(listed(&["--since", "2010"]), [latest, "2010-01-01,3... Be7,3. Nc3 Be7,Nf6,3,66.7"]);
    assert_eq!((listed(&["--limit", "1"]), listed(&[]).len()), (vec![latest.to_owned()], 3));
    let why_none = |year| sandbox.both(&["novelties", "c", "1.d4 d5 2.c4 e6", "--since", year]).1;
    assert!(why_none("2012").contains("only repeats earlier") && why_none("2014").contains("since 2014"));
}

#[test]
fn a_novelty_after_a_repetition_is_counted_and_a_null_move_is_no_main_move() {
    let sandbox = with_games(&[
        game("[Date \"2019.01.01\"]", "1. e4 e5 2. -- *"),
        game("[Date \"2019.01.02\"]", "1. e4 e5 2. -- *").repeat(2),
        game("[Date \"2020.01.01\"]", "1. e4 e5 2. Nf3 Nc6 3. Ng1 Nb8 4. Nf3 0-1"),
        game("[Date \"2021.01.01\"]", "1. e4 e5 2. Nf3 Nc6 3. Ng1 Nb8 4. Bc4 1-0"),
    ]);
    let rows = sandbox.listed(&["novelties", "c", "1.e4 e5"]);
    let rows: Vec<String> =
        rows.lines().map(|row| row.split(',').take(6).collect::<Vec<_>>().join(",")).collect();
    assert_eq!(
        rows,
        [
            "2021-01-01,4. Bc4,2. Nf3 Nc6 3. Ng1 Nb8 4. Bc4,Nf3,1,100.0",
            "2020-01-01,4. Nf3,2. Nf3 Nc6 3. Ng1 Nb8 4. Nf3,Bc4,2,50.0"
        ]
    );
}
