//! Which rows and columns `search` lists, and what it makes of them.

use std::collections::BTreeSet;

use crate::support::{CLUB, SAMPLE, Sandbox};

#[test]
fn rows_are_sorted_with_unknown_values_last() {
    let sandbox = Sandbox::with_corpus(CLUB);
    for (order, ids) in [
        ("year", "0 2 1 3"),
        ("-date", "1 2 0 3"),
        ("black_elo, -game_id", "0 1 3 2"),
        ("Count(in_check)", "3 0 1 2"),
    ] {
        let listed = sandbox.listed(&["search", "c", "--sort", order, "--columns", "game_id"]);
        assert_eq!(listed.replace('\n', " "), ids, "{order}");
    }
    sandbox.fails(&["search", "c", "--sort", "date,wite"], "white");
    sandbox.fails(&["search", "c", "--sort", "tags"], "cannot be sorted by tags");
}

#[test]
fn columns_come_from_the_game_and_from_the_ply_that_matched() {
    let sandbox = Sandbox::with_corpus(CLUB);
    let columns = "mover_name,piece,from_square,to_square,captured,piece_origin,event";
    assert_eq!(
        sandbox.listed(&["search", "c", "checkmate", "--columns", columns]),
        "\"Alpha, Other\",queen,h5,f7,pawn,d1,Test"
    );
    sandbox.fails(&["search", "c", "checkmate", "--columns", "peice"], "piece");
    sandbox.fails(&["search", "c", "checkmate", "--columns", "white", "-o", "x.pgn"], "--columns");
}

#[test]
fn a_sample_of_distinct_positions_depends_on_its_seed_alone() {
    let sandbox = Sandbox::with_corpus(SAMPLE);
    let fens = |flags: &[&str]| {
        let search = ["search", "c", "phase(opening)", "--every-ply", "--columns", "fen"];
        sandbox.listed(&[&search, flags].concat())
    };
    let positions = |fens: &str| -> BTreeSet<String> {
        fens.lines().map(|fen| fen.rsplitn(3, ' ').last().unwrap().to_owned()).collect()
    };
    let (all, distinct) = (fens(&[]), fens(&["--distinct"]));
    assert!(positions(&all).len() < all.lines().count());
    assert_eq!(positions(&distinct), positions(&all));
    assert_eq!(distinct.lines().count(), positions(&all).len());

    let sample = fens(&["--distinct", "--sample", "500", "--seed", "1"]);
    assert!(positions(&sample).len() == 500 && positions(&sample).is_subset(&positions(&all)));
    assert_eq!(sample, fens(&["--distinct", "--sample", "500", "--seed", "1", "--threads", "1"]));
    assert_ne!(sample, fens(&["--distinct", "--sample", "500", "--seed", "2"]));
    assert_eq!(positions(&fens(&["--distinct", "--sample", "999999"])), positions(&all));
}

#[test]
fn positions_are_written_as_epd_as_pgn_and_on_a_worksheet() {
    let sandbox = Sandbox::with_corpus(CLUB);
    let before_mate = "r1bqkb1r/pppp1ppp/2n2n2/4p2Q/2B1P3/8/PPPP1PPP/RNB1K1NR w KQkq -";
    let epd = sandbox.ok(&["search", "c", "checkmate", "--format", "epd", "--before", "1"]);
    assert!(epd.starts_with(&format!("{before_mate} hmvc 4; fmvn 4; sm Qxf7#; id \"3\";")), "{epd}");

    sandbox.ok(&["search", "c", "checkmate", "--from-match", "--before", "1", "-o", "rest.pgn"]);
    let pgn = sandbox.read("rest.pgn");
    assert!(pgn.contains(&format!("[FEN \"{before_mate} 4 4\"]")) && pgn.contains("\n4. Qxf7# 1-0"), "{pgn}");
    assert_eq!(sandbox.listed(&["search", "rest.pgn", "checkmate", "--columns", "ply"]), "1");

    sandbox.ok(&["search", "c", "checkmate", "-o", "sheet.html"]);
    let sheet = sandbox.read("sheet.html");
    let (diagrams, answers) = sheet.split_once("What was played").unwrap();
    assert!(diagrams.contains("White to move") && !diagrams.contains("Qxf7") && answers.contains("4. Qxf7#"));
}

#[test]
fn a_flipped_board_has_black_at_the_bottom() {
    let sandbox = Sandbox::with_corpus(CLUB);
    let first_rank = |flags: &[&str]| {
        let text = sandbox.ok(&[&["show", "c", "0", "0"], flags].concat());
        text.lines().nth(3).unwrap().trim_start().chars().next()
    };
    assert_eq!([first_rank(&[]), first_rank(&["--flip"])], [Some('8'), Some('1')]);
    sandbox.ok(&["show", "c", "0", "-o", "white.svg"]);
    sandbox.ok(&["show", "c", "0", "--flip", "-o", "black.svg"]);
    assert!(
        sandbox.read("black.svg").starts_with("<svg")
            && sandbox.read("black.svg") != sandbox.read("white.svg")
    );
}

#[test]
fn each_commands_help_has_an_example_and_no_idle_flags() {
    let sandbox = Sandbox::new();
    assert!(sandbox.ok(&["paradox", "--help"]).contains("Limits:"));
    let overview = sandbox.ok(&["--help"]);
    let commands = overview.lines().skip_while(|line| *line != "Commands:").skip(1);
    let commands = commands.map_while(|line| line.strip_prefix("  ")).filter(|line| !line.starts_with(' '));
    let commands: Vec<&str> = commands.filter_map(|line| line.split(' ').next()).collect();
    assert!(commands.len() > 15, "{overview}");
    for command in commands.into_iter().filter(|&command| command != "help") {
        let help = sandbox.ok(&[command, "--help"]);
        assert!(help.contains(&format!("\n  plyscan {command} ")), "{help}");
        assert_eq!(
            help.contains("--weights"),
            matches!(command, "serve" | "sql" | "power" | "graph"),
            "{help}"
        );
    }
    sandbox.ok(&["info", CLUB, "--threads", "1"]);
    for idle in [&["--weights", "w.toml"][..], &["--mark"], &["--format", "pgn"]] {
        assert_eq!(sandbox.run(&[&["players", CLUB], idle].concat()).status.code(), Some(2), "{idle:?}");
    }
}

#[test]
fn each_game_that_is_counted_has_rows_at_every_ply() {
    let sandbox = Sandbox::new();
    sandbox.write("a.pgn", "1. f3 e5 2. g4 Qh4# 0-1\n\n1. e4 e5 1/2-1/2\n");
    for query in
        ["result(D) or Ever(checkmate)", "Count(checkmate) <= 1", "Ever(checkmate) or Never(in_check)"]
    {
        let rows = sandbox.listed(&["search", "a.pgn", query, "--every-ply", "--columns", "game_id,ply"]);
        assert_eq!(rows, "0,4\n1,0\n1,1\n1,2", "{query}");
    }
}

#[test]
fn a_minus_turns_the_order_and_not_the_sort_value() {
    let sandbox = Sandbox::new();
    sandbox.write("a.pgn", "1. e4 f6 2. Qh5+ *\n\n1. e4 d5 2. exd5 Qxd5 3. a3 Qe5+ *\n");
    for (order, values) in [
        ("FirstPly(in_check)", "6 3"),
        ("-FirstPly(in_check)", "3 6"),
        ("-2 * FirstPly(in_check)", "6 12"),
        ("-(FirstPly(in_check) + 1)", "4 7"),
        ("-popcount(occupied)", "30 32"),
        ("1 - FirstPly(in_check)", "-2 -5"),
    ] {
        let listed = sandbox.listed(&["search", "a.pgn", "--sort", order, "--columns", "sort_value"]);
        assert_eq!(listed.replace('\n', " "), values, "{order}");
    }
}
