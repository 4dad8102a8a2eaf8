//! This module formats other than PGN, and the flags that say how to read a file.

use std::fs::File;
use std::sync::Arc;

use arrow::array::{ArrayRef, Date32Array, Int16Array, RecordBatch, StringArray, Time32MillisecondArray};
use serde_json::json;

use crate::support::{FEW, SAMPLE, Sandbox, in_repository};

fn count(sandbox: &Sandbox, query: &str) -> u64 {
    sandbox.ok(&["search", "c", query, "--count"]).trim().parse().unwrap()
}

#[test]
fn a_folder_gives_the_games_of_every_format() {
    let sandbox = Sandbox::new();
    sandbox.copy_in("tests/data/formats", "in");
    sandbox.write("in/ratings.csv", "name,rating\nAlpha,1500\n");
    for _ in 0..2 {
        let (_, log) = sandbox.both(&["compile", "in", "-o", "in/c", "--overwrite"]);
        assert!(
            log.contains("12 games") && log.contains("0 rejects") && log.contains("ratings.csv"),
            "{log}"
        );
    }
    sandbox.ok(&["join", "in/c", "-o", "c"]);
    for query in [
        "opening_name('Kings Pawn') and tag(ECOUrl, '*') and not opening('Kings Pawn Opening') and event_kind(online)",
        "tag(Themes, '*mateIn1*') and back_rank_mate",
        "tag(id, 'Back rank') and mate_in_one",
        "white_name('Alpha, Zoë') and result(W) and year_in(2020-2020)",
        "black_elo_ge(2300) and tc_category(blitz) and event_kind(blitz)",
    ] {
        assert_eq!(count(&sandbox, query), 1, "{query}");
    }
    sandbox.fails(&["compile", "in/ratings.csv", "-o", "d"], "a column named pgn");
}

#[test]
fn xz_7z_and_deflate64_are_unpacked() {
    let sandbox = Sandbox::with_corpus(FEW);
    let games = |corpus| sandbox.ok(&["search", corpus, "min_ply(0)", "--format", "pgn"]);
    for name in ["few.tar.xz", "few.7z", "few-deflate64.zip"] {
        sandbox.ok(&["compile", &in_repository(&format!("tests/data/archives/{name}")), "-o", name]);
        assert_eq!(games(name), games("c"), "{name}");
    }
}

#[test]
fn pgn_json_and_parquet_give_the_same_corpus() {
    let sandbox = Sandbox::new();
    let text = sandbox.ok(&["search", SAMPLE, "not tag(FEN, '*') and min_ply(1)", "--format", "pgn"]);
    let (mut pgn, mut ndjson, mut rows) = (String::new(), String::new(), Vec::new());
    for (number, movetext) in (0..40i16).zip(text.split("\n\n").skip(1).step_by(2)) {
        let is_move = |word: &&str| word.starts_with(char::is_alphabetic);
        let outside_comments = movetext.split('}').filter_map(|part| part.split('{').next());
        let moves: Vec<&str> = outside_comments.flat_map(str::split_whitespace).filter(is_move).collect();
        let seconds: Vec<usize> = (0..moves.len()).map(|index| 600 - index).collect();
        let mut movetext = String::new();
        for (index, (san, left)) in moves.iter().zip(&seconds).enumerate() {
            let dots = if index % 2 == 0 { "." } else { "..." };
            movetext +=
                &format!("{}{dots} {san} {{ [%clk 0:{:02}:{:02}] }} ", index / 2 + 1, left / 60, left % 60);
        }
        movetext += "1-0";
        let (site, rating) = (format!("https://lichess.org/game{number:04}"), 1500 + number);
        pgn += &format!(
            r#"[Event "Rated Rapid game"] [Site "{site}"] [Date "2023.11.14"] [Round "-"] [White "Alpha"] [Black "Beta"]
            [Result "1-0"] [UTCDate "2023.11.14"] [UTCTime "22:13:20"] [WhiteElo "{rating}"] [WhiteRatingDiff "+5"]
            [TimeControl "600+0"] [Termination "Normal"]

            {movetext}
            "#
        );
        let white = json!({"user": {"name": "Alpha"}, "rating": rating, "ratingDiff": 5});
        let record = json!({
            "id": format!("game{number:04}"), "rated": true, "speed": "rapid", "createdAt": 1_700_000_000_000u64,
            "status": "resign", "winner": "white", "players": {"white": white, "black": {"user": {"name": "Beta"}}},
            "moves": moves.join(" "), "clock": {"initial": 600, "increment": 0},
            "clocks": seconds.iter().map(|left| 100 * left).collect::<Vec<_>>(),
        });
        ndjson += &format!("{record}\n");
        rows.push((site, rating, movetext));
    }
    sandbox.write("games.pgn", pgn);
    sandbox.write("games.ndjson", ndjson);

    let same = |text: &str| Arc::new(StringArray::from(vec![text; rows.len()])) as ArrayRef;
    let day = || Arc::new(Date32Array::from(vec![19_675; rows.len()])) as ArrayRef;
    let table = RecordBatch::try_from_iter([
        ("Event", same("Rated Rapid game")),
        ("Site", Arc::new(StringArray::from_iter_values(rows.iter().map(|row| &row.0)))),
        ("Date", day()),
        ("Round", same("-")),
        ("White", same("Alpha")),
        ("Black", same("Beta")),
        ("Result", same("1-0")),
        ("UTCDate", day()),
        ("UTCTime", Arc::new(Time32MillisecondArray::from(vec![80_000_000; rows.len()]))),
        ("WhiteElo", Arc::new(Int16Array::from_iter_values(rows.iter().map(|row| row.1)))),
        ("BlackElo", Arc::new(Int16Array::new_null(rows.len()))),
        ("WhiteRatingDiff", Arc::new(Int16Array::from(vec![5; rows.len()]))),
        ("TimeControl", same("600+0")),
        ("Termination", same("Normal")),
        ("movetext", Arc::new(StringArray::from_iter_values(rows.iter().map(|row| &row.2)))),
    ])
    .unwrap();
    let file = File::create(sandbox.path("games.parquet")).unwrap();
    let mut writer = parquet::arrow::ArrowWriter::try_new(file, table.schema(), None).unwrap();
    writer.write(&table).unwrap();
    writer.close().unwrap();

    let files = |input: &str| {
        let corpus = format!("of-{input}");
        assert!(sandbox.both(&["compile", input, "-o", &corpus]).1.contains("40 games"), "{input}");
        let data = sandbox.files(&corpus).into_iter().filter(|file| !file.ends_with(".json"));
        let bytes: Vec<_> = data.map(|file| std::fs::read(sandbox.path(&file)).unwrap()).collect();
        (sandbox.ok(&["search", &corpus, "min_ply(0)", "--format", "pgn"]), bytes)
    };
    let of_pgn = files("games.pgn");
    for input in ["games.ndjson", "games.parquet"] {
        let (text, bytes) = files(input);
        assert_eq!(text, of_pgn.0, "{input}");
        assert!(bytes == of_pgn.1, "{input}");
    }
}

#[test]
fn an_encoding_is_named_and_never_guessed() {
    let sandbox = Sandbox::new();
    sandbox.write("a.pgn", b"[White \"\xd2\xe0\xeb\xfc\"]\n\n1. e4 *\n\n".repeat(3));
    let (_, log) = sandbox.both(&["compile", "a.pgn", "-o", "c"]);
    assert_eq!(log.matches("--encoding").count(), 1, "{log}");
    assert_eq!(count(&sandbox, "white_name('Òàëü')"), 3);
    let (_, log) = sandbox.both(&["compile", "a.pgn", "-o", "c", "--overwrite", "--encoding", "cp1251"]);
    assert!(!log.contains("warning"), "{log}");
    assert_eq!(count(&sandbox, "white_name('Таль')"), 3);
    sandbox.fails(&["compile", "a.pgn", "-o", "d", "--encoding", "russian"], "is not an encoding");
    sandbox.fails(&["compile", "a.pgn", "-o", "d", "--piece-letters", "KDT"], "are not piece letters");
}

#[test]
fn salvage_counts_and_marks_what_it_cuts() {
    let sandbox = Sandbox::new();
    let (_, log) = sandbox.both(&["compile", FEW, "-o", "c", "--salvage"]);
    assert!(log.contains("0 rejects, 1 game cut short"), "{log}");
    assert_eq!(count(&sandbox, "cut_short and tag(Event, Refused) and min_ply(2) and max_ply(2)"), 1);
    assert_eq!(count(&sandbox, "cut_short"), 1);
}

#[cfg(feature = "sql")]
#[test]
fn stated_times_and_kinds_of_event_are_columns() {
    let sandbox = Sandbox::new();
    let moves = "1. e4 {+0.3/9 1.5s} {[%clk 60]} e5 {[%clk 60]} 2. f4 {[%clk 55] [%emt 4.5]} d5 {[%clk 57]}";
    sandbox.write("a.pgn", format!("[Event \"Wch Blitz\"] {moves} *\n[Site \"x\"] *"));
    for lean in [&[][..], &["--lean"]] {
        sandbox.ok(&[&["compile", "a.pgn", "-o", "c", "--overwrite"], lean].concat());
        assert_eq!(sandbox.rows("c", "SELECT game_id, event_kind FROM games"), "0,blitz\n1,");
        let sql = "SELECT time_spent, eval_cp FROM plies WHERE time_spent > 0 ORDER BY ply";
        assert_eq!(sandbox.rows("c", sql), "1.5,30\n4.5,\n3.0,");
    }
}

#[test]
fn an_opening_from_an_address_fills_the_column_and_adds_no_tag() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "game.pgn",
        "[ECOUrl \"https://www.chess.com/openings/Sicilian-Defense-2.Nf3\"]\n\n1. e4 c5 *\n",
    );
    sandbox.ok(&["compile", "game.pgn", "-o", "c"]);
    sandbox.ok(&["verify", "c"]);
    assert_eq!(
        sandbox.listed(&["search", "c", "opening_name(sicilian)", "--columns", "opening"]),
        "Sicilian Defense"
    );
    assert!(!sandbox.ok(&["search", "c", "1 = 1", "--format", "pgn"]).contains("[Opening"));
}

#[cfg(feature = "sql")]
#[test]
fn the_summary_names_the_columns_and_the_user_names_the_rest() {
    let sandbox = Sandbox::new();
    sandbox.write("games.csv", "w_user,b_user,won,play,note\nAnn,Bo,black,1. e4 e5,x\n");
    let compile = ["compile", "games.csv", "-o", "c", "--overwrite", "--column", "moves=play"];
    sandbox.fails(&compile[..4], "--column moves=NAME");

    let (_, log) = sandbox.both(&compile);
    assert!(
        log.contains("columns of games.csv: play → the moves; only tags: w_user, b_user, won, note"),
        "{log}"
    );
    assert!(log.contains("--column white=NAME") && log.contains("--column result=NAME"), "{log}");

    let others = ["--column", "white=w_user", "--column", "Black=B_User", "--column", "winner=won"];
    let (_, log) = sandbox.both(&[&compile[..], &others].concat());
    assert!(
        log.contains("w_user → White, b_user → Black, won → Result") && !log.contains("warning"),
        "{log}"
    );
    assert_eq!(sandbox.rows("c", "SELECT white, black, result, ply_count FROM games"), "Ann,Bo,0-1,2");
    sandbox.fails(&[&compile[..], &["--column", "white=absent"]].concat(), "no column \"absent\"");
}

#[cfg(feature = "sql")]
#[test]
fn a_named_column_overrules_one_that_is_known() {
    let sandbox = Sandbox::new();
    sandbox.write("games.csv", "White,real,moves\n17,Ann,e4\n");
    sandbox.ok(&["compile", "games.csv", "-o", "c", "--column", "white=real"]);
    assert_eq!(sandbox.rows("c", "SELECT white, tags['OriginalWhite'] FROM games"), "Ann,17");
}

#[test]
fn a_cached_table_repeats_its_warnings() {
    let sandbox = Sandbox::new();
    let log = || sandbox.both(&["search", "games.csv", "1 = 1", "--count"]).1;
    sandbox.write("games.csv", "white,black,how,moves,pgn\nA,B,1-0,e4 e5,1. e4\n");
    for log in [log(), log()] {
        assert!(
            log.contains("no column is known to give Result") && log.contains("moves → the moves"),
            "{log}"
        );
    }
    sandbox.write("games.csv", "white,black,result,moves\nA,B,1-0,e4\n");
    assert!(log().contains("cached"));
    assert_eq!(log(), "");
}

#[test]
fn a_last_row_that_may_be_cut_off_is_kept_and_named() {
    let sandbox = Sandbox::new();
    for (table, is_named) in [
        ("white,moves\nAnn,e4 e5", true),
        ("white,moves\nAnn,e4 e5\n", false),
        ("white,turns,moves\nAnn,2,e4 e5", false),
        ("white,moves\nAnn,f3 e5 g4 Qh4#", false),
    ] {
        sandbox.write("games.csv", table);
        let log = sandbox.both(&["compile", "games.csv", "-o", "c", "--overwrite"]).1;
        assert!(log.contains("compiled 1 game"), "{log}");
        assert_eq!(log.contains("games.csv:2: the file ends in this game's moves"), is_named, "{table}");
    }
}

#[test]
fn numbers_whose_scale_is_in_doubt_stop_the_run_and_keep_the_corpus() {
    let sandbox = Sandbox::with_corpus(FEW);
    let games = sandbox.games("c");
    let late = format!(
        "moves,white_score,black_score,note\n{}d4,3,,\n",
        format!("e4,1,,{}\n", "x".repeat(1000)).repeat(300)
    );
    for (text, cause) in [
        (&*late, ":302: the 3 in the column white_score shows only here"),
        (
            "moves,white_score\ne4,1\ne4,4.5\n",
            "the numbers 4.5, 1 in the column white_score are not the points",
        ),
        ("moves,result\nf3 e5 g4 Qh4#,1\ne4,0.5\n", "gives the result 1-0, but black mates"),
        ("moves,white_score\nf3 e5 g4 Qh4#,1\ne4,0.5\n", "gives the result 1-0, but black mates"),
        ("moves,black_score\ne4,1\ne4,0\n", "--column \"black_score=black_score\""),
        ("moves,result\ne4,1\ne4,0\n", "--column \"white_score=result\""),
    ] {
        sandbox.write("games", text);
        sandbox.fails(&["compile", "games", "-o", "c", "--overwrite"], cause);
        assert_eq!(sandbox.games("c"), games);
    }
    for (column, result) in [("white_score=result", "[Result \"0-1\"]"), ("Points=result", "[Points \"0\"]")]
    {
        sandbox.ok(&["compile", "games", "-o", "c", "--overwrite", "--column", column]);
        assert!(
            sandbox.ok(&["search", "c", "played(\"e4\")", "--format", "pgn"]).contains(result),
            "{column}"
        );
    }
}

#[cfg(feature = "sql")]
#[test]
fn the_name_of_a_table_may_name_the_columns_of_a_file_without_a_heading() {
    let sandbox = Sandbox::with_corpus(FEW);
    let listed = |table: &str, sql: &str| sandbox.listed(&["sql", "c", "--table", table, sql]);
    sandbox.write("teams.csv", "Ann,Rooks\nBo,Kings\n");
    assert_eq!(listed("t(name, Team)=teams.csv", "SELECT team, name FROM t"), "Rooks,Ann\nKings,Bo");
    sandbox.fails(&["sql", "c", "--table", "t=teams.csv", "SELECT count(*) FROM t"], "\"ann,rooks\" of");
    sandbox.fails(
        &["sql", "c", "--table", "t=teams.csv", "SELECT count(*) AS rooks FROM t"],
        "may be its heading",
    );
    sandbox.write("french.csv", "Joueur,Équipe\nAnn,Rooks\n");
    assert_eq!(listed("t=french.csv", "SELECT count(Équipe) FROM t"), "1");
    assert_eq!(listed("t(joueur,Équipe)=french.csv", "SELECT * FROM t"), "Ann,Rooks");
    assert_eq!(listed("t=french.csv", "SELECT 1"), "1");
    sandbox.write("names.csv", "Alder, Ann\nBirch, Bo\n");
    assert_eq!(listed("t(name)=names.csv", "SELECT count(*) FROM t WHERE name LIKE '%, %'"), "2");
    sandbox.write("teams (1).csv", "name,team\nAnn,Rooks\n");
    sandbox
        .fails(&["sql", "c", "--table", "t(player,club)=teams (1).csv", "SELECT 1"], "looks like a heading");
    assert_eq!(listed("teams (1).csv", "SELECT team FROM \"teams (1)\""), "Rooks");
}

#[cfg(feature = "sql")]
#[test]
fn a_folder_or_a_pattern_is_one_table() {
    let sandbox = Sandbox::with_corpus(FEW);
    sandbox.write("text/a.csv", "name,points\nAnn,3\nBo,#N/A\n");
    sandbox.write("text/b.csv", "Spring\n\nPoints;Name\n10;Cy\n4;Di\n14;Total\n");
    sandbox.write("typed/_SUCCESS", "");
    for part in ["a", "b"] {
        let (table, output) = (format!("t=text/{part}.csv"), format!("typed/{part}.parquet"));
        sandbox.ok(&["sql", "c", "--table", &table, "SELECT name, points FROM t", "-o", &output]);
    }
    for table in ["t=text", "t=text/*.csv", "t=typed", "t=t*/*.parquet"] {
        let sql = "SELECT count(*), sum(points), max(points) FROM t";
        assert_eq!(sandbox.listed(&["sql", "c", "--table", table, sql]), "4,17,10", "{table}");
    }
    sandbox.fails(&["sql", "c", "--table", "t=t*/a.*", "SELECT 1"], "is Parquet, and");
    sandbox.ok(&["sql", "c", "SELECT 1 AS other", "-o", "typed/c.parquet"]);
    sandbox.fails(&["sql", "c", "--table", "t=typed", "SELECT 1"], "its columns are not those of");
}
