//! People and their names, the order of play, performances, and the names of openings.

use crate::support::Sandbox;

/// Writes a game as PGN. `tags` is such as `White=Alder;Round=3`.
pub fn game(tags: &str, movetext: &str) -> String {
    let pairs = tags.split(';').filter_map(|pair| pair.split_once('='));
    let tags: String = pairs.map(|(name, value)| format!("[{name} \"{value}\"]\n")).collect();
    format!("{tags}\n{movetext}\n\n")
}

/// Compiles the games into the corpus `c`.
fn corpus_of(games: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("a.pgn", games.iter().map(|(tags, movetext)| game(tags, movetext)).collect::<String>());
    sandbox.ok(&["compile", "a.pgn", "-o", "c"]);
    sandbox
}

fn ids(sandbox: &Sandbox, query: &str, flags: &[&str]) -> String {
    sandbox.listed(&[&["search", "c", query, "--columns", "game_id"], flags].concat()).replace('\n', " ")
}

/// Returns one column of the rows that a command lists.
fn column(sandbox: &Sandbox, arguments: &[&str], name: &str) -> Vec<String> {
    let lines = sandbox.ok(&[arguments, &["--format", "json"]].concat());
    let cell = |line: &str| match &serde_json::from_str::<serde_json::Value>(line).unwrap()[name] {
        serde_json::Value::String(text) => text.clone(),
        other => other.to_string(),
    };
    lines.lines().map(cell).collect()
}

fn namesakes() -> Sandbox {
    corpus_of(&[
        ("White=Alder, Hilda;Black=Birch, Bo;WhiteElo=2500;Date=1999.01.01", "1. e4 1-0"),
        ("White=Alder,Hi;Black=Birch,B;WhiteElo=2520;Date=2000.01.01", "1. e4 1-0"),
        ("White=Alder,H;Black=Birch,B;WhiteElo=2510;Date=2000.02.01", "1. e4 1-0"),
        ("White=Alder, Hans;Black=Birch,B;WhiteElo=1800;Date=2000.01.01", "1. b4 0-1"),
        ("White=Aldher, Hylda;Black=Birch,B;WhiteElo=2490;Date=1998.01.01", "1. g4 0-1"),
        ("White=Cedar, Cy;Black=Birch,B;WhiteFideId=900001", "1. d4 1-0"),
        ("White=Cedar, Cy;Black=Birch,B;WhiteFideId=900002", "1. a4 0-1"),
        ("White=Birch,B;Black=Elm, Cy;BlackFideId=900001", "1. d4 d5 0-1"),
        ("White=fir;Black=fir_77;Site=https://lichess.org/aaaaaaaa", "1. c4 1-0"),
        ("White=the-fir;Black=Fir, Flo", "1. h4 1-0"),
        ("White=Birch;Black=Fir, Flo", "1. h4 1-0"),
    ])
}

#[test]
fn a_name_finds_a_whole_career_and_not_that_of_a_namesake() {
    let sandbox = namesakes();
    for (name, expected) in [
        ("Hilda Alder", "0 1 2"),
        ("Hans Alder", "3"),
        ("Alder", "0 1 2 3"),
        ("Cy Cedar", "5 6 7"),
        ("900001", "5 7"),
        ("=Elm, Cy", "5 7"),
        ("fir_77", "8"),
    ] {
        assert_eq!(ids(&sandbox, &format!("player(\"{name}\")"), &[]), expected, "{name}");
    }
    let people = column(&sandbox, &["players", "c", "Alder"], "person");
    assert_eq!(people, ["Alder, Hans", "Alder, Hilda", "Alder, Hilda", "Alder, Hilda"]);
    sandbox.ok(&["verify", "c"]);
}

#[test]
fn a_report_is_about_one_person() {
    let sandbox = namesakes();
    let report = |name| sandbox.ok(&["report", "c", "--player", name]);
    let hilda = report("Hilda Alder");
    assert!(hilda.starts_with("Alder, Hilda\n") && hilda.contains("As White: +3 =0 -0"), "{hilda}");
    assert!(hilda.contains("Similar names that are left out: Aldher, Hylda (1)"), "{hilda}");
    assert!(report("Alder,H").contains("As White: +3 =0 -0"));
    assert!(report("900001").starts_with("Cedar, Cy (FIDE 900001)\n"));
    assert!(report("fir").contains("As White: +1 =0 -0 of 1"));
    assert!(report("=Birch").contains("As White: +1 =0 -0 of 1"));
    for (name, choices) in [
        ("Alder", ["\"Alder, Hilda\": 3 games", "\"Alder, Hans\": 1 game"]),
        ("Cy Cedar", ["\"900001\": the FIDE id of Cedar, Cy", "\"900002\""]),
        ("Birch", ["\"Birch, Bo\"", "\"=Birch\""]),
    ] {
        choices.iter().for_each(|choice| sandbox.fails(&["report", "c", "--player", name], choice));
    }
}

#[test]
fn suggested_merges_are_a_file_for_rename_and_apply_to_later_games() {
    let old_games = [
        ("White=Kortschnoj, Viktor;Black=Alder, Daniel;WhiteElo=2670;Date=1999.01.01", "1. c4 *"),
        ("White=Kortschnoj, Viktor;Black=Alder, Daniela", "1. c4 *"),
        ("White=Korchnoi,V;Black=Birch, Yuri;WhiteElo=2660;Date=2000.01.01", "1. d4 *"),
        ("White=Birch, Jurij;Black=Birch, Yuri", "1. e4 *"),
    ];
    let sandbox = corpus_of(&old_games);
    let merges = sandbox.ok(&["players", "c", "--suggest"]);
    assert_eq!(
        merges,
        "old,new,games,evidence,confidence\n\"Korchnoi,V\",\"Kortschnoj, Viktor\",1,the surnames sound alike; the first names begin alike; \
         they never played each other; rated 2660 in 2000 and 2670 in 1999,medium\n"
    );
    sandbox.write("merges.csv", merges);
    sandbox.ok(&["rename", "c", "--file", "merges.csv"]);
    sandbox.ok(&["compile", "a.pgn", "-o", "other"]);

    let renamed = |corpus| sandbox.ok(&["search", corpus, "white_name(\"Korchnoi,Viktor\")", "--count"]);
    sandbox.ok(&["rename", "c", "Kortschnoj, Viktor", "Korchnoi,Viktor"]);
    sandbox.ok(&["compile", "a.pgn", "-o", "c", "--append"]);
    sandbox.ok(&["join", "other", "-o", "c", "--append"]);
    sandbox.ok(&["subset", "other", "--where", "min_ply(1)", "-o", "c", "--append"]);
    assert_eq!(renamed("c"), "12\n");

    // A corpus that is made from this one remembers them too, until it is told to forget.
    sandbox.ok(&["join", "c", "other", "-o", "joined"]);
    sandbox.ok(&["rename", "joined", "Korchnoi,V", "Korchnoi,V"]);
    sandbox.ok(&["compile", "a.pgn", "-o", "joined", "--append"]);
    assert_eq!(renamed("joined"), "17\n");
    assert!(sandbox.both(&["players", "c", "Kortschnoj"]).1.contains("has been renamed to"));
}

#[test]
fn a_merge_hides_no_games_from_the_right_name_and_takes_none_from_a_namesake() {
    let sandbox = corpus_of(&[
        ("White=Alder, Hylda;WhiteElo=2500;Date=1999.01.01;WhiteFideId=111", "1. e4 *"),
        ("White=Alder,H;WhiteElo=2510;Date=2000.01.01", "1. d4 *"),
        ("White=Alder,H2;Black=Birch, B.;BlackElo=1600", "1. c4 *"),
        ("White=Birch, Robert", "1. b4 *"),
    ]);
    assert!(sandbox.ok(&["report", "c", "--player", "Hylda Alder"]).contains("left out: Alder,H2 (1)"));
    assert!(sandbox.ok(&["report", "c", "--player", "Bobby Birch"]).contains("left out: Birch, Robert (1)"));
    let bobby = "player(\"Bobby Birch\")";
    let many_others =
        (0..40).map(|number| format!("player(\"other{number}\")")).collect::<Vec<_>>().join(" or ");
    for command in [
        &["search", "c", bobby, "--count"][..],
        &["players", "c", "Bobby Birch"],
        &["explore", "c", "--where", bobby],
        &["heatmap", "c", "N", "--where", bobby],
        &["export", "c", "plies", "--where", bobby, "--format", "csv"],
        &["subset", "c", "--where", bobby, "-o", "bobby"],
        &["edit", "c", "--where", bobby, "--set", "Annotator=Cy", "--yes"],
        &["sql", "c", &format!("SELECT count(*) FROM search('{bobby}', 'ply')")],
        &["sql", "c", &format!("SELECT max(number(score, 'count({bobby})')) FROM games")],
        &["sql", "c", &format!("SELECT matches(score, q) FROM games, (VALUES ('{bobby}')) t(q)")],
        &["sql", "c", "SELECT count(*) FROM games WHERE matches(score, 'player(\"Bobby' || ' Birch\")')"],
        &[
            "sql",
            "c",
            "SELECT matches(score, 'player(\"' || n || '\")') FROM games, (VALUES ('Bobby Birch')) t(n)",
        ],
        &["search", "c", &format!("{many_others} or {bobby}"), "--count"],
        &["sql", "c", &format!("SELECT count(*) FROM novelties('{bobby}')")],
        &["sql", "c", &format!("SELECT (SELECT count(*) FROM games WHERE matches(score, '{bobby}'))")],
    ] {
        if ["sql", "export"].contains(&command[0]) && !cfg!(feature = "sql") {
            continue;
        }
        let said = sandbox.both(command).1;
        assert!(
            said.contains("leaves out these similar names: \"Birch, Robert\" (1 game)"),
            "{command:?}: {said}"
        );
    }
    sandbox.both(&["report", "c", "--moves", "1. c4", "--where", bobby, "-o", "bobby.html"]);
    assert!(sandbox.read("bobby.html").contains("Birch, Robert"));
    if cfg!(feature = "sql") {
        let said = sandbox
            .both(&["sql", "c", "SELECT sum(matches(score, 'player(\"Bobby Burch\")')::int) FROM games"])
            .1;
        assert!(said.contains("\"Bobby Burch\" finds no player"), "{said}");
    }
    let undecided = corpus_of(&[("White=Cedar, Tom;Black=Cedar,T USA", "1. e4 *")]);
    let said = undecided.both(&["search", "c", "player('Tom Cedar')", "--count"]).1;
    assert!(said.contains("may be somebody else's: \"Cedar,T USA\" (1 game)"), "{said}");
    let namesakes = corpus_of(&[("White=Cedar, Tom V;Black=Cedar, Tom L", "1. e4 *")]);
    assert!(
        namesakes
            .both(&["search", "c", "player('Tom Cedar')", "--count"])
            .1
            .contains("finds several players")
    );
    sandbox.ok(&["rename", "c", "Alder,H", "Alder, Hylda"]);
    assert_eq!(ids(&sandbox, "player('Hilda Alder')", &[]), "0 1");
    assert_eq!(ids(&sandbox, "player('Hans Alder')", &[]), "");

    let later = ["White=Alder,H;WhiteFideId=111", "White=Alder,H;WhiteFideId=222", "White=Alder,H"];
    sandbox.write("b.pgn", later.map(|tags| game(tags, "1. g3 *")).concat());
    assert!(
        sandbox
            .both(&["compile", "b.pgn", "-o", "c", "--append"])
            .1
            .contains("2 games with a renamed player")
    );
    assert_eq!(ids(&sandbox, "white_name('Alder,H')", &[]), "5");
}

/// The games are listed so that neither the ids nor the text of any tag give their order.
const IN_NO_ORDER: [(&str, &str); 7] = [
    ("White=alder;WhiteElo=1506;Date=2021.03.05;UTCTime=21:00:00;Round=1", "1. e4 e5 2. Nf3 *"),
    ("White=alder;WhiteElo=1505;Date=2021.03.05;UTCTime=09:00:00;Round=10", "1. e4 e5 2. Nf3 *"),
    ("White=alder;WhiteElo=1504;Date=2021.03.05;UTCTime=09:00:00;Round=2", "1. e4 e5 2. Nf3 *"),
    ("White=alder;WhiteElo=1400", "1. e4 e5 2. Nf3 *"),
    ("White=alder;WhiteElo=1503;Date=2021.??.??;Round=1.10", "1. e4 e5 *"),
    ("White=alder;WhiteElo=1502;Date=2021.??.??;Round=1.9", "1. e4 e5 *"),
    ("White=alder;WhiteElo=1501;Date=1999.12.31", "1. e4 *"),
];

#[test]
fn sorts_ratings_and_novelties_follow_the_order_of_play() {
    let sandbox = corpus_of(&IN_NO_ORDER);
    assert_eq!(ids(&sandbox, "min_ply(1)", &["--sort", "date"]), "6 5 4 2 1 0 3");
    assert_eq!(ids(&sandbox, "min_ply(1)", &["--sort", "-date"]), "0 1 2 4 5 6 3");
    assert_eq!(ids(&sandbox, "min_ply(1)", &["--sort", "round"]), "0 5 4 2 1 3 6");
    assert_eq!(column(&sandbox, &["players", "c", "alder"], "last_elo"), ["1506"]);
    #[cfg(feature = "sql")]
    {
        assert_eq!(sandbox.rows("c", "SELECT game_id, san FROM novelties() ORDER BY 1"), "2,Nf3\n5,e5\n6,e4");
        let in_order = sandbox.rows("c", "SELECT game_id FROM games ORDER BY play_order(game_id)");
        assert_eq!(in_order.replace('\n', " "), "6 5 4 2 1 0 3");
    }
}

#[test]
fn a_performance_counts_finished_and_played_games_against_rated_opponents() {
    let sandbox = corpus_of(&[
        ("White=alder;BlackElo=2000", "1. e4 1-0"),
        ("White=alder;BlackElo=2200", "1. e4 0-1"),
        ("White=alder;BlackElo=2800", "1. e4 *"),
        ("White=alder;BlackElo=2600;Result=1-0", "1-0"),
        ("White=alder", "1. e4 1-0"),
        ("White=alder", "1. e4 1-0"),
    ]);
    for flags in [&[][..], &["--where", "player(alder)"], &["--depth", "2"]] {
        assert_eq!(
            column(&sandbox, &[&["explore", "c"], flags].concat(), "performance"),
            ["2100"],
            "{flags:?}"
        );
    }
    assert!(sandbox.ok(&["report", "c", "--player", "alder"]).contains("performance 2100"));
}

#[test]
fn top_games_have_one_ranking_also_where_a_rating_is_unknown() {
    let sandbox = corpus_of(&[("WhiteElo=1200;BlackElo=1200", "1. e4 *"), ("WhiteElo=2800", "1. e4 *")]);
    assert_eq!(column(&sandbox, &["explore", "c", "--top", "2"], "game_id"), ["1", "0"]);
    assert_eq!(column(&sandbox, &["explore", "c"], "top_game"), ["1"]);
}

#[test]
fn the_lines_of_the_explorer_count_the_games_that_transpose() {
    let sandbox = corpus_of(&[("", "1. d4 Nf6 2. c4 e6 3. Nc3 1-0"), ("", "1. c4 e6 2. d4 Nf6 3. Nc3 0-1")]);
    assert_eq!(column(&sandbox, &["explore", "c", "1.d4 Nf6 2.c4", "--depth", "2"], "games"), ["1", "2"]);
    let mut main_lines = column(&sandbox, &["explore", "c", "--depth", "5"], "transposes_to");
    main_lines.retain(|line| line != "null");
    assert_eq!(main_lines.len(), 1);
}

#[test]
fn an_opening_is_named_by_its_last_named_position() {
    let sandbox = corpus_of(&[
        ("Opening=French;ECO=C00", "1. Nf3 c5 2. e4 d6 3. d4 cxd4 4. Nxd4 Nf6 5. Nc3 a6 6. Kd2 *"),
        ("Opening=Sicilian;Variation=Najdorf;FEN=4k3/8/8/8/8/8/8/4K2R w - - 0 1", "1. Rh2 *"),
        ("", "1. e4 e6 *"),
    ]);
    let najdorf = "Sicilian Defense: Najdorf Variation";
    let listing = ["search", "c", "min_ply(1)", "--columns", "opening_name,opening"];
    assert_eq!(column(&sandbox, &listing, "opening_name"), [najdorf, "Sicilian: Najdorf", "French Defense"]);
    assert_eq!(column(&sandbox, &listing, "opening"), ["French", "Sicilian", "null"]);
    assert_eq!(ids(&sandbox, "opening_name(\"sicilian najdorf\")", &[]), "0 1");
    assert_eq!(ids(&sandbox, "opening_name(french)", &[]), "2");
    assert!(sandbox.ok(&["show", "c", "0"]).contains(najdorf));
    assert!(sandbox.ok(&["explore", "c", "1.e4"]).contains("French Defense"));
}

/// Never write this corpus again: it stands for those that the release of version 2 wrote. Its games
/// are in people.pgn beside it.
#[test]
fn a_corpus_of_version_2_gives_the_same_answers_without_the_newer_parts() {
    let sandbox = Sandbox::with_corpus(&crate::support::in_repository("tests/data/people.pgn"));
    sandbox.copy_in("tests/data/corpus-v2-people", "old");
    sandbox.ok(&["join", "old", "-o", "joined"]);
    sandbox.copy_in("tests/data/corpus-v2-people", "upgraded");
    sandbox.ok(&["upgrade", "upgraded"]);
    let commands: [&[&str]; 5] = [
        &["players"],
        &["explore", "--depth", "3"],
        &["search", "player(\"900001\")", "--sort", "-date", "--columns", "game_id,opening_name"],
        &["report", "--player", "Ann Alder"],
        &["verify"],
    ];
    for command in commands {
        let run = |corpus| sandbox.ok(&[&command[..1], &[corpus], &command[1..]].concat());
        for corpus in ["old", "joined", "upgraded"] {
            assert_eq!(run(corpus), run("c"), "{command:?} on {corpus}");
        }
    }
    assert_eq!(column(&sandbox, &["explore", "old"], "performance"), ["2100"]);
    assert_eq!(column(&sandbox, &["players", "old", "=Alder, Ann"], "last_elo"), ["2060", "2010"]);
}
