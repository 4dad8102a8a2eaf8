//! These tests search variations, write trees and check repertoires through the command.

use crate::support::{Sandbox, in_repository};

fn with_trees() -> Sandbox {
    Sandbox::with_corpus(&in_repository("tests/data/trees.pgn"))
}

/// Returns the movetext of PGN on one line.
fn movetext(pgn: &str) -> String {
    let lines = pgn.lines().filter(|line| !line.starts_with('['));
    lines.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_broken_variation_is_counted_and_searched_up_to_its_illegal_move() {
    let sandbox = Sandbox::new();
    let (_, said) = sandbox.both(&["compile", &in_repository("tests/data/trees.pgn"), "-o", "c"]);
    assert!(
        said.contains("0 rejects, 1 broken variation") && said.contains("illegal move 2... Ke6"),
        "{said}"
    );
    let search =
        |query| sandbox.listed(&["search", "c", query, "--variations", "--columns", "game_id,line,ply"]);
    assert_eq!(search("played(white, f4)"), "1,2,3");
    assert_eq!(search("played(black, exf4)"), "1,3,4");
    assert_eq!(search("played(white, d4)"), "");
    let exported = sandbox.ok(&["search", "c", "tag(Event, Threat)", "--format", "pgn"]);
    assert!(
        exported.contains("(2. f4 Ke6 $2 (2... exf4) 3. Nf3 (3. d4))") && exported.contains("2... --"),
        "{exported}"
    );
}

#[test]
fn words_and_lone_comments_in_brackets_are_found_as_comments() {
    let sandbox = Sandbox::new();
    let game = "1. e4 ({ a remark }) 1... e5 (Better is 1... c5 ({ the Sicilian }) 2. Nf3) (or 5. d6) *";
    sandbox.write("games.pgn", game);
    let (_, said) = sandbox.both(&["compile", "games.pgn", "-o", "c"]);
    assert!(said.contains(" 1 broken variation"), "{said}");
    let search = |query| sandbox.listed(&["search", "c", query, "--variations", "--columns", "line,ply"]);
    assert_eq!(search("comment('a remark')"), "0,1");
    assert_eq!(search("comment('Better is') and comment('the Sicilian')"), "1,2");
    assert_eq!(search("played(white, Nf3) and Once(comment('a remark'))"), "1,3");
    assert_eq!(movetext(&sandbox.ok(&["search", "c", "min_ply(0)", "--format", "pgn"])), game);
}

#[test]
fn a_variation_that_is_numbered_for_the_other_side_is_not_misread() {
    let sandbox = Sandbox::new();
    sandbox.write("games.pgn", "1. e4 c5 2. Nc3 (2... e5) 2... e6 (3. d4) (2. d6) (2... Ke3) *");
    let (_, said) = sandbox.both(&["compile", "games.pgn", "-o", "c"]);
    assert!(said.contains("move 2... e5, which is numbered") && said.contains("move 3. d4, which"), "{said}");
    assert!(said.contains("illegal move 2... Ke3\n") && said.contains("3 broken variations"), "{said}");
    assert_eq!(
        sandbox.listed(&["search", "c", "in_variation", "--variations", "--every-ply", "--columns", "san"]),
        "d6"
    );
    assert!(
        !sandbox.both(&["compile", "games.pgn", "-o", "bare", "--no-annotations"]).1.contains("variation")
    );
}

#[test]
fn a_null_move_is_not_judged_and_may_repeat_a_board() {
    let sandbox = Sandbox::new();
    sandbox.write("games.pgn", "1. Nf3 { [%eval 0.2] } -- { [%eval 9] } 2. Ng1 { [%eval 0] } *");
    let search =
        |query, columns| sandbox.listed(&["search", "games.pgn", query, "--every-ply", "--columns", columns]);
    assert_eq!(search("ply(>, 1)", "san,judgement"), "--,\nNg1,blunder");
    assert_eq!(search("to_move(black) and Echo(to_move(white))", "ply"), "3");
}

#[test]
fn a_search_reaches_a_node_in_every_format() {
    let sandbox = with_trees();
    let (count, said) = sandbox.both(&["search", "c", "checkmate", "--count"]);
    assert!(count == "0\n" && said.contains("1 game has it in a variation"), "{said}");
    let search = |options: &[&str]| sandbox.ok(&[&["search", "c", "AnyLine(checkmate)"], options].concat());
    let fen = "r1bqkb1r/pppp1Qpp/2n2n2/4p3/2B1P3/8/PPPP1PPP/RNB1K1NR b KQkq -";
    assert!(search(&["--format", "csv"]).contains(&format!(",3,7,Qxf7#,{fen} 0 4")));
    assert!(search(&["--format", "epd"]).starts_with(fen));
    assert!(movetext(&search(&["--format", "pgn", "--mark"])).contains("(3... Nf6?? 4. Qxf7# { match })"));
    assert_eq!(movetext(&search(&["--format", "pgn", "--from-match", "--before", "1"])), "4. Qxf7# 1-0");
    assert_eq!(
        movetext(&search(&["--format", "pgn", "--no-annotations"])),
        "1. e4 e5 2. Bc4 Nc6 3. Qh5 g6 4. Qf3 1-0"
    );
    assert!(search(&["--format", "html"]).contains("4. Qxf7#</b>"));
    assert!(sandbox.ok(&["show", "c", "0", "7", "--line", "3"]).contains(fen));
    sandbox.fails(&["show", "c", "0", "--line", "4"], "the game has the lines 0 to 3");

    let nodes = |query| {
        sandbox.listed(&["search", "c", query, "--variations", "--every-ply", "--columns", "line,ply"])
    };
    assert_eq!(nodes("tag(Event, Lesson)").lines().count(), 15);
    assert_eq!(nodes("comment('*alapin*') and eval(=, 20)"), "2,3");
    // The position is on the main line, but the move that follows it is not.
    assert_eq!(nodes("tag(Event, Lesson) and Next(played(black, c5))"), "1,1");
    let never = ["search", "c", "AnyLine(Never(played(black, e5)))", "--columns", "game_id,line,ply"];
    assert_eq!(sandbox.listed(&never), "0,1,\n2,0,");
}

#[test]
fn the_explorer_and_the_heatmap_count_variations_on_request() {
    let sandbox = with_trees();
    let moves = |options: &[&str]| {
        let rows = sandbox.listed(&[&["explore", "c", "1.e4"], options].concat());
        rows.lines()
            .map(|row| row.split(',').step_by(2).take(2).collect::<Vec<_>>().join(" "))
            .collect::<Vec<_>>()
    };
    assert_eq!(moves(&[]), ["e5 2", "c5 1"]);
    assert_eq!(moves(&["--variations"]), ["c5 2", "e5 2"]);
    assert!(sandbox.both(&["explore", "c", "1.e4 c5 2.c3"]).1.contains("1 game has it in a variation"));
    let on_h5 = |options: &[&str]| {
        sandbox.listed(&[&["heatmap", "c", "Q"], options].concat()).lines().nth(39).unwrap().to_owned()
    };
    assert!(on_h5(&[]).starts_with("h5,2,") && on_h5(&["--variations"]).starts_with("h5,5,"));
}

#[cfg(feature = "sql")]
#[test]
fn the_table_nodes_places_each_position_in_its_tree() {
    let sandbox = with_trees();
    let lines = "SELECT line, parent_line, depth, min(ply), count(*) FROM nodes WHERE game_id = 0 GROUP BY ALL ORDER BY 1";
    assert_eq!(sandbox.rows("c", lines), "0,,0,0,8\n1,0,1,2,3\n2,1,2,3,2\n3,0,1,6,2");
    let passes = "SELECT line, uci, move, mover, piece, to_square FROM nodes WHERE san = '--' AND mover = 'black' ORDER BY 1";
    assert_eq!(sandbox.rows("c", passes), "0,0000,--,black,,\n1,0000,--,black,,");
    assert_eq!(sandbox.rows("c", "SELECT line, ply FROM search_nodes('Next(checkmate)')"), "3,6");
    assert_eq!(
        sandbox.rows("c", "SELECT game_id FROM games WHERE matches(score, 'AnyLine(in_check)')"),
        "0\n1"
    );
    let export =
        ["export", "c", "plies", "--variations", "--where", "in_check", "--columns", "game_id,line,san"];
    assert_eq!(sandbox.listed(&export), "0,3,Qxf7#\n1,1,Qxe5+");
    let of_short_games = "SELECT count(*) FROM nodes WHERE ply_count = 3 OR ply = 99";
    assert_eq!(sandbox.rows("c", of_short_games), "4");
    // A user's own table may have the name.
    assert_eq!(sandbox.rows("c", "CREATE VIEW nodes AS SELECT 7 AS id; SELECT id FROM nodes"), "7");
}

#[test]
fn a_corpus_of_an_earlier_release_asks_for_an_upgrade() {
    let sandbox = Sandbox::new();
    sandbox.copy_in("tests/data/corpus-v2", "c");
    let query = "played(white, Qf8)";
    sandbox.fails(&["search", "c", query, "--variations"], "plyscan upgrade");
    assert!(sandbox.both(&["search", "c", query]).1.contains("the variations were not searched"));
    sandbox.ok(&["upgrade", "c"]);
    assert_eq!(sandbox.ok(&["search", "c", query, "--variations", "--count"]), "1\n");
}

#[test]
fn trees_are_written_with_their_figures() {
    let sandbox = with_trees();
    let explored = movetext(&sandbox.ok(&["explore", "c", "1.e4", "--depth", "2", "--format", "pgn"]));
    assert!(explored.starts_with("1. e4 e5 { 2 games, +1 =0 -1, White scores 50.0%"), "{explored}");
    assert!(
        explored.contains("(1... c5 { 1 game, +0 =1 -0, White scores 50.0%; Sicilian Defense } 2. Nc3"),
        "{explored}"
    );
    sandbox.ok(&["search", "c", "min_ply(1)", "--merge", "--merge-depth", "3", "-o", "merged.pgn"]);
    assert!(
        movetext(&sandbox.read("merged.pgn"))
            .starts_with("{ 3 games, +1 =1 -1, White scores 50.0% } 1. e4 e5 { 2 games")
    );
    let leaves = sandbox.listed(&[
        "search",
        "merged.pgn",
        "ply(=, 3)",
        "--variations",
        "--every-ply",
        "--columns",
        "san",
    ]);
    assert_eq!(leaves, "Bc4\nNc3\nNf3");
}

#[test]
fn games_are_held_against_a_repertoire() {
    let sandbox = with_trees();
    sandbox.write("book.pgn", "1. e4 e5 (1... e6 2. d4 (2. d3)) 2. Bc4 Nc6 *\n\n1. e4 e5 2. Ke3 *\n");
    let run = |job, options: &[&str]| {
        sandbox.both(&[&["repertoire", job, "c", "book.pgn", "--side", "white"], options].concat())
    };
    let (rows, said) = run("check", &["--format", "csv"]);
    let own_columns: Vec<String> =
        rows.lines().map(|row| row.split(',').take(5).collect::<Vec<_>>().join(",")).collect();
    assert_eq!(
        own_columns,
        [
            "game_id,ply,left_by,played,book",
            "0,4,book_ended,Qh5,",
            "1,2,own,Nf3,Bc4",
            "2,1,opponent,c5,e5 e6"
        ]
    );
    assert!(said.contains("  1. e4 e6: d4 d3") && said.contains("illegal move 2. Ke3"), "{said}");
    assert_eq!(run("check", &["--format", "csv", "--player", "Beta"]).0.lines().count(), 2);
    assert!(run("check", &["--summary"]).0.contains("0.8 points fewer"));

    let (rows, said) = run("gaps", &["--format", "csv"]);
    assert!(
        rows.starts_with("line,san,incidence,games,score,epd\n1. e4 c5,c5,0.333333333,1,50.0,"),
        "{rows}"
    );
    assert!(said.contains("coverage 66.7%, with 1 gap") && said.contains("includes 66.7%"), "{said}");
    sandbox.fails(&["repertoire", "gaps", "c", "book.pgn", "--side", "white", "-o", "book.pgn"], "book.pgn");
    sandbox
        .fails(&["repertoire", "check", "c", "book.pgn", "--side", "white", "--player", "Nobody"], "Nobody");
}
