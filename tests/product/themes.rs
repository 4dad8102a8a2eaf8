//! Themes and rankings, from the command line and from SQL.

use std::fs;

use crate::support::{FEW, SAMPLE, Sandbox, in_repository};

fn table(csv: &str) -> Vec<Vec<String>> {
    let mut reader = csv::Reader::from_reader(csv.as_bytes());
    reader.records().map(|row| row.unwrap().iter().map(str::to_owned).collect()).collect()
}

/// Each has a game, whose tags give its title and the first ply that matches.
#[test]
fn every_query_of_the_cookbook_finds_its_game() {
    let page = fs::read_to_string(in_repository("docs/cookbook.md")).unwrap();
    let games = in_repository("tests/data/cookbook.pgn");
    let (sandbox, pgn) = (Sandbox::with_corpus(&games), fs::read_to_string(&games).unwrap());
    let recipes: Vec<&str> = page.split("\n**").skip(1).collect();
    assert_eq!((recipes.len(), sandbox.games("c")), (20, 20));
    for (id, recipe) in recipes.into_iter().enumerate() {
        let title = recipe.split_once(".**").unwrap().0;
        let query = recipe.split_once("```text\n").unwrap().1.split_once("\n```").unwrap().0;
        let found = table(&sandbox.ok(&["search", "c", query, "--format", "csv"]));
        let ply = &found.iter().find(|row| row[0] == id.to_string()).unwrap_or_else(|| panic!("{title}"))[9];
        assert!(pgn.contains(&format!("[Event \"{title}\"]\n[Ply \"{ply}\"]")), "{title}: {ply}");
        assert!(found.len() < 10, "{title} matches half of the games");
    }
}

#[test]
fn a_sorted_search_lists_the_greatest_first_and_unknown_numbers_last() {
    let sandbox = Sandbox::with_corpus(FEW);
    let listed = |arguments: &[&str]| -> Vec<String> {
        let rows = table(&sandbox.ok(&[&["search", "c", "--format", "csv"], arguments].concat()));
        rows.iter().map(|row| format!("{} at {}: {}", row[0], row[9], row[12])).collect()
    };
    assert_eq!(
        listed(&["--sort", "FirstPly(capture_made)"]),
        ["0 at 7: 7", "1 at 4: 4", "2 at : ", "3 at : "]
    );
    assert_eq!(listed(&["--sort", "-FirstPly(capture_made)", "--limit", "1"]), ["1 at 4: 4"]);
    assert_eq!(listed(&["--sort", "Longest(capture_made)", "--limit", "2"]), ["1 at 7: 4", "0 at 7: 1"]);
    assert_eq!(listed(&["in_check", "--sort", "lead(black)"]), ["1 at 8: 9", "0 at 7: 0"]);
    assert_eq!(listed(&["--sort", "popcount(occupied)", "--limit", "0"]), [""; 0]);
    sandbox.fails(&["search", "c", "--sort", "queens_off"], "this is a condition, not a number");
}

#[test]
fn a_sorted_search_has_the_rows_of_the_plain_one_across_segments() {
    let sandbox = Sandbox::with_corpus(SAMPLE);
    sandbox.ok(&["compile", SAMPLE, "-o", "c", "--append"]);
    let search = ["search", "c", "fork(white)", "--format", "csv"];
    let mut plain = table(&sandbox.ok(&search));
    plain.sort_by_key(|row| -row[8].parse::<i64>().unwrap());
    let sorted = table(&sandbox.ok(&[&search[..], &["--sort", "Count(ply(>, 0))"]].concat()));
    assert!(plain.len() > 20);
    assert_eq!(sorted, plain.into_iter().map(|row| [&row[..], &row[8..9]].concat()).collect::<Vec<_>>());
}

#[test]
fn show_lists_the_themes_of_a_game_and_predicates_draws_an_example() {
    let sandbox = Sandbox::with_corpus(&in_repository("tests/data/cookbook.pgn"));
    let shown = sandbox.ok(&["show", "c", "1", "--themes"]);
    assert!(shown.contains("1         1. Qxd8+        x_ray(white)\n"), "{shown}");
    assert!(shown.contains("3         2. Rxd8#        back_rank_mate(white)\n"), "{shown}");
    let entry = sandbox.ok(&["predicates", "fork"]);
    assert!(entry.contains("badly_placed(side)") && entry.contains("7  p  p  p  p  .  N  p  ."), "{entry}");
}

#[test]
fn the_built_in_structures_find_what_the_example_library_does() {
    let (sandbox, library) = (Sandbox::with_corpus(SAMPLE), in_repository("data/structures.ply"));
    for call in [
        "carlsbad",
        "isolated_queens_pawn",
        "hanging_pawns",
        "maroczy",
        "stonewall",
        "rook_ending",
        "greek_gift",
        "knight_fork",
        "pawn_majority(black)",
    ] {
        let search = ["search", "c", call, "--format", "csv"];
        let of_library = sandbox.both(&[&search[..], &["--library", &library]].concat());
        assert_eq!(sandbox.both(&search), of_library, "{call}");
    }
}

#[cfg(feature = "sql")]
#[test]
fn sql_ranks_as_a_search_does() {
    let (sandbox, number) = (Sandbox::with_corpus(SAMPLE), "Count(pin(white)) * Max(lead(black))");
    let sorted = table(&sandbox.ok(&["search", "c", "--sort", number, "--format", "csv"]));
    let expected: Vec<String> = sorted.iter().map(|row| format!("{},{}", row[0], row[12])).collect();
    let sql = format!("SELECT game_id, number(score, '{number}') FROM games ORDER BY 2 DESC, 1");
    assert_eq!(sandbox.rows("c", &sql), expected.join("\n"));
}
